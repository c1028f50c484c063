"""What a model remembers besides its components. Each piece is plain data: numbers, text and arrays."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from eigenlens._engine.matrices import Floats


@dataclass(frozen=True)
class StoredReading:
    """How the fitted table was read, as far as that holds for new tables too."""

    options: Mapping[str, Any] = field(default_factory=dict)
    """Those of ``REMEMBERED_OPTIONS`` that were given."""
    conventions: Mapping[str, Any] = field(default_factory=dict)
    """``Schema.conventions``: the cells' units and the codes for gaps, by topic and then by column."""


REMEMBERED_OPTIONS = ("na_values", "transpose", "long", "answers", "below_limit", "layer")
"""The others, such as the sheet and the encoding, belong to one file."""


@dataclass(frozen=True, eq=False)
class Turn:
    """A rotation of the kept components."""

    method: str
    normalized: bool
    weights: Floats
    """Components × components: the rotated scores are Y times this."""
