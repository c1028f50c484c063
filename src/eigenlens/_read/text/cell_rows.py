"""Rows of cells as text, of any lengths, as they stand in a text file or a sheet."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._text.remedies import Remedy, remedy

Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]

# A cell that only draws a line across the table.
_RULE = r"^(?:[-=_─━+]{3,}|:-+:?|-+:)$"


@dataclass(frozen=True)
class CellRows:
    """All cells lie in one series, so the work on them costs the same for a wide table as for a long one."""

    cells: pl.Series
    """Without their quotes and surrounding spaces; an empty cell is ``""``."""
    starts: Integers
    counts: Integers
    lines: Integers
    """Where each row begins in the file, from 1."""
    open_quote: Mask
    spans_lines: bool = True
    """Whether a line feed in a cell starts a line of the file, as it does not in a sheet."""

    @classmethod
    def rectangle(cls, cells: pl.Series, width: int) -> Self:
        """``cells``, row after row, as a sheet holds them."""
        rows = np.arange(len(cells) // width)
        return cls(cells, rows * width, np.full(len(rows), width), rows + 1, np.zeros(len(rows), bool), False)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, which: slice | NDArray[Any]) -> Self:
        return replace(
            self,
            starts=self.starts[which],
            counts=self.counts[which],
            lines=self.lines[which],
            open_quote=self.open_quote[which],
        )

    def row(self, index: int) -> list[str]:
        return self.cells.slice(int(self.starts[index]), int(self.counts[index])).to_list()

    def columns(self, positions: Sequence[int] | Integers) -> pl.Series:
        """The cells at these positions, row after row; ``""`` past the end of a short row."""
        wanted = np.asarray(positions, dtype=np.int64)
        index = (self.starts[:, None] + wanted).ravel()
        past_end = (wanted >= self.counts[:, None]).ravel()
        if not past_end.any():
            return self.cells.gather(index)
        return self.cells.gather(np.where(past_end, 0, index)).set(pl.Series(past_end), "")

    def total(self, per_cell: NDArray[Any]) -> Integers:
        """Each row's sum of something known for every cell."""
        sums = np.concatenate([[0], np.cumsum(per_cell, dtype=np.int64)])
        return np.asarray(sums[self.starts + self.counts] - sums[self.starts])

    def n_filled(self) -> Integers:
        """How many of each row's cells are not empty."""
        return self.total((self.cells != "").to_numpy())

    def filled(self) -> Self:
        """Without the rows that are empty or only a ruled line."""
        content = (self.cells != "") & ~self.cells.str.contains(_RULE)
        return self[(self.total(content.to_numpy()) > 0) | self.open_quote]

    def misfit(self, row: int, width: int, where: str) -> InputError:
        """The refusal of a row that has an open quote, or not ``width`` cells."""
        found, line = int(self.counts[row]), int(self.lines[row])
        if self.open_quote[row]:
            return InputError(say("files.open_quote", where=where, line=line))
        if found == 1 and re.search(r"[^\W\d_]", title := self.row(row)[0]) and row + 1 < len(self):
            return InputError(say("files.title_inside", where=where, line=line, value=title))
        key = "files.too_many_cells" if found > width else "files.too_few_cells"
        return InputError(say(key, where=where, line=line, found=found, width=width))


@dataclass(frozen=True)
class WholeTable:
    """All the cells of a text file or a sheet, before anything is known of their layout."""

    rows: CellRows
    where: str
    facts: tuple[str, ...]
    """What the format adds to the note on how the file was read."""
    separator: str | None = None
    """``None`` for a sheet."""
    decimal: str | None = None
    """The decimal mark, if it is known already."""
    turned_from: Integers | None = None
    """If the cells have been turned: for each column, the line of the file that it was."""
    labelled: bool = False
    """Whether the first column is known to name the rows, even if it holds numbers."""
    sheet: str | None = None


def header_remedy(line: int) -> Remedy:
    return remedy(say("files.remedy.header", line=line), header=line)
