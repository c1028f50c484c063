"""The figures and tables of the rows: their scores, their groups, and the outliers among them."""

from collections.abc import Iterator
from itertools import chain, islice
from operator import add

import numpy as np

from eigenlens._stats.ordering import has_timed_rows
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._text.numbers import Format, count, fixed, format_for, percent
from eigenlens._text.phrases import joined, phrase, span
from eigenlens._views.drawn.cloud import MOST_POINTS
from eigenlens._views.pages.document import CaptionedTable, Element, name
from eigenlens._views.report.exhibits import figure, first_lines, head, in_blocks, plane_figures
from eigenlens._views.summary.interpretation import ScoreTable
from eigenlens._views.summary.summary import OUTLIER_LEVEL, Summary
from eigenlens._views.summary.treatment import n_set_aside

_SERIES_PER_FIGURE = 6
_SCORES_SIDE_BY_SIDE = 3


def about_scores(summary: Summary) -> Iterator[Element]:
    fit, read = summary.fit, summary.interpreted
    if fit.source is None:
        return
    words = {"rows": _drawn_rows(summary)}
    planes = plane_figures("scores", summary, words, color=summary.coloring)
    yield from islice(planes, 1)
    yield from islice(plane_figures("biplot", summary, words, color=summary.coloring), 1)
    yield from planes
    for block in in_blocks(read.names, _SERIES_PER_FIGURE) if has_timed_rows(fit) else ():
        names = [read.names[j] for j in block]
        yield figure("series", read.components, {"components": span(names)}, components=names)
    if read.scores:
        yield from _score_tables(summary, read.scores)


def _score_tables(summary: Summary, table: ScoreTable) -> Iterator[CaptionedTable]:
    read, first_columns = (
        summary.interpreted,
        {"row": [*map(name, summary.row_names.each(table.labels, quoted=False))]},
    )
    if (clusters := summary.clusters) and clusters.n_clusters > 1:
        numbers = summary.fit.rows().combine(lambda chunk: [*clusters.numbers(chunk)], add)
        first_columns["cluster"] = [count(number) for number in numbers if number > 0]
    blanks = say("report.scores.not_fitted") if np.isnan(table.contributions).any() else ""
    for block in in_blocks(read.names, _SCORES_SIDE_BY_SIDE):
        names, spread = [read.names[j] for j in block], float(read.scoring.values[block].min() ** 0.5)
        written = format_for(table.scores[:, block].ravel(), 3, spread=2 * spread)
        columns = {
            "score": [list(map(written, table.scores[:, j])) for j in block],
            "contribution": [list(map(percent, table.contributions[:, j])) for j in block],
        }
        if table.cos2 is not None:
            columns["cos2"] = [[fixed(share, 2) for share in table.cos2[:, j]] for j in block]
        headings = [say(f"report.head.{key}", component=each) for key in columns for each in names]
        rows = zip(*first_columns.values(), *chain(*columns.values()), strict=True)
        about_cos2 = say("report.scores.cos2") if "cos2" in columns else ""
        caption = joined(say("report.scores.table", components=span(names)), blanks, about_cos2)
        yield CaptionedTable(caption, [*head(*first_columns), *headings], list(rows))


def about_groups(summary: Summary) -> Iterator[Element]:
    if (found := summary.groups) is None:
        return
    names, tested = summary.interpreted.names, found.columns.items()
    formats = [format_for([], 3, spread=variance**0.5) for variance in summary.interpreted.scoring.values]
    means = [
        [name(title), name(category), count(n), *map(Format.__call__, formats, values)]
        for title, tests in tested
        for category, n, values in zip(tests.categories, tests.n, tests.mean, strict=True)
    ]
    yield first_lines(say("report.groups.means"), [*head("column", "category", "n"), *names], means, (1,))
    rows = [
        [name(title), component, fixed(eta2, 3), fixed(f, 2), "< 0.001" if p < 0.001 else fixed(p, 3)]
        for title, tests in tested
        for component, eta2, f, p in zip(names, tests.eta2, tests.f, tests.p_value, strict=False)
    ]
    yield first_lines(say("report.groups.tests"), [*head("column", "component"), "η²", "F", "p"], rows, (1,))


def about_outliers(summary: Summary) -> Iterator[Element]:
    """Where rows cannot be judged, the findings say why."""
    found, monitor, variables = summary.standouts, summary.monitor, summary.fit.names
    if isinstance(found, InputError) or isinstance(monitor, InputError):
        return
    limits, kept = monitor.limits, summary.kept.components
    words = {"components": span(kept), "k": len(kept), "level": OUTLIER_LEVEL}
    about_q = say("report.outliers.q" if limits.q else "report.outliers.no_q")
    for kind in ["outliers", "control"][: 1 + has_timed_rows(summary.fit)]:
        yield figure(kind, summary.kept, words, about_q, level=OUTLIER_LEVEL)
    if not found.rows:
        return
    t2 = format_for([limits.t2, *(row.t2 for row in found.rows)], 3, spread=limits.t2)
    q = format_for([limits.q, *(row.q for row in found.rows)], 3, spread=limits.q)
    names = summary.row_names.each([row.label for row in found.rows], quoted=False)
    statistics = {"T²": [t2(row.t2) for row in found.rows]}
    if limits.q:
        statistics["Q"] = [q(row.q) for row in found.rows]
    causes = [say("common.comma").join(name(variables[each.k]) for each in row.causes) for row in found.rows]
    own, new = (
        [f"T² = {t2(each.t2)}", f"Q = {q(each.q)}"][: len(statistics)]
        for each in (limits, monitor.new_limits)
    )
    outside = "set_aside" if n_set_aside(summary.fit) else "new"
    caption = joined(
        say("report.outliers.caption", shown=len(names), count=found.flagged, limits=own),
        say(f"report.outliers.{outside}_limits", limits=new) if summary.n_scored[1] else "",
    )
    rows = list(zip(map(name, names), *statistics.values(), causes, strict=True))
    yield CaptionedTable(caption, [*head("row"), *statistics, *head("through")], rows, (len(statistics) + 1,))


def _drawn_rows(summary: Summary) -> str:
    """Which rows a plane of scores shows."""
    fitted, others = summary.n_scored
    is_sample = fitted > MOST_POINTS and summary.coloring is not None
    n_aside = min(n_set_aside(summary.fit), others)
    parts = {
        "sample" if is_sample else "fitted" if others else "all": fitted,
        "set_aside": n_aside,
        "supplementary": others - n_aside,
    }
    return phrase(
        [say(f"report.drawn.{key}", n=n, shown=MOST_POINTS) for key, n in parts.items() if n] or [""]
    )
