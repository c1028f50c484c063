"""Ward's tree and k-means, on weighted points."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats

Members = NDArray[np.intp]
"""For each point, the position of its group."""

_MOST_LEAVES = 2000
"""Ward's tree takes time and memory in the square of this."""
_CENTRES_OF_A_LONG_TABLE = 1000


@dataclass(frozen=True, eq=False)
class Points:
    scores: Floats
    weights: Floats

    def __len__(self) -> int:
        return len(self.scores)

    def totals(self, members: Members, count: int) -> Floats:
        return np.bincount(members, self.weights, count).astype(float)

    def means(self, members: Members, count: int) -> Floats:
        """Groups × components. Every group must have some weight."""
        sums = [np.bincount(members, self.weights * column, count) for column in self.scores.T]
        return np.column_stack(sums) / self.totals(members, count)[:, None]


def nearest(scores: Floats, centres: Floats) -> tuple[Members, Floats]:
    """Each row's nearest centre, and its distance from it."""
    from scipy.cluster.vq import vq

    if not len(scores):
        return np.empty(0, np.intp), np.empty(0)
    members, distances = vq(scores, centres, check_finite=False)
    return members.astype(np.intp), distances


def k_means(points: Points, centres: Floats, steps: int = 100) -> Floats:
    """Lloyd's steps. They end when the centres stay put, or before a step that would leave one no point."""
    before = centres
    for _ in range(steps):
        members = nearest(points.scores, centres)[0]
        if not points.totals(members, len(centres)).all():
            return before
        before, centres = centres, points.means(members, len(centres))
        if np.array_equal(centres, before):
            break
    return centres


@dataclass(frozen=True, eq=False)
class Tree:
    leaves: Points
    """The rows themselves, or for a long table the means of neighbouring rows."""
    linkage: Floats
    """As ``scipy.cluster.hierarchy`` has it."""
    origins: Members
    """The leaf behind each of the linkage's observations. A heavy leaf stands behind several."""

    @classmethod
    def of(cls, points: Points) -> Self:
        from scipy.cluster.hierarchy import ward

        room = _MOST_LEAVES if len(points) <= _MOST_LEAVES else _CENTRES_OF_A_LONG_TABLE
        if len(points) > room:
            starts = np.unique(points.scores[_by_weight(points.weights, room)], axis=0)
            used, members = np.unique(nearest(points.scores, starts)[0], return_inverse=True)
            points = Points(points.means(members, len(used)), points.totals(members, len(used)))
        # SciPy's tree takes no weights, so a heavy leaf is entered several times, as far as there is room.
        # The centres of a long table were drawn by weight, and are about equally heavy.
        weights = points.weights
        if np.ptp(weights) == 0:
            origins = np.arange(len(points))
        elif weights.sum() <= room and not (weights % 1).any():
            origins = np.repeat(np.arange(len(points)), weights.astype(int))
        else:
            origins = np.sort(np.r_[np.arange(len(points)), _by_weight(weights, room - len(points))])
        return cls(points, ward(points.scores[origins]), origins)

    @property
    def most_groups(self) -> int:
        """The number of different leaves."""
        return int(np.count_nonzero(self.linkage[:, 2] > 1e-12 * self.linkage[-1, 2])) + 1

    def cut(self, count: int) -> Members:
        """The leaves in ``count`` groups. Unlike ``fcluster``, this gives just so many where heights tie."""
        n = len(self.origins)
        roots = np.arange(2 * n - 1)
        roots[self.linkage[: n - count, :2].astype(int)] = np.arange(n, 2 * n - count)[:, None]
        while not np.array_equal(higher := roots[roots], roots):
            roots = higher
        members = np.empty(len(self.leaves), np.intp)
        members[self.origins] = np.unique(roots[:n], return_inverse=True)[1]
        return members

    def centres(self, count: int) -> Floats:
        """Those of k-means on the leaves, started from the cut."""
        return k_means(self.leaves, self.leaves.means(self.cut(count), count))


def _by_weight(weights: Floats, count: int) -> Members:
    """``count`` positions, at even steps along the running sum of the weights."""
    running = np.cumsum(weights)
    return np.asarray(np.searchsorted(running, (np.arange(count) + 0.5) * running[-1] / max(count, 1)))


def cluster_numbers(scores: Floats, centres: Floats) -> Floats:
    """The number of each row's nearest centre, from 1; NaN for a row without scores."""
    has_scores = np.isfinite(scores[:, 0])
    numbers = np.full(len(scores), np.nan)
    numbers[has_scores] = nearest(scores if has_scores.all() else scores[has_scores], centres)[0] + 1
    return numbers
