"""Which rows stand above the numbers, and which of them names the columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from itertools import pairwise
from string import ascii_uppercase
from typing import Any

import numpy as np

from eigenlens._engine.matrices import Floats
from eigenlens._read.layout.identifiers import are_whole
from eigenlens._read.layout.remarks import opens_remark
from eigenlens._read.layout.sample import Sample
from eigenlens._read.text.cell_rows import Integers, Mask
from eigenlens._read.text.number_parsing import BLANK, NUMBER, WORD
from eigenlens._read.text.units import UNIT
from eigenlens._text.numbers import exact

_CELLS_JUDGED = 200
"""Patterns are matched against so many of a row's cells, since a row may have millions."""
_MOST_HEADER_ROWS = 3
_CODE = re.compile(r"#?[A-Za-z]{1,3}[-_]?\d[\dA-Za-z_.-]*|[A-Z]+(?:[._][A-Z\d]+)+")
_NUMBERING = re.compile(r"0\d+|\(\d+\)")
_TYPO = re.compile(r"[-+]?\d[\d.,]*(?:[A-Za-z][\d.,]*| [a-z]{1,3}| [A-Z])?")
_AMOUNT = re.compile(
    rf"(?:100+|1(?:,000)+|'000) ?[^\W\d].*|\d*[百千万億兆]+(?:{UNIT.pattern})|[×x]?10\^.+"
    r"|[$€£¥￥].{1,8}|/\d+|[nN] ?= ?\d+"
)
"""A scaled unit or a size, such as 1000 t, $m or n=12. Unlike a bare unit, it could be a spoilt value."""
_SETTING = re.compile(
    r"(?i)class|school|teacher|course|term|date|author|operator|analyst|project|instrument|device"
    r"|クラス|学級|学校名?|担任|学期|日付|(?:作成|測定|調査|実施|担当)[者日]|装置"
)
_YEAR_OR_DATE = re.compile(r"(?:18|19|20)\d\d|2100|(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:[0-3]\d)?")
_DATE_HEADING = re.compile(r"(?i)date|年月日?時?|日付")
YEAR = re.compile(r"(?:FY ?|平成|令和|昭和)?(?:\d{4}|\d\d?(?=年)|元)(?:[-/～~]\d+)*(?:年度?)?")
ABOUT_COLUMNS = re.compile(
    r"(?i)-|\W*(?:units?|einheit|unité|years?|codes?|単位|年度?|年次|調査年|.*コード)\W*"
)
"""The label of a header row that is not the row of names."""
FLAG_WORD = re.compile(
    r"(?i)品質情報|均質番号|現象なし情報|品質|(?:品質)?フラグ|(?:qc|qa|quality)[ _.-]?(?:flags?|code)"
    r"|qc|qf|qa|qartod|flags?|flg|quality|status|attributes"
)
"""A cell of a header row that says that its column holds the quality of the measurement before it."""


class CellKind(IntEnum):
    """What a cell of a header holds, from the worst name for a column to the best."""

    UNIT = auto()
    YEAR = auto()
    CODE = auto()
    NAME = auto()


@dataclass(frozen=True)
class Headings:
    """Positions in the sample."""

    first_row: int
    names: int | None = None
    others: tuple[int, ...] = ()
    """Further header rows: groups, codes, years, units."""


def find_headings(sample: Sample) -> Headings:
    """Walk down to the first row of the table, and take the best of the header rows just above it."""
    rows: list[int] = []
    for row in range(len(sample.rows)):
        named = bool(rows) and _is_complete(sample, rows[-1])
        # The Japan Meteorological Agency leaves an empty row between the names and the flags.
        adjacent = row - 1 in rows and (not sample.after_gap(row) or is_flag_row(sample, row))
        # Numbers under a full header are the table, even after an empty line.
        goes_on = named and (adjacent or sample.is_full(rows[-1]))
        if _is_subheading(sample, row) if goes_on else _is_heading(sample, row):
            rows = [*rows, row] if adjacent or mostly(sample, row, UNIT) else [row]
        elif sample.solid[row]:
            if named or not _names_follow(sample, row):
                break
        elif named and adjacent and sample.is_full(row) and not _names_follow(sample, row):
            break  # a full line under the names belongs to the table, however spoilt its cells are
    if not rows:
        return without_names(sample, row)
    top, *others = rows
    rows = [top, *(row for row in others if not is_flag_row(sample, row))]
    # Of equal rows the upper has the names, unless they are the end of an instrument's settings.
    if len(rows) > _MOST_HEADER_ROWS or (sample.follows_a_row(top) and sample.n_numbers[top - 1]):
        rows = list(reversed(rows))[:_MOST_HEADER_ROWS]
    beaten = {_beaten(sample, *pair) for pair in pairwise(sorted(rows))}
    names = max((row for row in rows if row not in beaten), key=lambda row: _merit(sample, row))
    return with_names(sample, names, rows)


def with_names(sample: Sample, names: int, known: Sequence[int] = ()) -> Headings:
    """The table starts at the first row under ``names`` and the ``known`` header rows that is none itself."""
    top, row = min([names, *known]), max([names, *known]) + 1
    while row < len(sample.rows) and _is_subheading(sample, row):
        row += 1
    if sample.follows_a_row(top) and sample.n_words[top - 1] and not _is_remark(sample, top - 1):
        top -= 1  # it may name groups of columns, in merged cells
    return Headings(row, names, tuple(k for k in range(top, row) if k != names and _fits(sample, k)))


def without_names(sample: Sample, row: int) -> Headings:
    """The table starts with the rows of numbers or gaps that lead down to ``row``, which is its own."""
    for above in reversed(range(row)):
        has_values = sample.n_numbers[above] or sample.n_marks[above]
        if not has_values or sample.after_gap(row) or _is_remark(sample, above):
            break
        row = above
    return Headings(row)


def is_flag_row(sample: Sample, row: int) -> bool:
    """Whether the row only marks some columns as flags, and leaves naming to another."""
    cells = _judged(sample, row)
    others = [cell for cell in cells if not FLAG_WORD.fullmatch(cell)]
    return len(others) < len(cells) and all(c.lower() in ("value", "値") or UNIT.fullmatch(c) for c in others)


def _is_heading(sample: Sample, row: int) -> bool:
    """Whether a row with no names above it fills most columns, with words or with numbers that are names."""
    numbers, words = sample.n_numbers[row], sample.n_words[row]
    if not _is_most(numbers + words + sample.n_marks[row], sample.numeric.sum() - _is_one_short(sample, row)):
        return False
    return bool(words > numbers or (numbers and _are_numbers_names(sample, row)))


def _is_subheading(sample: Sample, row: int) -> bool:
    """Whether a row under the names holds units, codes or other names, and is not the table's first."""
    if sample.n_numbers[row]:
        return _are_codes_or_years(sample, row)
    if not sample.n_words[row]:
        return set(filter(None, sample.rows.row(row))) == {"-"}  # a row of units, where no column has one
    if is_flag_row(sample, row) or mostly(sample, row, YEAR) or mostly(sample, row, UNIT):
        return True
    if _is_unlabelled(sample, row):
        return True
    if mostly(sample, row, _TYPO):
        return False
    if _DATE_HEADING.fullmatch(sample.first_cell(row)):
        return True
    # What is left are names: of most columns, or of those under one merged cell.
    words = set(sample.texts(row))
    is_wide = _is_most(sample.n_words[row], sample.numeric.sum())
    is_merged = ((sample.kinds[row] == WORD) & (sample.kinds[row - 1] == BLANK))[sample.numeric].any()
    if len(words) == 1 or not (is_wide or is_merged):
        return False
    # A word that also stands among the numbers, as "absent" may, is a mark for a gap.
    below = _solid_below(sample, row)
    cells = sample.rows[below[sample.n_words[below].astype(bool)]].columns(np.flatnonzero(sample.numeric))
    return words.isdisjoint(cells.unique())


def _is_remark(sample: Sample, row: int) -> bool:
    return opens_remark(sample.first_cell(row))


def _is_complete(sample: Sample, row: int) -> bool:
    """Whether the row could name the whole table: it lacks at most the corner or a quarter of the names."""
    corner = sample.first_cell(row)
    if not _fits(sample, row) or (opens_remark(corner) and not corner.startswith("#")):
        return False  # NumPy writes its header as a comment
    n_blank = (sample.kinds[row, sample.numeric] == BLANK).sum() - _is_one_short(sample, row)
    return bool(n_blank <= max(not corner, sample.numeric.sum() // 4))


def _is_one_short(sample: Sample, row: int) -> bool:
    """R writes no name above the row names. A single cell is rather a title."""
    return bool(sample.rows.counts[row] == sample.width - 1 > 1)


def _fits(sample: Sample, row: int) -> bool:
    return bool(abs(sample.rows.counts[row] - sample.width) <= 1)


def _names_follow(sample: Sample, row: int) -> bool:
    """Whether the row is a setting: a row of distinct names comes soon, and before most rows of numbers."""
    n_numeric, n_passed = sample.numeric.sum(), np.cumsum(sample.solid[row:])
    # A name such as x is also a mark for a gap.
    n_names = sample.n_words[row:] + (sample.n_marks[row:] * sample.n_words[row:]).astype(bool)
    is_filled = (n_names == n_numeric) | (sample.n_numbers[row:] == n_numeric)
    for offset in np.flatnonzero(is_filled & (n_passed <= _MOST_HEADER_ROWS)).tolist():
        lower = row + offset
        if len(set(sample.texts(lower))) == n_numeric and (n_names[offset] or _is_axis(sample, lower)):
            return not _is_most(n_passed[offset], n_passed.max())
    return False


@np.errstate(all="ignore")
def _is_axis(sample: Sample, row: int) -> bool:
    """Whether the row has years or even steps, all far from the numbers under them."""
    values, below = _numbers(sample, row)
    return len(values) > 1 and (are_years(values) or _is_run(values)) and all(_lie_outside(values, below))


def _is_unlabelled(sample: Sample, row: int) -> bool:
    """Whether the row has nothing, or a word such as "unit", where the table's rows begin with labels."""
    kinds = sample.kinds[sample.solid]
    labels = ~np.logical_or.accumulate(sample.numeric) & _is_most(sum(kinds == WORD), len(kinds))
    return bool(labels.any()) and all(map(ABOUT_COLUMNS.fullmatch, sample.texts(row, labels)))


@np.errstate(all="ignore")
def _are_codes_or_years(sample: Sample, row: int) -> bool:
    values, below = _numbers(sample, row)
    if not are_whole(values):
        return False
    if _is_unlabelled(sample, row):
        is_numbered = _is_run(values) or mostly(sample, row, _NUMBERING)
        is_said = any(map(ABOUT_COLUMNS.fullmatch, sample.texts(row, ~sample.numeric)))
        return is_said or is_numbered or are_years(values)
    return len(values) > 1 and are_years(values) and all(_lie_outside(values, below))


@np.errstate(all="ignore")
def _are_numbers_names(sample: Sample, row: int) -> bool:
    """Years, wavelengths, doses or 0, 1, 2, … as the names of the columns."""
    values, below = _numbers(sample, row)
    is_filled = sample.kinds[_solid_below(sample, row)] != BLANK
    corner = int(np.argmax(is_filled.any(axis=0)))
    empty_corner = sample.kinds[row, corner] == BLANK and is_filled[:, corner].all()
    if empty_corner and not sample.numeric[corner]:
        return True
    steps, is_foreign = np.diff(values), _lie_outside(values, below)
    is_ordered = (steps > 0).all() or (steps < 0).all()
    # A word or an empty corner beside the numbers is a sign of a header, worth as much as one more number.
    length = len(values) + bool(sample.n_words[row] or empty_corner)
    if are_years(values):
        over_years = any(map(are_years, below[:1]))
        return length > 1 and bool(_is_run(values) or (not over_years and (is_ordered or is_foreign.all())))
    if are_whole(values):
        is_foreign |= _is_most((below > np.floor(below)).sum(axis=0), len(below))
    # pandas calls two columns without names 0 and 1.
    if (_is_run(values) or values.tolist() == [0, 1]) and not any(map(_is_run, below[:1])):
        return bool(_is_most(is_foreign.sum(), len(values)) or length >= 5 or empty_corner)
    # Doses such as 1, 2, 5, … 200 may start among the values, so half of a long row will do.
    is_apart = is_foreign.all() or is_foreign.sum() >= max(4, len(values) / 2)
    return bool(is_ordered and is_apart and length >= 3)


def _solid_below(sample: Sample, row: int) -> Integers:
    rows = np.flatnonzero(sample.solid)
    return rows[rows > row]


def _numbers(sample: Sample, row: int) -> tuple[Floats, Floats]:
    """The row's numbers, and those under them."""
    values = sample.values[:, sample.numeric & (sample.kinds[row] == NUMBER)]
    return values[row], values[_solid_below(sample, row)]


def are_years(values: Floats) -> bool:
    """Also months and days, such as 202401 or 20240131."""
    return all(_YEAR_OR_DATE.fullmatch(exact(value)) for value in values)


def _is_run(values: Floats) -> bool:
    """Whether three or more values go in even steps."""
    steps = np.diff(values)
    return bool(len(steps) > 1 and steps.any() and np.allclose(steps, steps.mean(), atol=0))


def _lie_outside(values: Floats, below: Floats) -> Mask:
    """Which values lie outside their columns by more than the range, or by ten times that of a few rows."""
    if len(below) < 2:
        return np.zeros(len(values), bool)
    low, high = np.fmin.reduce(below), np.fmax.reduce(below)
    margin = high - low if len(below) > 4 else 10 * (high - low)
    return np.asarray((values < low - margin) | (values > high + margin))


def _is_most(count: Any, total: Any) -> Any:
    return 2 * count > total


def _judged(sample: Sample, row: int) -> list[str]:
    return sample.texts(row)[:_CELLS_JUDGED]


def mostly(sample: Sample, row: int, pattern: re.Pattern[str]) -> bool:
    """Whether most of the row's cells above numbers match ``pattern``."""
    cells = _judged(sample, row)
    return bool(_is_most(sum(bool(pattern.fullmatch(cell)) for cell in cells), len(cells)))


def cell_kind(cell: str) -> CellKind:
    if UNIT.fullmatch(cell) or _AMOUNT.fullmatch(cell):
        return CellKind.UNIT
    if cell.isdecimal() or YEAR.fullmatch(cell):
        return CellKind.YEAR
    return CellKind.CODE if _CODE.fullmatch(cell) else CellKind.NAME


def _beaten(sample: Sample, upper: int, lower: int) -> int | None:
    """Which of two header rows leaves the naming to the other, whatever its single cells look like."""
    cells = sample.rows.row(upper)[: len(ascii_uppercase)]
    # A sheet's column letters, or settings that alternate with their values.
    n_settings = sum(bool(_SETTING.fullmatch(cell)) for cell in cells[::2])
    is_preamble = cells == [*ascii_uppercase[: len(cells)]] or n_settings > 1
    is_header = _is_labelled(sample, lower) and not mostly(sample, lower, UNIT)
    if is_preamble and (is_header or _has_words_for_all(sample, lower)):
        return upper
    # Names such as K, Mg or CO2 look worse than the unknown units under them.
    if _is_labelled(sample, upper) and _has_words_for_all(sample, upper) and _is_unlabelled(sample, lower):
        return lower
    return None


def _is_labelled(sample: Sample, row: int) -> bool:
    return bool(sample.texts(row, ~sample.numeric)) and not _is_unlabelled(sample, row)


def _has_words_for_all(sample: Sample, row: int) -> bool:
    """Whether each column has a word of its own in the row, and at least half of them read as names."""
    kinds = [*map(cell_kind, _judged(sample, row))]
    is_distinct = len(set(sample.texts(row))) == sample.n_words[row] == sample.numeric.sum()
    return is_distinct and _is_complete(sample, row) and 2 * kinds.count(CellKind.NAME) >= len(kinds)


def _merit(sample: Sample, row: int) -> tuple[float, bool]:
    """How well the row names the columns: words beat codes, codes beat years, and years beat units.

    A repeated cell is worth a third, and a row with gaps half. A name above the labels decides a tie.
    """
    cells = _judged(sample, row)
    worth = sum(map(cell_kind, cells)) + 2 * sum(map(cell_kind, set(cells)))
    return worth if _is_complete(sample, row) else worth / 2, bool(sample.texts(row, ~sample.numeric))
