"""Where the table lies among a file's rows, what its columns are called, and what they hold."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from eigenlens._errors import InputError
from eigenlens._files.cell_rows import CellRows, Integers, Mask
from eigenlens._files.headings import Headings, find_headings, with_names, without_names
from eigenlens._files.identifiers import ROWS_JUDGED, UNNAMED, distinct, find_identifiers
from eigenlens._files.names import column_names
from eigenlens._files.number_parsing import BLANK, NUMBER, WORD, Floats, classify
from eigenlens._files.preview import Sample, mostly_numbers
from eigenlens._files.read_options import Options
from eigenlens._files.remarks import table_end
from eigenlens._files.units import find_units, without_units
from eigenlens._text import say

_MOST_CELLS = 2_000_000
_MOST_FOOTNOTES = 500


class NoTableError(InputError):
    """There are no rows of numbers. A workbook may have them on another sheet."""


@dataclass(frozen=True)
class Layout:
    width: int
    """How many cells every row of the table has."""
    positions: Integers
    """Where the columns are among those cells. The other cells are empty."""
    names: list[str]
    repeats: dict[str, str]
    """The names that were made by numbering a repeated one, each with that one."""
    numeric: Mask
    whole: Mask
    undecided: Mask
    """Columns with neither a number nor a word in the sample."""
    label: int | None
    set_aside: tuple[int, ...]
    header_line: int | None
    first_line: int
    units: dict[int, str]
    """By position, the unit that is typed beside the numbers."""
    na_values: tuple[str, ...]

    def body(self, rows: CellRows, *, last: bool) -> CellRows:
        """Those of ``rows`` that belong to the table. Only the ``last`` of a file can have footnotes."""
        rows = without_units(rows[rows.lines >= self.first_line], self.units)
        numeric = np.zeros(self.width, bool)
        numeric[self.positions] = self.numeric
        return _without_footnotes(rows, numeric, self.na_values) if last else rows

    def n_footnotes(self, rows: CellRows, body: CellRows) -> int:
        return int((rows.lines >= self.first_line).sum()) - len(body)


def find_layout(rows: CellRows, options: Options, where: str, *, complete: bool) -> Layout:
    """The layout of ``rows``, which are all of a file's filled rows if ``complete``, else the first."""
    if not (len(rows) or complete):
        raise NoTableError(say("files.no_table", where=where))
    if options.header:
        rows = _from_header(rows, options.header, where)
    units = find_units(rows)
    rows = without_units(rows, units)
    width = _usual_width(rows, options, where)
    sample = Sample(rows[: max(20, _MOST_CELLS // width)], width, options.na_values)
    if not sample.solid.any():
        raise _no_table(rows, where)
    if complete and _is_triangle(sample):
        raise InputError(say("files.matrix.triangle", where=where))
    headings = _headings(sample, options.header)
    end = len(_without_footnotes(rows, sample.numeric, options.na_values) if complete else rows)
    body = slice(headings.first_row, end)
    if not mostly_numbers(sample.kinds[body]).any():
        raise _no_table(rows, where)
    given = column_names(sample, headings, body, where)
    kinds, values = sample.kinds[body], sample.values[body]
    keep = np.array([bool(name) for name in given])
    keep |= (kinds != BLANK).any(axis=0)
    if headings.names is None and not (complete and end <= len(sample.rows)):
        keep[np.argmax(keep) : -1] = True  # nothing but the rest of the file can tell that these are empty
    positions, numeric = np.flatnonzero(keep), mostly_numbers(kinds)[keep]
    typed = [given[position] for position in positions]
    unnamed_first = headings.names is not None and not typed[0]
    names = distinct([UNNAMED, *typed[1:]] if unnamed_first else typed)

    def first_cells(column: int) -> tuple[list[str], Floats]:
        numbers = values[:ROWS_JUDGED, positions[column]]
        return rows[body][:ROWS_JUDGED].columns([positions[column]]).to_list(), numbers[~np.isnan(numbers)]

    label, set_aside = find_identifiers(names, numeric.tolist(), first_cells, unnamed_first=unnamed_first)
    return Layout(
        width=width,
        positions=positions,
        names=names,
        repeats={name: old for name, old in zip(names, typed, strict=True) if old and name != old},
        numeric=numeric,
        whole=np.asarray(((values == np.floor(values)) | np.isnan(values)).all(axis=0))[keep],
        undecided=~np.asarray(np.isin(kinds, (NUMBER, WORD)).any(axis=0))[keep],
        label=label,
        set_aside=set_aside,
        header_line=None if headings.names is None else int(rows.lines[headings.names]),
        first_line=int(rows.lines[headings.first_row]),
        units=units,
        na_values=options.na_values,
    )


def _from_header(rows: CellRows, line: int, where: str) -> CellRows:
    if line not in rows.lines.tolist():
        raise InputError(say("files.no_such_header", where=where, line=line))
    return rows[rows.lines >= line]


def _usual_width(rows: CellRows, options: Options, where: str) -> int:
    """The length of the rows that hold the most numbers."""
    first = rows[: max(20, int(np.searchsorted(rows.starts, _MOST_CELLS // 20)))]
    if len(first):
        cells = first.cells.head(int(first.starts[-1] + first.counts[-1]))
        numbers = first.total(classify(cells, options.na_values)[0] == NUMBER)
        if numbers.any():
            return int(np.bincount(first.counts, weights=np.sqrt(numbers)).argmax())
    raise _no_table(rows, where)


def _no_table(rows: CellRows, where: str) -> InputError:
    if rows.open_quote.any():
        return rows.misfit(int(rows.open_quote.argmax()), 0, where)
    return NoTableError(say("files.no_table" if len(rows) else "files.empty", where=where))


def _is_triangle(sample: Sample) -> bool:
    """Whether the numbers are one triangle of a symmetric matrix, with a diagonal that outweighs the rest."""
    is_number = sample.kinds == NUMBER
    rows = np.flatnonzero(is_number.any(axis=1))
    counts = is_number[rows].sum(axis=1).tolist()
    if len(rows) > 3 and counts[0] == len(rows) - 1:  # numbers as names
        rows, counts = rows[1:], counts[1:]
    rising = list(range(1, len(rows) + 1))
    if len(rows) < 3 or counts not in (rising, rising[::-1]):
        return False
    lines = [sample.values[row, is_number[row]] for row in rows]
    if counts != rising:
        lines = [line[::-1] for line in reversed(lines)]
    with np.errstate(all="ignore"):
        std = np.sqrt([line[-1] for line in lines])
        return all((np.abs(line) <= 1.01 * std[k] * std[: k + 1]).all() for k, line in enumerate(lines))


def _headings(sample: Sample, header: int | None) -> Headings:
    if header is None:
        return find_headings(sample)
    return with_names(sample, 0, []) if header else without_names(sample, int(np.argmax(sample.solid)))


def _without_footnotes(rows: CellRows, numeric: Mask, na_values: Sequence[str]) -> CellRows:
    start = max(0, len(rows) - min(_MOST_FOOTNOTES, max(20, _MOST_CELLS // len(numeric))))
    return rows[: start + table_end(Sample(rows[start:], len(numeric), na_values, numeric))]
