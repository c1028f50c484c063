"""What each column of a table with gaps shows by itself."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.centring import Scaling
from eigenlens._engine.matrices import Floats, dense
from eigenlens._engine.moments import Moments
from eigenlens._engine.parts import Part, Rows
from eigenlens._engine.problem import Problem, Wanted
from eigenlens._fit.refusals import check_problem, too_little_weight
from eigenlens._rows.source import Source
from eigenlens._text import say
from eigenlens._text.arguments import excluding
from eigenlens._text.errors import InputError

BLOCK_CELLS = 2**18


@dataclass(frozen=True)
class Observed:
    """Each column's moments over the cells that it has. The mean is ``shift + offset``."""

    rows: int
    """Those that have some value."""
    weight: float
    blank: int
    gaps: NDArray[np.int64]
    weights: Floats
    shift: Floats
    offset: Floats
    scatter: Floats

    @classmethod
    def of(cls, rows: Rows) -> "Observed":
        def look(part: Part) -> Observed:
            total = cls._of_block(Part(np.empty((0, part.x.shape[1]))))
            for block in part.blocks(max(BLOCK_CELLS // part.x.shape[1], 1)):
                total += cls._of_block(block)
            return total

        return rows.reduce(look, Observed.__add__)

    @classmethod
    def _of_block(cls, part: Part) -> Self:
        x, w = dense(part.x).astype(float), part.frequencies
        gaps = np.isnan(x)
        if (blank := gaps.all(axis=1)).any():
            x, w, gaps = x[~blank], w[~blank], gaps[~blank]
        # One of the column's own values, so that a constant column has a scatter of exactly 0.
        shift = np.nan_to_num(x[gaps.argmin(axis=0), range(x.shape[1])]) if len(x) else np.zeros(x.shape[1])
        weights = w @ ~gaps
        with np.errstate(all="ignore"):
            offset = w @ np.where(gaps, 0, x - shift) / np.where(weights > 0, weights, 1)
            scatter = w @ np.where(gaps, 0, x - shift - offset) ** 2
        return cls(
            len(x), float(w.sum()), int(blank.sum()), gaps.sum(axis=0), weights, shift, offset, scatter
        )

    def __add__(self, other: Self) -> Self:
        weights, shift = self.weights + other.weights, np.where(self.weights > 0, self.shift, other.shift)
        share = other.weights / np.where(weights > 0, weights, 1)
        with np.errstate(all="ignore"):
            step = np.where(other.weights > 0, (other.shift - shift) + (other.offset - self.offset), 0)
            scatter = self.scatter + other.scatter + step**2 * self.weights * share
            offset = self.offset + step * share
        totals = self.rows + other.rows, self.weight + other.weight, self.blank + other.blank
        return type(self)(*totals, self.gaps + other.gaps, weights, shift, offset, scatter)

    @property
    def moments(self) -> Moments:
        """As if each column's gaps were like its other cells, and fell independently of other gaps."""
        with np.errstate(over="ignore"):
            scatter = self.scatter * ((self.weight - 1) / (self.weights - 1))
        return Moments.given(
            self.rows,
            self.weight,
            self.shift,
            self.offset,
            scatter,
            varies=(self.scatter != 0) | (self.offset != 0),
            gaps=self.gaps,
            dropped=self.blank,
            pair_weight=max(self.weight / float(np.mean(self.weight / self.weights)) ** 2, 2),
        )


def observed_problem(source: Source, scaling: Scaling, wanted: Wanted) -> Problem:
    """Each column's mean and variance from its own cells, for a table in which each has two."""
    observed = Observed.of(source)
    if observed.rows < 2:
        raise InputError(say("fit.too_few_rows", n=observed.rows))
    if observed.weight <= 1:
        raise too_little_weight(observed.weight)
    if empty := [source.names[k] for k in np.flatnonzero(observed.weights <= 1)]:
        fixes = [excluding(empty)] if len(empty) < len(source.names) else []
        raise InputError(say("gaps.too_few_values", columns=empty), fixes)
    problem = Problem(source.shape, observed.moments, scaling, wanted)
    check_problem(problem, source.names)
    return problem
