"""The charts on the workbook's first sheet. They show what the report's figures show."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenlens._rows.labelled import component_names
from eigenlens._stats.components import Components, sorted_for_print
from eigenlens._stats.groups.grouping import Grouping, as_scale, coloring_of
from eigenlens._stats.ordering import has_ordered_variables
from eigenlens._text import say
from eigenlens._text.errors import NotApplicableError
from eigenlens._text.numbers import percent
from eigenlens._views.drawn.cloud import Points, gather_cloud
from eigenlens._views.drawn.legend_groups import Group, group_names, split
from eigenlens._views.summary.summary import Summary
from eigenlens._write.front_sheet import Chart, Series

_MOST_IN_SCREE, _MOST_CURVES, _MOST_BARS_TO_A_VARIABLE, _MOST_VARIABLES = 20, 3, 5, 30
_MOST_DOTS, _MOST_NAMED_DOTS, _STEPS_OF_A_SCALE = 3000, 50, 4


def charts(summary: Summary) -> Iterator[Chart]:
    shown = summary.rotation or Components.of(summary.kept)
    plane = shown if len(shown.names) > 1 else Components.of(summary.widest)
    yield _scree(summary)
    if summary.fit.source and len(plane.names) > 1:
        yield from _scores(summary, plane)
    yield _curves(shown) if has_ordered_variables(summary.fit) else _loadings(shown)


def _scree(summary: Summary) -> Chart:
    """With the components that were not kept, as far as they are known, since those show where to stop."""
    fit, share = summary.widest, say("workbook.charts.share")
    values = np.r_[fit.basis.values, fit.solution.left_out][:_MOST_IN_SCREE]
    kept = min(len(summary.kept.components), len(summary.fit.components))
    shares = values / fit.basis.centring.total_variance
    series = Series(share, component_names(len(values)), shares.tolist(), n_dark=kept)
    title = say("workbook.charts.scree_with_others" if kept < len(values) else "workbook.charts.scree")
    return Chart("column", title, "", share, [series], "0%")


def _curves(shown: Components) -> Chart:
    series = [
        Series(name, shown.fit.names, column.tolist())
        for name, column in zip(shown.names[:_MOST_CURVES], shown.directions.T, strict=False)
    ]
    title = say("workbook.charts.score_weights" if shown.rotation else "workbook.sheets.eigenvectors")
    return Chart("line", title, "", "", series)


def _loadings(shown: Components) -> Chart:
    """Bars for the variables that load most, sorted by component as in the tables."""
    loadings, names = shown.loadings[:, :_MOST_BARS_TO_A_VARIABLE], shown.fit.names
    chosen, title = sorted_for_print(loadings)[0], say("workbook.charts.loadings")
    if len(names) > _MOST_VARIABLES:
        # A variable's best rank on any component, so that each component has its share of the bars.
        ranks = np.argsort(np.argsort(-np.nan_to_num(abs(loadings)), axis=0, kind="stable"), axis=0)
        chosen = chosen[np.isin(chosen, np.argsort(ranks.min(axis=1), kind="stable")[:_MOST_VARIABLES])]
        title = say("workbook.charts.some_loadings", n=_MOST_VARIABLES, p=len(names))
    series = [
        Series(name, [names[k] for k in chosen], column[chosen].tolist())
        for name, column in zip(shown.names, loadings.T, strict=False)
    ]
    reach = max(1.0, float(np.nanmax(abs(loadings))))
    return Chart("bar", title, "", say(f"workbook.charts.{shown.loading_kind}"), series, "0.0", reach)


def _scores(summary: Summary, plane: Components) -> Iterator[Chart]:
    fit, centring, axes = summary.fit, plane.fit.basis.centring, plane.directions[:, :2]
    coloring, title = coloring_of(fit, summary.coloring), say("workbook.charts.scores")
    try:
        cloud = gather_cloud(
            fit.rows(), fit.basis.n_rows, lambda chunk: centring.times(chunk.x, axes), coloring=coloring
        )
    except NotApplicableError:  # every row has a gap
        return
    points, outside = cloud.sample, cloud.supplementary
    if len(points) > _MOST_DOTS:
        points = points.lowest_ranked(_MOST_DOTS)
        title = say("workbook.charts.some_scores", n=_MOST_DOTS, total=cloud.count)
    groups: list[tuple[str, Points]] = [(say("workbook.charts.fitted_rows"), points)]
    if coloring:
        groups = [(group.name, points.take(group.members)) for group in _groups(coloring, points.colors)]
    groups.append((say("workbook.charts.supplementary_rows"), outside))
    are_named = bool(fit.rows().label_name) and len(points) + len(outside) <= _MOST_NAMED_DOTS
    series = [_dots(name, rows, are_named) for name, rows in groups if len(rows)]
    x_title, y_title = (f"{plane.names[j]} ({percent(plane.shares[j])})" for j in (0, 1))
    yield Chart("scatter", title, x_title, y_title, series)


def _dots(name: str, rows: Points, are_named: bool) -> Series:
    xs, ys = rows.xy.T.tolist()
    return Series(name, xs, ys, rows.labels.tolist() if are_named else ())


def _groups(coloring: Grouping, cells: NDArray[Any]) -> list[Group]:
    """Excel has no colour bar, so a scale is cut into a few ranges with equally many rows."""
    if not coloring.clusters and (scale := as_scale(cells, coloring.title)) is not None:
        known = np.sort(scale[~np.isnan(scale)])
        starts = np.unique(known[np.arange(_STEPS_OF_A_SCALE) * len(known) // _STEPS_OF_A_SCALE])
        steps = np.where(np.isnan(scale), 0, np.searchsorted(starts, scale, "right"))
        names = [say("plot.blank_group")]
        names += [say("workbook.charts.upwards", start=start) for start in group_names(starts)]
        groups = [Group(name, steps == step) for step, name in enumerate(names)]
        groups = [*groups[1:], groups[0]]
    else:
        groups = split(cells)
    return [
        Group(say("workbook.charts.group", column=coloring.title, group=group.name), group.members)
        for group in groups
    ]
