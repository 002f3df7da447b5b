"""Keys that `load` declares, and conditions on the later parts of a key."""

import random


def read(host, sql):
    outcome = host.harrow.query(sql)
    return outcome.rows, outcome.stats["rows_read"]


def test_a_loaded_key_is_looked_up(host, table):
    rows = "".join(f"n{n},{n},{n % 3}\n" for n in range(-5, 100))
    host.load(table, "-", "--key=id", input="name,id,g\n" + rows)
    assert read(host, f"SELECT * FROM {table} WHERE id = 7") == ([("n7", 7, 1)], 1)
    assert read(host, f"SELECT id FROM {table} WHERE id IN (-5, 70, 700)") == ([(-5,), (70,)], 2)
    assert host.sql(f"SELECT count(*) FROM {table} WHERE id BETWEEN 9 AND 20") == [(12,)]
    host.harrow("put", table, "7", "d:id", 8)
    assert host.sql(f"SELECT id, d:id FROM {table} WHERE id = 7") == [(7, 8)]


def test_a_loaded_key_of_two_parts(host, table):
    rows = "".join(f"s{n // 10},{n % 10},{n}\n" for n in range(100))
    host.load(table, "-", "--key=site,n", input="site,n,v\n" + rows)
    assert read(host, f"SELECT v FROM {table} WHERE site = 's4' AND n = 2") == ([(42,)], 1)
    assert read(host, f"SELECT sum(v) FROM {table} WHERE site = 's4'") == ([(445,)], 10)


def test_a_key_that_is_spelt_oddly_is_still_found(store):
    store("load", "t", "-", "--key=id", "--type=id=integer", input="id,v\n007,a\n8,b\n")
    store("load", "u", "-", "--key=id", input="id,v\n8,b\n")
    store("load", "u", "-", "--key=id", "--append", "--type=id=integer", input="id,v\n07,a\n")
    store("load", "w", "-", "--key=id", input="id,v\n8,b\n")
    store("load", "w", "-", "--key=v", "--append", input="id,v\n7,a\n")
    for table in "tuw":
        assert store.sql(f"SELECT v FROM {table} WHERE id = 7") == [("a",)]


def test_explain_offers_the_key_of_an_older_table(host, table):
    host.load(table, "-", "--key=id", input="v,id\n" + "".join(f"v{n},{n}\n" for n in range(20)))
    host.harrow("sql", f"DECLARE TABLE {table} ()")
    sql = f"SELECT v FROM {table} WHERE id = 7"
    assert read(host, sql) == ([("v7",)], 20)
    [advice] = [it[2] for it in host.harrow.sql(f"EXPLAIN {sql}") if it[1] == "advice"]
    host.harrow("sql", advice[advice.index("DECLARE") :])
    assert read(host, sql) == ([("v7",)], 1)


def test_one_day_behind_many_sites(host, table):
    if host.hbase:
        host.hbase.create(table, {"d": {"BLOCKSIZE": "4096"}}, ["s25"])
    else:
        host.create(table, "d", splits=["s25"])
    key = "ROWKEY (site text UNTIL '|', day date, n BINARY int), v integer, pad text"
    host.harrow("sql", f"DECLARE TABLE {table} ({key})")
    each, padding = (10, 300) if host.hbase else (10, 4000)
    host.harrow(
        "sql",
        f"INSERT INTO {table} SELECT 's' || s.range, DATE '2026-01-01' + d.range::int, n.range, "
        f"n.range, repeat('x', {padding}) FROM range(50) s, range(100) d, range({each}) n",
    )
    host.harrow("flush", table)
    sql = f"SELECT count(*), sum(v) FROM {table} WHERE day = '2026-02-01'"
    skipping, whole = (host.harrow.query(it, "--no-cache") for it in (sql, sql + " OR v < 0"))
    assert skipping.rows == whole.rows == [(50 * each, 50 * sum(range(each)))]
    if host.path == "blocks":
        assert 0 < skipping.stats["blocks_read"] < 0.05 * whole.stats["blocks_read"]
    assert skipping.stats["rows_read"] == 50 * each
    assert "skip" in [it[1] for it in host.harrow.sql(f"EXPLAIN {sql}")]


def test_skipping_loses_no_row(host, table):
    rng = random.Random(1)
    harrow = host.harrow
    host.create(table, "d", splits=["1"])
    key = "SALT TEXT WIDTH 1 BUCKETS 3 HASH crc32 OF a, a text UNTIL '|', b BINARY int, c text"
    harrow("sql", f"DECLARE TABLE {table} (ROWKEY ({key}), v integer, pad text)")
    words = ["", "a", "ab", "b", "~", "é"]
    for turn in range(3):
        keys = {(rng.choice(words), rng.randrange(-4, 5), rng.choice(words)) for _ in range(150)}
        rows = ", ".join(f"('{a}', {b}, '{c}', 1, repeat('x', 9000))" for a, b, c in sorted(keys))
        harrow("sql", input=f"INSERT INTO {table} VALUES {rows}")
        harrow("sql", f"DELETE FROM {table} WHERE b = {turn} AND c < 'b'", "--yes")
        if turn < 2:
            harrow("flush", table)

    def condition():
        b, c = rng.randrange(-4, 5), rng.choice(words)
        tests = [f"b {rng.choice(['=', '<', '>='])} {b}", f"c {rng.choice('=<>')} '{c}'"]
        tests += [f"b IN ({b}, {b + 3})", f"a >= '{rng.choice(words)}'"]
        return " AND ".join(rng.sample(tests, rng.randrange(1, 4)))

    conditions = [condition() for _ in range(40)]
    script = "SELECT count(*), min(rowkey), max(rowkey) FROM {} WHERE ({}) {};\n"
    skipping, whole = (
        harrow(
            "sql",
            "--format=jsonl",
            "--page-rows=40",
            input="".join(script.format(table, it, more) for it in conditions),
        ).out
        for more in ("", "OR v < 0")
    )
    assert skipping == whole != ""
