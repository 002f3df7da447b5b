"""`harrow serve`: who gets in, what they can reach, and what a bad client costs."""

import socket
import struct
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import psycopg
import pytest
from psycopg import errors

from harness import wait_for
from harness.cluster import alive
from harness.pool import Pool
from harness.server import Wire, serving

ENDLESS = "SELECT count(*) FROM range(1000000000000) WHERE hash(range) = 1"


@pytest.fixture
def server(store):
    store("load", "t", "-", input="n\n1\n")
    with serving(store) as server:
        yield server
        assert server.psql("SELECT n FROM t") == "1\n"


def test_it_starts_with_a_fresh_password_and_read_only(store, server):
    assert "read-only" in server.said
    with serving(store) as other:
        assert len(other.parts.password) == 32
        with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
            server.connect(password=other.parts.password)
    for option, message in (("user", "the one user"), ("dbname", "the one database")):
        with pytest.raises(psycopg.OperationalError, match=message):
            server.connect(**{option: "other"})
    with server.connect(require_auth="scram-sha-256") as db:
        for sql in ("DELETE FROM t", "DECLARE TABLE t (n text)"):
            with pytest.raises(errors.ReadOnlySqlTransaction, match="--allow-writes"):
                db.execute(sql)


@pytest.mark.parametrize("saved", ["{}", "{}\n", "\ufeff{}\r\n"])
def test_a_password_file(store, tmp_path, saved):
    password = "pâss ﬁve"
    (tmp_path / "secret").write_bytes(saved.format(password).encode())
    with serving(store, "--password-file", tmp_path / "secret") as server:
        assert server.parts.password is None
        server.connect(password=password).close()
    (tmp_path / "secret").write_text("\n")
    assert "must hold a password" in store.error("serve", "--password-file", tmp_path / "secret")


def test_no_statement_reaches_a_file(server, tmp_path):
    file = tmp_path / "private.csv"
    file.write_text("word\nswordfish\n")
    statements = [
        f"SELECT * FROM '{file}'",
        f'SELECT * FROM "{file}"',
        f"SELECT n FROM t WHERE EXISTS (FROM read_text('{file}'))",
        f"SELECT * FROM glob('{tmp_path}/*')",
        f"DESCRIBE '{file}'",
        f"SELECT version(), * FROM '{file}'",
        f"SELECT * FROM pg_catalog.pg_class, read_csv('{file}')",
        f"COPY t TO '{tmp_path}/out.csv'",
        f"COPY (SELECT version()) TO '{tmp_path}/out.csv'",
        f"ATTACH '{tmp_path}/out.db'",
        f"EXPORT DATABASE '{tmp_path}/out'",
        f"LOAD '{file}'",
        "SELECT * FROM duckdb_settings()",
        "SET enable_external_access = true",
    ]
    with server.connect() as db:
        for sql in statements:
            with pytest.raises(psycopg.Error) as caught:
                db.execute(sql)
            assert caught.value.sqlstate in ("42501", "0A000", "42704"), sql
    assert not list(tmp_path.glob("out*"))


def test_tls(store, tmp_path):
    assert "needs --tls-cert" in store.error("serve", "--listen=0.0.0.0:0", status=2)
    certificate, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1"
    subprocess.run([*make.split(), "-out", certificate, "-keyout", key], check=True)
    assert "not a certificate" in store.error("serve", "--tls-cert", key, "--tls-key", key)
    with serving(store, "--tls-cert", certificate, "--tls-key", key) as server:
        with server.connect(sslmode="verify-full", sslrootcert=certificate) as db:
            assert len(db.execute("SELECT * FROM range(100000)").fetchall()) == 100_000
        with pytest.raises(psycopg.OperationalError, match="needs TLS"):
            server.connect(sslmode="disable")


@pytest.mark.parametrize(
    "message",
    [
        b"Q\xff\xff\xff\xff",
        b"Q\0\0\0\1",
        b"Q\0\0\0\5x",
        b"B\0\0\0\x08\0\0\x7f\xff",
        b"!\0\0\0\4",
    ],
)
def test_a_bad_message_ends_its_connection(server, message):
    with Wire(server) as wire:
        wire.socket.sendall(message)
        [(kind, body)] = wire.replies()
    assert (kind, b"C08P01" in body) == ("E", True)


def test_those_who_never_log_in_keep_nobody_out(server):
    with ExitStack() as held:
        for _ in range(300):
            held.enter_context(server.dial()).sendall(b"\0\0")
        assert server.psql("SELECT n FROM t") == "1\n"
    with server.dial() as stranger:
        stranger.sendall(b"GET / HTTP/1.1\r\n\r\n"[:4])
        assert b"the limit is 10000" in stranger.recv(1000)


def test_limits_on_connections_and_time(store):
    with serving(store, "--max-connections=1", "--timeout=1") as server, server.connect() as db:
        with pytest.raises(psycopg.OperationalError, match="--max-connections"):
            server.connect()
        for setting in ("0", "1h", "10ms"):
            db.execute(f"SET statement_timeout = '{setting}'")
            with pytest.raises(errors.QueryCanceled, match="statement_timeout"):
                db.execute(ENDLESS)
    with serving(store, "--idle-timeout=1") as server, Wire(server) as wire:
        assert b"C57P05" in wire.replies()[0][1]


def test_limits_on_memory(store):
    with serving(store, "--memory=64MB") as server, server.connect(autocommit=False) as db:
        for sql in (
            "SELECT list(range) FROM range(100000000)",
            "SELECT len(range(300000000))",
            "SELECT version(), length(repeat('x', 2000000000))",
        ):
            with pytest.raises(errors.OutOfMemory):
                db.execute(sql)
            db.rollback()
        for number in range(4):
            db.execute(f"DECLARE c{number} CURSOR FOR SELECT 1")
        with pytest.raises(errors.ProgramLimitExceeded, match="4 results"):
            db.execute("SELECT 1")
        db.rollback()
        sql = b"SELECT '" + b"x" * 900_000 + b"'"
        failures = [db.pgconn.prepare(b"s%d" % n, sql).error_message for n in range(20)]
        assert (failures[0], b"16 MiB" in failures[-1]) == (b"", True)


@pytest.mark.parametrize("source", ["t", "pg_class"])
@pytest.mark.parametrize("depth", [900, 1600, 50_000])
def test_deep_nesting_costs_one_statement(server, source, depth):
    with server.connect() as db:
        with suppress(errors.DataError, errors.ProgrammingError, errors.ProgramLimitExceeded):
            db.execute(f"SELECT 1 FROM {'(FROM ' * depth}{source}{')' * depth}")
        assert db.execute("SELECT n FROM t").fetchall() == [(1,)]


def test_a_client_that_reads_nothing_holds_up_no_other(server):
    with Wire(server) as wire:
        wire.send(b"Q", b"SELECT repeat('x', 1000) FROM range(50000)\0")
        assert wire.input.read(1) == b"T"
        assert server.psql("SELECT n FROM t") == "1\n"


def test_it_acts_as_one_user_and_says_which(hbase, table):
    hbase.create(table)
    hbase.harrow("put", table, "r", "d:v", "private")
    with serving(hbase.harrow, "--user=nobody") as server, server.connect() as db:
        assert "as the HBase user 'nobody" in server.said
        assert db.execute(f"SELECT d:v FROM {table}").fetchall() == []
    with serving(hbase.harrow) as server, server.connect() as db:
        assert db.execute(f"SELECT d:v FROM {table}").fetchall() == [("private",)]


def test_cancel_stops_the_work_on_the_region_server(hbase, table, tmp_path):
    pool = Pool(hbase, table, tmp_path, {})
    with serving(hbase.harrow) as server, server.connect() as db, ThreadPoolExecutor() as threads:
        running, worker = pool.stick(lambda: threads.submit(db.execute, pool.sql))
        with server.dial() as stranger:
            stranger.sendall(struct.pack(">4I", 16, 80877102, db.info.backend_pid, 0))
            assert stranger.recv(1) == b""
        assert (running.done(), alive(worker)) == (False, True)
        db.cancel_safe()
        assert isinstance(running.exception(45), errors.QueryCanceled)
        wait_for(lambda: not alive(worker))
        assert db.execute(pool.sql).fetchall() == [(1000,)]


def test_a_client_that_vanishes_stops_it_too(hbase, stock, table, tmp_path):
    pool = Pool(hbase, table, tmp_path, {})
    with serving(hbase.harrow) as server, Wire(server) as wire:
        _, worker = pool.stick(lambda: wire.send(b"Q", pool.sql.encode() + b"\0"))
        wire.socket.shutdown(socket.SHUT_RDWR)
        wait_for(lambda: not alive(worker), seconds=45)  # Sooner than the call would time out.
        wait_for(lambda: stock.pins(table) == 0)
