"""The loadings as bars: a row per variable, a column per component."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from eigenlens._analysis import Analysis
from eigenlens._engine.matrices import Floats
from eigenlens._errors import InputError
from eigenlens._geometry.overview import most_telling
from eigenlens._model import fit_of
from eigenlens._sources.columns import as_list
from eigenlens._text import say, speaking
from eigenlens.plot import _style as style
from eigenlens.plot._arrows import supplementary_loadings
from eigenlens.plot._canvas import drawing_on
from eigenlens.plot._key import Key

_DEFAULT_COMPONENTS = 6
_MOST_VARIABLES = 30
_PITCH = 2.3
"""From one component's zero to the next one's; each spans −1 to 1."""


def loadings(
    result: Analysis,
    *,
    components: Sequence[int | str] | int | str | None = None,
    ax: Axes | None = None,
    lang: str | None = None,
) -> Axes:
    """Each variable's correlation r_kj with each component, as a bar between −1 and 1 with its value.

    ``components`` is any number of them; by default, the first six. Of more than 30 variables, those
    with the largest loadings are shown.

    >>> import eigenlens
    >>> [text.get_text() for text in loadings(eigenlens.pca([[2, 1], [-2, -1], [1, 2], [-1, -2]])).texts][:4]
    ['0.95', '0.95', '0.32', '−0.32']
    """
    with speaking(lang):
        fit = fit_of(result, "plot.loadings")
        basis = fit.basis
        asked = fit.components[:_DEFAULT_COMPONENTS] if components is None else as_list(components)
        if not (chosen := [fit.position(component) for component in asked]):
            raise InputError(say("plot.no_components"))
        shown = most_telling(basis, chosen, _MOST_VARIABLES)
        extra_names, extra = supplementary_loadings(fit, chosen)
        names = [*(fit.names[k] for k in shown), *extra_names]
        values = np.vstack([basis.loadings[:, chosen][shown], extra])
        height = len(names) * np.interp(len(names), [5, 25], [0.28, 0.19])
        with drawing_on(ax, float(height), max(0.9 * len(chosen), 3.2)) as ax:
            for column, bars in enumerate(values.T):
                _draw_bars(ax, column * _PITCH, bars, len(shown))
            titles = [say("plot.component_heading", j=j + 1, share=basis.shares[j]) for j in chosen]
            _draw_frame(ax, names, titles)
            key = Key()
            if extra_names:
                key.entries.append(
                    (Patch(fill=False, edgecolor=style.MUTED), say("plot.supplementary_columns"))
                )
            if len(shown) < len(basis.vectors):
                key.notes.append(say("plot.largest_loadings", shown=len(shown), p=len(basis.vectors)))
            if components is None and len(chosen) < len(basis.values):
                key.notes.append(say("plot.first_components", shown=len(chosen)))
            if np.isnan(values).any():
                key.notes.append(say("plot.constant_has_none"))
            key.draw(ax)
        return ax


def _draw_bars(ax: Axes, zero: float, values: Floats, fitted: int) -> None:
    """The variables after the first ``fitted`` are supplementary, and hollow."""
    ax.axvspan(zero - 1, zero + 1, color="#F3F3F3", linewidth=0, zorder=0)
    ax.axvline(zero, color=style.MUTED, linewidth=0.6, zorder=3)
    for row, value in enumerate(values):
        if np.isnan(value):
            continue
        color, side = (style.BLUE, -1) if value >= 0 else (style.VERMILION, 1)
        fill = color if row < fitted else "white"
        ax.barh(row, value, 0.62, zero, facecolor=fill, edgecolor=color, linewidth=0.8 * (row >= fitted))
        # The number stands across the zero line from its bar, where there is always room.
        ax.annotate(
            style.number(value, ".2f"),
            (zero, row),
            (2 * side, 0),
            textcoords="offset points",
            ha="right" if side < 0 else "left",
            va="center_baseline",
            **style.words(style.SMALL, style.INK if abs(value) >= 0.3 else "#757575"),
        )


def _draw_frame(ax: Axes, names: list[str], titles: Sequence[str]) -> None:
    zeros = np.arange(len(titles)) * _PITCH
    ax.set(xlim=(-1.02, zeros[-1] + 1.02), ylim=(len(names) - 0.4, -0.6))
    ax.set_yticks(range(len(names)), [style.short(name) for name in names], **style.words())
    ticks = ["−1", "0", "1"] * len(titles)
    ax.set_xticks((zeros[:, None] + [-1, 0, 1]).ravel(), ticks, **style.words(style.SMALL))
    for tick, side in zip(ax.get_xticklabels(), ["left", "center", "right"] * len(titles), strict=True):
        tick.set(horizontalalignment=side)
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)
    ax.set_xlabel(say("plot.loading_axis"), **style.words(style.LARGE))
    top = ax.secondary_xaxis("top", (np.asarray, np.asarray))  # the default cannot be pickled
    top.set_xticks(zeros, titles, **style.words())
    top.tick_params(length=0)
    top.spines[:].set_visible(False)
