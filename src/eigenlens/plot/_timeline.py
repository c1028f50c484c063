"""The axis along which rows follow each other: the times that label them, or else their order."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats
from eigenlens._read.containers.label_texts import label_texts
from eigenlens._read.containers.times import in_order, times_of
from eigenlens._rows.source import Source
from eigenlens._text import say
from eigenlens._text.errors import NotApplicableError
from eigenlens._views.drawn.cloud import no_complete_row
from eigenlens._views.drawn.trace import Trace
from eigenlens._views.summary.row_names import RowNames
from eigenlens.plot._canvas import name_ticks, round_ticks, show_dates, width_of
from eigenlens.plot._style import LARGE, MOST_VERTICES, NORMAL, words

_SOME_NAMED = 10
MOST_DOTTED = 60


@dataclass(frozen=True)
class Timeline:
    trace: Trace
    x: NDArray[Any]
    notes: list[str]
    names: RowNames
    by_number: bool = False
    """Whether ``x`` is the numbers that stand in for labels, so that a row can be read off the axis."""

    @classmethod
    def of(cls, trace: Trace, source: Source) -> "Timeline":
        if np.isnan(trace.values[:, 0]).all():
            raise no_complete_row() if trace.count else NotApplicableError(say("plot.no_rows"))
        notes: list[str] = [] if trace.whole else [say("plot.extremes", n=trace.count)]
        names = RowNames.of(source)
        times = None if names.numbered else times_of(trace.labels, source.label_name)
        if times is not None:
            dated = np.flatnonzero(~np.isnat(times))
            if in_order(times) or (trace.whole and len(np.unique(times[dated])) == len(dated)):
                dated = dated if in_order(times) else dated[np.argsort(times[dated])]
                if len(dated) < len(times):
                    notes.append(say("plot.undated", n=len(times) - len(dated)))
                return cls(trace.take(dated), times[dated], notes, names)
        numbers = np.asarray(trace.labels)
        by_number = names.numbered and numbers.dtype.kind in "iu" and bool((numbers[1:] > numbers[:-1]).all())
        return cls(trace, numbers if by_number else trace.positions + 1, notes, names, by_number)

    def labels_of(self, rows: NDArray[Any]) -> list[str]:
        return list(label_texts(self.trace.labels[rows]))

    def draw_line(self, ax: Axes, values: Floats, **look: Any) -> None:
        """A row between two gaps has no line, so it gets a dot even where the others do not."""
        known = np.pad(np.isfinite(values), 1)
        alone = known[1:-1] & ~known[:-2] & ~known[2:]
        if len(values) > MOST_DOTTED and alone.any():
            look |= {"marker": "o", "markersize": 1.8, "markevery": alone}
        ax.plot(self.x, values, rasterized=len(values) > MOST_VERTICES, **look)

    def draw_axis(self, ax: Axes) -> None:
        ax.margins(x=0.015)
        if self.x.dtype.kind == "M":
            show_dates(ax.xaxis, self.x)
        elif self.by_number:
            ax.xaxis.set_major_locator(round_ticks(6, integer=True))
            ax.set_xlabel(say("plot.row_from_zero"), **words(LARGE))
        else:
            count = len(self.x)
            all_fit = count * 1.3 * NORMAL < width_of(ax)
            rows = np.linspace(0, count - 1, count if all_fit else _SOME_NAMED).astype(int)
            name_ticks(ax, self.x[rows], self.labels_of(rows))
