"""The axis along which rows follow each other: the times that label them, or else their order."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats
from eigenlens._read.containers.label_texts import label_texts
from eigenlens._read.containers.times import in_order, times_of
from eigenlens._text import say
from eigenlens._text.errors import NotApplicableError
from eigenlens._views.drawn.trace import Trace
from eigenlens.plot._canvas import name_ticks, show_dates
from eigenlens.plot._style import LARGE, words

_MOST_NAMED, _SOME_NAMED = 30, 10
_MOST_AS_VECTORS = 3000
MOST_DOTTED = 60


@dataclass(frozen=True)
class Timeline:
    trace: Trace
    x: NDArray[Any]
    notes: list[str]
    is_named: bool = True
    """False if the labels merely count the rows."""

    @classmethod
    def of(cls, trace: Trace, label_name: str | None) -> "Timeline":
        if np.isnan(trace.values[:, 0]).all():
            raise NotApplicableError(say("plot.no_complete_row" if trace.count else "plot.no_rows"))
        notes: list[str] = [] if trace.whole else [say("plot.extremes", n=trace.count)]
        # Positions stand in for labels that the table lacks, and 2,000 of those are no years.
        is_labelled = label_name is not None or not isinstance(trace.labels, np.ndarray)
        times = times_of(trace.labels, label_name) if is_labelled else None
        if times is None:
            is_named = label_name is not None or not all(
                map(str.isdigit, label_texts(trace.labels[:_MOST_NAMED]))
            )
            return cls(trace, trace.positions + 1, notes, is_named)
        dated = np.flatnonzero(~np.isnat(times))
        if not in_order(times):
            if not trace.whole or len(np.unique(times[dated])) < len(dated):
                return cls(trace, trace.positions + 1, notes)
            dated = dated[np.argsort(times[dated])]
        if len(dated) < len(times):
            notes.append(say("plot.undated", n=len(times) - len(dated)))
        return cls(trace.take(dated), times[dated], notes)

    def labels_of(self, rows: NDArray[np.intp]) -> list[str]:
        return list(label_texts(self.trace.labels[rows]))

    def draw_line(self, ax: Axes, values: Floats, **look: Any) -> None:
        """A row between two gaps has no line, so it gets a dot even where the others do not."""
        known = np.pad(np.isfinite(values), 1)
        alone = known[1:-1] & ~known[:-2] & ~known[2:]
        if len(values) > MOST_DOTTED and alone.any():
            look |= {"marker": "o", "markersize": 1.8, "markevery": alone}
        ax.plot(self.x, values, rasterized=len(values) > _MOST_AS_VECTORS, **look)

    def draw_axis(self, ax: Axes) -> float:
        """Returns how far under the axes the ticks and the title reach, in points."""
        ax.margins(x=0.015)
        if self.x.dtype.kind == "M":
            show_dates(ax.xaxis, self.x)
            return 24
        if self.is_named:
            count = len(self.x)
            rows = np.linspace(0, count - 1, count if count <= _MOST_NAMED else _SOME_NAMED).astype(int)
            return 24 + name_ticks(ax, self.x[rows], self.labels_of(rows))
        ax.xaxis.set_major_locator(MaxNLocator(8, steps=[1, 2, 5, 10], integer=True))
        ax.set_xlabel(say("plot.row_number"), **words(LARGE))
        return 38
