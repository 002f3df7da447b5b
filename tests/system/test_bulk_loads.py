"""Large writes to HBase: as HFiles where that leaves the table as puts would."""

import os

import pytest

from harness import wait_for
from harness.bulk import AS_FILES, PADDING, ROWS, assert_loaded, large_csv, load
from harness.cluster import FAST, SHIM, coprocessors
from harness.command import finish
from harness.indexes import look_up, verify
from harness.plugins import EXAMPLES
from harness.stock import put

needs_files = pytest.mark.skipif(
    "KERBEROS" in os.environ and not os.environ.get("HDFS"),
    reason="on a local disk under Kerberos, loads go as puts",
)


def loaded_files(hbase, table, family="d"):
    namespace, _, name = table.rpartition(":")
    files = hbase.dir.glob(f"hbase/data/{namespace or 'default'}/{name}/*/{family}/*")
    return [it for it in files if "_SeqId_" in it.name]


def unfinished_files(hbase, table):
    return [it for it in hbase.dir.glob(f"hbase/data/default/{table}/*/.tmp/*") if it.is_file()]


@pytest.fixture
def on_disk(hbase):
    if hbase.env.get("HDFS"):
        pytest.skip("it looks at the cluster's files")


@pytest.fixture
def held(hbase, faults, table, tmp_path):
    """Starts a load, and holds it once some of its rows are in a file."""

    def start(**values):
        families = {"d": {"VERSIONS": "5"}}
        faults.create(hbase, table, values, observer="ReplyObserver", families=families)
        (tmp_path / "rows.csv").write_text(large_csv())
        faults.arm("hold-upload")
        process = hbase.harrow.start("load", table, tmp_path / "rows.csv", "--key=k")
        faults.wait_until_used("hold-upload")
        return process

    return start


@needs_files
def test_files_leave_what_puts_do(hbase, stock, table, on_disk):
    family = {"COMPRESSION": "GZ", "DATA_BLOCK_ENCODING": "FAST_DIFF", "BLOOMFILTER": "ROWCOL"}
    by_puts = f"{table}_puts"
    text = large_csv().replace("r000007,7,", "r000007,,")
    for name, values in ((table, {}), (by_puts, {"harrow.bulk.loads": "false"})):
        hbase.create(name, {"d": family}, ["r008000", "r016000"], values)
        old = [put("r000007", "d:v", "cleared"), put("r000008", "d:v", "replaced")]
        stock.write(name, changes=[*old, put("r000008", "d:other", "kept")])
        said = hbase.harrow("load", name, "-", "--key=k", "--append", input=text).err
        assert (AS_FILES if name == table else "as puts, because harrow.bulk.loads is off") in said
        stock.write(name, changes=[put("r000009", "d:v", "later")])

    def cells(name):
        return [(row, qualifier, value) for row, _, qualifier, _, value in stock.scan(name)]

    assert cells(table) == cells(by_puts)
    assert hbase.harrow.scan(table) == stock.scan(table)
    files = loaded_files(hbase, table)
    assert (len(files), loaded_files(hbase, by_puts), unfinished_files(hbase, table)) == (3, [], [])
    for content in (it.read_bytes() for it in files):
        # Encoded blocks, a Bloom filter, and compression.
        assert (b"DATABLKE" in content, b"BLMFBLK2" in content) == (True, True)
        assert content.count(PADDING.encode()) == 0


def test_a_small_load_goes_as_puts_with_no_word(hbase, table, on_disk):
    hbase.create(table)
    assert "written" not in hbase.harrow("load", table, "-", "--key=k", input=large_csv(9)).err
    assert loaded_files(hbase, table) == []


@pytest.mark.parametrize(
    ("family", "observers", "reason"),
    [
        ({"REPLICATION_SCOPE": "1"}, [], "family d is replicated"),
        ({"IS_MOB": "true"}, [], "family d holds MOBs"),
        ({}, ["FaultObserver"], "the observer FaultObserver must see each write"),
    ],
)
def test_puts_where_files_would_differ(hbase, table, tmp_path, family, observers, reason):
    hbase.create(table, {"d": family}, values={"faults.dir": str(tmp_path)}, observers=observers)
    assert f"written as puts, because {reason}" in load(hbase.harrow, table)
    assert_loaded(hbase.harrow, table)


def test_a_trigger_sees_every_row(hbase, table):
    hbase.create(table)
    hbase.harrow("plugin", "add", table, EXAMPLES / "validate_size.so")
    text = large_csv().replace("k,v", "k,chunksize").replace("r000007,7,", "r000007,-7,")
    said = hbase.harrow.error("load", table, "-", "--key=k", input=text)
    assert "because the table has a trigger" in said
    assert "rejected row 'r000007'" in said
    assert hbase.harrow.sql(f"SELECT count(*) FROM {table}") == [(ROWS - 1,)]


def test_the_callers_rights_decide(hbase, stock, table):
    hbase.create(table)
    load(hbase.harrow, table)
    for user, rights in (("reader", []), ("writer", ["WRITE"]), ("maker", ["CREATE"])):
        stock.grant(table, name=user, list=["READ", *rights])
        wait_for(lambda user=user: stock.succeeds("get", table, row="r000001", user=user))
    insert = f"INSERT INTO {table} SELECT k, v + 1, pad FROM {table}"
    for user in ("reader", "maker"):
        assert "permissions" in hbase.harrow.given("--user", user).error("sql", insert)
    assert_loaded(hbase.harrow, table)
    said = hbase.harrow.given("--user", "writer")("sql", insert).err
    assert "as puts, because a bulk load takes the right C" in said
    assert_loaded(hbase.harrow, table, shift=1)


@needs_files
def test_an_index_is_built_from_files_and_kept_by_a_load(hbase, stock, table):
    harrow = hbase.harrow
    stock.create(table, families={"d": {}})
    load(harrow, table)
    stock.alter(table, values=coprocessors(SHIM))
    server = hbase.server_of(table)
    before = hbase.metrics(server).get("RowsRead", 0)
    assert "as HFiles" in harrow("index", "create", table, "d:v").err
    if FAST == "blocks":  # Only then does a worker list the rows, and only its rows are counted.
        wait_for(lambda: hbase.metrics(server).get("RowsRead", 0) >= before + ROWS)
    assert look_up(harrow, f"SELECT rowkey FROM {table} WHERE d:v = '7'") == [("r000007",)]
    assert AS_FILES in load(harrow, table, "--append", shift=10 * ROWS)
    assert verify(harrow, table, "d:v")[2] == 0
    for value, rows in ((7, []), (10 * ROWS + 7, [("r000007",)])):
        assert look_up(harrow, f"SELECT rowkey FROM {table} WHERE d:v = '{value}'") == rows


@pytest.mark.parametrize("change", ["split", "move"])
@needs_files
def test_a_region_changes_in_mid_load(hbase, stock, faults, table, held, change):
    process = held()
    getattr(stock, change)(table, row="r012000")
    faults.release()
    outcome = finish(process)
    assert (outcome.status, AS_FILES in outcome.err) == (0, True), outcome
    assert_loaded(hbase.harrow, table)


@needs_files
def test_a_file_that_is_sent_again_adds_no_version(hbase, faults, table, held):
    process = held()
    faults.arm("lose-load")
    faults.release()
    assert AS_FILES in finish(process).err
    faults.wait_until_used("lose-load")
    assert_loaded(hbase.harrow, table)
    assert hbase.harrow.sql(f"SELECT count(*) FROM versions({table})") == [(3 * ROWS,)]


@needs_files
def test_a_killed_client_leaves_no_file(hbase, faults, table, held, on_disk):
    process = held(**{"harrow.upload.timeout.ms": "1000"})
    assert unfinished_files(hbase, table) != []
    process.kill()
    finish(process)
    faults.release()
    wait_for(lambda: unfinished_files(hbase, table) == [])
    assert hbase.harrow.scan(table) == []


@needs_files
def test_edges_copies_and_inserts(hbase, stock, store, table):
    harrow = hbase.harrow
    hbase.create(table, {"e": {}})
    edges = "".join(f"{n:0100},{n + 1:0100}\n" for n in range(ROWS))
    assert (
        AS_FILES
        in harrow(
            "load-edges", table, "-", "--from-column=a", "--to-column=b", input="a,b\n" + edges
        ).err
    )
    found = harrow.rows("walk", table, f"{5:0100}", "--hops=3", "--find=ends")
    assert found == [(f"{8:0100}", 3)]

    copied, inserted = f"{table}_copy", f"{table}_inserted"
    load(store, copied)
    assert AS_FILES in store("copy", copied, "--to", harrow.options[1]).err
    assert stock.scan(copied) == store.scan(copied)

    hbase.create(inserted)
    insert = f"INSERT INTO {inserted} (rowkey, d:v, d:pad) SELECT k, v, pad FROM {copied}"
    assert AS_FILES in harrow("sql", insert).err
    assert_loaded(harrow, inserted)


@pytest.mark.long
@pytest.mark.slow
def test_a_new_table_is_split_to_fit(hbase, stock, table):
    hbase.harrow("load", table, "-", "--key=k", input=large_csv(10 * ROWS))
    assert len(stock.regions(table)) == 3
    assert hbase.harrow.sql(f"SELECT count(*) FROM {table}") == [(10 * ROWS,)]
