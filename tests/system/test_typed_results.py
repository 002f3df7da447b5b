"""Results with types: `--format arrow` as pyarrow reads it, and columns in the C++ API."""

import datetime as dt
import subprocess
from decimal import Decimal

import pyarrow as pa
import pytest

from harness.plugins import PLUGINS

ROWS = 70_000  # More than a stream's sample.
LAST = ROWS - 1
WORDS = ["a", "é,b", None]


@pytest.fixture(scope="module")
def typed(host):
    lines = ["k,id,price,day,word,late"]
    for n in range(ROWS):
        word = WORDS[n % 3] and f'"{WORDS[n % 3]}"'
        price, late = ("0.125", "2.5") if n == LAST else (f"{n % 100}.5", "2")
        lines.append(f"k{n:05},{n},{price},2024-02-{1 + n % 29:02},{word or ''},{late}")
    host.create("typed", "d", splits=["k2", "k5"])
    host.harrow("load", "typed", "-", "--key=k", "--type=late=text", input="\n".join(lines))
    host.harrow("put", "typed", f"k{LAST}", "d:blob", "\\xFF\\x00")
    return host.harrow


def stream(harrow, *arguments):
    process = harrow.start(*arguments, "--format=arrow")
    data = process.stdout.buffer.read()
    return data, process.communicate()[1], process.returncode


def arrow(harrow, *arguments):
    data, errors, status = stream(harrow, *arguments)
    assert status == 0, errors
    table = pa.ipc.open_stream(data).read_all()
    table.validate(full=True)
    return table


def test_each_type_of_sql_has_its_type_in_arrow(typed):
    time = dt.datetime(1969, 12, 31, 23, 59, 59, 250000)
    columns = {
        "id": (pa.int64(), 1),
        "id * 100000000000000000000": (pa.decimal128(38, 0), 10**20),
        "price": (pa.decimal128(38, 3), Decimal("1.5")),
        "CAST(-price AS DECIMAL(4, 2))": (pa.decimal128(4, 2), Decimal("-1.5")),
        "id / 4": (pa.float64(), 0.25),
        "id = 1": (pa.bool_(), True),
        "word": (pa.string(), "é,b"),
        "CAST(word AS BYTES)": (pa.binary(), "é,b".encode()),
        "unhex('ff')": (pa.binary(), b"\xff"),
        "day - 20000": (pa.date32(), dt.date(2024, 2, 2) - dt.timedelta(20000)),
        f"TIMESTAMP '{time}'": (pa.timestamp("us"), time),
        f"TIMESTAMPTZ '{time}+00'": (pa.timestamp("us", "UTC"), time.replace(tzinfo=dt.UTC)),
    }
    items = ", ".join(f"CASE WHEN id = 1 THEN {it} END" for it in columns)
    table = arrow(typed, "sql", f"SELECT {items} FROM typed WHERE rowkey < 'k00002'")
    for column, (text, (kind, value)) in zip(table.columns, columns.items(), strict=True):
        if "DECIMAL(" not in text:  # A CASE of it has only its scale.
            assert column.type == kind, text
        assert column.to_pylist() == [None, value], text
    fixed = arrow(typed, "sql", "SELECT CAST(price AS DECIMAL(4, 2)) AS p FROM typed LIMIT 0")
    assert (fixed.schema, len(fixed)) == (pa.schema({"p": pa.decimal128(4, 2)}), 0)


def test_a_stream_has_the_rows_of_the_text_formats(typed):
    sql = "SELECT k, id, price, word, id % 3 = 0 AS third FROM typed WHERE id % 1000 != 7"
    table = arrow(typed, "sql", sql)
    assert table.column(0).num_chunks > 1
    assert [tuple(row.values()) for row in table.to_pylist()] == typed.sql(sql)


@pytest.mark.parametrize(
    ("item", "advice", "kind", "last"),
    [
        ("late + 0", "CAST(... AS DECIMAL(38,1))", pa.decimal128(38, 1), Decimal("2.5")),
        ("d:blob", "CAST(... AS BYTES)", pa.binary(), b"\xff\x00"),
    ],
)
def test_a_value_that_the_sample_did_not_foresee_is_an_error(typed, item, advice, kind, last):
    data, errors, status = stream(typed, "sql", f"SELECT {item} FROM typed")
    assert status == 1
    assert advice in errors
    with pytest.raises((pa.ArrowInvalid, OSError)):
        pa.ipc.open_stream(data).read_all()
    for whole in (
        f"SELECT {advice.replace('...', item)} FROM typed",
        f"SELECT {item} FROM typed ORDER BY id",
        f"SELECT min({item}) FROM typed GROUP BY id",
    ):
        column = arrow(typed, "sql", whole).column(0)
        assert (column.type, len(column), column[LAST].as_py()) == (kind, ROWS, last)


def test_other_commands_print_arrow_too(typed):
    assert arrow(typed, "count", "typed", "d:blob").to_pylist() == [{"rows": 1, "cells": 1}]
    cells = arrow(typed, "get", "typed", f"k{LAST}")
    assert cells.schema.field("timestamp").type == pa.int64()
    assert cells.column("value")[0].as_py() == b"\xff\x00"


def test_the_api_reads_columns_cancels_and_asks(typed):
    where = [str(it) for it in typed.options]
    done = subprocess.run(
        [PLUGINS / "api_results", *where, "typed"], capture_output=True, text=True
    )
    assert done.stdout == "all held\n"


def test_load_saves_bytes_and_sized_decimals(host, table):
    types = ("--key=k", "--type=p=Decimal(5, 2)", "--type=b=bytes")
    host.load(table, "-", *types, input="k,p,b\na,1.5,x\nb,-999.990,y\n")
    sql = f"SELECT p, b FROM {table}"
    assert host.harrow("sql", sql, "--format=csv").out == "p,b\n1.50,x\n-999.99,y\n"
    assert arrow(host.harrow, "sql", sql).schema.types == [pa.decimal128(5, 2), pa.binary()]
    declaration = host.harrow("describe", table, "--declaration").out
    assert "decimal(5,2)" in declaration
    assert " bytes" in declaration
    for misfit in ("1000", "0.001"):
        more = ("load", table, "-", "--key=k", "--append")
        assert "of type decimal(5,2)" in host.harrow.error(*more, input=f"k,p\nc,{misfit}\n")
    host.harrow("sql", declaration)
    assert arrow(host.harrow, "sql", sql).schema.types == [pa.decimal128(5, 2), pa.binary()]
    host.harrow("put", table, "c", "d:p", "0.125")
    assert "does not fit decimal(5, 2)" in host.harrow.error("sql", sql)
    assert "s from 0 to p" in host.harrow.error(
        "load", table, "-", "--type=p=decimal(2,3)", status=2
    )
