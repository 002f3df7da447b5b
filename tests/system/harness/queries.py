"""Random sparse tables, and random queries that mean the same to Harrow and to DuckDB."""

import json
import random
import re
from datetime import datetime, timedelta

WORDS = ["x", "X", "xy", "x y", " x ", "é", "Éa", "it's", "a%b", "a_b", "abcabc", "1,2"]
GROUPS = ["a", "ab", "b", "c~"]
DECLARATION = """(
  ROWKEY (SALT HEX WIDTH 1 BUCKETS 4, grp text UNTIL '|', id integer WIDTH 4),
  a integer, b integer FROM doc FIELD '$.b', m decimal, f float, s text, t text, d date,
  ts timestamp, ok boolean)"""
COLUMNS = """(rowkey TEXT, grp TEXT, id BIGINT, a BIGINT, b BIGINT, m DECIMAL(18, 2), f DOUBLE,
  s TEXT, t TEXT, d DATE, ts TIMESTAMP, ok BOOLEAN)"""

# Each <kind> is replaced by one of its own forms. Those of LEAVES nest no further.
LEAVES = {
    "int": ["a", "a", "b", "id", "<n>"],
    "dec": ["m", "m", "1.25", "-0.5"],
    "real": ["f"],
    "text": ["s", "s", "t", "grp", "<word>"],
    "date": ["d", "d", "DATE '2024-02-29'"],
    "time": ["ts", "ts", "TIMESTAMP '2024-03-31 01:30:00'"],
    "cond": [
        "ok",
        "grp <cmp> <group>",
        "(grp = <group> AND id <cmp> <id>)",
        "grp <not> IN (<group>, <group>)",
        "rowkey <cmp> '2ab|0100'",
        "rowkey LIKE '1a%'",
        "a <cmp> <n>",
    ],
}
GENERIC = [
    "CASE WHEN <cond> THEN <self> END",
    "CASE WHEN <cond> THEN <self> WHEN <cond> THEN <self> ELSE <self> END",
    "CASE <int> WHEN <n> THEN <self> ELSE <self> END",
    "coalesce(<self>, <self>)",
    "nullif(<self>, <self>)",
    "greatest(<self>, <self>)",
    "least(<self>, <self>, <self>)",
]
FORMS = {
    "int": [
        "(<int> + <int>)",
        "(<int> - <int>)",
        "(CAST(<int> AS BIGINT) * <n>)",
        "(<int> % 3)",
        "abs(<int>)",
        "CAST(sign(<dec>) AS BIGINT)",
        "CAST(<dec> AS BIGINT)",
        "length(<text>)",
        "strpos(<text>, <word>)",
        "(<date> - <date>)",
        "extract(<part> FROM <time>)",
        "year(<date>)",
        "date_diff('<span>', <time>, <time>)",
        "epoch_ms(<time>)",
    ],
    "dec": ["(<dec> + <dec>)", "(<dec> - a)", "(<dec> * a)", "round(<dec>, 1)", "floor(<dec>)"],
    "real": ["(<real> + <int>)", "(<dec> / nullif(<int>, 0))", "sqrt(abs(<real>))", "ceil(f)"],
    "text": [
        "upper(<text>)",
        "lower(<text>)",
        "trim(<text>)",
        "rtrim(<text>, 'xc')",
        "ltrim(<text>, 'aé')",
        "reverse(<text>)",
        "(<text> || <text>)",
        "concat(<text>, <int>)",
        "substr(<text>, <count>, <count>)",
        "left(<text>, <n>)",
        "right(<text>, <n>)",
        "lpad(<text>, <count>, <word>)",
        "rpad(<text>, <count>, <word>)",
        "replace(<text>, <word>, <word>)",
        "split_part(<text>, 'b', <n>)",
        "regexp_replace(<text>, '([a-c])', '\\1\\1', 'g')",
        "regexp_extract(<text>, '(.)(b|y)', 1)",
        "CAST(<date> AS TEXT)",
        "strftime(<time>, '%Y/%m/%d %H%M')",
    ],
    "date": [
        "(<date> + <n>)",
        "CAST(<date> + INTERVAL '<n> month' AS DATE)",
        "CAST(<time> AS DATE)",
        "CAST(date_trunc('<unit>', <date>) AS DATE)",
    ],
    "time": [
        "(<time> - INTERVAL <count> <unit>)",
        "CAST(date_trunc('<unit>', <time>) AS TIMESTAMP)",
        "time_bucket(INTERVAL '<count> hours', <time>)",
        "((<time> AT TIME ZONE 'UTC') AT TIME ZONE '<zone>')",
    ],
    "cond": [
        *["(<cond> AND <cond>)", "(<cond> OR <cond>)", "NOT (<cond>)"] * 3,
        *(f"<{kind}> <cmp> <{kind}>" for kind in ["int", "dec", "text", "date", "time"]),
        *(f"<{kind}> IS <not> NULL" for kind in ["int", "real", "text", "time"]),
        "<dec> <cmp> <int>",
        "<date> <cmp> <time>",
        "<int> <not> IN (<n>, <int>, NULL)",
        "<text> <not> IN (<word>, <word>)",
        "<int> <not> BETWEEN <n> AND <int>",
        "<text> <not> LIKE <like>",
        "<text> ILIKE <like>",
        "regexp_matches(<text>, '^.[a-y]')",
        "starts_with(<text>, <word>)",
        "<int> IS <not> DISTINCT FROM <int>",
        "(<cond>) IS <not> TRUE",
    ],
}
EXACT = ["int", "dec", "text", "date", "time"]
EXACT_AGGREGATES = [
    "count(*)",
    "count(<distinct> <exact>)",
    "sum(<distinct> <int>)",
    "sum(<distinct> <dec>)",
    "min(<exact>)",
    "max(<exact>)",
    "bool_and(<cond>)",
    "bool_or(<cond>)",
    "quantile_disc(<int>, <share>)",
    "quantile_disc(<date>, <share>)",
    "arg_min(<exact>, id)",
    "arg_max(<exact>, rowkey)",
]
REAL_AGGREGATES = [
    "avg(<distinct> <dec>)",
    "sum(<real>)",
    "median(<int>)",
    "quantile_cont(<real>, <share>)",
    "stddev_samp(<dec>)",
    "var_pop(a)",
    "covar_pop(a, <dec>)",
    "covar_samp(<real>, a)",
]
CHOICES = {
    "n": ["(-3)", "(-1)", "0", "1", "2", "3"],
    "count": ["1", "2", "3", "5"],
    "id": ["0", "57", "100.5", "199"],
    "word": ["'" + word.replace("'", "''") + "'" for word in WORDS],
    "group": [f"'{group}'" for group in [*GROUPS, "", "aa", "abc"]],
    "like": ["'x%'", "'%b%'", "'_'", "'%a_c'", "'é%'", "'%%y'", "'a_b'"],
    "cmp": ["=", "<>", "<", "<=", ">", ">="],
    "not": ["", "NOT"],
    "distinct": ["", "", "DISTINCT"],
    "unit": ["year", "quarter", "month", "week", "day", "hour", "minute"],
    "span": ["year", "month", "day", "hour"],  # DuckDB counts weeks in another way.
    "part": ["year", "quarter", "month", "week", "day", "hour", "second", "dow", "doy", "isoyear"],
    "zone": ["Europe/Paris", "America/St_Johns", "Australia/Lord_Howe"],
    "share": ["0", "0.25", "0.5", "0.875", "1"],
    "order": ["", "DESC", "NULLS FIRST", "DESC NULLS FIRST"],
}


class Queries(random.Random):
    def table(self, size):
        """Rows of COLUMNS as text. Each column has its own share of NULLs."""
        shares = [self.choice([0, 0.1, 0.5, 0.95]) for _ in range(9)]
        rows = []
        for n in range(size):
            time = datetime(2023, 12, 20) + timedelta(seconds=self.randrange(4 * 10**7))
            group = self.choice(GROUPS)
            values = [
                self.randrange(-3, 4),
                self.choice([self.randrange(-(10**6), 10**6), self.randrange(9)]),
                f"{self.randrange(-999, 999) / 100:.2f}",
                self.randrange(-800, 800) / 8,
                self.choice(WORDS),
                self.choice(WORDS[:3]),
                time.date(),
                time,
                self.choice(["true", "false"]),
            ]
            pairs = zip(values, shares, strict=True)
            sparse = [None if self.random() < share else str(it) for it, share in pairs]
            rows.append([f"{self.randrange(4)}{group}|{n:04}", group, n, *sparse])
        return rows

    @staticmethod
    def stored(rows):
        """The same rows as Harrow loads them."""
        yield ["k", "a", "doc", "m", "f", "s", "t", "d", "ts", "ok"]
        for key, _, _, a, b, *rest in rows:
            yield [key, a, json.dumps({"b": b and int(b)}), *rest]

    def expand(self, form, depth=2, kind=None):
        def one(name):
            name = {"self": kind, "exact": self.choice(EXACT)}.get(name, name)
            if name in CHOICES:
                return self.choice(CHOICES[name])
            generic = self.random() < 0.25 and name != "cond"
            nested = GENERIC if generic else FORMS[name]
            chosen = self.choice(nested if depth > 0 and self.random() < 0.6 else LEAVES[name])
            return self.expand(chosen, depth - 1, name)

        text = re.sub(r"<(\w+)>", lambda match: one(match[1]), form)
        return re.sub(r"INTERVAL '\((-\d)\)", r"INTERVAL '\1", text)

    def aggregate(self, forms):
        return self.choice(forms) + self.choice(["", "", " FILTER (WHERE <cond>)"])

    def query(self, table):
        """Its order is complete, and rests on nothing that is rounded."""
        shape = self.choice(["rows", "distinct", "groups", "groups"])
        items = ["<exact>"] * self.randrange(shape != "groups", 3)
        keys = [str(n + 1) for n in range(len(items))]
        tail = ""
        if shape == "rows":
            items += ["rowkey", "<real>", "<cond>"]
            keys.append(str(len(keys) + 1))
        elif shape == "groups":
            tail = f"GROUP BY {', '.join(keys)}" if keys else ""
            tail += self.choice(["", "", " HAVING count(<exact>) > <count>"])
            items += [self.aggregate(EXACT_AGGREGATES) for _ in range(3)]
            items.append(self.aggregate(REAL_AGGREGATES))
            keys.append(str(len(keys) + 1))
        self.shuffle(keys)
        return self.expand(
            f"SELECT {'DISTINCT' if shape == 'distinct' else ''} {', '.join(items)} FROM {table}"
            f" {self.choice(['', 'WHERE <cond>', 'WHERE <cond>'])} {tail}"
            f" ORDER BY {', '.join(key + ' <order>' for key in keys)}"
            f" {self.choice(['', 'LIMIT <count>', 'LIMIT 20 OFFSET <count>'])}"
        )
