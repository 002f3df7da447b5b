"""served.py WHERE ROUNDS: the headline query through `harrow serve`, against the C++ API.

docs/benchmarks.md has the method.
"""

import itertools
import re
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psycopg

HEADLINE = (
    "SELECT location, count(*), sum(chunksize) FROM file"
    " WHERE location IN ('Qiniu','Qiniu2','Jinshan','none{}') GROUP BY 1"
)
SERIAL = itertools.count()
CONNECTIONS = 32


def served(connection: psycopg.Connection) -> tuple[str, float]:
    start = time.monotonic()
    rows = connection.execute(HEADLINE.format(next(SERIAL))).fetchall()
    seconds = time.monotonic() - start
    return "".join(f"{value}," for row in rows for value in row), seconds


def direct(client: subprocess.Popen[str]) -> tuple[str, float]:
    assert client.stdout
    print(HEADLINE.format(next(SERIAL)), file=client.stdin, flush=True)
    answer, seconds = client.stdout.readline().split()
    return answer, float(seconds)


def peak_megabytes(pid: int) -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


def race(url: str, server: int, client: subprocess.Popen[str], rounds: int) -> None:
    with psycopg.connect(url, autocommit=True) as connection:
        turns = [(direct(client), served(connection)) for _ in range(200 + 40 * rounds)]
    [answer] = {answer for turn in turns for answer, _ in turn}
    print("\nthe headline query, connected")
    for name, runs in zip(("C++ API", "psycopg"), zip(*turns[200:], strict=True), strict=True):
        times = [seconds * 1000 for _, seconds in runs]
        spread = f"{min(times):.1f} to {max(times):.1f}"
        print(f"  {name:8} {statistics.median(times):.1f} ms ({spread})")
    print(f"  the server peaks at {peak_megabytes(server):.0f} MB")

    def ask(_: int) -> set[str]:
        with psycopg.connect(url, autocommit=True) as connection:
            return {served(connection)[0] for _ in range(20)}

    for _ in range(2):
        start = time.monotonic()
        with ThreadPoolExecutor(CONNECTIONS) as threads:
            assert all(it == {answer} for it in threads.map(ask, range(CONNECTIONS)))
        pace = CONNECTIONS * 20 / (time.monotonic() - start)
        print(f"  {CONNECTIONS} connections: {pace:.0f} a second, {peak_megabytes(server):.0f} MB")


def main() -> None:
    serve = ["build/bin/harrow", "--hbase", sys.argv[1], "--path=blocks", "serve"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        subprocess.Popen(
            [*serve, "--listen=127.0.0.1:0"], stderr=subprocess.DEVNULL, **pipes
        ) as server,
        subprocess.Popen(["build/bin/bench_query", sys.argv[1]], **pipes) as client,
    ):
        try:
            race(server.stdout.readline().strip(), server.pid, client, int(sys.argv[2]))
        finally:
            server.terminate()


main()
