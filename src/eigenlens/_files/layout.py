"""Where the table lies among a file's rows, what its columns are called, and what they hold."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from eigenlens._errors import InputError
from eigenlens._files.headings import Headings, find_headings, with_names, without_names
from eigenlens._files.identifiers import UNNAMED, are_whole, distinct, find_identifiers
from eigenlens._files.numerals import BLANK, NUMBER, WORD, classify
from eigenlens._files.options import Options
from eigenlens._files.remarks import table_end
from eigenlens._files.rows import Integers, Mask, Rows
from eigenlens._files.sample import Sample
from eigenlens._text import say

_MOST_CELLS = 2_000_000
_MOST_FOOTNOTES = 500
_ROWS_FOR_LABELS = 2000


class NoTableError(InputError):
    """There are no rows of numbers. A workbook may have them on another sheet."""


@dataclass(frozen=True)
class Layout:
    width: int
    """How many cells every row of the table has."""
    positions: Integers
    """Where the columns are among those cells. The other cells are empty."""
    names: list[str]
    numeric: Mask
    whole: Mask
    undecided: Mask
    """Columns with neither a number nor a word in the sample."""
    label: int | None
    set_aside: tuple[int, ...]
    header_line: int | None
    first_line: int
    n_skipped: int
    """Titles and further header rows."""

    def without_footnotes(self, rows: Rows, options: Options) -> Rows:
        """``rows``, which are the last of the file, up to the end of the table."""
        numeric = np.zeros(self.width, bool)
        numeric[self.positions] = self.numeric
        return _without_footnotes(rows, numeric, options)


def find_layout(rows: Rows, options: Options, where: str, *, complete: bool) -> Layout:
    """The layout of ``rows``, which are all of a file's filled rows if ``complete``, else the first."""
    if options.header:
        rows = _from_header(rows, options.header, where)
    width = _usual_width(rows, options, where)
    most = max(20, _MOST_CELLS // width)
    sample = Sample(rows[:most], width, options.na_values)
    if not sample.numeric.any():
        raise _no_table(rows, where)
    headings = _headings(sample, options.header)
    first = headings.first_row
    body = _without_footnotes(rows[first:], sample.numeric, options) if complete else rows[first:]
    end = min(first + len(body), most)
    if end <= first:
        raise _no_table(rows, where)
    kinds, values = sample.kinds[first:end], sample.values[first:end]
    given = _given_names(sample, headings, slice(first, end), where)
    keep = (kinds != BLANK).any(axis=0) | np.array([bool(name) for name in given])
    if (headings.names is None and len(body) > end - first) or (headings.names is None and not complete):
        keep[np.argmax(keep) : width - 1] = True
    positions = np.flatnonzero(keep)
    numeric = sample.mostly_numbers(slice(first, end))[keep]
    if not numeric.any():
        raise _no_table(rows, where)
    names = [given[position] for position in positions]
    unnamed_first = headings.names is not None and not names[0]
    names = distinct([UNNAMED, *names[1:]] if unnamed_first and UNNAMED not in names else names)

    def first_cells(column: int) -> tuple[list[str], NDArray[np.float64]]:
        numbers = values[:_ROWS_FOR_LABELS, positions[column]]
        return body[:_ROWS_FOR_LABELS].columns([positions[column]]).to_list(), numbers[~np.isnan(numbers)]

    label, set_aside = find_identifiers(names, numeric.tolist(), first_cells, unnamed_first=unnamed_first)
    return Layout(
        width=width,
        positions=positions,
        names=names,
        numeric=numeric,
        whole=((values == np.round(values)) | np.isnan(values)).all(axis=0)[keep],
        undecided=~np.isin(kinds, (NUMBER, WORD)).any(axis=0)[keep],
        label=label,
        set_aside=set_aside,
        header_line=None if headings.names is None else int(rows.lines[headings.names]),
        first_line=int(rows.lines[first]),
        n_skipped=first - (headings.names is not None),
    )


def _from_header(rows: Rows, line: int, where: str) -> Rows:
    if line not in rows.lines.tolist():
        raise InputError(say("files.no_such_header", where=where, line=line))
    return rows[rows.lines >= line]


def _usual_width(rows: Rows, options: Options, where: str) -> int:
    """The length of the rows that hold the most numbers."""
    first = rows[: max(20, int(np.searchsorted(rows.starts, _MOST_CELLS // 20)))]
    if len(first):
        cells = first.cells.head(int(first.starts[-1] + first.counts[-1]))
        numbers = first.total(classify(cells, options.na_values)[0] == NUMBER)
        if numbers.any():
            return int(np.bincount(first.counts, weights=np.sqrt(numbers)).argmax())
    raise _no_table(rows, where)


def _no_table(rows: Rows, where: str) -> InputError:
    if rows.open_quote.any():
        return InputError(say("files.open_quote", where=where, line=rows.lines[rows.open_quote.argmax()]))
    return NoTableError(say("files.no_table" if len(rows) else "files.empty", where=where))


def _headings(sample: Sample, header: int | None) -> Headings:
    if header is None:
        return find_headings(sample)
    return with_names(sample, 0, []) if header else without_names(sample, int(np.argmax(sample.solid)))


def _without_footnotes(rows: Rows, numeric: Mask, options: Options) -> Rows:
    start = max(0, len(rows) - min(_MOST_FOOTNOTES, max(20, _MOST_CELLS // len(numeric))))
    return rows[: start + table_end(Sample(rows[start:], len(numeric), options.na_values, numeric))]


def _given_names(sample: Sample, headings: Headings, body: slice, where: str) -> list[str]:
    """A name or ``""`` for every cell of a row."""
    if headings.names is None:
        return [""] * sample.width
    if sample.rows.open_quote[headings.names]:
        raise InputError(say("files.open_quote", where=where, line=sample.rows.lines[headings.names]))
    names = _aligned(sample, headings.names, body, where)
    used = (sample.kinds[body] != BLANK).any(axis=0)
    for row in headings.others:
        cells = _padded(sample.rows.row(row), sample.width)
        names = [
            name or (cell if is_used else "") for name, cell, is_used in zip(names, cells, used, strict=True)
        ]
    if above := [row for row in headings.others if row < headings.names]:
        names = _with_groups(names, _padded(sample.rows.row(above[-1]), sample.width))
    return [" ".join(name.split("\n")) for name in names]


def _padded(cells: list[str], width: int) -> list[str]:
    return (cells + [""] * width)[:width]


def _aligned(sample: Sample, row: int, body: slice, where: str) -> list[str]:
    """The header's cells, one above each column."""
    cells, width = sample.rows.row(row), sample.width
    if cells[0] == "#" and len(cells) == width + 1:
        cells = cells[1:]
    cells[0] = cells[0].removeprefix("# ")
    counts = sample.rows.counts[body]
    if len(cells) == width or (len(cells) not in counts and not any(cells[width:]) and len(cells) > width):
        return cells[:width]
    if len(cells) < width and len(cells) not in counts:
        if (sample.kinds[body, len(cells) :] == BLANK).all():
            return _padded(cells, width)
        labels, numbers = sample.rows[body].columns([0]), sample.values[body, 0]
        if len(cells) == width - 1 and labels.is_unique().all() and are_whole(numbers[~np.isnan(numbers)]):
            return ["", *cells]  # R writes no name above its row names
    odd = int(np.argmax(counts != len(cells)))
    raise ragged(sample.rows[body], odd, len(cells), where)


def _with_groups(names: list[str], groups: list[str]) -> list[str]:
    """Repeated names, told apart by the merged cells above them."""
    repeats, group, result = Counter(names), "", []
    for name, cell in zip(names, groups, strict=True):
        group = cell or group
        result.append(f"{group} {name}" if name and repeats[name] > 1 and group not in ("", name) else name)
    return result if len(set(result)) > len(repeats) else names


def ragged(rows: Rows, row: int, width: int, where: str) -> InputError:
    found, line = rows.counts[row], rows.lines[row]
    if rows.open_quote[row]:
        return InputError(say("files.open_quote", where=where, line=line))
    key = "files.too_many_cells" if found > width else "files.too_few_cells"
    return InputError(say(key, where=where, line=line, found=found, width=width))
