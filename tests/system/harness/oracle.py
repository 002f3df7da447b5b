"""Compares Harrow's rows with DuckDB's."""

from datetime import date

import pytest


def comparable(got, wanted):
    """DuckDB's value, in a form that equals Harrow's if they agree."""
    if isinstance(wanted, float) and got is not None:
        return got if float(got) == pytest.approx(wanted, rel=1e-9, abs=1e-9) else wanted
    return str(wanted) if isinstance(wanted, date) else wanted


def assert_same(got, wanted, sql):
    assert len(got) == len(wanted), sql
    for ours, theirs in zip(got, wanted, strict=True):
        assert ours == tuple(map(comparable, ours, theirs)), sql
