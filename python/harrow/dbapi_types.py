"""The DB-API's names for types, and for the ways to make their values."""

import datetime


class TypeGroup(frozenset[str]):
    """It equals each type that it holds."""

    def __eq__(self, other: object) -> bool:
        return other in self if isinstance(other, str) else other is self

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return super().__hash__()


STRING = TypeGroup({"text"})
BINARY = TypeGroup({"bytes"})
NUMBER = TypeGroup({"bigint", "decimal", "double"})
DATETIME = TypeGroup({"date", "timestamp", "timestamptz"})
ROWID = TypeGroup()

Binary = bytes
Date = datetime.date
Time = datetime.time
Timestamp = datetime.datetime
DateFromTicks = datetime.date.fromtimestamp
TimestampFromTicks = datetime.datetime.fromtimestamp


def TimeFromTicks(ticks: float) -> datetime.time:
    return TimestampFromTicks(ticks).time()
