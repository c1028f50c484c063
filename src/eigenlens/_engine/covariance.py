"""The solver for long tables: the eigenpairs of S, which one pass over the rows gave."""

import numpy as np

from eigenlens._engine.accuracy import SAFETY, relative, sharpen
from eigenlens._engine.problem import Problem, Spectrum
from eigenlens._engine.rows import EPS
from eigenlens._engine.symmetric import leading_eigenpairs


def solve_covariance(problem: Problem) -> Spectrum:
    centring, moments = problem.centring, problem.moments
    s = centring.covariance(moments)
    values, u = leading_eigenpairs(s, problem.count, few=problem.wanted.few_of(len(s)))
    kept = values[: u.shape[1]]
    sharpen(u, kept, centring.spread, lambda faint: s[faint] @ u)
    # The sums' rounding falls on each column by its own size; that of eigh is relative to λ₁.
    rounding = moments.rounding / (moments.weight - 1) * centring.gain * centring.gain
    errors = SAFETY * (np.einsum("kj,kj,k->j", u, u, rounding) + EPS * values[0])
    return Spectrum(values[: problem.most], u, relative(errors, kept))
