"""The axis along which the variables follow each other: wavelengths, dates, or else their order."""

import numpy as np
from matplotlib.axes import Axes

from eigenlens._advice.variable_axis import variable_axis
from eigenlens._engine.matrices import Floats
from eigenlens._fit.fit import Fit
from eigenlens._text import say
from eigenlens.plot import _style as style
from eigenlens.plot._canvas import name_ticks, show_dates

MOST_NAMED = 30
_BREAK = 5
"""A step so many times as long as those on either side is a band that was left out."""


class Across:
    def __init__(self, fit: Fit) -> None:
        names, axis = fit.names, variable_axis(fit)
        if axis and not axis.measured and not all(name.replace(".", "").isdigit() for name in names):
            axis = None
        x = np.arange(1, len(names) + 1) if axis is None else axis.values
        self._names, self._axis = names, axis
        self._falls = bool((x[1:] < x[:-1]).all()) and len(x) > 1
        self._order = np.arange(len(x)) if self._falls else np.argsort(x, kind="stable")
        x = x[self._order]
        self._breaks = _breaks(x.astype(float)) if axis and axis.measured else []
        self.x = np.insert(x, self._breaks, x[self._breaks])

    def arranged(self, values: Floats) -> Floats:
        """``values`` has a row for each variable. The result goes with ``x``, and has NaN at a break."""
        return np.insert(values[self._order], self._breaks, np.nan, axis=0)

    def draw_axis(self, ax: Axes) -> None:
        axis = self._axis
        ax.margins(x=0.015)
        ax.xaxis.set_inverted(self._falls)
        if axis is None and len(self._names) <= MOST_NAMED:
            name_ticks(ax, self.x, self._names)
        elif axis is None:
            ax.set_xlabel(say("plot.variable_number"), **style.words(style.LARGE))
        elif axis.values.dtype.kind == "M":
            show_dates(ax.xaxis, axis.values)
        else:
            ax.set_xlabel(style.short(axis.unit) or say("plot.variable_value"), **style.words(style.LARGE))


def _breaks(x: Floats) -> list[int]:
    steps = abs(np.diff(x))
    return list(np.flatnonzero(steps[1:-1] > _BREAK * np.maximum(steps[:-2], steps[2:])) + 2)
