"""column_store.py WHERE ROUNDS: the table of chunks on HBase, against DuckDB's own copy of it.

docs/benchmarks.md has the method.
"""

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
              WHERE location IN ('Qiniu','Qiniu2','Jinshan') GROUP BY 1 ORDER BY 1"""
QUERIES = {
    "headline": HEADLINE,
    "distinct": "SELECT count(DISTINCT chunksize) FROM file",
    "median": "SELECT median(chunksize) FROM file",
    "top 10": "SELECT chunksize, count(*) FROM file GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10",
}
EXPORT = "SELECT location, chunksize, name FROM file"


def harrow(sql: str, form: str, out: Path) -> None:
    command = ["build/bin/harrow", "--hbase", sys.argv[1], "--path=blocks", f"--format={form}"]
    with out.open("wb") as file:
        subprocess.run([*command, "sql", sql], stdout=file, check=True)


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.monotonic()
    work(*arguments)
    return time.monotonic() - start


def fingerprint(db: duckdb.DuckDBPyConnection, source: str) -> object:
    sql = f"SELECT count(*), sum(hash(location, chunksize::BIGINT, name)) FROM {source}"
    return db.execute(sql).fetchall()


def race(db: duckdb.DuckDBPyConnection, out: Path) -> dict[str, float]:
    """One round, with each answer checked."""
    times = {}
    for name, sql in QUERIES.items():
        times[name] = seconds(harrow, sql, "csv", out)
        ours = [line.split(",") for line in out.read_text().splitlines()[1:]]
        start = time.monotonic()
        theirs = db.execute(sql).fetchall()
        times[f"DuckDB's {name}"] = time.monotonic() - start
        assert ours == [[str(it).removesuffix(".0") for it in row] for row in theirs], name
    for form in ("csv", "arrow"):
        out.unlink()
        times[form] = seconds(harrow, EXPORT, form, out)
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
        harrow(EXPORT, "csv", out)
        with duckdb.connect(f"{folder}/duck") as db:
            db.execute("SET enable_progress_bar = false")
            db.read_csv(out).to_table("file")
            db.execute("CHECKPOINT")
            _, *rounds = [race(db, out) for _ in range(int(sys.argv[2]) + 1)]
    medians = {name: statistics.median(it[name] for it in rounds) for name in rounds[0]}
    aims = {
        name: medians["headline"] + 2.5 * medians[f"DuckDB's {name}"] for name in list(QUERIES)[1:]
    }
    aims |= {"csv": 8 * medians["headline"], "arrow": 4 * medians["headline"]}
    print("\nagainst a column store")
    for name, median in medians.items():
        times = [it[name] for it in rounds]
        aim = f"  {median / aims[name]:.2f} of its aim" if name in aims else ""
        print(f"  {name:18} {median:8.4f} s ({min(times):.4f} to {max(times):.4f}){aim}")


main()
