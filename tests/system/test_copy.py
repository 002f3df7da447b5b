"""From the embedded store to HBase."""

import time

from harness.indexes import look_up
from harness.plugins import EXAMPLES, PLUGINS


def test_a_table_is_copied_with_all_that_it_has(store, hbase, stock, table):
    store("create", "t", "d", "e", "--versions=2", "--ttl=86400", "--split=5")
    rows = "".join(f"{n},{n % 100},{n * 3}\n" for n in range(9000))
    store("load", "t", "-", "--key=id", "--family=d", "--binary=n=int", input="id,v,n\n" + rows)
    now = int(time.time() * 1000)
    for age in (3, 2, 1, 90_000_000):
        store("put", "t", "\\x00\\xFF", "e:", age, "--timestamp", now - age)
    store("delete", "t", 7)
    store("put", "t", 8, "d:chunksize", "from before the trigger")
    store("index", "create", "t", "d:v")
    for plugin in (EXAMPLES / "validate_size.so", PLUGINS / "triggers.so", PLUGINS / "times1.so"):
        store("plugin", "add", "t", plugin)
    store("trigger", "disable", "t", "veto")

    copy = store("copy", "t", "--to", hbase.harrow.options[1], "--as", table)
    assert f"copied 9000 rows into {table}" in copy.err
    assert stock.scan(table) == store.scan("t")
    assert [it["start"] for it in stock.regions(table)] == ["", "5"]
    for sql in ("SELECT * FROM versions({})", "SELECT max(d:id), sum(n) FROM {}"):
        assert hbase.harrow.sql(sql.format(table)) == store.sql(sql.format("t"))
    for command in (("plugin", "list"), ("trigger", "list")):
        assert sorted(hbase.harrow.rows(*command, table)) == sorted(store.rows(*command, "t"))
    assert hbase.harrow.rows("run", table, "sum") == store.rows("run", "t", "sum")
    assert len(look_up(hbase.harrow, f"SELECT id FROM {table} WHERE v = 7")) == 89
    assert "must not be negative" in hbase.harrow.error("put", table, "a", "d:chunksize", "-1")
    hbase.harrow("put", table, "expired", "d:v", 1, "--timestamp", now - 90_000_000)
    assert hbase.harrow.rows("get", table, "expired") == []


def test_a_copy_replaces_nothing_unasked_and_leaves_no_half(store, hbase, table):
    wide_row = "a,b\n" + "".join(f"hub,{n:01000}\n" for n in range(3000))
    store("load-edges", table, "-", "--from-column=a", "--to-column=b", input=wide_row)
    copy = store.given("copy", table, "--to", hbase.harrow.options[1])
    assert "the unfinished copy was dropped" in copy.error("--jar", "file:///nonesuch.jar")
    assert (table,) not in hbase.harrow.rows("tables")
    assert "copied 1 row into" in copy("--no-attach").err
    assert hbase.harrow.scan(table) == store.scan(table)
    store("purge", table)
    assert "add --as NAME or --replace" in copy.error()
    assert "add --yes" in copy.error("--replace", status=2)
    assert "nothing was changed" in copy.error("--replace", "--yes", "--jar=file:///nonesuch.jar")
    assert hbase.harrow.rows("count", table) == [(1, 3000)]
    copy("--replace", "--yes", "--no-attach")
    assert hbase.harrow.scan(table) == []
    store("index", "create", table, "_e:x")
    assert "needs the shim" in copy.error("--replace", "--yes", "--no-attach")
    assert "--store" in hbase.harrow.error(*copy.options[2:], status=2)
