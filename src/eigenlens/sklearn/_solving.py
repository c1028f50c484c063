"""From rows, all at once or batch by batch, through the engine to the numbers of a fit."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from eigenlens._advice import fit_notes
from eigenlens._engine import memory
from eigenlens._engine.basis import Basis, Residual
from eigenlens._engine.centring import Centring, Scaling
from eigenlens._engine.matrices import Floats, Matrix
from eigenlens._engine.moments import Moments
from eigenlens._engine.problem import Problem
from eigenlens._engine.solve import Solution, first_pass, plan, solve
from eigenlens._fit.estimates.merged import Pool
from eigenlens._fit.refusals import AllConstantError, check_problem
from eigenlens._rows.source import Source
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._text.notes import Note
from eigenlens.sklearn._inputs import float_type, refuse_gaps, refusing_infinity, source_of
from eigenlens.sklearn._n_components import Count, sample_count
from eigenlens.sklearn._remembered import WIDEST_SCATTER, Tally

_INEXACT = ("low-precision", "not-converged")


@dataclass(frozen=True)
class Answer:
    basis: Basis
    """The kept components that have variance."""
    count: int
    """How many components to give. Any beyond those of ``basis`` have no variance."""
    moments: Moments
    doubts: tuple[Note, ...] = ()
    """Where the accuracy promise may not hold."""

    @classmethod
    def of(cls, problem: Problem, count: Count, source: Source, solver: Callable[[], Solution]) -> Self:
        moments = problem.moments
        if not _has_variance(problem, source):
            return cls.without_variance(problem.centring, moments, count)
        solution = solver()
        kept = count.settle(solution.basis)
        solution = solution.first(kept)
        notes = [
            *fit_notes.about_columns(problem.centring, source.names, problem.shape),
            *fit_notes.about_components(solution, problem.wanted, problem.shape.tolerance, "notes.try_fewer"),
        ]
        doubts = tuple(note for note in notes if note.code in _INEXACT)
        return cls(solution.basis, kept, solution.moments if solution.moments.full else moments, doubts)

    @classmethod
    def without_variance(cls, centring: Centring, moments: Moments, count: Count) -> Self:
        vectors = np.empty((len(centring.mean), 0))
        basis = Basis(centring, np.empty(0), vectors, Residual(), moments.rows, moments.weight)
        return cls(basis, count.settle(basis), moments)

    @property
    def values(self) -> Floats:
        return np.pad(self.basis.values, (0, self.count - len(self.basis.values)))

    @property
    def noise_variance(self) -> float:
        """The mean of those of the min(n, p) eigenvalues that are left out."""
        n, p = sample_count(self.moments.rows, self.moments.weight), len(self.basis.vectors)
        return self.basis.residual.variance / max(min(n, p) - self.count, 1)

    def holding_type(self, dtype: np.dtype[Any]) -> np.dtype[Any]:
        """``dtype``, unless the variances, being squares, are outside its range."""
        limits, values = np.finfo(dtype), self.basis.values
        fits = ((values > float(limits.tiny)) & (values < float(limits.max))).all()
        return dtype if fits else np.dtype(np.float64)


def _has_variance(problem: Problem, source: Source) -> bool:
    """Refuses what ``pca`` refuses, except a constant table: one fold of a search may well be that."""
    try:
        check_problem(problem, source.names)
    except AllConstantError:
        return False
    return True


def solve_whole(x: Matrix, weights: Floats | None, count: Count, scaling: Scaling) -> tuple[Answer, Tally]:
    n, p = x.shape
    rows = n if weights is None else int(np.count_nonzero(weights))
    if not rows:
        raise InputError(say("estimator.weights_all_zero"))
    count.check(n if weights is None else sample_count(rows, weights.sum()), p)
    source, wanted = source_of(x, weights), count.wanted(rows)
    attempts = plan(source.shape, wanted)
    with refusing_infinity(x):
        moments = first_pass(source, attempts[0], full=p <= WIDEST_SCATTER)
    refuse_gaps(x, source, moments)
    problem = Problem(source.shape, moments, scaling, wanted)
    answer = Answer.of(problem, count, source, lambda: solve(problem, source, attempts))
    return answer, Tally.after_fit(answer.moments, answer.basis, source.shape.resolution, float_type(x))


def solve_batch(
    before: Pool | None, x: Matrix, weights: Floats | None, count: Count, scaling: Scaling
) -> tuple[Answer | None, Pool]:
    """There is no answer while the divisor Σw − 1 is not positive, except that one row has no variance."""
    n, p = x.shape[0] + (before.moments.rows if before else 0), x.shape[1]
    count.check(p, p)  # more rows may yet come
    memory.require(10.0 * min(n, p) * p, say("fit.this_analysis", n=n, p=p), say("estimator.use_fit"))
    source = source_of(x, weights)
    with refusing_infinity(x):
        pool = Pool.of_rows(source)
    refuse_gaps(x, source, pool.moments)
    pool = before.joined(pool) if before else pool
    moments = pool.moments
    if moments.rows == 1:
        mean, zero = moments.shift + moments.offset, np.zeros(p)
        return Answer.without_variance(Centring(mean, zero, zero, scaling), moments, count), pool
    if moments.weight <= 1 + 1e-9:
        return None, pool
    problem = pool.problem(scaling, count.wanted(moments.rows))
    return Answer.of(problem, count, source, lambda: pool.solve(problem)), pool
