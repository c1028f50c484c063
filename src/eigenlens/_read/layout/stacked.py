"""Where one table ends because another starts under it, with a title or after an empty line."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from eigenlens._read.layout.headings import are_years
from eigenlens._read.text.cell_rows import CellRows, Mask, header_remedy
from eigenlens._read.text.number_parsing import BLANK, MARK, NUMBER, WORD, classify_row
from eigenlens._text import say
from eigenlens._text.errors import InputError

_MOST_BETWEEN = 30
_MOST_BREAKS = 200


class NextTable(NamedTuple):
    start: int
    """The line after the upper table's last, which is empty or holds a title or a footnote."""
    header: int
    """The line with the lower table's names."""

    def refusal(self, where: str, upper_header: int | None) -> InputError:
        key = "files.stacked" if upper_header else "files.stacked_under_bare"
        offers = [header_remedy(line) for line in (upper_header, self.header) if line]
        return InputError(say(key, where=where, line=self.header, first=upper_header), offers)


def next_tables(
    rows: CellRows, names: Sequence[str] = (), previous_line: int | None = None
) -> list[NextTable]:
    """The tables that start among ``rows`` under rows of numbers. ``rows`` has no empty ones.

    ``names`` is the upper table's header, by which a repeat is known even if it consists of numbers.
    ``previous_line`` is where a row of numbers stands just before ``rows``, if they are a later block.
    """
    if not len(rows) or rows.counts.max() < 2:
        return []
    is_title = rows.n_filled() == 1
    steps = np.diff(rows.lines, prepend=previous_line or rows.lines[0])
    is_ragged = np.diff(rows.counts, prepend=rows.counts[0]) != 0
    # Where every other line is empty, an empty line means nothing.
    after_gap = steps > (np.median(steps) if len(steps) > 4 else 1)
    breaks = np.flatnonzero(is_title | after_gap | is_ragged)
    if len(breaks) > _MOST_BREAKS:
        words = rows.total(rows.cells.str.contains(r"[^\W\d_]").to_numpy())
        breaks = breaks[words[breaks] > np.where(is_title[breaks], 0, np.median(words))]
    found: list[NextTable] = []
    for row in breaks[:_MOST_BREAKS].tolist():
        if row < (0 if previous_line else 2) or (found and rows.lines[row] <= found[-1].header):
            continue
        if row and (
            is_title[row - 1] or not np.isin(classify_row(rows.row(row - 1))[0], (NUMBER, MARK)).any()
        ):
            continue
        if header := _next_header(rows[row : row + _MOST_BETWEEN], names, after_gap=after_gap[row]):
            found.append(NextTable(int(rows.lines[row]), header))
    return found


def _next_header(rows: CellRows, names: Sequence[str], *, after_gap: bool) -> int | None:
    """The line that best names the columns, if ``rows`` start without numbers and then go on with them."""
    above: list[tuple[list[str], Mask]] = []
    for row in range(len(rows)):
        cells = rows.row(row)
        kinds, values = classify_row(cells)
        numbers = values[is_number := kinds == NUMBER]
        if cells == list(names) or (set(np.diff(numbers)) in ({1}, {-1}, {5}, {10}) and are_years(numbers)):
            above.append((cells, kinds != BLANK))
        elif len(numbers) < 2:
            above.append((cells, ((kinds == WORD) | (kinds == MARK)) & (kinds == WORD)[1:].any()))
        else:
            break
    else:
        return None
    best, most = None, is_number.sum() / 2
    for row, (header, is_name) in enumerate(above):
        shift = int(len(header) == len(cells) - 1)  # R's header is one cell short
        named = [
            header[k - shift]
            for k in np.flatnonzero(is_number)
            if shift <= k < len(is_name) + shift and is_name[k - shift]
        ]
        # Without a title, a line of words may also be a row whose numbers are missing.
        is_apart = row > 0 or (after_gap and len(set(named)) == len(named))
        if is_apart and len(set(named)) > 1 and len(named) > most:
            best, most = int(rows.lines[row]), len(named)
    return best
