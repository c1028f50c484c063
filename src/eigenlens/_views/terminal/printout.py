"""The analysis for a person at a terminal: the variance, the loadings, and how to read them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from rich.text import Text

from eigenlens._engine.matrices import Floats
from eigenlens._fit.fit import Fit
from eigenlens._fit.model import headline
from eigenlens._rows.supplementary import correlations_with_scores, mean_scores_by_category
from eigenlens._stats.components import HIDDEN_BELOW, Components, sorted_for_print
from eigenlens._text import say
from eigenlens._text.console import as_shown
from eigenlens._views.summary.meaning import Meaning
from eigenlens._views.summary.salience import SALIENT, is_salient, telling_variables
from eigenlens._views.summary.summary import Summary
from eigenlens._views.summary.treatment import treatment
from eigenlens._views.terminal.advice import advice, described, runner_up
from eigenlens._views.terminal.lines import Screen, aligned

_LONGEST_BAR = 40
_MOST_ROWS, _TELLING_ROWS = 40, 24
# How many components are shown: more when the user chose the count than when all were kept.
_MOST_CHOSEN, _MOST_IN_VARIANCE, _MOST_IN_LOADINGS = 20, 12, 8
_NAME_ROOM, _LOADING_WIDTH = 24, len("  -0.123*")


def printout(summary: Summary, width: int, opening: str = "") -> Iterator[Text]:
    fit, screen, meanings = summary.fit, Screen(width), described(summary)
    chosen = fit.method.count_was_chosen
    most = _MOST_CHOSEN if chosen else max(_side_by_side(screen), len(meanings))
    tables = _Tables(screen, most, [*meanings, *filter(None, [runner_up(summary)])])
    if opening:
        yield from [*screen.paragraph(opening), Text()]
    yield from screen.paragraph(headline(fit, "analysis"), "bold")
    for sentence in treatment(fit):
        yield from screen.remark(sentence)
    yield from screen.heading(say("terminal.summary.variance"))
    yield from _variance(screen, fit, _MOST_CHOSEN if chosen else _MOST_IN_VARIANCE)
    yield from screen.heading(say("model.loadings"))
    yield from tables.loadings(Components.of(fit), _TELLING_ROWS // (2 if summary.rotation else 1))
    if fit.has_supplementary_columns:
        yield from tables.supplementary(fit)
    if summary.rotation:
        yield from tables.rotated(summary.rotation)
    yield from screen.heading(say("terminal.summary.advice"))
    for sentence in advice(summary):
        yield from screen.item(sentence)


def _side_by_side(screen: Screen) -> int:
    return min(max((screen.width - _NAME_ROOM) // _LOADING_WIDTH, 3), _MOST_IN_LOADINGS)


def _variance(screen: Screen, fit: Fit, most: int) -> Iterator[Text]:
    values, shares, totals = fit.basis.values, fit.basis.shares, fit.basis.cumulative_shares
    rows = [
        [name, _quantity(values[j], 4), f"{shares[j]:.1%}", f"{totals[j]:.1%}"]
        for j, name in enumerate(fit.components[:most])
    ]
    headings = ["", *(say(f"model.{name}") for name in ("eigenvalue", "share", "cumulative_share"))]
    heading, *lines = aligned(headings, rows)
    yield heading
    room = min(screen.width - heading.cell_len - 3, _LONGEST_BAR)
    for line, share in zip(lines, shares, strict=False):
        length = round(room * share / shares[0])
        yield line.append("  " + as_shown("█") * length, "cyan") if length > 0 else line
    if rest := len(shares[most:]):
        yield from screen.remark(say("terminal.summary.more_components", n=rest, share=shares[most:].sum()))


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
                    row.append(_number(communality, 1))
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

    def supplementary(self, fit: Fit) -> Iterator[Text]:
        source, basis = fit.rows(), fit.basis.first(self.most)
        if len(loadings := correlations_with_scores(source, basis)):
            yield from self.screen.heading(say("terminal.summary.supplementary"))
            yield from self._plain(list(loadings.index), fit.components, loadings.to_numpy())
        if len(means := mean_scores_by_category(source, basis)):
            yield from self.screen.heading(say("terminal.summary.categories"))
            names = [f"{column}: {category}" for column, category in means.index]
            yield from self._plain(names, fit.components, means.to_numpy())

    def rotated(self, rotation: Components) -> Iterator[Text]:
        names, method = rotation.names, say(f"stats.method.{rotation.rotation}")
        title = say("stats.pattern" if rotation.oblique else "stats.rotated_loadings", method=method)
        yield from self.screen.heading(title)
        yield from self.loadings(rotation, _TELLING_ROWS)
        if not rotation.normalized:
            yield from self.screen.remark(say("summary.not_normalized"))
        yield from self.screen.heading(say("stats.rotated_variance"))
        variances = [_number(value, 1) for value in rotation.variances[: self.most]]
        shares = [Text(f"{share:.1%} ") for share in rotation.shares[: self.most]]
        labels = [say("workbook.headings.variance"), say("model.share")]
        yield from self.screen.table(labels, names[: self.most], [variances, shares])
        if rotation.oblique:
            yield from self.screen.heading(say("stats.rotated_correlations"))
            yield from self._plain(names[: self.most], names, rotation.correlations)

    def _plain(self, names: Sequence[object], components: Sequence[str], values: Floats) -> Iterator[Text]:
        values = values[: min(len(names), _MOST_ROWS), : self.most]
        size = float(np.nan_to_num(abs(values)).max())
        cells = [[_number(value, size) for value in row] for row in values]
        yield from self.screen.table(names[:_MOST_ROWS], components[: self.most], cells)
        if len(names) > _MOST_ROWS:
            yield from self.screen.remark(say("terminal.summary.more_rows", n=len(names) - _MOST_ROWS))


def _quantity(value: float, decimals: int, size: float | None = None) -> str:
    """With an exponent if numbers of this size, by default its own, would be unreadable without."""
    if np.isnan(value):
        return ""
    return f"{value:z,.{decimals}{'f' if 0.01 <= (size or value) < 1e7 or not value else 'e'}}"


def _number(value: float, size: float) -> Text:
    return Text(_quantity(value, 3, size) + " ")


def _loading(value: float) -> Text:
    if np.isnan(value):
        return Text()
    if not is_salient(value):
        return Text(f"{value:z6.3f} ")
    return Text(f"{value:z6.3f}*", "bold cyan" if value > 0 else "bold magenta")
