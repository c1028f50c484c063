"""The plane of two components: its rows, its variables, and both together."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FixedLocator, ScalarFormatter

from eigenlens._engine.matrices import Floats
from eigenlens._fit.analysis import Analysis
from eigenlens._fit.model import Model
from eigenlens._rows.chunks import Chunk
from eigenlens._stats.components import Components
from eigenlens._stats.groups.grouping import coloring_of
from eigenlens._stats.rotation.rotate import Rotation
from eigenlens._text import say, speaking
from eigenlens._text.arguments import one_of
from eigenlens._text.errors import InputError
from eigenlens._text.numbers import fixed
from eigenlens._views.drawn.cloud import gather_cloud
from eigenlens._views.drawn.ellipses import FEWEST_ROWS, arc, sums_by_group, sums_of
from eigenlens.plot import _style as style
from eigenlens.plot._arrows import ArrowPainter
from eigenlens.plot._canvas import (
    WIDTH,
    drawing_on,
    dress_ticks,
    frame_around,
    height_for,
    room_for,
    show_plane,
    title_axes,
)
from eigenlens.plot._categories import Categories, categories_at_means, category_loadings
from eigenlens.plot._dots import RowPainter, dots
from eigenlens.plot._key import Key
from eigenlens.plot._labels import Labels
from eigenlens.plot._subject import PartlyKept, latent_note, loading_title, subject_of, title_of, two_of

_LOADING_TICKS = [-1, -0.5, 0, 0.5, 1]


def scores(
    result: Analysis | Rotation,
    *,
    components: Sequence[int | str] = (1, 2),
    color: Any = None,
    ellipse: str | None = "data",
    ax: Axes | None = None,
    lang: str | None = None,
) -> Axes:
    """The rows at their scores y_j = X_C u_j on two components, with equal scales.

    ``color`` names any column of the data, or is one value per row. Text, or a few whole numbers, makes
    groups; other numbers and dates make a colour scale. Each group has a 95 % ``ellipse`` of its
    ``"data"``, or for its ``"mean"``, or ``None``. More than 10,000 rows are drawn as a density.
    The categories of a mixed fit stand at the mean of their rows.

    >>> import eigenlens
    >>> scores(eigenlens.pca([[2, 1], [-2, -1], [1, 2], [-1, -2]])).get_xlabel()
    'PC1 (90.0%)'
    """
    with speaking(lang):
        shown = subject_of(result, "scores")
        chosen = two_of(shown, components)
        rows, categories = _rows(shown, chosen, color, ellipse, np.ones(2))
        frame = frame_around(rows.corners)
        with drawing_on(ax, height_for(frame)) as ax:
            labels, key = _start(ax, shown, chosen, frame)
            rows.draw(ax, labels, key)
            for each in categories:
                each.draw(ax, labels, key)
            rows.name_far_rows(ax, labels, key)
            key.draw(ax)
        return ax


def circle(
    result: Model | Rotation,
    *,
    components: Sequence[int | str] = (1, 2),
    ax: Axes | None = None,
    lang: str | None = None,
) -> Axes:
    """The correlation circle: an arrow to each variable's loadings r_kj on two components.

    An arrow's squared length is the share of that variable's variance that the plane carries, so one
    that reaches the circle lies wholly in the plane. After an oblique rotation the arrows are the
    pattern, of which that is not true.

    >>> import eigenlens
    >>> [text.get_text() for text in circle(eigenlens.pca([[2, 1], [-2, -1], [1, 2], [-1, -2]])).texts][:2]
    ['x1', 'x2']
    """
    with speaking(lang):
        shown = subject_of(result, "circle")
        chosen = two_of(shown, components)
        arrows, categories = ArrowPainter(shown, chosen), category_loadings(shown, chosen)
        frame = np.array([[-1, -1], [1, 1]]) * (
            0.2 + abs(np.vstack([arrows.tips, arrows.others, categories.xy])).max(initial=1)
        )
        with drawing_on(ax, height_for(frame)) as ax:
            labels, key = _start(ax, shown, chosen, frame)
            ax.set(xticks=_LOADING_TICKS, yticks=_LOADING_TICKS)
            ax.plot(*arc(0, 360).T, color=style.GREY, linewidth=0.8, zorder=1)
            if len(arrows.tips):
                key.notes.append(say("plot.circle_of_pattern" if shown.oblique else "plot.circle_scaling"))
            key.notes += latent_note(shown)
            arrows.draw(ax, labels, key, (style.BLUE, style.INK))
            categories.draw(ax, labels, key)
            if len(arrows.others):
                dots(ax, arrows.others, max(len(arrows.others), 1000), color=style.GREY)
                key.add(say("plot.other_variables"), color=style.GREY, marker="o", markersize=3)
            key.draw(ax)
        return ax


def biplot(
    result: Analysis | Rotation,
    *,
    components: Sequence[int | str] = (1, 2),
    color: Any = None,
    ellipse: str | None = "data",
    ax: Axes | None = None,
    lang: str | None = None,
) -> Axes:
    """The rows at their standardised scores y_j / √λ_j, and the variables as arrows to their loadings r_kj.

    The inner product of a row and an arrow, Σ_j r_kj y_ij / √λ_j, is the plane's estimate of that cell
    in standard deviations from its mean. The arrows are read on the top and right axes. ``color`` and
    ``ellipse`` are as in ``scores``. After an oblique rotation the arrows are the pattern.

    >>> import eigenlens
    >>> biplot(eigenlens.pca([[2, 1], [-2, -1], [1, 2], [-1, -2]])).get_ylabel()
    'PC2 (10.0%)'
    """
    with speaking(lang):
        shown = subject_of(result, "biplot")
        chosen = two_of(shown, components)
        rows, categories = _rows(shown, chosen, color, ellipse, np.sqrt(shown.score_variances[chosen]))
        arrows = ArrowPainter(shown, chosen)
        # The longest arrow reaches three quarters as far as the farthest row.
        stretch = 0.75 * float(abs(rows.corners).max() / (abs(arrows.tips).max(initial=0) or 1))
        span = 1.3 * np.ptp(np.vstack([rows.corners, stretch * arrows.tips]), axis=0).max()
        frame = frame_around(np.vstack([rows.corners, arrows.reach(stretch, span)]), margin=0.05)
        colors = (style.VERMILION, style.DARK_VERMILION) if color is None else (style.INK, style.INK)
        with drawing_on(ax, height_for(frame), room_for(WIDTH, right_axis=True)) as ax:
            labels, key = _start(ax, shown, chosen, frame)
            if len(arrows.tips):
                _add_loading_axes(ax, stretch, colors[1], loading_title(shown))
                key.notes.append(say("plot.biplot_of_pattern" if shown.oblique else "plot.biplot_scaling"))
            else:
                key.notes.append(say("plot.standardised_scores"))
            key.notes += latent_note(shown)
            under_arrows = style.BLUE if shown.fit.basis.n_rows <= 200 else style.SKY
            rows.draw(ax, labels, key, plain=under_arrows, gap=0.6)
            arrows.draw(ax, labels, key, colors, stretch)
            for each in categories:
                each.draw(ax, labels, key)
            rows.name_far_rows(ax, labels, key)
            key.draw(ax)
        return ax


def _rows(
    shown: Components, chosen: list[int], color: object, ellipse: str | None, units: Floats
) -> tuple[RowPainter, list[Categories]]:
    """The rows, and the means of the categories, at their scores in these units."""
    fit, kind = shown.fit, None if ellipse is None else one_of("ellipse", ellipse, tuple(FEWEST_ROWS))
    source, coloring = fit.rows(), coloring_of(fit, color)
    centring, axes = fit.basis.centring, shown.directions[:, chosen] / units

    def place(chunk: Chunk) -> Floats:
        return centring.times(chunk.x, axes)

    cloud = gather_cloud(source, fit.basis.n_rows, place, coloring=coloring)
    rows = RowPainter(fit, cloud, coloring.title if coloring else None)
    if kind == "mean" and not rows.groups:
        raise InputError(say("plot.mean_needs_groups"))
    groups, sampling = [group for group in rows.groups if group.real], fit.method.weights == "sampling"
    if kind == "mean" and coloring and groups:  # a sample would give too large a region
        rows.add_ellipses(kind, sums_by_group(source, place, coloring, groups), sampling=sampling)
    elif kind == "data" and len(groups) <= len(style.PALETTE):  # more would bury the dots
        members = [cloud.sample.take(group.members) for group in groups]
        rows.add_ellipses(kind, [sums_of(each.xy, each.weights) for each in members], sampling=sampling)
    return rows, categories_at_means(shown, chosen, units)


def _start(ax: Axes, shown: Components, chosen: list[int], frame: Floats) -> tuple[Labels, Key]:
    show_plane(ax, frame)
    title_axes(ax, *(title_of(shown, j) for j in chosen))
    key, names = Key(), [shown.names[j] for j in chosen]
    if shown.rotation:
        kind, method = "oblique" if shown.oblique else "rotated", say(f"stats.method.{shown.rotation}")
        r = fixed(shown.correlations[*chosen], 2)
        key.notes.append(say(f"plot.{kind}", method=method, first=names[0], second=names[1], r=r))
    if isinstance(shown, PartlyKept):
        key.notes += [say("plot.not_kept", name=shown.names[j]) for j in chosen if j >= shown.kept]
    return Labels(ax), key


def _add_loading_axes(ax: Axes, stretch: float, color: str, title: str) -> None:
    scale = (partial(np.multiply, 1 / stretch), partial(np.multiply, stretch))
    top, right = ax.secondary_xaxis("top", scale), ax.secondary_yaxis("right", scale)
    ticks = _LOADING_TICKS if 0.5 * stretch < abs(ax.viewLim.get_points()).min() else np.arange(-5, 6) / 5
    for extra, axis in (top, top.xaxis), (right, right.yaxis):
        axis.set(major_locator=FixedLocator(list(ticks)), major_formatter=ScalarFormatter())
        extra.spines[:].set_visible(False)
        dress_ticks(extra, color)
    top.set_xlabel(title, **style.words(color=color))
