"""What the rows' weights mean: how often a row occurred, or how much of a population it stands for."""

from dataclasses import dataclass
from typing import Literal, Self, TypeAlias

import numpy as np

from eigenlens._engine.filling import blank_rows
from eigenlens._engine.matrices import complete_rows
from eigenlens._engine.parts import Part
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._text.notes import Note
from eigenlens._text.remedies import Remedy, remedy

WeightKind: TypeAlias = Literal["frequency", "sampling"]
_LARGEST_USUAL_COUNT = 100


@dataclass(frozen=True)
class WeightSums:
    """Σw and √Σw² of the complete rows, and of all rows that have a value."""

    rows: int
    are_whole: bool
    complete: tuple[float, float]
    observed: tuple[float, float]

    @classmethod
    def of(cls, part: Part) -> Self:
        weights = part.frequencies
        observed = weights[~blank_rows(part.x)]
        # A count that was computed as a share times a total may be off by a rounding.
        are_whole = bool((abs(observed - observed.round()) <= 1e-12 * observed).all())
        sums = (
            (float(own.sum()), float(np.hypot.reduce(own, initial=0)))
            for own in (weights[complete_rows(part.x)], observed)
        )
        return cls(len(observed), are_whole, *sums)

    def __add__(self, other: Self) -> Self:
        sums = (
            (a[0] + b[0], float(np.hypot(a[1], b[1])))
            for a, b in ((self.complete, other.complete), (self.observed, other.observed))
        )
        return type(self)(self.rows + other.rows, self.are_whole and other.are_whole, *sums)

    def kind(self) -> WeightKind:
        """That of weights of no stated kind. Large whole numbers may be either, and are refused."""
        if not self.are_whole:
            return "sampling"
        total = self.observed[0]
        if total > _LARGEST_USUAL_COUNT * self.rows:
            message = say("weights.large", mean=total / self.rows, n=total)
            raise InputError(message, [_stating("sampling"), _stating("frequency")])
        return "frequency"

    def sampling_factor(self, *, across_gaps: bool = False) -> float:
        """Σw / Σw². Times this, the weights sum to Kish's effective n.

        As frequencies they then give the S of ``numpy.cov(aweights=)``.
        """
        total, length = self.observed if across_gaps else self.complete
        return total / length / length if length else 1.0

    def taken_for_sampling(self, effective: float) -> Note:
        remedies = (_stating("frequency"),) if self.complete[0] > 1 + 1e-9 else ()
        return Note("weights-not-counts", "warning", say("weights.not_whole", n=effective), (), remedies)


def _stating(kind: WeightKind) -> Remedy:
    return remedy(say(f"weights.remedy.{kind}"), weight_kind=kind)
