"""What is particular to the embedded store."""

import os
import random
import shutil
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from decimal import Decimal

import pytest

from harness import HARROW, ROOT
from harness.indexes import look_up

COUNT = "SELECT count(*) FROM t"


@pytest.fixture
def hfile(store, tmp_path):
    store("load", "t", "-", input="v\n" + "".join(f"{n}\n" for n in range(5000)))
    [path] = (tmp_path / "store/hfiles").iterdir()
    return path


def flip(data, at):
    return data[:at] + bytes([data[at] ^ 1]) + data[at:][1:]


DAMAGE = {
    "checksum does not match": lambda data: flip(data, 1000),
    "cut short": lambda data: data[:-100],
    "not an HFile": lambda data: b"id,name\n",
    "HFile version 2": lambda data: flip(data, -1),
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_a_damaged_file_gives_no_number(store, hfile, cause):
    hfile.write_bytes(DAMAGE[cause](hfile.read_bytes()))
    for message in (store.error("sql", COUNT), store.error("hfile", "cat", hfile)):
        assert hfile.name in message
        assert cause in message


def test_damage_anywhere_gives_the_right_answer_or_an_error(store, hfile, tmp_path):
    for n in range(3):
        store("put", "t", f"row{n}", "d:v", 7_000_001 + n)
    sql = "SELECT count(*), sum(v), max(v) FROM t"
    right = store.sql(sql)
    database = tmp_path / "store/harrow.db"
    rng = random.Random(1)
    for path, header in ((database, range(100)), (hfile, range(-4096, -4000))):
        whole = path.read_bytes()
        used = [at for at, byte in enumerate(whole) if byte]
        places = [*header, *rng.sample(used, 60)]
        refused = 0
        for damaged in (*(flip(whole, at) for at in places), whole[:-100], whole[:-4096]):
            path.write_bytes(damaged)
            outcome = store.query(sql)
            refused += outcome.status == 1 and path.name in outcome.err
            assert outcome.status == 1 or outcome.rows == right
        assert refused > 60
        path.write_bytes(whole)
    database.write_bytes(database.read_bytes().replace(b"7000001", b"7000009"))
    assert "harrow.db is damaged" in store.error("sql", sql)


def test_a_missing_file_gives_no_number(store, hfile):
    hfile.unlink()
    assert hfile.name in store.error("sql", COUNT)


def test_a_lost_catalog_costs_no_file(store, hfile, tmp_path):
    (tmp_path / "store/harrow.db").unlink()
    assert "is missing" in store.error("load", "u", "-", input="v\n1\n")
    assert hfile.exists()


def test_a_newer_format_is_refused(store, hfile, tmp_path):
    with closing(sqlite3.connect(tmp_path / "store/harrow.db")) as database:
        database.execute("PRAGMA user_version = 99")
    assert "upgrade Harrow" in store.error("sql", COUNT)


def test_a_store_that_cannot_be_made_is_named(store, tmp_path):
    (tmp_path / "store").write_text("a file")
    assert "/store/hfiles: Not a directory" in store.error("create", "t", "d")


def test_reading_creates_no_store(store, tmp_path):
    assert store.rows("tables") == []
    assert not (tmp_path / "store").exists()


def test_compaction_and_drop_free_the_files(store, hfile):
    store("put", "t", "new", "d:v", 1)
    store("compact", "t")
    assert [it for it in hfile.parent.iterdir() if it == hfile] == []
    assert store.sql(COUNT) == [(5001,)]
    store("drop", "t")
    assert list(hfile.parent.iterdir()) == []


def test_a_series_of_loads_is_compacted(store, hfile):
    store("index", "create", "t", "d:v")
    for n in range(205):
        store("load", "t", "-", "--append", input=f"v\n{-n}\n")
    assert len(list(hfile.parent.iterdir())) < 20
    assert store.sql(COUNT) == [(5205,)]
    assert look_up(store, "SELECT v FROM t WHERE v IN (-1, -204)") == [(-1,), (-204,)]


def test_many_small_files_are_shared_among_the_cores(store):
    for load in range(16):
        rows = "".join(f"{load:02}{n:04},{n:0100}\n" for n in range(4000))
        store("load", "t", "-", "--append", "--key=k", input="k,v\n" + rows)
    outcome = store.query(COUNT)
    assert outcome.rows == [(64_000,)]
    assert outcome.stats["client_calls"] > 2


def test_a_damaged_table_does_not_stop_a_load_of_another(store, hfile):
    for n in range(199):
        store("load", "t", "-", "--append", input=f"v\n{n}\n")
    hfile.write_bytes(b"damaged")
    store("load", "other", "-", input="v\n1\n")
    assert store.sql("SELECT v FROM other") == [(1,)]
    assert hfile.name in store.error("load", "t", "-", "--append", input="v\n1\n")


def test_a_write_with_no_room_changes_nothing(store, hfile):
    cramped = store.given(prefix=["sh", "-c", 'trap "" XFSZ; ulimit -f 40; exec "$@"', "sh"])
    rows = "v\n" + "1\n" * 20_000
    for command, text in (
        (["load", "t", "-", "--append"], rows),
        (["load", "t", "-", "--replace"], rows),
        (["compact", "t"], None),
        (["put", "t", "row", "d:w", "x" * 100_000], None),
    ):
        assert "/store/" in cramped.error(*command, input=text)
        assert store.sql("SELECT count(*), sum(v) FROM t") == [(5000, sum(range(5000)))]
        assert list(hfile.parent.iterdir()) == [hfile]


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_stored_fixture_opens_whole(store, tmp_path, version):
    """tests/stores/README.md says what is in it."""
    shutil.copytree(ROOT / f"tests/stores/format-{version}", tmp_path / "store")
    sql = "SELECT id, name, price, size FROM t"
    rows = [(1, "Müller", Decimal("1.5"), 256), (3, "Leeds", 7, None)]
    for _ in range(2):
        assert store.sql(sql) == rows
        assert store.sql("SELECT value FROM versions(history)") == [("third",), ("second",)]
        if version >= 2:
            assert look_up(store, f"{sql} WHERE name = 'Leeds'") == rows[1:]
        for table in ("t", "history"):
            store("compact", table)


def test_an_old_store_opens_on_a_disk_that_cannot_be_written(store, tmp_path):
    shutil.copytree(ROOT / "tests/stores/format-1", tmp_path / "store")
    unshare = ["unshare", "--mount", "--map-root-user"]
    if subprocess.run([*unshare, "true"]).returncode != 0:
        pytest.skip("this user may not make namespaces")
    script = 'mount --bind -o ro "$1" "$1" && "$0" --store "$1" --format csv count t'
    done = subprocess.run(
        [*unshare, "sh", "-c", script, HARROW, tmp_path / "store"],
        capture_output=True,
        text=True,
    )
    assert done.stdout.splitlines()[1:] == ["{},{}".format(*store.rows("count", "t")[0])]


def test_processes_share_a_store(store, hfile):
    def work(n):
        store("put", "t", f"row{n}", "d:v", 0)
        store(["flush", "compact"][n % 2], "t")
        return store.sql("SELECT sum(v) FROM t")

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(24))) == [[(sum(range(5000)),)]] * 24
    assert store.sql(COUNT) == [(5024,)]


def test_a_large_file_is_cut_for_every_core(store):
    store("load", "t", "-", input="v\n" + "".join(f"{n:0200}\n" for n in range(100_000)))
    outcome = store.query(COUNT)
    assert outcome.rows == [(100_000,)]
    assert outcome.stats["client_calls"] >= min(len(os.sched_getaffinity(0)), 16)


def test_regions_split_as_a_table_grows(store):
    def grow(load):
        rows = "".join(f"{n:04}{load},{n:0100000}\n" for n in range(1600))
        store("load", "t", "-", "--append", "--key=k", "--type=k=text", input="k,v\n" + rows)
        return [name for item, name, *_ in store.rows("describe", "t") if item == "region"]

    assert len(grow(1)) == 1
    _, middle = grow(2)
    assert 600 < int(middle) // 10 < 1000
    assert store.sql(COUNT) == [(3200,)]


def test_a_new_store_is_private(store, hfile, tmp_path):
    paths = [tmp_path / "store", *(tmp_path / "store").rglob("*")]
    assert len(paths) == 5
    assert [path for path in paths if path.stat().st_mode & 0o077] == []


def test_few_cells_wait_in_the_catalog(store, tmp_path):
    """Each reader loads them all, and opens every file."""
    store("load", "t", "-", "--key=k", input="k\n" + "".join(f"{n:05}\n" for n in range(30_000)))
    for n in range(1, 30):
        store("purge", "t", f"--stop={n * 1000:05}")
    with closing(sqlite3.connect(tmp_path / "store/harrow.db")) as database:
        assert database.execute("SELECT count(*) < 1000 FROM cells").fetchone() == (1,)
    assert len(list((tmp_path / "store/hfiles").iterdir())) <= 2
    assert store.sql("SELECT count(*), min(k) FROM t") == [(1000, "29000")]


def test_a_drop_frees_a_full_disk(tmp_path):
    script = """mount -t tmpfs -o size=4m none "$1"; cd "$1"
        (echo n; seq 50000) | "$0" load big -; (echo n; seq 3) | "$0" load small -
        cat /dev/zero >filler || "$0" drop big
        "$0" put small x d:n 4; "$0" sql --format csv "SELECT sum(n) FROM small"
        "$0" tables --format csv"""
    unshare = ["unshare", "--mount", "--map-root-user"]
    if subprocess.run([*unshare, "true"]).returncode != 0:
        pytest.skip("this user may not make a namespace, in which to mount a small disk")
    done = subprocess.run(
        [*unshare, "sh", "-ec", script, HARROW, tmp_path], capture_output=True, text=True
    )
    assert done.stdout.split() == ["sum(n)", "10", "table", "small"], done.stderr
