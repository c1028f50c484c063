"""The eigenvalues in order, against those that chance would give."""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter

from eigenlens._engine.matrices import Floats
from eigenlens._fit.fit import Fit
from eigenlens._fit.model import Model
from eigenlens._stats.counting.count import ComponentCount, against_noise, count_components
from eigenlens._text import say, speaking
from eigenlens._text.errors import NotApplicableError
from eigenlens._text.numbers import percent
from eigenlens._views.summary.retention import is_fixed, retention_of
from eigenlens.plot import _style as style
from eigenlens.plot._canvas import drawing_on, dress_ticks, room_for, round_ticks, title_axes
from eigenlens.plot._key import Key
from eigenlens.plot._labels import Labels
from eigenlens.plot._subject import subject_of

_MOST_COMPONENTS = 30
_MOST_SHARES = 5


def scree(result: Model, *, ax: Axes | None = None, lang: str | None = None) -> Axes:
    """The eigenvalues λ_j with their shares of the variance, and the line of parallel analysis.

    The components before the first that falls below the line are stronger than chance. Where more are
    recommended, the line of NEST that they pass is drawn too. Those that the result
    left out are hollow. At most 30 are shown. The line needs the number of rows.

    >>> import eigenlens
    >>> scree(eigenlens.pca([[2, 1], [-2, -1], [1, 2], [-1, -2]])).lines[0].get_ydata().round(3).tolist()
    [6.0, 0.667]
    """
    with speaking(lang):
        fit = subject_of(result, "scree").fit
        basis, line = against_noise(fit) if fit.n_rows else (fit.leading().basis, np.empty(0))
        values, total = basis.values[:_MOST_COMPONENTS], fit.basis.centring.total_variance
        chance = line[: len(values)]
        counted = _count_if_needed(fit, values, chance)
        stepwise = counted.nest_line[: len(values)] if counted else np.empty(0)
        with drawing_on(ax, 2.7, room_for(4.0, right_axis=True)) as ax:
            labels, key = Labels(ax), Key()
            _draw_values(ax, labels, key, values, len(fit.components))
            if len(chance):
                look = {"color": style.VERMILION, "linestyle": (0, (4, 2)), "linewidth": 1.1}
                _draw_line(ax, labels, chance, marker="_" if len(chance) == 1 else "", markersize=20, **look)
                key.add(say("plot.parallel"), **look)
                key.notes.append(say("plot.parallel_meaning"))
            if len(stepwise):
                look = {"color": style.DARK_GREEN, "linestyle": (0, (1, 1.4)), "linewidth": 1.5}
                _draw_line(ax, labels, stepwise, **look)
                key.add(say("plot.nest"), **look)
                key.notes.append(say("plot.nest_meaning"))
            if counted and is_fixed(fit):
                key.notes.append(retention_of(fit, None).decision)
            key.notes += _verdict(counted) if counted else []
            if len(values) < len(basis.values) or basis.residual.variance:
                key.notes.append(say("plot.first_components", shown=len(values)))
            for j, value in enumerate(values[:_MOST_SHARES]):
                lettering = style.words(style.SMALL, style.DARK_BLUE)
                labels.add(percent(value / total), (j + 1, value), toward=(1, 1), optional=True, **lettering)
            _draw_frame(ax, len(values), chance.max(initial=values[0]), total)
            key.draw(ax)
        return ax


def _count_if_needed(fit: Fit, values: Floats, chance: Floats) -> ComponentCount | None:
    """The slower rules are asked only if a kept component lies under the line of parallel analysis."""
    kept = min(len(fit.components), len(chance))
    if (values[:kept] > chance[:kept]).all():
        return None
    try:
        return count_components(fit)
    except NotApplicableError:
        return None


def _verdict(counted: ComponentCount) -> list[str]:
    """The small print on what the rules make of kept components that lie under the dashed line."""
    passed, k = counted.counts["nest"] or 0, counted.recommended
    if len(counted.nest_line) and passed > k:
        return [say("plot.nest_passes_more", passed=passed, k=k)]
    if len(counted.nest_line) and counted.decided_by[:1] == ("nest",):
        return [say("plot.nest_decides")]
    return [say("plot.recommended", k=k) if k else say("plot.none_recommended")]


def _draw_line(ax: Axes, labels: Labels, values: Floats, **look: Any) -> Floats:
    points = np.column_stack([np.arange(1, len(values) + 1), values])
    ax.plot(*points.T, **look)
    labels.avoid_line(points[:-1], points[1:])
    return points


def _draw_values(ax: Axes, labels: Labels, key: Key, values: Floats, kept: int) -> None:
    points = _draw_line(ax, labels, values, color=style.BLUE, linewidth=1.2)
    labels.avoid_dots(points)
    kinds = [
        ("plot.kept" if kept < len(values) else "plot.observed", points[:kept], style.BLUE),
        ("plot.left_out", points[kept:], "white"),
    ]
    for name, chosen, fill in kinds:
        if len(chosen):
            look: dict[str, Any] = {"color": style.BLUE, "marker": "o", "mfc": fill, "markersize": 4.5}
            ax.plot(*chosen.T, linestyle="none", clip_on=False, zorder=3, **look)
            key.add(say(name), **look)


def _draw_frame(ax: Axes, count: int, top: float, total: float) -> None:
    margin = max(0.5, 0.03 * count)
    ax.set(xlim=(1 - margin, count + margin), ylim=(0, 1.12 * top))
    ax.set_xticks(range(1, count + 1) if count <= 15 else [1, *range(5, count + 1, 5)])
    ax.yaxis.set_major_locator(round_ticks(6))
    title_axes(ax, say("plot.component_axis"), say("plot.eigenvalue"))
    right = ax.secondary_yaxis("right", (partial(np.multiply, 1 / total), partial(np.multiply, total)))
    right.yaxis.set(major_locator=round_ticks(6), major_formatter=FuncFormatter(_percent))
    right.spines[:].set(color=style.MUTED, linewidth=0.7)
    right.set_ylabel(say("plot.share_axis"), **style.words(style.LARGE))
    dress_ticks(right)


def _percent(share: float, _position: int) -> str:
    return f"{100 * share:g}%"
