"""SQL next to the data of Apache HBase, or of an embedded store. Start with `connect`."""

from harrow import _native
from harrow.connection import Connection, connect
from harrow.cursor import Cursor
from harrow.dbapi_types import (
    BINARY,
    DATETIME,
    NUMBER,
    ROWID,
    STRING,
    Binary,
    Date,
    DateFromTicks,
    Time,
    TimeFromTicks,
    Timestamp,
    TimestampFromTicks,
)
from harrow.errors import (
    DatabaseError,
    DataError,
    Error,
    IntegrityError,
    InterfaceError,
    InternalError,
    NotSupportedError,
    OperationalError,
    ProgrammingError,
    Warning,
)
from harrow.result import Column, Result
from harrow.walks import Found, Step, Walked

__version__ = _native.version
apilevel = "2.0"
threadsafety = 2  # Threads may share a connection, but not a cursor or a result.
paramstyle = "qmark"

__all__ = [
    "BINARY",
    "DATETIME",
    "NUMBER",
    "ROWID",
    "STRING",
    "Binary",
    "Column",
    "Connection",
    "Cursor",
    "DataError",
    "DatabaseError",
    "Date",
    "DateFromTicks",
    "Error",
    "Found",
    "IntegrityError",
    "InterfaceError",
    "InternalError",
    "NotSupportedError",
    "OperationalError",
    "ProgrammingError",
    "Result",
    "Step",
    "Time",
    "TimeFromTicks",
    "Timestamp",
    "TimestampFromTicks",
    "Walked",
    "Warning",
    "apilevel",
    "connect",
    "paramstyle",
    "threadsafety",
]
