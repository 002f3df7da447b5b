"""From keyword arguments to the structs of the C++ API."""

import re
from collections.abc import Mapping, Sequence
from typing import TypeVar

from harrow.errors import ProgrammingError

Struct = TypeVar("Struct")


def filled(struct: Struct, fields: Mapping[str, object]) -> Struct:
    """A field that is None keeps its default."""
    for name, value in fields.items():
        if not hasattr(struct, name):
            raise TypeError(f"there is no option {name!r}")
        try:
            if value is not None:
                setattr(struct, name, value)
        except TypeError:
            raise TypeError(f"{name} cannot be {value!r}") from None
    return struct


def number_of(name: str, word: str, words: Sequence[str]) -> int:
    if word not in words:
        raise ProgrammingError(f"{name} is one of {', '.join(words)}, not {word!r}")
    return words.index(word)


def listed(items: str | bytes | Sequence[str | bytes]) -> list[str | bytes]:
    """One string is a list of one, and never of its characters."""
    return [items] if isinstance(items, str | bytes) else list(items)


def bytes_in(size: int | str) -> int:
    if isinstance(size, int):
        return size
    match = re.fullmatch(r"\s*(\d+(?:\.\d+)?)\s*([MG])(?:i?B)?\s*", size, re.IGNORECASE)
    if not match:
        raise ProgrammingError(f"memory is a size such as 256MB or 2GB, not {size!r}")
    return int(float(match[1]) * (1 << (20 if match[2] in "Mm" else 30)))
