"""What goes into a page: which components, which variables, which other columns, and their rows."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from eigenlens._fit.fit import Fit, all_are_affordable
from eigenlens._rows.chunks import Request
from eigenlens._rows.columns import Finder
from eigenlens._rows.sampling import highest_key
from eigenlens._rows.source import Source
from eigenlens._stats.components import Components
from eigenlens._stats.groups.grouping import Grouping, coloring_of
from eigenlens._stats.outlying.outliers import Monitor
from eigenlens._text import say
from eigenlens._text.errors import InputError, NotApplicableError
from eigenlens._views.explorer.held_rows import Gathered, HeldRows, Positions, RowGatherer
from eigenlens._views.explorer.naming_rows import names_for
from eigenlens._views.explorer.packing import script_safe
from eigenlens._views.summary.summary import Summary

MOST_ROWS = 50_000
FEWEST_HELD = 50
"""A page gives up rows before it holds the values of fewer variables than this."""
LONGEST_TEXT = 1000
_MOST_CELLS = 5_000_000
_MOST_SCORES = 500_000
_FEWEST_COMPONENTS, _MOST_COMPONENTS = 10, 50
_MOST_OTHER_COLUMNS = 50
_BYTES_FOR_VARIABLES = 4_000_000


@dataclass(frozen=True)
class Excerpt:
    """The part of the user's table that was read for the page."""

    source: Source
    rows: HeldRows
    totals: Gathered
    numbers: tuple[int, ...]
    """The positions of the columns in ``rows.numbers``, the supplementary variables first."""
    texts: tuple[int, ...]
    """Those of the columns in ``rows.texts``: every one that was not analysed, as typed."""
    n_left_out: int
    """How many other columns found no room."""
    monitor: Monitor | None


@dataclass(frozen=True)
class Contents:
    summary: Summary
    sets: list[Components]
    """The rotated ones, if there are any, and then the principal ones."""
    n_components: int
    """The page holds the first so many of each set."""
    variables: Positions
    """The most telling first. The values that were read are those of the first ones."""
    coloring: Grouping | None
    excerpt: Excerpt | None
    is_file: bool = True
    """A file says whose data it holds, and writes options to paste. The app's page needs neither."""
    reword: Callable[[str], str] = str
    """Applied to the summary's advice. The app names its controls there, in place of flags."""

    @cached_property
    def labels(self) -> dict[int, str]:
        """Those of the rows that were read, by their positions in the table."""
        if self.excerpt is None:
            return {}
        positions = self.excerpt.source.selection.in_input(self.excerpt.rows.positions)
        return dict(zip(positions.tolist(), self.excerpt.rows.labels, strict=True))

    @cached_property
    def lines(self) -> dict[int, int | None]:
        """For those of them that have no label, their lines in the file."""
        found = self.summary.row_names.lines([*self.labels.values()], [*self.labels])
        return dict(zip(self.labels, found, strict=True))

    @cached_property
    def option_names(self) -> dict[int, str]:
        """What ``exclude_rows`` calls each of them, and each row that is left out already."""
        roles = self.summary.fit.roles
        if not (roles and self.is_file):
            return {}
        left_out = {row.position: row.label for row in roles.rows if row.role != "supplementary"}
        return names_for(roles.source, left_out | self.labels)


def contents_of(summary: Summary, keep: Sequence[object]) -> Contents:
    """``keep`` names the columns to hold besides those of the analysis."""
    fit = summary.fit
    coloring = coloring_of(fit, summary.color)
    n = min(fit.basis.n_rows, MOST_ROWS) if fit.source else 1
    count = min(max(_MOST_SCORES // n, _FEWEST_COMPONENTS), _MOST_COMPONENTS)
    sets = [*filter(None, [summary.rotation]), Components.of(with_lesser_components(summary).first(count))]
    variables = _telling_first(summary, sets, count, coloring)
    if fit.source is None:
        return Contents(summary, sets, count, variables, None, None)
    held = variables[: max(_MOST_CELLS // n, FEWEST_HELD)]
    try:
        excerpt = _read(summary, sets, count, held, coloring, keep)
    except InputError:  # a column may have been excluded just because some of its cells are no numbers
        excerpt = _read(summary, sets, count, held, coloring, keep, only_text=True)
    return Contents(summary, sets, count, variables, coloring, excerpt)


def variable_of(source: Source, column: int | None) -> int | None:
    """The variable that is made of this column of the table, unless none or several are."""
    found = [k for k, origin in enumerate(source.origins) if origin == column]
    return found[0] if len(found) == 1 else None


def with_lesser_components(summary: Summary) -> Fit:
    """With some components beyond the kept ones, for the scree chart, where those are cheap."""
    fit, count = summary.widest, max(summary.count.k + 4, _FEWEST_COMPONENTS)
    return fit.leading(count) if len(fit.components) < count and all_are_affordable(fit.shape) else fit


def _telling_first(
    summary: Summary, sets: list[Components], count: int, coloring: Grouping | None
) -> Positions:
    """The kept components take turns to name their next variable, for as long as there is room."""
    fit = summary.fit
    kept = sets[0].structure[
        :, : min(count, len(sets[0].names) if summary.rotation else max(summary.count.k, 2))
    ]
    turns = np.argsort(-np.nan_to_num(abs(kept)), axis=0, kind="stable")
    ranks = np.argsort(turns, axis=0).min(axis=1)
    if coloring and fit.source and (k := variable_of(fit.source, coloring.column)) is not None:
        ranks[k] = -1
    order = np.argsort(ranks, kind="stable")
    # A variable takes its name twice, some punctuation, and a few bytes for each loading.
    numbers = sum(min(len(each.names), count) * (1 + each.oblique) for each in sets)
    names = np.array([len(script_safe(name[:LONGEST_TEXT]).encode()) for name in fit.names])
    return order[np.cumsum(2 * names[order] + 70 + 4 * numbers) <= _BYTES_FOR_VARIABLES]


def _read(
    summary: Summary,
    sets: list[Components],
    count: int,
    held: Positions,
    coloring: Grouping | None,
    keep: Sequence[object],
    *,
    only_text: bool = False,
) -> Excerpt:
    """``only_text`` reads no numbers from the other columns, apart from the supplementary variables."""
    fit, source = summary.fit, summary.fit.rows()
    schema, supplementary = source.reader.schema, source.selection.columns.supplementary
    others = _other_columns(source, coloring, keep)
    chosen = others[:_MOST_OTHER_COLUMNS]
    measured = [k for k in chosen if schema.types[k] is not None and (k in supplementary or not only_text)]
    numbers, texts = sorted(measured, key=lambda k: k not in supplementary), tuple(chosen)
    gatherer = RowGatherer(
        fit.basis.centring,
        np.hstack([each.directions[:, :count] for each in sets]),
        None if isinstance(summary.monitor, InputError) else summary.monitor,
        source.selection.imputer,
        summary.clusters.numbers if summary.clusters else None,
        held,
        len(set(numbers) & set(supplementary)),
        MOST_ROWS,
        # After a pairwise fit there is no telling how many of the rows have scores.
        highest_key(MOST_ROWS, fit.basis.n_rows if fit.estimate.scores_every_row else 0),
    )
    request = Request(labels=True, numbers=tuple(numbers), texts=texts, placed=True, refuse=None)
    found = source.changed(imputer=None).combine(gatherer.look, gatherer.merge, request)
    if not found.n_placed:
        raise NotApplicableError(say("plot.no_complete_row"))
    rows, totals = HeldRows.stacked(found.pieces).thinned(MOST_ROWS), replace(found, pieces=[])
    return Excerpt(source, rows, totals, request.numbers, texts, len(others) - len(chosen), gatherer.monitor)


def _other_columns(source: Source, coloring: Grouping | None, keep: Sequence[object]) -> list[int]:
    """Those that were asked for and not analysed. A page is made to be mailed, so it holds no other."""
    columns = source.selection.columns
    named = [] if coloring is None or coloring.column is None else [coloring.column]
    asked = [*named, *Finder(source.reader.schema).many(keep or None, "keep"), *columns.supplementary]
    # A column of categories that was fitted is many variables, and is held as itself too.
    uses = Counter(source.origins)
    asked += [k for k, count in uses.items() if count > 1]
    return [k for k in dict.fromkeys(asked) if uses[k] != 1 and (k != columns.label or k in named)]
