"""Categories in a plane: those that a mixed fit analysed, and those of supplementary columns."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from eigenlens._engine.matrices import Floats
from eigenlens._prepare.steps.categories import categories_of
from eigenlens._rows.supplementary import mean_scores_by_category
from eigenlens._stats.components import Components
from eigenlens._text import say
from eigenlens._views.drawn.overview import category_means
from eigenlens.plot._key import Key
from eigenlens.plot._labels import Labels
from eigenlens.plot._style import DARK_GREEN, NORMAL, SMALL, short, words

_MOST_NAMED = 20


@dataclass(frozen=True)
class Categories:
    title: str
    names: list[tuple[str, str]]
    """The column and the category."""
    xy: Floats
    fill: str = DARK_GREEN

    def draw(self, ax: Axes, labels: Labels, key: Key) -> None:
        if not self.names:
            return
        # A name such as 2 or "yes" says nothing without its column.
        own = [category for _, category in self.names]
        is_clear = len(set(own)) == len(own) and not any(map(str.isdigit, own))
        names = own if is_clear else [f"{column}: {category}" for column, category in self.names]
        look: dict[str, Any] = {"marker": "s", "color": DARK_GREEN, "markerfacecolor": self.fill}
        look["markeredgewidth"] = 1.4
        farthest = np.argsort(-np.hypot(*self.xy.T), kind="stable")[:_MOST_NAMED]
        ax.plot(*self.xy[farthest].T, linestyle="none", markersize=5.5, zorder=5, **look)
        labels.avoid_dots(self.xy[farthest])
        lettering = words(NORMAL if len(farthest) <= 12 else SMALL, DARK_GREEN)
        for i in farthest:
            labels.add(short(names[i]), self.xy[i], toward=self.xy[i], insistent=True, **lettering)
        key.add(self.title, **look)
        if len(farthest) < len(names):
            key.notes.append(say("plot.farthest_categories", shown=len(farthest), n=len(names)))


def categories_at_means(shown: Components, chosen: list[int], units: Floats) -> list[Categories]:
    """Each category at the mean of its rows' scores, in these units."""
    fit, found = shown.fit, []
    if fitted := categories_of(fit.recipe):
        means = category_means(shown)[:, chosen]
        found.append(Categories(say("plot.category_means"), _names(shown), means / units))
    if fit.has_supplementary_columns:
        table = mean_scores_by_category(fit.rows(), shown.basis).iloc[:, chosen]
        names = [(str(column), str(category)) for column, category in table.index]
        title = say("plot.supplementary_categories" if fitted else "plot.category_means")
        found.append(Categories(title, names, table.to_numpy() / units, "white"))
    return found


def category_loadings(shown: Components, chosen: list[int]) -> Categories:
    """Each fitted category at the loadings of its 0/1 variable."""
    names = _names(shown)
    loadings = shown.loadings[len(shown.loadings) - len(names) :, chosen]
    return Categories(say("plot.category_loadings"), names, np.nan_to_num(loadings))


def _names(shown: Components) -> list[tuple[str, str]]:
    return [(each.column, each.category) for each in categories_of(shown.fit.recipe).values()]
