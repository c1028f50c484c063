"""The plane of two components: its rows, its variables, and both together."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FixedLocator, ScalarFormatter

from eigenlens._analysis import Analysis
from eigenlens._engine.matrices import Floats
from eigenlens._errors import InputError, NotApplicableError
from eigenlens._fit import Fit
from eigenlens._geometry.cloud import gather_cloud
from eigenlens._geometry.groups import arc, color_column
from eigenlens._model import fit_of
from eigenlens._sources.columns import as_list
from eigenlens._sources.supplementary import mean_scores_by_category
from eigenlens._text import say, speaking
from eigenlens.plot import _style as style
from eigenlens.plot._arrows import ArrowPainter
from eigenlens.plot._canvas import drawing_on, dress_ticks, frame_around, height_for, show_plane, title_axes
from eigenlens.plot._dots import RowPainter, dots
from eigenlens.plot._key import Key
from eigenlens.plot._labels import Labels

_MOST_CATEGORIES = 20
_LOADING_TICKS = [-1, -0.5, 0, 0.5, 1]


def scores(
    result: Analysis,
    *,
    components: Sequence[int | str] = (1, 2),
    color: str | int | None = None,
    ax: Axes | None = None,
    lang: str | None = None,
) -> Axes:
    """The rows at their scores y_j = X_C u_j on two components, with equal scales.

    ``color`` names any column of the data. Text, or a few whole numbers, makes groups, each with its
    95 % ellipse; other numbers make a colour scale. More than 10,000 rows are drawn as a density.

    >>> import eigenlens
    >>> scores(eigenlens.pca([[2, 1], [-2, -1], [1, 2], [-1, -2]])).get_xlabel()
    'PC1 (90.0%)'
    """
    with speaking(lang):
        fit = fit_of(result, "plot.scores")
        chosen = _two(fit, components)
        rows, categories = _rows(fit, chosen, color, np.ones(2))
        frame = frame_around(rows.corners)
        with drawing_on(ax, height_for(frame)) as ax:
            labels, key = _start(ax, fit, chosen, frame)
            rows.draw(ax, labels, key)
            _draw_categories(ax, labels, key, categories)
            rows.name(ax, labels)
            key.draw(ax)
        return ax


def circle(
    result: Analysis,
    *,
    components: Sequence[int | str] = (1, 2),
    ax: Axes | None = None,
    lang: str | None = None,
) -> Axes:
    """The correlation circle: an arrow to each variable's loadings r_kj on two components.

    An arrow's squared length is the share of that variable's variance that the plane carries, so one
    that reaches the circle lies wholly in the plane.

    >>> import eigenlens
    >>> [text.get_text() for text in circle(eigenlens.pca([[2, 1], [-2, -1], [1, 2], [-1, -2]])).texts][:2]
    ['x1', 'x2']
    """
    with speaking(lang):
        fit = fit_of(result, "plot.circle")
        chosen = _two(fit, components)
        arrows, frame = ArrowPainter(fit, chosen), np.array([[-1.2, -1.2], [1.2, 1.2]])
        with drawing_on(ax, height_for(frame)) as ax:
            labels, key = _start(ax, fit, chosen, frame)
            ax.set(xticks=_LOADING_TICKS, yticks=_LOADING_TICKS)
            ax.plot(*arc(0, 360).T, color=style.GREY, linewidth=0.8, zorder=1)
            key.notes.append(say("plot.circle_scaling"))
            arrows.draw(ax, labels, key, (style.BLUE, style.INK))
            if len(arrows.others):
                dots(ax, arrows.others, max(len(arrows.others), 1000), color=style.GREY)
                key.add(say("plot.other_variables"), color=style.GREY, marker="o", markersize=3)
            key.draw(ax)
        return ax


def biplot(
    result: Analysis,
    *,
    components: Sequence[int | str] = (1, 2),
    color: str | int | None = None,
    ax: Axes | None = None,
    lang: str | None = None,
) -> Axes:
    """The rows at their standardised scores y_j / √λ_j, and the variables as arrows to their loadings r_kj.

    The inner product of a row and an arrow, Σ_j r_kj y_ij / √λ_j, is the plane's estimate of that cell
    in standard deviations from its mean. The arrows are read on the top and right axes. ``color`` is as
    in ``scores``.

    >>> import eigenlens
    >>> biplot(eigenlens.pca([[2, 1], [-2, -1], [1, 2], [-1, -2]])).get_ylabel()
    'PC2 (10.0%)'
    """
    with speaking(lang):
        fit = fit_of(result, "plot.biplot")
        chosen = _two(fit, components)
        rows, categories = _rows(fit, chosen, color, np.sqrt(fit.basis.values[chosen]))
        arrows = ArrowPainter(fit, chosen)
        stretch = 0.75 * float(abs(rows.corners).max() / (abs(arrows.tips).max() or 1))
        reach = arrows.reach(
            stretch, 1.3 * np.ptp(np.vstack([rows.corners, stretch * arrows.tips]), axis=0).max()
        )
        frame = frame_around(np.vstack([rows.corners, reach]), margin=0.05)
        colors = (style.VERMILION, style.DARK_VERMILION) if color is None else (style.INK, style.INK)
        with drawing_on(ax, height_for(frame)) as ax:
            labels, key = _start(ax, fit, chosen, frame)
            _add_loading_axes(ax, stretch, colors[1])
            key.notes.append(say("plot.biplot_scaling"))
            rows.draw(
                ax, labels, key, plain=style.BLUE if fit.basis.n_rows <= 200 else style.SKY, bar_at=1.14
            )
            arrows.draw(ax, labels, key, colors, stretch)
            _draw_categories(ax, labels, key, categories)
            rows.name(ax, labels)
            key.draw(ax)
        return ax


def component_title(fit: Fit, j: int) -> str:
    return say("plot.component", j=j + 1, share=fit.basis.shares[j])


def _two(fit: Fit, components: object) -> list[int]:
    if len(fit.components) < 2:
        exhausted = fit.basis.residual.variance == 0
        raise NotApplicableError(say("plot.only_one_exists" if exhausted else "plot.only_one_kept"))
    chosen = [fit.position(component) for component in as_list(components)]
    if len(chosen) != 2 or chosen[0] == chosen[1]:
        raise InputError(say("plot.two_components", value=str(components)))
    return chosen


def _rows(
    fit: Fit, chosen: list[int], color: object, units: Floats
) -> tuple[RowPainter, list[tuple[str, Floats]]]:
    """The rows, and the means of the supplementary categories, at their scores in these units."""
    column, centring = color_column(fit, color), fit.basis.centring
    axes = fit.basis.vectors[:, chosen] / units
    cloud = gather_cloud(
        fit.rows(), fit.basis.n_rows, lambda chunk: centring.times(chunk.x, axes), color=column
    )
    categories = []
    if fit.has_supplementary_columns:
        means = mean_scores_by_category(fit.rows(), fit.basis).iloc[:, chosen]
        names = means.index.get_level_values("category")
        if names.has_duplicates:
            names = means.index.map(lambda pair: f"{pair[0]}: {pair[1]}")
        categories = sorted(
            zip(names, means.to_numpy() / units, strict=True), key=lambda each: -np.hypot(*each[1])
        )
    return RowPainter(cloud, None if color is None else str(color)), categories


def _start(ax: Axes, fit: Fit, chosen: list[int], frame: Floats) -> tuple[Labels, Key]:
    show_plane(ax, frame)
    title_axes(ax, *(component_title(fit, j) for j in chosen))
    return Labels(ax), Key()


def _draw_categories(ax: Axes, labels: Labels, key: Key, categories: list[tuple[str, Floats]]) -> None:
    if not categories:
        return
    shown = categories[:_MOST_CATEGORIES]
    places = np.array([xy for _, xy in shown])
    look: dict[str, Any] = {
        "marker": "s",
        "color": style.DARK_GREEN,
        "markerfacecolor": "white",
        "markeredgewidth": 1.4,
    }
    ax.plot(*places.T, linestyle="none", markersize=5.5, zorder=5, **look)
    labels.avoid_dots(places)
    for name, xy in shown:
        labels.add(style.short(name), xy, toward=xy, insistent=True, **style.words(color=style.DARK_GREEN))
    key.add(say("plot.category_means"), **look)
    if len(shown) < len(categories):
        key.notes.append(say("plot.farthest_categories", shown=len(shown), n=len(categories)))


def _add_loading_axes(ax: Axes, stretch: float, color: str) -> None:
    scale = (partial(np.multiply, 1 / stretch), partial(np.multiply, stretch))
    top, right = ax.secondary_xaxis("top", scale), ax.secondary_yaxis("right", scale)
    ticks = _LOADING_TICKS if 0.5 * stretch < abs(ax.viewLim.get_points()).min() else np.arange(-5, 6) / 5
    for extra, axis in (top, top.xaxis), (right, right.yaxis):
        axis.set(major_locator=FixedLocator(list(ticks)), major_formatter=ScalarFormatter())
        extra.spines[:].set_visible(False)
        dress_ticks(extra, color)
    top.set_xlabel(say("plot.loading"), **style.words(color=color))
