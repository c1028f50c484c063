"""The top of Ward's tree, laid out for drawing."""

from dataclasses import dataclass
from operator import add

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats
from eigenlens._fit.fit import Fit
from eigenlens._rows.chunks import Chunk, Request
from eigenlens._stats.clusters.partition import Members, Tree, nearest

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
    from scipy.cluster.hierarchy import dendrogram

    leaves, count, n = tree.leaves, len(anchors), len(tree.origins)
    is_short = len(leaves) <= _MOST_NAMED_TIPS and fit.basis.n_rows <= 2000
    n_tips = min(tree.most_groups, max(_MOST_NAMED_TIPS if is_short else _TIPS_OF_A_LONG_TABLE, count))
    # SciPy puts the tips at 5, 15, 25, …, and tells which node each join makes only through its colour.
    laid = dendrogram(tree.linkage, n_tips, "lastp", no_plot=True, link_color_func=str)
    xs, is_below_cut = (np.array(laid["icoord"]) - 5) / 10, np.array(laid["color_list"], int) < 2 * n - count
    tips, branches = np.array(laid["leaves"]).argsort()[tree.cut(n_tips)], tree.cut(count)
    members = nearest(leaves.scores, anchors)[0]

    def usual_clusters(groups: Members) -> Members:
        weights = np.zeros((groups.max() + 1, count))
        np.add.at(weights, (groups, members), leaves.weights)
        return np.asarray(weights.argmax(axis=1) + 1)

    branch_clusters = np.empty(n_tips, np.intp)
    branch_clusters[tips] = usual_clusters(branches)[branches]
    labels = np.array(_fitted_labels(fit) if is_short else [], object)
    return Dendrogram(
        xs,
        np.array(laid["dcoord"]),
        np.where(is_below_cut, branch_clusters[xs[:, 0].astype(int)], 0),
        usual_clusters(tips),
        leaves.totals(tips, n_tips) / leaves.weights.sum(),
        tuple(", ".join(labels[tips == x]) for x in range(n_tips)) if len(labels) == len(leaves) else None,
        float(np.r_[0, tree.linkage[:, 2]][n - count : n - count + 2].mean()) if count > 1 else None,
    )


def _fitted_labels(fit: Fit) -> list[str]:
    def look(chunk: Chunk) -> list[str]:
        return [str(chunk.labels[int(row)]) for row in np.flatnonzero(chunk.fitted)]

    return fit.rows().combine(look, add, Request(labels=True, placed=True))
