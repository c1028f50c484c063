"""The analysis for a person at a terminal: the variance, the loadings, and how to read them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from rich.text import Text

from eigenlens._engine.matrices import Floats
from eigenlens._fit.fit import Fit
from eigenlens._fit.model import headline
from eigenlens._rows.supplementary import correlations_with_scores, mean_scores_by_category
from eigenlens._stats.components import HIDDEN_BELOW, Components, sorted_for_print
from eigenlens._text import say
from eigenlens._text.console import as_shown
from eigenlens._text.numbers import Format, count, format_for, percent
from eigenlens._text.phrases import joined
from eigenlens._views.summary.findings import findings
from eigenlens._views.summary.interpretation import Interpretation
from eigenlens._views.summary.meaning import Meaning
from eigenlens._views.summary.retention import decimals_for
from eigenlens._views.summary.salience import SALIENT, is_salient, telling_variables
from eigenlens._views.summary.summary import Summary
from eigenlens._views.summary.taken import as_taken
from eigenlens._views.terminal.lines import Screen, aligned

if TYPE_CHECKING:
    from eigenlens._stats.clusters.clustering import Clustering

_THREE_DECIMALS = Format(3)
_LONGEST_BAR = 40
_MOST_ROWS, _TELLING_ROWS = 40, 24
# How many components are shown: more when the user chose the count than when all were kept.
_MOST_CHOSEN, _MOST_IN_VARIANCE, _MOST_IN_LOADINGS = 20, 12, 8
_NAME_ROOM, _LOADING_WIDTH = 24, len("  -0.123*")


def printout(summary: Summary, width: int, opening: str = "") -> Iterator[Text]:
    fit, screen, meanings = summary.fit, Screen(width), summary.interpreted.meanings
    chosen = fit.method.count_was_chosen
    most = _MOST_CHOSEN if chosen else max(_side_by_side(screen), len(meanings) + bool(summary.runner_up))
    tables = _Tables(screen, most, [*meanings, *filter(None, [summary.runner_up])])
    if opening:
        yield from [*screen.paragraph(opening), Text()]
    yield from screen.paragraph(headline(fit, "analysis"), "bold")
    for statement in as_taken(summary):
        yield from screen.item(str(statement))
    yield from screen.heading(say("terminal.summary.variance"))
    yield from _variance(screen, fit, _MOST_CHOSEN if chosen else _MOST_IN_VARIANCE)
    yield from screen.heading(say("model.loadings"))
    yield from tables.loadings(Components.of(fit), _TELLING_ROWS // (2 if summary.rotation else 1))
    yield from tables.mixed(Interpretation(Components.of(fit)))
    if fit.has_supplementary_columns:
        yield from tables.supplementary(fit)
    if summary.rotation:
        yield from tables.rotated(summary.rotation)
    yield from screen.heading(say("terminal.summary.advice"))
    for sentence in _how_to_read(summary):
        yield from screen.item(sentence)
    for topic in findings(summary, ("scales", "clusters")):
        yield from screen.heading(topic.title)
        if topic.key == "clusters" and summary.clusters and summary.clusters.n_clusters > 1:
            yield from _profile(screen, summary.clusters)
        for statement in topic.statements:
            yield from (screen.remark if statement.style == "aside" else screen.item)(str(statement))


def _profile(screen: Screen, clusters: Clustering) -> Iterator[Text]:
    """Each cluster's means, beside those of all rows."""
    from eigenlens._views.summary.segments import formats_of_means, telling_means

    variables, numbers = clusters.components.fit.names, range(min(clusters.n_clusters, _MOST_CHOSEN))
    shown = telling_means(clusters, _TELLING_ROWS + 1)
    cells = [[_cell(count, size) for size in [clusters.sizes.sum(), *clusters.sizes[numbers]]]]
    for k, written in zip(shown, formats_of_means(clusters, shown), strict=True):
        cells.append([_cell(written, mean) for mean in [clusters.overall[k], *clusters.means[numbers, k]]])
    headings = [say("report.head.overall"), *(str(j + 1) for j in numbers)]
    yield from screen.table([say("terminal.summary.rows"), *(variables[k] for k in shown)], headings, cells)
    key = "terminal.summary.some_means" if len(shown) < len(variables) else "terminal.summary.means"
    yield from screen.remark(say(key, p=len(variables)))


def _how_to_read(summary: Summary) -> Iterator[str]:
    """The findings that take no further pass over the rows, without their small print."""
    kept, dominant = summary.count, summary.note("dominant-column")
    if dominant and dominant.remedies:
        arguments = " ".join(dominant.remedies[0].arguments)
        yield say("terminal.advice.dominant", column=dominant.subjects[0], arguments=arguments)
    for topic in findings(summary, ("count", "components", "differences", "set_aside")):
        sentences = [
            str(replace(each, text=each.short or each.text))
            for each in topic.statements
            if each.style != "aside"
        ]
        if topic.key == "count":
            is_wider = kept.settled_by == "recommendation" and kept.k < len(summary.fit.components)
            sentences = [joined(*sentences, say("terminal.advice.keep", n=kept.k) if is_wider else "")]
        yield from sentences


def _side_by_side(screen: Screen) -> int:
    return min(max((screen.width - _NAME_ROOM) // _LOADING_WIDTH, 3), _MOST_IN_LOADINGS)


def _variance(screen: Screen, fit: Fit, most: int) -> Iterator[Text]:
    values, shares, totals = fit.basis.values, fit.basis.shares, fit.basis.cumulative_shares
    written, decimals = format_for(values[:most]), decimals_for(shares[:most])
    rows = [
        [name, written(values[j]), percent(shares[j], decimals), percent(totals[j], decimals)]
        for j, name in enumerate(fit.components[:most])
    ]
    headings = ["", *(say(f"model.{name}") for name in ("eigenvalue", "share", "cumulative_share"))]
    heading, *lines = aligned([[Text(as_shown(cell)) for cell in row] for row in [headings, *rows]])
    yield heading
    room = min(screen.width - heading.cell_len - 3, _LONGEST_BAR)
    for line, share in zip(lines, shares, strict=False):
        length = round(room * share / shares[0])
        yield line.append("  " + as_shown("█") * length, "cyan") if length > 0 else line
    if rest := len(shares[most:]):
        share = percent(shares[most:].sum(), decimals)
        yield from screen.remark(say("terminal.summary.more_components", n=rest, share=share))


@dataclass(frozen=True)
class _Tables:
    """Tables with a column per component, for at most ``most`` of these."""

    screen: Screen
    most: int
    meanings: Sequence[Meaning]
    """The variables that these name are never left out."""

    def loadings(self, components: Components, telling: int) -> Iterator[Text]:
        """``telling`` is how many variables to show of too many."""
        variables, names, rotated = components.fit.names, components.names[: self.most], components.rotation
        many, (order, large) = len(variables) > _MOST_ROWS, sorted_for_print(components.loadings)
        values = np.where(large, components.loadings, np.nan) if rotated else components.loadings
        # Where only some variables can be shown, each block of components gets its own.
        n_blocks = -(-len(names) // _side_by_side(self.screen)) if many else 1
        for block in np.array_split(np.arange(len(names)), n_blocks):
            headings = [names[j] for j in block]
            named = [k for each in self.meanings if each.component in headings for k in each.variables]
            shown = telling_variables(components.loadings[:, block], telling if many else _MOST_ROWS, named)
            shown = order[np.isin(order, shown)] if rotated else shown
            cells = [[_loading(value) for value in values[k, block]] for k in shown]
            if rotated:
                headings.append("h2")
                for row, communality in zip(cells, components.communalities[shown], strict=True):
                    row.append(_cell(_THREE_DECIMALS, communality))
            yield from [Text()] if block[0] else []
            yield from self.screen.table([variables[k] for k in shown], headings, cells)
        cut = len(names) < len(components.names)
        remarks = {"strong": True, "hidden": rotated, "some_variables": many, "some_components": cut}
        sizes = {"p": len(variables), "n": len(names), "k": len(components.names)}
        for key, applies in (remarks | {"the_rest": many or cut}).items():
            if applies:
                yield from self.screen.remark(
                    say(f"terminal.summary.{key}", limit=SALIENT, hide=HIDDEN_BELOW, **sizes)
                )

    def mixed(self, read: Interpretation) -> Iterator[Text]:
        """Where categories were fitted."""
        if (squared := read.squared_loadings) is None:
            return
        yield from self._plain(
            "terminal.summary.squared", list(squared.index), read.names, squared.to_numpy()
        )
        yield from self._plain(
            "terminal.summary.categories",
            [*read.category_means],
            read.names,
            np.array([*read.category_means.values()]),
        )

    def supplementary(self, fit: Fit) -> Iterator[Text]:
        source, basis = fit.rows(), fit.basis.first(self.most)
        if len(loadings := correlations_with_scores(source, basis)):
            yield from self._plain(
                "terminal.summary.supplementary", list(loadings.index), fit.components, loadings.to_numpy()
            )
        if len(means := mean_scores_by_category(source, basis)):
            names = [f"{column}: {category}" for column, category in means.index]
            written = format_for(means.to_numpy().ravel(), 3, spread=float(np.sqrt(basis.values[-1])))
            yield from self._plain(
                "terminal.summary.categories", names, fit.components, means.to_numpy(), written
            )

    def rotated(self, rotation: Components) -> Iterator[Text]:
        names, method = rotation.names, say(f"stats.method.{rotation.rotation}")
        title = say("stats.pattern" if rotation.oblique else "stats.rotated_loadings", method=method)
        yield from self.screen.heading(title)
        yield from self.loadings(rotation, _TELLING_ROWS)
        if not rotation.normalized:
            yield from self.screen.remark(say("summary.not_normalized"))
        yield from self.screen.heading(say("stats.rotated_variance"))
        variances = [_cell(_THREE_DECIMALS, value) for value in rotation.variances[: self.most]]
        shares = [_cell(percent, share) for share in rotation.shares[: self.most]]
        labels = [say("workbook.headings.variance"), say("model.share")]
        yield from self.screen.table(labels, names[: self.most], [variances, shares])
        if rotation.oblique:
            yield from self._plain(
                "stats.rotated_correlations", names[: self.most], names, rotation.correlations
            )

    def _plain(
        self,
        title: str,
        names: Sequence[object],
        components: Sequence[str],
        values: Floats,
        written: Format = _THREE_DECIMALS,
    ) -> Iterator[Text]:
        values = values[: min(len(names), _MOST_ROWS), : self.most]
        cells = [[_cell(written, value) for value in row] for row in values]
        yield from self.screen.heading(say(title))
        yield from self.screen.table(names[:_MOST_ROWS], components[: self.most], cells)
        if len(names) > _MOST_ROWS:
            yield from self.screen.remark(say("terminal.summary.more_rows", n=len(names) - _MOST_ROWS))


def _typed(number: str) -> str:
    """With the minus sign of a keyboard, so that it can be pasted."""
    return number.replace("−", "-")


def _cell(written: Callable[[float], str], value: float) -> Text:
    """A space holds the place of a mark."""
    return Text(_typed(written(value)) + " ")


def _loading(value: float) -> Text:
    if np.isnan(value):
        return Text()
    number = _typed(_THREE_DECIMALS(value)).rjust(6)
    if not is_salient(value):
        return Text(number + " ")
    return Text(number + "*", "bold cyan" if value > 0 else "bold magenta")
