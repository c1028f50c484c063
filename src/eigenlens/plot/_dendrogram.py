"""Ward's tree of the rows, with the cut that gives the clusters."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from eigenlens._stats.clusters.cluster import Clusters, clustering_of
from eigenlens._stats.clusters.clustering import Clustering
from eigenlens._stats.clusters.dendrogram import Dendrogram
from eigenlens._text import say, speaking
from eigenlens._text.numbers import count, percent
from eigenlens._views.drawn.legend_groups import named_groups
from eigenlens._views.summary.row_names import RowNames
from eigenlens.plot import _style as style
from eigenlens.plot._canvas import drawing_on, round_ticks
from eigenlens.plot._dots import row_texts
from eigenlens.plot._key import Key

_TIP: dict[str, Any] = {"linestyle": "none", "markersize": 4.5, "markeredgewidth": 0}
_CUT: dict[str, Any] = {"color": style.MUTED, "linestyle": (0, (4, 2)), "linewidth": 0.9}


def dendrogram(clusters: Clusters, *, ax: Axes | None = None, lang: str | None = None) -> Axes:
    """Ward's tree of the rows' scores, in the colours that ``scores`` gives the clusters.

    Up to 60 rows are named at the tips. For more, a tip is a group of rows, with its share of them all.
    The clusters start from the cut and are then refined by k-means, so a tip may have another colour than
    its branch.

    >>> import eigenlens
    >>> result = eigenlens.pca([[0, 0], [0, 1], [9, 9], [9, 8], [8, 9]], 2)
    >>> [text.get_text() for text in dendrogram(eigenlens.cluster(result, 2)).get_legend().get_texts()]
    ['1 (n = 3)', '2 (n = 2)', 'Cut']
    """
    with speaking(lang):
        found = clusters if isinstance(clusters, Clustering) else clustering_of(clusters, "plot.dendrogram")
        tree, coloured = found.dendrogram, named_groups(found.n_clusters)
        looks = [style.group_look(i) for i in range(coloured)]
        looks += [{"color": style.GREY, "marker": "o"}] * (found.n_clusters - coloured)
        tips = len(tree.tip_clusters)
        with drawing_on(ax, tips * float(np.interp(tips, [8, 30], [0.26, 0.15])), 3.3) as ax:
            colors = [looks[number - 1]["color"] if number else style.MUTED for number in tree.join_clusters]
            brackets = list(np.stack([tree.heights, tree.xs], axis=-1))
            ax.add_collection(LineCollection(brackets, colors=colors, linewidths=1.1))
            key = Key(say("clusters.title"), notes=_small_print(tree))
            for i, look in enumerate(looks):
                places = np.flatnonzero(tree.tip_clusters == i + 1)
                ax.plot(0 * places, places, zorder=3, clip_on=False, **_TIP, **look)
                if i < coloured:
                    key.add(say("plot.cluster_size", number=i + 1, n=count(found.sizes[i])), **look)
            if coloured < found.n_clusters:
                key.add(say("plot.other_groups", n=found.n_clusters - coloured), **looks[-1])
            if tree.cut is not None:
                ax.axvline(tree.cut, **_CUT)
                key.add(say("plot.cut"), **_CUT)
            _draw_frame(ax, tree, RowNames.of(found.components.fit.source))
            key.draw(ax)
        return ax


def _small_print(tree: Dendrogram) -> list[str]:
    # A join that stands at the height 0 on one side has a tip there.
    joins, sides = np.nonzero(tree.heights[:, [0, 3]] == 0)
    tips, branches = tree.xs[joins, 3 * sides].astype(int), tree.join_clusters[joins]
    has_moved = ((branches > 0) & (branches != tree.tip_clusters[tips])).any()
    return [
        *([] if tree.tip_labels else [say("plot.tips_are_groups")]),
        *([say("plot.moved_tips")] if has_moved else []),
    ]


def _draw_frame(ax: Axes, tree: Dendrogram, rows: RowNames) -> None:
    names = row_texts(rows, tree.tip_labels) if tree.tip_labels else [*map(percent, tree.tip_shares)]
    ax.set(xlim=(0, 1.03 * tree.heights.max(initial=0) or 1), ylim=(len(names) - 0.3, -0.7))
    ax.set_yticks(range(len(names)), names, **style.words(style.SMALL))
    ax.tick_params(axis="y", length=0, pad=6)
    ax.spines["left"].set_visible(False)
    ax.xaxis.set_major_locator(round_ticks(6))
    ax.set_xlabel(say("plot.ward_distance"), **style.words(style.LARGE))
