"""What the servers do of a larger statement, and what holds for the whole of one."""

import os
import re
import shutil
import signal
import subprocess

import pytest

from harness import HARROW, wait_for
from harness.command import finish
from harness.indexes import look_up
from harness.terminal import Terminal

CITIES = {"York": "UK", "Bath": "UK", "Otaki": "NZ", "Lyon": "FR"}
LONG = pytest.param(1_000_000, marks=[pytest.mark.long, pytest.mark.oracle])
ENDLESS = "SELECT count(*) FROM range(1000000000000) WHERE hash(range) = 0"


def load_stays(host, table, rows):
    names = list(CITIES)
    text = "".join(f"{n:07},{names[n % 4]},{n % 3},{n % 100}\n" for n in range(rows))
    host.create(table, "d", splits=["0010000", "0040000"])
    host.harrow("load", table, "-", "--key=id", input="id,city,kind,amount\n" + text)
    host.harrow("flush", table)


@pytest.fixture(scope="module")
def stays(host):
    load_stays(host, "stays", 60_000)
    text = "city,land\n" + "".join(f"{city},{land}\n" for city, land in CITIES.items())
    host.load("lands", "-", input=text)


@pytest.mark.parametrize("rows", [60_000, LONG])
def test_only_totals_cross_the_network(host, stays, table, rows):
    if rows == 60_000:
        table = "stays"
    else:
        load_stays(host, table, rows)
    york, bath, otaki, lyon = (sum(n % 100 for n in range(it, rows, 4)) for it in range(4))
    answers = {
        f"SELECT city, rank() OVER (ORDER BY total) FROM (SELECT city, sum(amount) AS total"
        f" FROM {table} GROUP BY 1) ORDER BY 2 LIMIT 2": [("York", 1), ("Bath", 2)],
        f"SELECT sum(amount) FROM {table} GROUP BY ROLLUP (city, kind)"
        f" HAVING kind IS NULL ORDER BY 1": [
            (it,) for it in (york, bath, otaki, lyon, york + bath + otaki + lyon)
        ],
        f"SELECT land, sum(amount) FROM {table} JOIN lands USING (city) GROUP BY 1 ORDER BY 1": [
            ("FR", lyon),
            ("NZ", otaki),
            ("UK", york + bath),
        ],
    }
    for sql, answer in answers.items():
        outcome = host.harrow.query(sql)
        assert (outcome.rows, outcome.paths) == (answer, {host.path})
        assert outcome.stats["rows_read"] >= rows
        assert outcome.stats["bytes_received"] < 10_000


def test_keys_that_a_join_finds_become_ranges(host, stays, tmp_path):
    wanted = range(0, 60_000, 20)
    (tmp_path / "keys.csv").write_text("k\n" + "".join(f"{n:07}\n" for n in wanted))
    keys = f"read_csv('{tmp_path}/keys.csv', all_varchar = true)"
    for rest in (f"JOIN {keys} ON rowkey = k", f"WHERE rowkey IN (SELECT k FROM {keys})"):
        outcome = host.harrow.query(f"SELECT count(*), sum(amount) FROM stays {rest}")
        assert outcome.rows == [(3000, sum(n % 100 for n in wanted))]
        assert outcome.stats["rows_read"] == 3000


@pytest.mark.parametrize("prefix", ["u", ""], ids=["text", "numbers"])
def test_keys_that_a_join_finds_use_an_index(host, table, prefix):
    text = "".join(f"{prefix}{n // 2},{n}\n" for n in range(20_000))
    host.load(table, "-", input="who,n\n" + text)
    host.harrow("index", "create", table, "d:who")
    found = "'u' || (3 * range)" if prefix else "3 * range"
    sql = f"SELECT count(*), sum(n) FROM {table} WHERE who IN (SELECT {found} FROM range(2000))"
    assert look_up(host.harrow, sql) == [(4000, sum(12 * n + 1 for n in range(2000)))]
    assert host.harrow.query(sql).stats["rows_read"] == 4000


@pytest.mark.parametrize("step", [3, -3, 1 << 40])
def test_the_servers_drop_rows_whose_numbers_a_join_lacks(host, table, step):
    """The set of numbers is a bitmap, or a list where they lie far apart."""
    host.load(table, "-", input="v\n" + "".join(f"{n * step}\n" for n in range(20_000)))
    numbers = f"SELECT 100 * range * {step} FROM range(-50, 150)"
    outcome = host.harrow.query(f"SELECT v FROM {table} WHERE v IN ({numbers}) ORDER BY abs(v)")
    assert outcome.rows == [(100 * n * step,) for n in range(150)]
    assert outcome.stats["bytes_received"] < 5000


def test_explain_says_where_each_step_runs_and_why(host, stays):
    sql = (
        "SELECT land, rank() OVER (ORDER BY sum(amount)) FROM stays JOIN lands USING (city)"
        " WHERE kind = 1 GROUP BY 1"
    )
    planned = host.harrow.query("EXPLAIN " + sql)
    assert planned.stats["rows_read"] < 1000
    assert len(planned.rows) < 20
    assert {
        ("servers", "table", "stays, 3 of 3 regions"),
        ("servers", "filter", "kind = 1"),
        ("servers", "group by", "city"),
        ("servers", "aggregate", "sum(amount)"),
    } <= set(planned.rows)
    reasons = {step: detail.rpartition(" (")[2] for _, step, detail in planned.rows}
    assert reasons["join"] == "no server has both)"
    assert reasons["window"] == "it needs the rows of all regions)"
    assert host.sql("EXPLAIN ANALYZE " + sql)[-1][2].startswith("3 rows in the result")


def test_one_now_for_all_the_scans(host, stays):
    both = "SELECT now() FROM stays UNION SELECT now() FROM lands UNION SELECT now()"
    assert len(host.sql(both)) == 1


def test_the_timeout_holds_for_the_whole_statement(store):
    assert "--timeout has run out" in store.error("sql", ENDLESS, "--timeout=0.5")


def test_ctrl_c_stops_the_work_on_the_client(store, tmp_path):
    store("create", "t", "d")
    with Terminal(store, "sql", home=tmp_path) as prompt:
        prompt.until("harrow> ")
        prompt.type(ENDLESS + ";\r")
        with open(f"/proc/{prompt.process.pid}/maps") as maps:
            wait_for(lambda: maps.seek(0) == 0 and "libharrow-duckdb" in maps.read())
        os.kill(prompt.process.pid, signal.SIGINT)
        prompt.until("interrupted\r\nharrow> ")
        assert prompt.enter("SELECT 1 + (SELECT 1) AS n;") == "n\n-\n2\n"


def test_a_slow_statement_shows_its_progress(store, tmp_path):
    store("load", "t", "-", input="v\n1\n2\n")
    with Terminal(
        store, "sql", f"{ENDLESS} AND range NOT IN (SELECT v FROM t)", home=tmp_path
    ) as it:
        assert re.search(r"\b2 rows", it.until("rows"))


@pytest.mark.memory
def test_a_large_window_spills_within_the_memory(store, tmp_path):
    (tmp_path / "spill").mkdir()
    store.env["TMPDIR"] = str(tmp_path / "spill")
    store("load", "t", "-", input="v\n" + "".join(f"{n}\n" for n in range(2000)))
    sql = (
        "SELECT max(n), count(text) FROM (SELECT text, row_number() OVER (ORDER BY text) AS n"
        " FROM (SELECT repeat(a.v || '-' || b.v, 8) AS text FROM t a, t b))"
    )
    timed = store.given("--memory=256MB", prefix=["/usr/bin/time", "-f%M", "-o", tmp_path / "kb"])
    outcome = timed.query(sql)
    assert outcome.rows == [(4_000_000, 4_000_000)]
    assert outcome.stats["bytes_spilled"] > 100e6
    assert int((tmp_path / "kb").read_text()) < 256 << 10
    assert not list((tmp_path / "spill").iterdir())


def test_duckdb_is_loaded_only_for_what_the_planner_lacks(store):
    store("load", "t", "-", input="v\n1\n")
    store.env["LD_DEBUG"] = "files"
    for sql, needed in {
        "SELECT *, count(*) FROM t GROUP BY v": False,
        "SHOW TABLES": False,
        "DESCRIBE t": False,
        "SELECT * FROM t, t u": True,
    }.items():
        assert ("duckdb" in store("sql", sql).err) == needed, sql


def test_without_duckdb_a_join_says_how_to_add_it(store, tmp_path):
    store("load", "t", "-", input="v\n1\n")
    (tmp_path / "bin").mkdir()
    alone = [shutil.copy(HARROW, tmp_path / "bin"), *store.options, "sql", "--format=csv"]
    pipe = subprocess.PIPE
    simple, join = (
        finish(subprocess.Popen([*alone, sql], stdout=pipe, stderr=pipe, text=True))
        for sql in ("SELECT v FROM t", "SELECT 1 FROM t JOIN t u USING (v)")
    )
    assert (simple.out, join.status) == ("v\n1\n", 1)
    assert re.search(r"JOIN.*not installed.*run `make`", join.err)
