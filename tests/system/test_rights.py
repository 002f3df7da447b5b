"""A user's query sees what that user's own scan would."""

import pytest

from harness import wait_for
from harness.cluster import FAST
from harness.stock import StockError, put

# Each user's grant, the path that it allows, and the sum that they see.
USERS = {
    "table": ({}, FAST, 1111),
    "family": ({"family": "a"}, "cells", 1011),
    "column": ({"family": "a", "qualifier": "y"}, "cells", 10),
    "cell": (None, "cells", 1000),
    "stranger": (None, "cells", 0),
}


@pytest.fixture(scope="module")
def guarded(hbase):
    hbase.create("guarded", {"a": {}, "b": {}})
    hbase.stock.write("guarded", changes=[put("1", "a:x", 1), put("4", "a:x", 1000, reader="cell")])
    hbase.stock.flush("guarded")
    hbase.stock.write("guarded", changes=[put("2", "a:y", 10), put("3", "b:x", 100)])
    for user, (grant, *_) in USERS.items():
        if grant is not None:
            hbase.stock.grant("guarded", name=user, **grant)


@pytest.mark.parametrize("user", USERS)
def test_grants(hbase, stock, guarded, user):
    _, path, total = USERS[user]
    wait_for(lambda: sum(int(cell[4]) for cell in stock.scan("guarded", user=user)) == total)
    own_scan = stock.scan("guarded", user=user)
    harrow = hbase.harrow.given("--user", user)
    outcome = harrow.query("SELECT count(*), sum(a:x), sum(a:y), sum(b:x) FROM guarded")
    [(rows, *sums)] = outcome.rows
    assert (rows, sum(filter(None, sums)), outcome.paths) == (len(own_scan), total, {path})
    joined = "SELECT count(*), sum(y.a:x) FROM guarded x JOIN guarded y USING (rowkey)"
    assert harrow.sql(joined) == [(rows, sums[0])]
    for forced in ("cells", "client"):
        assert harrow.scan("guarded", "--path", forced) == own_scan
    if path != FAST:
        assert "only some of the cells" in harrow.error("scan", "guarded", "--path=blocks")


def test_a_whole_family_is_read_by_the_fast_path(hbase, guarded):
    outcome = hbase.harrow.given("--user", "family").query("SELECT sum(a:x) FROM guarded")
    assert (outcome.rows, outcome.paths) == ([(1001,)], {FAST})


def test_a_refused_scan_is_a_refused_query(hbase, stock, table):
    hbase.create(table, values={"hbase.security.access.early_out": "true"})
    stock.write(table, changes=[put("a", "d:v", 1)])
    with pytest.raises(StockError, match="AccessDenied"):
        stock.scan(table, user="stranger")
    for path in ("auto", "blocks", "cells", "client"):
        harrow = hbase.harrow.given("--user", "stranger", "--path", path)
        assert "Insufficient permissions" in harrow.error("sql", f"SELECT sum(d:v) FROM {table}")
        assert "Insufficient permissions" in harrow.error("sql", f"FROM range(1), {table}")


def test_a_reader_gets_the_saved_types_but_may_change_nothing(hbase, stock, table):
    hbase.create(table)
    hbase.harrow("load", table, "-", input="v\n9\n10\n")
    stock.grant(table, name="reader")
    wait_for(lambda: stock.scan(table, user="reader"))
    reader = hbase.harrow.given("--user", "reader")
    assert reader.sql(f"SELECT max(v) FROM {table}") == [(10,)]
    for command in (["detach", table], ["pause"], ["put", table, "r", "d:v", 1]):
        assert "Insufficient permissions" in reader.error(*command)
