"""On HBase, a table has all its old rows or all the new ones, and no change loses another."""

import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import wait_for
from harness.cluster import coprocessors
from harness.command import finish
from harness.indexes import look_up
from harness.plugins import EXAMPLES, PLUGINS
from harness.stock import put

ROWS = 9000  # Three batches.


@pytest.fixture
def rows(tmp_path):
    (tmp_path / "rows.csv").write_text("k,v\n" + "".join(f"{n:05},1\n" for n in range(ROWS)))
    return tmp_path / "rows.csv"


def stop_in_second_batch(faults, process):
    faults.wait_until_used("hold-write")
    faults.arm("hold-write")
    faults.release()
    faults.wait_until_used("hold-write")
    process.send_signal(signal.SIGKILL)
    finish(process)
    faults.release()


def old_snapshots(stock, table):
    return [name for name in stock.snapshots() if name == f"harrow-old.default.{table}"]


@pytest.mark.parametrize("attached", [True, False])
def test_a_killed_replacement_is_never_read_and_can_be_undone(
    hbase, stock, table, faults, rows, attached
):
    harrow = hbase.harrow
    if attached:
        faults.create(hbase, table, splits=["5"])
    else:
        values = coprocessors("FaultObserver") | {"faults.dir": str(faults.folder)}
        stock.create(table, families={"d": {}}, list=["5"], values=values)
    harrow("load", table, "-", "--key=k", input="k,v\na,5\nb,6\n")
    stock.grant(table, name="reader")
    reader = harrow.given("--user=reader")
    sql = f"SELECT sum(d:v) FROM {table}"
    replace = ("load", table, rows, "--key=k", "--replace", "--yes")
    faults.arm("hold-write")
    stop_in_second_batch(faults, harrow.start(*replace))

    assert 0 < len(stock.scan(table)) < 2 * ROWS
    for user in (harrow, reader):
        for command in (("sql", sql), ("sql", sql, "--path=client"), ("get", table, "00001")):
            assert "is not whole" in user.error(*command)
    assert "is not whole" in harrow.error("load", table, rows, "--key=k", "--append")

    if attached:
        assert "no such" in harrow.error("load", table, "missing", "--replace", "--yes").lower()
        assert reader.sql(sql) == [(11,)]
    harrow(*replace)
    assert reader.sql(sql) == [(ROWS,)]
    assert (len(stock.regions(table)), old_snapshots(stock, table)) == (2, [])


def test_a_replacement_that_fails_leaves_the_old_rows(hbase, stock, table):
    harrow = hbase.harrow
    hbase.create(table)
    harrow("load", table, "-", "--key=k", input="k,v\na,5\n")
    harrow("plugin", "add", table, PLUGINS / "triggers.so")
    harrow("index", "create", table, "d:v")
    replace = harrow.given("load", table, "-", "--key=k", "--replace", "--yes")
    assert "the table is as it was" in replace.error(input="k,v,do\nb,x,crash\n")
    assert look_up(harrow, f"SELECT k FROM {table} WHERE v = 5") == [("a",)]

    stock.disable(table)  # As one that is killed at its first step leaves it.
    assert "rejected row 'c'" in replace.error(input="k,v\nb,x\nc,bad\n")
    assert look_up(harrow, f"SELECT k FROM {table} WHERE v IN ('5', 'x')") == [("b",)]


def test_a_scan_that_began_before_a_replacement_reads_no_part(hbase, stock, table, faults, rows):
    faults.create(hbase, table)
    hbase.harrow("load", table, rows, "--key=k")
    scan = hbase.harrow.start("scan", table, "--format=csv", "--page-rows=100")
    scan.stdout.read(1)  # It stops when its pipe is full.
    faults.arm("hold-write")
    replacing = hbase.harrow.start("load", table, rows, "--key=k", "--replace", "--yes")
    faults.wait_until_used("hold-write")
    assert "is not whole" in finish(scan).err
    faults.release()
    assert finish(replacing).status == 0


def test_a_copy_keeps_the_grants_and_takes_the_new_layout(hbase, stock, store, table):
    hbase.create(table, {"old": {}}, splits=["x"])
    stock.write(table, changes=[put("a", "old:v", 5)])
    stock.grant(table, name="reader")
    store("create", table, "d", "--split=b", "--split=c", "--split=d")
    store("put", table, "a", "d:v", 7)
    copy = store.given("copy", table, "--to", hbase.harrow.options[1], "--replace", "--yes")
    assert "nothing was changed" in copy.error("--jar=/no/such.jar")
    assert stock.get(table, row="a") == "5"
    copy()
    assert hbase.harrow.given("--user=reader").sql(f"SELECT v FROM {table}") == [("7",)]
    assert [region["start"] for region in stock.regions(table)] == ["", "b", "c", "d"]


@pytest.mark.parametrize("user", [None, "steward"])
def test_changes_at_once_all_stand(hbase, stock, table, user):
    """The steward may alter the table, but cannot take the lock in the catalog."""
    harrow = hbase.harrow
    hbase.create(table)
    harrow("plugin", "add", table, EXAMPLES / "validate_size.so")
    switcher = harrow.given(f"--user={user}") if user else harrow
    stock.grant(table, name="steward", list=["READ", "CREATE"])
    wait_for(lambda: switcher.attempt("trigger", "disable", table).status == 0)
    for turn, verb in enumerate(("enable", "disable", "enable")):
        declare = ("sql", f"DECLARE TABLE {table} (n{turn} integer FROM d:n)")
        with ThreadPoolExecutor() as pool:
            jobs = [pool.submit(switcher, "trigger", verb, table), pool.submit(harrow, *declare)]
            for job in jobs:
                job.result()
        assert harrow.rows("trigger", "list", table)[0][2] == f"{verb}d"
        assert f"n{turn}" in harrow("describe", table).out
