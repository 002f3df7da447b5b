"""Files in FROM, COPY ... TO, and Parquet in and out."""

import gzip
import subprocess
from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from harness import HARROW

TYPED = pa.table(
    {
        "id": pa.array([1, 2, 1 << 62]),
        "price": pa.array([Decimal("1.50"), None, Decimal("-0.05")], pa.decimal128(9, 2)),
        "ratio": [0.1, 1e300, None],
        "day": [date(2024, 2, 29), None, date(1, 1, 1)],
        "seen": pa.array([datetime(2024, 1, 5, 10, 0, 0, 7), None, None], pa.timestamp("us")),
        "sent": pa.array([None, datetime(2024, 1, 5, tzinfo=UTC), None], pa.timestamp("us", "UTC")),
        "note": ["=1+1", "", "N/A"],
        "raw": [b"\x00\xff", b"\\x41", None],
    }
)


def test_parquet_keeps_its_types_through_a_table(host, table, tmp_path):
    pq.write_table(TYPED, tmp_path / "in.parquet")
    host.load(table, tmp_path / "in.parquet", "--key=id")
    sql = f"SELECT * FROM {table} ORDER BY id"
    assert host.sql(f"COPY ({sql}) TO '{tmp_path}/copied.parquet'") == [(3,)]
    with open(tmp_path / "printed.parquet", "wb") as out:
        command = [HARROW, *host.harrow.options, "sql", sql, "--format=parquet"]
        subprocess.run(command, stdout=out, check=True)
    for name in ("copied", "printed"):
        back = pq.read_table(tmp_path / f"{name}.parquet")
        assert (back.schema.types, back.to_pylist()) == (TYPED.schema.types, TYPED.to_pylist())


def test_parquet_loads_from_a_pipe_and_a_damaged_file_loads_nothing(store, tmp_path):
    pq.write_table(TYPED, tmp_path / "in")
    whole = (tmp_path / "in").read_bytes()
    subprocess.run(
        [HARROW, *store.options, "load", "t", "-"], input=gzip.compress(whole), check=True
    )
    assert store.sql("SELECT sum(price) FROM t") == [(Decimal("1.45"),)]
    (tmp_path / "cut.parquet").write_bytes(whole[:-20])
    assert "cut.parquet" in store.error("load", "u", tmp_path / "cut.parquet")
    assert store.rows("tables") == [("t",)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("lands.csv", b"city,land\nYork,UK\nOtaki,NZ\n"),
        ("excel.csv", b'\xef\xbb\xbfcity;land\r\n"York";UK\r\nOtaki;NZ\r\n'),
        ("lands.csv.gz", gzip.compress(b"city,land\nYork,UK\nOtaki,NZ\n", mtime=0)),
        ("lands.json", b'[{"city": "York", "land": "UK"}, {"city": "Otaki", "land": "NZ"}]'),
        ("lands.jsonl", b'{"city": "York", "land": "UK"}\n{"city": "Otaki", "land": "NZ"}\n'),
        ("lands.parquet", None),
    ],
    ids=lambda it: it if isinstance(it, str) else "",
)
def test_a_table_joins_a_file(host, table, tmp_path, name, content):
    host.load(table, "-", input="city,amount\nYork,1.5\nOtaki,2\nYork,3\nLyon,4\n")
    if content:
        (tmp_path / name).write_bytes(content)
    else:
        pq.write_table(pa.table({"city": ["York", "Otaki"], "land": ["UK", "NZ"]}), tmp_path / name)
    sql = f"SELECT land, sum(amount) FROM {table} JOIN '{tmp_path / name}' USING (city) GROUP BY 1"
    assert host.sql(sql + " ORDER BY 1") == [("NZ", 2), ("UK", Decimal("4.5"))]


def test_copy_escapes_formulas_in_csv(store, tmp_path):
    store("load", "t", "-", "--raw-formulas", input="note,n\n=1+1,-2\n")
    for options, text in {(): "'=1+1", ("--raw-formulas",): "=1+1"}.items():
        store("sql", f"COPY t TO '{tmp_path}/out.csv'", *options)
        assert (tmp_path / "out.csv").read_text() == f"note,n\n{text},-2\n"


def test_a_failed_copy_leaves_the_old_file(store, tmp_path):
    store("load", "t", "-", input="v\n1\noops\n")
    (tmp_path / "out.csv").write_text("old")
    assert "oops" in store.error("sql", f"COPY (SELECT v + 1 FROM t) TO '{tmp_path}/out.csv'")
    assert (tmp_path / "out.csv").read_text() == "old"
