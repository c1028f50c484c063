"""The engine's view of a table: a shape, and parts that can be summarised separately and merged."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal, Protocol, TypeVar

import numpy as np

from eigenlens._engine.matrices import EPS, Floats, Matrix, complete_rows, row_range, spans
from eigenlens._engine.records import cached_property

T = TypeVar("T")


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

    @property
    def weight(self) -> float:
        return float(len(self) if self.weights is None else self.weights.sum())

    def blocks(self, step: int) -> Iterator["Part"]:
        if 0 < len(self) <= step:
            yield self
            return
        for span in spans(len(self), step):
            yield Part(row_range(self.x, span), None if self.weights is None else self.weights[span])

    def without_gaps(self) -> "Part":
        keep = complete_rows(self.x)
        if keep.all():
            return self
        return Part(self.x[keep], None if self.weights is None else self.weights[keep])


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
    compiled: bool = False
    """Whether the products of a sparse table are left to Numba's loops."""

    @cached_property
    def p(self) -> int:
        return len(self.resolution)

    @cached_property
    def single(self) -> bool:
        """Whether every column is stored in single precision or less."""
        return not np.count_nonzero(self.resolution <= EPS)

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
