"""What only the region servers' column cache has: rights, refills, a budget, and an end."""

import os
import random
import signal
import statistics
import time
from pathlib import Path

import pytest

from harness import wait_for
from harness.cluster import (
    AGGREGATES,
    SERVERS,
    alive,
    coprocessors,
    has_input,
    kill,
    needs_blocks,
    running,
)
from harness.plugins import long
from harness.stock import put

pytestmark = needs_blocks
ROWS = 5000
TOTAL = sum(range(ROWS))
MB = 1 << 20


def fill(hbase, table, families=None, **layout):
    hbase.create(table, families, **layout)
    hbase.stock.write(table, changes=[put(f"{n:05}", "d:v", n) for n in range(ROWS)])
    hbase.stock.flush(table)


def ask(harrow, table, *options):
    outcome = harrow.query(f"SELECT sum(d:v) FROM {table}", *options)
    return outcome.rows[0][0], outcome.stats["rows_cached"]


def cached_rows(hbase, table):
    return {it[3] for it in hbase.harrow.rows("cache", "show", table) if it[1] == "d:v"}


def counter(hbase, name):
    return sum(hbase.metrics(server).get(name, 0) for server in SERVERS)


def test_a_warm_cache_gives_nobody_more_than_their_own_scan(hbase, stock, table):
    fill(hbase, table)
    stock.write(table, changes=[put("x", "d:w", 1)])
    user = hbase.harrow.given("--user", "reader")
    ask(hbase.harrow, table)
    assert ask(hbase.harrow, table) == (TOTAL, ROWS + 1)
    assert ask(user, table) == (None, 0)
    for command in ("show", "warm"):
        assert "lacks the right READ" in user.error("cache", command, table)
    assert table not in user("cache", "show").out

    stock.grant(table, name="reader", family="d", qualifier="w")
    wait_for(lambda: stock.scan(table, user="reader"))
    assert ask(user, table) == (None, 0)
    stock.grant(table, name="reader")
    wait_for(lambda: len(stock.scan(table, user="reader")) > 1)
    assert ask(user, table) == (TOTAL, ROWS + 1)
    assert user.rows("cache", "warm", table, "d:v") == user.rows("cache", "show", table) != []
    assert "lacks the right ADMIN" in user.error("cache", "clear", table)

    stock.revoke(table, name="reader")
    wait_for(lambda: len(stock.scan(table, user="reader")) == 1)
    assert ask(user, table) == (None, 0)


def test_it_is_refilled_after_a_compaction_unless_paused(hbase, stock, table):
    fill(hbase, table)
    ask(hbase.harrow, table)
    refills = counter(hbase, "CacheRefills")
    hbase.harrow("pause")
    try:
        wait_for(lambda: hbase.harrow.query(f"SELECT sum(d:v) FROM {table}").status != 0)
        stock.write(table, changes=[put("x", "d:v", 1)])
        stock.flush(table)
        stock.compact(table, major=True)
        time.sleep(2.5)  # Two of the keeper's rounds.
        assert cached_rows(hbase, table) == {ROWS}
    finally:
        hbase.harrow("resume")
    wait_for(lambda: cached_rows(hbase, table) == {ROWS + 1})
    outcome = hbase.harrow.query(f"SELECT sum(d:v) FROM {table}")
    assert (outcome.rows, outcome.stats["blocks_read"]) == ([(TOTAL + 1,)], 0)
    wait_for(lambda: counter(hbase, "CacheRefills") > refills)


def worker_that_refills(hbase, table, folder, rows):
    """Flushes one more row, and returns once the cache has that many."""
    hbase.stock.write(table, changes=[put(f"x{rows}", "d:v", 0)])
    hbase.stock.flush(table)
    wait_for(lambda: cached_rows(hbase, table) == {rows})
    [worker] = set(hbase.workers(folder, refills=True)) - set(hbase.workers(folder))
    return worker


def test_a_refills_worker_is_kept_and_replaced(hbase, table, tmp_path):
    fill(hbase, table, values={"harrow.work.dir": str(tmp_path)})
    ask(hbase.harrow, table)
    first = worker_that_refills(hbase, table, tmp_path, ROWS + 1)
    assert worker_that_refills(hbase, table, tmp_path, ROWS + 2) == first
    kill(first)
    second = worker_that_refills(hbase, table, tmp_path, ROWS + 3)
    assert ask(hbase.harrow, table) == (TOTAL, ROWS + 3)
    hbase.harrow("drop", table, "--yes")
    wait_for(lambda: not alive(second))


def test_a_refill_does_not_undo_a_clear(hbase, stock, table, tmp_path):
    values = {"harrow.work.dir": str(tmp_path), "harrow.worker.timeout.ms": "600000"}
    fill(hbase, table, values=values)
    ask(hbase.harrow, table)
    worker = worker_that_refills(hbase, table, tmp_path, ROWS + 1)
    wait_for(lambda: stock.pins(table) == 0)
    os.kill(worker, signal.SIGSTOP)
    try:
        stock.write(table, changes=[put("y", "d:v", 0)])
        stock.flush(table)
        wait_for(lambda: has_input(worker))
        hbase.harrow("cache", "clear", table)
        assert stock.pins(table) > 0
    finally:
        os.kill(worker, signal.SIGCONT)
    wait_for(lambda: stock.pins(table) == 0)
    assert hbase.harrow.rows("cache", "show", table) == []


def test_it_outlives_workers_and_a_reopening(hbase, stock, table, tmp_path):
    fill(hbase, table, values={"harrow.work.dir": str(tmp_path)})
    ask(hbase.harrow, table)
    for worker in hbase.workers(tmp_path):
        os.kill(worker, 9)
    wait_for(lambda: not hbase.workers(tmp_path))
    assert ask(hbase.harrow, table) == (TOTAL, ROWS)
    stock.disable(table)
    stock.enable(table)
    assert ask(hbase.harrow, table) == (TOTAL, ROWS)


def test_cells_expire_while_they_are_cached(hbase, stock, table):
    hbase.create(table, {"d": {"TTL": "1000"}})
    now = int(time.time() * 1000)
    changes = [put(f"{n:05}", "d:v", 1, timestamp=now - 996_000 * (n % 2)) for n in range(ROWS)]
    stock.write(table, changes=changes)
    stock.flush(table)
    seen = set()

    def expired():
        answer = ask(hbase.harrow, table)
        seen.add(answer[0])
        return answer == (ROWS // 2, ROWS // 2)

    wait_for(expired)
    assert seen <= {ROWS, ROWS // 2}


def test_the_stock_aggregation_client_uses_it(hbase, stock, table):
    stock.create(table, families={"d": {}}, values=coprocessors(AGGREGATES))
    stock.write(table, changes=[put(f"{n:05}", "d:v", long(n)) for n in range(ROWS)])
    stock.flush(table)
    expected = stock.aggregate(table, list=["d:v"])
    hbase.harrow("attach", table, "--aggregate-service")
    before = counter(hbase, "RowsCached")
    for _ in range(2):
        assert stock.aggregate(table, list=["d:v"]) == expected
    assert "d:v" in hbase.harrow("cache", "show", table).out
    wait_for(lambda: counter(hbase, "RowsCached") >= before + 4 * ROWS)


def test_a_table_may_turn_it_off(hbase, table):
    fill(hbase, table, values={"harrow.cache.mb": "0"})
    for _ in range(2):
        assert ask(hbase.harrow, table) == (TOTAL, 0)
    assert "did not take all" in hbase.harrow("cache", "warm", table).err


def fill_with_text(hbase, table, regions, **more):
    """Each region needs about a quarter of a megabyte of the cache. They are all on one server."""
    rng = random.Random(regions)
    splits = [f"{n * 100:05}" for n in range(1, regions)]
    hbase.create(table, splits=splits, **more)

    def gathered():
        for key in ["00000", *splits]:
            hbase.stock.succeeds("move", table, row=key, number=hbase.port + 20)
        return {hbase.server_of(table, n) for n in range(regions)} == {"server0"}

    wait_for(gathered)
    values = [rng.randbytes(1250).hex() for _ in range(regions * 100)]
    hbase.stock.write(table, changes=[put(f"{n:05}", "d:v", it) for n, it in enumerate(values)])
    hbase.stock.flush(table)

    def share_cached():
        outcome = hbase.harrow.query(f"SELECT count(*) FROM {table} WHERE d:v LIKE '%abc%'")
        assert outcome.rows == [(sum("abc" in it for it in values),)]
        return outcome.stats["rows_cached"] / len(values)

    return share_cached


def test_a_table_larger_than_its_cap_keeps_the_share_that_fits(hbase, table):
    share_cached = fill_with_text(hbase, table, 8, values={"harrow.cache.mb": "1"})
    assert share_cached() == 0
    assert statistics.median(share_cached() for _ in range(7)) == 0.5
    assert sum(it[4] for it in hbase.harrow.rows("cache", "show", table)) <= MB


@pytest.mark.long
@pytest.mark.deployment
def test_a_full_cache_and_a_killed_server(tmp_path):
    with running("small-cache", {"harrow.cache.mb": 2, "harrow.shared.dir": tmp_path}) as hbase:
        in_use = fill_with_text(hbase, "in_use", 4)
        huge = fill_with_text(hbase, "huge", 16)
        assert (in_use(), in_use()) == (0, 1)
        for _ in range(3):
            assert huge() <= 0.25
            assert in_use() == 1
        assert hbase.metrics("server0").get("CacheEvictions", 0) == 0

        # Once nobody reads the first table, the second takes its room.
        wait_for(lambda: huge() == 0.5)
        assert in_use() == 0
        wait_for(lambda: hbase.metrics("server0").get("CacheEvictions", 0) > 0)
        assert 0 < hbase.metrics("server0")["CacheBytes"] <= 2 * MB

        workers = hbase.workers(refills=True)
        holders = [hbase.pid("server0"), *workers]
        assert "harrow-cache-" in Path(f"/proc/{holders[0]}/maps").read_text()
        assert list(tmp_path.iterdir()) == []
        hbase.kill("server0")
        hbase.script("start")
        wait_for(lambda: not any(map(alive, holders)))
        assert list(tmp_path.iterdir()) == []
        wait_for(lambda: in_use() == 1, seconds=300)


@pytest.mark.long
@pytest.mark.deployment
def test_one_large_region_is_shared_among_workers(hbase, table):
    rows, width = 22_000, 100
    header = "k," + ",".join(f"c{n}" for n in range(width))
    lines = (f"{n:05}" + f",{n}" * width for n in range(rows))
    hbase.create(table)
    hbase.harrow("load", table, "-", "--key", "k", input="\n".join([header, *lines]))
    hbase.harrow("compact", table)
    for options in (["--no-cache"], [], []):
        outcome = hbase.harrow.query(f"SELECT count(*), sum(c7) FROM {table}", *options)
        assert outcome.rows == [(rows, sum(range(rows)))]
        assert outcome.stats["paths"]["blocks"] >= 2
    assert outcome.stats["rows_cached"] == rows
    listed = hbase.harrow.sql(f"SELECT c1 FROM {table}")
    assert listed == [(n,) for n in range(rows)]
