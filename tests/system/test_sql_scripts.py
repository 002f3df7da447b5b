"""Runs the scripts in tests/sql, and the examples of the manual.

A script is blocks, with blank lines between them. One that starts with $ is commands, the last of
which gets any other lines as its input. Any other is a statement, then a line of ---- and its
options, then what it must give: rows of CSV, or a part of an `error:` or a `note:`.
"""

import csv
import re
import shlex
from decimal import Decimal, InvalidOperation

import pytest

from harness import ROOT, larger

SIZES = [(), ("--page-rows", 1), ("--page-rows", 5, "--batch-rows", 2, "--memory", "1MB")]


def run_commands(host, lines):
    commands = [shlex.split(line[1:]) for line in lines if line.startswith("$")]
    text = "".join(line + "\n" for line in lines[len(commands) :])
    for words in commands:
        host.harrow(*words, input=text)
        if words[0] == "create" and host.hbase:
            host.harrow("attach", words[1])


def check(host, sql, options, expected):
    said = [it.partition(": ")[2] for it in expected if it.startswith(("error: ", "note: "))]
    paths = [("--path", path) for path in ("cells", "client") if host.hbase]
    for size in SIZES[:1] if sql.startswith(("DECLARE", "DELETE")) else SIZES + paths:
        outcome = host.harrow.attempt("sql", sql, "--format", "csv", "--stats", *options, *size)
        assert all(text in outcome.err for text in said), (sql, outcome.err)
        if expected and expected[0].startswith("error: "):
            assert outcome.status == 1, sql
            continue
        assert outcome.status == 0, (sql, outcome.err)
        assert outcome.out.splitlines()[1:] == expected[: len(expected) - len(said)], sql
        assert outcome.paths <= {size[1] if size in paths else host.path}


def by_value(lines, ordered):
    """Inside a larger statement a column has one scale, and only ORDER BY gives an order."""

    def value(field):
        try:
            return str(Decimal(field).normalize()) if "." in field or field.isdigit() else field
        except InvalidOperation:
            return field

    rows = [[value(field) for field in row] for row in csv.reader(lines)]
    return rows if ordered else sorted(rows)


def ways_to_wrap(sql, said):
    if any("can use the alias" in it for it in said):
        return [larger.in_subquery]  # Beside another source, that one might have the name.
    # Above a subquery, a value has no row, no cell and no name but its label.
    needs_table = said or re.search(r"(timestamp|hex)\(\w|T \*|late|SALES|GRÖßE", sql)
    return [it for it in larger.WAYS if not (needs_table and it == larger.all_here)]


def check_inside_larger(host, sql, options, expected):
    said = [it.partition(": ")[2] for it in expected if it.startswith(("error: ", "note: "))]
    rows = expected[: len(expected) - len(said)]
    table = re.findall(r"(?i)\bFROM (?:cells\(|versions\(|default\.`)?([\w.]+)", sql)[-1]
    for wrap in ways_to_wrap(sql, said):
        wrapped = wrap(sql, table)
        outcome = host.harrow.attempt("sql", wrapped, "--format", "csv", "--stats", *options)
        assert all(text in outcome.err for text in said), (wrapped, outcome.err)
        fails = expected and expected[0].startswith("error: ")
        assert outcome.status == (1 if fails else 0), (wrapped, outcome.err)
        got = outcome.out.splitlines()[1:]
        if wrap == larger.in_subquery and not fails:
            assert got == rows, wrapped
        elif not fails:
            ordered = "ORDER BY" in sql
            assert by_value(got, ordered) == by_value(rows, ordered), wrapped


@pytest.mark.parametrize("name", sorted(path.stem for path in (ROOT / "tests/sql").iterdir()))
def test_script(host, name):
    script = (ROOT / f"tests/sql/{name}.sql").read_text()
    for block in re.sub(r"(?m)^-- .*\n", "", script).strip().split("\n\n"):
        if block.startswith("$"):
            run_commands(host, block.splitlines())
            continue
        sql, _, answer = block.partition("\n----")
        options, *expected = answer.split("\n")
        check(host, sql, options.split(), expected)
        if sql.startswith("SELECT"):
            check_inside_larger(host, sql, options.split(), expected)


def test_every_function_has_an_example_that_holds(host):
    page = (ROOT / "docs/functions.md").read_text()
    host.load("shop", "-", "--key", "item", input=re.search(r"```csv\n(.*?)```", page, re.S)[1])
    examples = re.findall(r"(?m)^\| `(.+?)` \| `(.+?)` \|", page)
    assert len(examples) == len(re.findall(r"(?m)^\| `", page))
    for example, result in examples:
        sql = "SELECT " + example.replace("\\|", "|") + " FROM shop LIMIT 1"
        outcome = host.harrow("sql", sql, "--stats")
        assert outcome.out.splitlines()[2].strip() == result, sql
        assert outcome.paths == {host.path}
    shown = set(re.findall(r"(\w+)\(", " ".join(example for example, _ in examples)))
    assert {name for (name,) in host.sql("SHOW FUNCTIONS")} <= shown


def test_the_declarations_of_the_manual(store):
    page = (ROOT / "docs/schemas.md").read_text()
    store("create", "events", "m")
    key = r"\x03shop|\x7F\xFF\xFE\x73\x29\x14\x88\x77"
    store("put", "events", key, "m:amt", r"\x00" * 7 + r"\x2A")
    store("put", "events", key, "m:doc", '{"user": {"country": "NZ"}}')
    script = "".join(re.findall(r"```sql\n(.*?)```", page, re.S)[:2])
    assert store("sql", "--format", "csv", input=script).out.splitlines()[1:] == ["NZ,42"]
