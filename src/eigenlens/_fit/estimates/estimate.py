"""What every way of estimating S ends with."""

from dataclasses import dataclass

from eigenlens._engine.filling import Imputer
from eigenlens._engine.matrices import Floats
from eigenlens._engine.solve import Solution
from eigenlens._text.notes import Note


@dataclass(frozen=True)
class Estimated:
    solution: Solution
    notes: tuple[Note, ...] = ()
    """About the estimate itself, such as the rows that it left out."""
    imputer: Imputer | None = None
    """Set where the fitted rows are those of the table with their gaps filled."""
    thresholds: tuple[Floats, ...] = ()
    """Those of a polychoric estimate."""
