"""FROM walk(...), on both hosts."""

import pytest

from harness.graphs import load_edges


@pytest.fixture
def cities(host, table):
    """A chain from c0 to c9, a short cut from c0 to c5, and many rows that no edge reaches."""
    host.create(table, "d", splits=["c4"])
    rows = "".join(f"c{n},{'ab'[n % 2]},{n}\n" for n in range(2000))
    host.harrow("load", table, "-", "--key=id", input="id,land,people\n" + rows)
    edges = [*((f"c{n}", f"c{n + 1}") for n in range(9)), ("c0", "c5")]
    load_edges(host.harrow, table, edges, "--both-ways")
    return host


def test_vertices_are_joined_filtered_and_grouped(cities, table):
    near = f"walk('{table}', 'c0', hops => 2)"
    assert cities.sql(f"SELECT * FROM {near}") == [
        ("c1", 1),
        ("c5", 1),
        ("c2", 2),
        ("c4", 2),
        ("c6", 2),
    ]
    joined = f"""SELECT land, sum(people), max(hops) FROM {near} w JOIN {table} t
        ON t.rowkey = w.vertex WHERE vertex <> 'c6' GROUP BY 1 ORDER BY 1"""
    outcome = cities.harrow.attempt("sql", joined, "--format=json", "--stats")
    assert outcome.rows == [("a", 6, 2), ("b", 6, 1)]
    assert outcome.stats["rows_read"] < 100
    steps = [row[1:] for row in cities.sql("EXPLAIN " + joined)]
    assert steps[0] == ("walk", f"{table}, from 'c0', for up to 2 hops")
    assert any("among those of the walk" in detail for _, detail in steps)

    path = f"FROM walk({table}, ['c1', 'c2'], 9, to => 'c7', both_ways = true)"
    assert cities.sql(path) == [("c7", 4, '["c1","c0","c5","c6","c7"]')]
    twice = f"""WITH w AS (FROM walk('{table}', 'c0', 1, find => 'ends'))
        SELECT count(*) FROM w a, w b, walk('{table}', 'c9', 1)"""
    assert cities.sql(twice) == [(4,)]
    cut = cities.harrow.attempt("sql", f"FROM walk('{table}', 'c0', 1, max_degree => 1)")
    assert "the result is cut" in cut.err


def test_keys_that_are_not_text(store):
    store("create", "t", "e")
    store("put", "t", "a", "e:\\xFF\\x00", "")
    store("put", "t", "\\xFF\\x00", "e:b", "")
    assert store.sql("SELECT hex(vertex) FROM walk('t', 'a', 2)") == [("FF00",), ("62",)]
    assert store.sql("SELECT vertex FROM walk('t', '\\xFF\\x00', 1)") == [("b",)]


def test_faults_name_the_argument(store):
    store("create", "t", "e")
    for arguments, message in {
        "'t', 'a'": "hops => N",
        "'t', 'a', 0": "from 1 to 100000",
        "'t', 'a', 1, hop => 2": "has no argument 'hop'",
        "'t', 'a', 1, hops => 2": "given twice",
        "'t', NULL, 1": "cannot be NULL",
        "'t', upper('a'), 1": "must be constants",
        "'t', 'a', 1, find => 'all'": "one of within, exactly",
        "'t', 'a', 1, to => ['b', 'c']": "cannot be a list",
        "'absent', 'a', 1": "absent",
    }.items():
        assert message in store.error("sql", f"SELECT * FROM walk({arguments})")
