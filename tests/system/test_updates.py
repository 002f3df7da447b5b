"""UPDATE changes each row once, or lists it."""

import os
import re
import signal
from pathlib import Path

import pytest

from harness.command import Harrow, finish
from harness.plugins import long
from harness.stock import put

ROWS = 300
KEYS = [f"r{n:03}" for n in range(ROWS)]


def test_an_update(host, table):
    harrow = host.harrow
    host.create(table, "d", splits=["2"])
    harrow("sql", f"DECLARE TABLE {table} (ROWKEY (id integer), n BINARY long, a text, b text)")
    harrow(
        "sql", f"INSERT INTO {table} VALUES (1, 5, 'x', 'y'), (2, 6, 'z', NULL), (3, 7, NULL, NULL)"
    )
    update = f"UPDATE {table} SET n = n * 100, a = b, b = a WHERE n < 7"
    assert harrow.sql(update, "--dry-run") == [(2,)]
    if host.hbase:
        assert "--yes" in harrow.error("sql", update, status=2)
    assert harrow.sql(update, "--yes") == [(2,)]
    rows = [(1, 500, "y", "x"), (2, 600, None, "z"), (3, 7, None, None)]
    assert host.sql(f"SELECT * FROM {table}") == rows
    assert [it[4] for it in harrow.scan(table) if it[2] == "n"] == [long(it[1]) for it in rows]

    for rest, message in [
        ("SET n = n / 2", "row '3': 3.5 does not fit 'n'"),
        ("SET id = 4", "is in the row key"),
        ("SET a = 'x', a = 'y'", "twice"),
        ("SET n = sum(n)", "aggregate"),
        ("SET a = 'x' WHERE d:tpyo IS NULL", "no row has"),
    ]:
        assert message in harrow.error("sql", f"UPDATE {table} {rest}", "--yes"), rest
    assert host.sql(f"SELECT * FROM {table}") == rows

    harrow("sql", f"UPDATE {table} SET n = NULL, d:new = NULL WHERE id > 1", "--yes")
    assert host.sql(f"SELECT id, n FROM {table}") == [(1, 500), (2, None), (3, None)]


def test_a_cell_from_the_future_and_a_later_put(host, table):
    host.create(table, "d")
    host.harrow("put", table, "a", "d:v", 1, "--timestamp", 2**50)
    host.harrow("put", table, "b", "d:v", 1)
    for _ in range(2):
        host.harrow("sql", f"UPDATE {table} SET d:v = d:v + 1", "--yes")
    assert host.sql(f"SELECT d:v FROM {table}") == [("3",), ("3",)]
    host.harrow("put", table, "b", "d:v", 9)
    assert host.sql(f"SELECT d:v FROM {table}") == [("3",), ("9",)]


@pytest.fixture
def counters(hbase, stock, faults, table, tmp_path):
    """A command for a table of ones, each over an older version. Its files go into tmp_path."""
    faults.create(hbase, table, families={"d": {"VERSIONS": "5"}})
    stock.write(table, changes=[put(key, "d:n", 0, timestamp=1) for key in KEYS])
    stock.write(table, changes=[put(key, it, 1) for key in KEYS for it in ("d:n", "d:on")])
    return Harrow(*hbase.harrow.options, "--yes", env={"TMPDIR": str(tmp_path)})


def counts(stock, table):
    return {row: value for row, _, qualifier, _, value in stock.scan(table) if qualifier == "n"}


def start_update(harrow, faults, table, fault):
    faults.arm(fault)
    process = harrow.start("sql", f"UPDATE {table} SET d:n = d:n + 1 WHERE d:on = 1")
    faults.wait_until_used(fault)
    return process


def test_a_write_after_the_read_is_a_conflict(counters, stock, faults, table, tmp_path):
    process = start_update(counters, faults, table, "hold-check")
    late = {KEYS[-1]: "7", KEYS[-2]: "1", KEYS[-3]: "2"}  # Even the old value, or the new one.
    changes = [put(key, "d:n", value) for key, value in late.items()]
    changes += [put(key, "d:on", 0) for key in KEYS[-13:-4]]
    changes += [put(KEYS[-4], "d", "", type="DeleteFamily"), put(KEYS[-14], "d:unread", 1)]
    stock.write(table, changes=changes)
    faults.release()
    outcome = finish(process)
    assert outcome.status == 1
    assert "13 rows had a conflict" in outcome.err
    assert f"{ROWS - 13} of {ROWS}" in outcome.err
    [listed] = tmp_path.glob("*.conflicts")
    assert listed.read_text().split() == KEYS[-13:]
    expected = dict.fromkeys(KEYS[:-13], "2") | dict.fromkeys(KEYS[-13:-4], "1") | late
    assert counts(stock, table) == expected
    assert list(tmp_path.glob("*.staged")) == []


@pytest.mark.parametrize("fault", ["lose", "lose-write"])
def test_a_lost_reply(counters, stock, faults, table, fault):
    outcome = finish(start_update(counters, faults, table, fault))
    assert outcome.status == 0, outcome.err
    assert counts(stock, table) == dict.fromkeys(KEYS, "2")


def test_a_split_between_the_read_and_the_writes(counters, stock, faults, table):
    process = start_update(counters, faults, table, "hold-check")
    stock.split(table, row=KEYS[100])
    faults.release()
    outcome = finish(process)
    assert outcome.status == 0, outcome.err
    assert counts(stock, table) == dict.fromkeys(KEYS, "2")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_update_that_is_stopped_can_be_finished(
    counters, hbase, stock, faults, table, tmp_path, number
):
    process = start_update(counters, faults, table, "hold-write")
    process.send_signal(number)
    faults.release()
    said = finish(process).err
    [staged] = tmp_path.glob("*.staged")
    assert staged.stat().st_mode & 0o077 == 0
    if number == signal.SIGINT:
        assert f"`harrow sql --resume {staged}` finishes it" in said
    assert "1" in counts(stock, table).values()
    elsewhere = Harrow("--store", tmp_path / "store")
    elsewhere("create", table, "d")
    refusal = elsewhere.error("sql", "--resume", staged)
    assert re.search(r"those rows are for .* of the HBase cluster [-0-9a-f]{36}, and", refusal)
    # It is the same cluster by another address.
    finisher = counters
    if number == signal.SIGKILL and "KERBEROS" not in os.environ:
        finisher = Harrow("--hbase", f"zk://{hbase.zookeeper}")
    assert finisher.rows("sql", "--resume", staged) == [(ROWS,)]
    assert (counts(stock, table), staged.exists()) == (dict.fromkeys(KEYS, "2"), False)


def test_an_insert_that_fails_can_be_finished(counters, stock, faults, table):
    faults.arm("flaky")
    insert = f"INSERT INTO {table} (rowkey, d:n) SELECT rowkey, d:n + 1 FROM {table}"
    while (outcome := counters.attempt("sql", insert)).status == 0:
        pass
    faults.disarm()
    assert f"any of its {ROWS} rows may stand" in outcome.err
    staged = Path(re.search(r"--resume (\S+)`", outcome.err)[1])
    cut = staged.with_suffix(".cut")
    cut.write_bytes(staged.read_bytes()[:-20])
    assert "cut" in counters.error("sql", "--resume", cut)
    before = set(counts(stock, table).values())
    counters("sql", "--resume", staged)
    assert set(counts(stock, table).values()) == {str(int(min(before)) + 1)}


def test_a_table_with_no_shim(hbase, stock, table):
    stock.create(table, families={"d": {}}, list=[])
    stock.write(table, changes=[put("a", "d:n", 1)])
    hbase.harrow("sql", f"UPDATE {table} SET d:n = d:n + 1", "--yes")
    assert counts(stock, table) == {"a": "2"}
