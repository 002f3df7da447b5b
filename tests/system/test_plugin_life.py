"""Installing, replacing and removing plugins, and what a bad one can do."""

import hashlib
import os
import re
import signal
import subprocess

import pytest

from harness import BUILD, ROOT, wait_for
from harness.cluster import FAST, alive, read_proc
from harness.command import Harrow, finish
from harness.plugins import PLUGINS
from harness.stock import put

ONCE, TWICE = PLUGINS / "times1.so", PLUGINS / "times2.so"


def fill(host, table):
    host.create(table, "d", splits=["b"])
    host.harrow("put", table, "a", "d:v", 1)
    host.harrow("put", table, "b", "d:v", 2)


def test_add_replace_and_remove(host, table, tmp_path):
    fill(host, table)
    host.harrow("plugin", "add", table, ONCE)
    assert host.harrow.rows("run", table, "sum") == [(3,)]
    assert "add --name times1" in host.harrow.error("plugin", "add", table, TWICE)

    large = tmp_path / "large.so"  # Past HBase's limit on a cell.
    large.write_bytes(TWICE.read_bytes() + bytes(11 << 20))
    host.harrow("plugin", "add", table, large, "--name", "times1")
    assert host.harrow.rows("run", table, "sum") == [(6,)]
    digest = hashlib.sha256(large.read_bytes()).hexdigest()
    listed = [("times1", "handler", name, digest) for name in ("hooks", "list", "sum")]
    assert host.harrow.rows("plugin", "list", table) == listed

    host.harrow("plugin", "remove", table, "times1")
    assert "`harrow plugin add` installs one" in host.harrow.error("run", table, "sum")
    assert "has no plugin 'times1'" in host.harrow.error("plugin", "remove", table, "times1")


def test_what_is_not_a_sound_plugin_is_refused(host, table, tmp_path):
    fill(host, table)
    (tmp_path / "text.so").write_text("not a plugin\n" * 10)
    (tmp_path / "cut.so").write_bytes(ONCE.read_bytes()[:5000])
    with open(tmp_path / "huge.so", "wb") as huge:
        huge.truncate(65 << 20)
    refusals = {
        tmp_path / "text.so": "invalid ELF header",
        tmp_path / "cut.so": "plugin 'cut'",
        tmp_path / "huge.so": "limit of 64 MiB",
        tmp_path / "absent.so": "No such file",
        PLUGINS / "no_entry.so": "lacks harrow_plugin_entry",
        PLUGINS / "wrong_abi.so": "ABI version 4",
        PLUGINS / "missing_symbol.so": "undefined symbol: defined_nowhere",
    }
    if host.hbase:
        refusals[PLUGINS / "unstartable.so"] = "no licence file; nothing was changed"
    for file, message in refusals.items():
        assert message in host.harrow.error("plugin", "add", table, file)
    assert host.harrow.rows("plugin", "list", table) == []
    assert host.sql(f"SELECT sum(v) FROM {table}") == [(3,)]


def test_hooks_run_once_in_each_process(host, table, tmp_path):
    host.create(table, "d")
    host.harrow("put", table, "a", "d:v", 1)
    copy = tmp_path / "hooks.so"  # No other table has this one.
    copy.write_bytes(ONCE.read_bytes() + b"hooks")
    host.harrow("plugin", "add", table, copy)
    log = tmp_path / "log"
    for _ in range(2):
        assert host.harrow.rows("run", table, "hooks", f"--param=log={log}") == [("1 start",)]
    host.harrow("plugin", "remove", table, "hooks")
    wait_for(lambda: log.exists() and log.read_text() == "stopped")


def test_a_replacement_in_mid_query_gives_one_version(hbase, stock, table, faults):
    faults.create(hbase, table, splits=["b"])
    stock.write(table, changes=[put("a", "d:v", 1), put("b", "d:v", 2)])
    hbase.harrow("plugin", "add", table, ONCE, "--name", "p")
    faults.arm("hold")
    process = hbase.harrow.start("run", table, "sum", "--parallel", 1, "--format", "json")
    faults.wait_until_used("hold")
    hbase.harrow("plugin", "add", table, TWICE, "--name", "p")
    faults.release()
    assert finish(process).rows == [(6,)]


@pytest.fixture
def pool(hbase, stock, table, tmp_path):
    """Makes a table of 3,000 ones with workers of its own, and returns its `run` command."""

    def create(**settings):
        values = {f"harrow.{name.replace('_', '.')}": str(it) for name, it in settings.items()}
        hbase.create(table, values={"harrow.work.dir": str(tmp_path), **values})
        stock.write(table, changes=[put(f"{n:04}", "d:v", 1) for n in range(3000)])
        hbase.harrow("plugin", "add", table, ONCE)
        return hbase.harrow.given("run", table, "sum", "--format", "json", "--stats")

    return create


def test_a_worker_contains_its_plugin(hbase, table, pool, tmp_path):
    run = pool(worker_timeout_ms=1500, worker_memory_mb=64, workers=1)
    for fault, cause in {"crash": "crashed", "loop": "was silent", "leak": "reached its m"}.items():
        message = run.error(f"--param=fault={fault}", "--param=at=0001")
        assert f"plugin 'times1': its worker {cause}" in message
        assert hbase.harrow.query(f"SELECT sum(v) FROM {table}").paths == {FAST}
        assert run("--param=fault=print", "--param=at=0001").rows == [(3000,)]
    wait_for(lambda: len(hbase.workers(tmp_path)) == 1)


@pytest.mark.parametrize("how", ["deadline", "interrupt"])
def test_giving_up_ends_a_running_handler(hbase, pool, tmp_path, how):
    run = pool(worker_timeout_ms=600_000)
    run()
    [worker] = hbase.workers(tmp_path)
    process = run.start("--param=fault=loop", "--timeout", 5 if how == "deadline" else 600)
    if how == "interrupt":
        wait_for(lambda: "nanosleep" in read_proc(worker, "wchan"))
        process.send_signal(signal.SIGINT)
    outcome = finish(process)
    if how == "deadline":
        assert (outcome.status, outcome.stats["client_calls"]) == (1, 1)
    wait_for(lambda: not alive(worker))
    assert run().rows == [(3000,)]


def test_with_no_worker_or_no_shim_the_client_runs_it(hbase, stock, table, pool, tmp_path):
    run = pool()
    stock.alter(table, values={"harrow.work.dir": str(tmp_path / "absent")})
    outcome = run()
    assert (outcome.rows, outcome.paths) == ([(3000,)], {"client"})
    assert "a worker cannot start" in outcome.err
    assert "plugin 'times1': a worker cannot start" in hbase.harrow("doctor", table).out
    hbase.harrow("detach", table)
    assert run().rows == [(3000,)]
    assert "run `harrow attach" in hbase.harrow.error("plugin", "add", table, ONCE)


def test_readers_run_plugins_and_only_administrators_change_them(hbase, stock, table):
    hbase.create(table)
    stock.write(table, changes=[put("a", "d:v", 1), put("b", "d:v", 2, reader="partial")])
    hbase.harrow("plugin", "add", table, ONCE)
    stock.grant(table, name="reader")
    wait_for(lambda: stock.scan(table, user="reader"))
    for user, total in {"reader": 3, "partial": 2, "stranger": 0}.items():
        assert hbase.harrow.given("--user", user).rows("run", table, "sum") == [(total,)]
    reader = hbase.harrow.given("--user", "reader", "plugin")
    assert "Insufficient permissions" in reader.error("add", table, TWICE, "--name", "times1")
    assert "Insufficient permissions" in reader.error("remove", table, "times1")


def test_a_new_project_builds_against_an_installed_copy(hbase, table, tmp_path):
    def run(*command):
        subprocess.run(command, cwd=tmp_path, check=True, stdout=subprocess.DEVNULL)

    run("cmake", "--install", BUILD, "--prefix", tmp_path / "the prefix")
    run(tmp_path / "the prefix/bin/harrow", "plugin", "new", "sizes")
    assert str(ROOT) not in (tmp_path / "sizes/CMakeLists.txt").read_text()
    manual = (ROOT / "docs/plugins.md").read_text()
    with open(tmp_path / "sizes/sizes.cc", "a") as source:
        source.write(manual.split("```cpp")[1].split("```")[0])
    run("cmake", "-S", "sizes", "-B", "sizes/build")
    run("cmake", "--build", "sizes/build")
    for harrow in (Harrow("--store", tmp_path / "store"), hbase.harrow):
        harrow("load", table, "-", input="a,b\n1,22\n333,\n")
        harrow("attach", table)
        harrow("plugin", "add", table, tmp_path / "sizes/build/sizes.so")
        assert harrow.rows("run", table, "sizes") == [("d:a", 2, 4), ("d:b", 1, 2)]
        assert harrow.rows("run", table, "longest", "--param", "column=d:a") == [(3,)]


def test_the_jars_glibc_serves_only_where_the_servers_is_older(hbase, table, tmp_path):
    hbase.create(table, values={"harrow.work.dir": str(tmp_path)})
    hbase.harrow("put", table, "a", "d:v", 3)
    hbase.harrow("plugin", "add", table, PLUGINS / "times2.so")
    assert hbase.harrow.rows("run", table, "sum", "--path", FAST) == [(6,)]
    [worker] = hbase.workers(tmp_path)
    old = os.environ.get("SERVER_JAVA", "").endswith("old-linux.sh")
    assert ("/libc-2.28.so" in read_proc(hbase.pid(hbase.server_of(table)), "maps")) == old
    assert bool(re.search(rf"{tmp_path}/\S+/libc\.so", read_proc(worker, "maps"))) == old
    assert list(tmp_path.iterdir()) == []
