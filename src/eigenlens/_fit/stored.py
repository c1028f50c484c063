"""What a model remembers besides its components. Each piece is plain data: numbers, text and arrays."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from eigenlens._engine.matrices import Floats
from eigenlens._options import Options
from eigenlens._read.tabular import Schema


@dataclass(frozen=True)
class StoredReading:
    """How the fitted table was read, as far as that holds for new tables too."""

    options: Mapping[str, Any] = field(default_factory=dict)
    """Those of ``REMEMBERED_OPTIONS`` that were given."""
    conventions: Mapping[str, Any] = field(default_factory=dict)
    """``Schema.conventions``: the cells' units and the codes for gaps, by topic and then by column."""
    gaps_are_zero: bool = False

    @classmethod
    def of(cls, schema: Schema, options: Options) -> Self:
        given = {**options.given(REMEMBERED_OPTIONS), **schema.options}
        kept = {name: given[name] for name in REMEMBERED_OPTIONS if name in given}
        return cls(kept, schema.conventions, options.missing == "zero")


REMEMBERED_OPTIONS = ("na_values", "transpose", "long", "answers", "below_limit", "layer")
"""The others, such as the sheet and the encoding, belong to one file."""


@dataclass(frozen=True, eq=False)
class Turn:
    """A rotation of the kept components."""

    method: str
    normalized: bool
    weights: Floats
    """Components × components: the rotated scores are Y times this."""
