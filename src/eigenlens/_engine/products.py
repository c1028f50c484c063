"""The inner loop: sums and sums of products of a part's rows, about a provisional mean."""

from functools import lru_cache
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.compiled import compiled_loops
from eigenlens._engine.matrices import EPS, FOLD, SINGLE_EPS, Floats, Matrix, dense, is_sparse, transposed
from eigenlens._engine.parts import Part

_BLOCK_BYTES = 2**19
_FAR = 100
"""A shift is too far from the mean when the squares about it are this many times the scatter."""
_REPEAT_PENALTY = 32
"""Adding the same term over and over rounds the same way each time, and loses about this much more."""
_SPARSE_ROWS = 2**14
_KERNEL_CELLS = 2**17
SPARSE_PRODUCT_COST = {False: 500, True: 30}
"""How many operations of BLAS take as long as one pair of a row's cells: in SciPy, and compiled."""


class Sums(NamedTuple):
    shift: Floats
    first: Floats
    """Σ w (x − shift)."""
    second: Floats
    """Σ w (x − shift)(x − shift)ᵀ, or its diagonal."""
    varies: NDArray[np.bool_]
    precision: Floats
    """The relative rounding to expect in each column's sums."""

    @property
    def squares(self) -> Floats:
        return diagonal(self.second)

    def far(self, weight: float) -> NDArray[np.bool_]:
        """The columns in which moving from the shift to the mean would cancel too many digits."""
        move = self.first / (weight * (1 - 1 / _FAR)) ** 0.5
        return np.asarray(move * move > self.squares)


def diagonal(scatter: Floats) -> Floats:
    """Of a matrix that may be held as only that."""
    return scatter.diagonal() if scatter.ndim == 2 else scatter


def shifted_sums(part: Part, *, full: bool, single: bool, compiled: bool = False) -> Sums | None:
    """``full`` asks for the p × p products. Gives ``None`` as soon as a sum is not finite."""
    if is_sparse(part.x):
        if not full:
            return _sparse_squares(part)
        loops = compiled_loops() if compiled else None  # a worker of a cluster may lack what the client has
        if _products_are_few(part, compiled=loops is not None):
            return _sparse_products(part, loops)
    shift, repeats = _provisional_mean(part, full)
    # Repeated values drift in float32. So do long sums outside BLAS, unless a wide table keeps them short.
    single = single and (repeats.mean() < 0.25 if full else len(shift) >= 4096)
    sums = _dense_sums(part, shift, repeats, full, np.float32 if single else np.float64)
    if sums is None:
        return None
    weight = part.weight
    out_of_range = single and ((sums.squares > 1e30) | (sums.varies & ~(sums.squares > 1e-20))).any()
    if out_of_range or np.count_nonzero(sums.far(weight)):
        return _dense_sums(part, sums.shift + sums.first / weight, repeats, full, np.float64)
    return sums


def _provisional_mean(part: Part, full: bool) -> tuple[Floats, NDArray[np.bool_]]:
    """The median of a few spread-out rows, and which columns often repeat a value other than it."""
    n = len(part)
    count = min(min(max(n // 256, 15 if full else 1), 31) * 2 + 1, n)
    sample = dense(part.x[:: max((n - 1) // max(count - 1, 1), 1)][:count]).astype(float)
    if len(sample) == 3:
        a, b, c = sample
        return np.maximum(np.minimum(a, b), np.minimum(np.maximum(a, b), c)), np.zeros(len(a), bool)
    sample.sort(axis=0)
    shift = sample[len(sample) // 2].copy()
    if not np.count_nonzero(repeated := sample[1:] == sample[:-1]):
        return shift, np.zeros(len(shift), bool)
    others = sample != shift
    return shift, 3 * (others[1:] & repeated).sum(axis=0) > others.sum(axis=0)


def _block_rows(p: int, itemsize: int, full: bool) -> int:
    """As many rows as fit the cache, or more where updating the p × p result would take the most time."""
    # A narrow block is soon done, and every call makes the threads hand over the interpreter lock.
    fitting = (2 if p < 32 else 1) * _BLOCK_BYTES // (p * itemsize)
    step = max(fitting, min(8 * p, 4096) if full else 8)
    return step - step % FOLD if step > FOLD else step


def _dense_sums(
    part: Part, shift: Floats, repeats: NDArray[np.bool_], full: bool, work: type[np.floating[Any]]
) -> Sums | None:
    n, p = part.x.shape
    by_column = not is_sparse(part.x) and abs(part.x.strides[0]) < abs(part.x.strides[1])
    step = _block_rows(p, np.dtype(work).itemsize, full)
    # Columns that start a round number of bytes apart would compete for the same lines of the cache.
    step = min(n, step + 8 if by_column and step > FOLD else step)
    buffer = np.empty((step, p), work, order="F" if by_column else "C")
    fold = FOLD if step > FOLD and not by_column else 1
    long_shift = (np.tile(shift, fold) if fold > 1 else shift).astype(work, copy=False)
    ones = _ones(step, buffer.dtype)
    first, second = np.zeros(p), np.zeros((p, p) if full else p)
    # The product's rows would compete for the cache too, at round widths such as those of embeddings.
    padded = full and p % 128 == 0
    product = np.empty((p, p + 16), work)[:, :p] if padded else np.empty(second.shape, work)
    # np.dot cannot write into padded rows, and matmul keeps the interpreter lock when its result is small.
    multiply = np.matmul if padded else np.dot
    for block in part.blocks(step):
        x = dense(block.x)
        rows = folded = buffer[: len(x)]
        width = p * fold if len(x) % fold == 0 and x.flags.c_contiguous and block.weights is None else p
        if width > p:
            x, folded = x.reshape(-1, width), rows.reshape(-1, width)
        np.subtract(x, long_shift[:width], out=folded, casting="unsafe")
        if block.weights is None:
            total = _unfolded(ones[: len(folded)].dot(folded), p)
        else:
            roots = np.sqrt(block.weights).astype(work)
            rows *= roots[:, None]
            total = roots @ rows
        if np.count_nonzero(np.isfinite(total)) < p:
            return None
        first += total
        if full:
            second += multiply(rows.T, rows, out=product)
        else:
            second += _unfolded(np.einsum("ij,ij->j", folded, folded), p)
    varies = _varies(part, shift, diagonal(second))
    eps = EPS if work is np.float64 else SINGLE_EPS
    return Sums(shift, first, second, varies, np.where(repeats, _REPEAT_PENALTY * eps, eps))


def _unfolded(sums: NDArray[Any], p: int) -> NDArray[Any]:
    """Each column's sum, from those of rows that may have been folded."""
    return sums if len(sums) == p else sums.reshape(-1, p).sum(axis=0, dtype=float)


@lru_cache(maxsize=4)
def _ones(length: int, dtype: np.dtype[Any]) -> NDArray[Any]:
    """Shared, so not to be written to. A product with them is the fastest way to add up columns."""
    return np.ones(length, dtype)


def _varies(part: Part, shift: Floats, squares: Floats) -> NDArray[np.bool_]:
    varies = squares != 0.0
    if np.count_nonzero(varies) == len(varies):
        return np.asarray(varies)
    # Only close to zero can two values differ by so little that the square of the difference vanishes.
    doubtful = ~varies & (abs(shift) < 1e-10)
    if doubtful.any():
        x = part.x
        if is_sparse(x):
            stored = doubtful[x.indices] & (x.data != shift[x.indices])
            varies[x.indices[stored]] = True
        else:
            varies |= x.min(axis=0) != x.max(axis=0)
    return np.asarray(varies)


def _products_are_few(part: Part, compiled: bool) -> bool:
    per_row, cost = np.diff(part.x.indptr).astype(float), SPARSE_PRODUCT_COST[compiled]
    return bool(cost * (per_row @ per_row) < len(part) * part.x.shape[1] ** 2)


def _sparse_squares(part: Part) -> Sums | None:
    """Sums about zero, which is close to the mean of any column that is not nearly full."""
    p = part.x.shape[1]
    shift, first, second = np.zeros(p), np.zeros(p), np.zeros(p)
    # A sparse product adds its terms one by one, so its rounding grows with their number.
    for block in part.blocks(_SPARSE_ROWS):
        columns, w = transposed(block.x), block.frequencies
        first += columns @ w
        columns.data = columns.data**2
        second += columns @ w
    if not np.isfinite(first).all():
        return None
    sums = Sums(shift, first, second, _varies(part, shift, second), np.full(p, EPS))
    far = sums.far(part.weight)
    if not far.any():
        return sums
    redone = shifted_sums(Part(part.x[:, far].toarray(), part.weights), full=False, single=False)
    if redone is None:
        return None
    shift[far], first[far], second[far] = redone.shift, redone.first, redone.second
    sums.varies[far] = redone.varies
    return sums


def _sparse_products(part: Part, loops: ModuleType | None) -> Sums | None:
    """The whole scatter. Columns far from zero are shifted first: they are nearly full already."""
    squares = _sparse_squares(part)
    if squares is None:
        return None
    p, step = part.x.shape[1], _kernel_rows(part) if loops else _SPARSE_ROWS
    second, longest = np.zeros((p, p)), np.zeros(p)
    for block in part.blocks(step):
        x, w = _shifted(block.x, squares.shift), block.frequencies
        if loops:
            loops.add_upper_products(x, w, second)
        else:
            product = (transposed(x) @ x.multiply(w[:, None]).tocsr()).tocoo()
            second[product.row, product.col] += product.data
        longest = np.maximum(longest, np.bincount(x.indices, minlength=p))
    if loops:
        loops.mirror(second)
    return squares._replace(second=second, precision=EPS * np.maximum((longest + len(part) // step) / 16, 1))


def _kernel_rows(part: Part) -> int:
    """Rows that fit the cache; more where their products would be fewer than the p × p sums to update."""
    per_row = max(part.x.nnz / len(part), 1)
    return min(int(max(_KERNEL_CELLS / per_row, 4 * (part.x.shape[1] / per_row) ** 2, 1)), _SPARSE_ROWS)


def _shifted(x: Matrix, shift: Floats) -> Matrix:
    if not shift.any():
        return x
    return x - type(x)(np.ones((x.shape[0], 1))) @ type(x)(shift[None, :])
