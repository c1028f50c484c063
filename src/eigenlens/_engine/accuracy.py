"""A solver's answer, and the judging of it against the accuracy promise.

Worst-case bounds carry factors of n or p and would send ordinary tables to the slow solver, so these
are estimates from the answer itself. The tests hold them against 100-digit arithmetic.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from eigenlens._engine.basis import Residual
from eigenlens._engine.matrices import EPS, Floats
from eigenlens._engine.problem import Problem
from eigenlens._engine.records import cached_property

CLOSEST_GAP = 1e-3
"""Loadings are promised only for an eigenvalue at least this far, relatively, from its neighbours."""
SAFETY = 8
"""Each estimate is this many times the error to be expected."""


def size_along(vectors: Floats, sizes: Floats) -> Floats:
    """√Σ_k (u_kj · size_k)²: how much of independent errors in the columns lands on each direction."""
    terms = abs(vectors) * sizes[:, None]
    largest = np.maximum(terms.max(axis=0, initial=0), 1e-307)  # so that no square overflows or vanishes
    return np.asarray(largest * np.linalg.norm(terms / largest, axis=0))


def relative(errors: Floats | float, values: Floats) -> Floats:
    """``errors / values``; infinite where a value is not safely a positive float."""
    with np.errstate(all="ignore"):
        return np.where(values > 1e-307, errors / values, np.inf)


@dataclass(frozen=True)
class Spectrum:
    """A solver's answer. It is judged in plain floats, which are faster than arrays for so few numbers."""

    problem: Problem
    values: Floats
    """Every eigenvalue that the solver found, largest first; at least as many as ``vectors``."""
    vectors: Floats
    errors: Floats
    """The estimated relative rounding error of each eigenvalue that has a vector."""
    beyond: Residual = Residual()  # noqa: RUF009 (it is frozen)
    """The eigenvalues that are not in ``values``."""
    rank: int | None = None
    """Set by a solver that can tell a small component from none."""
    converged: bool = True

    @cached_property
    def real(self) -> list[bool]:
        """Whether each component stands clear of the solver's rounding and that of the stored numbers."""
        if self.rank is not None:
            return [True] * len(self.errors)
        real, noise = [error < 1 for error in self.errors.tolist()], self.problem.noise
        values, clear = self.values[: len(real)].tolist(), 2 * noise.item(noise.argmax())
        if faint := [j for j, value in enumerate(values) if real[j] and (value <= 0 or value**0.5 <= clear)]:
            for j, size in zip(faint, size_along(self.vectors[:, faint], noise).tolist(), strict=True):
                real[j] = max(values[j], 0) ** 0.5 > 2 * size
        return real

    @cached_property
    def as_promised(self) -> list[bool]:
        """Whether each component is real, with its eigenvalue and its loadings within the tolerance."""
        tolerance = self.problem.shape.tolerance
        # Loadings are at most 1, so an error this small cannot move them by more than the tolerance.
        harmless = SAFETY * tolerance * CLOSEST_GAP
        return [
            real and (error <= harmless or (error <= tolerance and self._loading_error(j) <= tolerance))
            for j, (real, error) in enumerate(zip(self.real, self.errors.tolist(), strict=True))
        ]

    def _loading_error(self, j: int) -> float:
        """Rounding turns an eigenvector towards a neighbour by about error / gap.

        That moves its loadings by the same fraction of the neighbour's. In a near tie none are promised.
        """
        values, centring = self.values, self.problem.centring
        others = [i for i in (j - 1, j + 1) if 0 <= i < len(values)]
        gaps = np.array([abs(values[i] - values[j]) / max(values[i], values[j]) for i in others])
        if not others or gaps.min() < CLOSEST_GAP:
            return 0.0
        axes = self.vectors[:, np.minimum(others, len(self.errors) - 1)][centring.active]
        loadings = (abs(axes) / centring.spread[centring.active, None]).max(axis=0) * np.sqrt(values[j])
        return float(self.errors[j] / SAFETY * (np.minimum(loadings, 1) / gaps).max())


def sharpen(vectors: Floats, values: Floats, spread: Floats, times_s: Callable[[Floats], Floats]) -> None:
    """Recompute the entries of faint columns from u = S u / λ, in place.

    A solver leaves the same absolute error in every entry, and a loading divides by the column's
    spread. The errors of S u shrink with that spread.
    """
    faint = spread < 1e-3 * max(float(values[0]), 0) ** 0.5
    if np.count_nonzero(faint) and (faint := faint & (spread > 0)).any():
        image = times_s(vectors)[faint]
        vectors[faint] = np.divide(image, values, out=vectors[faint], where=values > EPS * values[0])
