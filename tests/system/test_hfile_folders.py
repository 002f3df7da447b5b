"""Queries on a folder of HFiles, against a stock scan of the table that they belong to."""

import shutil

import pytest

from harness import wait_for
from harness.command import Harrow
from harness.history import Histories
from harness.stock import put


def folder_of(hbase, table):
    return hbase.dir / "hbase/data/default" / table


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_flushed_table_reads_as_in_hbase(hbase, stock, table, tmp_path, seed):
    histories = Histories(seed)
    histories.begin(hbase, stock, table, 10, tmp_path)
    files = Harrow("--hfiles", folder_of(hbase, table))
    for event in ("flush", "bulk_load", "alter", "bulk_load", "compact", "flush"):
        histories.write()
        histories.flush()
        if event == "compact":
            hbase.harrow("compact", table)
        else:
            getattr(histories, event)()
        cells = stock.scan(table)
        assert files.scan("t") == cells != []
    assert files.sql("SELECT count(*) FROM t") == [(len({cell[0] for cell in cells}),)]
    assert files.rows("tables") == [(table,)]


def test_the_output_of_a_bulk_job_is_a_table(stock, tmp_path):
    for family, name, row, value in ("a11x", "a22y", "b11z"):
        cell = put(row, f"{family}:v", f"\0\0\0{value}", timestamp=5)
        stock.writeFile(path=f"{tmp_path}/out/{family}/{name}", changes=[cell], values={}, number=0)
    (tmp_path / "out/_SUCCESS").touch()
    (tmp_path / "t.sql").write_text("DECLARE TABLE t (n BINARY int FROM a:v)")
    files = Harrow("--hfiles", tmp_path / "out")
    sql = "SELECT sum(n), count(b:v) FROM t"
    assert files.sql(sql, "--schema", tmp_path / "t.sql") == [(ord("x") + ord("y"), 1)]
    assert Harrow("--hfiles", tmp_path / "out/a").sql("SELECT count(v) FROM t") == [(2,)]
    assert "can only be read" in files.error("sql", "DELETE FROM t")
    (tmp_path / "out/a/notes.txt").write_text("hello")
    assert "notes.txt: it has no trailer" in files.error("scan", "t")


def test_a_folder_that_could_mislead_is_refused(hbase, stock, store, table, tmp_path):
    def refusal(folder):
        return Harrow("--hfiles", folder).error("scan", "t")

    hbase.create(table, values={"COMPACTION_ENABLED": "false"})
    stock.write(table, changes=[put(row, "d:v", 1) for row in "az"])
    stock.flush(table)
    shutil.copytree(folder_of(hbase, table), tmp_path / "space/before")
    assert "one of several tables" in refusal(tmp_path / "space")
    [region] = (tmp_path / "space/before").glob("[!.]*")
    shutil.copytree(region, region.with_name("other"))
    assert "regions that overlap" in refusal(region.parent)
    wait_for(lambda: stock.succeeds("split", table, row="m"))
    assert "compact the table" in refusal(folder_of(hbase, table))

    stock.create(f"{table}m", families={"d": {"IS_MOB": "true", "MOB_THRESHOLD": "1"}})
    assert "IS_MOB" in refusal(folder_of(hbase, f"{table}m"))
    store("load", "t", "-", input="v\n1\n")
    for folder in ("store", "store/hfiles"):
        assert "use --store" in refusal(tmp_path / folder)
    assert "No such file" in refusal(tmp_path / "nonesuch")
