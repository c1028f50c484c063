"""The most exact solver: a blockwise QR of the centred rows, then the singular values of R.

It never forms XᵀX, which would square the condition number. So it resolves far smaller components than the
other solvers do, and it is the one that decides the rank.
"""

import numpy as np

from eigenlens._engine.accuracy import Spectrum, relative, size_along
from eigenlens._engine.centring import Centring
from eigenlens._engine.matrices import EPS, Floats
from eigenlens._engine.parts import Part, Rows
from eigenlens._engine.problem import Problem

_PLAIN_SVD_RANGE = 1e-5


def solve_qr(problem: Problem, rows: Rows) -> Spectrum:
    centring = problem.centring
    triangle = rows.reduce(lambda part: triangle_of(part, centring), stack_triangles, square=True)
    return spectrum_of_triangle(problem, triangle[1:, 1:] / np.sqrt(problem.moments.weight - 1))


def triangle_of(part: Part, centring: Centring) -> Floats:
    """R of √w·[1 | X_C]. The column of ones takes up whatever error the mean has."""
    p, roots = part.x.shape[1], np.sqrt(part.frequencies)
    triangle = np.empty((0, p + 1))
    for span, block in centring.blocks(part.x, at_least=4 * p):
        rows = np.column_stack([np.ones(len(block)), block])
        triangle = stack_triangles(triangle, rows * roots[span, None])
    return triangle


def stack_triangles(upper: Floats, lower: Floats) -> Floats:
    both = np.vstack([upper, lower])
    return np.asarray(np.linalg.qr(both, mode="r")) if len(both) else both


def spectrum_of_triangle(problem: Problem, r: Floats) -> Spectrum:
    """The eigenpairs of S = RᵀR."""
    active, most = problem.centring.active, problem.most
    r, spread, noise = r[:, active], problem.centring.spread[active], problem.noise[active]
    w, s, vt = np.linalg.svd(r, full_matrices=False)
    rank, v = most, vt.T
    if s[most - 1] <= 2 * noise.max():
        # In units of each column's own noise, so that the rank does not depend on the units.
        rank = min(max(int((np.linalg.svd(r / noise, compute_uv=False) > 1).sum()), 1), most)
    floor = s[0]
    if s[rank - 1] < _PLAIN_SVD_RANGE * s[0] and spread.min() < 0.1 * spread.max():
        w, s, v = _jacobi_svd(r)
        floor = 0
    # A direction of mere rounding in large columns may be longer than a real one in small columns.
    clearance = relative(size_along(v, noise) + EPS * floor, s)
    real = np.sort(np.argsort(clearance, kind="stable")[:rank])
    values = s[real] ** 2
    kept = real[: problem.count(values)]
    w, s, v = w[:, kept], s[kept], v[:, kept]
    # Rᵀw = s·v gives the entries of a column smaller than s to that column's own precision.
    u = np.zeros((len(active), len(kept)), order="F")
    u[active] = np.divide(r.T @ w, s, out=v, where=spread[:, None] < s)
    if not floor:
        v = u[active] = _refined(r, w, s, v)
    errors = 2 * EPS * np.maximum(size_along(v, spread), floor)
    return Spectrum(problem, values, u, relative(errors * s, s**2), rank=rank)


def _refined(r: Floats, w: Floats, s: Floats, v: Floats) -> Floats:
    """Correct V until R v = s·w, which is what makes the scores right.

    An error of 1e-16 in the entry of a huge column can outweigh the whole score of a small component.
    Each round takes the longer directions out of the shorter ones, and gains about 15 digits.
    """
    for _ in range(1 + int(np.log10(s[0]) - np.log10(s[-1])) // 12):
        v = v - v @ (np.triu(w.T @ (r @ v - w * s), 1) / s[:, None])
    return v


def _jacobi_svd(r: Floats) -> tuple[Floats, Floats, Floats]:
    """W, s, V with R = W·diag(s)·Vᵀ, each singular value to its own precision whatever the units."""
    from scipy.linalg.lapack import dgejsv

    wide = r.shape[0] < r.shape[1]
    # joba=2 pivots rows and columns; jobr=0 and jobp=0 keep the tiny values that the defaults flush.
    s, left, right, scaling, _, failed = dgejsv(r.T if wide else r, joba=2, jobr=0, jobp=0)
    if failed:
        raise np.linalg.LinAlgError("Jacobi SVD did not converge")
    s = s * (scaling[0] / scaling[1])
    return (right, s, left) if wide else (left, s, right)
