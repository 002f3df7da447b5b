from collections.abc import Callable, Iterable, Iterator, Sequence

from harrow import _native, errors
from harrow.result import Column, Result, Row

Parameters = Sequence[object]

# The first words of those statements. Each gives a count first.
CHANGES_ROWS = ("insert", "upsert", "update", "delete", "create")


class Cursor:
    """That of the DB-API."""

    def __init__(self, run: Callable[[str, Parameters | None], Result]) -> None:
        self._run: Callable[[str, Parameters | None], Result] | None = run
        self._result: Result | None = None
        self.arraysize = 1
        self.rowcount = -1

    @property
    def description(self) -> list[Column] | None:
        return self._result.description if self._result else None

    def execute(self, statement: str, params: Parameters | None = None) -> "Cursor":
        if self._run is None:
            raise errors.InterfaceError("the cursor is closed")
        self._result, self.rowcount = None, -1
        result = self._run(statement, params)
        if _native.first_word(statement) in (*CHANGES_ROWS, "copy"):
            rows = result.fetchall()[0][0]
            self.rowcount = -1 if rows is None else rows
        elif result.description:
            self._result = result
        return self

    def executemany(self, statement: str, each_params: Iterable[Parameters]) -> "Cursor":
        counts = [self.execute(statement, params).rowcount for params in each_params]
        self.rowcount = -1 if -1 in counts else sum(counts)
        return self

    def _rows(self) -> Result:
        if self._result is None:
            raise errors.ProgrammingError("no statement has given rows")
        return self._result

    def fetchone(self) -> Row | None:
        return self._rows().fetchone()

    def fetchmany(self, size: int | None = None) -> list[Row]:
        return self._rows().fetchmany(self.arraysize if size is None else size)

    def fetchall(self) -> list[Row]:
        return self._rows().fetchmany(None)

    def __iter__(self) -> Iterator[Row]:
        return iter(self.fetchone, None)

    def setinputsizes(self, sizes: object) -> None:
        pass

    def setoutputsize(self, size: int, column: int | None = None) -> None:
        pass

    def close(self) -> None:
        if self._result is not None:
            self._result.close()
        self._run = self._result = None

    def __enter__(self) -> "Cursor":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
