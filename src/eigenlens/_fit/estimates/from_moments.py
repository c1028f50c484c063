"""The components of moments that were given, or estimated across gaps, and so have no rows to go back to."""

from dataclasses import replace

import numpy as np

from eigenlens._engine.covariance import solve_covariance
from eigenlens._engine.matrices import EPS
from eigenlens._engine.parts import Rows
from eigenlens._engine.problem import Problem
from eigenlens._engine.solve import Attempt, Solution, conclude, plan, solve


def solve_estimated(problem: Problem, filled: Rows) -> Solution:
    """From the matrix if there is one. A table too wide for that is solved from its filled rows.

    What its filled cells lack then lies almost wholly on the diagonal of S, and is tiny beside the
    eigenvalues of so wide a table. It counts in the deviations and in the variance left out.
    """
    if problem.moments.full:
        return solve_matrix(problem)
    attempts = [each for each in plan(problem.shape, problem.wanted) if each.solver != "covariance"]
    solution = solve(problem, filled, [each for each in attempts if not each.single] or [Attempt("qr")])
    basis, p = solution.basis, problem.shape.p
    lacking = basis.centring.total_variance - basis.values.sum() - basis.residual.variance
    residual = basis.residual.including(np.full(p, max(lacking, 0) / p))
    return replace(solution, basis=replace(basis, residual=residual))


def solve_matrix(problem: Problem) -> Solution:
    centring, moments = problem.centring, problem.moments
    standardised = centring.standardised().covariance(moments)
    sizes = np.linalg.eigvalsh(standardised)
    rank = int((sizes > 16 * len(sizes) * EPS * sizes[-1]).sum())
    # Unlike a table's own matrix, an estimated one can have more than n − 1 positive eigenvalues.
    spectrum = solve_covariance(replace(problem, moments=replace(moments, rows=len(sizes) + 1)))
    count = min(rank, spectrum.vectors.shape[1])
    spectrum = replace(
        spectrum,
        problem=problem,
        values=spectrum.values[:rank],
        vectors=spectrum.vectors[:, :count],
        errors=spectrum.errors[:count],
        rank=rank if (spectrum.errors[:count] < 1).all() else None,
    )
    return conclude(spectrum, "covariance", problem.wanted)
