"""Fields of protobuf and Avro values, as those formats' own libraries write them."""

import io
import json
import random
import subprocess
from datetime import UTC, date, datetime
from decimal import Decimal

import fastavro
import pytest

PROTO = """syntax = "proto3";
package shop;
import "google/protobuf/timestamp.proto";
import "place.proto";
message Order {
  enum State { NEW = 0; PAID = 1; }
  sint64 amount = 1;
  State state = 2;
  Place to = 3;
  repeated int32 sizes = 4;
  map<string, double> prices = 5;
  optional bool gift = 6;
  google.protobuf.Timestamp at = 7;
  oneof payment { string card = 8; fixed64 voucher = 9; }
}"""
PLACE = 'syntax = "proto3"; package shop; message Place { string city = 1; float height = 2; }'
ORDER_FIELDS = """amount integer FROM d:o FIELD '$.amount', state text FROM d:o FIELD '$.state',
  city text FROM d:o FIELD '$.to.city', height float FROM d:o FIELD '$.to.height',
  size integer FROM d:o FIELD '$.sizes[1]', tea float FROM d:o FIELD '$.prices.tea',
  gift boolean FROM d:o FIELD '$.gift', at timestamptz FROM d:o FIELD '$.at',
  card text FROM d:o FIELD '$.card', voucher integer FROM d:o FIELD '$.voucher'"""

AVRO = {
    "type": "record",
    "name": "Visit",
    "fields": [
        {"name": "tags", "type": {"type": "array", "items": "string"}},
        {"name": "counts", "type": {"type": "map", "values": "long"}},
        {"name": "kind", "type": {"type": "enum", "name": "Kind", "symbols": ["WEB", "APP"]}},
        {
            "name": "price",
            "type": {"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2},
        },
        {"name": "day", "type": {"type": "int", "logicalType": "date"}},
        {"name": "at", "type": {"type": "long", "logicalType": "timestamp-millis"}},
        {"name": "next", "type": ["null", "Visit"]},
        {"name": "share", "type": ["null", "double"]},
    ],
}


def insert(host, table, column, values):
    rows = ", ".join(f"('{n}', X'{value.hex()}')" for n, value in enumerate(values))
    host.harrow("sql", f"INSERT INTO {table} (rowkey, {column}) VALUES {rows}")


@pytest.fixture
def protoc(tmp_path):
    (tmp_path / "order.proto").write_text(PROTO)
    (tmp_path / "place.proto").write_text(PLACE)

    def run(option, text=""):
        command = ["protoc", *option.split(), "order.proto"]
        done = subprocess.run(command, input=text.encode(), cwd=tmp_path, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_protobuf(host, table, protoc, tmp_path):
    first, empty, later = (
        protoc("--encode=shop.Order", it)
        for it in (
            'amount: -5 state: PAID to {city: "Köln"} sizes: [1, -2] gift: false card: "c" '
            'prices {key: "tea" value: 1.5} prices {key: "x" value: 2} at {seconds: 86400}',
            "",
            "amount: 7 to {height: 0.1} voucher: 18446744073709551615",
        )
    )
    host.create(table, "d")
    insert(host, table, "d:o", [first, empty, first + later])
    common = (-2, Decimal("1.5"), False, "1970-01-02 00:00:00+00")
    rows = [
        (-5, "PAID", "Köln", 0, *common, "c", None),
        (0, "NEW", *[None] * 8),
        (7, "PAID", "Köln", Decimal("0.1"), *common, None, 2**64 - 1),
    ]
    select = f"SELECT amount, state, city, height, size, tea, gift, at, card, voucher FROM {table}"
    protoc("--include_imports --descriptor_set_out=order.desc")
    for file in (tmp_path / "order.proto", tmp_path / "order.desc"):
        source = f"FORMAT d:o PROTOBUF 'shop.Order' FILE '{file}'"
        host.harrow("sql", f"DECLARE TABLE {table} ({source}, {ORDER_FIELDS})")
        file.unlink()
        assert host.sql(select) == rows

    host.harrow("flush", table)
    for _ in range(3):
        outcome = host.harrow.query(f"SELECT sum(amount) FROM {table} WHERE state = 'PAID'")
    assert outcome.rows == [(2,)]
    assert outcome.stats["rows_cached"] == (3 if host.path == "blocks" else 0)

    host.harrow("put", table, "bad", "d:o", "\\x0A\\x05")
    said = host.harrow.error("sql", select)
    assert "'bad'" in said
    assert "protobuf message" in said


def test_garbled_cells_are_read_or_bad(store, protoc, tmp_path):
    order = protoc("--encode=shop.Order", 'to {city: "x"} sizes: [1, -2] prices {key: "tea"} at {}')
    last = {"tags": ["a", "b"], "counts": {"y": 1}, "kind": "APP", "price": Decimal("1.50")}
    last |= {"day": 1, "at": 1, "next": None, "share": 0.5}
    visit = io.BytesIO()
    fastavro.schemaless_writer(visit, AVRO, last | {"next": last})
    rng = random.Random(1)

    def garbled(value):
        at = rng.randrange(len(value))
        junk = rng.choice([b"", rng.randbytes(1), rng.randbytes(3), b"\xff" * 9 + b"\x01"])
        return value[:at] + junk + value[at + rng.choice([0, 1, 1, 99]) :]

    store("create", "t", "d")
    for _ in range(4):
        cells = [
            (rng.random(), garbled(order).hex(), garbled(visit.getvalue()).hex())
            for _ in range(400)
        ]
        rows = ", ".join("('{}', X'{}', X'{}')".format(*row) for row in cells)
        store("sql", f"INSERT INTO t (rowkey, d:o, d:v) VALUES {rows}")
    store(
        "sql",
        f"""DECLARE TABLE t (FORMAT d:o PROTOBUF 'shop.Order' FILE '{tmp_path}/order.proto',
        FORMAT d:v AVRO SCHEMA '{json.dumps(AVRO)}', {ORDER_FIELDS},
        price decimal FROM d:v FIELD '$.next.price', share float FROM d:v FIELD '$.share')""",
    )
    for columns in (["city", "size", "tea", "at"], ["price", "share"]):
        counts = ", ".join(f'count("{name}")' for name in columns)
        outcome = store.query(f"SELECT {counts} FROM t", "--skip-bad-cells")
        assert all(0 < count < 1600 for count in outcome.rows[0])
        assert outcome.stats["bad_cells"] > 0


def test_avro(host, table, tmp_path):
    last = {
        "tags": [],
        "counts": {},
        "kind": "WEB",
        "price": Decimal("0.05"),
        "day": date(1969, 12, 31),
        "at": datetime(2026, 1, 2, 3, 4, 5, 678000, UTC),
        "next": None,
        "share": None,
    }
    first = last | {"tags": ["a", "é"], "counts": {"x": 1, "y": -(2**63)}, "kind": "APP"}
    first |= {"price": Decimal("-1234.56"), "next": last, "share": 0.25}
    header = b"\0\0\0\0\x07"

    def encoded(record):
        out = io.BytesIO()
        fastavro.schemaless_writer(out, AVRO, record)
        return header + out.getvalue()

    host.create(table, "d")
    insert(host, table, "d:v", [encoded(first), encoded(last)])
    (tmp_path / "visit.avsc").write_text("\ufeff" + json.dumps(AVRO, indent=1), newline="\r\n")
    fields = {
        "tags[1]": "text",
        "counts.y": "integer",
        "kind": "text",
        "price": "decimal",
        "day": "date",
        "at": "timestamptz",
        "next.price": "decimal",
        "share": "float",
    }
    items = [f"c{n} {kind} FROM d:v FIELD '$.{it}'" for n, (it, kind) in enumerate(fields.items())]
    source = f"FORMAT d:v AVRO FILE '{tmp_path}/visit.avsc' PREFIX X'{header.hex()}'"
    host.harrow("sql", f"DECLARE TABLE {table} ({source}, {', '.join(items)})")
    select = f"SELECT {', '.join(f'c{n}' for n in range(len(fields)))} FROM {table}"
    times = ("1969-12-31", "2026-01-02 03:04:05.678+00")
    assert host.sql(select) == [
        ("é", -(2**63), "APP", Decimal("-1234.56"), *times, Decimal("0.05"), Decimal("0.25")),
        (None, None, "WEB", Decimal("0.05"), *times, None, None),
    ]
    for other in (encoded(last) + b"\0", encoded(last)[:-1], b"\0\0\0\0\x08" + encoded(last)[5:]):
        insert(host, table, "d:v", [other])
        assert "row '0'" in host.harrow.error("sql", select)


@pytest.mark.parametrize(
    ("source", "path", "message"),
    [
        ("PROTOBUF 'M' SCHEMA 'message M { optional int32 a = 1; }'", "$.b", "has no b, but a"),
        ("PROTOBUF 'N' SCHEMA 'message M { optional int32 a = 1; }'", "$.a", "no message 'N'"),
        ("PROTOBUF 'M' SCHEMA 'message M { repeated int32 a = 1; }'", "$.a", "is repeated"),
        ("PROTOBUF 'M' SCHEMA 'message M {'", "$.a", "the schema:1"),
        ("PROTOBUF 'M' FILE 'absent.proto'", "$.a", "absent.proto"),
        ("AVRO SCHEMA '{'", "$.a", "not JSON"),
        ("AVRO SCHEMA '\"Other\"'", "$.a", "does not define the type Other"),
        (f"AVRO SCHEMA '{json.dumps(AVRO)}'", "$.next.knid", "has no knid"),
        (f"AVRO SCHEMA '{json.dumps(AVRO)}'", "$.tags", "no single value"),
    ],
    ids=range(9),
)
def test_a_wrong_schema_or_path_is_refused(store, source, path, message):
    store("create", "t", "d")
    declare = f"DECLARE TABLE t (FORMAT d:v {source}, a integer FROM d:v FIELD '{path}')"
    assert message in store.error("sql", declare)
