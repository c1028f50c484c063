"""From rows to a basis: the fastest solver first, and a more exact one whenever the promise needs it."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from eigenlens._engine import memory
from eigenlens._engine.accuracy import Spectrum
from eigenlens._engine.basis import Basis
from eigenlens._engine.choice import (
    choose_solvers,
    floats_needed,
    repays_a_draft,
    repays_compiling,
    seconds,
    step_seconds,
)
from eigenlens._engine.compiled import compiled_loops
from eigenlens._engine.covariance import solve_covariance
from eigenlens._engine.gram import solve_gram, solve_gram_from_draft
from eigenlens._engine.krylov import solve_krylov
from eigenlens._engine.matrices import EPS, Floats
from eigenlens._engine.moments import Moments, gather
from eigenlens._engine.parts import CompleteRows, Rows, Shape
from eigenlens._engine.problem import Problem, Wanted
from eigenlens._engine.qr import solve_qr
from eigenlens._engine.records import updated
from eigenlens._engine.signs import orient
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._text.remedies import Remedy, remedy

_CHEAP = 1e8
"""This many multiplications take no noticeable time."""
_READING_A_CELL = 100
"""Reading one cell from a file takes as long as this many multiplications."""
_MOST_STEPS = 1000


class Attempt(NamedTuple):
    solver: str
    single: bool = False
    """Whether products may be taken in float32."""
    steps: int = _MOST_STEPS
    compiled: bool = False
    """Whether the products of a sparse table are left to Numba's loops."""
    draft: bool = False
    """Whether the Gram matrix is made in float32, and then corrected in float64."""


@dataclass(frozen=True)
class Solution:
    basis: Basis
    moments: Moments
    solver: str
    left_out: Floats
    """The eigenvalues after the kept ones: all of them, or only the next from the Krylov solver."""
    rank: int | None
    """Set where it was found to be lower than the table's size allows."""
    imprecise: tuple[int, ...]
    """The kept components for which the accuracy promise may not hold."""
    unresolved: bool
    """Whether components were left out that a more exact solver might have found to be real."""
    converged: bool

    def first(self, count: int) -> "Solution":
        """As if only the leading components had been asked for."""
        left_out = np.concatenate([self.basis.values[count:], self.left_out])
        imprecise = tuple(j for j in self.imprecise if j < count)
        return replace(self, basis=self.basis.first(count), left_out=left_out, imprecise=imprecise)


def plan(shape: Shape, wanted: Wanted, solver: str = "auto") -> list[Attempt]:
    """The attempts to make, in order. Refuses a job for which no solver has room."""
    if solver == "gram" and shape.access == "cluster":
        raise InputError(say("fit.gram_on_cluster"), [remedy(say("sources.auto_solver"), solver="auto")])
    if wanted.count and wanted.count > shape.p:
        wanted = Wanted(shape.p, wanted.variance)
    if repays_compiling(shape, wanted, solver) and compiled_loops():
        shape = replace(shape, compiled=True)
    names = choose_solvers(shape, wanted) if solver == "auto" else [solver]
    needs = {name: floats_needed(name, shape, wanted) for name in names}
    if not (names := [name for name in names if memory.fits(needs[name])]):
        fix = "fit.ask_for_fewer" if solver in ("auto", "krylov") else "fit.let_auto_choose"
        what = say("fit.this_analysis", n=shape.n, p=shape.p)
        raise memory.refusal(min(needs.values()), what, say(fix), _ways_to_fit(shape, wanted, solver))
    attempts = [Attempt(names[0])]
    if names[0] == "krylov" and names[1:]:
        # A flat spectrum is slow to converge: give up well after the direct solver would have been done.
        steps = 1.5 * seconds(names[1], shape, wanted) / step_seconds(shape, wanted)
        attempts = [Attempt("krylov", steps=int(min(steps, _MOST_STEPS))), Attempt(names[1])]
    if shape.p >= 32 and shape.single and names[0] in ("covariance", "krylov") and not _is_cheap(shape):
        attempts.insert(0, attempts[0]._replace(single=True))
    if attempts[-1].solver == "gram" and repays_a_draft(shape, wanted):
        attempts.insert(-1, Attempt("gram", draft=True))
    if solver == "auto" and memory.fits(floats_needed("qr", shape, wanted)):
        attempts.append(Attempt("qr"))
    return [attempt._replace(compiled=True) for attempt in attempts] if shape.compiled else attempts


def _ways_to_fit(shape: Shape, wanted: Wanted, solver: str) -> list[Remedy]:
    """A change of solver or of count after which the job would fit in memory, if there is one."""

    def fits(wanted: Wanted) -> bool:
        return any(memory.fits(floats_needed(name, shape, wanted)) for name in choose_solvers(shape, wanted))

    changes: dict[str, Any] = {} if solver == "auto" else {"solver": "auto"}
    if changes and fits(wanted):
        return [remedy(say("sources.auto_solver"), **changes)]
    if wanted.variance is not None:
        changes["unset"] = ["variance"]
    counts = [count for count in (50, 10, 2) if fits(Wanted(count))]
    return [remedy(say("sources.fewer", n=count), n_components=count, **changes) for count in counts[:1]]


def first_pass(rows: Rows, attempt: Attempt, *, full: bool = False) -> Moments:
    """``full`` asks for the whole scatter, even if the solver needs only its diagonal."""
    return gather(
        rows, full=full or attempt.solver == "covariance", single=attempt.single, compiled=attempt.compiled
    )


def solve(problem: Problem, rows: Rows, attempts: list[Attempt]) -> Solution:
    """``problem.moments`` come from ``first_pass`` with the first attempt."""
    wanted, complete = problem.wanted, CompleteRows(rows) if problem.moments.dropped else rows
    if len(attempts) > 1 and _is_cheap(problem.shape):
        problem = problem.asking(Wanted())  # It costs nothing, and settles the rank and the residual too.
    answered, spectrum = attempts[0], None
    for attempt in attempts:
        if spectrum and answered.solver == "krylov" and attempt.solver != "qr":
            # After Krylov, float64 helps only if it converged, and covariance or Gram only if it did not.
            if attempt.solver == "krylov" and not spectrum.converged:
                continue
            if attempt.solver != "krylov" and spectrum.converged and attempts[-1].solver == "qr":
                continue
        lacks_scatter = attempt.solver == "covariance" and not problem.moments.full
        if lacks_scatter or (answered.single and not attempt.single):
            problem = replace(problem, moments=first_pass(rows, attempt))
        if found := _attempted(attempt, problem, complete):
            answered, spectrum = attempt, found
            if found.converged and all(found.as_promised) and _residual_is_known(found):
                break
    assert spectrum  # only a draft can give none, and it is never the last attempt
    return conclude(spectrum, answered.solver, wanted)


def _attempted(attempt: Attempt, problem: Problem, rows: Rows) -> Spectrum | None:
    match attempt.solver:
        case "covariance":
            return solve_covariance(problem)
        case "gram":
            return (solve_gram_from_draft if attempt.draft else solve_gram)(problem, rows)
        case "krylov":
            problem = updated(problem, shape=replace(problem.shape, compiled=attempt.compiled))
            return solve_krylov(problem, rows, single=attempt.single, steps=attempt.steps)
    return solve_qr(problem, rows)


def conclude(spectrum: Spectrum, solver: str, asked: Wanted) -> Solution:
    """Keep the components that are asked for and real, fix their signs, and record what is in doubt."""
    problem, real, as_promised = spectrum.problem, spectrum.real, spectrum.as_promised
    wanted = min(problem.count(spectrum.values, asked), len(real))
    count = wanted if all(real[:wanted]) else max(real.index(False), 1)
    vectors = spectrum.vectors
    if count < vectors.shape[1]:
        vectors = vectors[:, :count].copy(order="F")
    if problem.centring.has_constants:
        vectors[~problem.centring.active] = 0
    orient(vectors)
    rest = np.maximum(spectrum.values[count:], 0.0)
    moments, rank = problem.moments, spectrum.rank
    if count < wanted:
        # In mixed units, a component that this solver could not resolve may well be real.
        spread = problem.centring.spread[problem.centring.active]
        rank = count if spread.min() > 1e-3 * spread.max() else rank
    residual = spectrum.beyond.including(rest)
    return Solution(
        Basis(problem.centring, spectrum.values[:count], vectors, residual, moments.rows, moments.weight),
        moments,
        solver,
        left_out=rest[rest > 0.0] if count == wanted else rest[:0],
        rank=rank if rank is not None and rank < problem.most else None,
        imprecise=tuple(j for j in range(count) if not as_promised[j]),
        unresolved=count < wanted,
        converged=spectrum.converged,
    )


def _is_cheap(shape: Shape) -> bool:
    per_cell = min(shape.n, shape.p) + (0 if shape.access == "memory" else _READING_A_CELL)
    return shape.access != "cluster" and shape.n * shape.p * per_cell < _CHEAP


def _residual_is_known(spectrum: Spectrum) -> bool:
    """Whether the variance left out stands clear of rounding, as the limit for Q needs.

    For a large table the answer is always yes, since QR would take too long to improve on it.
    """
    count, most = spectrum.vectors.shape[1], spectrum.problem.most
    if count in (most, spectrum.rank) or most > 512:
        return True
    return bool(spectrum.values[count:].sum() + spectrum.beyond.variance > 1e4 * EPS * spectrum.values[0])
