"""The dialect for harrow:///FOLDER, a store, and for harrow://[USER@]HOST:PORT, a cluster."""

import re
from typing import TYPE_CHECKING, Any, cast

from sqlalchemy import URL, Connection, exc, types, util
from sqlalchemy.engine import default
from sqlalchemy.engine.interfaces import ReflectedColumn, ReflectedPrimaryKeyConstraint
from sqlalchemy.sql import compiler

import harrow

if TYPE_CHECKING:
    from sqlalchemy.engine.interfaces import DBAPIModule

_TYPES: dict[str, types.TypeEngine[Any]] = {
    "bigint": types.BigInteger(),
    "boolean": types.Boolean(),
    "bytes": types.LargeBinary(),
    "date": types.Date(),
    "decimal": types.Numeric(),
    "double": types.Double(),
    "text": types.Text(),
    "timestamp": types.DateTime(),
    "timestamptz": types.DateTime(timezone=True),
    "untyped": types.Text(),
}


def _type_named(name: str) -> types.TypeEngine[Any]:
    sized = re.fullmatch(r"decimal\((\d+),(\d+)\)", name)
    return types.Numeric(int(sized[1]), int(sized[2])) if sized else _TYPES[name]


def _full_name(table: str, schema: str | None) -> str:
    return table if schema in (None, "default") else f"{schema}:{table}"


class _Compiler(compiler.SQLCompiler):
    def limit_clause(self, select: Any, **options: Any) -> str:
        clauses = (("LIMIT", select._limit_clause), ("OFFSET", select._offset_clause))
        return "".join(
            f" {word} {self.process(it, **options)}" for word, it in clauses if it is not None
        )

    def visit_floordiv_binary(self, binary: Any, operator: Any, **options: Any) -> str:
        left, right = (self.process(it, **options) for it in (binary.left, binary.right))
        return f"floor({left} / {right})"


class HarrowDialect(default.DefaultDialect):
    name = "harrow"
    driver = "harrow"
    statement_compiler = _Compiler
    default_schema_name = "default"
    div_is_floordiv = False
    supports_statement_cache = True
    supports_native_boolean = True
    supports_native_decimal = True
    returns_native_bytes = True

    @classmethod
    def import_dbapi(cls) -> "DBAPIModule":
        return cast("DBAPIModule", harrow)

    def create_connect_args(self, url: URL) -> tuple[list[Any], dict[str, Any]]:
        options: dict[str, Any] = dict(url.query)
        if url.host:
            options["hbase"] = f"{url.host}:{url.port}" if url.port else url.host
        if url.database:
            options["store"] = url.database
        if url.username:
            options["user"] = url.username
        for name in options.keys() & {"skip_bad_cells", "use_cache", "progress"}:
            options[name] = util.asbool(options[name])
        if "timeout" in options:
            options["timeout"] = float(options["timeout"])
        return [], options

    def _get_default_schema_name(self, connection: Connection) -> str:
        return "default"

    def do_ping(self, dbapi_connection: Any) -> bool:
        return True  # Harrow reconnects by itself.

    def _places(self, connection: Connection) -> list[tuple[str, str]]:
        names: Any = connection.exec_driver_sql("SHOW TABLES").scalars()
        return [
            (schema or "default", table)
            for schema, _, table in (it.rpartition(":") for it in names)
        ]

    def get_schema_names(self, connection: Connection, **_: Any) -> list[str]:
        return sorted({"default", *(schema for schema, _ in self._places(connection))})

    def get_table_names(
        self, connection: Connection, schema: str | None = None, **_: Any
    ) -> list[str]:
        return [table for its, table in self._places(connection) if its == (schema or "default")]

    def has_table(
        self, connection: Connection, table_name: str, schema: str | None = None, **_: Any
    ) -> bool:
        return table_name in self.get_table_names(connection, schema)

    def get_columns(
        self, connection: Connection, table_name: str, schema: str | None = None, **_: Any
    ) -> list[ReflectedColumn]:
        if not self.has_table(connection, table_name, schema):
            raise exc.NoSuchTableError(table_name)
        quoted = self.identifier_preparer.quote_identifier(_full_name(table_name, schema))
        return [
            {"name": name, "type": _type_named(kind), "nullable": name != "rowkey", "default": None}
            for name, kind in connection.exec_driver_sql(f"DESCRIBE {quoted}")
        ]

    def get_pk_constraint(self, *_: Any, **__: Any) -> ReflectedPrimaryKeyConstraint:
        return {"name": None, "constrained_columns": []}

    def _none(self, *_: Any, **__: Any) -> list[Any]:
        return []

    get_view_names = get_foreign_keys = get_indexes = get_unique_constraints = _none
