"""A score as a signed length: one row's foot on the new axis."""

from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes

from eigenlens._engine.matrices import Floats
from eigenlens._fit.analysis import Analysis
from eigenlens._fit.fit import Fit
from eigenlens._fit.model import fit_of
from eigenlens._text import say, speaking
from eigenlens._views.drawn.cloud import gather_cloud
from eigenlens._views.drawn.digits import precise
from eigenlens._views.drawn.focus import Pair, Row, choose_axes, choose_row, plane_of
from eigenlens._views.summary.row_names import RowNames
from eigenlens.plot import _style as style
from eigenlens.plot._arrows import arrow
from eigenlens.plot._canvas import drawing_on, frame_around, height_for, show_plane, title_axes
from eigenlens.plot._dots import MOST_NAMED, RowPainter, are_set_aside, row_texts
from eigenlens.plot._key import Key
from eigenlens.plot._labels import Labels


def projection(
    result: Analysis,
    *,
    row: object = None,
    variable: str | int | None = None,
    component: int | str = 1,
    ax: Axes | None = None,
    lang: str | None = None,
) -> Axes:
    """The rows in the plane of the old axis f_k and the new axis u_j, and one row's foot on u_j.

    The plane holds u_j, so the signed length from the mean to the foot is exactly the score ⟨x, u_j⟩,
    however many variables there are. ``row`` is a label. The defaults are those of ``explain``.

    >>> import eigenlens
    >>> ax = projection(eigenlens.pca([[2, 1], [-2, -1], [1, 2], [-1, -2]]), row=0)
    >>> ax.get_legend().get_texts()[-1].get_text()
    'Score of row “0”: 2.1213'
    """
    with speaking(lang):
        fit = fit_of(result, "plot.projection")
        pair = choose_axes(fit, variable, component)
        return foot_of_row(fit, pair, choose_row(fit.rows(), fit.basis, pair, row), ax)


def column_title(fit: Fit, pair: Pair, longest: int = 30) -> str:
    """For an axis that shows the variable's column of X_C."""
    scaling = fit.basis.centring.scaling
    kind = "standardised" if scaling.standardises else "centred"
    is_plain = not fit.recipe and (scaling.standardises or scaling.keeps_units)
    return say(f"plot.{kind}" if is_plain else "lesson.prepared", name=style.short(pair.variable, longest))


def foot_of_row(fit: Fit, pair: Pair, chosen: Row, ax: Axes | None = None) -> Axes:
    source, basis = fit.rows(), fit.basis
    plane = plane_of(basis, pair)
    cloud = gather_cloud(source, fit.basis.n_rows, lambda chunk: basis.centring.times(chunk.x, plane))
    # The rows that a robust fit set aside lie so far out that they would shrink the foot to a speck.
    aside = are_set_aside(fit, cloud.supplementary.labels)
    if hidden := cloud.n_supplementary - int((~aside).sum()) if aside.any() else 0:
        cloud = replace(cloud, supplementary=cloud.supplementary.take(~aside), n_supplementary=0)
    point, axis = chosen.centred @ plane, basis.vectors[:, pair.j] @ plane
    frame = frame_around(np.vstack([cloud.corners, point, chosen.score * axis]), margin=0.1)
    name, rows = style.short(pair.variable), RowPainter(fit, cloud)
    title = say("plot.component", name=pair.component, share=basis.shares[pair.j])
    (label,) = row_texts(names := RowNames.of(source), [chosen.label])
    (quoted,) = row_texts(names, [chosen.label], quoted=True)
    with drawing_on(ax, height_for(frame)) as ax:
        show_plane(ax, frame)
        title_axes(ax, column_title(fit, pair), say("plot.perpendicular"))
        labels, key = Labels(ax), Key(notes=[say("plot.set_aside_not_drawn", n=hidden)] if hidden else [])
        rows.draw(ax, labels, key, plain=style.GREY)
        _draw_axis(ax, labels, frame, np.array([1.0, 0]), f"f{style.lowered(pair.k + 1)}", style.BLUE)
        _draw_axis(ax, labels, frame, axis, f"u{style.lowered(pair.j + 1)}", style.VERMILION)
        _draw_foot(ax, labels, point, chosen.score * axis, label, 0.025 * np.ptp(frame[:, 0]))
        score = precise(chosen.score)
        middle, away = chosen.score * axis / 2, chosen.score * axis - point
        labels.add(score, middle, toward=away, insistent=True, **style.words(style.LARGE, style.DARK_GREEN))
        key.add(say("plot.old_axis", name=name), color=style.BLUE, linestyle="-")
        key.add(say("plot.new_axis", name=title), color=style.VERMILION, linestyle="-")
        key.add(
            say("plot.score_of", row=quoted, score=score), color=style.GREEN, linestyle="-", linewidth=3.5
        )
        if cloud.count <= MOST_NAMED:
            rows.name(labels, key, cloud.sample.take(cloud.sample.positions != chosen.position))
        if len(plane) > 2:
            key.notes.append(say("plot.plane_of_axes", p=len(plane)))
        key.draw(ax)
    return ax


def _draw_axis(ax: Axes, labels: Labels, frame: Floats, direction: Floats, symbol: str, color: str) -> None:
    """A line through the origin that stops just short of the frame."""
    with np.errstate(divide="ignore"):
        reaches = np.sort(frame / direction, axis=0)
    start, end = 0.94 * reaches[0].max() * direction, 0.94 * reaches[1].min() * direction
    arrow(ax, start, end, color, 1.3)
    labels.avoid_line(start, end)
    labels.add(symbol, end, toward=(direction[1], -direction[0]), insistent=True, **style.symbol(12, color))


def _draw_foot(ax: Axes, labels: Labels, point: Floats, foot: Floats, name: str, corner: float) -> None:
    """``corner`` is the side of the mark for the right angle."""
    ax.plot([0, foot[0]], [0, foot[1]], color=style.GREEN, linewidth=3.5, solid_capstyle="butt", zorder=4.5)
    ax.plot(*np.array([point, foot]).T, color=style.INK, linewidth=0.9, linestyle=(0, (3, 2)), zorder=4.5)
    height, length = np.hypot(*(point - foot)), np.hypot(*foot)
    if min(height, length) > 1.5 * corner:
        up, back = (point - foot) * corner / height, -foot * corner / length
        ax.plot(*(foot + np.array([up, up + back, back])).T, color=style.INK, linewidth=0.7, zorder=4.4)
    for place, fill in (foot, "white"), (point, style.INK):
        ax.plot(*place, marker="o", markersize=5, color=style.INK, markerfacecolor=fill, zorder=5)
    labels.avoid_line(point, foot)
    labels.add(name, point, toward=point - foot, insistent=True, **style.words(style.LARGE))
