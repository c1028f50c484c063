"""Judging a solver's answer against the accuracy promise.

Worst-case bounds carry factors of n or p and would send ordinary tables to the slow solver, so these
are estimates from the answer itself. The tests hold them against 100-digit arithmetic.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from eigenlens._engine.matrices import EPS, Floats
from eigenlens._engine.problem import Problem, Spectrum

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


class Verdict(NamedTuple):
    """For each component that has a vector."""

    real: list[bool]
    """Whether it stands clear of both the solver's rounding and that of the stored numbers."""
    as_promised: list[bool]
    """Whether its eigenvalue and its loadings are also within the tolerance."""


def judge(problem: Problem, spectrum: Spectrum) -> Verdict:
    """The verdict is cached in ``spectrum``, since the solver, the plan and the notes all need it."""
    if spectrum.judged.get("centring") is not problem.centring:
        errors = spectrum.errors.tolist()  # They are few, and plain floats are then faster than arrays.
        real = _are_real(problem, spectrum, errors)
        verdict = Verdict(real, _keep_promise(problem, spectrum, errors, real))
        spectrum.judged.update(centring=problem.centring, verdict=verdict)
    found: Verdict = spectrum.judged["verdict"]
    return found


def _are_real(problem: Problem, spectrum: Spectrum, errors: list[float]) -> list[bool]:
    if spectrum.rank is not None:
        return [True] * len(errors)
    real, noise = [error < 1 for error in errors], problem.noise
    values, loudest = spectrum.values[: len(errors)].tolist(), 2 * noise.item(noise.argmax())
    if doubtful := [j for j, value in enumerate(values) if real[j] and (value <= 0 or value**0.5 <= loudest)]:
        for j, size in zip(doubtful, size_along(spectrum.vectors[:, doubtful], noise).tolist(), strict=True):
            real[j] = max(values[j], 0) ** 0.5 > 2 * size
    return real


def _keep_promise(problem: Problem, spectrum: Spectrum, errors: list[float], real: list[bool]) -> list[bool]:
    tolerance, count = problem.shape.tolerance, len(errors)
    good = [real[j] and error <= tolerance for j, error in enumerate(errors)]
    # Rounding turns an eigenvector towards a neighbour by about error / gap, which moves its
    # loadings by that fraction of the neighbour's. Loadings are at most 1, so few need a look.
    harmless = SAFETY * tolerance * CLOSEST_GAP
    if not (to_look_at := [j for j, error in enumerate(errors) if error > harmless and good[j]]):
        return good
    values, spread = spectrum.values, problem.centring.spread
    inverse_spread = np.divide(1, spread, out=np.zeros(len(spread)), where=spread > 0)
    for j in to_look_at:
        others = [i for i in (j - 1, j + 1) if 0 <= i < len(values)]
        gaps = [abs(values[i] - values[j]) / max(values[i], values[j]) for i in others]
        if min(gaps, default=0) < CLOSEST_GAP:
            continue
        for i, gap in zip(others, gaps, strict=True):
            loading = (abs(spectrum.vectors[:, min(i, count - 1)]) * inverse_spread).max() * np.sqrt(
                values[j]
            )
            good[j] &= bool(errors[j] / SAFETY * min(loading, 1) / gap <= tolerance)
    return good


def sharpen(vectors: Floats, values: Floats, spread: Floats, times_s: Callable[[Floats], Floats]) -> None:
    """Recompute the entries of faint columns from u = S u / λ, in place.

    A solver leaves the same absolute error in every entry, and a loading divides by the column's
    spread. The errors of S u shrink with that spread.
    """
    faint = spread < 1e-3 * max(float(values[0]), 0) ** 0.5
    if np.count_nonzero(faint) and (faint := faint & (spread > 0)).any():
        image = times_s(vectors)[faint]
        vectors[faint] = np.divide(image, values, out=vectors[faint], where=values > EPS * values[0])
