"""An index that may have missed writes is not trusted, and tells nothing that a scan would not."""

import os
from collections import Counter

import pytest

from harness import wait_for, wire
from harness.cluster import FAST, SHIM, coprocessors
from harness.indexes import choice, index_tables, look_up, verify
from harness.stock import put


class Indexed:
    """Two regions, with d:v=x in row a."""

    def __init__(self, hbase, table):
        self.harrow = hbase.harrow
        self.sql = f"SELECT rowkey FROM {table} WHERE d:v = 'x'"
        hbase.create(table, splits=["m"])
        hbase.stock.write(table, changes=[put("a", "d:v", "x")])
        self.harrow("index", "create", table, "d:v")
        [self.entries] = index_tables(hbase.stock, table)

    def check(self, rows):
        """It must be right at once, and soon be served by the index."""
        expected = [(row,) for row in rows]
        assert self.harrow.sql(self.sql) == expected
        wait_for(lambda: choice(self.harrow, self.sql).endswith("against its row"))
        assert look_up(self.harrow, self.sql) == expected


@pytest.fixture
def indexed(hbase, table):
    return Indexed(hbase, table)


def test_an_index_that_is_restored(hbase, stock, table, indexed):
    stock.snapshot(indexed.entries, name=table)
    stock.write(table, changes=[put("b", "d:v", "x"), put("z", "d:v", "x")])
    indexed.check("abz")
    stock.restore(indexed.entries, name=table)
    indexed.check("abz")
    assert verify(hbase.harrow, table, "d:v") == (3, 0, 0)


def test_writes_while_the_shim_is_off(stock, table, indexed):
    stock.alter(table, values={"coprocessor$1": None})
    stock.write(table, changes=[put("b", "d:v", "x"), put("z", "d:v", "x")])
    wait_for(lambda: stock.succeeds("split", table, row="y"))
    stock.alter(table, values=coprocessors(SHIM))
    indexed.check("abz")


def test_a_table_that_is_renamed_and_back(stock, table, indexed):
    stock.cloneTable(table, name=f"{table}_away")
    stock.drop(table)
    stock.write(f"{table}_away", changes=[put("z", "d:v", "x")])
    stock.snapshot(f"{table}_away", name=f"{table}_back")
    stock.restore(table, name=f"{table}_back")
    indexed.check("az")


def test_an_observer_that_adds_cells_after_the_shim(hbase, stock, table, indexed):
    stock.alter(table, values=coprocessors(SHIM, "AddingObserver"))
    stock.write(table, changes=[put("z", "d:other", 1)])
    indexed.sql = indexed.sql.replace("= 'x'", "IN ('x', 'added')")
    assert look_up(hbase.harrow, indexed.sql, used=False) == [("a",), ("z",)]
    assert "AddingObserver" in choice(hbase.harrow, indexed.sql)
    assert "AddingObserver" in hbase.harrow.error("index", "create", table, "d:other")

    stock.alter(table, values={"coprocessor$2": "|AddingObserver|1000|"})  # Before the shim.
    stock.write(table, changes=[put("y", "d:other", 1)])
    indexed.check("ayz")


def test_a_table_that_is_restored_after_shedding(hbase, stock, table, indexed):
    stock.snapshot(table, name=table)
    stock.write(table, changes=[put("a", "d:v", "y")])
    hbase.harrow("compact", table)
    assert verify(hbase.harrow, table, "d:v") == (1, 0, 0)
    stock.restore(table, name=table)
    indexed.check("a")


def test_stale_entries_are_shed(host, table):
    harrow = host.harrow
    host.create(table, "d", splits=["m"])
    harrow("index", "create", table, "d:v")
    long = "z" * 2000
    for row, value in (("a", 1), ("a", 2), ("a", 1), ("a", 3), (long, 1), ("kept", 1)):
        harrow("put", table, row, "d:v", value)
    harrow("delete", table, long)
    assert verify(harrow, table, "d:v") == (5, 3, 0)
    harrow("compact", table)
    assert verify(harrow, table, "d:v") == (2, 0, 0)

    # A version that is only hidden keeps its entry, since a time range can show it.
    harrow("put", table, "b", "d:v", 1, "--timestamp=5")
    harrow("flush", table)
    harrow("put", table, "b", "d:v", 2)
    harrow("put", table, "a", "d:v", 1)
    assert "shed 0 stale entries" in harrow("index", "shed", table, "d:v").err
    sql = f"SELECT rowkey FROM {table} WHERE d:v = '1'"
    assert look_up(harrow, sql) == [("a",), ("kept",)]
    assert look_up(harrow, sql, "--time-range=0,10") == [("b",)]


@pytest.mark.skipif("KERBEROS" in os.environ, reason="these calls have simple authentication")
def test_a_look_up_does_not_name_a_row_that_once_had_the_value(hbase, stock, table, indexed):
    stock.write(table, changes=[put(row, "d:v", "x") for row in ("changed", "erased", "present")])
    stock.write(
        table, changes=[put("changed", "d:v", "y"), put("erased", "d:", "", type="DeleteFamily")]
    )
    stock.grant(table, name="reader")
    reader = hbase.harrow.given("--user=reader")
    wait_for(lambda: reader.query(indexed.sql).status == 0)
    # An administrator could read the index's own table, so nothing is kept from one.
    outcomes = [harrow.query(indexed.sql) for harrow in (reader, hbase.harrow)]
    assert [it.stats["index_hits"] for it in outcomes] == [2, 4]
    assert outcomes[0].rows == outcomes[1].rows
    every_entry = wire.message(
        (1, indexed.entries[-16:].encode()),
        (2, wire.message((1, b"x"), (2, b"y"))),
        (15, wire.PROTOCOL),
    )
    answer = wire.call_shim(stock.regions(table)[0], "reader", every_entry, b"Probe")
    assert [row in answer for row in (b"changed", b"erased", b"present")] == [False, False, True]
    column = wire.message((4, b"d"), (5, b"v"))
    backfill = wire.message((1, wire.PROTOCOL), (2, b""), (19, column))
    assert b"malformed" in wire.call_shim(stock.regions(table)[0], "reader", backfill)


def test_no_value_becomes_a_split_key(hbase, stock, table, indexed):
    stock.write(table, changes=[put(f"{n:04}", "d:v", f"secret{n}" * 20) for n in range(2000)])
    stock.flush(indexed.entries)
    assert not stock.succeeds("splitInHalf", indexed.entries)

    stock.alter(indexed.entries, values={"SPLIT_POLICY": None})  # As the first release made them.
    hbase.harrow("attach", table)
    assert not stock.succeeds("splitInHalf", indexed.entries)
    assert [region["start"] for region in stock.regions(indexed.entries)] == [""]


def test_a_few_hits_take_one_call_for_each_server(hbase, stock, table):
    rows = [f"{n}" for n in range(10)]
    hbase.create(table, splits=rows[1:])
    stock.write(table, changes=[put(row, "d:v", "x") for row in rows])
    hbase.harrow("index", "create", table, "d:v")
    sql = f"SELECT rowkey FROM {table} WHERE d:v = 'x'"
    assert look_up(hbase.harrow, sql) == [(row,) for row in rows]
    servers = {it["server"] for it in stock.regions(table)}
    for path, taken in (("auto", "cells"), (FAST, FAST)):
        stats = hbase.harrow.query(sql, "--path", path).stats
        assert (stats["client_calls"], stats["paths"]) == (len(servers), {taken: len(rows)})
    # Pages that cannot go together go one by one.
    stock.alter(table, values={"harrow.hop.workers": "0"})
    assert look_up(hbase.harrow, sql, "--path", FAST) == [(row,) for row in rows]
    assert hbase.harrow.query(sql, "--path", FAST).stats["client_calls"] == len(rows)


def test_a_few_hits_are_read_as_a_scan_would_read_them(hbase, stock, table):
    hbase.create(table, {"d": {"VERSIONS": "3"}, "e": {}}, splits=["b", "c", "d"])
    rows = ("a1", "a2", "a3", "b1", "b2", "c1", "d1")
    stock.write(table, changes=[put(row, "d:v", "x", timestamp=10) for row in rows])
    stock.write(table, changes=[put(row, "e:n", len(row), timestamp=10) for row in rows])
    hbase.harrow("index", "create", table, "d:v")
    stock.flush(table)
    later = [
        put("a1", "e:n", 7, timestamp=20),
        put("a2", "d:v", "y", timestamp=20),
        put("a3", "e:", "", type="DeleteFamily"),
        put("b1", "d:v", "", type="DeleteColumn"),
        put("c1", "e:large", "z" * 100_000),
        *(put("d1", f"e:{n}", n) for n in range(200)),
    ]
    stock.write(table, changes=later)
    for wanted in ("rowkey, e:n, length(e:large), e:199", "count(*), sum(e:n)"):
        sql = f"SELECT {wanted} FROM {table} WHERE d:v = 'x'"
        look_up(hbase.harrow, sql)
        # The large row and the wide one are left to workers.
        assert hbase.harrow.query(sql).stats["paths"] == Counter(["cells", FAST] * 2)
    assert look_up(hbase.harrow, sql) == [(5, 13)]
    assert look_up(hbase.harrow, sql, "--time-range=0,15") == [(6, 10)]
    stock.write(table, changes=[put("a1", "e:n", "seven")])
    assert "seven" in hbase.harrow.error("sql", sql)
