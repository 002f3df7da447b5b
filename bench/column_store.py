"""column_store.py WHERE ROUNDS: the table of chunks on HBase, against DuckDB's own copy of it.

docs/benchmarks.md has the method.
"""

import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import duckdb
import pyarrow as pa

HEADLINE = """SELECT location, count(*), sum(chunksize) FROM file
              WHERE location IN ('Qiniu','Qiniu2','Jinshan','none{}') GROUP BY 1 ORDER BY 1"""
QUERIES = {
    "headline": HEADLINE,
    "joined": """SELECT firm, count(*), sum(chunksize) FROM file JOIN 'PLACES' ON location = place
                 WHERE place <> 'none{}' GROUP BY 1 ORDER BY 1""",
    "distinct": "SELECT count(DISTINCT chunksize) FROM file",
    "median": "SELECT median(chunksize) FROM file",
    "top 10": "SELECT chunksize, count(*) FROM file GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10",
}
EXPORT = "SELECT location, chunksize, name FROM file"
WAYS = {"harrow": [], "--no-cache": ["--no-cache"]}
SERIAL = itertools.count()


def harrow(sql: str, form: str, out: Path, *options: str) -> None:
    command = ["build/bin/harrow", "--hbase", sys.argv[1], "--path=blocks", f"--format={form}"]
    # It writes over the last round's file, since a virtual machine is slow to find fresh pages.
    out.touch()
    with out.open("r+b") as file:
        subprocess.run([*command, *options, "sql", sql], stdout=file, check=True)
        file.truncate(os.lseek(file.fileno(), 0, os.SEEK_CUR))


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.monotonic()
    work(*arguments)
    return time.monotonic() - start


def fingerprint(db: duckdb.DuckDBPyConnection, source: str) -> object:
    sql = f"SELECT count(*), sum(hash(location, chunksize::BIGINT, name)) FROM {source}"
    return db.execute(sql).fetchall()


def race(db: duckdb.DuckDBPyConnection, out: Path) -> dict[tuple[str, str], float]:
    """One round, with each answer checked."""
    times = {}
    places = out.with_name("places.csv")
    places.write_text("place,firm\nQiniu,Qiniu\nQiniu2,Qiniu\nJinshan,Kingsoft\n")
    for name, form in QUERIES.items():
        sql = form.replace("PLACES", str(places))
        start = time.monotonic()
        rows = db.execute(sql.format(next(SERIAL))).fetchall()
        times[name, "DuckDB"] = time.monotonic() - start
        theirs = [",".join(str(it).removesuffix(".0") for it in row) for row in rows]
        for way, options in WAYS.items():
            times[name, way] = seconds(harrow, sql.format(next(SERIAL)), "csv", out, *options)
            assert out.read_text().splitlines()[1:] == theirs, name
    for form, (way, options) in itertools.product(("csv", "arrow"), WAYS.items()):
        out = out.with_name(form)
        times[form, way] = seconds(harrow, EXPORT, form, out, *options)
        if form == "csv":
            db.read_csv(out).to_view("exported")
        else:
            db.register("streamed", pa.ipc.open_stream(out))
        assert fingerprint(db, "exported" if form == "csv" else "streamed") == fingerprint(
            db, "file"
        )
    return times


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "out")
        harrow(EXPORT, "csv", out, "--no-cache")
        with duckdb.connect(f"{folder}/duck") as db:
            db.execute("SET enable_progress_bar = false")
            db.read_csv(out).to_table("file")
            db.execute("CHECKPOINT")
            _, *rounds = [race(db, out) for _ in range(int(sys.argv[2]) + 1)]
    print("\nagainst a column store")
    for name, way in rounds[0]:
        times = [it[name, way] for it in rounds]
        median = statistics.median(times)
        print(f"  {name:9} {way:11} {median:8.4f} s ({min(times):.4f} to {max(times):.4f})")


main()
