"""The table changes shape, or a server goes, in the middle of a query."""

import os
import signal

import pytest

from harness import wait_for
from harness.cluster import FAST, VERSION, alive, has_input
from harness.command import Harrow, finish
from harness.stock import put


def ones(count):
    return [put(f"{n:04}", "d:v", 1) for n in range(count)]


def test_an_old_connection_sees_both_halves_of_a_split(hbase, stock, table):
    hbase.create(table)
    stock.write(table, changes=[put(f"{n:03}", "d:g", "xy"[n % 2]) for n in range(100)])
    sql = f"SELECT g, count(*) FROM {table} GROUP BY g;\n"
    answer = "g,count(*)\nx,50\ny,50\n"
    process = hbase.harrow.start("sql", "--format", "csv", "--stats")
    print(sql, file=process.stdin, flush=True)
    assert process.stdout.read(len(answer)) == answer
    stock.split(table, row="040")
    outcome = finish(process, sql)
    assert outcome.out == answer
    assert outcome.stats["paths"] == {FAST: 3}


@pytest.mark.parametrize("path", ["auto", "cells"])
def test_faults_between_pages(hbase, stock, table, faults, path):
    faults.create(hbase, table, splits=["0300", "0600"])
    stock.write(table, changes=ones(1000))
    faults.arm("hold")
    options = ["--page-rows", 100, "--parallel", 1, "--path", path]
    process = hbase.harrow.start_query(f"SELECT sum(v) FROM {table}", *options)
    for strike in (
        lambda: stock.split(table, row="0150"),
        lambda: stock.move(table, row="0150"),
        lambda: faults.arm("lose"),
        lambda: stock.merge(table, row="0600"),
    ):
        faults.wait_until_used("hold")
        strike()
        faults.arm("hold")
        faults.release()
    faults.wait_until_used("hold")
    faults.release()
    outcome = finish(process)
    assert outcome.rows == [(1000,)]
    assert outcome.stats["retries"] >= 4


def test_a_used_up_quota_is_waited_out(hbase, stock, table):
    hbase.create(table)
    stock.write(table, changes=ones(10))
    stock.grant(table, name="thrifty")
    harrow = hbase.harrow.given("--user", "thrifty")
    sql = f"SELECT sum(v) FROM {table}"

    def refusal(path):
        outcome = harrow.query(sql, "--timeout", 1, "--path", path)
        assert outcome.status == 1 or outcome.rows == [(10,)]
        return "RpcThrottlingException" in outcome.err and outcome.err

    stock.throttle(name="thrifty", number=1)
    assert "has run out on rows" in wait_for(lambda: refusal("client"))
    assert refusal("auto") or VERSION < (2, 6, 1)
    waiting = harrow.start_query(sql)
    stock.throttle(name="thrifty", number=0)
    assert finish(waiting).rows == [(10,)]


@pytest.mark.parametrize("moment", ["before", "during"])
@pytest.mark.parametrize("work", [["flush"], ["flush", "compact"]], ids="+".join)
def test_a_flush_or_compaction_changes_nothing(hbase, stock, table, tmp_path, moment, work):
    hbase.create(table, values={"harrow.work.dir": str(tmp_path)})
    stock.write(table, changes=[put("a", "d:x", 1), put("b", "d:x", 2)])
    stock.flush(table)
    stock.write(table, changes=[put("a", "d:y", 10), put("b", "d:x", 5), put("c", "d:x", 7)])
    sql = f"SELECT count(*), sum(x), sum(y) FROM {table}"
    assert hbase.harrow.sql(sql) == [(3, 13, 10)]

    # A stopped worker keeps the call waiting, with its snapshot taken.
    [worker] = hbase.workers(tmp_path)
    os.kill(worker, signal.SIGSTOP)
    if moment == "during":
        process = hbase.harrow.start_query(sql)
        wait_for(lambda: has_input(worker))
    for step in work:
        hbase.harrow(step, table)
    os.kill(worker, signal.SIGCONT)
    outcome = finish(process) if moment == "during" else hbase.harrow.query(sql)
    assert (outcome.rows, outcome.paths, outcome.stats["retries"]) == ([(3, 13, 10)], {FAST}, 0)


def test_a_deleted_version_uncovers_what_a_scan_shows(hbase, stock, table):
    hbase.create(table)
    for version in (1, 2):
        stock.write(table, changes=[put("a", "d:v", version, timestamp=version)])
        stock.flush(table)
    stock.write(table, changes=[put("a", "d:v", "", timestamp=2, type="Delete")])
    for _ in ("before a major compaction", "after it"):
        shown = [int(cell[4]) for cell in stock.scan(table)] or [None]
        assert hbase.harrow.sql(f"SELECT sum(v) FROM {table}", "--path", FAST) == [tuple(shown)]
        hbase.harrow("compact", table)


def test_a_server_is_killed_and_the_master_restarted(hbase, stock, table, faults, tmp_path):
    faults.create(hbase, table, values={"harrow.work.dir": str(tmp_path)})
    stock.write(table, changes=ones(1000))
    faults.arm("hold")
    process = hbase.harrow.start_query(f"SELECT sum(v) FROM {table}", "--page-rows", 100)
    faults.wait_until_used("hold")
    [worker] = hbase.workers(tmp_path)
    hbase.assert_unharmed()
    hbase.kill(hbase.server_of(table))
    hbase.script("start")
    outcome = finish(process)
    assert (outcome.rows, outcome.paths) == ([(1000,)], {FAST})
    assert not alive(worker)

    hbase.kill("master")
    harrow = hbase.harrow if VERSION >= (2, 5) else Harrow("--hbase", f"zk://{hbase.zookeeper}")
    process = harrow.start_query(f"SELECT sum(v) FROM {table}")
    hbase.script("start")
    assert finish(process).rows == [(1000,)]


def test_a_final_failure_names_the_range_and_the_cause(hbase, table, faults):
    faults.create(hbase, table, splits=["m"])
    faults.arm("refuse")
    query = ["sql", f"SELECT count(*) FROM {table} WHERE rowkey >= 'm'", "--timeout", 2]
    # A slow server may not have refused even once by then.
    message = wait_for(lambda: "the test refuses" in (it := hbase.harrow.error(*query)) and it)
    assert "'m'" in message
