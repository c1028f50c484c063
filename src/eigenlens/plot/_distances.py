"""How far each row lies within the components, and how far from them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from eigenlens._engine.matrices import Floats
from eigenlens._fit.analysis import Analysis
from eigenlens._fit.fit import Fit
from eigenlens._rows.chunks import Chunk
from eigenlens._stats.outlying.limits import Limits
from eigenlens._stats.outlying.outliers import Monitor
from eigenlens._text import say, speaking
from eigenlens._text.arguments import fraction
from eigenlens._views.drawn.cloud import Cloud, gather_cloud
from eigenlens.plot import _style as style
from eigenlens.plot._canvas import drawing_on, title_axes
from eigenlens.plot._dots import MOST_NAMED, RowPainter, dots, name_rows
from eigenlens.plot._key import Key
from eigenlens.plot._labels import Labels
from eigenlens.plot._subject import subject_of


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

        def place(chunk: Chunk) -> Floats:
            t2, q = monitor.distances(chunk.x)
            counted = chunk.start + 1 + np.arange(len(chunk))
            return np.column_stack([t2, q] if has_q else [counted, t2])

        def excess(xy: Floats) -> Floats:
            return np.asarray((xy / limits).max(axis=1))

        cloud = gather_cloud(source, fit.basis.n_rows, place, prominence=excess)
        lines = np.array([limits, new_limits] if len(cloud.supplementary) else [limits])
        with drawing_on(ax, 3.1) as ax:
            reach = np.vstack([cloud.corners, np.where(np.isfinite(lines), lines, 0)]).max(axis=0)
            _draw_frame(ax, fit, reach, has_q)
            labels, key = Labels(ax), Key()
            RowPainter(fit, cloud).draw(ax, labels, key)
            _draw_flagged(ax, labels, key, cloud, excess)
            for corner, name, dashes in zip(lines, ("limit", "new_limit"), ((5, 2), (1, 2)), strict=False):
                _draw_limits(ax, labels, key, corner, say(f"plot.{name}", percent=100 * level), dashes)
            if not has_q:
                key.notes.append(say("plot.no_residual"))
            key.draw(ax)
        return ax


def _in_the_plane(limits: Limits) -> Floats:
    return np.array([limits.t2, limits.q] if limits.q > 0 else [np.inf, limits.t2])


def _draw_frame(ax: Axes, fit: Fit, reach: Floats, has_q: bool) -> None:
    k, share = len(fit.components), fit.basis.cumulative_shares[-1]
    t2 = say("plot.t2_axis", k=k, share=share)
    title_axes(ax, *((t2, say("plot.q_axis", share=1 - share)) if has_q else (say("plot.row_number"), t2)))
    ax.set(xlim=(-0.02 * reach[0], 1.08 * reach[0]), ylim=(-0.025 * reach[1], 1.1 * reach[1]))
    ax.xaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10], integer=not has_q))
    ax.yaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))


def _draw_flagged(
    ax: Axes, labels: Labels, key: Key, cloud: Cloud, excess: Callable[[Floats], Floats]
) -> None:
    drawn = cloud.sample if cloud.whole else cloud.prominent.lowest_ranked(MOST_NAMED)
    flagged = drawn.take(excess(drawn.xy) > 1)
    if len(flagged):
        dots(ax, flagged.xy, min(cloud.count, 500), color=style.VERMILION, alpha=1, zorder=3)
        name = say("plot.past_limit" if cloud.whole else "plot.farthest_past_limit")
        key.add(name, color=style.VERMILION, marker="o", markersize=4.5)
    name_rows(labels, cloud.supplementary.lowest_ranked(MOST_NAMED), insistent=True)
    name_rows(labels, cloud.prominent.take(excess(cloud.prominent.xy) > 1).lowest_ranked(MOST_NAMED))


def _draw_limits(
    ax: Axes, labels: Labels, key: Key, corner: Floats, name: str, dashes: tuple[int, int]
) -> None:
    look: dict[str, Any] = {"color": style.MUTED, "linestyle": (0, dashes), "linewidth": 0.9}
    (left, bottom), (right, top), (x, y) = *ax.viewLim.get_points(), corner
    if np.isfinite(x):
        ax.axvline(x, **look)
        labels.avoid_line((x, bottom), (x, top))
    ax.axhline(y, **look)
    labels.avoid_line((left, y), (right, y))
    key.add(name, **look)
