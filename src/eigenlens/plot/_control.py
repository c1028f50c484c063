"""The control chart: T² and Q row by row, with their limits."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats
from eigenlens._fit.model import Model, new_rows
from eigenlens._rows.chunks import Chunk
from eigenlens._rows.source import Source
from eigenlens._stats.outlying.outliers import Monitor
from eigenlens._text import say, speaking
from eigenlens._text.arguments import fraction
from eigenlens._text.errors import NotApplicableError
from eigenlens._views.drawn.trace import gather_trace
from eigenlens.plot import _style as style
from eigenlens.plot._canvas import figure_of, round_ticks, stacked
from eigenlens.plot._distances import PAST_LIMIT, limit_looks, statistic_titles
from eigenlens.plot._dots import are_set_aside, dots, row_texts
from eigenlens.plot._key import Key
from eigenlens.plot._labels import Labels
from eigenlens.plot._subject import subject_of
from eigenlens.plot._timeline import MOST_DOTTED, Timeline

_MOST_NAMED, _MOST_AVOIDED = 5, 50
_FARTHEST_ON_EVEN_SCALE = 30
"""In limits. Beyond this, the limit could not be told from zero, so the scale is logarithmic."""


def control(
    result_or_model: Model, data: Any = None, *, level: float = 0.99, lang: str | None = None
) -> Figure:
    """T² and Q of each row, as ``eigenlens.outliers`` gives them, with their limits at ``level``.

    The rows are those of the fit, or the new ones in ``data``, for which a saved model is enough. They
    stand against the dates that label them, or else in their order, and those farthest past a limit are
    named.

    >>> import eigenlens
    >>> model = eigenlens.pca([[i, i + (-1) ** i] for i in range(30)], 1).model
    >>> control(model, [[15, 15], [60, 60]]).axes[0].lines[0].get_ydata().round(1).tolist()
    [0.0, 26.8]
    """
    with speaking(lang):
        fit, level = subject_of(result_or_model, "control").fit, fraction("level", level)
        if data is None and fit.source is None:
            raise NotApplicableError(say("plot.control_needs_data"))
        monitor = Monitor.of(fit, level, fitted=data is None)
        source = fit.rows() if data is None else data if isinstance(data, Source) else new_rows(fit, data)

        def judge(chunk: Chunk) -> Floats:
            distances, _, ratios = monitor.measure(chunk)
            return np.column_stack([distances, ratios.max(axis=1) > 1, ~np.isnan(distances[:, 0])])

        timeline = Timeline.of(trace := gather_trace(source, judge), source)
        flagged, judged = map(int, trace.totals[2:])
        limits = np.array([[each.t2, each.q] for each in (monitor.limits, monitor.new_limits)])
        has_q = monitor.limits.q > 0
        with stacked(statistic_titles(fit)[: 1 + has_q], 1.45) as axes:
            key = Key(notes=[say("plot.flagged", count=flagged, n=judged, chance=(1 - level) * judged)])
            looks = limit_looks(key, level, are_set_aside(fit, timeline.labels_of(~timeline.trace.in_fit)))
            for i, ax in enumerate(axes):
                _draw_chart(ax, timeline, timeline.trace.values[:, i], limits[:, i], looks)
            if flagged:
                key.add(say("plot.past_limit"), **PAST_LIMIT)
            key.notes += [say("plot.not_judged", n=trace.count - judged)] if judged < trace.count else []
            key.notes += timeline.notes + ([] if has_q else [say("plot.no_residual")])
            timeline.draw_axis(axes[-1])
            key.draw(axes[-1])
        return figure_of(axes[0])


def _draw_chart(
    ax: Axes, timeline: Timeline, values: Floats, limits: Floats, looks: list[dict[str, Any]]
) -> None:
    """``limits`` are for the rows that the chart is of, and for the supplementary ones among them."""
    look = style.line_look(0, dotted=len(values) <= MOST_DOTTED)
    timeline.draw_line(ax, values, **look | {"linewidth": 0.9 if len(values) < 500 else 0.5})
    for limit, look in zip(limits, looks, strict=False):
        ax.axhline(limit, zorder=2.5, **look)
    beside: dict[str, Any] = {"xycoords": ax.get_yaxis_transform(), "textcoords": "offset points"}
    lettering = style.words(style.SMALL, style.MUTED)
    ax.annotate(style.rough(limits[0]), (1, limits[0]), (3, -2.5), **beside, **lettering)
    if (past := values > np.where(timeline.trace.in_fit, *limits)).any():
        _mark_rows(ax, timeline, values, past, limits[: len(looks)])
    top = max(values[np.isfinite(values)].max(initial=0), *limits[: len(looks)])
    if top > _FARTHEST_ON_EVEN_SCALE * limits[0]:
        ax.set_yscale("symlog", linthresh=10 ** np.floor(np.log10(limits[0] / 3)), linscale=0.5)
        ax.set_ylim(0, 2 * top)
        ax.yaxis.set(major_formatter=FuncFormatter(_rough), minor_locator=NullLocator())
        ax.yaxis.get_major_locator().set_params(numticks=6)  # type: ignore[call-arg]
        ax.set_ylabel(say("plot.log_scale"), **lettering)
    else:
        ax.set_ylim(0, 1.1 * top)
        ax.yaxis.set_major_locator(round_ticks(4))


def _mark_rows(ax: Axes, timeline: Timeline, values: Floats, past: NDArray[np.bool_], limits: Floats) -> None:
    """Those past a limit. The highest are named, clear of the limits and of the line's way up to them."""
    xy = np.column_stack([ax.xaxis.convert_units(timeline.x), values])  # type: ignore[no-untyped-call]
    dots(ax, xy[past], max(past.sum(), min(len(xy), 500)), color=style.VERMILION, alpha=1, zorder=3)
    labels, crossings = Labels(ax), np.flatnonzero(np.diff(past))[:_MOST_AVOIDED]
    labels.avoid_dots(xy[past])
    labels.avoid_line(xy[crossings], xy[crossings + 1])
    for limit in limits:
        labels.avoid_line((xy[0, 0], limit), (xy[-1, 0], limit))
    worst = np.flatnonzero(past)[np.argsort(-values[past], kind="stable")[:_MOST_NAMED]]
    for name, place in zip(row_texts(timeline.names, timeline.labels_of(worst)), xy[worst], strict=True):
        labels.add(name, place, optional=True, **style.words(style.SMALL, style.DARK_VERMILION))


def _rough(value: float, _position: int) -> str:
    return style.rough(value).replace("1.00×", "")
