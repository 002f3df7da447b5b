"""Functions that plugins add to SQL, on both hosts."""

from decimal import Decimal

import pytest

from harness.plugins import EXAMPLES, PLUGINS

ROWS = 3000


def version(n):
    return f"{n % 3}.{n % 13}.{n}"


@pytest.fixture(scope="module")
def apps(host):
    host.create("apps", "d", splits=["2"])
    rows = "".join(f"{n},{n % 4},{version(n) if n else ''},{n}\n" for n in range(ROWS))
    host.harrow("load", "apps", "-", "--key=id", "--type=v=text", input="id,g,v,n\n" + rows)
    host.harrow("plugin", "add", "apps", EXAMPLES / "versions.so")
    host.harrow("plugin", "add", "apps", PLUGINS / "functions.so")
    return host


def test_scalars(apps):
    sql = "SELECT version_part(v, 2), count(*) FROM apps WHERE n % 2 = 1 GROUP BY 1 ORDER BY 1"
    odd = [n % 13 for n in range(1, ROWS, 2)]
    expected = [(part, odd.count(part)) for part in range(13)]
    assert apps.sql(sql) == expected
    assert apps.harrow.query(sql).stats["bytes_received"] < 10_000
    assert apps.harrow.sql(sql, *["--path=client"] * bool(apps.hbase)) == expected
    sql = "SELECT mixed(v, n, 2.5, n > 0) FROM apps WHERE id IN (0, 1)"
    assert apps.sql(sql) == [(None,), ("1.1.13+",)]
    assert apps.sql("SELECT count(version_part(v, 4)) FROM apps") == [(0,)]


def test_aggregates(apps):
    def newest(numbers):
        return max(map(version, numbers), key=lambda it: list(map(int, it.split("."))))

    for value, answer in [
        ("newest_version(v)", lambda g: newest(range(g, ROWS, 4))),
        ("weighted_mean(g, n)", Decimal),
        ("weighted_mean(n, 0)", lambda _: None),
        ("newest_version(v) FILTER (WHERE n < 5)", lambda g: version(g or 4)),
    ]:
        sql = f"SELECT {value} FROM apps GROUP BY g ORDER BY g"
        expected = [(answer(g),) for g in range(4)]
        assert apps.sql(sql) == apps.sql(sql, "--page-rows=500") == expected
        assert apps.harrow.query(sql).stats["bytes_received"] < 10_000
    assert apps.sql("SELECT newest_version(v) FROM apps WHERE n < 0") == [(None,)]


def test_in_larger_statements(apps):
    join = "FROM apps a JOIN apps b ON a.id = b.id + 1 WHERE a.id < 6"
    sql = f"SELECT sum(version_part(a.v, b.g)), newest_version(b.v) {join}"
    assert apps.harrow.sql(sql) == [(2 + 3 + 4, "2.2.2")]
    sql = "SELECT newest_version(v) OVER (ORDER BY id) FROM apps WHERE id IN (1, 2, 3)"
    assert apps.harrow.sql(sql) == [("1.1.1",), ("2.2.2",), ("2.2.2",)]


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("odd(n - 1)", "SIGSEGV"),
        ("odd(-1)", "SIGSEGV"),
        ("version_part(v || 'x', 1)", "that is no version"),
        ("weighted_mean(n, -n)", "a weight is below zero"),
        ("odd(version_part(v, 1))", "two plugins"),
        ("odd(n, n)", "odd"),
        ("odd(n / 7)", "odd"),
    ],
)
def test_a_failure_costs_one_statement(apps, value, message):
    assert message in apps.harrow.error("sql", f"SELECT {value} FROM apps")
    assert apps.sql("SELECT count(*) FROM apps WHERE odd(n)") == [(ROWS // 2,)]


def test_a_function_that_hangs_ends_at_the_timeout(store):
    store("load", "t", "-", input="n\n-2\n")
    store("plugin", "add", "t", PLUGINS / "functions.so")
    assert "--timeout" in store.error("sql", "SELECT odd(n) FROM t", "--timeout=1")


def test_it_belongs_to_its_table(apps, table):
    apps.load(table, "-", "--key=id", input="id,n\n1,1\n")
    assert "not supported" in apps.harrow.error("sql", f"SELECT odd(n) FROM {table}")
    apps.harrow("plugin", "add", table, PLUGINS / "functions.so")
    apps.harrow("sql", f"UPDATE {table} SET n = 2 WHERE odd(n)", "--yes")
    assert apps.sql(f"SELECT odd(n) FROM {table}") == [(False,)]
    apps.harrow("plugin", "remove", table, "functions")
    assert "not supported" in apps.harrow.error("sql", f"SELECT odd(n) FROM {table}")
