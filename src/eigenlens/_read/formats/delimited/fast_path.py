"""Blocks of plain CSV, parsed by Polars straight to numbers.

Polars passes over some faults in silence, so its answer is taken only when it is proved right. Any other
block is split cell by cell, which is slower and can name the line.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl

from eigenlens._engine.matrices import Floats
from eigenlens._read.layout.grid import Grid, as_typed
from eigenlens._read.read_options import SPACES
from eigenlens._read.tabular import Batch
from eigenlens._read.text.decoding import Block, count, follows
from eigenlens._read.text.number_parsing import Style
from eigenlens._read.text.units import in_other_unit

# Beyond this, Polars spends longer on each column of a block than on its cells.
_MOST_COLUMNS = 5000


def usual_mark(cells: pl.Series, style: Style) -> str | None:
    """The commonest mark for a missing value, which Polars can then be told of."""
    odd = cells.filter(cells.cast(pl.Float64, strict=False).is_null() & (cells != ""))
    values, refused = style.parse(odd)
    marks = odd.filter(np.isnan(values) & ~refused)
    return str(marks.mode().sort()[0]) if len(marks) else None


class FastPath:
    def __init__(
        self, grid: Grid, separator: str, mark: str | None, numbers: Sequence[int], texts: Sequence[int]
    ) -> None:
        layout = grid.layout
        self._style, self._separator = grid.style, separator
        self._numbers, self._texts = ([str(layout.positions[c]) for c in part] for part in (numbers, texts))
        self._units = grid.units(numbers)
        # Only its text shows that a number lacks the percent sign of the others.
        untyped = {*self._texts, *map(str, layout.symbols)}
        self._outside = [str(p) for p in np.setdiff1d(np.arange(layout.width), layout.positions)]
        is_bare = not layout.units and layout.status_letters is None
        self._usable = len(separator.encode()) == 1 and layout.width <= _MOST_COLUMNS and is_bare
        self._as_text: dict[str, type[pl.DataType]] = {str(p): pl.String for p in range(layout.width)}
        self._typed = self._as_text | {name: pl.Float64 for name in self._numbers if name not in untyped}
        self._marks = {name: mark for name, kind in self._typed.items() if mark and kind is pl.Float64}

    def read(self, block: Block) -> Batch | None:
        """The block's rows, or ``None`` if it needs a closer look."""
        quote = '"' if b'"' in block.text else None
        if not self._usable or not self._is_plain(block.text, quote):
            return None
        frame = self._parsed(block.text, quote, typed=True) if self._may_type(block.text) else None
        if frame is None:
            frame = self._parsed(block.text, quote, typed=False)
        # An open quote joins lines, and a block that starts like a zlib stream (x^) comes back empty.
        if frame is None or frame.height != block.n_lines or not self._is_rectangle(frame, block.text):
            return None
        numbers = self._values(frame)
        if numbers is None or _may_have_empty_row(frame, numbers):
            return None
        return Batch(numbers, [as_typed(frame[name].fill_null("").str.strip_chars()) for name in self._texts])

    def _is_plain(self, text: bytes, quote: str | None) -> bool:
        """Whether Polars would take the quotes and the spaces as ``split`` does."""
        if self._separator == SPACES and (b"\t" in text or text[:1] == b" " or follows(text, " ", " \n")):
            return False
        return not quote or not (
            count(text, '"') % 2 or follows(text, '"', "= ".replace(self._separator, ""))
        )

    def _may_type(self, text: bytes) -> bool:
        """Polars reads 1.250 as 1.25 whatever the decimal mark."""
        return self._style.decimal == "." or b"." not in text

    def _parsed(self, text: bytes, quote: str | None, *, typed: bool) -> pl.DataFrame | None:
        try:
            return pl.read_csv(
                text,
                has_header=False,
                separator=self._separator,
                quote_char=quote,
                schema=self._typed if typed else self._as_text,
                null_values=self._marks if typed and self._marks else None,
                decimal_comma=self._style.decimal == "," and self._separator != ",",
            )
        except (pl.exceptions.PolarsError, OSError):
            return None

    def _is_rectangle(self, frame: pl.DataFrame, text: bytes) -> bool:
        """Whether every line has all its cells. Polars refuses a long line, but pads a short one."""
        if any(frame[name].null_count() < frame.height for name in self._outside):
            return False
        if not frame.to_series(-1).null_count():
            return True
        if self._separator == SPACES and follows(text, "\n", " "):
            return False
        separators = count(text, self._separator)
        if b'"' in text:
            for column in frame.get_columns():
                if column.dtype == pl.String:
                    separators -= int(column.str.count_matches(self._separator, literal=True).sum())
        return separators == frame.height * (frame.width - 1)

    def _values(self, frame: pl.DataFrame) -> Floats | None:
        if not self._numbers:
            return np.empty((frame.height, 0))
        by_name = dict(zip(self._as_text, frame.get_columns(), strict=True))
        columns = [by_name[name] for name in self._numbers]
        if as_text := [k for k, column in enumerate(columns) if column.dtype == pl.String]:
            cells = pl.concat(columns[k] for k in as_text).fill_null("").str.strip_chars()
            parsed, refused = self._style.parse(cells)
            parsed = parsed.reshape(len(as_text), -1)
            if refused.any() or in_other_unit(cells, parsed, self._units[as_text, None]).any():
                return None
            for k, values in zip(as_text, parsed, strict=True):
                columns[k] = pl.Series(values)
        values = pl.concat(columns, rechunk=True).to_numpy().reshape(len(columns), -1)
        return self._style.without_codes(values).T


def _may_have_empty_row(frame: pl.DataFrame, numbers: Floats) -> bool:
    """Whether a line without a cell counts as a row depends on its neighbours."""
    rows = np.flatnonzero(np.isnan(numbers[:, :1]).all(axis=1))
    rows = rows[np.isnan(numbers[rows]).all(axis=1)]
    for column in frame.get_columns():
        if not len(rows):
            break
        cells = column.gather(rows).cast(pl.String)
        rows = rows[~cells.str.contains(r"[^\W_]").fill_null(value=False).to_numpy()]
    return bool(len(rows))
