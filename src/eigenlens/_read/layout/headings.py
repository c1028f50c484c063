"""Which rows stand above the numbers, and which of them names the columns."""

import re
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from eigenlens._engine.matrices import Floats
from eigenlens._read.layout.cell_rows import Mask
from eigenlens._read.layout.identifiers import are_whole
from eigenlens._read.layout.preview import Sample
from eigenlens._read.layout.remarks import opens_remark
from eigenlens._read.text.number_parsing import BLANK, NUMBER, WORD
from eigenlens._read.text.units import UNIT

_MOST_JUDGED = 200
"""Of the cells in a row, and of the rows under it. It only bounds the work."""
_CODE = re.compile(r"#?[A-Za-z]{1,3}[-_]?\d[\dA-Za-z_.-]*|[A-Z]+(?:[._][A-Z\d]+)+")
_NUMBERING = re.compile(r"0\d+|\(\d+\)")
_TYPO = re.compile(r"[-+]?\d[\d.,]*(?:[A-Za-z]?[\d.,]*| [a-z]{1,3}| [A-Z])")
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
    """What a cell of a header holds. The value is its worth as a name."""

    UNIT = 1
    YEAR = 2
    CODE = 3
    NAME = 4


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
    row = 0
    for row in range(len(sample.rows)):
        named = bool(rows) and _is_complete(sample, rows[-1])
        adjacent = rows[-1:] == [row - 1] and (not sample.after_gap(row) or is_flag_row(sample, row))
        # After an empty line, words may be a better header, but numbers under a full one are the table.
        settled = named and sample.n_numbers[row] and sample.rows.counts[rows[-1]] == sample.width
        if _is_subheading(sample, row) if settled or (named and adjacent) else _is_heading(sample, row):
            rows = [*rows, row] if adjacent or share(sample, row, UNIT) > 0.5 else [row]
        elif _is_first_row(sample, row, named=named, adjacent=adjacent):
            break
    if not rows:
        return without_names(sample, row)
    # Of equal rows the upper has the names, unless they are the end of a preamble.
    rows = [row for row in rows if row == rows[0] or not is_flag_row(sample, row)]
    if len(rows) > 3 or (rows[0] and sample.n_numbers[rows[0] - 1] and not sample.after_gap(rows[0])):
        rows = rows[:-4:-1]
    return with_names(sample, max(rows, key=lambda row: _merit(sample, row)), rows)


def with_names(sample: Sample, names: int, known: list[int]) -> Headings:
    """The table starts at the first row under ``names`` that is no further header row."""
    row = max([names, *known]) + 1
    while row + 1 < len(sample.rows) and (_is_subheading(sample, row) or _is_remark(sample, row)):
        row += 1
    top = min([names, *known])
    if top and not sample.after_gap(top) and sample.n_words[top - 1]:
        top -= not opens_remark(sample.rows.row(top - 1)[0])  # names of groups, in merged cells
    others = (other for other in range(top, row) if other != names and _fits(sample, other))
    return Headings(row, names, tuple(others))


def without_names(sample: Sample, solid: int) -> Headings:
    """The table starts with the rows that have numbers or gaps, up from a row that is plainly its own."""
    while solid and sample.n_numbers[solid - 1] + sample.n_marks[solid - 1]:
        is_apart = sample.after_gap(solid) and not sample.solid[solid - 1]
        if opens_remark(sample.rows.row(solid - 1)[0]) or is_apart:
            break
        solid -= 1
    return Headings(solid)


def is_flag_row(sample: Sample, row: int) -> bool:
    """Whether the row only marks some columns as flags, and leaves naming to another."""
    cells = sample.texts(row)[:_MOST_JUDGED]
    others = [cell for cell in cells if not FLAG_WORD.fullmatch(cell)]
    return len(others) < len(cells) and all(c.lower() in ("value", "値") or UNIT.fullmatch(c) for c in others)


def _is_heading(sample: Sample, row: int) -> bool:
    """Whether a row with no names above it fills most columns, with words or with numbers that are names."""
    numbers, words = sample.n_numbers[row], sample.n_words[row]
    if 2 * (numbers + words + sample.n_marks[row]) <= sample.numeric.sum() - _is_one_short(sample, row):
        return False
    return bool(words > numbers or (numbers and _are_numbers_names(sample, row)))


def _is_subheading(sample: Sample, row: int) -> bool:
    """Whether a row under the names holds units, codes or other names, and is not the table's first."""
    if sample.n_numbers[row]:
        return _are_codes_or_years(sample, row)
    cells = set(sample.texts(row))
    if not sample.n_words[row]:
        return set(sample.rows.row(row)) == {"-"} or (cells == {"-"} and _is_unlabelled(sample, row))
    if is_flag_row(sample, row) or share(sample, row, YEAR) > 0.5 or share(sample, row, UNIT) >= 0.5:
        return True
    if share(sample, row, _TYPO) > 0.5:
        return False
    if _is_unlabelled(sample, row) or any(
        map(_DATE_HEADING.fullmatch, sample.texts(row, ~sample.numeric)[:1])
    ):
        return True
    under_group = ((sample.kinds[row] == WORD) & (sample.kinds[row - 1] == BLANK))[sample.numeric].any()
    is_wide = 2 * sample.n_words[row] > max(2, sample.numeric.sum())
    # A word that also stands among the numbers, as "absent" may, is a mark and no name.
    below = np.flatnonzero(sample.solid & (sample.n_words > 0))
    marks = (cell for other in below[below > row][:_MOST_JUDGED].tolist() for cell in sample.texts(other))
    return bool(len(cells) > 1 and (is_wide or under_group) and cells.isdisjoint(marks))


def _is_remark(sample: Sample, row: int) -> bool:
    cells = [cell for cell in sample.rows.row(row) if cell]
    return len(cells) == 1 and opens_remark(cells[0])


def _is_first_row(sample: Sample, row: int, *, named: bool, adjacent: bool) -> bool:
    """A full line right under the names belongs to the table, however spoilt its cells are."""
    if sample.solid[row]:
        return named or not _names_follow(sample, row)
    is_full = sample.rows.counts[row] == sample.width
    return bool(named and adjacent and is_full and not _names_follow(sample, row))


def _is_complete(sample: Sample, row: int) -> bool:
    """Whether the row could name the whole table: it lacks at most the corner or a quarter of the names."""
    cells = sample.rows.row(row)
    is_remark = opens_remark(cells[0]) and not cells[0].startswith("#")
    n_blank = (sample.kinds[row, sample.numeric] == BLANK).sum() - _is_one_short(sample, row)
    return bool(
        _fits(sample, row) and n_blank <= max(not cells[0], sample.numeric.sum() // 4) and not is_remark
    )


def _is_one_short(sample: Sample, row: int) -> bool:
    return bool(sample.rows.counts[row] == sample.width - 1 > 1)


def _fits(sample: Sample, row: int) -> bool:
    return bool(abs(sample.rows.counts[row] - sample.width) <= 1)


def _names_follow(sample: Sample, row: int) -> bool:
    """Whether this row is part of a preamble: a row of distinct words comes before most rows of numbers."""
    n_numeric = sample.numeric.sum()
    n_passed = np.cumsum(sample.solid[row:])
    # A name such as x is also a mark for a gap.
    is_wordy = (sample.n_words[row:] > 0) & (
        sample.n_words[row:] + np.minimum(sample.n_marks[row:], 1) == n_numeric
    )
    for offset in np.flatnonzero(is_wordy & (n_passed <= 3)).tolist():
        if len(set(sample.texts(row + offset))) == n_numeric:
            enough = n_passed[-1] >= 2 * n_passed[offset]
            return bool(enough and (n_numeric > 1 or sample.solid[row]))
    return False


def _is_unlabelled(sample: Sample, row: int) -> bool:
    """Whether the row has nothing, or a word such as "unit", where the table's rows have their labels."""
    kinds = sample.kinds[sample.solid]
    labels = ~sample.numeric & (2 * (kinds == WORD).sum(axis=0) > len(kinds))
    if labels[: np.argmax(sample.numeric)].any():
        labels[np.argmax(sample.numeric) :] = False
    return bool(labels.any()) and all(map(ABOUT_COLUMNS.fullmatch, sample.texts(row, labels)))


def _are_codes_or_years(sample: Sample, row: int) -> bool:
    values, below = _numbers(sample, row)
    if not are_whole(values):
        return False
    labels = sample.texts(row, ~sample.numeric)
    if _is_unlabelled(sample, row):
        is_numbered = _is_run(values) or share(sample, row, _NUMBERING) > 0.5
        return any(map(ABOUT_COLUMNS.fullmatch, labels)) or is_numbered or are_years(values)
    return len(values) > 1 + bool(labels) and are_years(values) and all(_lie_outside(values, below))


def _are_numbers_names(sample: Sample, row: int) -> bool:
    """Years, wavelengths, doses or 0, 1, 2, … as the names of the columns."""
    values, below = _numbers(sample, row)
    under = sample.kinds[row + 1 :][sample.solid[row + 1 :]]
    corner = int(np.argmax((under != BLANK).any(axis=0)))
    empty_corner = sample.kinds[row, corner] == BLANK and (under[:, corner] != BLANK).all()
    if empty_corner and not sample.numeric[corner]:
        return True
    steps, is_foreign = np.diff(values), _lie_outside(values, below)
    is_ordered = (steps > 0).all() or (steps < 0).all()
    # A word or an empty corner beside the numbers is a sign of a header, worth as much as one more number.
    length = len(values) + bool(sample.n_words[row] or empty_corner)
    if are_years(values):
        over_years = 2 * sum(map(are_years, below)) > len(below)
        return length > 1 and bool(_is_run(values) or (not over_years and (is_ordered or is_foreign.all())))
    if are_whole(values) and len(below) > 1:
        is_foreign |= 2 * (below % 1 > 0).sum(axis=0) > len(below)
    if (_is_run(values) or values.tolist() == [0, 1]) and not any(map(_is_run, below[:1])):
        return bool(is_foreign.mean() > 0.5 or length >= 5 or empty_corner)
    return bool(is_ordered and is_foreign.sum() >= min(len(values), max(4, len(values) / 2)) and length >= 3)


def _numbers(sample: Sample, row: int) -> tuple[Floats, Floats]:
    """The row's numbers, and those under them, held to a size at which their differences are finite."""
    columns = np.flatnonzero(sample.numeric & (sample.kinds[row] == NUMBER))[:_MOST_JUDGED]
    under = row + 1 + np.flatnonzero(sample.solid[row + 1 :])[:_MOST_JUDGED]
    values = np.clip(sample.values[np.ix_(np.append(row, under), columns)], -1e300, 1e300)
    return values[0], values[1:]


def are_years(values: Floats) -> bool:
    """Also months and days, such as 202401 or 20240131, where three or more go up."""
    texts = [f"{value:.15g}" for value in values]
    is_rising = len(values) > 2 and (np.diff(values) > 0).all()
    pattern = r"(?:18|19|20)\d\d|2100" + r"|(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:[0-3]\d)?" * bool(is_rising)
    return all(re.fullmatch(pattern, text) for text in texts)


def _is_run(values: Floats) -> bool:
    steps = np.diff(values)
    return bool(len(values) > 2 and steps[0] != 0 and np.allclose(steps, steps[0], atol=0))


def _lie_outside(values: Floats, below: Floats) -> Mask:
    """Which values lie outside their columns by more than the range, or by ten times that of a few rows."""
    if len(below) < 2:
        return np.zeros(len(values), bool)
    low, high = np.fmin.reduce(below), np.fmax.reduce(below)
    margin = (high - low) * (1 if len(below) > 4 else 10)
    return np.asarray((values < low - margin) | (values > high + margin))


def share(sample: Sample, row: int, pattern: re.Pattern[str]) -> float:
    """The share of the row's cells above numbers that match ``pattern``."""
    cells = sample.texts(row)[:_MOST_JUDGED]
    return sum(bool(pattern.fullmatch(cell[:_MOST_JUDGED])) for cell in cells) / max(1, len(cells))


def cell_kind(cell: str) -> CellKind:
    if UNIT.fullmatch(cell := cell[:_MOST_JUDGED]):
        return CellKind.UNIT
    if cell.isdecimal() or YEAR.fullmatch(cell):
        return CellKind.YEAR
    return CellKind.CODE if _CODE.fullmatch(cell) else CellKind.NAME


def _merit(sample: Sample, row: int) -> tuple[float, bool]:
    """How well the row names the columns: words beat codes, codes beat years, and years beat units.

    A repeated cell is worth a third, and a row with gaps half. A name above the labels decides a tie.
    """
    cells = sample.texts(row)[:_MOST_JUDGED]
    worth = sum(map(cell_kind, cells)) + 2 * sum(map(cell_kind, set(cells)))
    return worth * (1 + _is_complete(sample, row)), bool(sample.texts(row, ~sample.numeric))
