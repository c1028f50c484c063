"""The scores row by row: a line per component, in time where the rows are labelled by it."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from eigenlens._fit.analysis import Analysis
from eigenlens._stats.rotation.rotate import Rotation
from eigenlens._text import say, speaking
from eigenlens._views.drawn.trace import gather_trace
from eigenlens.plot import _style as style
from eigenlens.plot._canvas import LONG_WIDTH, drawing_on
from eigenlens.plot._dots import are_set_aside, mark_outside
from eigenlens.plot._key import Key
from eigenlens.plot._subject import some_of, subject_of, title_of
from eigenlens.plot._timeline import MOST_DOTTED, Timeline

_LINES_OF_ALL = 3


def series(
    result: Analysis | Rotation,
    *,
    components: Sequence[int | str] | int | str | None = None,
    ax: Axes | None = None,
    lang: str | None = None,
) -> Axes:
    """A line of scores per component, against the dates that label the rows, or else in their order.

    A row with a gap breaks the line.

    >>> import eigenlens
    >>> series(eigenlens.pca([[2, 1], [-2, -1], [1, 2], [-1, -2]])).lines[0].get_ydata().round(2).tolist()
    [2.12, -2.12, 2.12, -2.12]
    """
    with speaking(lang):
        shown = subject_of(result, "series")
        (chosen, notes), source = some_of(shown, components, _LINES_OF_ALL), shown.fit.rows()
        centring, directions = shown.fit.basis.centring, shown.directions[:, chosen]
        trace = gather_trace(source, lambda chunk: centring.times(chunk.x, directions))
        timeline = Timeline.of(trace, source)
        values, outside = timeline.trace.values, ~timeline.trace.in_fit
        with drawing_on(ax, 2.6, LONG_WIDTH) as ax:
            key = Key(notes=notes + timeline.notes)
            width = float(np.interp(np.log10(len(values)), [1.7, 3.3], [1.2, 0.5]))
            for i, j in enumerate(chosen):
                # Dashes cannot be told apart on a jagged line.
                look = style.line_look(i, dotted=len(values) <= MOST_DOTTED) | {"linestyle": "-"}
                timeline.draw_line(ax, values[:, i], **look | {"linewidth": width})
                key.add(title_of(shown, j), **look)
            set_aside = are_set_aside(shown.fit, timeline.labels_of(outside))
            mark_outside(ax, key, timeline.x[outside], values[outside], set_aside)
            ax.axhline(0, color=style.GREY, linewidth=0.7, zorder=0.6)
            ax.set_ylabel(say("plot.score_axis"), **style.words(style.LARGE))
            timeline.draw_axis(ax)
            key.draw(ax)
        return ax
