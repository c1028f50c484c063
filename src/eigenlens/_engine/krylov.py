"""The solver for a few components of a table that is large both ways: block Lanczos with restarts.

Each step is one pass over the rows, which gives S v. It stops when the residuals prove the accuracy
promise, so the random start decides how long it takes and not what it finds.
"""

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.accuracy import CLOSEST_GAP, Spectrum, sharpen
from eigenlens._engine.basis import Residual
from eigenlens._engine.deflated import Deflated
from eigenlens._engine.lanczos import Lanczos
from eigenlens._engine.matrices import EPS, Floats
from eigenlens._engine.parts import Rows, Shape
from eigenlens._engine.problem import Problem, Wanted
from eigenlens._engine.threads import single_threaded_blas

_RANGE = 1e-5
"""One run resolves the eigenvalues down to this fraction of its largest."""


def block_size(shape: Shape, wanted: Wanted) -> int:
    """Wide blocks save passes. Narrow ones save products, which are the main cost of a sparse table."""
    if shape.entries is not None and shape.access == "memory":
        if shape.compiled:  # its loops take eight vectors in the time of one
            return min(8, shape.p)
        # Every stored cell looks up a row of the block, which eight long vectors would push out of the cache.
        return 4 if shape.p > 2**14 and shape.entries > 100 * shape.p else min(8, shape.p)
    return min((wanted.count or 20) + 12, 64 if shape.access == "memory" else 256, shape.p)


def basis_size(count: int, block: int) -> int:
    """How many vectors are held before a restart."""
    return max(2 * count + 8 * block, 5 * count, 96)


def solve_krylov(problem: Problem, rows: Rows, *, single: bool, steps: int) -> Spectrum:
    """Rounding hides eigenvalues far below the first, so those found are deflated and a new run follows."""
    s, total = Deflated(problem, rows, single=single), problem.centring.total_variance
    shares, errors = np.empty(0), np.empty(0)
    # BLAS's idle threads spin for a while after each call, and would take the cores from the passes.
    with single_threaded_blas():
        while True:
            lanczos = Lanczos(s.times, problem.shape.p, block_size(problem.shape, problem.wanted))
            count, converged = _iterate(lanczos, problem, shares, steps)
            found, vectors = lanczos.values[:count], s.outside(lanczos.ritz_vectors(count))
            if len(shares) and s.is_only_noise(found[0], vectors[:, :1]):
                return Spectrum(problem, shares * total, s.removed, errors, rank=len(shares))
            sharpen(vectors, found, s.spread, s.times)
            resolved = count if s.single or not converged else max(int((found >= _RANGE * found[0]).sum()), 1)
            errors = np.r_[errors, s.errors(found[:resolved])]
            shares = np.r_[shares, found[:resolved]]
            s.remove(vectors[:, :resolved])
            if resolved == count or errors[-1] > 1:
                break
    shares = np.r_[shares, lanczos.values[resolved : resolved + 1]][: problem.most]
    beyond = (
        _estimate_beyond(lanczos, resolved + 1, shares, total) if len(shares) < problem.most else Residual()
    )
    return Spectrum(problem, shares * total, s.removed, errors, beyond, converged=converged)


def _iterate(lanczos: Lanczos, problem: Problem, known: Floats, steps: int) -> tuple[int, bool]:
    """Step until the wanted pairs after the ``known`` ones converge. Gives their count, and if they did."""
    total, tolerance = problem.centring.total_variance, problem.shape.tolerance
    floor = (problem.noise[problem.centring.active].min() / np.sqrt(total)) ** 2
    while True:
        lanczos.step()
        steps -= 1
        values, residuals = lanczos.values, lanczos.residuals
        count = max(problem.count(np.r_[known, values] * total) - len(known), 1)
        if lanczos.exhausted:
            return count, True
        if count < len(values):
            # Far below the first, or within the rounding of the rows, there is nothing to converge to.
            negligible = (values[:count] < _RANGE * values[0]) | (values[:count] < floor)
            if (negligible | (_angles(values, residuals, count) <= tolerance)).all():
                if not _may_hide_a_repeat(values[:count], negligible, lanczos.width, tolerance):
                    return count, True
                lanczos.start_again(2 * lanczos.width)
                continue
            if steps <= 0:
                return count, False
        if len(values) + lanczos.width > (size := basis_size(count, lanczos.width)):
            lanczos.keep((size + count) // 2 - lanczos.width)


def _angles(values: Floats, residuals: Floats, count: int) -> Floats:
    """How far each Ritz vector may be from its eigenvector: residual / gap (Davis and Kahan).

    A residual is orthogonal to the whole Krylov space, so a neighbour that is itself nearly inside
    that space can draw only that much less of it, and the gap that counts lies further down.
    """
    gaps = np.maximum(abs(values[:count, None] - values), CLOSEST_GAP * abs(values[:count, None]))
    angles = np.full(count, np.inf)
    with np.errstate(all="ignore"):
        for edge in range(count, min(count + 16, len(values))):
            above = values[:edge] - (values[edge] + residuals[edge])
            outside = np.where(above > 0, np.minimum(residuals[:edge] / above, 1), 1)
            pull = outside / gaps[:, :edge]
            np.fill_diagonal(pull, 0)
            rest = np.maximum(above[:count], CLOSEST_GAP * abs(values[:count]))
            angles = np.fmin(angles, residuals[:count] * np.maximum(pull.max(axis=1), 1 / rest))
    return angles


def _may_hide_a_repeat(values: Floats, negligible: NDArray[np.bool_], width: int, tolerance: float) -> bool:
    """A block of b vectors finds at most b copies of an eigenvalue. More would displace the later ones."""
    last, values = values[-1], values[~negligible]
    ends = values[width - 1 :]
    tied = ends >= values[: len(ends)] * (1 - 100 * tolerance)
    return bool((tied & (ends > last * (1 + tolerance))).any())


def _estimate_beyond(lanczos: Lanczos, used: int, shares: Floats, total: float) -> Residual:
    """θ₁ is what the trace has left; θ₂ and θ₃ are Lanczos quadratures from the random start block."""
    nodes, weights = (each[used:] for each in lanczos.quadrature())
    nodes, left = np.maximum(nodes, 0), 1 - float(shares.sum())
    if left < 1e4 * EPS:  # too small to tell from the rounding of the trace
        left = float(weights @ nodes)
    if left <= 0:
        return Residual()
    nodes = nodes / left
    mass, largest = float(weights @ nodes), float(np.clip(shares[-1] / left, EPS, 1))
    if mass < 0.5:  # the quadrature missed most of the rest, which then repeats the last eigenvalue
        return Residual(left * total, largest, largest**2)
    second = min(float(weights @ nodes**2) / mass, largest)
    return Residual(left * total, second, min(float(weights @ nodes**3) / mass, second * largest))
