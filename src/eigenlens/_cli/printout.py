"""The analysis for a person at a terminal: the variance, the loadings, and how to read them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from rich.text import Text

from eigenlens._analysis import Analysis
from eigenlens._cli.advice import advice, is_strong
from eigenlens._cli.lines import Screen, aligned
from eigenlens._cli.terminal import as_shown
from eigenlens._engine.matrices import Floats
from eigenlens._model import fit_of, headline
from eigenlens._report.findings import SALIENT
from eigenlens._text import say

if TYPE_CHECKING:
    from eigenlens._stats.components import Components

_LONGEST_BAR = 40
_MOST_ROWS, _TELLING_ROWS = 40, 30
# How many components are shown: more when the user chose the count than when all were kept.
_MOST_CHOSEN, _MOST_IN_VARIANCE, _MOST_IN_LOADINGS = 20, 12, 8
_NAME_ROOM, _LOADING_WIDTH = 24, len("  -0.123*")


def summary(result: Analysis, rotation: Components | None, width: int, opening: str = "") -> Iterator[Text]:
    screen, chosen = Screen(width), fit_of(result).method.count_was_chosen
    tables = _Tables(screen, _MOST_CHOSEN if chosen else _side_by_side(screen))
    if opening:
        yield from [*screen.paragraph(opening), Text()]
    yield from screen.paragraph(headline(fit_of(result), "analysis"), "bold")
    yield from screen.heading(say("cli.summary.variance"))
    yield from _variance(screen, result, _MOST_CHOSEN if chosen else _MOST_IN_VARIANCE)
    yield from screen.heading(say("model.loadings"))
    yield from tables.loadings(result.variables, fit_of(result).components, fit_of(result).basis.loadings)
    if fit_of(result).has_supplementary_columns:
        yield from tables.supplementary(result)
    if rotation:
        yield from tables.rotated(result.variables, rotation)
    yield from screen.heading(say("cli.summary.advice"))
    for sentence in advice(result, rotation):
        yield from screen.item(sentence)


def _side_by_side(screen: Screen) -> int:
    return min(max((screen.width - _NAME_ROOM) // _LOADING_WIDTH, 3), _MOST_IN_LOADINGS)


def _variance(screen: Screen, result: Analysis, most: int) -> Iterator[Text]:
    basis = fit_of(result).basis
    shares, totals = basis.shares, basis.cumulative_shares
    rows = [["", *(say(f"model.{name}") for name in ("eigenvalue", "share", "cumulative_share"))]]
    for j, name in enumerate(fit_of(result).components[:most]):
        rows.append([name, _quantity(basis.values[j], 4), f"{shares[j]:.1%}", f"{totals[j]:.1%}"])
    heading, *lines = aligned(rows)
    yield heading
    room = min(screen.width - heading.cell_len - 3, _LONGEST_BAR)
    for line, share in zip(lines, shares, strict=False):
        length = round(room * share / shares[0])
        yield line.append("  " + as_shown("█") * length, "cyan") if length > 0 else line
    if len(shares) > most:
        yield from screen.remark(
            say("cli.summary.more_components", n=len(shares) - most, share=shares[most:].sum())
        )


@dataclass(frozen=True)
class _Tables:
    """Tables with a column per component, for at most ``most`` of these."""

    screen: Screen
    most: int

    def loadings(
        self, variables: Sequence[object], components: Sequence[str], values: Floats
    ) -> Iterator[Text]:
        values, many = values[:, : self.most], len(variables) > _MOST_ROWS
        count = values.shape[1]
        # Where only some variables can be shown, each block of components gets its own.
        blocks = np.array_split(np.arange(count), -(-count // _side_by_side(self.screen)) if many else 1)
        for block in blocks:
            shown = _most_telling(values[:, block]) if many else range(len(variables))
            cells = [[_loading(value) for value in values[k, block]] for k in shown]
            yield from [Text()] if block[0] else []
            yield from self.screen.table([variables[k] for k in shown], [components[j] for j in block], cells)
        yield from self.screen.remark(say("cli.summary.strong", limit=SALIENT))
        if many:
            yield from self.screen.remark(say("cli.summary.some_variables", p=len(variables)))
        if self.most < len(components):
            yield from self.screen.remark(say("cli.summary.some_components", n=self.most, k=len(components)))
        if many or self.most < len(components):
            yield from self.screen.remark(say("cli.summary.the_rest"))

    def supplementary(self, result: Analysis) -> Iterator[Text]:
        loadings, means = result.supplementary_loadings, result.category_means
        if len(loadings):
            yield from self.screen.heading(say("cli.summary.supplementary"))
            yield from self._plain(list(loadings.index), fit_of(result).components, loadings.to_numpy())
        if len(means):
            yield from self.screen.heading(say("cli.summary.categories"))
            names = [f"{column}: {category}" for column, category in means.index]
            yield from self._plain(names, fit_of(result).components, means.to_numpy())

    def rotated(self, variables: Sequence[object], rotation: Components) -> Iterator[Text]:
        oblique, names = rotation.rotation != "varimax", rotation.names
        method = say(f"stats.method.{rotation.rotation}")
        yield from self.screen.heading(
            say("stats.pattern" if oblique else "stats.rotated_loadings", method=method)
        )
        yield from self.loadings(variables, names, rotation.loadings)
        yield from self.screen.heading(say("stats.rotated_variance"))
        yield from self._plain([say("cli.headings.variance")], names, rotation.variances[None])
        if oblique:
            yield from self.screen.heading(say("stats.rotated_correlations"))
            yield from self._plain(names[: self.most], names, rotation.correlations)

    def _plain(self, names: Sequence[object], components: Sequence[str], values: Floats) -> Iterator[Text]:
        values = values[: min(len(names), _MOST_ROWS), : self.most]
        size = float(np.nan_to_num(abs(values)).max())
        cells = [[Text(_quantity(value, 3, size) + " ") for value in row] for row in values]
        yield from self.screen.table(names[:_MOST_ROWS], components[: self.most], cells)
        if len(names) > _MOST_ROWS:
            yield from self.screen.remark(say("cli.summary.more_rows", n=len(names) - _MOST_ROWS))


def _most_telling(loadings: Floats) -> list[int]:
    """The variables that are strongest on each component in turn."""
    each = min(_TELLING_ROWS // loadings.shape[1], _TELLING_ROWS // 3)
    shown: list[int] = []
    for column in np.nan_to_num(loadings).T:
        strongest = [int(k) for k in np.argsort(-abs(column), kind="stable")[: len(shown) + each]]
        shown += sorted([k for k in strongest if k not in shown][:each], key=lambda k: -column[k])
    return shown


def _quantity(value: float, decimals: int, size: float | None = None) -> str:
    """With an exponent if numbers of this size, by default its own, would be unreadable without."""
    if np.isnan(value):
        return ""
    return f"{value:z,.{decimals}{'f' if 0.01 <= (size or value) < 1e7 or not value else 'e'}}"


def _loading(value: float) -> Text:
    if np.isnan(value):
        return Text()
    number = f"{value:z6.3f}"
    if not is_strong(value):
        return Text(number + " ")
    return Text(number + "*", "bold cyan" if value > 0 else "bold magenta")
