"""The lesson's two scatter plots."""

import numpy as np
from matplotlib.axes import Axes

from eigenlens._engine.matrices import Floats
from eigenlens._text import say
from eigenlens._text.numbers import fixed
from eigenlens._views.drawn.cloud import gather_cloud
from eigenlens._views.drawn.digits import precise
from eigenlens._views.lesson.derivation import Derivation
from eigenlens.plot import _style as style
from eigenlens.plot._canvas import drawing_on, round_ticks, title_axes
from eigenlens.plot._dots import dots
from eigenlens.plot._foot import column_title
from eigenlens.plot._key import Key

_MOST_DOTS = 2000


def covariance(d: Derivation) -> Axes:
    points, k = np.column_stack([d.u, d.su]), d.pair.k
    ends = np.array([min(points[:, 0].min(), 0), max(points[:, 0].max(), 0)])
    ends += 0.08 * np.array([-1, 1]) * np.ptp(ends)
    with drawing_on(None, 2.2, 3.4) as ax:
        ax.plot(ends, d.value * ends, color=style.GREY, linewidth=0.9, zorder=1)
        some = points[:: 1 + len(points) // _MOST_DOTS]
        key = _scatter(ax, some, points[k], style.short(d.pair.variable))
        if len(some) < len(points):
            key.notes.append(say("lesson.covariance.some", shown=len(some), p=len(points)))
        key.add(say("lesson.covariance.slope", value=precise(d.value)), color=style.GREY, linestyle="-")
        title_axes(ax, say("lesson.covariance.entry"), say("lesson.covariance.axis"))
        key.draw(ax)
    return ax


def loading(d: Derivation) -> Axes:
    assert d.rows
    pair, row, basis = d.pair, d.rows.row, d.basis
    axes = np.column_stack([basis.vectors[:, pair.j], np.arange(d.p) == pair.k])
    cloud = gather_cloud(d.fit.rows(), basis.n_rows, lambda chunk: basis.centring.times(chunk.x, axes))
    with drawing_on(None, 2.4, 3.4) as ax:
        key = _scatter(
            ax,
            cloud.sample.xy,
            np.array([row.score, row.centred[pair.k]]),
            say("lesson.loading.row", name=style.short(d.rows.name)),
        )
        title_axes(ax, say("lesson.loading.axis", component=pair.component), column_title(d.fit, pair, 20))
        if not d.from_matrix:
            ax.set_title(f"r = {fixed(pair.loading, 4)}", y=1, **style.words(style.LARGE))
        key.draw(ax)
    return ax


def _scatter(ax: Axes, points: Floats, chosen: Floats, name: str) -> Key:
    key = Key()
    for axis, line in (ax.xaxis, ax.axvline), (ax.yaxis, ax.axhline):
        axis.set_major_locator(round_ticks(5))
        line(0, color=style.FAINT, linewidth=0.7, zorder=0.6)
    dots(ax, points, len(points), color=style.BLUE)
    ax.scatter(
        chosen[0], chosen[1], s=46, color=style.VERMILION, edgecolors="white", linewidths=0.7, zorder=5
    )
    key.add(name, color=style.VERMILION, marker="o")
    return key
