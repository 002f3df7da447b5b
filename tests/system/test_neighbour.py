"""What a query costs a region server, and what it leaves behind."""

import getpass
import os
import random
import signal

import pytest

from harness import wait_for, wire
from harness.cluster import FAST, alive, read_proc
from harness.command import finish
from harness.pool import Pool
from harness.stock import put


@pytest.fixture
def pool(hbase, table, tmp_path):
    return lambda settings=None: Pool(hbase, table, tmp_path, settings or {})


@pytest.mark.parametrize("how", ["deadline", "interrupt"])
def test_giving_up_stops_the_work_on_the_server(stock, table, pool, how):
    pool = pool()
    process, worker = pool.start_stuck_query("--timeout", 3 if how == "deadline" else 600)
    if how == "interrupt":
        process.send_signal(signal.SIGINT)
    outcome = finish(process)
    assert outcome.status == (1 if how == "deadline" else -signal.SIGINT)
    assert outcome.out == ""
    wait_for(lambda: not alive(worker))
    wait_for(lambda: stock.pins(table) == 0)
    pool.check()


def test_a_worker_that_crashes_costs_no_answer(pool):
    pool = pool()
    process, worker = pool.start_stuck_query()
    os.kill(worker, signal.SIGKILL)
    outcome = finish(process)
    assert outcome.rows == [(1000,)]
    assert "client" in outcome.paths
    assert "a worker ended with status 137" in outcome.err
    assert pool.worker() != worker


def test_a_worker_that_hangs_is_replaced(pool):
    pool = pool({"worker.timeout.ms": 2000})
    process, worker = pool.start_stuck_query()
    outcome = finish(process)
    assert outcome.rows == [(1000,)]
    assert "silent for too long" in outcome.err
    assert pool.worker() != worker


def test_a_worker_at_its_memory_cap_costs_no_answer(hbase, stock, table, pool):
    pool = pool({"worker.memory.mb": 8})
    worker = pool.worker()
    stock.write(table, changes=[put("big", "d:text", "x" * (9 << 20))])
    outcome = hbase.harrow.query(f"SELECT count(text) FROM {table}")
    assert outcome.rows == [(1,)]
    assert "harrow.worker.memory.mb" in outcome.err
    wait_for(lambda: not alive(worker))
    assert hbase.harrow.query(f"{pool.sql} WHERE rowkey < '1'").paths == {FAST}


def test_a_full_pool_refuses_until_there_is_room(hbase, pool):
    pool = pool({"workers": 1})
    first, worker = pool.start_stuck_query()
    assert "all 1 workers are busy" in hbase.harrow.error("sql", pool.sql, "--timeout", 5)
    second = hbase.harrow.start_query(pool.sql)
    os.kill(worker, signal.SIGCONT)
    assert finish(first).rows == finish(second).rows == [(1000,)]
    assert hbase.workers(pool.folder) == [worker]


def test_a_stuck_worker_does_not_hold_up_a_move(stock, table, pool):
    process, worker = pool().start_stuck_query()
    stock.move(table, row="")
    outcome = finish(process)
    assert (outcome.rows, outcome.paths) == ([(1000,)], {FAST})
    assert not alive(worker)


def test_nothing_outlives_its_table(hbase, stock, table, pool):
    pool = pool()
    worker = pool.worker()
    assert os.getpriority(os.PRIO_PROCESS, worker) >= 10
    wait_for(lambda: not any(pool.folder.iterdir()))  # A refill's worker may be starting.
    wait_for(lambda: stock.pins(table) == 0)
    server = hbase.pid(hbase.server_of(table))
    assert str(pool.folder) in read_proc(server, "maps")
    hbase.harrow("drop", table, "--yes")
    wait_for(lambda: not alive(worker))
    assert str(pool.folder) not in read_proc(server, "maps")


def test_a_long_scan_is_paged_and_gets_go_on(hbase, stock, table, pool):
    """The cap on reads makes the scan long. The server has two handlers."""
    pool({"read.bytes.per.second": 15_000})
    sql = f"SELECT count(*) FROM {table} WHERE rowkey + 0 = 999"
    queries = [hbase.harrow.start_query(sql, *options) for options in ([], ["--no-cache"])]
    gets = 0
    while any(query.poll() is None for query in queries):
        assert stock.get(table, row="0500") == "1"
        gets += 1
    for outcome in map(finish, queries):
        assert outcome.rows == [(1,)]
        assert outcome.stats["paths"][FAST] > 1
    assert gets > 1


def test_a_scan_leaves_the_block_cache_alone(stock, table, pool):
    pool().check()
    assert stock.evict(table) <= 2
    stock.scan(table, number=1)
    assert stock.evict(table) > 20


@pytest.mark.skipif("KERBEROS" in os.environ, reason="these calls have simple authentication")
def test_malformed_requests_harm_nothing(hbase, stock, table, pool):
    pool = pool()
    [region] = stock.regions(table)

    def call(request):
        return wire.call_shim(region, getpass.getuser(), request)

    assert (1000).to_bytes(8, "little") in call(wire.sum_request())
    bare = wire.message((1, wire.PROTOCOL))
    two_kinds = wire.sum_request() + wire.message((11, b""), (12, b""))
    for request in (bare, wire.sum_request(b"z", b"a"), wire.sum_request() * 2, two_kinds):
        assert b"malformed" in call(request)
    for later in ((1, wire.PROTOCOL + 1), (99, 1), (4, 99)):
        assert b"upgrade the shim" in call(wire.sum_request() + wire.message(later))
    unknown_aggregate = wire.message((6, wire.message((1, 99))))
    assert b"upgrade the shim" in call(bare + wire.message((2, b""), (9, unknown_aggregate)))
    # In a walk's result, its step's read, check and label, and a handler's parameter.
    for place in ((16, 11), (16, 2, 1), (16, 2, 2), (16, 2, 4), (11, 3)):
        assert b"upgrade the shim" in call(bare + wire.message((2, b"")) + wire.nested(*place, 99))
    assert b"upgrade the client" in call(wire.sum_request() + wire.message((1, 2)))
    for method in (b"Inspect", b"Hop", b"Backfill"):
        assert b"upgrade the client" in wire.call_shim(region, getpass.getuser(), b"", method)
    worker = pool.worker()
    rng = random.Random(3)
    for _ in range(500):
        call(wire.garbled(wire.sum_request(), rng))
    assert pool.worker() == worker
    hbase.assert_unharmed()
