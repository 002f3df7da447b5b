"""Declarations where a script cannot go: describe, --schema, rights, and what is read."""

from datetime import date, timedelta

from harness import wait_for
from harness.cluster import FAST
from harness.command import binary
from harness.stock import put


def test_describe_offers_a_declaration_that_works(host, table, tmp_path):
    columns = {
        "d:long": (binary(">q", -5), "BINARY long", -5),
        "d:real": (binary(">d", 2.0), "BINARY double", 2),
        "d:phoenix": (binary(">Q", 2**63 + 9), "BINARY phoenix_long", 9),
        "d:little": (binary("<i", 300), "BINARY int_le", 300),
        "d:at": (binary(">q", 10**12), "BINARY long EPOCH MILLISECONDS", "2001-09-09 01:46:40+00"),
        "d:code": ("007", "text", "007"),
        'd:it\'s "odd"': ("1", "integer", 1),
        "d:\\x00": ("2024-02-29", "date", "2024-02-29"),
        "d:rowkey": ("true", "boolean", True),
    }
    host.create(table, "d", "e", splits=["m"])
    for column, (cell, _, _) in columns.items():
        host.harrow("put", table, "x#12", column, cell)
    rows = host.harrow.rows("describe", table)
    listed = {kind: [row[1:3] for row in rows if row[0] == kind] for kind, *_ in rows}
    assert listed["family"] == [("d", None), ("e", None)]
    assert listed["region"] == [("", None), ("m", None)]
    assert listed["key part"] == [("key1", "text"), ("key2", "integer")]
    assert dict(listed["column"]) == {name: kind for name, (_, kind, _) in columns.items()}

    declaration = host.harrow("describe", table, "--declaration").out
    assert host.harrow("describe", table).out.endswith(declaration)
    wanted = [("x", 12, *(columns[name][2] for name, _ in listed["column"]))]
    (tmp_path / "schema").write_bytes(b"\xef\xbb\xbf" + declaration.replace("\n", "\r\n").encode())
    assert host.sql(f"SELECT * FROM {table}", "--schema", tmp_path / "schema") == wanted
    assert host.sql(f"SELECT * FROM {table}") != wanted
    host.harrow("sql", input=declaration)
    assert host.sql(f"SELECT * FROM {table}") == wanted
    assert host.harrow.rows("describe", table)[-1][:3] == ("declaration", table, "saved")
    assert host.harrow.rows("count", table, "--where", "key2 = 12 AND long < 0") == [(1, 9)]
    load = ["load", table, "-", "--family", "d", "--append"]
    assert "declared BINARY" in host.harrow.error(*load, input="long\n12345678\n")


def test_a_bad_schema_file_is_named(store, tmp_path):
    store("create", "t", "d")
    (tmp_path / "schema").write_text("DELETE FROM t")
    message = store.error("sql", "SELECT a FROM t", "--schema", tmp_path / "schema")
    assert "schema: a schema holds only DECLARE TABLE" in message
    (tmp_path / "schema").write_text("-- to do\n")
    assert "no DECLARE" in store.error("sql", "SELECT a FROM t", "--schema", tmp_path / "schema")
    assert "No such file" in store.error("sql", "SELECT a FROM t", "--schema", tmp_path / "none")


def test_a_reader_brings_a_schema(hbase, stock, table, tmp_path):
    hbase.create(table)
    stock.write(table, changes=[put("a|1", "d:v", "\0\0\0\7")])
    stock.grant(table, name="analyst")
    wait_for(lambda: stock.scan(table, user="analyst"))  # A grant takes a moment to arrive.
    reader = hbase.harrow.given("--user", "analyst")
    declaration = f"DECLARE TABLE {table} (ROWKEY (k text UNTIL '|', n integer), v BINARY int)"
    query = f"SELECT n + v FROM {table} WHERE k = 'a'"
    assert "denied" in reader.error("sql", declaration).lower()
    (tmp_path / "schema").write_text(declaration)
    assert reader.sql(query, "--schema", tmp_path / "schema") == [(8,)]
    hbase.harrow("sql", declaration)
    for path in {FAST, "cells", "client"}:
        assert reader.sql(query, "--path", path) == [(8,)]
    assert ("column", "d:v", "BINARY int") in [row[:3] for row in reader.rows("describe", table)]


def test_one_day_of_a_salted_table_reads_few_blocks(host, table):
    days = [date(2024, 1, 1) + timedelta(n) for n in range(100)]
    lines = (f"{n % 8}|{day}|{n:04},{n:x>500}\n" for day in days for n in range(1600))
    host.create(table, "d", splits=["2", "4", "6"])
    host.harrow("load", table, "-", "--key", "k", input="k,v\n" + "".join(lines))
    host.harrow("compact", table)
    key = "SALT TEXT WIDTH 1 BUCKETS 8 UNTIL '|', day date UNTIL '|', n integer WIDTH 4"
    host.harrow("sql", f"DECLARE TABLE {table} (ROWKEY ({key}))")
    whole = host.harrow.query(f"SELECT count(v) FROM {table}")
    day = host.harrow.query(f"SELECT count(v), sum(n) FROM {table} WHERE day = '2024-02-20'")
    assert (whole.rows, day.rows) == ([(160_000,)], [(1600, sum(range(1600)))])
    assert day.paths == {host.path}
    assert day.stats["rows_read"] == 1600
    print(day.stats["blocks_read"], "blocks of", whole.stats["blocks_read"])
    assert day.stats["blocks_read"] <= 0.03 * whole.stats["blocks_read"]
