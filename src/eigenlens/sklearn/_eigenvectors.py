"""``components_``: the engine's eigenvectors in scikit-learn's layout, number and signs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.basis import Basis
from eigenlens._engine.matrices import Floats, spans
from eigenlens._engine.threads import in_parallel
from eigenlens._stats.convert import largest_entry_signs

_BLOCK_CELLS = 2**18


def components(basis: Basis, count: int, dtype: np.dtype[Any]) -> NDArray[Any]:
    """``count`` orthonormal rows: the eigenvectors, and after them directions without variance."""
    p, rank = basis.vectors.shape
    rows = np.zeros((count, p), dtype)
    _copy_signed(basis.vectors, rows[:rank])
    constant = np.flatnonzero(~basis.centring.active)[: count - rank]
    rows[rank + np.arange(len(constant)), constant] = 1
    if missing := count - rank - len(constant):
        _copy_signed(_completion(basis.vectors, basis.centring.active, missing), rows[-missing:])
    return rows


def _copy_signed(vectors: Floats, rows: NDArray[Any]) -> None:
    def copy(span: slice) -> None:
        np.multiply(vectors[:, span].T, largest_entry_signs(vectors[:, span])[:, None], out=rows[span])

    for _ in in_parallel(copy, spans(len(rows), max(_BLOCK_CELLS // len(vectors), 1))):
        pass


def _completion(vectors: Floats, active: NDArray[np.bool_], count: int) -> Floats:
    """Orthonormal directions among the active columns, at right angles to ``vectors``.

    They are fixed vectors projected off the span, so they depend on the span alone, and not on the solver
    or the order of the rows. The old axes would not do as those vectors: one may lie in the span.
    """
    others: Floats = np.random.default_rng(0).standard_normal((count, len(vectors))).T * active[:, None]
    # A projection that takes off most of a vector leaves rounding errors that need a second one.
    for _ in range(1 if 4 * (vectors.shape[1] + count) < active.sum() else 2):
        others -= vectors @ (vectors.T @ others)
        others[active] = np.linalg.qr(others[active]).Q
    return others
