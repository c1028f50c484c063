"""Which categories differ on which component: one-way analysis of variance from mergeable sums."""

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


@dataclass(frozen=True)
class GroupTests:
    """One column against each component. What too few rows or categories leave undefined is NaN."""

    categories: tuple[Hashable, ...]
    n: Floats
    """By category."""
    eta2: Floats
    """By component, as are ``f`` and ``p_value``: the share of its variance that lies between categories."""
    f: Floats
    p_value: Floats
    mean: Floats
    """Categories × components, as are the fields below."""
    lower: Floats
    upper: Floats
    v_test: Floats
    """How many standard errors the category's mean lies from the mean of all rows."""


def group_tests(sums: GroupSums, level: float) -> GroupTests:
    from scipy.special import fdtrc, stdtrit

    groups, sizes, weight = len(sums.names), sums.sizes[:, None], sums.weight[:, None]
    whole, squared = sums.weight.sum(), sums.squared_weight[:, None]
    with np.errstate(all="ignore"):
        offsets = sums.means - sums.weight @ sums.means / whole
        between = sums.weight @ offsets**2
        total = between + sums.scatter.sum(axis=0)
        # As if each category were as many equal rows as it is worth, which changes nothing for frequencies.
        own = sums.scatter * sizes / weight
        freedom = sizes.sum() - groups
        apart = (sizes * (sums.means - (sizes * sums.means).sum(axis=0) / sizes.sum()) ** 2).sum(axis=0)
        f = apart / (groups - 1) / (own.sum(axis=0) / freedom)
        f = np.where(groups > 1 and freedom > 1e-9, f, np.nan)
        spare = np.where(sizes > 1 + 1e-9, sizes - 1, np.nan)
        margin = stdtrit(spare, (1 + level) / 2) * np.sqrt(own / spare / sizes)
        # The variance of a category's mean less the mean of all rows, over the variance of one row.
        spread = squared * (1 / weight - 1 / whole) ** 2 + (squared.sum() - squared) / whole**2
        v_test = offsets / np.sqrt(spread * total / (whole - squared.sum() / whole))
        return GroupTests(
            sums.names,
            sums.sizes,
            between / total,
            f,
            fdtrc(groups - 1, freedom, f),
            sums.means,
            sums.means - margin,
            sums.means + margin,
            np.where(groups > 1, v_test, np.nan),
        )
