"""The fitted rows, as a step sees them while it learns."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import add
from typing import Any

from eigenlens._engine.matrices import Floats
from eigenlens._engine.moments import Moments, gather
from eigenlens._engine.parts import Part
from eigenlens._rows.source import Source
from eigenlens._text import say
from eigenlens._text.errors import InputError

_MOST_DROPPED = 0.2


@dataclass(frozen=True)
class FittedRows:
    source: Source
    missing: str

    @property
    def p(self) -> int:
        return len(self.source.names)

    def moments(self) -> Moments:
        """The means and variances of the complete rows."""
        return gather(self.source, full=False)

    def total(self, work: Callable[[Part], Any]) -> Floats:
        """The sum of ``work`` over parts of the rows, gaps and all."""
        total: Floats = self.source.reduce(work, add)
        return total

    def keeps_gaps(self, complete: float, incomplete: float) -> bool:
        """Whether the rows with gaps will be fitted too, given how many there are of each kind."""
        if self.missing == "auto":
            return incomplete > _MOST_DROPPED * (complete + incomplete)
        return incomplete > 0 and self.missing in ("impute", "pairwise")


def require_rows(count: float, step: str) -> None:
    if not count:
        raise InputError(say("prepare.nothing_to_learn_from", step=step))
