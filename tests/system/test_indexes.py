"""Indexes, on both hosts: a look-up gives what a scan gives."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from harness import ROOT
from harness.indexes import choice, look_up, states, verify

SPELLINGS = ("7", "07", "+7", "7.0", "7.", "70e-1", "0.7E1", ".7e1", "700.0e-2")
OTHERS = ("70", "-7", "-07.0", "0", "-0", "7.5", "75e-1", "1.25", "125e-2", "12.5e-1")


@pytest.fixture(scope="module")
def people(host):
    ages = [*SPELLINGS, *OTHERS, *range(100, 1081)]
    lines = [
        f"{n:04},city{n % 200:03},{age},{age},2020-01-{n % 28 + 1:02}" for n, age in enumerate(ages)
    ]
    csv = "\n".join(["id,city,age,raw,born", *lines])
    types = ("--type=id=text", "--type=age=decimal", "--type=raw=text")
    host.load("people", "-", "--key=id", *types, input=csv)
    for column in ("city", "age", "raw", "born"):
        host.harrow("index", "create", "people", f"d:{column}")
    return host.harrow


@pytest.mark.parametrize(
    ("condition", "count"),
    [
        ("city = 'city007'", 5),
        ("'city007' = d:city AND age > 500", 2),
        ("city IN ('city001', 'city199', 'nowhere', NULL)", 10),
        ("city LIKE 'city01%'", 50),
        ("city LIKE 'city01_' AND rowkey < '0200'", 10),
        ("starts_with(city, 'city19') OR city = 'city000'", 55),
        ("city = 'city'", 0),
        ("city = 'city001' AND city = 'city002'", 0),
        ("age = 7", len(SPELLINGS)),
        ("age IN (70, -7, 0)", 5),
        ("age IN (7.50, 1.25, 1000)", 6),
        ("raw = '07'", 1),
        ("born = DATE '2020-01-28'", 35),
    ],
)
def test_an_index_is_used(people, condition, count):
    assert len(look_up(people, f"SELECT rowkey, age FROM people WHERE {condition}")) == count
    assert look_up(people, f"SELECT count(*) FROM people WHERE {condition}") == [(count,)]


@pytest.mark.parametrize(
    ("condition", "count", "reason"),
    [
        ("raw = 7", len(SPELLINGS), "7 may be stored as 07"),
        ("city LIKE 'city%'", 1000, "a scan is quicker"),
        ("city = 'city007' OR age = 70", 6, "does not narrow"),
        ("city IS NULL", 0, "does not narrow"),
        ("age > 1079", 1, "does not narrow"),
        ("upper(city) = 'CITY007'", 5, "does not narrow"),
        ("city = 'city007' AND rowkey = '0007'", 1, "names its rows"),
    ],
)
def test_a_scan_is_chosen(people, condition, count, reason):
    sql = f"SELECT count(*) FROM people WHERE {condition}"
    assert look_up(people, sql, used=False) == [(count,)]
    assert reason in choice(people, sql)


def test_only_the_hits_are_read(people, tmp_path):
    schema = tmp_path / "schema.sql"
    schema.write_text("DECLARE TABLE people (years decimal FROM d:raw, town text FROM d:city)")
    sql = "SELECT count(*) FROM people WHERE town = 'city007'"
    stats = people.query(sql, "--schema", schema).stats
    assert (stats["index_hits"], stats["rows_read"]) == (5, 5)
    assert "d:city is used: 5 hits" in choice(people, sql, "--schema", schema)
    assert "--no-index" in choice(people, sql, "--schema", schema, "--no-index")
    sql = "SELECT count(*) FROM people WHERE years = 7"
    assert look_up(people, sql, "--schema", schema) == [(len(SPELLINGS),)]


def test_the_life_of_an_index(host, table):
    harrow = host.harrow
    sql = f"SELECT rowkey FROM {table} WHERE city = 'x'"
    host.load(table, "-", "--key=id", input="id,city\na,x\nb,y\nc,x\n")
    for action in ("drop", "verify", "rebuild"):
        assert "no complete index" in harrow.error("index", action, table, "d:city")
    assert "no family" in harrow.error("index", "create", table, "e:city")
    assert "family:qualifier" in harrow.error("index", "create", table, "city", status=2)

    assert "3 entries" in harrow("index", "create", table, "d:city").err
    assert "already" in harrow.error("index", "create", table, "d:city")
    assert states(harrow, table) == [("d:city", "ready")]
    assert not [name for (name,) in harrow.rows("tables") if name.startswith("harrow:")]
    harrow("put", table, "a", "d:city", "y")
    harrow("put", table, "b", "d:city", "x")
    harrow("load", table, "-", "--key=id", "--append", input="id,city\nd,x\ne,z\n")
    assert look_up(harrow, sql) == [("b",), ("c",), ("d",)]
    deleted = harrow.query(f"DELETE FROM {table} WHERE city = 'z'", "--yes")
    assert (deleted.rows[0][0], deleted.stats["index_hits"]) == (1, 1)
    assert verify(harrow, table, "d:city") == (7, 3, 0)

    harrow("compact", table)
    harrow("index", "rebuild", table, "d:city")
    assert verify(harrow, table, "d:city") == (4, 0, 0)
    assert look_up(harrow, sql) == [("b",), ("c",), ("d",)]
    harrow("index", "drop", table, "d:city")
    assert states(harrow, table) == []
    assert len(look_up(harrow, sql, used=False)) == 3


def test_odd_values_and_long_keys(host, table):
    harrow = host.harrow
    host.create(table, "d")
    values = ["", r"\x00", r"\x00\x00", "a", r"a\x00", r"a\x00\x01", r"a\x01", r"\xFF"]
    values += ["v" * size for size in (255, 256, 257, 40_000)]

    def write(start):
        for n, value in enumerate(values):
            harrow("put", table, rf"{start}\x00\x00{n:02}", "d:v", value)

    write("k" * 2000)
    harrow("index", "create", table, "d:v")
    write("l" * 2000)
    write("m")
    assert verify(harrow, table, "d:v") == (3 * len(values), 0, 0)
    for value in values:
        stored = value.encode().decode("unicode_escape").encode("latin-1").hex()
        sql = f"SELECT count(*) FROM {table} WHERE d:v = unhex('{stored}')"
        assert look_up(harrow, sql) == [(3,)]
    assert look_up(harrow, f"SELECT count(*) FROM {table} WHERE d:v LIKE '{'v' * 257}%'") == [(6,)]


def test_an_index_moves_a_store_to_format_2_but_plain_writes_do_not(store, tmp_path):
    def ask(sql):
        with closing(sqlite3.connect(tmp_path / "store/harrow.db")) as database:
            return database.execute(sql).fetchone()[0]

    shutil.copytree(ROOT / "tests/stores/format-1", tmp_path / "store")
    for table in ("t", "history"):
        store("drop", table)
    store("load", "t", "-", "--key=id", input="id,city\na,x\nb,y\n")
    store("put", "t", "c", "d:city", "x")
    cells = store.scan("t")
    store("index", "create", "t", "d:city", "--page-rows=1")
    assert (ask("PRAGMA user_version"), store.scan("t")) == (2, cells)
    assert look_up(store, "SELECT rowkey FROM t WHERE city = 'x'") == [("a",), ("c",)]
    store("drop", "t")
    assert (ask("SELECT count(*) FROM tables"), list((tmp_path / "store/hfiles").iterdir())) == (
        0,
        [],
    )
