"""A few rows as a table of text."""

import unicodedata
from collections.abc import Sequence

_MAX_CHARACTERS = 40


def _shown(value: object) -> str:
    if value is None:
        return "NULL"
    text = repr(value) if isinstance(value, bytes) else str(value)
    if len(text) > _MAX_CHARACTERS and isinstance(value, str | bytes):
        text = text[: _MAX_CHARACTERS - 1] + "…"
    # Nothing that a terminal would obey.
    return "".join(it if it.isprintable() else repr(it)[1:-1] for it in text)


def _width(text: str) -> int:
    return sum(
        0 if unicodedata.combining(it) else 1 + (unicodedata.east_asian_width(it) in "WF")
        for it in text
    )


def table_text(
    heading: Sequence[Sequence[str]], rows: Sequence[Sequence[object]], to_right: Sequence[bool]
) -> str:
    lines = [[_shown(it) for it in row] for row in (*heading, *rows)]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    lines.insert(len(heading), ["─" * width for width in widths])

    def padded(text: str, width: int, right: bool) -> str:
        gap = " " * (width - _width(text))
        return gap + text if right else text + gap

    return "\n".join("  ".join(map(padded, line, widths, to_right)).rstrip() for line in lines)
