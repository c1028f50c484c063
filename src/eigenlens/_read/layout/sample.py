"""A bounded rectangle of a file's rows, with the kind of every cell."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from eigenlens._read.text.cell_rows import CellRows, Mask
from eigenlens._read.text.lettered import DATE_OR_TIME, WITH_LETTERS
from eigenlens._read.text.number_parsing import BLANK, MARK, NUMBER, WORD, classify, limits_of
from eigenlens._read.text.units import has_unit


def mostly_numbers(kinds: NDArray[np.int8]) -> Mask:
    """The columns that have numbers, and no more words than numbers."""
    numbers, words = ((kinds == kind).sum(axis=0) for kind in (NUMBER, WORD))
    return np.asarray((numbers > 0) & (numbers >= words))


class Sample:
    """``numeric`` marks the columns of numbers, and ``solid`` the rows that are plainly rows of numbers."""

    def __init__(
        self, rows: CellRows, width: int, na_values: Sequence[str], numeric: Mask | None = None
    ) -> None:
        self.rows, self.width, self.na_values = rows, width, tuple(na_values)
        kinds, values = classify(cells := rows.columns(range(width)), na_values)
        self.kinds, self.values = kinds.reshape(-1, width), values.reshape(-1, width)
        self._count_lettered_as_numbers(cells)
        self._count_limits_as_numbers(cells)
        is_number = self.kinds == NUMBER
        if numeric is None:
            per_row = is_number.sum(axis=1)
            numeric = mostly_numbers(self.kinds[2 * per_row > per_row.max(initial=0)])
        self.numeric = numeric
        self.n_numbers, self.n_marks, self.n_words = (
            (self.kinds[:, numeric] == kind).sum(axis=1) for kind in (NUMBER, MARK, WORD)
        )
        entries = np.where(self.n_numbers > self.n_words, self.n_numbers + self.n_marks, 0)
        self.solid: Mask = 2 * entries > entries.max(initial=0)

    def _count_lettered_as_numbers(self, cells: pl.Series) -> None:
        """So that a column of cells like ``125 b`` is refused, and not passed over as text."""
        words = np.flatnonzero(self.kinds.ravel() == WORD)
        texts = cells.gather(words)
        words = words[(texts.str.contains(WITH_LETTERS) & ~texts.str.contains(DATE_OR_TIME)).to_numpy()]
        columns, texts = words % self.width, cells.gather(words)
        # Among no bare numbers, 3 A is a class, and in the first column 10 mg names a row.
        is_name = texts.str.contains(r"^\d+ [A-Z]$").to_numpy(writable=True)
        is_name[columns == 0] |= np.array([has_unit(text) for text in texts.filter(columns == 0)], bool)
        is_faulty = ~is_name | (self.kinds == NUMBER)[1:].any(axis=0)[columns]
        # A single such cell may be a column's name, as 100 m is.
        words = words[np.bincount(columns[is_faulty], minlength=self.width)[columns] > 1]
        self.kinds.flat[words], self.values.flat[words] = classify(
            cells.gather(words).str.replace(r" \w+$", "")
        )

    def _count_limits_as_numbers(self, cells: pl.Series) -> None:
        """A cell such as <0.02 is a measurement. Among bands such as 18-25, <18 is a category."""
        words = np.flatnonzero(self.kinds.ravel() == WORD)
        words = words[words >= self.width]  # in the first row it names a column
        limits = limits_of(texts := cells.gather(words))
        if (limits != "").any():
            bands = words[(texts.str.contains(r"^[\d>≥]") & (limits == "")).to_numpy()] % self.width
            n_bands, n_numbers = np.bincount(bands, minlength=self.width), (self.kinds == NUMBER).sum(axis=0)
            wanted = (limits != "").to_numpy() & (n_bands <= n_numbers)[words % self.width]
            self.kinds.flat[words[wanted]], self.values.flat[words[wanted]] = classify(limits.filter(wanted))

    def texts(self, row: int, columns: Mask | None = None) -> list[str]:
        """The cells of a row that are not empty, in the given columns or else the numeric ones."""
        cells = self.rows.row(row)
        wanted = (self.numeric if columns is None else columns) & (self.kinds[row] != BLANK)
        return [cells[column] for column in np.flatnonzero(wanted)]

    def first_cell(self, row: int) -> str:
        return str(self.rows.cells[int(self.rows.starts[row])])

    def is_full(self, row: int) -> bool:
        """Whether the row has as many cells as the table's rows, filled or not."""
        return bool(self.rows.counts[row] == self.width)

    def follows_a_row(self, row: int) -> bool:
        """Whether another row stands right above this one."""
        return row > 0 and not self.after_gap(row)

    def after_gap(self, row: int) -> bool:
        """Whether an empty row lies between this row and the one before."""
        if row == 0:
            return False
        before = sum(cell.count("\n") for cell in self.rows.row(row - 1)) if self.rows.spans_lines else 0
        return bool(self.rows.lines[row] > self.rows.lines[row - 1] + before + 1)
