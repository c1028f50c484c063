"""How far each row lies within the components, and how far from them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats
from eigenlens._fit.analysis import Analysis
from eigenlens._fit.fit import Fit
from eigenlens._rows.chunks import Chunk
from eigenlens._stats.outlying.limits import Limits
from eigenlens._stats.outlying.outliers import Monitor
from eigenlens._text import say, speaking
from eigenlens._text.arguments import fraction
from eigenlens._views.drawn.cloud import Cloud, gather_cloud
from eigenlens._views.summary.row_names import RowNames
from eigenlens.plot import _style as style
from eigenlens.plot._canvas import drawing_on, round_ticks, title_axes
from eigenlens.plot._dots import MOST_NAMED, RowPainter, are_set_aside, dots
from eigenlens.plot._key import Key
from eigenlens.plot._labels import Labels
from eigenlens.plot._subject import subject_of

PAST_LIMIT: dict[str, Any] = {"color": style.VERMILION, "marker": "o", "markersize": 4.5}


def outliers(
    result: Analysis, *, level: float = 0.99, ax: Axes | None = None, lang: str | None = None
) -> Axes:
    """Each row's T² = Σ_j y_j² / λ_j against its Q = ‖x − Σ_j y_j u_j‖², with the limits at ``level``.

    The rows farthest past a limit are named. If the kept components leave no residual there is no Q,
    and T² is drawn row by row.

    >>> import eigenlens
    >>> outliers(eigenlens.pca([[2, 1], [-2, -1], [1, 2], [-1, -2]], 1)).get_ylabel()
    'Q, from the residual (10.0%)'
    """
    with speaking(lang):
        fit = subject_of(result, "outliers").fit
        source, monitor = fit.rows(), Monitor.of(fit, fraction("level", level), fitted=True)
        has_q = monitor.limits.q > 0
        limits, new_limits = (_in_the_plane(each) for each in (monitor.limits, monitor.new_limits))
        numbered = RowNames.of(source).numbered

        def place(chunk: Chunk) -> Floats:
            t2, q = monitor.distances(chunk.x)
            if has_q:
                return np.column_stack([t2, q])
            numbers = np.asarray(chunk.labels)
            is_number = numbered and numbers.dtype.kind in "iu"
            return np.column_stack([numbers if is_number else chunk.start + 1 + np.arange(len(chunk)), t2])

        def excess(xy: Floats) -> Floats:
            return np.asarray((xy / limits).max(axis=1))

        cloud = gather_cloud(source, fit.basis.n_rows, place, prominence=excess)
        lines = np.array([limits, new_limits] if len(cloud.supplementary) else [limits])
        right, top = np.vstack([cloud.corners, np.where(np.isfinite(lines), lines, 0)]).max(axis=0)
        titles, by_row = statistic_titles(fit), say("plot.row_from_zero" if numbered else "plot.row_number")
        with drawing_on(ax, 3.1) as ax:
            title_axes(ax, *(titles if has_q else (by_row, titles[0])))
            ax.set(xlim=(-0.02 * right, 1.08 * right), ylim=(-0.025 * top, 1.1 * top))
            ax.xaxis.set_major_locator(round_ticks(7, integer=not has_q))
            ax.yaxis.set_major_locator(round_ticks(7))
            labels, key, rows = Labels(ax), Key(), RowPainter(fit, cloud)
            rows.draw(ax, labels, key)
            _mark_flagged(ax, key, cloud, excess)
            rows.name_outside(labels, key)
            rows.name(labels, key, cloud.prominent.take(excess(cloud.prominent.xy) > 1))
            looks = limit_looks(key, level, are_set_aside(fit, cloud.supplementary.labels))
            for corner, look in zip(lines, looks, strict=True):
                _draw_limits(ax, labels, corner, look)
            if not has_q:
                key.notes.append(say("plot.no_residual"))
            key.draw(ax)
        return ax


def statistic_titles(fit: Fit) -> list[str]:
    """Of T² and of Q."""
    k, share = len(fit.components), fit.basis.cumulative_shares[-1]
    return [say("plot.t2_axis", k=k, share=share), say("plot.q_axis", share=1 - share)]


def limit_looks(key: Key, level: float, set_aside: NDArray[np.bool_]) -> list[dict[str, Any]]:
    """The line of a limit, and that of the wider one for any rows outside the fit. Both enter the key.

    ``set_aside`` tells for each of those rows whether a robust fit put it there.
    """
    looks, wider = [], "limit_of_set_aside" if set_aside.all() else "new_limit"
    for name, dashes in [("limit", (5, 2)), (wider, (1, 2))][: 2 if len(set_aside) else 1]:
        looks.append({"color": style.MUTED, "linestyle": (0, dashes), "linewidth": 0.9})
        key.add(say(f"plot.{name}", percent=100 * level), **looks[-1])
    return looks


def _in_the_plane(limits: Limits) -> Floats:
    return np.array([limits.t2, limits.q] if limits.q > 0 else [np.inf, limits.t2])


def _mark_flagged(ax: Axes, key: Key, cloud: Cloud, excess: Callable[[Floats], Floats]) -> None:
    drawn = cloud.sample if cloud.whole else cloud.prominent.lowest_ranked(MOST_NAMED)
    flagged = drawn.xy[excess(drawn.xy) > 1]
    if len(flagged):
        dots(ax, flagged, min(cloud.count, 500), color=style.VERMILION, alpha=1, zorder=3)
        key.add(say("plot.past_limit" if cloud.whole else "plot.farthest_past_limit"), **PAST_LIMIT)


def _draw_limits(ax: Axes, labels: Labels, corner: Floats, look: dict[str, Any]) -> None:
    (left, bottom), (right, top), (x, y) = *ax.viewLim.get_points(), corner
    if np.isfinite(x):
        ax.axvline(x, **look)
        labels.avoid_line((x, bottom), (x, top))
    ax.axhline(y, **look)
    labels.avoid_line((left, y), (right, y))
