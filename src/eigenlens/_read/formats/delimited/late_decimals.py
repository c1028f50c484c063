"""A large file whose first lines do not show the decimal mark, followed until its numbers do."""

import numpy as np
import polars as pl

from eigenlens._read.layout.grid import Grid
from eigenlens._read.text.cell_rows import CellRows, Integers
from eigenlens._read.text.number_parsing import (
    PADDED,
    READS_EITHER_WAY,
    SHORT_WHOLE,
    choose_decimal,
    shows_a_point,
)
from eigenlens._read.text.refused_cells import decimal_remedies
from eigenlens._text import say
from eigenlens._text.errors import InputError


class DecimalWatch:
    """Reading 1.250 as a fraction holds only while no column has both such numbers and ones like 980."""

    def __init__(self, grid: Grid, separator: str, sample: CellRows) -> None:
        self._grid, self._separator = grid, separator
        self._columns: Integers = np.flatnonzero(grid.layout.numeric)
        self._examples = {pattern: pl.Series([""] * len(self._columns)) for pattern in (PADDED, SHORT_WHOLE)}
        self._doubtful: tuple[int, int, str] | None = None
        self.is_settled = False
        self.see(sample)

    def concerns(self, text: bytes) -> bool:
        """Whether the block could change the verdict. This costs little beside a look at its cells."""
        if self.is_settled:
            return False
        marks = "." if self._separator == "," else ".,"
        patterns = (
            [f"[0-9]{{1,3}}[{marks}][0-9]{{3}}"] if any(mark.encode() in text for mark in marks) else []
        )
        if (self._examples[PADDED] != "").any():
            patterns = ["[1-9][0-9]{1,2}", *(patterns if (self._examples[SHORT_WHOLE] != "").any() else [])]
        edge = "[^0-9A-Za-z.+-]" if self._separator == "," else "[^0-9A-Za-z.,+-]"
        pattern = f"(?:^|{edge})[-+]?(?:{'|'.join(patterns)}){edge}"
        return bool(patterns) and bool(pl.Series([text.decode()]).str.contains(pattern)[0])

    def see(self, rows: CellRows) -> None:
        if self.is_settled or not len(rows):
            return
        width = len(self._columns)
        cells = rows.columns(self._grid.layout.positions[self._columns])
        if shows_a_point(cells):
            self.is_settled = True
            return
        for pattern, known in self._examples.items():
            found = cells.str.contains(pattern).to_numpy().reshape(-1, width)
            examples = cells.gather(found.argmax(axis=0) * width + np.arange(width))
            self._examples[pattern] = examples.zip_with(pl.Series(np.asarray(found.any(axis=0))), known)
        if (either_way := cells.str.contains(READS_EITHER_WAY).arg_true()).len():
            row, column = divmod(either_way[0], width)
            self._doubtful = self._doubtful or (int(rows.lines[row]), column, cells[either_way[0]])
        judged = pl.concat([*self._examples.values(), cells])
        if self._doubtful and choose_decimal(judged, width, self._separator, japanese=False) is None:
            line, column, value = self._doubtful
            place, name = self._grid.place(line), self._grid.layout.names[self._columns[column]]
            raise InputError(
                say("files.either_way", place=place, column=name, value=value, hint=""), decimal_remedies()
            )
