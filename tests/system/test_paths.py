"""Tables that the stock client wrote, and which path reads them."""

import random
from collections import Counter

import pytest

from harness.cluster import FAST, VERSION, needs_blocks, read_proc
from harness.stock import put

SEED_QUERY = (
    "SELECT info:location, count(*), sum(info:chunksize) FROM {}"
    " WHERE info:location IN ('Qiniu','Qiniu2','Jinshan') GROUP BY 1"
)


def test_the_main_job(hbase, stock, table):
    rng = random.Random(1)
    rows = {}
    stock.create(table, families={"info": {}}, list=["4", "a"])
    hbase.harrow("attach", table)
    for flushed in (True, True, False):
        batch = {
            f"{rng.randrange(4096):03x}": (
                rng.choice(["Qiniu", "Qiniu2", "Jinshan", "Aliyun"]),
                rng.randrange(4 << 20),
            )
            for _ in range(2000)
        }
        changes = [put(key, "info:location", row[0]) for key, row in batch.items()]
        changes += [put(key, "info:chunksize", row[1]) for key, row in batch.items()]
        stock.write(table, changes=changes)
        rows |= batch
        if flushed:
            stock.flush(table)
    counts = Counter(place for place, _ in rows.values())
    expected = [
        (place, counts[place], sum(size for at, size in rows.values() if at == place))
        for place in ("Jinshan", "Qiniu", "Qiniu2")
    ]
    for _ in ("uncached", "cached"):
        outcome = hbase.harrow.query(SEED_QUERY.format(table))
        assert (outcome.rows, outcome.paths) == (expected, {FAST})
        assert outcome.stats["bytes_received"] < 1000
        stock.scan(table, number=1)

    hbase.harrow("detach", table)
    assert "Harrow" not in stock.descriptor(table)
    outcome = hbase.harrow.query(SEED_QUERY.format(table))
    assert (outcome.rows, outcome.paths) == (expected, {"client"})


def test_hbase_opens_the_files_that_harrow_writes(stock, store, tmp_path):
    # Long keys give the index more than one level.
    text = "k,v\n" + "".join(f"{n:03000},{n}\n" for n in range(2000))
    store("load", "t", "-", "--key", "k", input=text)
    store("put", "t", "a", "d:v", "fresh")
    store("delete", "t", "b")
    store("flush", "t")
    files = sorted((tmp_path / "store/hfiles").iterdir())
    assert [b"IDXLEAF2" in file.read_bytes() for file in files] == [True, False]
    for file in files:
        ours = [list(cell[:5]) for cell in store.rows("hfile", "cat", file)]
        assert stock.readFile(path=str(file)) == ours


def test_without_a_shim_the_client_scans_and_says_so(hbase, stock, table):
    stock.create(table, families={"d": {}})
    stock.write(table, changes=[put(row, "d:v", 1) for row in "abc"])
    outcome = hbase.harrow.query(f"SELECT count(*) FROM {table}")
    assert (outcome.rows, outcome.paths) == ([(3,)], {"client"})
    assert f"`harrow attach {table}`" in outcome.err
    assert "no shim" in hbase.harrow.error("sql", f"SELECT count(*) FROM {table}", "--path=blocks")


FALLBACKS = {
    "uses MOB": ("cells", {"families": {"d": {"IS_MOB": "true", "MOB_THRESHOLD": "0"}}}),
    "NEW_VERSION_BEHAVIOR": ("cells", {"families": {"d": {"NEW_VERSION_BEHAVIOR": "true"}}}),
    "the observer MaskingObserver": ("client", {"observers": ["MaskingObserver"]}),
    "a worker cannot start": ("client", {"values": {"harrow.work.dir": "/no/such/folder"}}),
}


@pytest.mark.parametrize("reason", FALLBACKS)
def test_any_other_table_gets_its_answer_and_a_reason(hbase, stock, table, reason):
    path, layout = FALLBACKS[reason]
    hbase.create(table, **layout)
    stock.write(table, changes=[put("a", "d:v", 1), put("b", "d:v", 2), put("secret", "d:v", 40)])
    stock.flush(table)
    sql = f"SELECT sum(v) FROM {table}"
    outcome = hbase.harrow.query(sql)
    assert outcome.rows == [(sum(int(cell[4]) for cell in stock.scan(table)),)]
    assert outcome.paths == {path}
    [finding] = [row for row in hbase.harrow.rows("doctor", table) if row[1] == table]
    assert finding[5] == path
    for text in (outcome.err, hbase.harrow.error("sql", sql, "--path=blocks"), finding[6]):
        assert reason in text or path == FAST


def test_an_observer_can_be_listed_as_safe(hbase, table):
    safe = {"harrow.safe.observers": "MaskingObserver"}
    hbase.create(table, observers=["MaskingObserver"], values=safe)
    assert hbase.harrow.query(f"SELECT count(*) FROM {table}").paths == {FAST}


def test_a_table_in_a_namespace(hbase, stock):
    stock.createNamespace(name="shop")
    hbase.harrow("load", "shop:orders", "-", input="v\n9\n10\n")
    hbase.harrow("attach", "shop:orders")
    outcome = hbase.harrow.query("SELECT max(v) FROM shop:orders")
    assert (outcome.rows, outcome.paths) == ([(10,)], {FAST})


@needs_blocks
def test_more_tags_than_their_dictionary_holds(hbase, stock, table):
    rng = random.Random(2)
    hbase.create(table, {"d": {"DATA_BLOCK_ENCODING": "FAST_DIFF", "COMPRESS_TAGS": "true"}})
    lives = [rng.choice([1, 10**13]) + rng.randrange(100) for _ in range(3000)]
    changes = [put(f"{n:04}", "d:v", n, timestamp=1, ttl=ttl) for n, ttl in enumerate(lives)]
    stock.write(table, changes=changes)
    stock.flush(table)
    expected = stock.scan(table)
    assert 1000 < len(expected) < 2000
    assert hbase.harrow.scan(table, "--path=blocks") == expected


@needs_blocks
def test_a_damaged_file_gives_no_number(hbase, stock, table):
    hbase.create(table, {"d": {"BLOCKSIZE": "1024"}})
    stock.write(table, changes=[put(f"{n:04}", "d:v", 1) for n in range(2000)])
    stock.flush(table)
    [file] = hbase.dir.glob(f"hbase/data/default/{table}/*/d/[!.]*")
    with file.open("r+b") as opened:
        opened.seek(30_000)
        opened.write(b"damage")
    message = hbase.harrow.error("sql", f"SELECT sum(v) FROM {table}")
    assert "damaged" in message
    assert file.name in message


@pytest.mark.memory
def test_memory_does_not_grow_with_the_table(hbase, table, tmp_path):
    hbase.create(table, {"info": {}}, values={"harrow.work.dir": str(tmp_path)})
    text = "".join(f"Qiniu,1,{n:01000}\n" for n in range(120_000))
    hbase.harrow("load", table, "-", input="location,chunksize,name\n" + text)
    timed = hbase.harrow.given(prefix=["/usr/bin/time", "-f", "%M", "-o", tmp_path / "kb"])
    assert timed.sql(SEED_QUERY.format(table), "--path", FAST) == [("Qiniu", 120_000, 120_000)]
    assert int((tmp_path / "kb").read_text()) < 100_000
    [worker] = hbase.workers(tmp_path)
    assert int(read_proc(worker, "status").split("VmHWM:")[1].split()[0]) < 64_000


@pytest.mark.skipif(VERSION >= (2, 5), reason="this HBase has the block path")
def test_an_old_hbase_is_named_as_the_reason(hbase, table):
    hbase.create(table)
    assert "this is 2.4" in hbase.harrow.query(f"SELECT count(*) FROM {table}").err
