"""Which categories differ on which component: one-way analysis of variance from mergeable sums."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from eigenlens._engine.matrices import Floats
from eigenlens._rows.group_sums import GroupSums

_NOTABLE = 2
"""The size of ``v_test`` from which a category clearly differs from the mean of all rows."""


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

    def farthest(self, j: int, side: int) -> Hashable:
        """The category with the highest (1) or lowest (−1) mean, of those clearly on that side if any are."""
        is_clear = side * self.v_test[:, j] >= _NOTABLE
        return self.categories[int(np.lexsort((side * np.nan_to_num(self.mean[:, j]), is_clear))[-1])]


def group_tests(sums: GroupSums, level: float) -> GroupTests:
    from scipy.special import fdtrc, stdtrit

    groups, sizes, weight = len(sums.names), sums.sizes[:, None], sums.weight[:, None]
    whole, squared = sums.weight.sum(), sums.squared_weight[:, None]
    with np.errstate(all="ignore"):
        offsets = sums.means - sums.weight @ sums.means / whole
        between = sums.weight @ offsets**2
        total = between + sums.scatter.sum(axis=0)
        # Under sampling weights, each category counts as its effective number of rows.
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
