"""Triggers, on both hosts."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.indexes import look_up, verify
from harness.plugins import EXAMPLES, PLUGINS
from harness.stock import StockError, put

TRIGGERS = PLUGINS / "triggers.so"


def contents(harrow, table):
    return {(row, qualifier): value for row, _, qualifier, _, value in harrow.scan(table)}


def test_the_examples(host, table):
    harrow = host.harrow
    host.create(table, "d", splits=["c"])
    harrow("plugin", "add", table, EXAMPLES / "validate_size.so")
    harrow("plugin", "add", table, EXAMPLES / "audit.so")
    assert f"no table '{table}_audit'" in harrow.error("put", table, "a", "d:chunksize", 1)
    assert contents(harrow, table) == {}
    harrow("create", f"{table}_audit", "d")

    load = ("load", table, "-", "--key=id", "--type=chunksize=text", "--append")
    said = harrow.error(*load, input="id,chunksize,name\na,1,x\nb,-2,x\nc,3,x\nd,many,x\n")
    assert "trigger 'validate_size' rejected row 'b': chunksize must not be negative" in said
    assert "2 rows were rejected" in said
    harrow.error(*load, input="id,chunksize,name\na,-1,\n")  # Its name must not be cleared.
    harrow("delete", table, "c")
    assert contents(harrow, table) == {
        ("a", "chunksize"): "1",
        ("a", "id"): "a",
        ("a", "name"): "x",
    }
    log = contents(harrow, f"{table}_audit")
    assert sorted((row[0], what, value) for (row, what), value in log.items()) == [
        ("a", "put d:chunksize", "1"),
        ("a", "put d:id", "a"),
        ("a", "put d:name", "x"),
        ("c", "delete d:", ""),
        ("c", "put d:chunksize", "3"),
        ("c", "put d:id", "c"),
        ("c", "put d:name", "x"),
    ]

    harrow("trigger", "disable", table, "validate_size")
    harrow("plugin", "add", table, EXAMPLES / "validate_size.so")  # It stays off.
    listed = [("audit", "audit", "enabled"), ("validate_size", "validate_size", "disabled")]
    assert harrow.rows("trigger", "list", table) == listed
    harrow("put", table, "b", "d:chunksize", "many")
    harrow("trigger", "enable", table)
    assert "not a 64-bit integer" in harrow.error("put", table, "b", "d:chunksize", "more")
    assert "no trigger 'x'" in harrow.error("trigger", "disable", table, "x")


def test_what_a_trigger_writes(host, table):
    harrow = host.harrow
    host.create(table, "d", splits=["m"])
    harrow("plugin", "add", table, TRIGGERS)
    harrow("index", "create", table, "d:v")

    def do(row, order):
        harrow("put", table, row, "d:do", order)

    def refusal(order):
        return harrow.error("put", table, "refused", "d:do", order)

    do("a", "set d v added")
    do("b", "set d do changed")
    for near_or_far in ("c", "x"):
        do("kept", f"put {table} {near_or_far} d written")
        do("kept", f"put {table} {near_or_far}2 d doomed")
        do("kept", f"delete {table} {near_or_far}2")  # If it fired a trigger, d:gone would show.
    harrow("put", table, "e", "d:v", "deleted")
    harrow("delete", table, "e")
    assert "it is kept" in harrow.error("delete", table, "kept")
    assert "it is kept" in harrow.error("purge", table, "--row=kept", "--yes")
    assert "'veto' rejected row 'refused': that is\\" in refusal(f"put {table} f d bad")
    assert "rejected" in refusal(f"fill {11 << 20}")
    assert "no family 'nope'" in refusal("set nope v 1")
    assert "'obey' rejected" in refusal("put no/such/name f d 1")

    assert contents(harrow, table) == {
        ("a", "do"): "set d v added",
        ("a", "v"): "added",
        ("b", "do"): "changed",
        ("c", "v"): "written",
        ("e", "gone"): "yes",
        ("kept", "do"): f"delete {table} x2",
        ("x", "v"): "written",
    }
    sql = f"SELECT rowkey FROM {table} WHERE d:v IN ('added', 'written', 'doomed')"
    assert look_up(harrow, sql) == [("a",), ("c",), ("x",)]


def test_a_crash_or_a_hang_fails_the_write(host, table):
    harrow = host.harrow
    if host.hbase:
        host.hbase.create(table, values={"harrow.worker.timeout.ms": "1500"})
    else:
        host.create(table, "d")
    harrow("plugin", "add", table, TRIGGERS)
    for order, fate in (("crash", "crashed (SIGSEGV)"), ("hang", "too long")):
        said = harrow.error("put", table, "a", "d:do", order)
        assert fate in said
        assert f"`harrow trigger disable {table} obey`" in said
    harrow("put", table, "b", "d:v", 1)
    assert contents(harrow, table) == {("b", "v"): "1"}
    harrow("trigger", "disable", table, "obey")
    harrow("put", table, "a", "d:do", "crash")


def test_a_load_that_crashes_a_trigger_leaves_nothing_in_a_store(store):
    for table in ("t", "t_audit"):
        store("create", table, "d")
    store("put", "t", "old", "d:v", 1)
    store("index", "create", "t", "d:id")
    for plugin in (TRIGGERS, EXAMPLES / "audit.so"):
        store("plugin", "add", "t", plugin)
    rows = "id,do\n" + "".join(f"{n:05},nothing\n" for n in range(30_000))
    load = store.given("load", "t", "-", "--key=id", "--replace")
    assert "crashed" in load.error(input=rows + "last,crash\n")
    assert (contents(store, "t"), contents(store, "t_audit")) == ({("old", "v"): "1"}, {})
    load(input=rows + "last,delete t_audit a\n")
    assert store.rows("count", "t") == [(30_001, 60_002)]
    assert store.rows("count", "t_audit")[0][1] == 60_002
    assert look_up(store, "SELECT do FROM t WHERE d:id = '29999'") == [("nothing",)]


def test_stock_clients(hbase, stock, table, tmp_path):
    harrow = hbase.harrow
    hbase.create(table)
    harrow("plugin", "add", table, TRIGGERS)
    with pytest.raises(StockError, match="Failed 1 action.*rejected row 'b'"):
        stock.write(
            table, changes=[put("a", "d:v", "ba"), put("b", "d:v", "bad"), put("c", "d:v", 1)]
        )
    with pytest.raises(StockError, match="rejected row 'a'"):
        stock.append(table, changes=[put("a", "d:v", "d")])  # Only the result is bad.
    with pytest.raises(StockError, match="rejected row 'd'"):
        stock.writeAtomically(table, changes=[put("d", "d:v", "good"), put("d", "d:w", "bad")])
    with pytest.raises(StockError, match="cannot set the column"):
        stock.append(table, changes=[put("e", "d:do", "set d do 1")])
    stock.append(table, changes=[put("f", "d:do", "set d v 1")])
    assert contents(harrow, table) == {
        ("a", "v"): "ba",
        ("c", "v"): "1",
        ("f", "do"): "set d v 1",
        ("f", "v"): "1",
    }

    stock.write(table, changes=[put("g", "d:do", "set d v 1", reader="sees_g")])
    assert [cell[2] for cell in stock.scan(table, user="sees_g")] == ["do", "v"]

    stock.writeFile(path=str(tmp_path / "d/file"), changes=[put("h", "d:v", "bad")])
    with pytest.raises(StockError, match="harrow trigger disable"):
        stock.bulkLoad(table, path=str(tmp_path))
    assert "harrow trigger disable" in harrow.error("detach", table)


def test_triggers_that_write_to_every_server_do_not_deadlock(hbase, stock, table):
    """Each server has two handlers, and every write waits for a write that waits for an index."""
    harrow = hbase.harrow.given("--timeout", 120)
    hbase.create(table, splits=["1", "2"])
    assert len({region["server"] for region in stock.regions(table)}) == 3
    harrow("plugin", "add", table, TRIGGERS)
    harrow("index", "create", table, "d:v")

    def write(n):
        harrow("put", table, f"{n % 3}-{n}", "d:do", f"put {table} {(n + 1 + n % 2) % 3}+{n} d {n}")

    with ThreadPoolExecutor(12) as pool:
        list(pool.map(write, range(120)))
    assert verify(harrow, table, "d:v") == (120, 0, 0)
