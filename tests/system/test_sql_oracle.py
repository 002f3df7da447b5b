"""Harrow against DuckDB: random queries, and two of TPC-H."""

import csv
import io
import json
import os
import re
import subprocess
from datetime import date
from decimal import Decimal

import duckdb
import pytest

from harness import BUILD, ROOT, larger
from harness.command import finish
from harness.queries import COLUMNS, DECLARATION, Queries


def comparable(got, wanted):
    """DuckDB's value, in a form that equals Harrow's if they agree."""
    if isinstance(wanted, float) and got is not None:
        return got if float(got) == pytest.approx(wanted, rel=1e-9, abs=1e-9) else wanted
    return str(wanted) if isinstance(wanted, date) else wanted


def assert_same(got, wanted, sql):
    assert len(got) == len(wanted), sql
    for ours, theirs in zip(got, wanted, strict=True):
        assert ours == tuple(map(comparable, ours, theirs)), sql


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
    generate = [BUILD / "venv/bin/tpchgen-cli", "csv", f"-s{scale}", "--tables=lineitem"]
    subprocess.run([*generate, f"--output-dir={tmp_path}"], check=True)
    file = tmp_path / "lineitem.csv"
    host.create(table, "d", splits=["3", "6"])
    load = host.harrow.start("load", table, file, "--key", "l_orderkey,l_linenumber")
    loaded = finish(load, patience=1800)  # Scale 1 is 96 million cells.
    assert loaded.status == 0, loaded.err
    money = dict.fromkeys(
        ["l_quantity", "l_extendedprice", "l_discount", "l_tax"], "DECIMAL(15, 2)"
    )
    database = duckdb.connect()
    database.read_csv(str(file), dtype=money).to_table(table)
    file.unlink()
    script = (ROOT / "tests/system/tpch.sql").read_text().replace("lineitem", table)
    for sql, size in zip(script.split(";")[:2], [4, 1], strict=True):
        got = host.sql(sql)
        assert len(got) == size
        assert_same(got, database.execute(sql.replace("day (3)", "day")).fetchall(), sql)
