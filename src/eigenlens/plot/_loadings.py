"""The loadings as bars: a row per variable, a column per component."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats
from eigenlens._fit.model import Model
from eigenlens._stats.components import Components
from eigenlens._stats.rotation.rotate import Rotation
from eigenlens._text import say, speaking
from eigenlens._text.numbers import fixed, percent
from eigenlens._views.summary.meaning import meaning_of
from eigenlens._views.summary.salience import is_salient, ranked, telling_variables
from eigenlens.plot import _style as style
from eigenlens.plot._arrows import supplementary_loadings
from eigenlens.plot._canvas import drawing_on
from eigenlens.plot._key import Key
from eigenlens.plot._subject import latent_note, some_of, subject_of

_MOST_VARIABLES = 30
_LARGEST, _AT_EACH_END = 10, 3
_PITCH = 2.3
"""From one component's zero to the next one's; each spans −1 to 1."""


def loadings(
    result: Model | Rotation,
    *,
    components: Sequence[int | str] | int | str | None = None,
    ax: Axes | None = None,
    lang: str | None = None,
) -> Axes:
    """Each variable's correlation r_kj with each component, as a bar between −1 and 1 with its value.

    ``components`` is any number of them; by default, the first six. Of more than 30 variables, those at
    both ends of each component are shown. After an oblique rotation the bars are the pattern.

    >>> import eigenlens
    >>> [text.get_text() for text in loadings(eigenlens.pca([[2, 1], [-2, -1], [1, 2], [-1, -2]])).texts][:4]
    ['0.95', '0.95', '0.32', '−0.32']
    """
    with speaking(lang):
        shown = subject_of(result, "loadings")
        (chosen, notes), all_names = some_of(shown, components), shown.fit.names
        variables = _variables(shown, chosen)
        extra_names, extra = supplementary_loadings(shown, chosen)
        names = [*(all_names[k] for k in variables), *extra_names]
        values = np.vstack([shown.loadings[:, chosen][variables], extra])
        unit = max(1.0, float(np.nanmax(abs(values))))  # a pattern may pass 1
        height = len(names) * np.interp(len(names), [5, 25, 50], [0.28, 0.19, 0.16])
        is_tight = style.medium.get() == "page" and len(chosen) > 2
        with drawing_on(ax, float(height), max(0.9 * len(chosen), 3.2), max(0.75 * len(chosen), 2)) as ax:
            _draw_frame(ax, names, len(chosen), unit)
            for column, bars in enumerate(values.T):
                _draw_bars(ax, column * _PITCH * unit, bars, len(variables), unit, tight=is_tight)
            for column, j in enumerate(chosen):
                heading = f"{shown.names[j]}\n{percent(shown.shares[j])}"
                ax.text(column * _PITCH * unit, -0.8, heading, ha="center", va="bottom", **style.words())
            ax.set_xlabel(say(f"plot.bars.{shown.loading_kind}"), **style.words(style.LARGE))
            key = Key(notes=latent_note(shown))
            if extra_names:
                hollow = {"marker": "s", "markersize": 7, "markerfacecolor": "white", "color": style.MUTED}
                key.add(say("plot.supplementary_columns"), **hollow)
            if len(variables) < len(all_names):
                key.notes.append(say("plot.both_ends", shown=len(variables), p=len(all_names)))
            key.notes += notes
            if np.isnan(values).any():
                key.notes.append(say("plot.constant_has_none"))
            key.draw(ax)
        return ax


def _variables(shown: Components, chosen: list[int]) -> NDArray[np.int64]:
    """The largest loadings of all and the variables that a report's findings name are never left out."""
    values = shown.loadings[:, chosen]
    named = [k for j in chosen for k in meaning_of(shown, j).variables]
    ends = [k for column in (*values.T, *-values.T) for k in ranked(column, 0)[:_AT_EACH_END]]
    largest = ranked(abs(values).max(axis=1), 0)[:_LARGEST]
    return telling_variables(values, _MOST_VARIABLES, [*named, *ends, *largest])


def _draw_bars(ax: Axes, zero: float, values: Floats, fitted: int, unit: float, *, tight: bool) -> None:
    """The variables after the first ``fitted`` are supplementary, and hollow. ``tight`` writes −.40."""
    ax.axvspan(zero - unit, zero + unit, color="#F3F3F3", linewidth=0, zorder=0)
    ax.axvline(zero, color=style.MUTED, linewidth=0.6, zorder=3)
    rows = np.flatnonzero(~np.isnan(values))
    colors, hollow = np.where(values[rows] >= 0, style.BLUE, style.VERMILION), rows >= fitted
    fills = np.where(hollow, "white", colors)
    ax.barh(
        rows, values[rows], 0.62, zero, color=fills, edgecolor=colors, linewidth=0.8 * hollow, in_layout=False
    )
    for row, value in zip(rows.tolist(), values[rows], strict=True):
        # The number stands across the zero line from its bar, where there is always room.
        ax.text(
            zero + (-0.05 if value >= 0 else 0.05) * unit,
            row,
            fixed(value, 2).replace("0.", ".") if tight else fixed(value, 2),
            ha="right" if value >= 0 else "left",
            va="center_baseline",
            in_layout=False,
            **style.words(style.SMALL, style.INK if is_salient(value) else "#757575"),
        )


def _draw_frame(ax: Axes, names: list[str], columns: int, unit: float) -> None:
    ax.set(xlim=(-1.02 * unit, ((columns - 1) * _PITCH + 1.02) * unit), ylim=(len(names) - 0.4, -0.6))
    ax.tick_params(length=0)
    ax.set_yticks(range(len(names)), [style.short(name) for name in names], **style.words())
    ax.set_xticks([-1, 0, 1], ["−1", "0", "1"], **style.words(style.SMALL))  # the scale of every column
    ax.spines[:].set_visible(False)
