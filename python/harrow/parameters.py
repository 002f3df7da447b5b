"""Python's values as parameters of a statement."""

import datetime
import numbers
from collections.abc import Mapping, Sequence
from decimal import Decimal

from harrow.errors import DataError, ProgrammingError

# As Datum::Kind of include/harrow/sql.h.
_NULL, _BOOLEAN, _EXACT, _REAL, _TEXT = range(5)

Parameter = tuple[int, str | bytes, str]
"""Its kind, its text, and the type to cast that to."""


def encode_all(values: Sequence[object] | None) -> list[Parameter]:
    if isinstance(values, str | bytes) or (isinstance(values, Mapping) and values):
        raise ProgrammingError("parameters are a list or a tuple, with one for each ? or $1")
    return [] if values is None else [_encode(value) for value in values]


def _encode(value: object) -> Parameter:
    kind = type(value)
    if kind.__module__ == "numpy" and hasattr(value, "item") and hasattr(value, "astype"):
        value = (value.astype("M8[us]") if kind.__name__ == "datetime64" else value).item()
    if value is None or kind.__name__ in ("NAType", "NaTType"):
        return _NULL, "", ""
    if isinstance(value, bool):
        return _BOOLEAN, str(value).lower(), ""
    if isinstance(value, numbers.Integral):
        return _EXACT, str(int(value)), ""
    if isinstance(value, Decimal):
        return _EXACT, str(value), ""
    if isinstance(value, float):
        return _REAL, repr(float(value)), ""
    if isinstance(value, str):
        return _TEXT, value.encode(errors="surrogateescape"), ""
    if isinstance(value, bytes | bytearray | memoryview):
        return _TEXT, bytes(value), "bytes"
    if isinstance(value, datetime.datetime):
        if getattr(value, "nanosecond", 0):
            raise DataError(f"{value} is finer than a microsecond; round it")
        if value.utcoffset() is None:
            return _TEXT, value.isoformat(), "timestamp"
        return _TEXT, value.astimezone(datetime.timezone.utc).isoformat(), "timestamptz"
    if isinstance(value, datetime.date):
        return _TEXT, value.isoformat(), "date"
    raise ProgrammingError(
        f"a parameter cannot be a {kind.__name__}; it can be None, bool, int, float, Decimal, "
        "str, bytes, date or datetime"
    )
