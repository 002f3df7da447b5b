"""What a walk takes and gives. docs/walks.md says what each name means."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

from harrow import _native
from harrow.options import filled, number_of

Key = str | bytes
Find = Literal["within", "exactly", "ends", "paths"]
Layout = Literal["qualifiers", "keys", "column", "plugin"]


@dataclass(frozen=True, kw_only=True)
class Step:
    table: str = ""
    layout: Layout = "qualifiers"
    source: Key = ""
    """The family, the column or the plugin's step. By default, what `load_edges` writes."""
    separator: Key = ""
    label_end: Key = ""
    label: Key = ""
    where: str = ""
    edge_where: str = ""
    params: Mapping[str, Key] = field(default_factory=dict)

    def native(self, table: str) -> _native.Step:
        layout = number_of("layout", self.layout, get_args(Layout))
        return filled(_native.Step(), vars(self) | {"table": self.table or table, "layout": layout})


class Found(NamedTuple):
    vertex: Key
    hops: int
    path: list[Key]
    """Only its last vertex, unless the walk finds paths."""
    columns: list[Key | None]


@dataclass(frozen=True)
class Walked:
    found: list[Found]
    count: int
    cut: bool
    """Whether `max_degree` or `max_visited` has left something out."""
