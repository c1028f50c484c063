"""Regularised iterative PCA (Josse and Husson): fill the gaps from the components, refit, and repeat.

A filled cell is a best guess, so it varies less than the cell it stands for. Each round adds that
shortfall back to the scatter, as the EM algorithm does. The work is done on standardised columns, so
that the noise of a column in large units is not poured into one in small units.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.centring import Centring
from eigenlens._engine.filling import Filler
from eigenlens._engine.matrices import EPS, Floats, Matrix, complete_rows, is_sparse, spans
from eigenlens._engine.moments import Moments, merge, summarize
from eigenlens._engine.parts import Part, Shape
from eigenlens._engine.problem import Problem, Wanted
from eigenlens._engine.solve import plan
from eigenlens._engine.symmetric import leading_eigenpairs
from eigenlens._estimates.from_moments import solve_estimated
from eigenlens._estimates.observed import BLOCK_CELLS
from eigenlens._progress import task
from eigenlens._sources.source import Source
from eigenlens._text import say

_SMALL_TABLE = 200_000
"""In cells. Such a table is read only once."""


@dataclass(frozen=True)
class _Imputer:
    centring: Centring
    """It standardises."""
    filler: Filler
    """For the columns that are not constant."""

    def __call__(self, x: Matrix) -> Matrix:
        return self._filled(Part(x), lambda *_: None)

    def summarize(self, part: Part, full: bool) -> Moments:
        """The moments of the filled rows, with the scatter that the filled cells lack."""
        active, signal = self.centring.active, self.filler.signal
        lacking = np.zeros((len(signal),) * (2 if full else 1))

        def allow_for(gaps: Floats, doubt: Floats) -> None:
            own = np.einsum("ik,ik->k", gaps, gaps) * self.filler.noise
            shared = ((doubt.transpose(0, 2, 1) @ signal.T) * gaps[:, None]).reshape(-1, len(signal))
            lacking[...] += shared.T @ shared + np.diag(own) if full else (shared**2).sum(axis=0) + own

        moments = summarize(Part(self._filled(part, allow_for), part.weights), full=full)
        std = self.centring.std[active]
        scatter = moments.scatter.copy()
        if full:
            scatter[np.ix_(active, active)] += lacking * std * std[:, None]
        else:
            scatter[active] += lacking * std * std
        return replace(moments, scatter=scatter)

    def _filled(self, part: Part, allow_for: Callable[[Floats, Floats], None]) -> Matrix:
        """``allow_for`` gets each block's gaps, as √weight, and the doubt left in its rows' scores."""
        rows, active = np.flatnonzero(~complete_rows(part.x)), self.centring.active
        if not len(rows):
            return part.x
        x, roots, guesses = part.x.astype(float), np.sqrt(part.frequencies), []
        for span in spans(len(rows), max(BLOCK_CELLS // x.shape[1], 1)):
            z = self.centring.apply(x[rows[span]])
            gaps, guess = np.isnan(z), np.zeros(z.shape)
            for within, filled, doubt in self.filler.expected(z[:, active]):
                guess[within, active] = filled
                allow_for(gaps[within, active] * roots[rows[span][within], None], doubt)
            guesses.append(self.centring.undo(guess)[gaps])
        cells = x.data if is_sparse(x) else x  # either way, the gaps come row by row
        cells[np.isnan(cells)] = np.concatenate(guesses)
        return x

    def distance(self, other: "_Imputer") -> float:
        """The largest change of a mean, a deviation or a communality, in standard units."""
        ours, theirs = self.centring, other.centring
        moves = (ours.mean - theirs.mean) + (ours.remainder - theirs.remainder), ours.std - theirs.std
        noise = abs(self.filler.noise - other.filler.noise).max()
        return float(max(abs(np.array(moves) * ours.gain).max(), noise))


def impute(
    source: Source, problem: Problem, rank: int, *, whole_matrix: bool
) -> tuple[Source, Problem, bool]:
    """A source that fills its gaps, the problem with its moments, and whether those settled."""
    observed, shape, active = problem.moments, problem.shape, problem.centring.active
    full = whole_matrix or _matrix_is_affordable(replace(shape, n=observed.rows), rank)
    small = observed.rows * shape.p <= _SMALL_TABLE
    # Where a round is costly, it is enough to come well within the sampling error.
    tolerance, rounds = (1e-8, 2000) if small and shape.p <= 100 else (0.02 / np.sqrt(observed.weight), 300)
    # Stored numbers cannot follow a smaller change.
    tolerance += EPS * (abs(problem.centring.mean[active]) / problem.centring.std[active]).max()
    whole = source.whole() if small else None

    def expected_moments(imputer: _Imputer) -> Moments:
        found = (
            source.reduce(lambda part: imputer.summarize(part, full), merge)
            if whole is None
            else imputer.summarize(whole, full)
        )
        changes: dict[str, Any] = {
            key: getattr(found, key) for key in ("shift", "offset", "scatter", "rounding")
        }
        return replace(observed, **changes)

    p = int(active.sum())
    imputer = _Imputer(replace(problem.centring, scaled=True), Filler(np.zeros((p, 0)), np.ones(p)))
    with task(say("stats.filling")):
        for done in range(1, rounds + 1):
            moments = expected_moments(imputer)
            filled = Source(source.reader, replace(source.selection, fill=imputer))
            better = _refitted(Problem(shape, moments, True, Wanted(rank)), filled, active)
            settled = better.distance(imputer) < tolerance and done > 1
            if settled:
                break
            imputer = better
    return filled, replace(problem, moments=moments), settled


def _matrix_is_affordable(shape: Shape, rank: int) -> bool:
    if shape.p <= min(max(2 * shape.n, 300), 1000):
        return True
    return plan(shape, Wanted(max(rank, 1)))[0].solver == "covariance"


def _refitted(problem: Problem, filled: Source, active: NDArray[np.bool_]) -> _Imputer:
    moments, rank = problem.moments, problem.wanted.count or 0
    centring = replace(problem.centring, std=np.where(active, np.sqrt(moments.variances), 0))
    if not rank:
        values, vectors = np.zeros(0), np.zeros((len(active), 0))
    elif moments.full:
        values, vectors = leading_eigenpairs(centring.covariance(moments), lambda _: rank, few=True)
    else:
        basis = solve_estimated(problem, filled).basis
        values, vectors = basis.values, basis.vectors
    return _Imputer(centring, Filler.of(values[:rank], vectors[active], moments.weight))
