"""The top of Ward's tree, laid out for drawing."""

from dataclasses import dataclass
from operator import add

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats
from eigenlens._fit.fit import Fit
from eigenlens._rows.chunks import Chunk, Request
from eigenlens._stats.clusters.partition import Tree, nearest

_MOST_NAMED_TIPS, _TIPS_OF_A_LONG_TABLE = 60, 30


@dataclass(frozen=True, eq=False)
class Dendrogram:
    """The tips stand at x = 0, 1, 2, … and at height 0. A join's height is Ward's distance."""

    xs: Floats
    """Joins × 4, as is ``heights``: the corners of the bracket that joins two branches."""
    heights: Floats
    join_clusters: NDArray[np.intp]
    """The cluster of the branch that each join makes, from 1; 0 above the cut."""
    tip_clusters: NDArray[np.intp]
    """The cluster of each tip. k-means may have moved a few to another than that of their branch."""
    tip_shares: Floats
    """The share of the rows under each tip."""
    tip_labels: tuple[str, ...] | None
    """The rows' labels, if each tip is one row."""
    cut: float | None
    """The height at which the tree has as many branches as there are clusters; ``None`` for one cluster."""


def dendrogram_of(tree: Tree, anchors: Floats, fit: Fit) -> Dendrogram:
    leaves, count = tree.leaves, len(anchors)
    is_short = len(leaves) <= _MOST_NAMED_TIPS and fit.basis.n_rows <= 2000
    n_tips = min(tree.most_groups, max(_MOST_NAMED_TIPS if is_short else _TIPS_OF_A_LONG_TABLE, count))
    n, members = len(tree.origins), nearest(leaves.scores, anchors)[0]
    tips: list[NDArray[np.intp]] = []
    joins: list[tuple[list[float], list[float], int]] = []

    def usual_cluster(under: NDArray[np.intp]) -> int:
        return int(np.bincount(members[under], leaves.weights[under]).argmax()) + 1

    def leaves_under(node: int) -> NDArray[np.intp]:
        nodes = [node]
        for each in nodes:
            nodes.extend(tree.linkage[each - n, :2].astype(int) if each >= n else ())
        return np.unique(tree.origins[[each for each in nodes if each < n]])

    def place(node: int, cluster: int) -> tuple[float, float]:
        if node < 2 * n - n_tips:
            tips.append(leaves_under(node))
            return len(tips) - 1, 0
        if not cluster and node < 2 * n - count:
            cluster = usual_cluster(leaves_under(node))
        first, second, height, _ = tree.linkage[node - n]
        (left, low), (right, high) = place(int(first), cluster), place(int(second), cluster)
        joins.append(([left, left, right, right], [low, height, height, high], cluster))
        return (left + right) / 2, height

    place(2 * n - 2, 0)
    labels = _fitted_labels(fit) if is_short else []
    return Dendrogram(
        np.array([join[0] for join in joins], float).reshape(-1, 4),
        np.array([join[1] for join in joins], float).reshape(-1, 4),
        np.array([join[2] for join in joins], np.intp),
        np.array([usual_cluster(under) for under in tips]),
        np.array([leaves.weights[under].sum() for under in tips]) / leaves.weights.sum(),
        tuple(", ".join(labels[i] for i in under) for under in tips) if len(labels) == len(leaves) else None,
        float(np.r_[0, tree.linkage[:, 2]][n - count : n - count + 2].mean()) if count > 1 else None,
    )


def _fitted_labels(fit: Fit) -> list[str]:
    def look(chunk: Chunk) -> list[str]:
        return [str(chunk.labels[int(row)]) for row in np.flatnonzero(chunk.fitted)]

    return fit.rows().combine(look, add, Request(labels=True, placed=True))
