"""--timeout and --memory hold, whatever the values. Without them, these would run for hours."""

import subprocess

import pytest

from harness import HARROW
from harness.command import Harrow

SIZE = 4_000_000


@pytest.fixture(scope="module")
def long(tmp_path_factory):
    """Row a has four million a's. The 600 rows of `many` have a number each."""
    harrow = Harrow("--store", tmp_path_factory.mktemp("store"))
    harrow("load", "t", "-", "--key=k", input=f"k,v\na,{'a' * SIZE}\n")
    harrow("load", "many", "-", "--key=n", input="n\n" + "".join(f"{n}\n" for n in range(600)))
    return harrow


def measured(harrow, tmp_path, *arguments, **pipes):
    """The outcome, and the peak of memory in MB."""
    command = ["/usr/bin/time", "-f%M", "-o", tmp_path / "kb", HARROW, *harrow.options, *arguments]
    done = subprocess.run(command, stderr=subprocess.PIPE, text=True, timeout=300, **pipes)
    return done, int((tmp_path / "kb").read_text().split()[-1]) // 1024


NEAR_MISS = f"left(v, {SIZE // 2}) || 'b'"


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        (f"strpos(v, {NEAR_MISS})", 0),
        (f"contains(v, {NEAR_MISS})", False),
        (f"length(replace(v, {NEAR_MISS}, ''))", SIZE),
        (f"length(split_part(v, {NEAR_MISS}, -1))", SIZE),
        (f"length(substring_index(v, {NEAR_MISS}, -1))", SIZE),
        ("length(ltrim(v, replace(v, 'a', 'b') || 'a'))", 0),
        (f"v LIKE '%' || {NEAR_MISS} || '%'", False),
        (f"v LIKE '%' || {NEAR_MISS}", False),
        ("length(regexp_replace(v, 'a', 'bc', 'g'))", 2 * SIZE),
    ],
)
def test_searches_take_linear_time(long, expression, result):
    assert long.sql(f"SELECT {expression} FROM t", "--timeout=200") == [(result,)]


@pytest.mark.parametrize(
    "expression",
    [
        "regexp_replace(v, 'a*b|a', '', 'g')",
        "regexp_extract(v, repeat('(a?){900}', 20) || '(a*)$', 21)",
        f"v LIKE '%_' || {NEAR_MISS} || '%'",
    ],
)
def test_the_timeout_stops_a_function(long, expression):
    assert "--timeout" in long.error("sql", f"SELECT {expression} FROM t", "--timeout=0.5")


def test_a_handlers_condition_meets_the_timeout_too(long):
    condition = "regexp_replace(v, 'a*b|a', '', 'g') = 'x'"
    assert "--timeout" in long.error("count", "t", "--where", condition, "--timeout=0.5")


PADS = " + ".join(f"length(lpad(n, {20_000_000 + i}))" for i in range(40))


@pytest.mark.memory
@pytest.mark.parametrize(
    ("sql", "said"),
    [
        ("SELECT length(regexp_replace(v, '.*', repeat('\\0', 1000))) FROM t", "32 MiB"),
        ("SELECT length(regexp_replace(v, '', repeat('x', 1000), 'g')) FROM t", "32 MiB"),
        (f"SELECT {PADS} FROM many", "--memory"),
        (f"SELECT {PADS} FROM many GROUP BY n", "--memory"),
        ("SELECT " + ", ".join(["v"] * 300) + " FROM t", "--memory"),
        ("SELECT " + ", ".join(f"lpad('{i}', 1000000)" for i in range(900)) + " FROM t", "16 MiB"),
        ("SELECT sum(length(lpad(n, 2000000))) FROM many", "1200000000"),
        ("SELECT length(lpad(n, 2000000)) FROM many GROUP BY n", "2000000"),
    ],
    ids=range(8),
)
def test_text_keeps_within_the_memory(long, tmp_path, sql, said):
    done, peak = measured(long, tmp_path, "sql", sql, "--memory=200MB", stdout=subprocess.PIPE)
    assert said in done.stdout + done.stderr
    assert peak < 200


@pytest.mark.memory
def test_a_table_of_long_values_is_streamed(long, tmp_path):
    sql = "SELECT lpad(n, 500000, 'x') FROM many"
    done, peak = measured(long, tmp_path, "sql", sql, "--memory=100MB", stdout=subprocess.DEVNULL)
    assert (done.returncode, peak < 100) == (0, True)
    assert "cut it" in long.error("sql", "SELECT lpad(n, 500000), n FROM many", "--format=chart")


@pytest.mark.memory
@pytest.mark.parametrize(
    ("command", "start", "said"),
    [
        (("load", "u", "-"), "", "10000 columns"),
        (("load", "u", "-"), "a,b\n1,2\n", "10000 columns"),
        (("sql",), "SELECT ", "limit"),
    ],
)
def test_a_line_with_no_end_is_refused(long, tmp_path, command, start, said):
    commas = ["sh", "-c", 'printf %s "$0"; tr "\\0" , </dev/zero', start]
    with subprocess.Popen(commas, stdout=subprocess.PIPE) as endless:
        done, peak = measured(long, tmp_path, *command, stdin=endless.stdout)
    assert (done.returncode, said in done.stderr, peak < 100) == (1, True, True), done.stderr
