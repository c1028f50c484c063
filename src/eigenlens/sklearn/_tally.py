"""What ``partial_fit`` remembers of the rows so far: their moments, and a square root of their scatter.

Updating the root by QR never squares the table, so it needs no second look at an ill-conditioned one.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from eigenlens._engine import memory
from eigenlens._engine.accuracy import SAFETY, relative
from eigenlens._engine.basis import Basis
from eigenlens._engine.matrices import EPS, Floats, dense
from eigenlens._engine.moments import Moments, merge
from eigenlens._engine.parts import Part, Shape
from eigenlens._engine.problem import Problem, Wanted
from eigenlens._engine.qr import spectrum_of_triangle, stack_triangles
from eigenlens._engine.solve import Solution, conclude
from eigenlens._errors import InputError
from eigenlens._sources.source import Source
from eigenlens._text import say

WIDEST_SCATTER = 256
"""Up to this many columns ``fit`` may keep the p × p scatter, which adds 0.5 MB to a saved estimator."""
_BLOCK_CELLS = 2**16


@dataclass(frozen=True, kw_only=True)
class _UpdatedProblem(Problem):
    """Each update rounds R anew, and over thousands of them that would pass for a component."""

    drift: float

    @cached_property
    def noise(self) -> Floats:
        return super().noise + 4 * EPS * self.drift * self.centring.spread


@dataclass(frozen=True)
class Tally:
    moments: Moments
    resolution: Floats
    """That of the coarsest batch."""
    dtype: np.dtype[Any]
    root: Floats | None = None
    """R with RᵀR = Σ w (x − mean)(x − mean)ᵀ. ``fit`` leaves finding it to ``resumed``."""
    rank: int | None = None
    """Set by a ``fit`` that kept all the variance: so many of its components give R."""
    rounding: Floats | None = None
    """For each column, the error in RᵀR that is due to a start from sums of squares."""
    updates: int = 0

    @classmethod
    def after_fit(cls, moments: Moments, basis: Basis, resolution: Floats, dtype: np.dtype[Any]) -> Self:
        whole = basis.residual.variance == 0
        if whole or len(resolution) > WIDEST_SCATTER:
            moments = _without_products(moments)
        return cls(moments, resolution, dtype, rank=len(basis.values) if whole else None)

    def resumed(self, basis: Basis) -> Self:
        """With R, from what ``fit`` kept. ``basis`` is the estimator's."""
        moments = self.moments
        if self.rank is not None and self.rank <= len(basis.values):
            lengths = np.sqrt(basis.values[: self.rank]) * np.sqrt(moments.weight - 1)
            root = (basis.vectors[:, : self.rank] * lengths).T * basis.centring.unit
            return replace(self, root=root, rank=None)
        if not moments.full:
            raise InputError(say("estimator.cannot_continue", widest=WIDEST_SCATTER))
        # In each column's own unit, so that a small column keeps its digits beside a large one.
        lengths = np.sqrt(np.maximum(moments.scatter.diagonal(), 0))
        units = np.where(lengths > 0, lengths, 1)
        values, vectors = np.linalg.eigh(moments.scatter / units / units[:, None])
        root = (vectors * np.sqrt(np.maximum(values, 0))).T * lengths
        rounding = moments.rounding + EPS * values[-1] * lengths**2
        return replace(self, moments=_without_products(moments), root=root, rounding=rounding)

    @classmethod
    def including(cls, before: Self | None, source: Source, batch: Moments, dtype: np.dtype[Any]) -> Self:
        """``before`` and the rows of ``source``, whose own moments are ``batch``."""
        p, resolution = source.shape.p, source.shape.resolution
        rows = batch.rows + (before.moments.rows if before else 0)
        size = say("fit.this_analysis", n=rows, p=p)
        memory.require(10.0 * min(rows, p) * p, size, say("estimator.use_fit"))
        if before is None or before.root is None or not before.moments.rows:
            return cls(batch, resolution, dtype, _root(source, batch.shift, batch.offset))
        if not batch.rows:
            return before
        old, moments = before.moments, merge(before.moments, batch)
        # The scatter about this point is the batch's own plus that between the two means.
        step = (batch.shift - old.shift) + (batch.offset - old.offset)
        offset = batch.offset - step * np.sqrt(old.weight / moments.weight)
        root = stack_triangles(before.root, _root(source, batch.shift, offset))
        resolution, dtype = np.maximum(before.resolution, resolution), np.result_type(before.dtype, dtype)
        return cls(moments, resolution, dtype, root, rounding=before.rounding, updates=before.updates + 1)

    def problem(self, scale: bool, wanted: Wanted) -> Problem:
        shape = Shape(self.moments.rows, self.resolution)
        return _UpdatedProblem(shape, self.moments, scale, wanted, drift=self._drift)

    def solve(self, problem: Problem) -> Solution:
        factor = problem.centring.gain / np.sqrt(self.moments.weight - 1)
        spectrum = spectrum_of_triangle(problem, self.root * factor)
        errors = spectrum.errors * max(self._drift, 1)
        if self.rounding is not None:
            inherited = SAFETY * (self.rounding * factor * factor) @ spectrum.vectors**2
            errors += relative(inherited, spectrum.values[: len(errors)])
        return conclude(problem, replace(spectrum, errors=errors), "qr")

    @property
    def _drift(self) -> float:
        """The rounding of all the updates, in units of one QR's. It adds up like a random walk."""
        return float(np.sqrt(self.updates)) / 2


def _without_products(moments: Moments) -> Moments:
    return replace(moments, scatter=moments.scatter.diagonal().copy()) if moments.full else moments


def _root(source: Source, shift: Floats, offset: Floats) -> Floats:
    """R of √w·(x − shift − offset)."""
    p = len(shift)

    def triangle(part: Part) -> Floats:
        root = np.empty((0, p))
        for block in part.blocks(max(_BLOCK_CELLS // p, 4 * p)):
            centred = np.subtract(dense(block.x), shift, dtype=float) - offset
            root = stack_triangles(root, centred * np.sqrt(block.frequencies)[:, None])
        return root

    return source.reduce(triangle, stack_triangles)
