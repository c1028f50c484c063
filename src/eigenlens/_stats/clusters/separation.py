"""Whether groups are really apart, or only slices of one cloud.

The rows of two groups are projected on the line through their centres. Along any line through one cloud,
rows are at least as dense between two places as at the thinner of them. So two groups are apart when a
stretch between the centres is clearly emptier than the stretches around both.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np

from eigenlens._engine.matrices import Floats
from eigenlens._stats.clusters.partition import Members, Points, Tree, k_means, nearest

MOST_GROUPS = 20
FEWEST_ROWS = 4
"""A smaller group cannot be told from a few outliers."""
_STRAY_ROWS = 10
_SLICINGS = (4, 6, 9)
_VALLEY_HEIGHT = 0.65
"""The most that the density between two groups may be, beside that at the thinner centre."""
_CHANCE = 0.008
# With the centres at 0 and 1: the half-width around a centre, and the stretch between. The second and
# third suit groups of unequal size or spread, and the last two small groups that lie far apart.
_WINDOWS = np.array(
    [(0.2, 0.3, 0.7), (0.15, 0.5, 0.8), (0.15, 0.2, 0.5), (0.15, 0.2, 0.8), (0.07, 0.12, 0.88)]
)


@dataclass(frozen=True, eq=False)
class Cloud:
    points: Points
    steps: Floats
    """For each variable with few values, how far one step on its scale moves a row's scores."""

    def touching(self, centres: Floats) -> Iterator[tuple[int, int]]:
        """The pairs of groups that are not apart, the nearest first."""
        members = nearest(self.points.scores, centres)[0]

        @cache
        def group(j: int) -> Points:
            rows = np.flatnonzero(members == j)
            return Points(self.points.scores[rows], self.points.weights[rows])

        distances = np.linalg.norm(centres[:, None] - centres, axis=2)
        for a, b in sorted(combinations(range(len(centres)), 2), key=distances.__getitem__):
            if not self._are_apart(group(a), group(b), centres[a], centres[b]):
                yield a, b

    def _are_apart(self, first: Points, second: Points, start: Floats, end: Floats) -> bool:
        from scipy.special import betainc

        if min(len(first), len(second)) < FEWEST_ROWS:
            return False
        places = np.concatenate([_along(first, start, end), 1 - _along(second, end, start)])
        weights = np.concatenate([first.weights, second.weights])
        # Unequal weights count as the number of equal rows that they are worth (Kish).
        weights *= weights.sum() / (weights @ weights)
        # The holes between the values of a rating scale are no valleys: each row is spread over one step.
        line = end - start
        step = max(float(abs(self.steps @ line).max(initial=0) / (line @ line)), 1e-9)
        reach, low, high = _WINDOWS.T
        edges = np.array([[-reach, 1 - reach, low], [reach, 1 + reach, high]])
        shares = np.subtract.outer(edges / step + 0.5, places / step)
        below = shares.clip(0, 1, out=shares) @ weights
        *at_centres, between = below[1] - below[0]
        thinner = np.minimum(*at_centres)
        is_deep = between / (high - low) < _VALLEY_HEIGHT * thinner / (2 * reach)
        # The binomial chance of so many rows at the centre, if both stretches were equally dense.
        chance = betainc(np.maximum(thinner, 1e-9), between + 1, 2 * reach / (2 * reach + high - low))
        return bool((is_deep & (chance < _CHANCE)).any())


def _along(group: Points, own: Floats, other: Floats) -> Floats:
    """Each row's place between its own centre (0) and the other (1).

    Its own centre is taken without it. With many components, a line drawn through the rows themselves would
    part any two sets of them.
    """
    offsets, line = group.scores - own, other - own
    pull = group.weights / np.maximum(group.weights.sum() - group.weights, group.weights)
    ahead, squared = offsets @ line, np.einsum("ij,ij->i", offsets, offsets)
    return np.asarray(
        (1 + pull) * (ahead + pull * squared) / (line @ line + 2 * pull * ahead + pull**2 * squared)
    )


def centres_apart(cloud: Cloud, tree: Tree) -> Floats:
    """The centres of the most groups that are all apart from each other. There is one for a single cloud."""
    most = max(min(MOST_GROUPS, len(cloud.points) // FEWEST_ROWS, tree.most_groups), 1)
    centres_of_cut = cache(tree.centres)
    best = _joined_until_apart(cloud, tree, centres_of_cut(most).copy())
    for count in range(most, max(len(best) - 1, 1), -1):
        if not any(cloud.touching(centres := centres_of_cut(count))):
            best = k_means(cloud.points, centres)
            break
    # Every cut slices long groups that lie side by side. The slices of one group all touch each other.
    for count in (each for each in _SLICINGS if len(best) + 1 < each <= most):
        centres = centres_of_cut(count)
        wholes = linked(count, cloud.touching(centres))
        if (n_wholes := int(wholes.max()) + 1) > len(best):
            members = wholes[nearest(tree.leaves.scores, centres)[0]]
            centres = k_means(cloud.points, tree.leaves.means(members, n_wholes))
            best = best if any(cloud.touching(centres)) else centres
    return best


def linked(count: int, pairs: Iterable[tuple[int, int]]) -> Members:
    """For each of ``count`` groups, the number of the set that these pairs link it into."""
    sets = np.arange(count)
    for a, b in pairs:
        sets[sets == sets[b]] = sets[a]
    return np.unique(sets, return_inverse=True)[1]


def _joined_until_apart(cloud: Cloud, tree: Tree, centres: Floats) -> Floats:
    """From many groups, join those that touch.

    The tree slices a large group before it parts a small one from it, and gives an outlier a branch of its
    own, so that no cut of it may show the groups.
    """
    leaves, points = tree.leaves, cloud.points
    stray_weight = min(_STRAY_ROWS * points.weights.mean(), 0.1 * points.weights.sum())
    while pair := next(cloud.touching(centres), None):
        members = nearest(leaves.scores, centres)[0]
        totals = leaves.totals(members, len(centres))
        small, large = sorted(pair, key=totals.__getitem__)
        if totals[small] < stray_weight and _lies_outside(leaves, centres, small, large):
            # A few far rows still count in the tests, but no longer pull a centre after them.
            leaves = Points(leaves.scores, leaves.weights * (members != small))
            points = Points(points.scores, points.weights * (nearest(points.scores, centres)[0] != small))
        elif totals[small]:
            centres[large] = np.average(centres[[small, large]], axis=0, weights=totals[[small, large]])
        centres = k_means(leaves, np.delete(centres, small, axis=0))
    return k_means(points, centres)


def _lies_outside(leaves: Points, centres: Floats, small: int, large: int) -> bool:
    """Whether two centres are further apart than twice a typical row's distance from the mean."""
    typical = np.median(np.linalg.norm(leaves.scores - np.median(leaves.scores, axis=0), axis=1))
    return bool(np.linalg.norm(centres[small] - centres[large]) > 2 * typical)
