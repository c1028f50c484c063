"""X_C U in the rows' own precision, on every core, into one array."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.centring import Centring
from eigenlens._engine.matrices import Matrix, is_sparse, row_range, spans
from eigenlens._engine.threads import cores, in_parallel
from eigenlens.sklearn._inputs import float_type, refuse_non_finite

_BLOCK_CELLS = 2**16
_CELLS_FOR_THREADS = 2**20


def project(x: Matrix, centring: Centring, components: NDArray[Any]) -> NDArray[Any]:
    """The scores of ``x`` on the rows of ``components``. Refuses NaN and infinity."""
    n = x.shape[0]
    scores = np.empty((n, len(components)), np.result_type(float_type(x), components))
    if is_sparse(x):
        refuse_non_finite(x)
        rows, vectors = x.tocsr(), np.ascontiguousarray(components.T, dtype=float)

        def fill(span: slice) -> bool:
            scores[span] = centring.times(row_range(rows, span), vectors)
            return True
    else:
        product = _DenseProduct(centring, components, scores.dtype)

        def fill(span: slice) -> bool:
            return product.fill(x[span], scores[span])

    pieces = cores() if x.size > _CELLS_FOR_THREADS else 1
    finite = list(in_parallel(fill, spans(n, -(-n // pieces))))
    # A bad cell spoils its row's scores, unless BLAS skipped it for having only zeros to meet.
    if not (all(finite) and len(components) and (components[0].all() or components.any(axis=0).all())):
        refuse_non_finite(x)
    return scores


class _DenseProduct:
    """A mean comes off the product, which is faster, unless it is large enough to cancel digits there."""

    def __init__(self, centring: Centring, components: NDArray[Any], work: np.dtype[Any]) -> None:
        axes = components if centring.scaling.keeps_units else components * centring.gain
        self._axes = axes.astype(work, copy=False).T
        self._shift = centring.mean.astype(work) if centring.far.any() else None
        rest = centring.mean if self._shift is None else centring.mean - self._shift
        self._origin = (rest + centring.remainder).astype(work) @ self._axes

    def fill(self, x: NDArray[Any], scores: NDArray[Any]) -> bool:
        """Write the scores of ``x``, and say whether they are all finite."""
        p, k = self._axes.shape
        total = 0.0
        with np.errstate(all="ignore"):
            for span in spans(len(x), max(_BLOCK_CELLS // p, min(8 * k, 1024), 1)):
                rows = x[span] if self._shift is None else x[span] - self._shift
                block = np.matmul(rows.astype(scores.dtype, copy=False), self._axes, out=scores[span])
                block -= self._origin
                total += block.sum()
        return bool(np.isfinite(total))
