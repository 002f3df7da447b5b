"""The exceptions of the DB-API."""


class Warning(UserWarning):
    """What the command prints as a note, such as a likely slip in a name."""


class Error(Exception):
    code = ""
    """Harrow's own name for the cause, such as "not found"."""


class InterfaceError(Error):
    pass


class DatabaseError(Error):
    pass


class DataError(DatabaseError):
    pass


class OperationalError(DatabaseError):
    pass


class IntegrityError(DatabaseError):
    pass


class InternalError(DatabaseError):
    pass


class ProgrammingError(DatabaseError):
    pass


class NotSupportedError(DatabaseError):
    pass


# By the numbers of include/harrow/error.h.
_CODES: dict[int, tuple[str, type[Error]]] = {
    1: ("invalid", DataError),
    2: ("usage", ProgrammingError),
    3: ("not found", ProgrammingError),
    4: ("unsupported", NotSupportedError),
    5: ("corrupt", InternalError),
    6: ("io", OperationalError),
    7: ("denied", OperationalError),
    8: ("timeout", OperationalError),
    9: ("unavailable", OperationalError),
    10: ("busy", OperationalError),
    11: ("no path", OperationalError),
    12: ("paused", OperationalError),
    13: ("plugin", OperationalError),
    14: ("replaced", OperationalError),
    15: ("unfinished", OperationalError),
}


def from_code(number: int, message: str, in_statement: bool) -> Error:
    """`in_statement` says that the fault has been traced to a place in the SQL."""
    code, kind = _CODES[number]
    error = (ProgrammingError if in_statement and kind is DataError else kind)(message)
    error.code = code
    return error
