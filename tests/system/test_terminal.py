"""The prompt, progress bars, charts and marks under SQL."""

import os
import re
import signal
import subprocess

import pytest

from harness import wait_for
from harness.command import finish
from harness.plugins import PLUGINS
from harness.terminal import Terminal

WIPE = "\r\x1b[K"


@pytest.fixture
def towns(store):
    text = "id,城市,unit price,population\n1,北京,2,-5\n2,York,4,20\n3,\x1b[2J,,0\n"
    store("load", "towns", "-", "--key", "id", input=text)
    return store


@pytest.fixture
def prompt(towns, tmp_path):
    with Terminal(towns, "sql", home=tmp_path) as terminal:
        terminal.until("harrow> ")
        yield terminal


def test_a_statement_takes_several_lines_and_an_error_ends_nothing(prompt):
    prompt.type("SELECT 城市, ';' AS x\r")
    prompt.until("   ...> ")
    assert (
        prompt.enter("FROM towns;")
        == "城市     x\n-------  -\n北京     ;\nYork     ;\n\\x1B[2J  ;\n"
    )
    assert "  SELECT nonesuch(id) FROM towns;\n         ^^^^^^^^\n" in prompt.enter(
        "SELECT nonesuch(id) FROM towns;"
    )
    assert ".help lists them" in prompt.enter(".nonesuch")
    assert "population" in prompt.enter(".describe towns")
    assert prompt.enter(".mode csv") == ""
    assert prompt.enter(".tables") == "table\ntowns\n"
    prompt.type("\x04")
    assert prompt.process.wait() == 0


def test_tab_completes_keywords_functions_tables_and_columns(prompt):
    prompt.enter(".mo\t csv")
    shown = prompt.enter("SEL\t 城\t, \"unit\t + pop\t AS n, upp\t'a') AS u fr\t tow\t LIM\t 1;")
    assert shown == "城市,n,u\n北京,-3,A\n"
    prompt.type("SELECT to_\t")
    assert "to_int(  to_int_le(  to_long(" in prompt.until("to_short(")


def test_the_history_outlasts_the_prompt(prompt, towns, tmp_path):
    prompt.type("SELECT sum(population) AS 和\r")
    prompt.until("   ...> ")
    answer = prompt.enter("FROM towns;")
    assert answer.endswith("15\n")
    assert (tmp_path / ".harrow_history").stat().st_mode & 0o077 == 0
    with Terminal(towns, "sql", home=tmp_path) as second:
        second.until("harrow> ")
        second.type("\x1b[A\r")
        second.until(answer.replace("\n", "\r\n"))


def test_ctrl_c_drops_a_statement_or_stops_it(prompt, towns):
    prompt.type("SELECT 'never closed\r")
    prompt.until("   ...> ")
    prompt.type("more")
    prompt.until("more")
    prompt.type("\x03")
    prompt.until("harrow> ")
    towns("load", "long", "-", input="v\n" + f"{'x' * 100}\n" * 100_000)
    prompt.enter(".mode csv")
    prompt.type("SELECT v FROM long;\r")
    # The query cannot end before its rows have been read from the terminal, as until() may do.
    while b"x" not in os.read(prompt.master, 100):
        pass
    os.kill(prompt.process.pid, signal.SIGINT)
    assert prompt.until("harrow> ")[-20:] == "interrupted\nharrow> "
    assert prompt.enter("SELECT count(*) AS n FROM towns;") == "n\n3\n"


def test_the_prompt_shows_the_ends_of_a_long_table(prompt, towns):
    towns("load", "long", "-", input="v\n" + "".join(f"{n}\n" for n in range(2000)))
    lines = prompt.enter("SELECT v FROM long;").split()
    assert lines[2:43] == [*map(str, range(20)), "…", *map(str, range(1980, 2000))]
    assert lines[43:46] == ["2000", "rows,", "40"]
    assert len(prompt.enter("SELECT v FROM long LIMIT 40;").splitlines()) == 42
    prompt.enter(".maxrows 0")
    assert len(prompt.enter("SELECT v FROM long;").splitlines()) == 2002


def test_a_slow_load_shows_its_rate_on_a_terminal(store, tmp_path):
    with Terminal(store, "load", "t", "-", home=tmp_path, stdin=subprocess.PIPE) as terminal:

        def feed():
            terminal.process.stdin.write(f"{'v' * 100}\n".encode() * 10_000)
            return terminal.shows("/s")

        wait_for(feed)
        terminal.process.stdin.close()
        terminal.process.stdin = None
        assert re.fullmatch(
            rf"({re.escape(WIPE)}[^\r\n]*)+loaded \d+ rows into t\n", terminal.until("into t\r\n")
        )


def test_a_slow_query_shows_its_time_left_only_on_a_terminal(store, tmp_path):
    store("create", "t", "d", *(f"--split={n}" for n in range(1, 10)))
    store("load", "t", "-", "--key=v", input="v\n" + "".join(f"{n:02}\n" for n in range(100)))
    store("plugin", "add", "t", PLUGINS / "times1.so")
    slow = ["run", "t", "sum", "--param=fault=dawdle", "--parallel=1", "--format=csv"]
    with Terminal(store, *slow, home=tmp_path) as terminal:
        shown = terminal.until("4950")
    assert re.search(r"reading +\d+% \[=+ *\] \d+ rows, \d+/s, \d+:\d\d left", shown)
    assert shown.split(WIPE)[-1] == store(*slow).out.strip()
    assert store(*slow).err == ""


def test_a_chart_has_a_bar_for_each_group(towns):
    chart = towns.given("--format=chart")
    lines = chart("sql", "SELECT id, sum(population) AS p FROM towns GROUP BY 1").out.splitlines()
    assert lines[2:] == [" 1  -5  " + "░" * 8, " 2  20  " + " " * 8 + "█" * 32, " 3   0  "]
    assert "needs a column of numbers" in chart.error("sql", "SELECT 城市 FROM towns")
    assert len(chart("sql", "SELECT id FROM towns WHERE id = 0").out.splitlines()) == 2
    huge = chart("sql", "SELECT sign(population) * 1.7e308 AS x FROM towns").out
    assert (huge.count("░"), huge.count("█")) == (20, 20)
    towns("load", "long", "-", input="v\n" + "1\n" * 1001)
    assert "add ORDER BY and LIMIT" in chart.error("sql", "SELECT v FROM long")


@pytest.mark.parametrize(
    "marked",
    [
        "SELECT id FROM towns WHERE «GROUP» BY 1",
        "SELECT id FROM towns WHERE«»",
        "SELECT id,\n\t城市, «nonesuch»(id)\r\nFROM towns",
        "SELECT '\x1b', id FROM towns WHERE «sum»(id) > 1",
        "SELECT «城市», count(*) FROM towns GROUP BY id",
        "«SELEC» id FROM towns",
        "SELECT id FROM towns LIMIT «1.5»",
        "SELECT «e:id» FROM towns",
        "SELECT a.id FROM towns a JOIN towns b ON «log»(a.id) = b.id",
        "SELECT id FROM towns WHERE 城市 = «'York»",
        "EXPLAIN SELECT «X'0'» FROM towns",
        "/* a */ DECLARE TABLE towns (a integer «wrong»)",
        "SELECT " + "城市, " * 50 + "«nonesuch»(id)" + ", 城市" * 50 + " FROM towns",
    ],
)
def test_an_error_points_at_its_spot(towns, marked):
    *_, line, marks = towns.error("sql", re.sub("[«»]", "", marked)).splitlines()
    cells = re.sub("([城市])", r"\1\1", line)  # Each of these is two cells wide.
    spot = re.sub("([城市])", r"\1\1", re.search("«(.*)»", marked)[1])
    assert cells[marks.index("^") : len(marks)] == spot
    assert line.isprintable()
    assert len(cells) < 100


def test_every_command_has_an_example_that_names_it(store):
    def check(*command):
        text = store(*command, "--help").out
        if command:
            assert re.search(rf"Example:\n  harrow .*{' '.join(command)}\b", text), command
        listed = text.partition("Subcommands:\n")[2].split("\n\n")[0]
        return 1 + sum(check(*command, it) for it in re.findall(r"^  (\S+)", listed, re.MULTILINE))

    assert check() > 40


def test_a_closed_pipe_ends_the_command_quietly(store):
    store("load", "t", "-", input="v\n" + "1\n" * 100_000)
    for prefix in ((), ("sh", "-c", 'trap "" PIPE; exec "$@"', "sh")):
        process = store.given(prefix=prefix).start("scan", "t")
        process.stdout.readline()
        process.stdout.close()
        assert (process.wait(), process.stderr.read()) == (-signal.SIGPIPE, "")
        process.stdout = None
        finish(process)
