"""HBase's OrderedBytes, as HBase writes them, and what `describe` makes of a binary sample."""

import random
import struct
from decimal import Decimal

import pytest

from harness.command import escaped, unescape
from harness.stock import put

RNG = random.Random(1)
ORDERED = {
    "byte": [-128, -1, 0, 127],
    "short": [-32768, 5, 32767],
    "int": [-(2**31), 0, 2**31 - 1],
    "long": [-(2**63), -7, 2**63 - 1],
    "float": [Decimal("-2.5"), 0, Decimal("0.125")],
    "double": [Decimal("-1e300"), Decimal("19.99")],
    "numeric": [0, *(Decimal(RNG.randrange(-(10**9), 10**9)).scaleb(n) for n in range(-25, 26))],
    "text": ["", "a", "web"],
    "blob": ["\0", "\0\xff\x80 more than seven"],
}


@pytest.mark.long
@pytest.mark.slow
@pytest.mark.parametrize("order", ["ASC", "DESC"])
def test_ordered_bytes(hbase, stock, table, order):
    def encode(form, values):
        texts = [None if it is None else str(it) for it in values]
        return stock.ordered(name=form, list=texts, number=-(order == "DESC"))

    [last] = encode("int", [7])
    for form, values in ORDERED.items():
        name = f"{table}_{form}"
        hbase.create(name)
        cells = encode(form, [*values, None])
        stock.write(name, changes=[put(cell + last, "d:v", cell) for cell in cells])
        kind = f"BINARY ordered_{form} {order}"
        declared = f"ROWKEY (k {kind}, n BINARY ordered_int {order}), v {kind}"
        assert hbase.harrow("sql", f"DECLARE TABLE {name} ({declared})").err == ""
        rows = hbase.harrow.sql(f"SELECT k, v, n FROM {name} ORDER BY k")
        read = [tuple(unescape(it) if isinstance(it, str) else it for it in row) for row in rows]
        assert read == [(it, it, 7) for it in [*sorted(values), None]]
        if form != "blob":
            hbase.create(f"{name}_2")
            hbase.harrow("sql", f"DECLARE TABLE {name}_2 ({declared})")
            hbase.harrow("sql", f"INSERT INTO {name}_2 SELECT * FROM {name} WHERE k IS NOT NULL")
            written = [(it[0], it[4]) for it in stock.scan(f"{name}_2")]
            assert written == sorted((cell + last, cell) for cell in cells[:-1])
        if form in ("long", "text"):
            one = hbase.harrow.query(f"SELECT n FROM {name} WHERE k = {values[1]!r} AND n > 6")
            assert (one.rows, one.stats["rows_read"]) == ([(7,)], 1)
    offered = hbase.harrow.rows("describe", f"{table}_numeric")
    assert f"BINARY ordered_numeric {order}".removesuffix(" ASC") in [row[2] for row in offered]


PRICES = {
    "DBL": ["C033FD70A3D70A3E", "C016000000000001", "C05E000000000001"],
    "FLT": ["C19FEB86", "C0B00001", "C2F00001"],
    "DEC": ["C102", "C106", "C10B"],
}


def fill(host, table, columns):
    host.create(table, "0")
    for name, cells in columns.items():
        for row, cell in zip("abc", cells, strict=False):
            host.harrow(
                "put", table, row, f"0:{name}", escaped(bytes.fromhex(cell).decode("latin-1"))
            )


def test_phoenixs_prices_sum_under_what_describe_offers(host, table):
    fill(host, table, PRICES | {"_0": ["78"] * 3})
    declaration = host.harrow("describe", table, "--declaration").out
    assert host.harrow("sql", input=declaration).err == ""
    sums = host.sql(f"SELECT sum(dbl), sum(flt), sum(dec) FROM {table}")
    assert sums == [(Decimal("145.49"), Decimal("145.49"), 16)]


def test_of_two_readings_describe_offers_neither(host, table):
    large = [struct.pack(">i", n).hex() for n in (1_000_000_007, 1_100_000_009)]
    fill(host, table, PRICES | {"INT": large, "ID": [b"1700000000".hex()]})
    described = {row[1]: row[2:] for row in host.harrow.rows("describe", table)}
    assert [described[f"0:{name}"][0] for name in ("DBL", "FLT", "INT")] == ["untyped"] * 3
    shown = "double (giving -19.990000000000002), or phoenix_double (giving 19.99)"
    assert shown in described["0:DBL"][1]
    assert described["0:ID"][0] == "integer"
    host.harrow("sql", input=host.harrow("describe", table, "--declaration").out)
    assert "is not a number" in host.harrow.error("sql", f"SELECT sum(dbl) FROM {table}")


def test_a_key_that_may_be_descending_is_left_open(store):
    store("create", "t", "0")
    for key in (r"\x7F\xFF\xFF\xFE", r"\x7F\xFF\xFF\xF7"):
        store("put", "t", key, "0:_0", "x")
    declaration = store("describe", "t", "--declaration").out
    assert "phoenix_int (giving -9), or phoenix_int DESC (giving 8)" in declaration
    assert "ROWKEY" not in declaration
