"""Between results and pandas, which is imported only here."""

from collections.abc import Iterable, Sequence
from typing import Any

from harrow import _native

_FIXED = ("boolean", "bigint", "double", "date", "timestamp", "timestamptz")


def _column(kind: str, parts: list[Any]) -> Any:
    import numpy
    import pandas

    if kind not in _FIXED:
        return pandas.Series([value for part in parts for value in part], dtype=object)
    nulls, words = (bytearray().join(part[i] for part in parts) for i in (0, 1))
    mask = numpy.frombuffer(nulls, dtype=bool)
    values = numpy.frombuffer(words, dtype="i8")
    if kind == "boolean":
        return pandas.arrays.BooleanArray(values != 0, mask) if mask.any() else values != 0
    if kind == "bigint":
        return pandas.arrays.IntegerArray(values, mask) if mask.any() else values
    if kind == "double":
        return numpy.where(mask, numpy.nan, values.view("f8"))
    times = pandas.Series(numpy.where(mask, numpy.datetime64("NaT"), values.view("M8[us]")))
    return times.dt.tz_localize("UTC") if kind == "timestamptz" else times


def frame_of(names: Sequence[str], types: Sequence[str], batches: Iterable[_native.Batch]) -> Any:
    import pandas

    parts: list[list[Any]] = [[] for _ in names]
    for batch in batches:
        for i, kind in enumerate(types):
            parts[i].append(batch.arrays(i) if kind in _FIXED else batch.list(i))
    frame = pandas.DataFrame({i: _column(kind, parts[i]) for i, kind in enumerate(types)})
    frame.columns = list(names)
    return frame
