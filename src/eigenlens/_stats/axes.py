"""The components that a fit did not keep, for the methods that look beyond the kept ones."""

from dataclasses import replace

from eigenlens._analysis import Analysis
from eigenlens._engine import memory
from eigenlens._engine.parts import Shape
from eigenlens._engine.problem import Problem, Wanted
from eigenlens._engine.solve import Attempt, Solution, first_pass, plan, solve
from eigenlens._estimates.from_moments import solve_estimated
from eigenlens._estimates.observed import GapMoments

_LARGEST_WHOLE = 2500


def all_are_affordable(shape: Shape) -> bool:
    """Whether every component of such a table can be found in seconds."""
    size = min(shape.n, shape.p)
    if shape.access == "cluster":  # no Gram solver there
        size = shape.p
    return size <= _LARGEST_WHOLE and size * shape.p <= 2**26 and memory.fits(4.0 * size * shape.p)


def leading_solution(result: Analysis, count: int | None = None, solver: str = "auto") -> Solution:
    """The first ``count`` components of the analysed matrix, or all. Signs need not be the result's."""
    solution, shape, kept = result._solution, result._source.shape, len(result._basis.values)
    if not len(solution.left_out) or (count is not None and count <= kept):
        return solution.first(count or kept)
    problem = Problem(shape, solution.moments, result._basis.centring.scaled, Wanted(count))
    if isinstance(solution.moments, GapMoments):
        return solve_estimated(problem, result._source if solution.moments.full else result._rows())
    if solution.solver == "covariance":  # if the moments at hand are enough, no row is read again
        found = solve(problem, result._source, [Attempt("covariance")])
        if not found.unresolved:
            return found
    rows, attempts = result._rows(), plan(shape, problem.wanted, solver)
    return solve(replace(problem, moments=first_pass(rows, attempts[0])), rows, attempts)
