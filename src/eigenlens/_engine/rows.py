"""The engine's view of a table: a shape, and parts that can be summarised separately and merged."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, Protocol, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Matrix: TypeAlias = Any
"""A two-dimensional NumPy array of any real type, or a SciPy CSR array."""
T = TypeVar("T")

EPS = float(np.finfo(np.float64).eps)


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
    if not found.any():
        return np.empty(0, int), np.empty(0, int)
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


@dataclass(frozen=True)
class Part:
    """Some rows as stored, with their positive frequency weights (``None``: all 1)."""

    x: Matrix
    weights: Floats | None = None

    def __len__(self) -> int:
        return int(self.x.shape[0])

    @property
    def frequencies(self) -> Floats:
        return np.ones(len(self)) if self.weights is None else self.weights

    def blocks(self, step: int) -> Iterator["Part"]:
        for span in spans(len(self), step):
            yield Part(row_range(self.x, span), None if self.weights is None else self.weights[span])

    def without_gaps(self) -> "Part":
        keep = complete_rows(self.x)
        return (
            self if keep.all() else Part(self.x[keep], None if self.weights is None else self.weights[keep])
        )


@dataclass(frozen=True)
class Shape:
    """What the choice of a solver and the judging of its answer need to know of a table."""

    n: int
    """The number of rows, possibly an estimate."""
    resolution: Floats
    """The relative rounding of each column's stored type; 0 for whole numbers."""
    entries: int | None = None
    """How many cells a sparse table stores; ``None`` for a dense one."""
    access: Literal["memory", "stream", "cluster"] = "memory"

    @property
    def p(self) -> int:
        return len(self.resolution)

    @property
    def single(self) -> bool:
        """Whether every column is stored in single precision or less."""
        return bool((self.resolution > EPS).all())

    @property
    def tolerance(self) -> float:
        """The accuracy promised for eigenvalues (relative) and loadings (absolute)."""
        return 1e-4 if self.single else 1e-8


class Rows(Protocol):
    """The rows of a fit. They can be gone through any number of times."""

    @property
    def shape(self) -> Shape: ...

    def reduce(
        self, summarize: Callable[[Part], T], merge: Callable[[T, T], T], *, square: bool = False
    ) -> T:
        """Summarise every part, on whichever thread or machine holds it, and merge the results in order.

        ``square`` says that a summary holds p × p numbers, so that a part should have rows to match.
        """

    def whole(self) -> Part:
        """All the rows as one part; no copy where they are one array already."""


@dataclass(frozen=True)
class CompleteRows:
    """Those of ``rows`` that have no gap."""

    rows: Rows

    @property
    def shape(self) -> Shape:
        return self.rows.shape

    def reduce(
        self, summarize: Callable[[Part], T], merge: Callable[[T, T], T], *, square: bool = False
    ) -> T:
        return self.rows.reduce(lambda part: summarize(part.without_gaps()), merge, square=square)

    def whole(self) -> Part:
        return self.rows.whole().without_gaps()
