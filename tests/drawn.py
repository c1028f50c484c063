"""What a Matplotlib figure shows, read back from its artists."""

import itertools

import numpy as np
from matplotlib.collections import PathCollection
from matplotlib.patches import FancyArrowPatch
from matplotlib.text import Text

from eigenlens import cluster, plot

FIGURES = {name: getattr(plot, name) for name in plot.__all__}
FIGURES["images"] = lambda result, **options: plot.images(result, (1, len(result.variables)), **options)
FIGURES["dendrogram"] = lambda result, **options: plot.dendrogram(cluster(result, 2), **options)


def all_text(drawn):
    """Every word and number in the figure, tick labels and legends included."""
    drawn.figure.draw_without_rendering()
    return " ".join(
        " ".join(text.get_text() for text in drawn.figure.findobj(Text) if text.get_visible()).split()
    )


def dot_sets(ax):
    return [np.asarray(each.get_offsets()) for each in ax.collections if isinstance(each, PathCollection)]


def arrows(ax):
    """From start to end."""
    ends = [patch._posA_posB for patch in ax.patches if isinstance(patch, FancyArrowPatch)]
    return np.array([np.subtract(end, start) for start, end in ends])


def lines(ax, **look):
    """The points of the lines that look like this."""
    return [
        line.get_xydata()
        for line in ax.lines
        if all(getattr(line, f"get_{name}")() == value for name, value in look.items())
    ]


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def visible_texts(ax):
    ax.figure.draw_without_rendering()
    return [text for text in ax.texts if text.get_visible() and text.get_text()]


def words(ax):
    return [text.get_text() for text in visible_texts(ax)]


def small_print(ax):
    return " ".join(ax.texts[-1].get_text().split())


def collisions(ax):
    boxes = [(text.get_text(), Text.get_window_extent(text)) for text in visible_texts(ax)]
    return [(a, b) for (a, one), (b, other) in itertools.combinations(boxes, 2) if one.overlaps(other)]


def overhang(figure):
    """How far anything reaches past the figure's edge, in inches."""
    figure.draw_without_rendering()
    box = figure.get_tightbbox()
    return max(-box.x0, -box.y0, box.x1 - figure.get_figwidth(), box.y1 - figure.get_figheight())
