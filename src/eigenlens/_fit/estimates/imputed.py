"""Regularised iterative PCA (Josse and Husson): fill the gaps from the components, refit, and repeat.

A filled cell is a best guess, so it varies less than the cell it stands for. Each round adds that
shortfall back to the scatter, as the EM algorithm does. The work is done on standardised columns, so
that the noise of a column in large units is not poured into one in small units.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.centring import STANDARDISED
from eigenlens._engine.filling import Filler, Imputer
from eigenlens._engine.matrices import EPS
from eigenlens._engine.moments import Moments, merge
from eigenlens._engine.parts import Shape
from eigenlens._engine.problem import Problem, Wanted
from eigenlens._engine.solve import plan
from eigenlens._engine.symmetric import leading_eigenpairs
from eigenlens._fit.estimates.cross_validation import cross_validate
from eigenlens._fit.estimates.estimate import IMPUTED, Estimated
from eigenlens._fit.estimates.from_moments import solve_estimated
from eigenlens._rows.source import Source
from eigenlens._text import say
from eigenlens._text.arguments import excluding
from eigenlens._text.notes import Note
from eigenlens._text.progress import task
from eigenlens._text.remedies import remedy

_SMALL_TABLE = 200_000
"""In cells. Such a table is read only once."""


def from_filled_rows(source: Source, problem: Problem, rank: int | None, *, whole_matrix: bool) -> Estimated:
    """``problem`` comes from ``observed_problem``. ``rank`` is that of the filling, if it was asked for."""
    moments, p = problem.moments, int(problem.centring.active.sum())
    key = "gaps.filled_by_cv" if rank is None else "gaps.filled"
    if rank is None:
        rank = max(cross_validate(source, problem.centring, moments, seed=0)[0] or 1, 1)
    # Some variance must be left over, or nothing tells signal from noise.
    rank = min(rank, p - 1, moments.rows - 2)
    imputer, expected, settled = _iterate(source, problem, rank, whole_matrix)
    columns, cells = tuple(source.names[k] for k in np.flatnonzero(moments.gaps)), int(moments.gaps.sum())
    share = cells / (moments.rows * problem.shape.p)
    notes = [Note("gaps-filled", "info", say(key, n=cells, share=share, rank=rank), columns)]
    if not settled:
        fewer = remedy(say("fit.keep", k=rank // 2), unset=["variance"], n_components=rank // 2)
        fix = fewer if rank > 1 else excluding([source.names[moments.gaps.argmax()]])
        notes.append(Note("not-converged", "warning", say("gaps.filling_unsettled", rank=rank), (), (fix,)))
    solution = solve_estimated(replace(problem, moments=expected), source.changed(imputer=imputer))
    return Estimated(IMPUTED, solution, tuple(notes), imputer)


def _iterate(
    source: Source, problem: Problem, rank: int, whole_matrix: bool
) -> tuple[Imputer, Moments, bool]:
    """An imputer, the moments that the table has when it is filled so, and whether those settled."""
    observed, shape, active = problem.moments, problem.shape, problem.centring.active
    full = whole_matrix or _matrix_is_affordable(replace(shape, n=observed.rows), rank)
    small = observed.rows * shape.p <= _SMALL_TABLE
    # Where a round is costly, it is enough to come well within the sampling error.
    tolerance, rounds = (1e-8, 2000) if small and shape.p <= 100 else (0.02 / np.sqrt(observed.weight), 300)
    # Stored numbers cannot follow a smaller change.
    tolerance += EPS * (abs(problem.centring.mean[active]) / problem.centring.std[active]).max()
    whole = source.whole() if small else None

    def expected_moments(imputer: Imputer) -> Moments:
        found = (
            source.reduce(lambda part: imputer.summarize(part, full), merge)
            if whole is None
            else imputer.summarize(whole, full)
        )
        return replace(
            observed, shift=found.shift, offset=found.offset, scatter=found.scatter, rounding=found.rounding
        )

    p = int(active.sum())
    imputer = Imputer(problem.centring.standardised(), Filler(np.zeros((p, 0)), np.ones(p)))
    with task(say("gaps.filling")):
        for done in range(1, rounds + 1):
            moments = expected_moments(imputer)
            filled = source.changed(imputer=imputer)
            better = _refitted(Problem(shape, moments, STANDARDISED, Wanted(rank)), filled, active)
            settled = better.distance(imputer) < tolerance and done > 1
            if settled or done == rounds:
                break
            imputer = better
    return imputer, moments, settled


def _matrix_is_affordable(shape: Shape, rank: int) -> bool:
    if shape.p <= min(max(2 * shape.n, 300), 1000):
        return True
    return plan(shape, Wanted(max(rank, 1)))[0].solver == "covariance"


def _refitted(problem: Problem, filled: Source, active: NDArray[np.bool_]) -> Imputer:
    moments, rank = problem.moments, problem.wanted.count or 0
    centring = replace(problem.centring, std=np.where(active, np.sqrt(moments.variances), 0))
    if not rank:
        values, vectors = np.zeros(0), np.zeros((len(active), 0))
    elif moments.full:
        values, vectors = leading_eigenpairs(centring.covariance(moments), lambda _: rank, few=True)
    else:
        basis = solve_estimated(problem, filled).basis
        values, vectors = basis.values, basis.vectors
    return Imputer(centring, Filler.of(values[:rank], vectors[active], moments.weight))
