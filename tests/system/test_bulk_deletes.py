"""Counting rows and cells, and deleting in bulk."""

import pytest

from harness import wait_for
from harness.command import finish
from harness.stock import put

SWEEPS = [
    (["sql", "DELETE FROM @ WHERE d:v >= 2990"], lambda n, column: n >= 2990),
    (["sql", "delete from @"], lambda n, column: True),
    (["purge", "@", "e", "--where", "d:v % 2 = 1"], lambda n, column: n % 2 and column == "e:x"),
    (["purge", "@", "d:v", "--start", "0100"], lambda n, column: n >= 100 and column == "d:v"),
]


@pytest.mark.parametrize(("command", "doomed"), SWEEPS)
def test_only_the_chosen_cells_go(host, table, command, doomed):
    host.create(table, "d", "e", splits=["1500"])
    lines = "".join(f"{n:04},{n}\n" for n in range(3000))
    host.harrow("load", table, "-", "--key", "k", input="k,v\n" + lines)
    host.harrow("flush", table)
    for row in ("0001", "0002", "2999"):
        host.harrow("put", table, row, "e:x", "")
    cells = host.harrow.scan(table)
    assert host.harrow.rows("count", table) == [(3000, 6003)]
    gone = [cell for cell in cells if doomed(int(cell[0]), f"{cell[1]}:{cell[2]}")]
    counts = [(len({cell[0] for cell in gone}), len(gone))]

    sweep = host.harrow.given(*(word.replace("@", table) for word in command), "--format=json")
    assert sweep("--dry-run").rows == counts
    if host.hbase:
        assert "add --yes" in sweep.error(status=2)
    assert host.harrow.scan(table) == cells
    outcome = sweep("--yes", "--stats")
    assert (outcome.rows, outcome.paths) == (counts, {host.path})
    assert host.harrow.scan(table) == [c for c in cells if not doomed(int(c[0]), f"{c[1]}:{c[2]}")]


def test_a_time_range_deletes_just_its_versions(host, table):
    for path in {host.path, "cells", "client"} if host.hbase else {host.path}:
        delete_versions(host, f"{table}_{path}", path)


def delete_versions(host, table, path):
    if host.hbase:
        host.hbase.create(table, {"d": {"VERSIONS": "5"}})
    else:
        host.harrow("create", table, "d", "--versions", 5)
    for time in (1, 2, 3, 4):
        host.harrow("put", table, "a", "d:v", time, "--timestamp", time)
    purge = ["purge", table, "--yes", "--path", path, "--time-range", "2,4", "--where"]
    assert host.harrow.rows(*purge, "v = 2") == [(0, 0)]
    assert host.harrow.rows(*purge, "v = 3") == [(1, 2)]
    assert [host.harrow.scan(table, f"--time-range=0,{to}")[0][4] for to in (4, 5)] == ["1", "4"]
    assert host.harrow.rows("purge", table, "--yes", "--path", path) == [(1, 1)]
    assert host.harrow.scan(table) == []


def test_a_write_that_is_newer_than_what_was_read_survives(host, table):
    host.create(table, "d")
    host.harrow("put", table, "a", "d:v", "old", "--timestamp", 10)
    host.harrow("put", table, "a", "d:far", "ahead", "--timestamp", 2**62)
    host.harrow("sql", f"DELETE FROM {table}", "--yes")
    host.harrow("put", table, "a", "d:v", "late", "--timestamp", 11)
    assert host.harrow.scan(table) == [["a", "d", "v", 11, "late"]]


def test_a_page_that_ran_twice_leaves_the_counts_unknown(hbase, stock, table, faults):
    faults.create(hbase, table)
    stock.write(table, changes=[put(f"{n:02}", "d:v", 1) for n in range(30)])
    faults.arm("lose")
    outcome = finish(hbase.harrow.start("purge", table, "--yes", "--page-rows=10", "--format=json"))
    assert outcome.rows == [(None, None)]
    assert "at least 20 rows and 20 cells" in outcome.err
    assert stock.scan(table) == []


def test_a_reader_may_count_but_not_delete(hbase, stock, table):
    hbase.create(table)
    stock.write(table, changes=[put("a", "d:v", 1)])
    stock.grant(table, name="reader")
    wait_for(lambda: stock.scan(table, user="reader"))
    reader = hbase.harrow.given("--user", "reader")
    assert reader.rows("count", table, "d:v") == [(1, 1)]
    for path in ("auto", "client"):
        assert "Insufficient permissions" in reader.error("purge", table, "--yes", "--path", path)
    assert len(stock.scan(table)) == 1


def test_what_a_delete_cannot_say_is_refused(store):
    store("load", "t", "-", input="v\n1\n")
    for sql in ("DELETE FROM t LIMIT 1", "DELETE FROM t WHERE v = 1 RETURNING v", "DELETE t"):
        assert "syntax error" in store.error("sql", sql)
    assert "has no family" in store.error("purge", "t", "nope")
    assert "syntax error" in store.error("purge", "t", "--where", "")
    assert store.rows("count", "t") == [(1, 1)]


def test_a_mistyped_column_deletes_nothing(host, table):
    host.load(table, "-", "--key", "k", input="k,city\na,x\nb,\n")
    purge = host.harrow.given("purge", table, "--yes", "--format=json", "--where")
    for name in ("citty", "d:City"):
        assert "the nearest name is 'd:city'" in purge.error(f"{name} IS NULL")
    assert "there is no column 'lock'" in purge.error("lock = 'x'")
    harmless = purge("d:lock = 'x'")
    assert (harmless.rows, "no row has a column 'd:lock'" in harmless.err) == ([(0, 0)], True)
    host.harrow("put", table, "a", "d:lock", "")
    assert purge("rowkey = 'b' AND lock IS NULL").rows == [(1, 1)]


def test_a_large_delete_leaves_few_files(store, tmp_path):
    store("load", "t", "-", input="v\n" + "1\n" * 50_000)
    for n in range(200):
        store("load", "t", "-", "--append", input=f"v\n{n + 2}\n")
    assert store.rows("sql", "DELETE FROM t WHERE v = 1") == [(50_000, 50_000)]
    assert len(list((tmp_path / "store/hfiles").iterdir())) < 5
    assert store.rows("count", "t") == [(200, 200)]
