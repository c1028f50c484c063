"""S of several sets of rows together, from what is remembered of each: its moments and a root of its scatter.

Joining roots by QR never squares the table, so an ill-conditioned one needs no second look at its rows.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.accuracy import SAFETY, relative
from eigenlens._engine.basis import Basis
from eigenlens._engine.centring import UNSCALED, Centring, Scaling
from eigenlens._engine.matrices import EPS, Floats
from eigenlens._engine.moments import Moments, between_means, merge, summarize
from eigenlens._engine.parts import Part, Rows, Shape
from eigenlens._engine.problem import Problem, Wanted
from eigenlens._engine.qr import spectrum_of_triangle, stack_triangles, triangle_of
from eigenlens._engine.solve import Solution, conclude


@dataclass(frozen=True)
class Pool:
    """All that the analysis of some rows needs of them."""

    moments: Moments
    """With only the diagonal of the scatter."""
    resolution: Floats
    """Each column's relative rounding, in the coarsest type that it was stored in."""
    root: Floats
    """R with RᵀR = Σ w (x − mean)(x − mean)ᵀ."""
    rounding: Floats | float = 0.0
    """For each column, the error in RᵀR that is due to a start from sums of squares."""
    joins: int = 0

    @classmethod
    def of_rows(cls, rows: Rows) -> "Pool":
        """In one pass. Rows with a gap are counted and left out."""
        resolution = rows.shape.resolution

        def look(part: Part) -> Pool:
            moments = summarize(part, full=False)
            centring = Centring(moments.shift, moments.offset, np.ones(len(resolution)), UNSCALED)
            with np.errstate(all="ignore"):  # an overflow shows in the moments, and is refused from there
                root = triangle_of(part.without_gaps() if moments.dropped else part, centring)[1:, 1:]
            return cls(moments, resolution, root)

        return replace(rows.reduce(look, Pool.joined), joins=0)

    @classmethod
    def of_basis(cls, moments: Moments, resolution: Floats, basis: Basis) -> Self:
        """From components that carry all the variance."""
        root = basis.vectors * np.sqrt(basis.values) * np.sqrt(moments.weight - 1)
        return cls(without_products(moments), resolution, root.T * basis.centring.divisor)

    @classmethod
    def of_scatter(cls, moments: Moments, resolution: Floats) -> Self:
        # In each column's own unit, so that a small column keeps its digits beside a large one.
        lengths = np.sqrt(np.maximum(moments.scatter.diagonal(), 0))
        units = np.where(lengths > 0, lengths, 1)
        values, vectors = np.linalg.eigh(moments.scatter / units / units[:, None])
        # The rows span so many directions at most, and any others would be the square root of rounding.
        values[: max(len(values) - (moments.rows - 1), 0)] = 0
        root = (vectors * np.sqrt(np.maximum(values, 0))).T * lengths
        rounding = moments.rounding + EPS * values[-1] * lengths**2
        return cls(without_products(moments), resolution, root, rounding)

    def joined(self, other: "Pool") -> "Pool":
        a, b = self.moments, other.moments
        moments = merge(a, b)
        if not (a.rows and b.rows):
            return replace(self if a.rows else other, moments=moments)
        with np.errstate(all="ignore"):
            # The scatter of both is that of each, and that between their two means.
            root = stack_triangles(self.root, np.vstack([other.root, between_means(a, b)[1]]))
        resolution = np.maximum(self.resolution, other.resolution)
        return Pool(moments, resolution, root, self.rounding + other.rounding, self.joins + other.joins + 1)

    def reordered(self, order: NDArray[np.intp]) -> Self:
        """With the columns at these positions."""
        fields = ("shift", "offset", "scatter", "rounding", "varies", "gaps")
        moments = replace(self.moments, **{name: getattr(self.moments, name)[order] for name in fields})
        rounding = np.broadcast_to(self.rounding, len(order))[order]
        return type(self)(moments, self.resolution[order], self.root[:, order], rounding, self.joins)

    def problem(self, scaling: Scaling, wanted: Wanted) -> Problem:
        # Each join rounds the root anew, and those roundings add up like a random walk.
        drift = self.joins**0.5 / 2
        return Problem(Shape(self.moments.rows, self.resolution), self.moments, scaling, wanted, drift)

    def solve(self, problem: Problem) -> Solution:
        factor = problem.centring.gain / np.sqrt(self.moments.weight - 1)
        spectrum = spectrum_of_triangle(problem, self.root * factor)
        errors = spectrum.errors * max(problem.drift, 1)
        if np.any(self.rounding):
            inherited = SAFETY * (self.rounding * factor * factor) @ spectrum.vectors**2
            errors += relative(inherited, spectrum.values[: len(errors)])
        return conclude(replace(spectrum, errors=errors), "qr", problem.wanted)

    def full_moments(self) -> Moments:
        """With the whole p × p scatter."""
        scatter = self.root.T @ self.root
        np.fill_diagonal(scatter, self.moments.scatter)
        return replace(self.moments, scatter=scatter, rounding=self.moments.rounding + self.rounding)


def without_products(moments: Moments) -> Moments:
    return replace(moments, scatter=moments.scatter.diagonal().copy()) if moments.full else moments
