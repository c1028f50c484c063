"""Each component as a curve across the variables: a spectrum, a yield curve, the hours of a day."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from eigenlens._advice.variable_axis import variable_axis
from eigenlens._engine.matrices import Floats
from eigenlens._fit.model import Model
from eigenlens._stats.rotation.rotate import Rotation
from eigenlens._text import say, speaking
from eigenlens.plot import _style as style
from eigenlens.plot._canvas import LONG_WIDTH, drawing_on, name_ticks, show_dates, title_axes
from eigenlens.plot._key import Key
from eigenlens.plot._subject import entries_of, left_unshown, some_of, subject_of, title_of

_LINES_OF_ALL = 4
_MOST_NAMED = 30
_BREAK = 5
"""A step so many times as long as those on either side is a band that was left out."""


def profile(
    result: Model | Rotation,
    *,
    components: Sequence[int | str] | int | str | None = None,
    of: str = "eigenvectors",
    ax: Axes | None = None,
    lang: str | None = None,
) -> Axes:
    """A line per component across all the variables, against their values where the names are numbers.

    ``of`` is ``"eigenvectors"`` (u_kj; for a rotation, the weights that give its scores) or ``"loadings"``.

    >>> import eigenlens
    >>> profile(eigenlens.pca([[2, 1], [-2, -1], [1, 2], [-1, -2]])).lines[0].get_ydata().round(3).tolist()
    [0.707, 0.707]
    """
    with speaking(lang):
        shown = subject_of(result, "profile")
        chosen, (values, title) = some_of(shown, components, _LINES_OF_ALL), entries_of(shown, of)
        names, axis = shown.fit.names, variable_axis(shown.fit)
        if axis and not axis.measured and not all(name.replace(".", "").isdigit() for name in names):
            axis = None
        x = np.arange(1, len(names) + 1) if axis is None else axis.values
        falls = bool((x[1:] < x[:-1]).all()) and len(x) > 1
        order = np.arange(len(x)) if falls else np.argsort(x, kind="stable")
        x, values = x[order], values[order][:, chosen]
        if axis and axis.measured:
            breaks = _breaks(x.astype(float))
            x, values = np.insert(x, breaks, x[breaks]), np.insert(values, breaks, np.nan, axis=0)
        with drawing_on(ax, 2.6, LONG_WIDTH) as ax:
            key = Key(notes=left_unshown(shown, components, chosen))
            for i, j in enumerate(chosen):
                look = style.line_look(i, dotted=len(x) <= _MOST_NAMED)
                ax.plot(x, values[:, i], **look)
                key.add(title_of(shown, j), **look)
            ax.axhline(0, color=style.GREY, linewidth=0.7, zorder=0.6)
            ax.margins(x=0.015)
            ax.xaxis.set_inverted(falls)
            across, drop = str(say("plot.variable_number")), 0.0
            if axis is None and len(names) <= _MOST_NAMED:
                across, drop = "", name_ticks(ax, x, names)
            elif axis and axis.values.dtype.kind == "M":
                across = ""
                show_dates(ax.xaxis, axis.values)
            elif axis:
                across = style.short(axis.unit) or say("plot.variable_value")
            title_axes(ax, across, title)
            if np.isnan(shown.loadings[:, 0]).any() and of == "loadings":
                key.notes.append(say("plot.constant_has_none"))
            key.draw(ax, 38 if across else 24 + drop)
        return ax


def _breaks(x: Floats) -> list[int]:
    steps = abs(np.diff(x))
    return list(np.flatnonzero(steps[1:-1] > _BREAK * np.maximum(steps[:-2], steps[2:])) + 2)
