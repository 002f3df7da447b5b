"""Joins, subqueries, windows and the rest, against DuckDB on its own copy of the rows."""

import random
import re
import subprocess

import duckdb
import pytest

from harness import ROOT
from harness.oracle import assert_same
from harness.plugins import PLUGINS

SHOP = {
    "sale": "id INT, town INT, item TEXT, qty INT, price DECIMAL(9, 2), day DATE",
    "town": "id INT, name TEXT, land TEXT, parent INT",
    "rate": "land TEXT, since DATE, tax DECIMAL(9, 2)",
}


@pytest.fixture(scope="module")
def shop(host, tmp_path_factory):
    rng = random.Random(1)

    def maybe(value):
        return rng.choice([value] * 9 + [""])

    rows = {
        "sale": [
            (
                *(n, maybe(rng.randrange(12)), maybe(rng.choice(["pen", "ink", "pad"]))),
                *(maybe(rng.randrange(1, 30)), f"{rng.randrange(5000) / 100:.2f}"),
                f"2024-{rng.randrange(1, 13):02}-{rng.randrange(1, 29):02}",
            )
            for n in range(600)
        ],
        "town": [(n, f"T{n}", ["NZ", "UK", ""][n % 3], n // 2 or "") for n in range(1, 15)],
        "rate": [(it, f"2024-0{n}-01", f"0.{n}5") for it in ("NZ", "UK") for n in (2, 5, 9)],
    }
    database = duckdb.connect()
    for name, columns in SHOP.items():
        file = tmp_path_factory.mktemp("shop") / "rows.csv"
        lines = [re.findall(r"[a-z]+", columns), *rows[name]]
        file.write_text("".join(",".join(map(str, it)) + "\n" for it in lines))
        host.create(name, "d", splits=["2", "5"])
        host.harrow("load", name, file, *(["--key=id"] if name != "rate" else []))
        database.execute(f"CREATE TABLE {name} ({columns}); COPY {name} FROM '{file}' (HEADER)")
    return database


TOTALS = "count(*), count(qty), sum(qty * price), avg(qty), min(day), max(item), sum(t.parent)"
STATEMENTS = [
    *(
        f"SELECT {what} FROM {left} {kind} JOIN {right} ON s.town = t.id{more} {group} ORDER BY ALL"
        for kind in ("", "LEFT", "RIGHT", "FULL")
        for left, right in (("sale s", "town t"), ("town t", "sale s"))
        for what, more, group in (
            ("s.id, t.name", " AND qty > 25", ""),
            (f"land, {TOTALS}", "", "GROUP BY 1"),
            (f"item, {TOTALS}", " AND land = 'UK'", "GROUP BY 1"),
        )
    ),
    "SELECT count(*) FROM sale s SEMI JOIN town t ON s.town = t.id AND land = 'NZ'",
    "SELECT count(*) FROM sale s ANTI JOIN town t ON s.town = t.id AND land = 'NZ'",
    "SELECT name, tax FROM town NATURAL JOIN rate ORDER BY 1, 2",
    "SELECT land, count(*) FROM town FULL JOIN rate USING (land) GROUP BY 1 ORDER BY 1",
    "SELECT count(*), sum(qty * tax) FROM sale CROSS JOIN rate",
    "SELECT count(*) FROM sale a, sale b WHERE a.qty < b.qty AND a.day > b.day",
    "SELECT land, sum(price * tax) FROM sale JOIN town ON town.id = sale.town"
    " ASOF JOIN (SELECT land AS l, since, tax FROM rate) ON l = land AND day >= since"
    " GROUP BY 1 ORDER BY 1",
    "SELECT name, best.id FROM town, LATERAL (SELECT id FROM sale WHERE sale.town = town.id"
    " ORDER BY price DESC, id LIMIT 2) best ORDER BY 1, 2",
    "SELECT id FROM sale a WHERE price > (SELECT 1.9 * avg(price) FROM sale WHERE town = a.town)"
    " ORDER BY 1",
    "SELECT name, (SELECT count(*) FROM sale WHERE sale.town = town.id) FROM town ORDER BY id",
    "SELECT id FROM town WHERE NOT EXISTS (SELECT 1 FROM sale WHERE town = town.id) ORDER BY 1",
    "SELECT id, id NOT IN (SELECT town FROM sale), id IN (SELECT qty FROM sale WHERE qty < 5)"
    " FROM town ORDER BY 1",
    "SELECT count(*) FROM sale WHERE qty >= ALL (SELECT id FROM town)",
    "SELECT count(*) FROM sale WHERE town IN (SELECT id FROM town WHERE land = 'nowhere')",
    "WITH RECURSIVE below AS (SELECT id, 0 AS depth FROM town WHERE parent IS NULL UNION ALL"
    " SELECT town.id, depth + 1 FROM town JOIN below ON parent = below.id)"
    " SELECT depth, sum(qty) FROM below JOIN sale ON sale.town = below.id GROUP BY 1 ORDER BY 1",
    "WITH sums AS (SELECT town, sum(price) AS total FROM sale GROUP BY 1)"
    " SELECT town FROM sums WHERE total > (SELECT avg(total) FROM sums) ORDER BY 1",
    *(
        f"SELECT town FROM sale WHERE qty = 3 {operator} SELECT parent FROM town ORDER BY 1"
        for operator in ("UNION", "UNION ALL", "INTERSECT", "INTERSECT ALL", "EXCEPT", "EXCEPT ALL")
    ),
    "SELECT id, sum(price) OVER w, lag(qty) OVER w, rank() OVER (ORDER BY qty) FROM sale"
    " WINDOW w AS (PARTITION BY item ORDER BY day, id ROWS 3 PRECEDING) ORDER BY id",
    "SELECT town, item, sum(qty) AS n FROM sale GROUP BY 1, 2"
    " QUALIFY row_number() OVER (PARTITION BY town ORDER BY n DESC, item) = 1 ORDER BY 1",
    *(
        f"SELECT town, item, grouping(town, item), count(*), avg(price), count(DISTINCT qty)"
        f" FROM sale GROUP BY {sets} ORDER BY 3, 1, 2"
        for sets in ("ROLLUP (town, item)", "CUBE (town, item)", "GROUPING SETS (town, item, ())")
    ),
    "SELECT count(*), sum(qty) FROM sale WHERE qty > 99 GROUP BY ROLLUP (item)",
    "PIVOT sale ON item USING sum(qty) GROUP BY town ORDER BY town",
    "UNPIVOT (SELECT id, town, qty FROM sale WHERE id < 9) ON town, qty ORDER BY 1, 2",
    "SELECT DISTINCT ON (item) item, id FROM sale ORDER BY item, price, id",
    "SELECT land, string_agg(name, '+' ORDER BY id), mad(id)::DOUBLE FROM town GROUP BY 1"
    " ORDER BY 1",
    "SELECT levenshtein(item, 'pin'), count(*) FROM sale GROUP BY 1 ORDER BY 1",
    "SELECT s.* EXCLUDE (day), t.name FROM sale s, town t WHERE t.id = s.town AND s.id = 7",
    # Names that Harrow uses for things of its own.
    "SELECT rowkey, value, timestamp, d FROM (SELECT id AS rowkey, name AS value,"
    " land AS timestamp, parent AS d FROM town) cells ORDER BY 1",
    "SELECT d.name, sale.qty FROM town sale(qty) JOIN town d ON d.parent = sale.qty ORDER BY 1",
    "SELECT * FROM town t(name, id) WHERE name < 4 AND id > 'T1' ORDER BY 1",
    "SELECT 1 + 2, 'x'",
]


@pytest.mark.parametrize("options", [(), ("--page-rows", 40, "--batch-rows", 7)])
def test_statements_agree_with_duckdb(host, shop, options):
    for sql in STATEMENTS:
        outcome = host.harrow.query(sql, *options)
        assert outcome.status == 0, (sql, outcome.err)
        assert_same(outcome.rows, shop.execute(sql).fetchall(), sql)
        assert outcome.paths == ({host.path} if " FROM " in sql or "PIVOT" in sql else set()), sql


def test_a_bare_name_is_a_saved_column_before_it_is_a_qualifier(host, shop, table):
    host.create(table, "d")
    for row, place in enumerate(["T1", "T2", "T2"]):
        host.harrow("put", table, row, "d:place", place)
        host.harrow("put", table, row, "d:n", 8 + row)
    sql = f"SELECT land, max(n), sum(x.d:n) FROM {table} x JOIN town ON name = place GROUP BY 1"
    assert host.sql(sql + " ORDER BY 1") == [("UK", "8", 8), (None, "10", 19)]
    assert "nearest name is 'd:place'" in host.harrow.error(
        "sql", sql.replace("= place", "= plase")
    )


def test_a_bad_cell_fails_only_where_it_is_used(host, shop, table):
    host.load(table, "-", "--key=k", input="k,place,v\n1,T1,5\n2,T1,6\n3,elsewhere,oops\n")
    joined = f"SELECT sum(v) FROM {table} {{}} JOIN town ON name = place"
    assert host.sql(joined.format("")) == [(11,)]
    assert "oops" in host.harrow.error("sql", joined.format("LEFT"))
    skipped = host.harrow.query(joined.format("LEFT"), "--skip-bad-cells")
    assert (skipped.rows, skipped.stats["bad_cells"]) == ([(11,)], 1)


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("SELECT id FROM sale JOIN town ON true", "Ambiguous"),
        ("SELECT nmae FROM sale JOIN town USING (id)", "nmae"),
        ("SELECT 1 FROM sale JOIN nowhere ON true", "nowhere"),
        ("SELECT item, count(*) FROM sale, town", "GROUP BY"),
        ("SELECT (SELECT name FROM town) FROM sale", "one row"),
        ("SELECT log(qty) FROM sale, town", "write ln()"),
        ("SELECT sum(CAST(name AS INT)) OVER () FROM town", "'T"),
        ("SELECT 1 FROM sale JOIN town ON", "syntax error"),
        ("SELECT * FROM 'absent.csv'", "absent.csv"),
        ("COPY sale FROM 'x.csv'", "harrow load"),
        ("INSTALL httpfs", "INSTALL"),
        ("ATTACH 'x.db'", "ATTACH"),
    ],
)
def test_errors_speak_of_the_users_statement(host, shop, sql, cause):
    message = host.harrow.error("sql", sql)
    assert cause in message
    assert not re.search(r"harrow_|HARROW|#\d|Binder|LINE \d", message)


def test_the_api_passes_parameters_to_a_join(host, shop):
    sql = "SELECT count(*) FROM sale JOIN town ON town.id = town WHERE name = $1 AND item <> $2"
    for values in (["T3", "pen"], ["' OR '' = '", "pen"]):
        command = [PLUGINS / "api_query", *host.harrow.options, sql, *values]
        [(count,)] = shop.execute(sql, values).fetchall()
        assert subprocess.check_output(command, text=True, cwd=ROOT) == f"{count}\n"
