import math
import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, Protocol, get_args

from harrow import _native, errors, parameters
from harrow import progress as watchers
from harrow.cursor import CHANGES_ROWS, Cursor
from harrow.options import bytes_in, filled, listed, number_of
from harrow.result import Result, warn_of
from harrow.walks import Find, Found, Key, Step, Walked

Path = str | os.PathLike[str]
Mode = Literal["new", "append", "replace"]


class ArrowData(Protocol):
    """A pandas or Polars frame, a pyarrow table or reader, or a result of Harrow's or DuckDB's."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


def connect(
    store: Path | None = None,
    *,
    hbase: Path | None = None,
    hfiles: Path | None = None,
    user: str | None = None,
    kerberos: str | Sequence[str] = (),
    keytab: Path = "",
    timeout: float | None = None,
    memory: int | str = "1GB",
    schema: str = "",
    skip_bad_cells: bool = False,
    use_cache: bool = True,
    progress: bool | None = None,
) -> "Connection":
    """Opens an embedded store, an HBase cluster or a folder of HFiles.

    With none of them, it goes by HARROW_STORE or HARROW_HBASE, or else uses ./harrow-data. `schema`
    is DECLARE TABLE statements for this connection alone. Progress is shown by default on a
    terminal and in a notebook. The rest are the command's options.
    """
    given = {"store": store, "hbase": hbase, "hfiles": hfiles}
    places = {kind: where for kind, where in given.items() if where is not None} or {
        kind: named for kind in ("store", "hbase") if (named := os.getenv(f"HARROW_{kind.upper()}"))
    }
    if len(places) > 1:
        raise errors.ProgrammingError(f"both {' and '.join(places)} are set; choose one")
    if timeout is not None and not 0 < timeout < 1e8:
        raise errors.ProgrammingError(f"timeout is a number of seconds above 0, not {timeout}")
    [(kind, where)] = (places or {"store": "harrow-data"}).items()
    # Connections are opened as they are needed, by when the working directory may be another.
    where = where if kind == "hbase" and not os.path.exists(where) else os.path.abspath(where)
    watcher = (
        watchers.draw if (watchers.is_seen() if progress is None else progress) else watchers.ignore
    )
    native = _native.Connection(
        kind, os.fsencode(where), user, listed(kerberos), os.fsencode(keytab), watcher
    )
    milliseconds = None if timeout is None else math.ceil(timeout * 1000)
    native.configure(milliseconds, bytes_in(memory), skip_bad_cells, use_cache, schema)
    return Connection(native)


def _source(data: Path | ArrowData) -> object:
    if isinstance(data, str | os.PathLike):
        return os.fsencode(data)
    if not hasattr(data, "__arrow_c_stream__"):
        raise TypeError(f"a {type(data).__name__} is not a path, a data frame or an Arrow stream")
    # pandas would export, as a column, the row numbers that a filter has left.
    if hasattr(data, "reset_index") and hasattr(data, "index") and not any(data.index.names):
        return data.reset_index(drop=True).__arrow_c_stream__()
    return data.__arrow_c_stream__()


def _file_options(mode: Mode, options: dict[str, Any]) -> _native.FileOptions:
    totals = number_of("totals", options.pop("totals", "refuse"), ("refuse", "skip", "keep"))
    numbers = {"mode": number_of("mode", mode, get_args(Mode)), "totals": totals}
    lists = {name: listed(options[name]) for name in ("nulls", "columns") if name in options}
    return filled(_native.FileOptions(), options | numbers | lists)


class Connection:
    """Threads may share one. No method asks before it removes data, and none can be undone."""

    def __init__(self, native: _native.Connection) -> None:
        self._open: _native.Connection | None = native
        self._wrote = False

    @property
    def _client(self) -> _native.Connection:
        if self._open is None:
            raise errors.InterfaceError("the connection is closed")
        return self._open

    def close(self) -> None:
        self._open = None

    def __enter__(self) -> "Connection":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def sql(self, statement: str, params: Sequence[object] | None = None) -> Result:
        """Runs one statement, in which each ? or $1 stands for a parameter."""
        native, values = self._client, parameters.encode_all(params)
        verb = _native.first_word(statement)
        result = Result(
            lambda: native.execute(statement, values),
            repeatable=verb not in (*CHANGES_ROWS, "declare", "copy"),
        )
        self._wrote |= verb in (*CHANGES_ROWS, "declare")
        return result

    def cursor(self) -> Cursor:
        return Cursor(self.sql)

    def execute(self, statement: str, params: Sequence[object] | None = None) -> Cursor:
        return self.cursor().execute(statement, params)

    def commit(self) -> None:
        """Each write stands as soon as it is made, with or without this."""
        self._wrote = False

    def rollback(self) -> None:
        """Raises if a statement has written since the last commit, for that cannot be undone."""
        wrote, self._wrote = self._wrote, False
        if wrote:
            raise errors.NotSupportedError("HBase has no transactions, so the write stands")

    def load(
        self,
        table: str,
        data: Path | ArrowData,
        *,
        key: str | Sequence[str] = (),
        mode: Mode = "new",
        family: str = "",
        types: Mapping[str, str] | None = None,
        binary: Mapping[str, str] | None = None,
        decimal_mark: str | None = None,
        date_format: str = "",
        **file_options: Any,
    ) -> int:
        """Fills a table, as `harrow load` does. Returns the number of rows."""
        fields = {"key": listed(key), "family": family, "types": types, "binary": binary}
        layout = filled(
            _native.RowLayout(), fields | {"decimal_mark": decimal_mark, "date_format": date_format}
        )
        count, notes = self._client.load(
            table, _source(data), layout, _file_options(mode, file_options)
        )
        warn_of(notes)
        return count

    def load_edges(
        self,
        table: str,
        data: Path | ArrowData,
        source: str,
        target: str,
        *,
        label: str | None = None,
        value: str | None = None,
        both_ways: bool = False,
        mode: Mode = "new",
        **file_options: Any,
    ) -> int:
        """Stores an edge for each row, from the column `source` to the column `target`."""
        ends = {"source": source, "target": target}
        layout = filled(
            _native.EdgeLayout(), ends | {"label": label, "value": value, "both_ways": both_ways}
        )
        count, notes = self._client.load_edges(
            table, _source(data), layout, _file_options(mode, file_options)
        )
        warn_of(notes)
        return count

    def put(
        self, table: str, row: Key, cells: Mapping[Any, Key], timestamp: int | None = None
    ) -> None:
        """Writes cells, each under its family:qualifier, all at once."""
        for column, value in cells.items():
            if not isinstance(value, Key):
                raise TypeError(f"the value of {column} must be str or bytes, not {value!r}")
        self._client.write(
            table, [(row, column, value, timestamp) for column, value in cells.items()]
        )

    def delete(self, table: str, row: Key, columns: Key | Sequence[Key] | None = None) -> None:
        """Deletes those columns or families, or else the whole row."""
        chosen = [""] if columns is None else listed(columns)
        if columns is not None and not all(chosen):
            raise errors.ProgrammingError("a column to delete has no name")
        self._client.write(table, [(row, column, None, None) for column in chosen])

    def get(self, table: str, row: Key) -> dict[Key, bytes]:
        """The row's newest cells, by family:qualifier. It is empty if there is no such row."""
        key = _bytes(row)
        if not key:
            raise errors.DataError("a row key cannot be empty")
        cells = self.scan(table, key, key + b"\0").fetchall()
        return {
            _name(_bytes(family) + b":" + _bytes(qualifier)): _bytes(value)
            for _, family, qualifier, _, value in cells
        }

    def scan(self, table: str, start: Key = "", stop: Key = "", limit: int | None = None) -> Result:
        """A row for each cell, from the row `start` to before `stop`, of at most `limit` rows."""
        native = self._client
        return Result(
            lambda: native.scan(table, start, stop, 2**64 - 1 if limit is None else limit)
        )

    def walk(
        self,
        table: str,
        start: Key | Sequence[Key],
        hops: int | None = None,
        *,
        steps: Sequence[Step] = (Step(),),
        find: Find = "within",
        to: Key = "",
        count: bool = False,
        limit: int | None = None,
        max_degree: int | None = None,
        max_visited: int | None = None,
        one_graph: bool = False,
        select: Key | Sequence[Key] = (),
        where: str = "",
        rows_in: str = "",
        reverse: Step | None = None,
    ) -> Walked:
        """Follows edges on the servers, as `harrow walk` does."""
        fields = {
            "starts": listed(start),
            "steps": [step.native(table) for step in steps],
            "hops": hops,
            "find": number_of("find", find, get_args(Find)),
            "to": to,
            "count": count,
            "limit": limit,
            "max_degree": max_degree,
            "max_visited": max_visited,
            "one_graph": one_graph,
            "reverse": reverse and reverse.native(table),
            "rows": filled(
                _native.Rows(), {"table": rows_in, "columns": listed(select), "where": where}
            ),
        }
        found, total, cut = self._client.walk(filled(_native.Walk(), fields))
        if cut:
            warn_of(["the result is cut by max_degree or max_visited"])
        return Walked(
            [Found(path[-1], far, path, columns) for far, path, columns in found], total, cut
        )

    def run(
        self,
        table: str,
        handler: str,
        params: Mapping[str, Key] | None = None,
        *,
        start: Key = "",
        stop: Key = "",
        where: str = "",
    ) -> Any:
        """Runs a plugin's handler. Its structs and maps come back as dicts."""
        return self._client.run(table, handler, dict(params or {}), start, stop, where)

    def add_plugin(self, table: str, file: Path, name: str = "") -> None:
        self._client.add_plugin(table, os.fsencode(file), name)

    def remove_plugin(self, table: str, name: str) -> None:
        self._client.remove_plugin(table, name)

    def tables(self) -> list[str]:
        return self._client.tables()

    def create(
        self,
        table: str,
        families: str | Sequence[str] = "d",
        *,
        splits: Sequence[Key] = (),
        versions: int = 1,
    ) -> None:
        self._client.create(table, listed(families), listed(splits), versions)

    def flush(self, table: str) -> None:
        self._client.flush(table)

    def compact(self, table: str) -> None:
        self._client.compact(table)

    def drop(self, table: str) -> None:
        self._client.drop(table)


def _bytes(key: Key) -> bytes:
    return key.encode() if isinstance(key, str) else key


def _name(name: bytes) -> Key:
    try:
        return name.decode()
    except UnicodeDecodeError:
        return name
