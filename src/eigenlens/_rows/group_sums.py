"""The mean and scatter of the scores in each category of a column, as sums that merge."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats


@dataclass(frozen=True)
class GroupSums:
    """The scores of each category of one column. Rows without a category are left out."""

    names: tuple[Hashable, ...]
    weight: Floats
    """Σw for each category."""
    squared_weight: Floats
    """Σw² for sampling weights, and Σw for frequencies: times σ², the variance of Σ w y."""
    means: Floats
    """Categories × components, as is the ``scatter``, Σ w (y − mean)²."""
    scatter: Floats

    @classmethod
    def of(cls, cells: NDArray[Any], scores: Floats, weights: Floats, *, sampling: bool) -> "GroupSums":
        squared = weights**2 if sampling else weights
        if cells.dtype == object and not all(issubclass(kind, Hashable) for kind in set(map(type, cells))):
            # A list or the like counts as a category by how it is written.
            cells = np.fromiter((cell if isinstance(cell, Hashable) else str(cell) for cell in cells), object)
        return _pooled(cells, weights, squared, scores, np.zeros(scores.shape))

    def __add__(self, other: "GroupSums") -> "GroupSums":
        return _pooled(
            np.fromiter(self.names + other.names, object),
            np.concatenate([self.weight, other.weight]),
            np.concatenate([self.squared_weight, other.squared_weight]),
            np.concatenate([self.means, other.means]),
            np.concatenate([self.scatter, other.scatter]),
        )

    def in_order(self) -> "GroupSums":
        """Numbers by their size, and then the rest as text."""
        keys = [(0, x, "") if isinstance(x, int | float) else (1, 0, str(x)) for x in self.names]
        order = sorted(range(len(keys)), key=keys.__getitem__)
        arrays = (each[order] for each in (self.weight, self.squared_weight, self.means, self.scatter))
        return GroupSums(tuple(self.names[i] for i in order), *arrays)

    @property
    def sizes(self) -> Floats:
        """Each category's number of rows; Kish's (Σw)² / Σw² under sampling weights."""
        return self.weight * (self.weight / self.squared_weight)


def _pooled(
    cells: NDArray[Any], weight: Floats, squared: Floats, means: Floats, scatter: Floats
) -> GroupSums:
    """Join the entries that have the same category. A row is an entry without scatter."""
    import pandas as pd

    codes, names = pd.factorize(cells)
    known = codes >= 0
    codes, weight, means = codes[known], weight[known], means[known]

    def total(values: Floats) -> Floats:
        return np.bincount(codes, values, len(names)).astype(float)

    def totals(values: Floats) -> Floats:
        return np.column_stack([total(column) for column in values.T])

    pooled = totals(weight[:, None] * means) / total(weight)[:, None]
    scatter = totals(scatter[known] + weight[:, None] * (means - pooled[codes]) ** 2)
    return GroupSums(_plain(names), total(weight), total(squared[known]), pooled, scatter)


def _plain(names: NDArray[Any]) -> tuple[Hashable, ...]:
    """A code that was read as 1.0 is the category 1."""
    return tuple(int(x) if isinstance(x, float) and x.is_integer() else x for x in names.tolist())
