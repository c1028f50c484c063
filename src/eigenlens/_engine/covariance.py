"""The solver for long tables: the eigenpairs of S, which one pass over the rows gave."""

from dataclasses import replace

import numpy as np

from eigenlens._engine.accuracy import SAFETY, Spectrum, relative, sharpen, size_along
from eigenlens._engine.matrices import EPS, Floats
from eigenlens._engine.problem import Problem
from eigenlens._engine.qr import spectrum_of_triangle
from eigenlens._engine.symmetric import leading_eigenpairs
from eigenlens._engine.threads import between_passes


def solve_covariance(problem: Problem) -> Spectrum:
    centring, moments = problem.centring, problem.moments
    s = centring.covariance(moments)
    # The sums are rounded in proportion to each column's size, and eigh in proportion to λ₁.
    rounding = moments.rounding / (moments.weight - 1) * centring.gain * centring.gain
    with between_passes(problem.shape.n * problem.shape.p, len(s)):
        values, u = leading_eigenpairs(s, problem.count, few=problem.wanted.few_of(len(s)))
    kept = values[: u.shape[1]]
    sharpen(u, kept, centring.spread, lambda v: s @ v)
    errors = SAFETY * (rounding.dot(u * u) + EPS * values.item(0))
    spectrum = Spectrum(problem, values[: problem.most], u, relative(errors, kept))
    if all(spectrum.as_promised):
        return spectrum
    return _in_mixed_units(problem, s, rounding) or spectrum


def _in_mixed_units(problem: Problem, s: Floats, rounding: Floats) -> Spectrum | None:
    """Where only the units make S ill conditioned, its Cholesky factor is as good as a QR's R.

    That spares the second pass over the rows (Demmel and Veselić, 1992).
    """
    active = problem.centring.active
    spread = problem.centring.spread[active]
    if spread.min() > 0.1 * spread.max() or problem.most < len(spread):
        return None
    try:
        factor = np.linalg.cholesky(s[np.ix_(active, active)] / spread / spread[:, None], upper=True)
    except np.linalg.LinAlgError:
        return None
    if factor.diagonal().min() < 1e-3:
        return None
    r = np.zeros((len(spread), len(s)))
    r[:, active] = factor * spread
    spectrum = spectrum_of_triangle(problem, r)
    u = spectrum.vectors
    errors = SAFETY * size_along(u, np.sqrt(rounding)) ** 2
    errors = spectrum.errors + relative(errors, spectrum.values[: u.shape[1]])
    return replace(spectrum, errors=errors, rank=None) if spectrum.rank == problem.most else None
