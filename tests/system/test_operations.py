"""attach, doctor, the switch and the metrics."""

import os
import shutil
from collections import Counter

from harness import BUILD, wait_for
from harness.cluster import FAST, LIB, kill
from harness.plugins import PLUGINS
from harness.stock import put


def test_a_jar_that_does_not_load_changes_nothing(hbase, stock, table, tmp_path):
    stock.create(table, families={"d": {}})
    before = (stock.descriptor(table), hbase.harrow.rows("tables"))
    shutil.copy(BUILD / "harrow-shim.jar", tmp_path / "shim.jar")
    message = hbase.harrow.error("attach", table, "--jar", tmp_path / "missing.jar")
    assert "cannot load the shim" in message
    assert "nothing was changed" in message
    assert message.startswith("warning: snapshots")
    dry_run = hbase.harrow("attach", table, "--jar", tmp_path / "shim.jar", "--dry-run")
    assert "loads on 3 servers" in dry_run.err
    assert "snapshots" in dry_run.err
    assert (stock.descriptor(table), hbase.harrow.rows("tables")) == before
    hbase.assert_unharmed()


def test_doctor_covers_every_server(hbase, stock, table):
    stock.create(table, families={"d": {}}, list=["h", "p"])
    findings = hbase.harrow.rows("doctor", table)
    assert len({server for server, *_ in findings}) == 3
    advice = f"the shim is not loaded; run `harrow attach {table}`"
    assert {row[5:] for row in findings if row[1]} == {("client", advice)}

    hbase.harrow("attach", table)
    findings = [row for row in hbase.harrow.rows("doctor", table) if row[1]]
    assert sum(row[2] for row in findings) == 3
    for _, _, _, shim, release, path, _ in findings:
        assert hbase.harrow("--version").out == f"harrow {shim}\n"
        assert (release.split("-")[0], path) == (LIB.name, FAST)


def test_the_switch_stops_queries_and_nothing_else(hbase, stock, table, tmp_path):
    hbase.create(table, values={"harrow.work.dir": str(tmp_path)})
    sql = f"SELECT count(*) FROM {table}"
    hbase.harrow.sql(sql)
    workers = hbase.workers(tmp_path)
    hbase.harrow("pause")
    try:
        wait_for(lambda: "harrow resume" in hbase.harrow.query(sql).err)
        stock.write(table, changes=[put("a", "d:v", 1)])
    finally:
        hbase.harrow("resume")
    wait_for(lambda: hbase.harrow.query(sql).status == 0)
    assert hbase.harrow.sql(sql) == [(1,)]
    assert hbase.workers(tmp_path) == workers  # Reopening the region would have ended them.


def test_counters_reach_hbase_metrics(hbase, stock, table, tmp_path):
    mob = {"d": {"IS_MOB": "true"}}
    hbase.create(table, mob, values={"harrow.work.dir": str(tmp_path)})
    stock.write(table, changes=[put(row, "d:v", 1) for row in "abc"])

    def counters():
        group = "Coprocessor.Region.CP_harrow.shim.HarrowCoprocessor"
        return stock.metrics(name=group, number=hbase.pid(hbase.server_of(table)))

    before = wait_for(counters)
    hbase.harrow.sql(f"SELECT count(*) FROM {table}")
    kill(*hbase.workers(tmp_path))
    hbase.harrow.sql(f"SELECT count(*) FROM {table}")
    rises = {"Calls": 2, "RowsRead": 6, "BytesRead": 100, "Fallbacks": 2, "WorkerRestarts": 1}
    wanted = Counter({name: before[name] + rise for name, rise in rises.items()})
    wait_for(lambda: Counter(counters()) >= wanted)  # They vanish while HBase renews its beans.


def test_triggers_indexes_and_walks_are_measured(hbase, stock, table):
    hbase.create(table)
    hbase.harrow("index", "create", table, "d:v")
    hbase.harrow("plugin", "add", table, PLUGINS / "triggers.so")
    server = hbase.server_of(table)
    before = wait_for(lambda: hbase.metrics(server))
    stock.write(table, changes=[put("a", "d:v", 1), put("v", "d:v", 2)])
    assert not stock.succeeds("write", table, changes=[put("c", "d:v", "bad")])
    assert hbase.harrow.rows("walk", table, "a", "--hops=2", "--count") == [(1,)]
    rises = {"TriggerChanges": 6, "TriggerRejections": 1, "IndexEntries": 2, "Walks": 1}
    rises["HopPages"] = 2
    for name in ("Page", "Walk", "Trigger", "IndexWrite", "WorkerWait", "PeerWait"):
        assert f"{name}Micros_99th_percentile" in before
        rises[f"{name}Micros_num_ops"] = 1
    wanted = Counter({name: before[name] + rise for name, rise in rises.items()})
    wait_for(lambda: Counter(hbase.metrics(server)) >= wanted)


def test_the_workers_of_queries_yield_the_processor(hbase, table, tmp_path):
    hbase.create(table, values={"harrow.work.dir": str(tmp_path)})
    hbase.harrow.sql(f"SELECT count(*) FROM {table}")
    [worker] = hbase.workers(tmp_path)
    assert os.sched_getscheduler(worker) == os.SCHED_BATCH
    assert os.getpriority(os.PRIO_PROCESS, worker) == 19
