"""The estimator's scores: a plain array in the rows' own precision, with scikit-learn's refusals."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.centring import Centring
from eigenlens._engine.matrices import Matrix, is_sparse, row_range, spans
from eigenlens._engine.projection import FEW_CELLS, Projection
from eigenlens._engine.threads import cores, in_parallel
from eigenlens.sklearn._inputs import float_type, refuse_non_finite

_CELLS_FOR_THREADS = 2**20


def project(x: Matrix, centring: Centring, components: NDArray[Any]) -> NDArray[Any]:
    """The scores of ``x`` on the rows of ``components``. Refuses NaN and infinity."""
    n, dtype = x.shape[0], np.result_type(float_type(x), components).type
    projection = Projection(centring, components.T, dtype, single_for=np.inf if dtype is np.float32 else 0.0)
    rows, scores = x.tocsr() if is_sparse(x) else x, np.empty((n, len(components)), dtype)

    def is_finite_once_filled(span: slice) -> bool:
        part = scores[span]
        blocks = projection.write(row_range(rows, span), part)
        with np.errstate(all="ignore"):
            return sum(not np.isfinite(part[block, :1]).all() for block in blocks) == 0

    pieces = cores() if x.size > _CELLS_FOR_THREADS else 1
    finite = list(in_parallel(is_finite_once_filled, spans(n, -(-n // pieces))))
    if not (all(finite) and x.size > FEW_CELLS and projection.sees_every_column):
        refuse_non_finite(x)
    return scores
