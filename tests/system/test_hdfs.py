"""A cluster on HDFS."""

import getpass
import os
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import pytest

from harness import BUILD, ROOT, bulk, kerberos, wait_for
from harness.cluster import FAST, running
from harness.command import Harrow
from harness.indexes import verify
from harness.stock import put

pytestmark = [pytest.mark.long, pytest.mark.deployment]
ROWS = 5000
REPLICAS = {
    # Each read goes to a DataNode over TCP, as it does to one on another machine.
    "remote": {},
    # A server opens the replica's file itself. This kind of short circuit needs no libhadoop.
    "local": {
        "dfs.client.read.shortcircuit": "true",
        "dfs.client.use.legacy.blockreader.local": "true",
        "dfs.block.local-path-access.user": getpass.getuser(),
    },
}
DATANODES = ("datanode0", "datanode1", "datanode2")


def hadoop_fs(hbase, *arguments):
    class_path = f"{hbase.dir}/conf:{hbase.dir}/hbase-lib/*"
    java = ["java", f"@{ROOT}/scripts/java-options", "-cp", class_path]
    command = [*java, "org.apache.hadoop.fs.FsShell", *arguments]
    subprocess.run(command, env=hbase.env, check=True, capture_output=True)


def on_hdfs(kind, settings, **env):
    return running(f"hdfs-{kind}", settings, HDFS="1", SHIM_JAR="", **env)


@contextmanager
def secured(folder):
    """Both HDFS and HBase demand Kerberos. The one who asks has no right to HBase's files."""
    with kerberos.running(folder) as realm:
        cache = folder / "cache"
        realm.run("kinit", "-c", cache, "-kt", realm.keytab, "hbase/localhost")
        settings = realm.settings("privacy") | realm.hdfs_settings()
        with on_hdfs("kerberos", settings, **realm.env | {"KRB5CCNAME": str(cache)}) as hbase:
            hadoop_fs(hbase, "-chmod", "700", "/hbase")
            login = ("--kerberos", kerberos.SERVERS, "--keytab", realm.keytab, "--user=reader")
            hbase.harrow = Harrow(*hbase.harrow.options, *login, env=realm.env)
            yield hbase


@pytest.fixture(scope="module", params=[*REPLICAS, "kerberos"])
def hdfs(request, tmp_path_factory):
    kind = request.param
    with (
        on_hdfs(kind, REPLICAS[kind])
        if kind in REPLICAS
        else secured(tmp_path_factory.mktemp("realm"))
    ) as hbase:
        hadoop_fs(hbase, "-mkdir", "/harrow")
        for release in ("first", "second"):
            hadoop_fs(hbase, "-put", BUILD / "harrow-shim.jar", f"/harrow/{release}.jar")
        yield hbase


@pytest.fixture
def flushed(hdfs, table):
    """One file, which is never cached. Its values hold the table's name."""
    hdfs.stock.create(table, families={"d": {"BLOCKCACHE": "false"}}, list=[])
    hdfs.harrow("attach", table, "--jar", "hdfs:///harrow/first.jar")
    changes = [put(f"{n:05}", "d:v", n) for n in range(ROWS)]
    hdfs.stock.write(table, changes=[*changes, put("02500", "d:w", f"<{table}>")])
    hdfs.stock.flush(table)
    return table


def assert_exact(hdfs, table):
    sql = f"SELECT sum(d:v), max(d:w) FROM {table}"
    outcome = hdfs.harrow.query(sql, "--path", FAST, "--no-cache")
    assert outcome.rows == [(sum(range(ROWS)), f"<{table}>")]
    assert outcome.stats["blocks_read"] > 0


def test_only_local_replicas_are_read_with_no_datanode(hdfs, flushed):
    assert_exact(hdfs, flushed)
    for name in DATANODES:
        os.kill(hdfs.pid(name), signal.SIGSTOP)
    try:
        if hdfs.settings is REPLICAS["local"]:
            assert_exact(hdfs, flushed)
        else:
            assert "--timeout" in hdfs.harrow.error(
                "sql", f"SELECT sum(d:v) FROM {flushed}", "--timeout", 3, "--no-cache"
            )
    finally:
        for name in DATANODES:
            os.kill(hdfs.pid(name), signal.SIGCONT)
    assert_exact(hdfs, flushed)


def test_bulk_loads(hdfs, table):
    hdfs.stock.create(table, families={"d": {}}, list=["r012000"])
    hdfs.harrow("attach", table, "--jar", "hdfs:///harrow/first.jar")
    assert bulk.AS_FILES in bulk.load(hdfs.harrow, table)
    hdfs.harrow("index", "create", table, "d:v")
    assert bulk.AS_FILES in bulk.load(hdfs.harrow, table, "--append", shift=1)
    bulk.assert_loaded(hdfs.harrow, table, shift=1)
    assert verify(hdfs.harrow, table, "d:v")[2] == 0


def test_an_upgrade_beside_queries(hdfs, flushed):
    over = threading.Event()

    def ask():
        while not over.is_set():
            assert_exact(hdfs, flushed)

    assert_exact(hdfs, flushed)
    old_workers = hdfs.workers()
    with ThreadPoolExecutor() as pool:
        asker = pool.submit(ask)
        try:
            hdfs.harrow("attach", flushed, "--jar", "hdfs:///harrow/second.jar")
        finally:
            over.set()
        asker.result()
    assert_exact(hdfs, flushed)
    assert set(hdfs.workers()) - set(old_workers)


def test_a_damaged_replica(hdfs, flushed):
    mark = f"<{flushed}>".encode()
    replicas = []
    for file in (hdfs.dir / "hdfs").glob("datanode*/**/finalized/**/blk_*"):
        with suppress(FileNotFoundError):  # HDFS may be deleting another table's.
            if (data := file.read_bytes()).startswith(b"DATABLK*") and mark in data:
                replicas.append(file)
    assert len(replicas) == 3
    # Two of them, since a reader keeps to the one that it first chose.
    for file in replicas[:2]:
        with open(file, "r+b") as replica:
            replica.seek(file.read_bytes().index(mark))
            replica.write(b"!")

    def damage_was_met():
        hdfs.stock.move(flushed, row="")  # The file is opened again.
        assert_exact(hdfs, flushed)
        return "reportBadBlocks" in (hdfs.dir / "namenode.log").read_text()

    wait_for(damage_was_met)


def test_each_datanode_killed(hdfs, flushed):
    for name in DATANODES:
        assert_exact(hdfs, flushed)
        hdfs.kill(name)
        assert_exact(hdfs, flushed)
        hdfs.script("start")
        log = hdfs.dir / f"{name}.log"
        wait_for(lambda log=log: "Successfully sent block report" in log.read_text())
