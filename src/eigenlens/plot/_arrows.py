"""The variables of a figure, as arrows to their loadings on two components."""

import re
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch
from numpy.typing import ArrayLike

from eigenlens._engine.matrices import Floats
from eigenlens._prepare.steps.categories import categories_of
from eigenlens._rows.supplementary import correlations_with_scores
from eigenlens._stats.components import Components
from eigenlens._text import say
from eigenlens._text.wrapping import width_of, wrap
from eigenlens._views.drawn.overview import best_by_direction
from eigenlens.plot._canvas import WIDTH
from eigenlens.plot._key import Key
from eigenlens.plot._labels import Labels
from eigenlens.plot._style import DARK_GREEN, LETTER_WIDTH, NORMAL, SMALL, short, words

_MOST_TO_SHOW_ALL = 30
_SHOWN_WHEN_CROWDED = 15
_MOST_SUPPLEMENTARY = 10
_BRIEF, _SPARE_LETTERS = 18, 80
_ITEM_NUMBER = re.compile(r"[^\W\d_]{0,3}\d+(?:[-_.]\d+)*[a-z]?(?=[.:)\s．：）])")
_DASHES = (0, (3, 1.6))


def arrow(ax: Axes, start: ArrayLike, end: ArrayLike, color: str, width: float = 1.1, **look: Any) -> None:
    (x0, y0), (x1, y1) = np.asarray(start), np.asarray(end)
    head = {"arrowstyle": "-|>,head_length=0.5,head_width=0.19", "mutation_scale": 6 + 4 * width}
    look = {"shrinkA": 0, "shrinkB": 0, "zorder": 4, "joinstyle": "miter", "capstyle": "butt", **head, **look}
    ax.add_artist(FancyArrowPatch((x0, y0), (x1, y1), color=color, linewidth=width, **look))


def supplementary_loadings(shown: Components, components: list[int]) -> tuple[list[str], Floats]:
    """Names and loadings of the numeric supplementary columns: the best represented, if there are many."""
    if not shown.fit.has_supplementary_columns:
        return [], np.empty((0, len(components)))
    table = correlations_with_scores(shown.fit.rows(), shown.basis)
    if shown.oblique:  # the correlations are the structure L Φ, and it is the pattern L that is drawn
        table = table.dot(np.linalg.inv(shown.correlations))
    table = table.iloc[:, components].dropna()
    table = table[(table**2).sum(axis=1).rank(method="first", ascending=False) <= _MOST_SUPPLEMENTARY]
    return list(table.index), table.to_numpy()


def _fitted_names(names: list[str]) -> list[str]:
    """Many long names, such as a questionnaire's, would bury the arrows: their item numbers stand in."""
    full = [short(name, 34) for name in names]
    if sum(max(width_of(name) - _BRIEF, 0) for name in full) <= _SPARE_LETTERS:
        return full
    numbers = [match[0] if (match := _ITEM_NUMBER.match(name)) else short(name, _BRIEF) for name in full]
    for brief in numbers, [short(name, _BRIEF) for name in full]:
        if len(set(brief)) == len(brief):
            return brief
    return full


class ArrowPainter:
    """Making one draws nothing, so that the view can first be fitted to ``tips``."""

    def __init__(self, shown: Components, components: list[int]) -> None:
        loadings, names = shown.loadings[:, components], shown.fit.names
        # Categories, which are the last variables, are drawn as points.
        order = best_by_direction(loadings[: len(names) - len(categories_of(shown.fit.recipe))])
        count = len(order) if len(order) <= _MOST_TO_SHOW_ALL else _SHOWN_WHEN_CROWDED
        extra_names, extra = supplementary_loadings(shown, components)
        self._count = count
        self._names = _fitted_names([*(names[k] for k in order[:count]), *extra_names])
        self.tips: Floats = np.vstack([loadings[order[:count]], extra])
        self.others: Floats = loadings[order[count:]]
        """The loadings of the variables that get no arrow."""

    def reach(self, stretch: float, span: float) -> Floats:
        """About where the names would end beyond their tips, in a view that is ``span`` wide."""
        widths = [min(width_of(str(name)), 15) * LETTER_WIDTH + 1 for name in self._names]
        sizes = np.column_stack([widths, np.full(len(widths), 1.6)]) * NORMAL * span / (72 * WIDTH)
        headings = self.tips / np.maximum(abs(self.tips).max(axis=1, keepdims=True), 1e-9)
        return np.asarray(stretch * self.tips + sizes * (headings + np.sign(headings)) / 2)

    def draw(self, ax: Axes, labels: Labels, key: Key, colors: tuple[str, str], stretch: float = 1) -> None:
        """``colors`` are those of the arrows and of their names."""
        size = NORMAL if len(self.tips) <= 15 else SMALL
        for i, (name, tip) in enumerate(zip(self._names, self.tips * stretch, strict=True)):
            if i < self._count:
                arrow(ax, (0, 0), tip, colors[0], 1.1 if len(self.tips) <= 15 else 0.8)
            else:
                # The shaft is drawn apart from the head, which dashes would break up.
                ax.plot(
                    [0, tip[0] * 0.98], [0, tip[1] * 0.98], color=DARK_GREEN, lw=1.1, ls=_DASHES, zorder=4
                )
                arrow(ax, tip * 0.97, tip, DARK_GREEN)
            labels.avoid_line((0, 0), tip)
            look = words(size, colors[1] if i < self._count else DARK_GREEN)
            labels.add("\n".join(wrap(name, 20)), tip, toward=tip, insistent=True, **look)
        if len(self.tips) > self._count:
            key.add(say("plot.supplementary_columns"), color=DARK_GREEN, linestyle=_DASHES, linewidth=1.1)
        if len(self.others):
            key.notes.append(say("plot.best_arrows", shown=self._count, p=self._count + len(self.others)))
