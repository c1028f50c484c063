"""Rows of text cells as batches: where a line or a cell that does not fit is refused."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats
from eigenlens._read.batching import LAST_ROWS, rows_per_batch
from eigenlens._read.forking import before_polars
from eigenlens._read.layout.layout import Layout
from eigenlens._read.tabular import Batch, Schema
from eigenlens._read.text.cell_rows import CellRows, Integers, Mask, header_remedy
from eigenlens._read.text.number_parsing import NUMBER, WORD, Style, classify, limits_of
from eigenlens._read.text.refused_cells import MOST_MARKS, RefusedCells
from eigenlens._read.text.units import in_other_unit
from eigenlens._text import say
from eigenlens._text.arguments import excluding
from eigenlens._text.errors import InputError
from eigenlens._text.notes import Note
from eigenlens._text.remedies import Remedy, remedy


def place_of(where: str, line: int, *, is_sheet: bool) -> str:
    return say("files.sheet_row" if is_sheet else "files.line", where=where, line=int(line))


def layout_note(file: str, facts: Sequence[str]) -> Note:
    return Note("layout", "info", say("files.read.note", file=file, facts=facts))


def as_typed(cells: pl.Series) -> NDArray[Any]:
    """A column's cells as a batch holds them, with ``None`` for an empty one."""
    texts = cells.to_numpy(writable=True).astype(object, copy=False)
    texts[(cells == "").to_numpy()] = None
    return texts


@dataclass(frozen=True)
class Grid:
    """How the cells of one text file or sheet are read."""

    where: str
    layout: Layout
    style: Style
    is_sheet: bool = False
    turned_from: Integers | None = None
    """If the cells have been turned: for each position, the line of the file that it was."""

    def check(self, rows: CellRows) -> CellRows:
        """``rows`` without comment lines, if every other row has the table's shape."""
        layout = self.layout
        odd = (rows.counts != layout.width) | rows.open_quote
        if odd.any():
            is_comment = odd & rows.columns([0]).str.contains("^#(?: |$)").to_numpy() & ~rows.open_quote
            if (faulty := odd & ~is_comment).any():
                raise rows.misfit(int(faulty.argmax()), layout.width, self.where)
            rows = rows[~odd]
        outside = np.setdiff1d(np.arange(layout.width), layout.positions)
        cells = rows.columns(outside)
        if (stray := (cells != "").arg_true()).len():
            place = self.place(rows.lines[stray[0] // len(outside)])
            raise InputError(say("files.outside", place=place, value=cells[stray[0]]))
        return rows

    def batch(
        self, rows: CellRows, numbers: Sequence[int], texts: Sequence[int], table: Iterable[CellRows] = ()
    ) -> Batch:
        """``table`` has all the rows, and is read only to complete a refusal."""
        before_polars()
        _, values, refused = self.numbers(rows, numbers)
        if refused.any():
            raise self._refusal(rows, numbers, table)
        return Batch(values, [as_typed(rows.columns([self.layout.positions[column]])) for column in texts])

    def numbers(self, rows: CellRows, columns: Sequence[int]) -> tuple[pl.Series, Floats, Mask]:
        """The cells of these columns, row after row; their values; and which of them are refused."""
        cells = (self.layout.bare(rows) if columns else rows).columns(self.layout.positions[list(columns)])
        parsed, refused = self.style.parse(cells)
        values = parsed.reshape(len(rows), len(columns))
        refused = refused.reshape(values.shape) | in_other_unit(cells, values, self.units(columns))
        return cells, values, refused

    def units(self, columns: Sequence[int]) -> NDArray[Any]:
        units = self.layout.symbols | self.layout.units
        positions = self.layout.positions[list(columns)].tolist()
        return np.array([units.get(position, "") for position in positions], str)

    def _refusal(self, rows: CellRows, numbers: Sequence[int], table: Iterable[CellRows]) -> InputError:
        layout, found = self.layout, RefusedCells(self.style)
        with suppress(InputError):  # a later line may have a fault of another kind
            for part in chain([rows], table):
                cells, _, refused = self.numbers(part, numbers)
                names = (layout.names[numbers[k]] for k in np.flatnonzero(refused.any(axis=0)).tolist())
                found.add(cells.filter(refused.ravel()), names)
                if len(found.marks) > MOST_MARKS:
                    break
        cells, _, refused = self.numbers(rows, numbers)
        row, k = divmod(int(refused.argmax()), len(numbers))
        line, whole_line = int(rows.lines[row]), cells.slice(row * len(numbers), len(numbers))
        name, place = layout.names[numbers[k]], self.place(line, layout.positions[numbers[k]])
        unit = str(self.units([numbers[k]])[0])
        error = found.refusal(
            whole_line[k], place, name, unit, *self._cause(line, whole_line[k] == name, whole_line)
        )
        if len(found.columns) < len(numbers):
            error.remedies += (excluding(list(found.columns)),)
        return error

    def _cause(self, line: int, is_name: bool, cells: pl.Series) -> tuple[str, list[Remedy]]:
        """A hint and its remedy, if a refused line seems to be no row of the table."""
        kinds = classify(cells.filter(limits_of(cells) == ""))[0]
        is_annotation = (kinds == WORD).sum() > max(2, 2 * (kinds == NUMBER).sum())
        if self.layout.header_line is None and line == self.layout.first_line:
            return say("files.header_hint", line=line), [header_remedy(line)]
        if is_name:
            return say("files.repeated_header"), []
        if is_annotation and self.turned_from is None and len(set(cells)) > 1:
            return say("files.transpose_hint"), [remedy(say("files.remedy.transpose"), transpose=True)]
        return "", []

    def place(self, line: int, position: int | None = None) -> str:
        if self.turned_from is None:
            return place_of(self.where, line, is_sheet=self.is_sheet)
        if position is None:
            return say("files.turned_column", where=self.where, n=int(line))
        in_file = place_of(self.where, self.turned_from[position], is_sheet=self.is_sheet)
        return say("files.turned_cell", place=in_file, n=int(line))

    def schema(self, origin: str, n_rows: int, facts: Sequence[str], n_footnotes: int = 0) -> Schema:
        """``facts`` are what the format adds to the note on how the file was read."""
        layout, unit = self.layout, "row" if self.is_sheet else "line"
        unit = unit if self.turned_from is None else "column"
        found = [*facts]
        if self.style.decimal == ",":
            found.append(say("files.read.decimal_comma"))
        if layout.header_line is None:
            found.append(say("files.read.no_names"))
        else:
            found.append(say(f"files.read.names_{unit}", line=layout.header_line))
        if layout.first_line != (layout.header_line or 0) + 1:
            found.append(say(f"files.read.first_{unit}", line=layout.first_line))
        if layout.units:
            found.append(say("files.read.units", units=list(dict.fromkeys(layout.units.values()))))
        if layout.repeats:
            found.append(say("files.read.repeats", names=list(layout.repeats)))
        if layout.status_letters is not None:
            letters = list(layout.status_letters)
            found.append(say("files.read.status_seen" if letters else "files.read.status", letters=letters))
        if layout.next_table:
            found.append(say("files.read.next_table", line=layout.next_table.header))
        if n_footnotes:
            found.append(say("files.read.footnotes", n=n_footnotes))
        types = [
            np.dtype(np.int64 if whole else np.float64) if numeric else None
            for numeric, whole in zip(layout.numeric, layout.whole, strict=True)
        ]
        named, typed = layout.header_line is not None, self.units(range(len(types))).tolist()
        units = [
            unit or layout.stated_units.get(k)
            for k, unit in zip(layout.positions.tolist(), typed, strict=True)
        ]
        return Schema(
            layout.names,
            types,
            n_rows,
            named,
            origin,
            index=layout.index,
            unnamed=layout.unnamed,
            grouping=layout.grouping,
            notes=(layout_note(origin, found),),
            conventions={
                "units": {name: unit for name, unit in zip(layout.names, units, strict=True) if unit}
            },
            repeats=layout.repeats,
            overlong=layout.overlong,
            non_numeric=dict.fromkeys(layout.lettered, "lettered"),
        )


class HeldReader:
    """A table whose cells are all in memory."""

    def __init__(self, grid: Grid, rows: CellRows, schema: Schema) -> None:
        self.grid, self._rows, self.schema = grid, rows, schema

    def batches(self, numbers: Sequence[int], texts: Sequence[int] = ()) -> Iterator[Batch]:
        step = rows_per_batch(len(numbers) + len(texts))
        for start in range(0, len(self._rows), step):
            yield self.grid.batch(self._rows[start : start + step], numbers, texts, [self._rows])

    def ends(self, numbers: Sequence[int], texts: Sequence[int], limit: int) -> Batch:
        index = np.arange(len(self._rows))
        return self.grid.batch(
            self._rows[(index < limit) | (index >= len(index) - LAST_ROWS)], numbers, texts, [self._rows]
        )

    def place(self, row: int) -> str:
        return self.grid.place(self._rows.lines[row])

    def lines(self, rows: Sequence[int]) -> list[int] | None:
        return self._rows.lines[list(rows)].tolist() if self.grid.turned_from is None else None
