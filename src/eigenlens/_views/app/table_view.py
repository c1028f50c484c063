"""A window onto the table as taken: some rows of some columns, with their roles, gaps and histograms."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats, complete_rows, dense
from eigenlens._engine.records import cached_property
from eigenlens._fit.fit import Fit
from eigenlens._read.containers.label_texts import label_texts
from eigenlens._roles.taken import Roles
from eigenlens._rows.chunks import LABELS_ONLY, UNCHECKED, Chunk
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._text.hints import folded
from eigenlens._text.notes import Note
from eigenlens._text.numbers import brief
from eigenlens._views.app.messages import Json
from eigenlens._views.explorer.naming_rows import every_label

Positions = NDArray[np.int64]

_MOST_ROWS, _MOST_COLUMNS = 200, 60
_BARS = 16
_ROWS_IN_A_HISTOGRAM = 20_000
_MOST_CELLS_AS_TYPED = 1_000_000
"""The variables of a larger table are shown by their values, since their text would take too much memory."""
_LONGEST_CELL = 200
_NOTE_ON = {"dropped": "rows-dropped", "set_aside": "rows-set-aside"}


@dataclass(frozen=True)
class Search:
    """Which rows and columns are listed."""

    columns: str = ""
    rows: str = ""
    only: str = ""
    """``other_columns``, ``other_rows``, or the number of the note whose subjects are wanted."""


class TableView:
    def __init__(self, roles: Roles, notes: Sequence[Note], fit: Fit | None) -> None:
        self._roles, self._notes, self._fit = roles, notes, fit
        self._reader, self._label = roles.source.reader, roles.source.selection.columns.label
        self._row_roles = {row.position: row for row in roles.rows}
        self._columns_by_name = set(self._reader.schema.names)
        self._profiles: dict[int, Json] = {}
        self._last_found: tuple[Search, Positions] | None = None

    def window(self, search: Search, rows: range, columns: range) -> Json:
        """``rows`` and ``columns`` count among those that ``search`` lists. The labels are always given."""
        found_rows, found_columns = self.rows(search), self.columns(search)
        shown_rows = found_rows[rows.start : rows.stop][:_MOST_ROWS]
        shown = found_columns[columns.start : columns.stop][:_MOST_COLUMNS]
        cells = self._cells(shown_rows, shown if self._label is None else [*shown, self._label])
        labels = zip(shown_rows.tolist(), self.labels(shown_rows), strict=True)
        return {
            "size": [len(found_rows), len(found_columns)],
            "whole": [len(self._labels), len(self._reader.schema.names) - (self._label is not None)],
            "start": [rows.start, columns.start],
            "label": None if self._label is None else self._column(self._label),
            "columns": [self._column(k) | cells[k] for k in shown],
            "rows": [self._row(position, label) for position, label in labels],
        }

    def columns(self, search: Search) -> list[int]:
        names, query = self._reader.schema.names, folded(search.columns)
        found = [
            k for k, name in enumerate(names) if k != self._label and (not query or query in folded(name))
        ]
        if search.only == "other_columns":
            return [k for k in found if self._roles.column(k).role != "variable"]
        subjects = self._subjects(search)
        return [k for k in found if names[k] in subjects] or found

    def rows(self, search: Search) -> Positions:
        if (last := self._last_found) and last[0] == search:
            return last[1]
        found = np.arange(len(self._labels))
        if search.only == "other_rows":
            found = np.union1d(np.array([*self._row_roles], int), np.concatenate([*self._unfitted.values()]))
        elif subjects := self._subjects(search).difference(self._columns_by_name):
            named = found[[label in subjects for label in self.labels(found)]]
            found = named if len(named) else found
        if query := folded(search.rows):
            found = found[np.array([query in folded(label) for label in self.labels(found)], bool)]
        self._last_found = search, found
        return found

    def labels(self, rows: Positions) -> list[str]:
        """As the options name these rows."""
        return list(label_texts(self._labels[rows]))

    def concerns(self, note: Note) -> bool:
        """Whether the note names columns, or rows that it left out."""
        return not self._named.isdisjoint(note.subjects)

    @cached_property
    def _named(self) -> set[str]:
        names = (name for k, name in enumerate(self._reader.schema.names) if k != self._label)
        return {*names, *(row.label for row in self._roles.rows)}

    def _subjects(self, search: Search) -> set[str]:
        return {name for i, note in enumerate(self._notes) if str(i) == search.only for name in note.subjects}

    @cached_property
    def _labels(self) -> Any:
        """An array, or the pandas index that the file has."""
        first, *others = every_label(self._roles.source).map(lambda chunk: chunk.labels, LABELS_ONLY)
        if isinstance(first, range):
            return np.arange(sum(map(len, [first, *others])))
        return np.concatenate([first, *others]) if isinstance(first, np.ndarray) else first.append(others)

    @cached_property
    def _unfitted(self) -> dict[str, Positions]:
        """The rows that the fit itself dropped for their gaps, or set aside as outliers."""
        fit = self._fit
        if fit is None or fit.source is None or not (fit.moments.dropped or fit.method.robust):
            return {"dropped": np.empty(0, np.int64)}

        def look(chunk: Chunk) -> NDArray[np.bool_]:
            dropped = ~complete_rows(chunk.x) & (not fit.estimate.across_gaps)
            return np.column_stack([dropped, np.isnan(chunk.frequencies)])

        dropped, set_aside = np.concatenate([*fit.source.map(look, UNCHECKED)]).T
        masks = {"set_aside": set_aside, "dropped": dropped}
        return {kind: fit.source.selection.in_input(np.flatnonzero(mask)) for kind, mask in masks.items()}

    @cached_property
    def _notes_on(self) -> dict[str, list[int]]:
        """By the name of a column or the label of a row, the numbers of the notes that concern it."""
        found: dict[str, list[int]] = {}
        for i, note in enumerate(self._notes):
            for name in note.subjects:
                found.setdefault(name, []).append(i)
        return found

    def _column(self, k: int) -> Json:
        role, name = self._roles.column(k), self._reader.schema.names[k]
        described = {"role": role.role, "why": role.why}
        return {
            "position": k,
            "name": name,
            "notes": self._notes_on.get(name, []),
            **described,
        } | self._profiles[k]

    def _row(self, position: int, label: str) -> Json:
        role, why = "fitted", ""
        notes = [] if label in self._columns_by_name else self._notes_on.get(label, [])
        if decided := self._row_roles.get(position):
            role, why = decided.role, decided.why
        elif kind := next((kind for kind, rows in self._unfitted.items() if position in rows), None):
            role, why = kind, say(f"app.why.{kind}")
            notes = [i for i, note in enumerate(self._notes) if note.code == _NOTE_ON[kind]]
        return {
            "position": position,
            "label": label[:_LONGEST_CELL],
            "role": role,
            "why": why,
            "notes": notes,
        }

    def _cells(self, rows: Positions, columns: Sequence[int]) -> dict[int, Json]:
        types = self._reader.schema.types
        try:
            return self._read(rows, columns, [k for k in columns if types[k] is not None])
        except InputError:  # a cell that is no number, which the window is there to show
            return self._read(rows, columns, [])

    def _read(self, rows: Positions, columns: Sequence[int], numeric: Sequence[int]) -> dict[int, Json]:
        """One pass gives the window's cells, and the profile of each column that has none yet."""
        n, is_small = (
            len(self._labels),
            len(self._labels) * len(self._reader.schema.names) <= _MOST_CELLS_AS_TYPED,
        )
        typed = [
            k for k in columns if is_small or k not in numeric or self._roles.column(k).role != "variable"
        ]
        unprofiled = [k for k in columns if k not in self._profiles]
        counted = np.setdiff1d(np.arange(n), self._roles.source.selection.excluded, assume_unique=True)
        sampled = counted[:: 1 + n // _ROWS_IN_A_HISTOGRAM] if unprofiled else counted[:0]
        wanted, pieces, gaps, start = np.union1d(rows, sampled), [], Counter[int](), 0
        for batch in self._reader.batches(numeric, typed):
            numbers = dict(zip(numeric, dense(batch.numbers).T, strict=True))
            texts, stop = dict(zip(typed, batch.texts, strict=True)), start + batch.numbers.shape[0]
            here, fitted = (
                each[slice(*np.searchsorted(each, [start, stop]))] - start for each in (wanted, counted)
            )
            pieces.append([{k: cells[here] for k, cells in kind.items()} for kind in (numbers, texts)])
            gaps.update({k: int(_is_gap(numbers.get(k, texts.get(k)))[fitted].sum()) for k in unprofiled})
            if (start := stop) > wanted.max(initial=0) and not unprofiled:
                break
        numbers, texts = (
            {k: np.concatenate([piece[kind][k] for piece in pieces]) for k in pieces[0][kind]}
            for kind in (0, 1)
        )
        values, written = texts | numbers, numbers | texts
        in_sample, in_window = np.searchsorted(wanted, sampled), np.searchsorted(wanted, rows)
        for k in unprofiled:
            self._profiles[k] = {
                "nGaps": gaps[k],
                "isText": k not in numbers,
                **_histogram(values[k][in_sample]),
            }
        return {
            k: {
                "cells": _as_texts(written[k][in_window]),
                "gaps": np.flatnonzero(_is_gap(values[k][in_window])),
            }
            for k in columns
        }


def _is_gap(cells: Any) -> NDArray[np.bool_]:
    return np.asarray(np.isnan(cells) if cells.dtype.kind == "f" else np.equal(cells, None))  # type: ignore[call-overload]


def _as_texts(cells: Iterable[Any]) -> list[str]:
    def as_text(cell: Any) -> str:
        if isinstance(cell, float | np.floating):
            return "" if np.isnan(cell) else str(cell).removesuffix(".0")
        return "" if cell is None else str(cell)[:_LONGEST_CELL]

    return list(map(as_text, cells))


def _histogram(cells: NDArray[Any]) -> Json:
    """Of numbers, with their range. Of texts, the counts of the most common ones."""
    cells = cells[~_is_gap(cells)]
    if cells.dtype.kind not in "biuf":
        counts = Counter(map(str, cells))
        return {"bars": [n for _, n in counts.most_common(_BARS)], "extent": say("app.kinds", n=len(counts))}
    values: Floats = cells[np.isfinite(cells)].astype(float)
    if not len(values):
        return {"bars": [], "extent": ""}
    low, high = values.min(), values.max()
    is_few = high - low < _BARS and not (values % 1).any()
    places = values - low if is_few or low == high else (values / 2 - low / 2) / (high / 2 - low / 2) * _BARS
    return {
        "bars": np.bincount(np.minimum(places.astype(int), _BARS - 1)),
        "extent": say("app.extent", low=brief(low), high=brief(high)),
    }
