"""Loads that are large enough to go as HFiles."""

ROWS = 24_000  # Enough for an index's entries to go as a file too.
PADDING = "x" * 200
AS_FILES = "written as HFiles, and bulk loaded"


def large_csv(rows=ROWS, shift=0):
    return "k,v,pad\n" + "".join(f"r{n:06},{n + shift},{PADDING}\n" for n in range(rows))


def load(harrow, table, *options, shift=0):
    """Returns what it has said."""
    return harrow("load", table, "-", "--key=k", *options, input=large_csv(shift=shift)).err


def assert_loaded(harrow, table, shift=0):
    totals = harrow.sql(f"SELECT count(*), sum(d:v), count(DISTINCT d:pad) FROM {table}")
    assert totals == [(ROWS, sum(range(shift, ROWS + shift)), 1)]
