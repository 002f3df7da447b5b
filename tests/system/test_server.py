"""`harrow serve`: statements, through psycopg and psql."""

from concurrent.futures import ThreadPoolExecutor
from datetime import date
from decimal import Decimal

import psycopg
import pytest
import sqlalchemy
from psycopg import errors

from harness import typed_rows
from harness.server import Wire, serving

ROWS = 70_000  # More than one batch.


@pytest.fixture(scope="module")
def server(host):
    typed_rows.load(host, "served")
    lines = "".join(f"{n},g{n % 3}\n" for n in range(ROWS))
    host.load("served_many", "-", "--key=n", input="n,g\n" + lines)
    with serving(host.harrow, f"--path={host.path}", "--allow-writes") as server:
        yield server


@pytest.fixture
def db(server):
    with server.connect() as connection:
        yield connection


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize("source", ["served", "served SEMI JOIN range(1) ON true"])
def test_types_arrive_whole(db, binary, source):
    cursor = db.execute(f"SELECT * FROM {source} ORDER BY k", binary=binary)
    assert cursor.fetchall() == typed_rows.ROWS
    assert [it.name for it in cursor.description] == list(typed_rows.COLUMNS)


@pytest.mark.parametrize("mark", ["%t", "%b", "by the client"])
def test_parameters_of_each_type(db, mark):
    cursor = db.cursor() if "%" in mark else psycopg.ClientCursor(db)
    mark = mark if "%" in mark else "%s"
    for name, value in zip(typed_rows.COLUMNS, typed_rows.FULL, strict=True):
        sql = f"SELECT k FROM served WHERE {name} = {mark}"
        assert cursor.execute(sql, [value]).fetchall() == [(1,)], name
    values = (True, None, date(2024, 2, 29), b"abc", Decimal("1.50"))
    assert cursor.execute("SELECT " + ", ".join([mark] * 5), values).fetchone() == values


def test_plain_strings_are_the_standards(host, db, table):
    host.create(table, "d")
    host.harrow("put", table, "\\x41", "d:v", "byte")
    host.harrow("put", table, "\\x5Cx41", "d:v", "text")
    ask = f"SELECT v FROM {table} WHERE rowkey = "
    assert db.execute(ask + "'\\x41'").fetchall() == [("text",)]
    assert db.execute(ask + "'\\x41'::bytea").fetchall() == [("byte",)]
    assert db.execute(ask + "%s::text", ["\\x41"]).fetchall() == [("text",)]
    assert db.execute(ask + "%s::bytea", ["\\x41"]).fetchall() == [("byte",)]
    with pytest.raises(errors.IndeterminateDatatype, match="::text or ::bytea"):
        db.execute(ask + "%s", ["\\x41"])


@pytest.mark.parametrize("source", ["served", "served SEMI JOIN range(1) ON true"])
def test_the_offset_of_a_parameter_counts_only_for_an_instant(db, source):
    sql = f"SELECT k FROM {source} WHERE day = %s AND seen = %s AND paid = %s"
    times = ["0001-01-01 +02", "9999-12-31 23:59:59.999999+02", "1969-07-20 22:17:40.000001+02"]
    assert db.execute(sql, times).fetchall() == [(1,)]
    assert db.execute("SELECT %s", times[:1]).fetchall() == [(times[0],)]


def test_what_a_dashboard_writes(db):
    sql = """SELECT to_char(seen, 'YYYY-MM-DD"T"HH24:MI:SS.US'), 'YYYY' FROM "default".served
             WHERE "default".served.seen >= to_timestamp('2026-01-01 00', 'YYYY-MM-DD HH24')
             AND day < to_date('2026-01-01', 'YYYY-MM-DD') LIMIT '1'"""
    assert db.execute(sql).fetchall() == [("9999-12-31T23:59:59.999999", "YYYY")]
    joined = 'SELECT "default"."served".k FROM range(1), "default"."served" ORDER BY 1'
    assert db.execute(joined).fetchall() == [(1,), (2,)]
    assert db.execute("SELECT pg_backend_pid()").fetchone() == (db.info.backend_pid,)


def test_text_with_a_zero_byte_is_never_cut(host, db, table):
    host.create(table, "d")
    host.harrow("put", table, "a\\x00b", "d:v", 1)
    assert db.execute(f"SELECT rowkey FROM {table}").fetchall() == [(b"a\0b",)]


@pytest.mark.parametrize(
    ("sql", "state", "position"),
    [
        ("SELECT 'é\\x41' FORM x y", "42601", "21"),
        ("SELECT 1 FROM absent", "42P01", None),
        ("SELECT absent FROM served", "42703", None),
        ("SELECT CAST(note AS integer) FROM served", "22000", None),
        ("TRUNCATE served", "0A000", "1"),
        ("SET TIME ZONE 'Europe/Paris'", "0A000", None),
        ("SET search_path = other", "0A000", None),
        ("SET standard_conforming_strings = off", "0A000", None),
        ("BEGIN ISOLATION LEVEL SERIALIZABLE", "0A000", None),
        ("SHOW nothing", "42704", None),
        ("SELECT count(*) FROM pg_class, served", "0A000", None),
    ],
)
def test_an_error_has_its_code_and_costs_one_statement(db, sql, state, position):
    with pytest.raises(psycopg.Error) as caught:
        db.execute(sql)
    assert (caught.value.sqlstate, caught.value.diag.statement_position) == (state, position)
    assert db.execute("SELECT count(*) FROM served").fetchall() == [(2,)]


def test_transactions_and_settings(server):
    with server.connect(autocommit=False, application_name="first") as db:
        db.execute("SET application_name = 'second'")
        assert db.info.parameter_status("application_name") == "second"
        with pytest.raises(errors.UndefinedTable), db.transaction():
            db.execute("SELECT 1 FROM absent")
        with pytest.raises(errors.ActiveSqlTransaction, match="autocommit"):
            db.execute("DELETE FROM served")
        with pytest.raises(errors.InFailedSqlTransaction):
            db.execute("SELECT 1")
        db.rollback()
        db.execute("SET LOCAL statement_timeout = '5min'")
        assert db.execute("SELECT current_setting('statement_timeout')").fetchone() == ("5min",)
        db.commit()
        assert db.execute("SHOW statement_timeout").fetchone() == ("0",)
        assert db.execute("SHOW application_name").fetchone() == ("first",)


def test_a_delete_and_a_declaration(host, db, table):
    host.load(table, "-", "--key=k", input="k,v\n1,01\n2,02\n3,03\n")
    assert db.execute(f"DELETE FROM {table} WHERE k > %s", [1]).rowcount == 2
    db.execute(f"DECLARE TABLE {table} (v integer)")
    assert host.sql(f"SELECT v FROM {table}") == [(1,)]
    db.execute("SET default_transaction_read_only = on")
    with pytest.raises(errors.ReadOnlySqlTransaction):
        db.execute(f"DELETE FROM {table}")


def test_a_portal_streams(server):
    with Wire(server) as wire:
        wire.send(b"P", b"\0SELECT n FROM served_many\0\0\0")
        wire.send(b"B", b"p\0\0" + bytes(6))
        for rows in (2, ROWS - 3, 0):
            wire.send(b"E", b"p\0" + rows.to_bytes(4))
        wire.send(b"S")
        replies = wire.replies()
    assert "".join(kind for kind, _ in replies) == "12DDs" + "D" * (ROWS - 3) + "sDCZ"
    assert sorted(int(body[6:]) for kind, body in replies if kind == "D") == list(range(ROWS))


def test_a_cursor_streams(server):
    with server.connect(autocommit=False) as db, db.cursor("named") as cursor:
        cursor.execute("SELECT n FROM served_many WHERE n >= %s ORDER BY n", [5])
        assert cursor.fetchmany(2) == [(5,), (6,)]
        assert len(cursor.fetchall()) == ROWS - 7


@pytest.mark.parametrize("source", ["{}", "{} SEMI JOIN range(1) ON true"])
def test_a_statement_is_described_with_types_that_will_hold(host, db, table, source):
    host.create(table, "d")
    link = db.pgconn
    sql = f"SELECT count(*), sum(d:v), max(rowkey) FROM {source.format(table)} LIMIT $1"
    link.prepare(b"s", sql.encode())
    described = link.describe_prepared(b"s")
    assert described.param_type(0) == 20
    assert [described.ftype(i) for i in (1, 2)] == [1700, 25]
    assert "JOIN" in source or described.ftype(0) == 20
    host.harrow("put", table, "r", "d:v", "1.25")
    result = link.exec_prepared(b"s", [b"1"])
    assert [result.get_value(0, i) for i in range(3)] == [b"1", b"1.25", b"r"]
    host.harrow("put", table, "\\xFF", "d:v", "1")
    assert b"CAST(... AS bytea)" in link.exec_prepared(b"s", [b"1"]).error_message


def test_32_connections_at_once(server):
    def ask(number):
        with server.connect() as db:
            sql = "SELECT count(*), sum(n) FROM served_many WHERE n < %s"
            return [db.execute(sql, [number * turn + 1]).fetchone() for turn in range(8)]

    with ThreadPoolExecutor(32) as threads:
        for number, answers in enumerate(threads.map(ask, range(32))):
            counts = [number * turn + 1 for turn in range(8)]
            assert answers == [(count, sum(range(count))) for count in counts]


def test_psql_lists_tables_and_columns(server):
    assert "default|served|table|harrow\n" in server.psql("\\dt")
    assert server.psql("\\d served_many") == "n|bigint|||\ng|text|||\n"
    assert server.psql("SELECT 1; SELECT g FROM served_many GROUP BY 1", "") == "1\ng0\ng1\ng2\n"


def test_sqlalchemy_reflects_a_table(server):
    engine = sqlalchemy.create_engine(server.url.replace("postgresql", "postgresql+psycopg"))
    assert "served" in sqlalchemy.inspect(engine).get_table_names()
    table = sqlalchemy.Table("served", sqlalchemy.MetaData(), autoload_with=engine)
    assert " ".join(str(it.type) for it in table.c) == (
        "BIGINT BIGINT NUMERIC NUMERIC(38, 10) DOUBLE PRECISION DATE TIMESTAMP TIMESTAMP TEXT BYTEA"
    )
    with engine.connect() as connection:
        query = table.select().where(table.c.day == typed_rows.FULL[5]).limit(5)
        assert connection.execute(query).all() == [typed_rows.FULL]
    engine.dispose()
