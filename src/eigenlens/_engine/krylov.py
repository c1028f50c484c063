"""The solver for a few components of a table that is large both ways: block Lanczos with restarts.

Each step is one pass over the rows, there and back. It stops when the residuals prove the accuracy
promise, so the random start decides how long it takes and not what it finds.
"""

from operator import iadd

import numpy as np

from eigenlens._engine.accuracy import CLOSEST_GAP, SAFETY, relative, sharpen
from eigenlens._engine.basis import Residual
from eigenlens._engine.centring import Centring
from eigenlens._engine.lanczos import Lanczos
from eigenlens._engine.problem import Problem, Spectrum, Wanted
from eigenlens._engine.rows import EPS, Floats, Part, Rows, Shape, is_sparse
from eigenlens._engine.threads import single_threaded_blas

_BLOCK_BYTES = 2**22


def block_size(shape: Shape, wanted: Wanted) -> int:
    """Wide blocks need fewest passes; narrow ones fewest products, which is what sparse rows cost."""
    if shape.entries is not None:
        return min(2 if shape.entries > 100 * shape.p else 8, shape.p)
    return min((wanted.count or 20) + 12, 64 if shape.access == "memory" else 256, shape.p)


def basis_size(count: int, block: int) -> int:
    """How many vectors are held before a restart."""
    return max(2 * count + 8 * block, 5 * count, 96)


def solve_krylov(problem: Problem, rows: Rows, *, single: bool, steps: int) -> Spectrum:
    centring, shape = problem.centring, problem.shape
    single = (
        single
        and shape.entries is None
        and centring.std[centring.active].min() > 1e-9
        and centring.std.max() < 1e9
    )
    total, precision = centring.total_variance, float(np.finfo(np.float32).eps) if single else EPS

    def times_s(v: Floats) -> Floats:
        """S v / trace S, which cannot overflow."""
        v = v / np.sqrt(total)
        image = rows.reduce(lambda part: _there_and_back(part, centring, v, single), iadd)
        return np.asarray(image / (problem.moments.weight - 1) / np.sqrt(total))

    # BLAS's idle threads spin for a while after each call, and would take the cores from the passes.
    with single_threaded_blas():
        lanczos = Lanczos(times_s, shape.p, block_size(shape, problem.wanted))
        count, converged = _iterate(lanczos, problem, steps, precision)
        u = lanczos.ritz_vectors(count)
        shares = lanczos.values[: min(count + 1, problem.most)]
        values = shares * total
        sharpen(u, values[:count], centring.spread, lambda faint: times_s(u)[faint] * total)
    errors = relative(SAFETY / 2 * precision * values[0] + SAFETY / 2 * EPS * values[0], values[:count])
    beyond = _estimate_beyond(lanczos, shares, total, shape.p) if len(values) < problem.most else Residual()
    return Spectrum(values, u, errors, beyond, converged=converged)


def _iterate(lanczos: Lanczos, problem: Problem, steps: int, precision: float) -> tuple[int, bool]:
    """Step until the wanted pairs are proved. Returns how many those are, and whether they were."""
    total, tolerance = problem.centring.total_variance, problem.shape.tolerance
    while True:
        lanczos.step()
        steps -= 1
        values, residuals = lanczos.values, lanczos.residuals
        count = problem.count(values * total)
        if lanczos.exhausted:
            return count, True
        if count < len(values):
            # Below the rounding of the products there is nothing left to converge to.
            settled = (_angles(values, residuals, count) <= tolerance) | (
                values[:count] < SAFETY * precision * values[0]
            )
            if settled.all():
                if not _may_hide_a_repeat(values[:count], lanczos.width, tolerance, precision):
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


def _may_hide_a_repeat(values: Floats, width: int, tolerance: float, precision: float) -> bool:
    """A block of b vectors finds at most b copies of an eigenvalue. More would displace the later ones."""
    values = values[values > SAFETY * precision * values[0]]
    tied = values[width - 1 : -1] >= values[: max(len(values) - width, 0)] * (1 - 100 * tolerance)
    return bool((tied & (values[width - 1 : -1] > values[-1] * (1 + tolerance))).any())


def _estimate_beyond(lanczos: Lanczos, shares: Floats, total: float, p: int) -> Residual:
    """θ₁ is what the trace has left; θ₂ and θ₃ are Lanczos quadratures from the random start block."""
    left = max(1 - float(shares.sum()), EPS)
    nodes, weights = lanczos.quadrature()
    nodes, weights = np.maximum(nodes[len(shares) :], 0) / left, p * weights[len(shares) :]
    mass, largest = float(weights @ nodes), min(max(float(shares[-1]), EPS) / left, 1.0)
    if mass < 0.5:  # the start block saw little of what is left: that is further copies of the last one
        return Residual(left * total, largest, largest**2)
    second = min(float(weights @ nodes**2) / mass, largest)
    return Residual(left * total, second, min(float(weights @ nodes**3) / mass, second * largest))


def _there_and_back(part: Part, centring: Centring, v: Floats, single: bool) -> Floats:
    """X_Cᵀ W X_C v for one part."""
    if is_sparse(part.x):
        y = centring.times(part.x, v)
        return centring.transposed_times(part.x, y if part.weights is None else y * part.weights[:, None])
    work = np.dtype(np.float32 if single else np.float64)
    # Unless a mean is large, it comes off the products, which saves writing the block out again.
    as_stored = (
        part.x.dtype == work and not centring.far.any() and (centring.active | (centring.mean == 0)).all()
    )
    shift = centring.mean.astype(work)
    rest = centring.mean if as_stored else (centring.mean - shift) + centring.remainder
    v = v * centring.gain[:, None]
    there, origin = v.astype(work), (rest @ v).astype(work)
    image, sums = np.zeros(v.shape[::-1]), np.zeros(v.shape[1])
    for block in part.blocks(max(_BLOCK_BYTES // (len(v) * work.itemsize), 8 * v.shape[1])):
        x = block.x if as_stored else np.subtract(block.x, shift, dtype=work, casting="unsafe")
        y = x @ there - origin
        if block.weights is not None:
            y *= block.weights[:, None]
        image += y.T @ x
        sums += y.sum(axis=0, dtype=float)
    return np.asarray((image.T - np.outer(rest, sums)) * centring.gain[:, None])
