"""The control chart: T² and Q row by row, with their limits."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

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
from eigenlens.plot._canvas import LONG_WIDTH, panels
from eigenlens.plot._dots import dots
from eigenlens.plot._key import Key
from eigenlens.plot._labels import Labels
from eigenlens.plot._subject import subject_of
from eigenlens.plot._timeline import MOST_DOTTED, Timeline

_MOST_NAMED = 5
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

        timeline = Timeline.of(trace := gather_trace(source, judge), source.label_name)
        flagged, judged = map(int, trace.totals[2:])
        k, share = len(fit.components), fit.basis.cumulative_shares[-1]
        titles = [say("plot.t2_axis", k=k, share=share), say("plot.q_axis", share=1 - share)]
        limits = np.array([[each.t2, each.q] for each in (monitor.limits, monitor.new_limits)])
        has_q = monitor.limits.q > 0
        with panels(1 + has_q, 1, (LONG_WIDTH, 1.45), (0, 0.36)) as axes:
            key = Key(notes=[say("plot.flagged", count=flagged, n=judged, chance=(1 - level) * judged)])
            for i, ax in enumerate(axes):
                ax.set_title(titles[i], loc="left", pad=5, **style.words(style.LARGE))
                _draw_chart(ax, key if ax is axes[-1] else Key(), timeline, i, limits[:, i], level)
            if has_q:
                axes[0].sharex(axes[1])
                axes[0].tick_params(labelbottom=False)
            if flagged:
                key.add(say("plot.past_limit"), color=style.VERMILION, marker="o", markersize=4.5)
            key.notes += [say("plot.not_judged", n=trace.count - judged)] if judged < trace.count else []
            key.notes += timeline.notes + ([] if has_q else [say("plot.no_residual")])
            key.draw(axes[-1], timeline.draw_axis(axes[-1]))
        return axes[0].get_figure(root=True)  # type: ignore[return-value]


def _draw_chart(ax: Axes, key: Key, timeline: Timeline, column: int, limits: Floats, level: float) -> None:
    """``limits`` are for the rows that the chart is of, and for the supplementary ones among them."""
    values, in_fit = timeline.trace.values[:, column], timeline.trace.in_fit
    look = style.line_look(0, dotted=len(values) <= MOST_DOTTED)
    timeline.draw_line(ax, values, **look | {"linewidth": 0.9 if len(values) < 500 else 0.5})
    drawn = limits[: 1 if in_fit.all() else 2]
    for limit, name, dashes in zip(drawn, ("limit", "new_limit"), ((5, 2), (1, 2)), strict=False):
        look = {"color": style.MUTED, "linestyle": (0, dashes), "linewidth": 0.9}
        ax.axhline(limit, zorder=2.5, **look)
        key.add(say(f"plot.{name}", percent=100 * level), **look)
        beside: dict[str, Any] = {"xycoords": ax.get_yaxis_transform(), "textcoords": "offset points"}
        if name == "limit":
            ax.annotate(style.rough(limit), (1, limit), (3, -2.5), **beside, **style.words(8, style.MUTED))
    if (past := values > np.where(in_fit, *limits)).any():
        xy = np.column_stack([ax.xaxis.convert_units(timeline.x[past]), values[past]])  # type: ignore[no-untyped-call]
        dots(ax, xy, max(len(xy), min(len(values), 500)), color=style.VERMILION, alpha=1, zorder=3)
        if timeline.is_named:
            worst, labels = np.argsort(-values[past], kind="stable")[:_MOST_NAMED], Labels(ax)
            labels.avoid_dots(xy)
            for name, place in zip(timeline.labels_of(np.flatnonzero(past)[worst]), xy[worst], strict=True):
                look = style.words(style.SMALL, style.DARK_VERMILION)
                labels.add(style.short(name, 20), place, optional=True, **look)
    top = max(values[np.isfinite(values)].max(initial=0), *drawn)
    if top > _FARTHEST_ON_EVEN_SCALE * limits[0]:
        ax.set_yscale("symlog", linthresh=10 ** np.floor(np.log10(limits[0] / 3)), linscale=0.5)
        ax.set_ylim(0, 2 * top)
        ax.yaxis.set(major_formatter=FuncFormatter(_rough), minor_locator=NullLocator())
        ax.yaxis.get_major_locator().set_params(numticks=6)  # type: ignore[call-arg]
        ax.set_ylabel(say("plot.log_scale"), **style.words(style.SMALL, style.MUTED))
    else:
        ax.set_ylim(0, 1.1 * top)
        ax.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))


def _rough(value: float, _position: int) -> str:
    return style.rough(value).replace("1.00×", "")
