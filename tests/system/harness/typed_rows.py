"""A row with the edges of each type, and one with none of them."""

from datetime import UTC, date, datetime
from decimal import Decimal

COLUMNS = {
    "k": "integer",
    "n": "integer",
    "huge": "integer",
    "price": "decimal(38,10)",
    "ratio": "float",
    "day": "date",
    "seen": "timestamp",
    "paid": "timestamptz",
    "note": "text",
    "raw": "bytes",
}
FULL = (
    1,
    -(2**63),
    10**30 + 1,
    Decimal("-1234567890123456789012345678.0123456789"),
    0.1,
    date(1, 1, 1),
    datetime(9999, 12, 31, 23, 59, 59, 999999),
    datetime(1969, 7, 20, 20, 17, 40, 1, UTC),
    "it's C:\\x41 é",
    b"\x00\xff",
)
ROWS = [FULL, (2, *[None] * (len(FULL) - 1))]
CSV = f"""{",".join(COLUMNS)}
{",".join(map(str, FULL[:-2]))},it's C:\\x5Cx41 é,\\x00\\xFF
2{"," * (len(FULL) - 1)}
"""


def load(host, table):
    types = [f"--type={name}={kind}" for name, kind in COLUMNS.items()]
    host.load(table, "-", "--key=k", "--escaped", *types, input=CSV)
