"""Look-ups, checked against scans."""


def index_tables(stock, table):
    return [name for name in stock.tables() if name.startswith(f"harrow:index.default.{table}.")]


def look_up(harrow, sql, *options, used=True):
    """The rows of a query, which must be those of a scan, and must have come by an index or not."""
    outcome = harrow.query(sql, *options)
    scan = harrow.query(sql, "--no-index", *options)
    assert outcome.rows == scan.rows, sql
    assert (outcome.stats["index_look_ups"], scan.stats["index_look_ups"]) == (used, 0), choice(
        harrow, sql, *options
    )
    return outcome.rows


def choice(harrow, sql, *options):
    """What EXPLAIN says of indexes."""
    [detail] = [it[2] for it in harrow.sql(f"EXPLAIN {sql}", *options) if it[1] == "index"]
    return detail


def states(harrow, table):
    return [(it[1], it[3]) for it in harrow.rows("describe", table) if it[0] == "index"]


def verify(harrow, table, column):
    """Entries, stale ones and missing ones."""
    [counts] = harrow.rows("index", "verify", table, column)
    return counts


def assert_exact(harrow, table, at_once=4):
    """Looks up every value that tests/java/Writers.java has left, now and among old cells."""
    for column, value in (("w:t", "w:t"), ("w:n", "to_long(w:n)")):
        assert verify(harrow, table, column)[2] == 0
        looked_up = 0
        for options in ((), ("--time-range", "0,2000")):
            sql = f"SELECT DISTINCT {value} FROM {table} WHERE {column} IS NOT NULL"
            values = [repr(it) for (it,) in harrow.sql(sql, *options)]
            # Few at a time, or their stale entries would make a scan the better way.
            for first in range(0, len(values), at_once):
                listed = ", ".join(values[first : first + at_once])
                sql = f"SELECT rowkey, {value} FROM {table} WHERE {value} IN ({listed})"
                looked_up += len(look_up(harrow, sql, *options))
        assert looked_up > 0
