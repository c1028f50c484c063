"""The figures and tables of the variables: loadings, eigenvectors, and a rotation's pattern."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

import numpy as np

from eigenlens._advice.kind import table_kind
from eigenlens._prepare.steps.categories import categories_of
from eigenlens._stats.components import HIDDEN_BELOW, Components, sorted_for_print
from eigenlens._stats.ordering import field_of
from eigenlens._text import say
from eigenlens._text.numbers import fixed, percent
from eigenlens._text.phrases import joined, span
from eigenlens._views.pages.document import CaptionedTable, Element, Shaded, name
from eigenlens._views.report.exhibits import (
    figure,
    first_lines,
    head,
    in_blocks,
    plane_figures,
    shown_variables,
    tinted,
)
from eigenlens._views.summary.salience import SALIENT
from eigenlens._views.summary.summary import Summary

_PER_FIGURE = 6
_STRONG = 0.7


def about_variables(summary: Summary) -> Iterator[Element]:
    """Of the rotated components, if there are any. Curves and maps come before their long tables."""
    fit = summary.fit
    kind = "images" if field_of(fit) else "profile" if table_kind(fit) == "spectra" else "loadings"
    if kind == "profile" and fit.source:
        yield figure("curves", Components.of(fit), {}, say("report.variables.prepared") if fit.recipe else "")
    parts = [_tables(summary), _figures(summary, kind)]
    yield from chain(*parts if kind == "loadings" else reversed(parts))


def _tables(summary: Summary) -> Iterator[Element]:
    read, rotation = summary.interpreted, summary.rotation
    yield from _rotated(summary, rotation) if rotation else _unrotated(summary)
    if (squared := read.squared_loadings) is not None:
        rows = [
            [name(label), *(tinted(fixed(x, 2), round(x**0.5, 2), SALIENT, np.inf) for x in row)]
            for label, *row in squared.itertuples()
        ]
        yield first_lines(
            say("report.variables.squared", salient=SALIENT**2), [*head("column"), *read.names], rows
        )
    if means := read.category_means:
        rows = [
            [name(label), percent(category.share), *(fixed(mean, 2) for mean in means[label])]
            for label, category in categories_of(summary.fit.recipe).items()
        ]
        yield first_lines(say("report.variables.categories"), [*head("category", "part"), *read.names], rows)
    if (extra := read.supplementary) is not None:
        rows = [[name(label), *_shaded(row)] for label, *row in extra.itertuples()]
        yield first_lines(say("report.variables.supplementary"), [*head("variable"), *read.names], rows)


def _figures(summary: Summary, kind: str) -> Iterator[Element]:
    read, rotation = summary.interpreted, summary.rotation
    measure = read.components.loading_kind if rotation or kind == "loadings" else "eigenvectors"
    options = {} if kind == "loadings" else {"of": "loadings" if rotation else "eigenvectors"}
    for block in in_blocks(read.names, _PER_FIGURE):
        names = [read.names[j] for j in block]
        words: dict[str, object] = {"components": span(names), "values": say(f"report.values.{measure}")}
        yield figure(kind, read.components, words, components=names, **options)
    # Of a curve's many variables, the later components have no arrows long enough to read.
    yield from islice(plane_figures("circle", summary, {}), 1 if kind == "profile" else None)


def about_unrotated(summary: Summary) -> Iterator[Element]:
    """Beside a rotation, the components from which it started."""
    if summary.rotation:
        yield from _unrotated(summary)


def _unrotated(summary: Summary) -> Iterator[Element]:
    """With the component after the kept ones, if the findings describe that too."""
    read, variables = summary.unrotated, summary.fit.names
    (shown, part), carried = shown_variables(summary, read), Components.of(summary.kept).communalities
    fit = summary.with_runner_up if len(read.names) == summary.count.k else summary.described
    basis, columns = fit.basis, [*head("variable"), *fit.components]
    rows = [[name(variables[k]), *_shaded(basis.loadings[k]), fixed(carried[k], 2)] for k in shown]
    key = "latent_loadings" if fit.estimate.latent else "loadings"
    caption = say(
        f"report.variables.{key}", salient=SALIENT, strong=_STRONG, kept=span(summary.kept.components)
    )
    yield CaptionedTable(joined(caption, part), [*columns, *head("communality")], rows)
    rows = [[name(variables[k]), *(fixed(u, 3) for u in basis.vectors[k])] for k in shown]
    yield CaptionedTable(joined(say("report.variables.eigenvectors"), part), columns, rows)


def _rotated(summary: Summary, rotation: Components) -> Iterator[Element]:
    read, variables, k = summary.interpreted, summary.fit.names, len(summary.interpreted.names)
    (shown, part), columns = shown_variables(summary, read), [*head("variable"), *read.names]
    pattern = np.where(sorted_for_print(read.loadings)[1], read.loadings, np.nan)
    rows: list[Sequence[str | Shaded]] = [
        [name(variables[i]), *_shaded(pattern[i]), fixed(summary.communalities[i], 2)] for i in shown
    ]
    variances, shares = ([*each[:k], each.sum()] for each in (rotation.variances, rotation.shares))
    rows.append([*head("variance"), *(fixed(value, 2) for value in variances)])
    rows.append([*head("share"), *map(percent, shares)])
    method = say(f"stats.method.{rotation.rotation}")
    caption = joined(
        say("report.rotated.pattern" if rotation.oblique else "report.rotated.loadings", method=method),
        "" if rotation.normalized else say("summary.not_normalized"),
        summary.fit.estimate.description if summary.fit.estimate.latent else "",
        say("report.rotated.key", hide=HIDDEN_BELOW, salient=SALIENT, strong=_STRONG),
        part,
    )
    yield CaptionedTable(caption, [*columns, *head("communality")], rows)
    if rotation.oblique:
        rows = [
            [label, *_shaded(row[:k])] for label, row in zip(read.names, rotation.correlations, strict=False)
        ]
        yield CaptionedTable(say("report.rotated.correlations"), [*head("rotated"), *read.names], rows)
        structure = rotation.structure
        rows = [[name(variables[i]), *_shaded(structure[i, :k])] for i in shown]
        yield CaptionedTable(joined(say("report.rotated.structure", method=method), part), columns, rows)


def _shaded(loadings: Iterable[float]) -> list[str | Shaded]:
    return [tinted(fixed(loading, 2), round(loading, 2), SALIENT, _STRONG) for loading in loadings]
