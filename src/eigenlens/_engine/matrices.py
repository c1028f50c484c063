"""The operations that dense and sparse matrices have in common."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from eigenlens._text import say
from eigenlens._text.errors import InputError

Floats: TypeAlias = NDArray[np.float64]
Matrix: TypeAlias = Any
"""A two-dimensional NumPy array of any real type, or a SciPy CSR array. The engine needs that in float64."""

EPS = float(np.finfo(np.float64).eps)
SINGLE_EPS = float(np.finfo(np.float32).eps)
FOLD = 64
"""NumPy is slow on short rows, so this many are reshaped into one long row before arithmetic."""
_NOWHERE = np.empty(0, int), np.empty(0, int)


def is_sparse(x: Matrix) -> bool:
    return not isinstance(x, np.ndarray)


def dense(x: Matrix) -> NDArray[Any]:
    array: NDArray[Any] = x.toarray() if is_sparse(x) else x
    return array


def spans(length: int, step: int) -> Iterator[slice]:
    return (slice(start, min(start + step, length)) for start in range(0, length, step))


def row_range(x: Matrix, span: slice) -> Matrix:
    """``x[span]`` without a copy. SciPy's own slicing and constructor both copy the entries."""
    if not is_sparse(x):
        return x[span]
    view = type(x)((span.stop - span.start, x.shape[1]), dtype=x.dtype)
    first, last = x.indptr[span.start], x.indptr[span.stop]
    view.data, view.indices = x.data[first:last], x.indices[first:last]
    view.indptr = x.indptr[span.start : span.stop + 1] - first
    return view


def transposed(x: Matrix) -> Matrix:
    """``x.T`` without a copy, also for what ``row_range`` returns."""
    if not is_sparse(x):
        return x.T
    from scipy.sparse import csc_array

    view = csc_array(x.shape[::-1], dtype=x.dtype)
    view.data, view.indices, view.indptr = x.data, x.indices, x.indptr
    return view


def cells_where(test: Callable[[NDArray[Any]], NDArray[np.bool_]], x: Matrix) -> tuple[NDArray[Any], ...]:
    """The rows and the columns of the stored cells that pass ``test``, row by row."""
    found = test(x.data if is_sparse(x) else x)
    if not np.count_nonzero(found):
        return _NOWHERE
    if not is_sparse(x):
        return np.nonzero(found)
    entries = np.flatnonzero(found)
    return np.searchsorted(x.indptr, entries, side="right") - 1, x.indices[entries]


def complete_rows(x: Matrix) -> NDArray[np.bool_]:
    """True for each row that has no gap."""
    if not is_sparse(x):
        return np.asarray(~np.isnan(x).any(axis=1))
    complete = np.ones(x.shape[0], bool)
    complete[cells_where(np.isnan, x)[0]] = False
    return complete


def canonical(x: Any) -> Matrix:
    """Any SciPy sparse matrix as CSR with one entry per cell.

    One that is so already is shared, in its own type. Any other is converted, to float64.
    """
    from scipy.sparse import csr_array

    x = x.tocsr() if x.format == "lil" else x
    _check_indices(x)
    is_boolean = x.dtype == bool
    if x.format == "csr" and not is_boolean and (shared := csr_array(x)).has_canonical_format:
        return shared
    x = csr_array(x.astype(float))
    x.sum_duplicates()
    if is_boolean:  # a cell that is marked twice is still 1
        np.minimum(x.data, 1, out=x.data)
    return x


def sparse_in_double(x: Matrix) -> Matrix:
    """A sparse ``x`` with its cells in float64, sharing its indices. A dense one stays as it is."""
    if not is_sparse(x) or x.dtype == float:
        return x
    converted = row_range(x, slice(0, x.shape[0]))
    converted.data = converted.data.astype(float)
    return converted


def _check_indices(x: Any) -> None:
    """SciPy takes a matrix's indices on trust, and its loops would read and write out of bounds."""
    if x.format == "coo":
        bounded = list(zip(x.coords, x.shape, strict=True))
    elif x.format in ("csr", "csc", "bsr"):
        blocks = [size // step for size, step in zip(x.shape, getattr(x, "blocksize", (1, 1)), strict=True)]
        lines, length = blocks[::-1] if x.format == "csc" else blocks
        starts, stored = x.indptr, min(len(x.indices), len(x.data))
        if len(starts) != lines + 1 or starts[0] or starts[-1] > stored or (starts[1:] < starts[:-1]).any():
            raise InputError(say("sources.bad_indptr"))
        bounded = [(x.indices[: starts[-1]], length)]
    else:
        return
    for indices, length in bounded:
        # Seen as unsigned, a negative index is a huge one, so one pass finds both faults.
        unsigned = indices.view(f"u{indices.itemsize}")
        if len(indices) and unsigned.max() >= length:
            raise InputError(say("sources.bad_index", index=int(indices[unsigned.argmax()]), last=length - 1))


def stacked(blocks: Sequence[Matrix]) -> Matrix:
    """The blocks' rows, one after another."""
    if not is_sparse(blocks[0]):
        return np.concatenate(blocks)
    from scipy.sparse import vstack

    return vstack(blocks, format="csr")
