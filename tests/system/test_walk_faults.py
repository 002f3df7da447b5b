"""Walks on a cluster that is busy, changing or guarded."""

import json

import pytest

from harness import wait_for
from harness.cluster import FAST, SERVERS
from harness.command import finish
from harness.graphs import load_edges, walk
from harness.plugins import EXAMPLES, PLUGINS
from harness.stock import put


def spread(hbase, table, edges, **layout):
    """Puts the rows a, b and c on three servers."""
    hbase.create(table, {"_e": {}, "d": {}}, splits=["b", "c"], **layout)
    load_edges(hbase.harrow, table, edges)
    assert len({region["server"] for region in hbase.stock.regions(table)}) == 3


def test_many_walks_at_once_on_two_handlers(hbase, table):
    spread(hbase, table, ["ab", "bc", "cd", "ca"])
    hbase.harrow("plugin", "add", table, EXAMPLES / "get_adjacent_vertices.so")
    starts = "abc" * 7
    ends = {"a": ["a", "d"], "b": ["b"], "c": ["c"]}
    common = ["--format=json", "--stats", "--timeout=60"]
    walks = [
        hbase.harrow.start("walk", table, it, "--hops=3", "--find=ends", *common) for it in starts
    ]
    request = json.dumps({"starts": ["a"], "steps": [{}] * 3})
    method = ["call", table, "GraphService.getAdjacentVertices", request]
    calls = [hbase.harrow.start(*method, "--row", it, *common) for it in starts[:9]]
    outcomes = [finish(process) for process in walks]
    assert [[row[0] for row in it.rows] for it in outcomes] == [ends[it] for it in starts]
    assert {tuple(finish(process).rows[0][-1]) for process in calls} == {("a", "d")}
    assert walk(hbase.harrow, table, "a", "--hops=3").stats["client_calls"] == 1


def test_where_no_server_may_wait_the_client_walks(hbase, table):
    spread(hbase, table, ["ab", "bc"], values={"harrow.waiting.calls": "0"})
    outcome = walk(hbase.harrow, table, "a", "--hops=2")
    assert (outcome.rows, outcome.paths) == ([("b", 1), ("c", 2)], {FAST})
    assert "harrow.waiting.calls" in outcome.err
    hbase.harrow("detach", table)
    outcome = walk(hbase.harrow, table, "a", "--hops=2")
    assert (outcome.rows, outcome.paths) == ([("b", 1), ("c", 2)], {"client"})


def test_a_servers_regions_share_one_worker_call(hbase, stock, table):
    def queued():
        return sum(hbase.metrics(it).get("QueuedHopPages", 0) for it in SERVERS)

    hubs = [f"h{n:02}" for n in range(12)]
    hbase.create(table, {"_e": {}}, splits=hubs[1:])
    # The edges of a server's hubs are more than one call may bring.
    ends = {hub: [f"{hub}{n:03}".ljust(2000, "x") for n in range(400)] for hub in hubs}
    load_edges(hbase.harrow, table, [(hub, to) for hub in hubs for to in ends[hub]])
    before = queued()
    for flushed in (False, True):
        if flushed:
            stock.flush(table)
        outcome = walk(hbase.harrow, table, *hubs, "--hops=1")
        assert outcome.rows == [(to, 1) for hub in hubs for to in ends[hub]]
        assert outcome.stats["client_calls"] == 1
        assert outcome.stats["paths"][FAST] > len(hubs)
    wait_for(lambda: queued() >= before + len(hubs))


def test_a_hop_that_fails_leaves_its_worker_fit_for_the_next(hbase, stock, table):
    starts = "abcdefghi"
    hbase.create(table, {"e": {}}, splits=list(starts[1:]))
    step = {"family": "e", "edge_where": "CAST(value AS INTEGER) > 0"}
    stock.write(table, changes=[put(at, f"e:{at}{at}", "1") for at in starts])
    for bad in starts[::4]:
        stock.write(table, changes=[put(bad, f"e:{bad}{bad}", "many")])
        failed = walk(hbase.harrow, table, *starts, "--hops=1", steps=[step])
        assert (failed.status, failed.out) == (1, "")
        assert "'many'" in failed.err
        stock.write(table, changes=[put(bad, f"e:{bad}{bad}", "1")])
        outcome = walk(hbase.harrow, table, *starts, "--hops=1", steps=[step])
        assert outcome.rows == [(at + at, 1) for at in starts]
        assert outcome.stats["client_calls"] == 1


@pytest.mark.long
@pytest.mark.slow
def test_hops_follow_splits_moves_and_a_dead_server(hbase, stock, table):
    spread(hbase, table, ["ab", ("a", "bz"), "bc", ("bz", "d")])
    two_hops = ["a", "--hops=2", "--find=exactly"]
    assert walk(hbase.harrow, table, *two_hops).rows == [("c", 2), ("d", 2)]

    hbase.assert_unharmed()
    victim = hbase.server_of(table, 1)
    hbase.kill(victim)
    hurried = walk(hbase.harrow, table, *two_hops, "--timeout=1")
    assert (hurried.status, hurried.out) == (1, "")
    process = hbase.harrow.start("walk", table, *two_hops, "--format=json")
    hbase.script("start")
    assert finish(process).rows == [("c", 2), ("d", 2)]
    wait_for(stock.settled)

    for change in (lambda: stock.split(table, row="bm"), lambda: stock.move(table, row="bz")):
        walk(hbase.harrow, table, *two_hops)
        change()
        outcome = walk(hbase.harrow, table, *two_hops)
        assert (outcome.rows, outcome.stats["client_calls"]) == ([("c", 2), ("d", 2)], 1)
        assert outcome.stats["retries"] > 0


def test_a_server_lends_no_rights(hbase, stock, table):
    other = table + "_other"
    spread(hbase, table, ["ab"])
    spread(hbase, other, ["bc"])
    stock.write(other, changes=[put("c", "d:v", "secret")])
    stock.write(table, changes=[put("b", "d:v", "secret")])
    hbase.harrow("plugin", "add", table, PLUGINS / "steps.so")
    user = "walker"
    harrow = hbase.harrow.given("--user", user)

    def walk_after_grant(name, *options, steps):
        stock.grant(name, name=user, family="_e")
        wait_for(lambda: walk(harrow, table, "a", steps=steps).stats["client_calls"] == 1)
        return walk(harrow, table, "a", *options, steps=steps).rows

    # This cluster hides cells from those who may not read them, rather than refuse the read.
    steps = [{}, {"table": other}]
    assert walk(harrow, table, "a", steps=steps).rows == []
    assert walk_after_grant(table, "--select=d:v", steps=[{}]) == [("b", 1, None)]
    assert walk(harrow, table, "a", steps=steps).rows == [("b", 1)]
    fetch = json.dumps({"table": other, "keys": ["c"], "column": "d:v"})
    assert "may not read" in harrow.error("call", table, "Far.fetch", fetch, "--row=a")

    last_rows = ["--rows-in", other, "--select=d:v"]
    assert walk_after_grant(other, *last_rows, "--find=ends", steps=steps) == [("c", 2, None)]
    mine = walk(hbase.harrow, table, "a", *last_rows, "--find=ends", steps=steps)
    assert mine.rows == [("c", 2, "secret")]


def test_a_column_grant_shows_only_its_edges(hbase, stock, table):
    hbase.create(table)
    stock.write(table, changes=[put("a", "d:b", ""), put("a", "d:c", ""), put("c", "d:b", "")])
    stock.grant(table, name="narrow", family="d", qualifier="b")
    wait_for(
        lambda: stock.succeeds("scan", table, user="narrow") and stock.scan(table, user="narrow")
    )
    outcome = walk(hbase.harrow.given("--user=narrow"), table, "a", "--hops=2")
    assert (outcome.rows, outcome.paths, outcome.stats["server_calls"]) == (
        [("b", 1)],
        {"cells"},
        0,
    )


def test_an_observer_of_another_table_meets_the_user(hbase, table):
    other = table + "_other"
    spread(hbase, table, ["ab"])
    safe = {"harrow.safe.observers": "MaskingObserver"}
    spread(hbase, other, ["bc"], values=safe, observers=["MaskingObserver"])
    outcome = walk(hbase.harrow, table, "a", steps=[{}, {"table": other}])
    assert outcome.rows == [("b", 1), ("c", 2)]
    assert "the client made each hop" in outcome.err
    assert walk(hbase.harrow, other, "b", "--hops=1").stats["client_calls"] == 1
