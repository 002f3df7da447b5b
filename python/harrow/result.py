import itertools
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from harrow import _native, errors
from harrow.dbapi_types import NUMBER
from harrow.frames import frame_of
from harrow.table_text import table_text

Row = tuple[Any, ...]


class Column(NamedTuple):
    """As the DB-API describes one."""

    name: str
    type_code: str
    display_size: None = None
    internal_size: None = None
    precision: int | None = None
    scale: int | None = None
    null_ok: bool = True


def warn_of(notes: list[str]) -> None:
    for note in notes:
        warnings.warn(note, errors.Warning, stacklevel=4)


class Result:
    """The rows of a statement, which are read as they are asked for.

    `fetchone` and `fetchmany` go through them in turn, and `fetchall` gives the rest and starts
    over. Each other way of reading gives them all. The query runs again whenever it must, but a
    statement that writes never does.
    """

    def __init__(self, start: Callable[[], _native.Run], repeatable: bool = True) -> None:
        self._start = start
        self._unread: _native.Run | None = None
        self._cursor: Iterator[Row] | None = None
        self._summary: _native.Summary | None = None
        self._kept: list[_native.Batch] | None = None
        run = start()
        self.description = [
            Column(name, kind, precision=digits or None, scale=scale if digits else None)
            for name, kind, digits, scale in run.columns()
        ]
        if repeatable:
            self._unread = run
        else:
            self._kept = list(self._read(run))

    @property
    def columns(self) -> list[str]:
        return [column.name for column in self.description]

    @property
    def types(self) -> list[str]:
        return [column.type_code for column in self.description]

    @property
    def stats(self) -> dict[str, Any] | None:
        """How the work ran, once the last row has been fetched."""
        names = ("paths", "rows_read", "rows_cached", "bad_cells")
        return {name: getattr(self._summary, name) for name in names} if self._summary else None

    def _run(self) -> _native.Run:
        if self._kept is not None:
            raise errors.NotSupportedError("the counts of a write cannot go to Arrow; fetch them")
        run, self._unread = self._unread or self._start(), None
        if [column[:2] for column in run.columns()] != [it[:2] for it in self.description]:
            raise errors.OperationalError("the result's columns have changed; run the query anew")
        return run

    def _read(self, run: _native.Run) -> Iterator[_native.Batch]:
        yield from iter(run.next, None)
        self._finish(run)

    def _finish(self, run: _native.Run) -> None:
        self._summary = run.summary()
        warn_of(self._summary.notes)

    def _batches(self) -> Iterator[_native.Batch]:
        return self._read(self._run()) if self._kept is None else iter(self._kept)

    def batches(self) -> Iterator[list[Row]]:
        """The rows, up to about 65,536 at a time."""
        positions = range(len(self.description))
        return (list(zip(*map(it.list, positions), strict=True)) for it in self._batches())

    def __iter__(self) -> Iterator[Row]:
        return itertools.chain.from_iterable(self.batches())

    def fetchmany(self, size: int | None = 1) -> list[Row]:
        self._cursor = self._cursor or iter(self)
        try:
            return list(itertools.islice(self._cursor, size))
        except BaseException:
            # A generator that has raised is at its end, which would pass for the last row.
            self._cursor = iter(_fail_again, None)
            raise

    def fetchone(self) -> Row | None:
        return next(iter(self.fetchmany()), None)

    def fetchall(self) -> list[Row]:
        rows, self._cursor = self.fetchmany(None), None
        return rows

    def close(self) -> None:
        """Ends the query. To drop the result does so too."""
        self._unread = None
        self._cursor = iter(_fail_again, None)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._run().stream(False)

    def df(self) -> Any:
        """A pandas DataFrame."""
        return frame_of(self.columns, self.types, self._batches())

    def _whole(self) -> "_Stream":
        run = self._run()
        stream = _Stream(run.stream(True))
        self._finish(run)
        return stream

    def arrow(self) -> Any:
        """A pyarrow Table."""
        import pyarrow

        return pyarrow.table(self._whole())

    def pl(self) -> Any:
        """A Polars DataFrame."""
        import polars

        return polars.DataFrame(self._whole())

    def __repr__(self) -> str:
        shown = 20
        if not self.description:
            return "<harrow.Result with no columns>"
        rows = list(itertools.islice(self, shown + 1))
        text = table_text(
            [self.columns, self.types], rows[:shown], [it in NUMBER for it in self.types]
        )
        if len(rows) > shown:
            return f"{text}\n(the first {shown} rows)"
        return f"{text}\n({len(rows)} row{'' if len(rows) == 1 else 's'})"


@dataclass
class _Stream:
    capsule: object

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.capsule


def _fail_again() -> Row:
    raise errors.InterfaceError("the result has failed or been closed; run the query anew")
