"""The charts on the workbook's first sheet."""

from collections.abc import Iterator

import numpy as np

from eigenlens._rows.sampling import sample_rows
from eigenlens._stats.clusters.partition import cluster_numbers
from eigenlens._stats.components import Components
from eigenlens._stats.ordering import has_ordered_variables
from eigenlens._text import say
from eigenlens._views.summary.summary import Summary
from eigenlens._write.front_sheet import Chart, Series

_MOST_IN_SCREE, _MOST_LOADED, _MOST_BARS, _MOST_DOTS = 20, 3, 24, 3000


def charts(summary: Summary) -> Iterator[Chart]:
    shown = summary.rotation or Components.of(summary.kept)
    yield _scree(summary)
    yield _loadings(summary, shown)
    plane = shown if len(shown.names) > 1 else Components.of(summary.widest)
    if summary.fit.source and len(plane.names) > 1:
        yield _scores(summary, plane)


def _scree(summary: Summary) -> Chart:
    fit, share = summary.widest.first(_MOST_IN_SCREE), say("workbook.charts.share")
    series = [Series(share, fit.components, fit.basis.shares.tolist())]
    return Chart("column", say("workbook.charts.scree"), "", share, series, "0%")


def _loadings(summary: Summary, shown: Components) -> Chart:
    """Curves if the variables are ordered, and otherwise bars for those that load most."""
    loadings, names, title = (
        shown.loadings[:, :_MOST_LOADED],
        summary.fit.names,
        say("workbook.charts.loadings"),
    )
    chosen, is_curve = np.arange(len(names)), has_ordered_variables(summary.fit)
    if len(names) > _MOST_BARS and not is_curve:
        sizes = np.nan_to_num(abs(loadings))
        # A variable's best rank on any component, so that each component has its share of the bars.
        ranks = np.argsort(np.argsort(-sizes, axis=0, kind="stable"), axis=0)
        chosen = np.argsort(ranks.min(axis=1), kind="stable")[:_MOST_BARS]
        chosen = chosen[np.argsort(ranks[chosen].argmin(axis=1), kind="stable")]
        title = say("workbook.charts.some_loadings", n=_MOST_BARS, p=len(names))
    series = [
        Series(name, [names[k] for k in chosen], column[chosen].tolist())
        for name, column in zip(shown.names, loadings.T, strict=False)
    ]
    return Chart("line" if is_curve else "column", title, "", say("workbook.charts.loading"), series, "0.0")


def _scores(summary: Summary, plane: Components) -> Chart:
    rows, basis = sample_rows(summary.fit.rows(), _MOST_DOTS).x, plane.fit.basis
    scores, title = basis.centring.times(rows, plane.directions[:, :2]), say("workbook.charts.scores")
    if len(scores) == _MOST_DOTS < basis.n_rows:
        title = say("workbook.charts.some_scores", n=len(scores), total=basis.n_rows)
    groups = {str(title): scores}
    if clusters := summary.clusters:
        numbers = cluster_numbers(clusters.components.basis.scores(rows), clusters.anchors)
        groups = {
            say("workbook.charts.cluster", number=j): scores[numbers == j]
            for j in range(1, clusters.n_clusters + 1)
        }
    series = [
        Series(name, dots[:, 0].tolist(), dots[:, 1].tolist()) for name, dots in groups.items() if len(dots)
    ]
    return Chart("scatter", title, plane.names[0], plane.names[1], series)
