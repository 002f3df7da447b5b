"""tpch.py WHERE FOLDER ROUNDS: TPC-H's 22 queries on HBase, against DuckDB's own copy.

FOLDER has the tables as text. For each query it is left a file from which TpchBench runs Phoenix.
docs/benchmarks.md has the method.
"""

import csv
import io
import math
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path

import duckdb

TYPES = {"key": "INTEGER", "decimal": "DECIMAL(15, 2)"}
# The smallest first.
TABLES = {
    words[0]: dict(word.split(":") for word in words[2:])
    for words in map(str.split, Path("bench/tpch.txt").read_text().splitlines()[1:])
}
WAYS = ["DuckDB", "connected", "process"]


def check(fields: list[str], wanted: list[str], number: int) -> None:
    """Exact numbers must be equal, and quotients agree to twelve digits."""
    for ours, theirs in zip(fields, wanted, strict=True):
        quotient = re.fullmatch(r"-?\d+\.\d{7,}", theirs)
        same = math.isclose(float(ours), float(theirs), rel_tol=1e-12) if quotient else False
        assert same or ours in (theirs, theirs.removesuffix(".0")), (number, ours, theirs)


def with_joins(match: re.Match[str]) -> str:
    """Phoenix takes a comma for a cross join. It streams the first table: the largest."""
    left = sorted(match[1].split(", "), key=lambda it: -list(TABLES).index(it.split()[0]))
    pairs = re.findall(r"([\w.]+) = ([a-z][\w.]+)", match.string[match.end() :])

    def has(table: str, column: str) -> bool:
        alias, _, name = column.rpartition(".")
        return name in TABLES[table.split()[0]] and alias in ("", table.split()[-1])

    def conditions(table: str) -> list[str]:
        return [
            f"{a} = {b}"
            for pair in dict.fromkeys(pairs)
            for a, b in (pair, pair[::-1])
            if has(table, b) and any(has(it, a) for it in joined)
        ]

    joined = [left.pop(0)]
    text = f"FROM {joined[0]}"
    while left:
        table = next(it for it in left if conditions(it))
        text += f" JOIN {table} ON {' AND '.join(conditions(table))}"
        left.remove(table)
        joined.append(table)
    return text + " WHERE"


def for_phoenix(sql: str) -> str:
    one = rf"(?:{'|'.join(TABLES)})(?: [a-z]\d)?"
    sql = re.sub(rf"FROM ({one}(?:, {one})+) WHERE", with_joins, sql)
    sql = re.sub(r"(?i)CAST\(('[\d-]+') AS date\)", r"DATE \1", sql)
    sql = re.sub(r"extract\(year FROM (\w+)\)", r"YEAR(\1)", sql)
    sql = re.sub(r"substring\((\w+) FROM 1 FOR 2\)", r"SUBSTR(\1, 1, 2)", sql)
    sql = sql.replace("count(o_orderkey)", "count(o_orderkey) AS c_count")
    sql = re.sub(r"AS c_orders \(.*?\)", "AS c_orders", sql)
    return re.sub(r"\bvalue\b", "worth", sql)


def race(
    db: duckdb.DuckDBPyConnection, client: subprocess.Popen[str], sql: str, number: int
) -> tuple[dict[str, float], str]:
    """One round of one query, with each answer checked. Gives the times and the answer."""
    assert client.stdin
    assert client.stdout
    start = time.monotonic()
    rows = db.execute(sql).fetchall()
    times = {"DuckDB": time.monotonic() - start}
    answer = "".join(",".join(map(str, row)) + "\n" for row in rows)
    wanted = re.split("[,\n]", answer)

    print(sql, file=client.stdin, flush=True)
    values, _, seconds = client.stdout.readline().rpartition(" ")
    check(values.split(","), wanted, number)
    times["connected"] = float(seconds)

    command = ["build/bin/harrow", "--hbase", sys.argv[1], "--format=csv", "--raw-formulas"]
    start = time.monotonic()
    printed = subprocess.check_output([*command, "--path=blocks", "sql", sql], text=True)
    times["process"] = time.monotonic() - start
    _, *lines = csv.reader(io.StringIO(printed))
    check("".join(",".join(line) + "," for line in lines).split(","), wanted, number)
    return times, answer


def main() -> None:
    folder, rounds = Path(sys.argv[2]), int(sys.argv[3])
    command = ["build/bin/bench_query", sys.argv[1]]
    pipe = subprocess.PIPE
    print(f"\nTPC-H\n      {'DuckDB':>8} {'connected':>17} {'whole process':>17}")
    medians = []
    with (
        duckdb.connect(folder / "duck") as db,
        subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as client,
    ):
        db.execute("SET enable_progress_bar = false")
        for name, columns in TABLES.items():
            types = {column: TYPES.get(kind, kind) for column, kind in columns.items()}
            source = f"read_csv('{folder / name}.tbl', delim = '|', header = false, columns = ?)"
            db.execute(f"CREATE TABLE IF NOT EXISTS {name} AS FROM {source}", [types])
        db.execute("CHECKPOINT")
        for number in range(1, 23):
            sql = " ".join(Path(f"build/duckdb/queries/q{number:02}.sql").read_text().split())
            runs = [race(db, client, sql, number) for _ in range(2 + rounds)][2:]
            times = [statistics.median(it[way] for it, _ in runs) for way in WAYS]
            medians.append(times)
            report(f"Q{number}", times)
            parts = [str(times[1]), for_phoenix(sql.rstrip(";")), runs[0][1]]
            (folder / f"{number}.txt").write_text("\f".join(parts))
    report("mean", [statistics.geometric_mean(it) for it in zip(*medians, strict=True)])


def report(name: str, times: list[float]) -> None:
    others = "".join(f" {it:8.3f} s {it / times[0]:5.1f}x" for it in times[1:])
    print(f"  {name:4} {times[0]:5.3f} s{others}", flush=True)


main()
