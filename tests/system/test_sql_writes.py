"""INSERT and CREATE TABLE AS, on both hosts."""

import hashlib
import struct
import zlib
from decimal import Decimal

import pytest

from harness.indexes import look_up
from harness.plugins import EXAMPLES, long
from harness.server import serving


def cells(host, table):
    """As the stock client reads them, where there is one."""
    found = (host.hbase.stock if host.hbase else host.harrow).scan(table)
    return {(row, f"{family}:{qualifier}"): value for row, family, qualifier, _, value in found}


def declared(host, table, items):
    host.create(table, "d")
    host.harrow("sql", f"DECLARE TABLE {table} ({items})")


def packed(form, *numbers):
    return struct.pack(form, *numbers).decode("latin-1")


def test_values_are_stored_as_declared(host, table):
    declared(
        host,
        table,
        """ROWKEY (site text UNTIL '|', at BINARY long EPOCH MILLISECONDS REVERSED),
        n BINARY int, x BINARY double, ok BINARY boolean, price decimal(6,2), note text,
        day date FORMAT '%Y%m%d' FROM d:when""",
    )
    row = ("it's", "1970-01-01 00:00:01+00", -5, 1.5, True, Decimal("2.50"), "é", "2026-02-03")
    values = "'it''s', '1970-01-01 00:00:01', -5, 3 / 2, true, 2.5, 'é', DATE '2026-02-03'"
    assert host.harrow.sql(f"INSERT INTO {table} VALUES ({values})") == [(1,)]
    key = "it's|" + long(2**63 - 1 - 1000)
    stored = {
        "d:n": packed(">i", -5),
        "d:x": packed(">d", 1.5),
        "d:ok": "\xff",
        "d:price": "2.50",
        "d:note": "\xc3\xa9",
        "d:when": "20260203",
    }
    assert cells(host, table) == {(key, column): value for column, value in stored.items()}
    assert host.sql(f"SELECT * FROM {table}") == [row]

    # A row with that key is replaced, in the columns that are listed.
    again = f"INSERT INTO {table} (at, site, n, note) SELECT at, site, n * 2, NULL FROM {table}"
    host.harrow("sql", again)
    assert host.sql(f"SELECT n, note, ok FROM {table}") == [(-10, None, True)]


def test_what_does_not_fit_is_refused_before_any_write(host, table):
    declared(
        host,
        table,
        "ROWKEY (a text UNTIL '|', b integer WIDTH 3), n BINARY short, p decimal(3,1), t date,"
        "f integer FROM d:json FIELD '$.f'",
    )
    good = "('a', 1, 1, 1, '2026-01-01')"
    for rest, message in [
        (f"(a, b, n, p, t) VALUES {good}, ('b', 1, 40000, 1, NULL)", "row 2: 40000 does not fit"),
        ("(a, b, n) VALUES ('a', 1, 1.5)", "1.5 does not fit 'n', which is BINARY short"),
        ("(a, b, n) VALUES ('a', 1, 'many')", "'many' does not fit"),
        ("(a, b, p) VALUES ('a', 1, 1.25)", "decimal(3,1)"),
        ("(a, b, t) VALUES ('a', 1, '2026-01-01 12:00')", "does not fit 't'"),
        ("(a, b) VALUES ('a|b', 1)", "holds the separator"),
        ("(a, b) VALUES ('a', 1000)", "WIDTH 3"),
        ("(a, b) VALUES ('a', NULL)", "cannot be NULL"),
        ("(a, n) VALUES ('a', 1)", "lack 'b'"),
        ("(a, b) VALUES ('a', 1), ('a', 1)", "is repeated"),
        ("(a, b) VALUES ('a')", "1 value for 2 columns"),
        ("(a, b, f) VALUES ('a', 1, 1)", "is a FIELD"),
        ("(a, b, nope) VALUES ('a', 1, 1)", "has no column 'nope'"),
        ("(a, b, d:n) VALUES ('a', 1, 1)", "is declared BINARY"),
        ('(a, b) VALUES ("a", 1)', "single quotes"),
        ("(a, b, n) SELECT 'a', range, 32766 + range FROM range(3)", "row 3: 32768"),
    ]:
        assert message in host.harrow.error("sql", f"INSERT INTO {table} {rest}"), rest
    dry_run = host.harrow.sql(f"INSERT INTO {table} (a, b, n, p, t) VALUES {good}", "--dry-run")
    assert (dry_run, cells(host, table)) == ([(1,)], {})


def java_hash(start, data):
    for byte in data:
        start = (31 * start + (byte ^ 128) - 128 + 2**31) % 2**32 - 2**31
    return abs(start)


@pytest.mark.parametrize(
    ("name", "bucket"),
    [
        ("java_string", lambda key: java_hash(0, key) % 16),
        ("java_bytes OF a", lambda key: java_hash(1, key[:-2]) % 16),
        ("crc32", lambda key: zlib.crc32(key) % 16),
        ("md5", lambda key: hashlib.md5(key).digest()[0] >> 4),
    ],
)
def test_a_salt_by_its_hash(store, name, bucket):
    store("create", "t", "d")
    key = "ROWKEY (SALT HEX WIDTH 1 BUCKETS 16 {}, a text UNTIL '|', b text)"
    insert = "INSERT INTO t (a, b) SELECT 'customer' || range, 'x' FROM range(50)"
    store("sql", f"DECLARE TABLE t ({key.format('')})")
    assert "hash is not known" in store.error("sql", insert)
    store("sql", f"DECLARE TABLE t ({key.format('HASH ' + name)})")
    store("sql", insert)
    keys = [f"customer{n}|x" for n in range(50)]
    assert [it[0] for it in store.scan("t")] == sorted(f"{bucket(k.encode()):x}{k}" for k in keys)
    store("sql", f"DECLARE TABLE t ({key.format('HASH crc32 OF b')})")
    assert "new keys would be wrong" in store.error("sql", insert)


def test_create_table_as(host, table, tmp_path):
    host.load(table, "-", "--key=id", input="id,place,amount\n1,a,1.50\n2,b,2.25\n3,a,3.00\n")
    query = (
        "SELECT place, count(*) AS n, sum(amount) AS total, avg(id) AS mean, min(id) = 1 AS first, "
        f"DATE '2026-01-02' AS day, NULLIF(max(id), 2) AS last FROM {table} GROUP BY place"
    )
    create = f"CREATE TABLE {table}_totals KEY (place) AS {query}"
    assert host.harrow.sql(create, "--dry-run") == host.harrow.sql(create) == [(2,)]
    assert repr(host.harrow.sql(f"SELECT * FROM {table}_totals")) == repr(host.harrow.sql(query))
    types = [it[1] for it in host.harrow.sql(f"DESCRIBE {table}_totals")]
    assert types[1:6] == ["bigint", "decimal", "double", "boolean", "date"]
    one = host.harrow.query(f"SELECT n FROM {table}_totals WHERE place = 'b'")
    assert (one.rows, one.stats["rows_read"]) == ([(1,)], 1)
    assert "already" in host.harrow.error("sql", create)

    host.harrow("sql", f"INSERT INTO {table}_totals (place, total) VALUES ('c', 0.125)")
    assert host.harrow.sql(f"SELECT sum(total) FROM {table}_totals") == [(Decimal("6.875"),)]

    (tmp_path / "names.csv").write_text("place,name\na,Aachen\nb,Bonn\n")
    join = f"SELECT name, amount FROM {table} JOIN '{tmp_path}/names.csv' USING (place) ORDER BY id"
    said = host.harrow.error("sql", f"CREATE TABLE {table}_joined KEY (name) AS {join}")
    assert "'Aachen' is repeated" in said
    host.harrow("sql", f"CREATE TABLE {table}_joined AS {join}")
    host.harrow("sql", f"INSERT INTO {table}_joined VALUES ('Celle', 4)")
    names = host.harrow.sql(f"SELECT name FROM {table}_joined")
    assert names == [("Aachen",), ("Bonn",), ("Aachen",), ("Celle",)]


def test_a_table_with_no_schema(host, table):
    host.create(table, "d", "e")
    assert "list the columns" in host.harrow.error("sql", f"INSERT INTO {table} VALUES ('k', 1)")
    assert "need a key" in host.harrow.error("sql", f"INSERT INTO {table} (d:a) VALUES (1)")
    insert = f"INSERT INTO {table} (rowkey, d:a, e:b) VALUES ('k', 1, X'00FF'), ('l', 'two', NULL)"
    host.harrow("sql", insert)
    # It reads none of its own rows.
    host.harrow("sql", f"INSERT INTO {table} (rowkey, d:a) SELECT rowkey || 'z', d:a FROM {table}")
    assert cells(host, table) == {
        **{(row, "d:a"): "1" for row in ("k", "kz")},
        **{(row, "d:a"): "two" for row in ("l", "lz")},
        ("k", "e:b"): "\x00\xff",
    }


def test_triggers_and_indexes_see_the_rows(host, table):
    host.create(table, "d")
    host.harrow("plugin", "add", table, EXAMPLES / "validate_size.so")
    host.harrow("index", "create", table, "d:chunksize")
    insert = f"INSERT INTO {table} (rowkey, d:chunksize) VALUES ('a', 1), ('b', -1), ('c', 3)"
    assert "rejected row 'b'" in host.harrow.error("sql", insert)
    said = host.harrow.error("sql", f"UPDATE {table} SET d:chunksize = d:chunksize - 2", "--yes")
    assert "triggers rejected 1 row" in said
    assert "1 of 2 rows changed" in said
    found = look_up(host.harrow, f"SELECT rowkey FROM {table} WHERE d:chunksize = '1'")
    assert found == [("a",), ("c",)]


def test_through_postgresqls_protocol(host, table):
    host.load(table, "-", "--key=id", input="id,name\n1,a\n")
    with serving(host.harrow) as server, server.connect() as connection:
        for sql in (
            f"INSERT INTO {table} VALUES (2, 'b')",
            f"UPDATE {table} SET name = 'c'",
            f"CREATE TABLE {table}_2 AS SELECT 1",
        ):
            with pytest.raises(Exception, match="read-only"):
                connection.execute(sql)
    with serving(host.harrow, "--allow-writes") as server, server.connect() as connection:
        for sql, parameters, tag in [
            (f"INSERT INTO {table} VALUES (%s, %s), (3, 'c')", (2, "b'); --"), "INSERT 0 2"),
            (f"UPDATE {table} SET name = name || %s WHERE id < %s", ("!", 3), "UPDATE 2"),
            (f"CREATE TABLE {table}_2 AS SELECT * FROM {table}", (), "SELECT 3"),
        ]:
            assert connection.execute(sql, parameters).statusmessage == tag
    assert host.harrow.sql(f"SELECT * FROM {table}_2") == [(1, "a!"), (2, "b'); --!"), (3, "c")]
