"""Walks and look-ups with the column cache warm, against a plain breadth-first search."""

import random

import pytest

from harness import wait_for
from harness.cluster import needs_blocks
from harness.graphs import expected, load_edges, walk
from harness.stock import put

VERTICES = [f"v{n:03}" for n in range(200)]
SPLITS = ["v070", "v140"]


def random_edges(rng):
    return {(at, rng.choice(VERTICES)) for at in VERTICES for _ in range(3)}


def compare(harrow, table, rng, edges, step=None):
    """Each kind of answer, once. Returns the share of the rows that came from the cache."""
    read = cached = 0
    for find, to in [(it, None) for it in ("within", "exactly", "ends", "paths")] + [
        ("within", rng.choice(VERTICES))
    ]:
        starts = rng.sample(VERTICES, 25)
        options = ["--hops=2", "--find", find, *(["--to", to] if to else [])]
        outcome = walk(harrow, table, *starts, *options, steps=step and [step])
        assert outcome.rows == expected(starts, [edges] * 2, find, to), (find, to)
        read += outcome.stats["rows_read"]
        cached += outcome.stats["rows_cached"]
    return cached / read


def test_edges_that_change_are_seen_at_once(host, table):
    if host.path == "cells":
        pytest.skip("this HBase has no block path or cache")
    rng = random.Random(1)
    edges = random_edges(rng)
    host.create(table, "d", splits=SPLITS)
    load_edges(host.harrow, table, sorted(edges))
    host.harrow("flush", table)
    host.harrow("cache", "warm", table)
    assert compare(host.harrow, table, rng, edges) > 0.9
    for flushed in (False, True):
        for at, to in rng.sample(sorted(edges), 3):
            host.harrow("delete", table, at, f"_e:\\x00{to}")
            host.harrow("put", table, to, f"_e:\\x00{at}", "")
            edges = edges - {(at, to)} | {(to, at)}
        if flushed:
            host.harrow("flush", table)
        assert compare(host.harrow, table, rng, edges) > 0.7
    unwanted = walk(host.harrow, table, *VERTICES, "--hops=1", "--no-cache")
    assert unwanted.stats["rows_cached"] == 0


@needs_blocks
@pytest.mark.long
@pytest.mark.slow
@pytest.mark.parametrize("layout", ["qualifiers", "keys", "column"])
def test_walks_warm_it_while_regions_split_and_move(hbase, stock, table, layout):
    rng = random.Random(2)
    edges = (
        set(dict(sorted(random_edges(rng))).items()) if layout == "column" else random_edges(rng)
    )
    step, cell = {
        "qualifiers": ({"family": "d"}, lambda at, to: put(at, f"d:{to}", "")),
        "keys": ({"separator": "/"}, lambda at, to: put(f"{at}/{to}", "d:x", "")),
        "column": ({"column": "d:next"}, lambda at, to: put(at, "d:next", to)),
    }[layout]
    hbase.create(table, splits=SPLITS)
    stock.write(table, changes=[cell(*edge) for edge in edges])
    stock.flush(table)
    for change in (
        lambda: None,
        lambda: stock.split(table, row="v100"),
        lambda: stock.move(table, row="v010"),
        lambda: hbase.harrow("compact", table),
    ):
        change()
        at, to = rng.sample(VERTICES, 2)
        stock.write(table, changes=[cell(at, to)])
        edges = {it for it in edges if layout != "column" or it[0] != at} | {(at, to)}
        wait_for(lambda now=edges: compare(hbase.harrow, table, rng, now, step) > 0.8)


@needs_blocks
def test_hits_and_keys_warm_it_too(hbase, stock, table):
    hbase.create(table)
    stock.write(table, changes=[put(f"k{n:03}", "d:v", n % 50) for n in range(500)])
    stock.flush(table)
    hbase.harrow("index", "create", table, "d:v")

    def ask(sql):
        return hbase.harrow.attempt("sql", sql, "--format=json", "--stats")

    hits = f"SELECT rowkey FROM {table} WHERE d:v = '7'"
    wait_for(lambda: ask(hits).stats["rows_cached"] == 10)
    stock.write(table, changes=[put("k007", "d:v", 8), put("k008", "d:v", 7)])
    outcome = ask(hits)
    assert outcome.rows == [("k008",)] + [(f"k{n:03}",) for n in range(57, 500, 50)]
    # The stale entry of k007 is a hit too.
    assert (outcome.stats["index_hits"], outcome.stats["rows_cached"]) == (11, 11)
    keys = ask(f"SELECT d:v FROM {table} WHERE rowkey IN ('k001', 'k007', 'k100', 'k200', 'none')")
    assert (keys.rows, keys.stats["rows_cached"]) == ([("1",), ("8",), ("0",), ("0",)], 4)


def test_a_search_from_both_ends(host, table):
    rng = random.Random(3)
    edges = sorted(random_edges(rng))
    back = table + "_back"
    for name, pairs in {table: edges, back: [edge[::-1] for edge in edges]}.items():
        host.create(name, "_e")
        load_edges(host.harrow, name, pairs)
    one_end = both_ends = 0
    for start, to in (rng.sample(VERTICES, 2) for _ in range(6)):
        plain = walk(host.harrow, table, start, "--hops=9", "--to", to)
        quick = walk(host.harrow, table, start, "--hops=9", "--to", to, "--reverse-in", back)
        assert quick.rows == plain.rows
        one_end += plain.stats["rows_read"]
        both_ends += quick.stats["rows_read"]
    assert 0 < both_ends < one_end / 2


def test_the_reverses_in_a_family_of_their_own(hbase, stock, table):
    rng = random.Random(4)
    edges = sorted(random_edges(rng))
    hbase.create(table, {"out": {}, "in": {}})
    forward = [put(at, f"out:{to}", "") for at, to in edges]
    stock.write(table, changes=forward + [put(to, f"in:{at}", "") for at, to in edges])
    one_end = both_ends = 0
    for start, to in (rng.sample(VERTICES, 2) for _ in range(6)):
        options = [start, "--hops=9", "--family=out", "--to", to]
        plain = walk(hbase.harrow, table, *options)
        quick = walk(hbase.harrow, table, *options, "--reverse-family=in")
        assert quick.rows == plain.rows == expected([start], [set(edges)] * 9, "within", to)
        one_end += plain.stats["rows_read"]
        both_ends += quick.stats["rows_read"]
    assert 0 < both_ends < one_end / 2
