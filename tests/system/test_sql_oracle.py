"""Harrow against DuckDB: random queries, and TPC-H."""

import csv
import io
import json
import os
import re
import subprocess
from decimal import Decimal

import duckdb
import pytest

from harness import BUILD, ROOT, larger
from harness.command import finish
from harness.oracle import assert_same
from harness.queries import COLUMNS, DECLARATION, Queries


def compare(host, table, seed, count, tmp_path, wrap=lambda sql, table: sql):
    queries = Queries(seed)
    rows = queries.table(200)
    text = io.StringIO()
    csv.writer(text).writerows(queries.stored(rows))
    host.create(table, "d", splits=["1ab", "3"])
    host.harrow("load", table, "-", "--key", "k", input=text.getvalue())
    (tmp_path / "schema").write_text(f"DECLARE TABLE {table} {DECLARATION}")
    database = duckdb.connect(config={"threads": 1})
    database.execute(f"CREATE TABLE {table} {COLUMNS}")
    database.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * 12)})", rows)

    with_rows = 0
    for size in [(), ("--page-rows", 30, "--batch-rows", 7)]:
        script = [queries.query(table) for _ in range(count // 2)]
        options = ["--schema", tmp_path / "schema", "--format", "json", "--stats", *size]
        outcome = host.harrow.attempt(
            "sql", *options, input=";\n".join(wrap(it, table) for it in script)
        )
        answers = re.split(r"(?<=\])\n", outcome.out)[:-1]
        assert outcome.status == 0, (script[len(answers)], outcome.err[-1000:])
        assert outcome.paths == {host.path}
        for sql, answer in zip(script, answers, strict=True):
            got = [tuple(row.values()) for row in json.loads(answer, parse_float=Decimal)]
            assert_same(got, database.execute(sql).fetchall(), sql)
            with_rows += bool(got)
    assert with_rows > count / 2


def test_random_queries(host, table, tmp_path):
    compare(host, table, 1, 600, tmp_path)


@pytest.mark.parametrize("wrap", larger.WAYS)
def test_random_queries_inside_larger_ones(host, table, tmp_path, wrap):
    compare(host, table, 2 + larger.WAYS.index(wrap), 150, tmp_path, wrap)


@pytest.mark.long
@pytest.mark.oracle
@pytest.mark.parametrize("wrap", larger.WAYS)
def test_thousands_of_random_queries_inside_larger_ones(host, table, tmp_path, wrap):
    first = 100 * int(os.environ.get("SEED", 1)) + 20 + 5 * larger.WAYS.index(wrap)
    for seed in range(first, first + 3):
        compare(host, f"{table}_{seed}", seed, 1000, tmp_path, wrap)


@pytest.mark.long
@pytest.mark.oracle
def test_twenty_thousand_random_queries(host, table, tmp_path):
    first = 100 * int(os.environ.get("SEED", 1))
    for seed in range(first, first + 20):
        compare(host, f"{table}_{seed}", seed, 1000, tmp_path)


@pytest.mark.parametrize(
    "scale", [0.01, pytest.param(1, marks=[pytest.mark.long, pytest.mark.oracle])]
)
def test_tpch(host, table, tmp_path, scale):
    generate = [BUILD / "venv/bin/tpchgen-cli", "csv", f"-s{scale}", f"--output-dir={tmp_path}"]
    subprocess.run(generate, check=True)
    database = duckdb.connect()
    names = []
    for line in (ROOT / "bench/tpch.txt").read_text().splitlines()[1:]:
        name, file = line.split()[0], tmp_path / f"{line.split()[0]}.csv"
        names.append(name)
        host.create(f"{table}_{name}", "d", splits=["3", "6"] if name == "lineitem" else [])
        key = ",".join(re.findall(r"(\w+):key", line))
        load = host.harrow.start("load", f"{table}_{name}", file, "--key", key)
        loaded = finish(load, patience=1800)  # At scale 1, lineitem is 96 million cells.
        assert loaded.status == 0, loaded.err
        money = dict.fromkeys(re.findall(r"(\w+):decimal", line), "DECIMAL(15, 2)")
        database.read_csv(str(file), dtype=money).to_table(f"{table}_{name}")
        file.unlink()
    # Q1 and Q6 in the standard's own spelling, and then all 22.
    queries = (ROOT / "tests/system/tpch.sql").read_text().split(";")[:2]
    queries += [(BUILD / f"duckdb/queries/q{n:02}.sql").read_text() for n in range(1, 23)]
    for query in queries:
        sql = re.sub(rf"\b({'|'.join(names)})\b", rf"{table}_\1", query)
        wanted = database.execute(sql.replace("day (3)", "day")).fetchall()
        assert wanted
        assert_same(host.sql(sql), wanted, sql)
