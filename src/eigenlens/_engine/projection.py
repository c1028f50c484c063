"""Rows to scores. Every table of scores, in the library, the command and the estimator, is made here."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.centring import Centring
from eigenlens._engine.compiled import compiled_loops
from eigenlens._engine.matrices import FOLD, SINGLE_EPS, Floats, Matrix, is_sparse, spans
from eigenlens._engine.records import cached_property

FEW_CELLS = 2**16
"""Up to this size, setting up a faster product takes longer than it saves."""
_MANY_PRODUCTS = 2**26
_SINGLE_ERROR = 2e-6
"""Of a score, beside its spread. Rounding adds up to a few times this, well within the promise."""
_BLOCK_BYTES = 2**19
_SPAN_BYTES = 2**21
"""With shorter spans the threads wait for the interpreter lock, which every call hands over."""


@dataclass(frozen=True, eq=False)
class Projection:
    """X_C A for a p × k matrix A. A row with a gap gives NaN."""

    centring: Centring
    axes: NDArray[Any]
    dtype: type[np.floating[Any]] = np.float64
    """That of the scores."""
    single_for: Floats | float = 0.0
    """The scores' variances, if float32 rows may be multiplied in float32 where its rounding is far less.

    0 forbids that, and infinity allows it however large the rounding.
    """
    compiled: bool = False
    """Whether the product with a sparse table is left to Numba's loops, if it is installed."""

    def __call__(self, x: Matrix) -> NDArray[Any]:
        scores = np.empty((x.shape[0], self.axes.shape[1]), self.dtype)
        for _ in self.write(x, scores):
            pass
        return scores

    @cached_property
    def sees_every_column(self) -> bool:
        """Whether any NaN or infinity must spoil its row's first score. BLAS may skip a product with zero."""
        return bool(not self.centring.has_constants and self.axes[:, :1].all() and self.axes.size)

    def write(self, x: Matrix, scores: NDArray[Any]) -> Iterator[slice]:
        """Fill the C-ordered ``scores`` block by block, and yield each span while it is in the cache."""
        (n, p), k = x.shape, self.axes.shape[1]
        if is_sparse(x) or n * p <= FEW_CELLS or n < 2 * k or not k:
            scores[:] = self.centring.times(x, self.axes, compiled_loops() if self.compiled else None)
            yield slice(0, n)
            return
        pays = x.dtype == np.float32 and (self.dtype is np.float32 or n * p * k > _MANY_PRODUCTS)
        work = np.float32 if pays and self._single_is_enough else np.float64
        # The mean comes off the product, which is faster, unless it is large enough to cancel digits there.
        centring, far = self.centring, self.centring.far.any()
        shift: NDArray[Any] = centring.mean.astype(work) if far else np.zeros(p, work)
        axes = self.axes if (centring.gain == 1).all() else self.axes * centring.gain[:, None]
        origins = np.tile((((centring.mean - shift) + centring.remainder) @ axes).astype(work), FOLD)
        axes = axes.astype(work, order="C" if k < 32 else "K", copy=False)
        step = max(_BLOCK_BYTES // (p * axes.itemsize), min(8 * k, 1024), 1)
        step -= step % FOLD if step > FOLD else 0
        # The rows go through the cache a block at a time, and their scores a span of several blocks.
        length = step * max(_SPAN_BYTES // (k * scores.itemsize * step), 1)
        buffer = None if scores.dtype == work else np.empty((min(length, n), k), work)
        for span in spans(n, length):
            rows, product = x[span], scores[span] if buffer is None else buffer[: span.stop - span.start]
            with np.errstate(all="ignore"):
                for block in spans(len(rows), step):
                    cells = np.subtract(rows[block], shift, dtype=work) if far else rows[block]
                    np.matmul(cells.astype(work, copy=False), axes, out=product[block])
                wide = folded(product)
                np.subtract(wide, origins[: wide.shape[1]], out=folded(scores[span]))
            yield span

    @cached_property
    def _single_is_enough(self) -> bool:
        centring = self.centring
        sizes = centring.std if centring.far.any() else np.hypot(centring.mean, centring.std)
        rounding = SINGLE_EPS * np.linalg.norm(self.axes.T * (sizes * centring.gain), axis=1)
        return bool((rounding < _SINGLE_ERROR * np.sqrt(self.single_for)).all())


def folded(block: NDArray[Any]) -> NDArray[Any]:
    """``FOLD`` rows seen as one, where they divide evenly."""
    return block if len(block) % FOLD or not block.size else block.reshape(-1, FOLD * block.shape[1])
