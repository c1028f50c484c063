"""The inner loops over a CSR matrix, compiled by Numba. Import this module through ``compiled`` only.

Indices are unsigned, which spares Numba's test for negative ones. The loops release the interpreter lock.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit, uint64

from eigenlens._engine.matrices import Floats, Matrix, spans, transposed
from eigenlens._engine.numba_lanes import WIDTH, add_multiple, load, prefetch, store

_LOOK_AHEAD = 256
"""Cells. The processor's own prefetching falls behind while it waits for the scattered rows."""
_CACHE_LINE = 64
_failed: set[Callable[..., None]] = set()
"""The loops that Numba could not run. SciPy does their work."""


def times(x: Matrix, v: Floats) -> Floats:
    """``x @ v``."""
    product = _by_lanes(_gather, x, v, x.shape[0])
    return np.asarray(x @ v) if product is None else product


def transposed_times(x: Matrix, w: Floats) -> Floats:
    """``x.T @ w``."""
    product = _by_lanes(_scatter, x, w, x.shape[1])
    return np.asarray(transposed(x) @ w) if product is None else product


def add_upper_products(x: Matrix, weights: Floats, total: Floats) -> None:
    """Add the upper triangle of Xᵀ W X, with its diagonal, to ``total``."""
    if not x.has_canonical_format:
        x = x.astype(float)
        x.sum_duplicates()
    if not _ran(_upper_products, *_arrays(x), np.ascontiguousarray(weights, float), total):
        total += np.triu((transposed(x) @ x.multiply(weights[:, None]).tocsr()).toarray())


def mirror(matrix: Floats) -> None:
    """Copy the upper triangle into the lower one."""
    for span in spans(len(matrix), 128):
        matrix[span.stop :, span] = matrix[span, span.stop :].T
        matrix[span, span] += np.triu(matrix[span, span], 1).T


def _ran(loop: Callable[..., None], *arguments: Any) -> bool:
    """Whether Numba could run the loop.

    It compiles, and reads and writes its cache, at the first call with each type, before the loop starts.
    """
    if loop not in _failed:
        try:
            loop(*arguments)
        except MemoryError:
            raise
        except Exception:  # a damaged cache, a full disk or an unknown processor
            _failed.add(loop)
        else:
            return True
    return False


def _arrays(x: Matrix) -> tuple[Any, Any, Floats]:
    starts, columns = (np.ascontiguousarray(each).view(f"u{each.itemsize}") for each in (x.indptr, x.indices))
    return starts, columns, np.ascontiguousarray(x.data, float)


def _by_lanes(loop: Callable[..., None], x: Matrix, factor: Floats, length: int) -> Floats | None:
    arrays, pieces = _arrays(x), []
    for span in spans(factor.shape[1], WIDTH):
        given, found, count = _aligned_zeros(len(factor)), _aligned_zeros(length), span.stop - span.start
        given[:, :count] = factor[:, span]
        if not _ran(loop, *arrays, given, found):
            return None
        pieces.append(found[:, :count])
    return pieces[0] if len(pieces) == 1 else np.hstack(pieces)


def _aligned_zeros(rows: int) -> Floats:
    """Each row is one line of the cache. Unaligned, every look-up would fetch two."""
    room = np.zeros((rows + 1) * WIDTH)
    start = -room.ctypes.data % _CACHE_LINE // room.itemsize
    return room[start : start + rows * WIDTH].reshape(rows, WIDTH)


def _compile(loop: Callable[..., None]) -> Any:
    try:
        return njit(loop, nogil=True, cache=True)
    except RuntimeError:  # there is no folder to write the cache to, as in a read-only container
        return njit(loop, nogil=True)


@_compile
def _gather(starts: Any, columns: Any, values: Floats, v: Floats, product: Floats) -> None:
    for i in range(len(starts) - 1):
        total = load(product, i)
        for cell in range(starts[i], starts[i + 1]):
            prefetch(values, cell + uint64(_LOOK_AHEAD))
            prefetch(columns, cell + uint64(_LOOK_AHEAD))
            total = add_multiple(total, values[cell], load(v, columns[cell]))
        store(product, i, total)


@_compile
def _scatter(starts: Any, columns: Any, values: Floats, w: Floats, product: Floats) -> None:
    for i in range(len(starts) - 1):
        row = load(w, i)
        for cell in range(starts[i], starts[i + 1]):
            prefetch(values, cell + uint64(_LOOK_AHEAD))
            prefetch(columns, cell + uint64(_LOOK_AHEAD))
            store(product, columns[cell], add_multiple(load(product, columns[cell]), values[cell], row))


@_compile
def _upper_products(starts: Any, columns: Any, values: Floats, weights: Floats, total: Floats) -> None:
    """Column by column, since the one row of the result that a column adds to stays in the fastest cache."""
    p, one = uint64(len(total)), uint64(1)
    # List each column's cells, with their rows, by a counting sort.
    ends = np.zeros(len(total) + 1, np.uint64)
    for cell in range(starts[-1]):
        ends[columns[cell] + one] += one
    for j in range(p):
        ends[j + one] += ends[j]
    cells, rows = np.empty(len(columns), np.uint32), np.empty(len(columns), np.uint32)
    for i in range(len(starts) - 1):
        for cell in range(starts[i], starts[i + 1]):
            place = ends[columns[cell]]
            cells[place], rows[place] = cell, i
            ends[columns[cell]] = place + one

    sums, first = np.zeros(len(total)), uint64(0)
    for j in range(p):
        coming = j * p + j
        for place in range(first, ends[j]):
            # Fetch the next cell's row and a little more of the result's row while this cell is worked on.
            following = cells[min(place + one, ends[j] - one)]
            prefetch(values, following)
            prefetch(columns, following)
            for _ in range(3):
                if coming < j * p + p:
                    prefetch(total, coming)
                    coming += uint64(WIDTH)
            factor = weights[rows[place]] * values[cells[place]]
            for cell in range(uint64(cells[place]), uint64(starts[rows[place] + one])):
                sums[columns[cell]] += factor * values[cell]
        # The block's sum is added as one term, so that rounding does not grow with all the rows.
        if ends[j] > first:
            row, terms = total[j, j:], sums[j:]
            for k in range(len(row)):
                row[k] += terms[k]
            terms[:] = 0
        first = ends[j]
