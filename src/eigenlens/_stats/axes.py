"""The components that a fit did not keep, for the methods that look beyond the kept ones."""

from dataclasses import replace

from eigenlens._analysis import Analysis
from eigenlens._engine import memory
from eigenlens._engine.basis import Basis
from eigenlens._engine.problem import Problem, Wanted
from eigenlens._engine.rows import Shape
from eigenlens._engine.solve import first_pass, plan, solve
from eigenlens._stats.pairwise import GapMoments, solve_matrix

_LARGEST_WHOLE = 2500


def all_are_affordable(shape: Shape) -> bool:
    """Whether every component of such a table can be found in seconds."""
    size = min(shape.n, shape.p)
    if shape.access == "cluster":  # no Gram solver there
        size = shape.p
    return size <= _LARGEST_WHOLE and size * shape.p <= 2**26 and memory.fits(4.0 * size * shape.p)


def leading_axes(result: Analysis, count: int | None = None) -> Basis:
    """The first ``count`` components of the analysed matrix, or all. Signs need not be the result's."""
    basis, solution, shape = result._basis, result._solution, result._source.shape
    if not len(solution.left_out) or (count is not None and count <= len(basis.values)):
        return basis.first(count or len(basis.values))
    problem = Problem(shape, solution.moments, basis.centring.scaled, Wanted(count))
    if isinstance(solution.moments, GapMoments) and solution.moments.full:
        return solve_matrix(problem).basis
    attempts = plan(shape, problem.wanted)
    if solution.solver == "covariance":  # the moments are at hand, so the rows need not be read again
        return solve(problem, result._source, [replace(attempts[0], solver="covariance")]).basis
    rows = result._rows()
    return solve(replace(problem, moments=first_pass(rows, attempts[0])), rows, attempts).basis
