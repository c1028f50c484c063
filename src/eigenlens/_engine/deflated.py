"""S as an operator: each product S v is one pass over the rows, as X_Cᵀ (X_C v)."""

from functools import partial, reduce
from operator import iadd

import numpy as np

from eigenlens._engine import memory
from eigenlens._engine.accuracy import SAFETY, relative, size_along
from eigenlens._engine.centring import Centring
from eigenlens._engine.compiled import compiled_loops
from eigenlens._engine.matrices import EPS, SINGLE_EPS, Floats, is_sparse
from eigenlens._engine.parts import Part, Rows
from eigenlens._engine.problem import Problem
from eigenlens._engine.threads import in_parallel

_BLOCK_BYTES = 2**22
_DEFLATION_ROUNDING = 1e-14
"""Components that were taken out still round the products as if this share of the variance were left."""


class Deflated:
    """S / trace S, which cannot overflow, without the components that have been taken out."""

    def __init__(self, problem: Problem, rows: Rows, *, single: bool) -> None:
        centring, shape = problem.centring, problem.shape
        self._problem, self._rows, self._unit = problem, rows, np.sqrt(centring.total_variance)
        self.single = single and shape.entries is None and centring.suits_single
        self.spread: Floats = centring.spread / self._unit
        self.removed: Floats = np.empty((shape.p, 0))
        # Picking, converting or preparing sparse rows takes longer than a product, so it is done only once.
        is_kept = shape.entries and shape.access == "memory" and memory.fits(4.0 * shape.entries)
        self._parts: list[Part] = rows.reduce(lambda part: [part], iadd) if is_kept else []

    def times(self, v: Floats) -> Floats:
        centring, compiled = self._problem.centring, self._problem.shape.compiled
        work = partial(_scatter_times, centring, self.outside(v) / self._unit, self.single, compiled)
        image = reduce(iadd, in_parallel(work, self._parts)) if self._parts else self._rows.reduce(work, iadd)
        return self.outside(image / (self._problem.moments.weight - 1) / self._unit)

    def outside(self, v: Floats) -> Floats:
        """``v`` without the removed components. A single projection would swamp a huge column's entry."""
        for _ in range(2 if self.removed.size else 0):
            v = v - self.removed @ (self.removed.T @ v)
        return v

    def remove(self, vectors: Floats) -> None:
        self.removed = np.asfortranarray(np.hstack([self.removed, vectors]))

    def errors(self, values: Floats) -> Floats:
        """The relative rounding error of these leading eigenvalues."""
        precision = SINGLE_EPS if self.single else 2 * EPS
        rounding = np.full(len(values), values[0])
        if self.removed.size:  # removed components round X_C v, so they count by their spread
            left = np.maximum(1 - (self.removed**2).sum(axis=1), EPS)
            rounding += np.sqrt(left @ self.spread**2 * abs(values)) + _DEFLATION_ROUNDING
        return relative(SAFETY / 2 * precision * rounding, values)

    def is_only_noise(self, value: float, vector: Floats) -> bool:
        """Whether this eigenpair is only the rounding of the stored numbers.

        In very mixed units the answer is always no, since rounding may hide a real component there.
        """
        alike = self.spread[self.spread > 0].min() > 1e-3 * self.spread.max()
        return bool(alike and value <= size_along(vector, self._problem.noise / self._unit)[0] ** 2)


def _scatter_times(centring: Centring, v: Floats, single: bool, compiled: bool, part: Part) -> Floats:
    """X_Cᵀ W X_C v for one part."""
    if is_sparse(part.x):
        loops = compiled_loops() if compiled else None
        y = centring.times(part.x, v, loops)
        y = y if part.weights is None else y * part.weights[:, None]
        return centring.transposed_times(part.x, y, loops)
    work = np.dtype(np.float32 if single else np.float64)
    # Unless a mean is large, it comes off the products, which saves writing the block out again.
    as_stored = (
        part.x.dtype == work and not centring.far.any() and (centring.active | (centring.mean == 0)).all()
    )
    shift = centring.mean.astype(work)
    rest = centring.mean if as_stored else (centring.mean - shift) + centring.remainder
    v = v * centring.gain[:, None]
    factors, origin = v.astype(work), (rest @ v).astype(work)
    image, sums = np.zeros(v.shape[::-1]), np.zeros(v.shape[1])
    for block in part.blocks(max(_BLOCK_BYTES // (len(v) * work.itemsize), 8 * v.shape[1])):
        x = block.x if as_stored else np.subtract(block.x, shift, dtype=work, casting="unsafe")
        y = x @ factors - origin
        if block.weights is not None:
            y *= block.weights[:, None]
        image += y.T @ x
        sums += y.sum(axis=0, dtype=float)
    return np.asarray((image.T - np.outer(rest, sums)) * centring.gain[:, None])
