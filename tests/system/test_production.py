"""A cluster with HBase's own numbers of handlers and its own queues, under load."""

import random
import signal
from contextlib import ExitStack

import pytest

from harness import wait_for
from harness.cluster import FAST, RIGHTS, SERVERS, running
from harness.command import finish
from harness.indexes import index_tables, verify
from harness.plugins import EXAMPLES, PLUGINS
from harness.stock import StockError, put

pytestmark = [pytest.mark.long, pytest.mark.deployment]
SECURED = {f"hbase.coprocessor.{it}.classes": RIGHTS for it in ("master", "region", "regionserver")}
SETTINGS = SECURED | {
    "hbase.security.authorization": "true",
    "hbase.security.exec.permission.checks": "true",
    "hbase.block.data.cachecompressed": "true",
    "hbase.quota.enabled": "true",
    "hbase.quota.refresh.period": "500",
    "hbase.regionserver.quotas.fs.utilization.chore.delay": "500",
    "hbase.regionserver.quotas.fs.utilization.chore.period": "500",
    "hbase.regionserver.quotas.region.size.reporting.chore.delay": "500",
    "hbase.regionserver.quotas.region.size.reporting.chore.period": "500",
    "hbase.master.quotas.observer.chore.delay": "500",
    "hbase.master.quotas.observer.chore.period": "500",
    "hbase.regionserver.quotas.policy.refresher.chore.delay": "500",
    "hbase.regionserver.quotas.policy.refresher.chore.period": "500",
    "hbase.balancer.period": "86400000",
}


@pytest.fixture(scope="module")
def usual():
    with running("usual", SETTINGS) as hbase:
        wait_for(lambda: hbase.stock.succeeds("grant", "hbase:meta", name="nobody"))
        yield hbase


def audit_beside_meta(hbase, table):
    """Eight writers, whose audit table and its index are on the server of hbase:meta."""
    harrow, stock = hbase.harrow, hbase.stock
    audit = f"{table}_audit"
    hbase.create(table, splits=["3", "6"])
    hbase.create(audit)
    harrow("plugin", "add", table, EXAMPLES / "audit.so")
    harrow("index", "create", audit, "d:put d:v")
    port = int(stock.regions("hbase:meta")[0]["server"].split(":")[1])
    for name in (audit, *index_tables(stock, audit)):
        stock.move(name, row="", number=port)
    changes = [put(f"{n}-", "d:v", n) for n in range(8)]
    failures = stock.repeat(table, changes=changes, number=100, to=100)
    assert verify(harrow, audit, "d:put d:v")[2] == 0
    assert harrow.rows("count", table) == [(800, 800)]
    assert "CallTimeoutException" not in "".join(hbase.log(name) for name in SERVERS)
    return failures


def test_triggers_that_write_to_an_indexed_table(usual, table):
    assert audit_beside_meta(usual, table) < 80


def test_the_same_with_queues_for_each_kind_of_call():
    ratios = {"read": 0.7, "scan": 0.5}
    settings = {f"hbase.ipc.server.callqueue.{it}.ratio": ratio for it, ratio in ratios.items()}
    with running("queues", settings) as hbase:
        assert audit_beside_meta(hbase, "t") < 800


def test_with_one_handler_to_a_queue_they_fail_and_hold_up_nothing():
    with running("queues", {"hbase.ipc.server.callqueue.handler.factor": 1}) as hbase:
        with pytest.raises(StockError, match="give each call queue three handlers"):
            audit_beside_meta(hbase, "t")
        hbase.harrow("put", "t_audit", "a", "d:put d:v", 1)
        assert "CallTimeoutException" not in "".join(hbase.log(name) for name in SERVERS)


@pytest.mark.parametrize("other", ["b", "z"], ids=["one-region", "two-regions"])
def test_triggers_that_write_to_each_others_locked_rows(usual, table, other):
    usual.create(table, splits=["m"])
    usual.harrow("plugin", "add", table, PLUGINS / "triggers.so")
    changes = [
        put(row, "d:do", f"put {table} {target} d 1", type="Increment")
        for row, target in (("a", other), (other, "a"))
    ]
    usual.stock.repeat(table, changes=changes, number=100, to=1000)
    assert usual.harrow.sql(f"SELECT to_long(d:n) FROM {table}") == [(100,), (100,)]
    assert "Timed out waiting for lock" not in "".join(usual.log(name) for name in SERVERS)


def test_a_delete_waits_for_memory(usual, table, tmp_path):
    """Its markers come to 3 GB, and the server has 1."""
    usual.create(table, {"d": {"DATA_BLOCK_ENCODING": "FAST_DIFF"}})
    with open(tmp_path / "rows.csv", "w") as file:
        print("k", *(f"c{n}" for n in range(19)), sep=",", file=file)
        for n in range(120_000):
            print(f"{n:06}".ljust(1200, "k"), *"1" * 19, sep=",", file=file)
    usual.harrow("load", table, tmp_path / "rows.csv", "--key=k")
    outcome = usual.harrow.attempt("purge", table, "--yes", "--format=json", "--stats")
    # So many markers may well split the region, and a page that runs again leaves no count.
    ran_again = "had to run again" in outcome.err and outcome.stats["retries"] > 0
    assert outcome.rows == [(None, None) if ran_again else (120_000, 2_400_000)]
    assert usual.harrow.rows("count", table) == [(0, 0)]
    usual.assert_unharmed()


def test_a_delete_meets_the_quotas(usual, table):
    stock = usual.stock
    usual.create(table)
    stock.write(table, changes=[put(f"{n:03}", "d:v", "x" * 100) for n in range(600)])
    stock.grant(table, name="slow", list=["READ", "WRITE", "EXEC"])
    stock.throttleWrites(name="slow", number=50)
    slow = usual.harrow.given("--user=slow", "--format=json", "--stats")
    many = [put(f"x{n}", "d:v", "", type="DeleteColumn") for n in range(200)]
    wait_for(lambda: not stock.succeeds("writeOnce", table, user="slow", changes=many))
    outcome = slow("purge", table, "--stop=200", "--yes")
    assert (outcome.rows, outcome.stats["paths"][FAST] > 1) == ([(200, 200)], True)

    stock.flush(table)
    stock.limitSpace(table, number=1)
    wait_for(lambda: not stock.succeeds("writeOnce", table, changes=many))
    assert "space quota" in usual.harrow.error("purge", table, "--yes")
    assert usual.harrow.rows("count", table) == [(400, 400)]


@pytest.fixture
def crowd(usual, table):
    """Starts scans that would each take twenty minutes."""
    usual.create(table, splits=[f"{n}" for n in range(1, 10)])
    for region in usual.stock.regions(table):
        usual.stock.move(table, row=region["start"], number=usual.port + 20)
    usual.harrow(
        "load", table, "-", "--key=k", input="k\n" + "".join(f"{n}\n" for n in range(500_000))
    )
    usual.harrow("plugin", "add", table, PLUGINS / "times1.so")
    with ExitStack() as scans:

        def start(count):
            for _ in range(count):
                scan = scans.enter_context(
                    usual.harrow.start("run", table, "sum", "--param=fault=slow")
                )
                scans.callback(scan.send_signal, signal.SIGKILL)
            wait_for(lambda: usual.metrics("server0").get("BusyRefusals", 0) > refusals + 500)

        refusals = usual.metrics("server0").get("BusyRefusals", 0)
        yield start


def test_a_short_query_gets_past_long_ones(usual, table, crowd):
    crowd(30)
    outcomes = [usual.harrow.query(f"SELECT k FROM {table} WHERE rowkey = '7'") for _ in range(20)]
    assert all((it.rows, it.paths) == ([(7,)], {FAST}) for it in outcomes)
    assert sum(it.stats["retries"] for it in outcomes) < 40


def test_users_share_the_workers(usual, table, crowd):
    usual.stock.grant(table, name="other", list=["READ", "EXEC"])
    crowd(30)
    run = ("run", table, "sum", "--param=fault=slow", "--start=700", "--stop=701", "--stats")
    stats = usual.harrow.given("--user=other")(*run).stats
    assert stats["retries"] <= 2 * stats["paths"][FAST]


def test_a_reader_who_may_not_call_the_shim_scans(usual, table):
    harrow = usual.harrow
    usual.create(table)
    harrow("load", table, "-", "--key=k", input="k,v\na,1\nb,2\n")
    harrow("index", "create", table, "d:v")
    usual.stock.grant(table, name="reader")
    wait_for(lambda: usual.stock.succeeds("scan", table, user="reader"))
    reader = harrow.given("--user=reader")
    outcome = reader.query(f"SELECT sum(d:v) FROM {table} WHERE d:v = '2'")
    assert (outcome.rows, outcome.paths, "EXEC" in outcome.err) == ([(2,)], {"client"}, True)
    assert reader.rows("walk", table, "a", "--family=d", "--hops=1", "--count") == [(2,)]


def test_blocks_that_are_cached_compressed(usual, table):
    """Some of these shrink by just as much as the codec adds, so their size does not tell."""
    rng = random.Random(1)
    usual.create(table, {"d": {"COMPRESSION": "GZ", "BLOCKSIZE": "1024"}})
    values = [rng.randbytes(1500).decode("latin-1") + "x" * (n % 200) for n in range(2000)]
    usual.stock.write(table, changes=[put(f"{n:04}", "d:v", it) for n, it in enumerate(values)])
    usual.stock.flush(table)
    usual.stock.succeeds("scan", table, number=1)
    sql = f"SELECT sum(octet_length(d:v)) FROM {table}"
    assert usual.harrow.sql(sql, f"--path={FAST}") == [(sum(map(len, values)),)]


def test_a_query_outlasts_a_server_that_dies(usual, table):
    """HBase takes its usual 90 s to find that it is dead."""
    usual.create(table)
    usual.stock.write(table, changes=[put("a", "d:v", 1)])
    victim = next(it for it in SERVERS if it != usual.server_of("hbase:meta"))
    usual.stock.move(table, row="", number=usual.port + 20 + SERVERS.index(victim))
    usual.assert_unharmed()
    usual.kill(victim)
    assert finish(usual.harrow.start_query(f"SELECT sum(v) FROM {table}")).rows == [(1,)]
    usual.script("start")
