"""All the eigenvalues of a symmetric matrix, and only the wanted eigenvectors."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats

_SMALL = 600
"""Up to this size a whole decomposition takes less time than importing SciPy."""


def leading_eigenpairs(
    matrix: NDArray[Any], count: Callable[[Floats], int], *, few: bool
) -> tuple[Floats, Floats]:
    """Eigenvalues, largest first, and the vectors of the first ``count(eigenvalues)`` of them."""
    size = len(matrix)
    if size <= _SMALL or not few:
        values, vectors = np.linalg.eigh(matrix.T)  # the same matrix, in the order that LAPACK stores
        values = values[::-1].copy()
        return values, vectors[:, ::-1][:, : count(values)].copy(order="F")

    # The steps of LAPACK's own subset driver, which would not return the other eigenvalues.
    from scipy.linalg import eigh_tridiagonal, eigvalsh_tridiagonal, get_lapack_funcs

    routines: Any = get_lapack_funcs(("sytrd", "sytrd_lwork", "ormqr"), (matrix,))
    sytrd, sytrd_lwork, ormqr = routines
    unit = matrix.diagonal().max()
    work = int(sytrd_lwork(size, lower=1)[0])
    packed, d, e, tau, _ = sytrd((matrix / unit).T, lower=1, lwork=work, overwrite_a=1)
    values = eigvalsh_tridiagonal(d, e, lapack_driver="sterf")[::-1] * unit
    wanted = count(values)
    select: Literal["i", "a"] = "i" if wanted <= size // 8 else "a"
    try:
        _, vectors = eigh_tridiagonal(d, e, select=select, select_range=(size - wanted, size - 1))
    except np.linalg.LinAlgError:  # bisection can fail to split a large tie; LAPACK's cure is to find all
        _, vectors = eigh_tridiagonal(d, e)
    vectors = vectors[:, ::-1][:, :wanted].copy(order="F")
    vectors[1:] = ormqr("L", "N", packed[1:, :-1], tau, vectors[1:], 64 * wanted + 65 * 64)[0]
    return values, np.asarray(vectors, float)
