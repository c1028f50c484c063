"""Where one table ends because another starts under it, with a title or after an empty line."""

from typing import NamedTuple

import numpy as np
import polars as pl

from eigenlens._errors import InputError
from eigenlens._files.cell_rows import CellRows
from eigenlens._files.number_parsing import BLANK, NUMBER, WORD, classify
from eigenlens._text import say

_MOST_BETWEEN = 30
_MOST_BREAKS = 200
_YEAR = r"^(?:19|20)\d\d$"


class NextTable(NamedTuple):
    start: int
    """The line after the upper table's last, which is empty or holds a title or a footnote."""
    header: int
    """The line with the lower table's names."""

    def refusal(self, where: str, upper_header: int | None) -> InputError:
        key = "files.stacked" if upper_header else "files.stacked_under_bare"
        return InputError(say(key, where=where, line=self.header, first=upper_header))


def next_tables(rows: CellRows, *, previous_line: int | None = None) -> list[NextTable]:
    """The tables that start among ``rows`` under rows of numbers. ``rows`` has no empty ones.

    ``previous_line`` is where a row of numbers stands just before ``rows``, if they are a later block.
    """
    if not len(rows):
        return []
    is_title = rows.total((rows.cells != "").to_numpy()) == 1
    steps = np.diff(rows.lines, prepend=previous_line or rows.lines[0])
    is_ragged = np.diff(rows.counts, prepend=rows.counts[0]) != 0
    # Where every other line is empty, an empty line means nothing.
    after_gap = steps > (np.median(steps) if len(steps) > 4 else 1)
    breaks = np.flatnonzero(is_title | after_gap | is_ragged)
    if len(breaks) > _MOST_BREAKS:
        words = rows.cells.cast(pl.Float64, strict=False).is_null() & (rows.cells != "")
        is_wordy = rows.total(words.to_numpy()) > 2
        breaks = breaks[is_title[breaks] | is_wordy[breaks]]
    found: list[NextTable] = []
    for row in breaks[:_MOST_BREAKS].tolist():
        if (row < 2 and previous_line is None) or (found and rows.lines[row] <= found[-1].header):
            continue
        header = _next_header(
            rows[max(0, row - 1) : row + _MOST_BETWEEN], min(row, 1), after_gap=after_gap[row]
        )
        if header:
            found.append(NextTable(int(rows.lines[row]), header))
    return found


def _next_header(rows: CellRows, start: int, *, after_gap: bool) -> int | None:
    """The line of names, if the rows from ``start`` have no numbers up to one, and numbers under it."""
    width = min(int(rows.counts.max()), 200)
    if start and (classify(rows[:1].columns(range(width)))[0] != BLANK).sum() < 2:
        return None
    cells = rows[: start + 1].columns(range(width))
    if (classify(cells.tail(width))[0] == NUMBER).sum() > 1 and not cells.tail(width).str.contains(
        _YEAR
    ).any():
        return None  # spares the look at all the rows
    cells = rows.columns(range(width))
    kinds = classify(cells)[0].reshape(-1, width)
    is_number = kinds == NUMBER
    is_year = cells.str.contains(_YEAR).to_numpy().reshape(-1, width)
    is_name = (kinds != BLANK) & (is_year | ~is_number)
    is_data = (is_number.sum(axis=1) > 1) & (is_number & ~is_year).any(axis=1)
    first = start + int(np.argmax(is_data[start:]))
    if first == start or (start and not is_number[0].any()):
        return None
    is_apart = after_gap
    for row in range(start, first):
        names = np.array([*rows.row(row), *[""] * width][:width], object)
        columns = is_number[first]
        if rows.counts[row] == rows.counts[first] - 1 and width > rows.counts[row]:
            columns = np.roll(columns, -1)  # R's header is one cell short
        named = names[columns & is_name[row]]
        is_wordy = ((kinds[row] == WORD) | is_year[row])[columns].any()
        is_apart = is_apart or (row > start and rows.lines[row] > rows.lines[row - 1] + 1)
        if is_wordy and 2 * len(named) > columns.sum() and len(set(named)) > 1:
            return int(rows.lines[row]) if is_apart or row > start else None
    return None
