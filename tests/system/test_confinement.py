"""On HBase, a plugin is somebody else's code, so it must not run in the caller's own process."""

import signal

import pytest

from harness import wait_for
from harness.cluster import alive, read_proc
from harness.plugins import PLUGINS
from harness.stock import put


@pytest.fixture(scope="module")
def pry(hbase):
    hbase.create("pried")
    hbase.stock.write("pried", changes=[put("a", "d:v", 1)])
    hbase.harrow("plugin", "add", "pried", PLUGINS / "prying.so")
    return hbase.harrow.given("run", "pried", "pry")


def test_it_reaches_no_file_and_no_network(pry, store):
    assert pry.rows("--path=client") == [("load, fold, reduce",)]
    [(said,)] = pry.rows()
    assert (said.startswith("load, fold open"), said.endswith(", reduce")) == (True, True)

    # The user's own store trusts its plugins, which shows that the handler can tell.
    store("create", "t", "d")
    store("put", "t", "a", "d:v", 1)
    store("plugin", "add", "t", PLUGINS / "prying.so")
    assert store.rows("run", "t", "pry")[0][0].count("open socket stat signal environment") == 3


def test_its_faults_are_errors(pry):
    assert "plugin 'prying': it crashed (SIGSEGV)" in pry.error("--param=fault=crash")
    assert "--timeout" in pry.error("--param=fault=loop", "--timeout=2")
    assert "--memory" in pry.error("--param=fault=leak", "--memory=100MB")


def test_it_ends_with_the_command(pry):
    with pry.start("--param=fault=loop") as process:
        child = int(wait_for(lambda: read_proc(process.pid, f"task/{process.pid}/children")))
        wait_for(lambda: "Seccomp:\t2" in read_proc(child, "status"))
        wait_for(lambda: int(read_proc(child, "stat").split()[13]) > 5)  # It is in its loop.
        process.send_signal(signal.SIGKILL)
    wait_for(lambda: not alive(child))
