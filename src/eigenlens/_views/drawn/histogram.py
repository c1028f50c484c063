"""A two-dimensional histogram that needs no first pass to find its range."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats

_HALF = 256
_LOWEST_EXPONENT = -1000


@dataclass(frozen=True)
class Histogram:
    """Counts in a grid centred on the origin.

    A cell's sides are powers of two, so the cells of a finer grid nest in those of a coarser one, and
    grids made from separate parts of a table add up to exactly the grid of the whole.
    """

    exponents: NDArray[np.int64]
    cells: NDArray[np.int64]
    """The occupied cells' two indices; cell i spans i·2ᵉ to (i + 1)·2ᵉ."""
    counts: Floats

    @classmethod
    def of(cls, xy: Floats, weights: Floats) -> "Histogram":
        reach = abs(xy).max(axis=0, initial=2.0**_LOWEST_EXPONENT)
        exponents = np.frexp(reach / _HALF)[1].astype(np.int64)
        return cls._summed(exponents, np.floor(xy / 2.0**exponents).astype(np.int64), weights)

    @classmethod
    def _summed(cls, exponents: NDArray[np.int64], cells: NDArray[np.int64], counts: Floats) -> "Histogram":
        side = 2 * _HALF
        codes, which = np.unique((cells[:, 0] + _HALF) * side + cells[:, 1] + _HALF, return_inverse=True)
        distinct = np.column_stack(np.divmod(codes, side)) - _HALF
        return cls(exponents, distinct, np.bincount(which, counts, len(codes)).astype(float))

    def merged(self, other: "Histogram") -> "Histogram":
        exponents = np.maximum(self.exponents, other.exponents)
        cells = np.vstack([self.cells_at(exponents), other.cells_at(exponents)])
        return self._summed(exponents, cells, np.concatenate([self.counts, other.counts]))

    @property
    def corners(self) -> Floats:
        """The lower left and the upper right of the occupied cells."""
        return np.asarray(
            np.ldexp([self.cells.min(axis=0), self.cells.max(axis=0) + 1], self.exponents), float
        )

    def grid(self, smallest: Floats) -> tuple[Floats, Floats]:
        """The counts as an array indexed by x and y, in cells at least this large, and its two corners."""
        exponents = np.maximum(self.exponents, np.frexp(smallest)[1])
        coarse = self._summed(exponents, self.cells_at(exponents), self.counts)
        x, y = (coarse.cells - coarse.cells.min(axis=0)).T
        counts = np.zeros((x.max() + 1, y.max() + 1))
        counts[x, y] = coarse.counts
        return counts, coarse.corners

    def cells_at(self, exponents: NDArray[np.int64]) -> NDArray[np.int64]:
        return np.asarray(self.cells >> np.minimum(exponents - self.exponents, 62))
