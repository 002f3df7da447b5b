"""Ways to make a statement on one table a part of a larger one, with the same answer."""

import re

SOURCE = (
    r"(?i)\bFROM ((?:(?:cells|versions)\({0}\)|(?:default\.)?`?{0}\b`?)"
    r"(?: (?!WHERE|GROUP|ORDER|FETCH|LIMIT|HAVING|OFFSET)\w+)?)"
)


def with_source(sql, table, form):
    pattern = re.compile(SOURCE.format(table))
    changed, count = pattern.subn(lambda match: "FROM " + form.format(match[1]), sql)
    assert count == 1, sql
    return changed


def in_subquery(sql, table):
    """All of it comes back to Harrow's own planner."""
    return f"SELECT * FROM ({sql}\n)"


def under_join(sql, table):
    """The servers work out expressions and partial totals."""
    return with_source(sql, table, "{} SEMI JOIN range(1) ON true")


def grouped_here(sql, table):
    """DuckDB does all the grouping and sorting."""
    return with_source(sql, table, "{} SEMI JOIN range(1) ON random() < 2")


def all_here(sql, table):
    """The servers only send the columns, and every expression is worked out inside DuckDB."""
    rows = f"SELECT COLUMNS(lambda c: c <> 'rowkey'), rowkey FROM default.{table}"
    return f"WITH {table} AS MATERIALIZED ({rows}) {sql}"


WAYS = [in_subquery, under_join, grouped_here, all_here]
