"""Mergeable moments: what an array, a batch of a file and a Dask partition all reduce to."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.matrices import EPS, Floats, cells_where
from eigenlens._engine.parts import Part, Rows
from eigenlens._engine.products import Sums, diagonal, shifted_sums
from eigenlens._engine.records import cached_property


class InfiniteCellError(Exception):
    """Some cell is infinite. The caller, who knows the names, finds out which."""


@dataclass(frozen=True)
class Moments:
    """Weight, mean and scatter of the complete rows.

    The mean is ``shift + offset``, because one float far from zero would lose the digits that matter.
    """

    rows: int
    weight: float
    shift: Floats
    offset: Floats
    scatter: Floats
    """Σ w (x − mean)(x − mean)ᵀ, or only its diagonal."""
    rounding: Floats
    """Each column's sum of squares about the shift, times the precision it was added up in."""
    varies: NDArray[np.bool_]
    """Whether a column holds two different values. Its scatter cannot tell, since squares underflow."""
    gaps: NDArray[np.int64]
    """Gaps per column: in the ``dropped`` rows, or in all rows for an estimate across gaps."""
    dropped: int = 0
    pair_weight: float | None = None
    """For an estimate across gaps, the rows behind a typical entry: the harmonic mean over the pairs."""

    @classmethod
    def given(
        cls, rows: int, weight: float, shift: Floats, offset: Floats, scatter: Floats, **more: Any
    ) -> Self:
        """Moments that were not added up here. Unless ``more`` says otherwise, they are rounded once."""
        squares = diagonal(scatter)
        more = {"rounding": EPS * squares, "varies": squares > 0, "gaps": np.zeros(len(shift), int), **more}
        return cls(rows, weight, shift, offset, scatter, **more)

    @property
    def full(self) -> bool:
        return self.scatter.ndim == 2

    @property
    def rows_per_pair(self) -> float:
        """The n that sets the sampling error of a correlation."""
        return self.pair_weight or self.weight

    @cached_property
    def variances(self) -> Floats:
        return np.maximum(diagonal(self.scatter), 0.0) / (self.weight - 1)


def gather(rows: Rows, *, full: bool, single: bool = False, compiled: bool = False) -> Moments:
    """One pass over ``rows``. ``single`` allows float32 products, and ``compiled`` Numba's sparse loops."""
    return rows.reduce(partial(summarize, full=full, single=single, compiled=compiled), merge, square=full)


def summarize(part: Part, *, full: bool, single: bool = False, compiled: bool = False) -> Moments:
    """The moments of one part. Gaps and infinities show in the sums, so clean rows are never scanned."""
    n, p = part.x.shape
    with np.errstate(all="ignore"):
        sums = shifted_sums(part, full=full, single=single, compiled=compiled) if n else None
        if sums is not None:
            return _about_the_mean(part, sums)
        if len(cells_where(np.isinf, part.x)[0]):
            raise InfiniteCellError
        complete = part.without_gaps()
        if len(complete) < len(part):
            gaps = np.bincount(cells_where(np.isnan, part.x)[1], minlength=p)
            moments = summarize(complete, full=full, single=single, compiled=compiled)
            return replace(moments, gaps=gaps, dropped=len(part) - len(complete))
        if single and len(part):
            return summarize(part, full=full, compiled=compiled)
        # No rows, or finite cells whose very sum overflows. The latter leaves an infinite scatter.
        spread = np.where(abs(part.x).sum(axis=0) > 1e300, np.inf, 0.0)
    zero = np.zeros(p)
    return Moments.given(
        len(part), part.weight, zero, zero, np.diag(spread) if full else spread, rounding=zero
    )


def _about_the_mean(part: Part, sums: Sums) -> Moments:
    weight = part.weight
    offset = sums.first / weight
    rounding = sums.precision * sums.squares
    scatter = sums.second
    scatter -= _square(offset * weight**0.5, full=scatter.ndim == 2)
    gaps = np.zeros(len(offset), int)
    return Moments(len(part), weight, sums.shift, offset, scatter, rounding, sums.varies, gaps)


def merge(a: Moments, b: Moments) -> Moments:
    """The moments of two sets of rows together (Chan, Golub and LeVeque's update)."""
    gaps, dropped = a.gaps + b.gaps, a.dropped + b.dropped
    if not (a.rows and b.rows):
        return replace(a if a.rows else b, gaps=gaps, dropped=dropped)
    weight = a.weight + b.weight
    with np.errstate(all="ignore"):
        step, between = between_means(a, b)
        scatter = _square(between, full=a.full)
        scatter += a.scatter
        scatter += b.scatter
        # Keep the heavier side's shift, so that the offset stays small.
        shift, offset = (
            (a.shift, a.offset + step * (b.weight / weight))
            if a.weight >= b.weight
            else (b.shift, b.offset - step * (a.weight / weight))
        )
        rounding = a.rounding + b.rounding + EPS * between**2
    varies = a.varies | b.varies | (a.shift != b.shift)
    return Moments(a.rows + b.rows, weight, shift, offset, scatter, rounding, varies, gaps, dropped)


def between_means(a: Moments, b: Moments) -> tuple[Floats, Floats]:
    """The step from the mean of ``a`` to that of ``b``, and the row whose square it adds to their scatter."""
    step = (b.shift - a.shift) + (b.offset - a.offset)
    return step, step * np.sqrt(a.weight / (a.weight + b.weight) * b.weight)


def _square(vector: Floats, *, full: bool) -> Floats:
    return vector[:, None] * vector if full else vector**2
