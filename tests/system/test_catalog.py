"""SELECT *, SHOW TABLES, DESCRIBE and information_schema."""

import json

from harness.stock import put


def objects(host, sql):
    return json.loads(host.harrow.query(sql).out)


def test_a_table_with_no_schema_has_the_columns_of_its_rows(host, table):
    host.create(table, "a", "b")
    host.harrow("put", table, "r1", "a:x", 1)
    host.harrow("put", table, "r2", "b:two words", "é")
    rows = [
        {"rowkey": "r1", "a:x": "1", "b:two words": None},
        {"rowkey": "r2", "a:x": None, "b:two words": "é"},
    ]
    assert objects(host, f"SELECT * FROM {table}") == rows
    assert objects(host, f"SELECT t.* FROM {table} t, range(1) ORDER BY rowkey") == rows
    columns = [("rowkey", "text"), ("a:x", "untyped"), ("b:two words", "untyped")]
    assert [it[:2] for it in host.sql(f"DESCRIBE {table}")] == columns
    assert (table,) in host.sql("SHOW TABLES")


def test_information_schema(host, table):
    host.load(table, "-", input="n,price,day,note\n1,2.50,2024-01-05,x\n")
    mine = f"WHERE table_name = '{table}'"
    assert host.sql(f"SELECT table_schema FROM information_schema.tables {mine}") == [("default",)]
    sql = f"SELECT column_name, data_type FROM information_schema.columns {mine}"
    assert host.harrow.sql(sql + " ORDER BY ordinal_position") == [
        ("n", "bigint"),
        ("price", "decimal"),
        ("day", "date"),
        ("note", "untyped"),
    ]


def test_a_disabled_table_has_no_columns_listed(hbase, stock, table):
    hbase.create(table)
    stock.disable(table)
    sql = f"SELECT count(*) FROM information_schema.columns WHERE table_name = '{table}'"
    assert hbase.harrow.sql(sql) == [(0,)]


def test_a_column_that_the_sample_lacks_is_never_left_out(hbase, stock, table):
    hbase.create(table)
    cells = [put(f"{n:05}", "d:v", "x" * 300) for n in range(20_000)]
    stock.write(table, changes=[*cells, put("19001", "d:rare", "here")])
    assert [it[0] for it in hbase.harrow.sql(f"DESCRIBE {table}")] == ["rowkey", "v"]
    # Before any row is printed, the statement starts again with that column.
    for sql in (f"* FROM {table} WHERE rowkey > '19'", f"t.* FROM {table} t, range(1)"):
        assert ("19001", "here", "x" * 300) in hbase.harrow.sql(f"SELECT {sql}")
    late = hbase.harrow.query(f"SELECT * FROM {table}", "--page-rows=500")
    assert late.status == 1
    assert "lacks the column d:rare" in late.err
