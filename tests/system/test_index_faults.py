"""Indexes on HBase, against stock clients, other users and failures."""

import os
import random
import signal

import pytest

from harness import wait_for
from harness.cluster import SERVERS
from harness.command import finish
from harness.indexes import assert_exact, choice, index_tables, look_up, states, verify
from harness.stock import StockError, put


@pytest.mark.long
@pytest.mark.slow
def test_look_ups_stay_exact_under_stock_writers(hbase, stock, table):
    """The servers have two handlers each, and all hold rows that are being written."""
    rng = random.Random(int(os.environ.get("SEED", 1)))
    harrow = hbase.harrow.given("--timeout", 120)
    rows = [f"{n:03}" for n in range(0, 300, 3)]
    hbase.create(table, {"w": {"VERSIONS": "3"}}, splits=["100", "200"])
    assert len({region["server"] for region in stock.regions(table)}) == 3
    stock.write(table, changes=[put("still", "w:t", "Still")])

    def write():
        pass

    def build():
        stock.flush(table)
        for column in ("w:t", "w:n"):
            harrow("index", "create", table, column, "--page-rows=5")

    def rebuild():
        rebuilding = harrow.start("index", "rebuild", table, "w:t", "--page-rows=5")
        used = 0
        while rebuilding.poll() is None:
            outcome = harrow.query(f"SELECT rowkey FROM {table} WHERE w:t = 'Still'")
            assert outcome.rows == [("still",)]
            used += outcome.stats["index_look_ups"]
        assert (finish(rebuilding).status, used > 0) == (0, True)

    def split():
        wait_for(lambda: stock.succeeds("split", table, row="150"))
        entries = index_tables(stock, table)[0]
        stock.alter(entries, values={"SPLIT_POLICY": None})
        wait_for(lambda: stock.succeeds("split", entries, row="m"))
        harrow("index", "rebuild", table, "w:n")  # Through the daughters' references.

    def shed():
        for _ in range(2):
            harrow("compact", table)

    def kill():
        hbase.assert_unharmed()  # A restart begins a new log.
        hbase.kill(hbase.server_of(rng.choice(index_tables(stock, table))))
        hbase.script("start")

    for upheaval in (write, build, rebuild, split, shed, kill):
        stock.startWriters(table, list=rows, number=rng.randrange(1000))
        try:
            upheaval()
        finally:
            written, failed = stock.stopWriters()
        assert written > failed
        wait_for(stock.settled)
        if upheaval is not write:
            wait_for(lambda: harrow.query(f"SELECT 1 FROM {table} WHERE w:t = ''").status == 0)
            assert_exact(harrow, table)
    assert states(harrow, table) == [("w:n", "ready"), ("w:t", "ready")]
    assert len(index_tables(stock, table)) == 2


def test_a_batchs_entries_travel_as_one_pack(hbase, stock, table):
    def packed():
        return sum(hbase.metrics(it).get("PackedIndexEntries", 0) for it in SERVERS)

    def write(value):
        stock.write(table, changes=[put(f"{n:03}", "d:v", f"{value}{n}") for n in range(300)])
        assert verify(hbase.harrow, table, "d:v")[2] == 0
        assert look_up(hbase.harrow, f"SELECT rowkey FROM {table} WHERE v = '{value}7'") == [
            ("007",)
        ]

    hbase.create(table, splits=["100", "200"])
    hbase.harrow("index", "create", table, "d:v")
    [entries] = index_tables(stock, table)
    before = packed()
    write("a")
    wait_for(lambda: packed() >= before + 300)
    stock.move(entries, row="")
    write("b")


def test_two_writers_of_one_cell_some_of_whose_writes_fail(hbase, stock, table, faults):
    faults.create(hbase, table)
    hbase.harrow("index", "create", table, "d:city")
    [entries] = index_tables(stock, table)
    sql = f"SELECT rowkey, d:city FROM {table} WHERE d:city"

    def race(times, *values):
        return stock.race(table, row="a", family="d", qualifier="city", list=values, number=times)

    def check():
        value = stock.get(table, row="a")
        assert look_up(hbase.harrow, f"{sql} IN ('x', 'y', 'z')") == [("a", value)]
        for wanted in "xy":
            assert len(look_up(hbase.harrow, f"{sql} = '{wanted}'")) == (wanted == value)

    faults.arm("flaky")
    # A third of them, and any that found the one handler which may wait for the index taken.
    assert 666 <= race(1000, "x", "y") < 2000
    check()
    stock.disable(entries)
    assert race(1, "z", "z") == 2
    assert look_up(hbase.harrow, f"{sql} = 'z'", used=False) == []
    stock.enable(entries)
    check()


def test_what_would_bypass_an_index_is_refused(hbase, stock, table, tmp_path):
    hbase.create(table, {"d": {}, "other": {}, "big": {"IS_MOB": "true"}})
    stock.write(table, changes=[put("a", "d:city", "x")])
    hbase.harrow("index", "create", table, "d:city")
    for family in ("d", "other"):
        file = tmp_path / family / family / "file"
        stock.writeFile(path=str(file), changes=[put("b", f"{family}:city", "x")])
    with pytest.raises(StockError, match="run `harrow index drop`, load"):
        stock.bulkLoad(table, path=str(tmp_path / "d"))
    stock.bulkLoad(table, path=str(tmp_path / "other"))
    assert look_up(hbase.harrow, f"SELECT rowkey FROM {table} WHERE d:city = 'x'") == [("a",)]
    assert "harrow index drop" in hbase.harrow.error("detach", table)
    assert "MOB" in hbase.harrow.error("index", "create", table, "big:city")
    hbase.harrow("drop", table, "--yes")
    assert index_tables(stock, table) == []

    stock.create(table, families={"d": {}})
    assert "harrow attach" in hbase.harrow.error("index", "create", table, "d:city")


def test_an_interrupted_build_goes_on(hbase, stock, table, faults):
    harrow = hbase.harrow
    faults.create(hbase, table)
    stock.write(table, changes=[put(f"{n:03}", "d:v", n) for n in range(100)])
    sql = f"SELECT rowkey FROM {table} WHERE d:v IN ('0', '99')"
    faults.arm("hold")
    building = harrow.start("index", "create", table, "d:v", "--page-rows=10")
    faults.wait_until_used("hold")
    faults.arm("hold")
    faults.release()
    faults.wait_until_used("hold")
    building.send_signal(signal.SIGINT)
    finish(building)
    faults.release()

    assert states(harrow, table) == [("d:v", "building")]
    assert len(look_up(harrow, sql, used=False)) == 2
    assert "not complete" in choice(harrow, sql)
    said = harrow("index", "create", table, "d:v").err
    assert "going on" in said
    assert "ready; 90 entries" in said
    assert len(look_up(harrow, sql)) == 2
    assert verify(harrow, table, "d:v") == (100, 0, 0)


def test_an_index_is_only_for_one_who_may_read_the_whole_column(hbase, stock, table):
    hbase.create(table)
    stock.write(table, changes=[put("a", "d:v", "x"), put("b", "d:v", "x", reader="one_cell")])
    hbase.harrow("index", "create", table, "d:v")
    stock.grant(table, name="one_column", family="d", qualifier="v")
    stock.grant(table, name="other_column", family="d", qualifier="w")
    wait_for(lambda: stock.scan(table, user="one_column"))
    [entries] = index_tables(stock, table)
    sql = f"SELECT rowkey FROM {table} WHERE d:v = 'x'"
    for user, rows in (
        ("one_column", [("a",), ("b",)]),
        ("one_cell", [("b",)]),
        ("other_column", []),
    ):
        harrow = hbase.harrow.given("--user", user)
        assert look_up(harrow, sql, used=user == "one_column") == rows
        assert stock.scan(entries, user=user) == []
    assert "only some of the cells" in choice(harrow, sql)


def test_an_index_that_may_have_missed_writes_is_not_used(hbase, stock, table):
    harrow = hbase.harrow
    hbase.create(table)
    stock.write(table, changes=[put("a", "d:v", "x")])
    harrow("index", "create", table, "d:v")
    sql = "SELECT count(*) FROM {} WHERE d:v = 'x'".format

    stock.cloneTable(table, name=f"{table}_clone")
    stock.write(f"{table}_clone", changes=[put("b", "d:v", "x")])
    assert look_up(harrow, sql(f"{table}_clone"), used=False) == [(2,)]
    harrow("drop", f"{table}_clone", "--yes")
    assert verify(harrow, table, "d:v") == (1, 0, 0)

    [entries] = index_tables(stock, table)
    harrow("purge", entries, "--yes")
    damaged = harrow.attempt("index", "verify", table, "d:v")
    assert (damaged.status, "can miss rows, such as 'a'" in damaged.err) == (1, True)
    stock.drop(entries)
    stock.write(table, changes=[put("b", "d:v", "x")])
    assert look_up(harrow, sql(table), used=False) == [(2,)]
    harrow("index", "rebuild", table, "d:v")
    assert look_up(harrow, sql(table)) == [(2,)]

    stock.alter(table, values={"coprocessor$1": None})
    stock.write(table, changes=[put("c", "d:v", "x")])
    harrow("attach", table)
    assert states(harrow, table) == [("d:v", "retired")]
    assert look_up(harrow, sql(table), used=False) == [(3,)]
    harrow("index", "rebuild", table, "d:v")
    assert look_up(harrow, sql(table)) == [(3,)]
