"""Which rows stand above the numbers, and which of them names the columns."""

import re
from dataclasses import dataclass
from enum import IntEnum
from itertools import takewhile

import numpy as np

from eigenlens._read.layout.flags import FLAG_WORD
from eigenlens._read.layout.identifiers import are_whole
from eigenlens._read.layout.orientation import GROUPING, are_categories
from eigenlens._read.layout.preview import Sample
from eigenlens._read.layout.remarks import opens_remark
from eigenlens._read.text.number_parsing import BLANK, NUMBER, WORD, Floats
from eigenlens._read.text.units import UNIT

_MOST_ROWS_ABOVE = 1000
_MOST_HEADER_ROWS = 6
_MOST_ANNOTATIONS = 50
_MOST_CELLS_JUDGED = 200
_CODE = re.compile(r"#?[A-Za-z]{1,3}[-_]?\d[\dA-Za-z_.-]*|[A-Z]+(?:[._][A-Z\d]+)+")
_YEAR = re.compile(r"(?:FY ?|平成|令和|昭和)?(?:\d{4}|\d\d?(?=年)|元)(?:[-/～~]\d+)*(?:年度?)?")
_TYPO = re.compile(r"[-+]?\d[\d.,]*(?:[A-Za-z]?[\d.,]*| [a-z]{1,3}| [A-Z])")
ABOUT_COLUMNS = re.compile(
    r"(?i)\W*(?:units?|einheit|unité|years?|codes?|単位|年度?|年次|調査年|.*コード)\W*"
)
_DATE_HEADING = re.compile(r"(?i)date|年月日?時?|日付")
_DESCRIBING = re.compile(r"(?i)d?types?|data ?types?|format|stat(?:istic)?s?|scale|型|データ型|尺度")
_QUESTION = re.compile(r"(?i)(?:q|item|var|設?問|質問|項目)[ _.-]?\d.*")
_NUMBERED = re.compile(r"(?![XxVv]\d)\D.*\d[A-Za-z]?")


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
    for row in range(min(len(sample.rows), _MOST_ROWS_ABOVE)):
        named = bool(rows) and _is_complete(sample, rows[-1])
        follows = bool(rows) and rows[-1] == row - 1
        adjacent = follows and (not sample.after_gap(row) or is_flag_row(sample, row))
        # After a gap, words may be a better header; numbers only if the one above lacks a cell.
        settled = named and bool(sample.n_numbers[row]) and sample.rows.counts[rows[-1]] == sample.width
        if _is_heading(sample, row, under_names=bool(settled or (named and adjacent))):
            rows = [*rows, row] if adjacent or _share(sample, row, UNIT) > 0.5 else [row]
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
    end = min(len(sample.rows), row + _MOST_HEADER_ROWS)
    while row < end and (_is_heading(sample, row, under_names=True) or _is_aside(sample, row)):
        row += 1
    top = min([names, *known])
    if top and not sample.after_gap(top) and sample.n_words[top - 1] and _fits(sample, top - 1):
        top -= not opens_remark(sample.rows.row(top - 1)[0])  # names of groups, in merged cells
    others = (other for other in range(top, row) if other != names and _fits(sample, other))
    return Headings(row, names, tuple(others))


def without_names(sample: Sample, solid: int) -> Headings:
    """The table starts with the rows that have numbers, up from a row that is plainly one of its own."""
    while solid and (sample.n_numbers[solid - 1] or sample.n_marks[solid - 1]):
        cells = sample.rows.row(solid - 1)
        if opens_remark(cells[0]) or (sample.after_gap(solid) and not sample.solid[solid - 1]):
            break
        solid -= 1
    return Headings(solid)


def is_flag_row(sample: Sample, row: int) -> bool:
    """Whether the row only marks some columns as flags, and leaves naming to another."""
    cells = sample.texts(row)[:_MOST_CELLS_JUDGED]
    others = {cell.casefold() for cell in cells if not FLAG_WORD.fullmatch(cell)}
    n_flags = sum(bool(FLAG_WORD.fullmatch(cell)) for cell in cells)
    return n_flags > 0 and (others <= {"value", "値"} or all(UNIT.fullmatch(cell[:100]) for cell in others))


def category_row(sample: Sample, headings: Headings) -> int | None:
    """A row under the names that sorts the columns into groups, as one does cases rather than variables."""
    if headings.names is None:
        return None
    # Under many lines of categories, one of them may have been taken for the names.
    above = range(headings.names, max(-1, headings.names - _MOST_ANNOTATIONS), -1)
    top = next((row for row in above if len(set(sample.texts(row))) >= max(3, sample.numeric.sum())), None)
    if top is None or _share(sample, top, _QUESTION) > 0.8:
        return None
    names = sample.texts(top)
    for row in range(top + 1, min(headings.first_row + 1, len(sample.rows))):
        cells, label = sample.texts(row), " ".join(sample.texts(row, ~sample.numeric))
        about_columns = ABOUT_COLUMNS.fullmatch(label) or _DESCRIBING.fullmatch(label)
        is_units = max(
            _share(sample, row, UNIT), _share(sample, row, _YEAR)
        ) > 0.5 and not GROUPING.fullmatch(label)
        # Under names such as mass and span, words with no label of their own describe variables.
        is_labelled = bool(label) or _share(sample, top, _NUMBERED) > 0.8
        if (
            is_labelled
            and 4 * len(cells) > 3 * len(names)
            and not (about_columns or is_units or is_flag_row(sample, row))
            and are_categories(label, cells, coded=not sample.n_words[row] or row == headings.first_row)
        ):
            return row
    return None


def _is_heading(sample: Sample, row: int, *, under_names: bool) -> bool:
    numbers, words = sample.n_numbers[row], sample.n_words[row]
    if under_names:
        return _are_codes_or_years(sample, row) if numbers else _is_subheading(sample, row)
    if 2 * (numbers + words + sample.n_marks[row]) <= sample.numeric.sum() - _is_one_short(sample, row):
        return False
    return bool(words > numbers or (numbers and _are_numbers_names(sample, row)))


def _is_subheading(sample: Sample, row: int) -> bool:
    """Units or other names, rather than a first row with words where its numbers should be."""
    above_flags = range(row, min(row + 3, len(sample.rows)))
    if any(is_flag_row(sample, k) for k in takewhile(lambda k: not sample.n_numbers[k], above_flags)):
        return True
    if not sample.n_words[row]:
        is_dashes = set(sample.rows.row(row)) == {"-"}
        return is_dashes or (set(sample.texts(row)) == {"-"} and _is_unlabelled(sample, row))
    if _share(sample, row, _TYPO) > max(0.5, _share(sample, row, _YEAR)):
        return False
    if any(map(_DATE_HEADING.fullmatch, sample.texts(row, ~sample.numeric)[:1])):
        return True
    if _share(sample, row, UNIT) >= 0.5 or _share(sample, row, _YEAR) > 0.5 or _is_unlabelled(sample, row):
        return True
    under_group = (
        row and ((sample.kinds[row] == WORD) & (sample.kinds[row - 1] == BLANK))[sample.numeric].any()
    )
    is_wide = 2 * sample.n_words[row] > max(2, sample.numeric.sum())
    # A word that also stands among the numbers, as "absent" may, is a mark and no name.
    cells = set(sample.texts(row))
    return bool(len(cells) > 1 and (is_wide or under_group) and cells.isdisjoint(_words_below(sample, row)))


def _words_below(sample: Sample, row: int) -> list[str]:
    rows = np.flatnonzero(sample.solid & (sample.n_words > 0))
    return [cell for below in rows[rows > row][:_MOST_CELLS_JUDGED].tolist() for cell in sample.texts(below)]


def _is_aside(sample: Sample, row: int) -> bool:
    cells = [cell for cell in sample.rows.row(row) if cell]
    return not sample.n_numbers[row] and len(cells) == 1 and opens_remark(cells[0])


def _is_first_row(sample: Sample, row: int, *, named: bool, adjacent: bool) -> bool:
    """A full line right under the names belongs to the table, however spoilt its cells are."""
    if sample.solid[row]:
        return named or not _names_follow(sample, row)
    if not (named and adjacent and sample.rows.counts[row] == sample.width):
        return False
    return not (opens_remark(sample.rows.row(row)[0]) or _names_follow(sample, row))


def _is_complete(sample: Sample, row: int) -> bool:
    """Whether the row could name the whole table."""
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
        if offset and len(set(sample.texts(row + offset))) == n_numeric:
            enough = n_passed[-1] >= 2 * n_passed[offset]
            return bool(enough and (n_numeric > 1 or sample.solid[row]))
    return False


def _is_unlabelled(sample: Sample, row: int) -> bool:
    """Whether the row has nothing, or a word such as "unit", where the table's rows have their labels."""
    kinds = sample.kinds[sample.solid]
    labels = ~sample.numeric & (2 * (kinds == WORD).sum(axis=0) > len(kinds))
    if labels[: np.argmax(sample.numeric)].any():
        labels[np.argmax(sample.numeric) :] = False
    cells = sample.texts(row, labels)
    return bool(labels.any()) and all(ABOUT_COLUMNS.fullmatch(cell) or cell == "-" for cell in cells)


def _are_codes_or_years(sample: Sample, row: int) -> bool:
    values, below = _numbers(sample, row)
    if not are_whole(values):
        return False
    if _is_unlabelled(sample, row):
        named = any(ABOUT_COLUMNS.fullmatch(cell) for cell in sample.texts(row, ~sample.numeric))
        return (
            named
            or _are_years(values)
            or _is_run(values)
            or _share(sample, row, re.compile(r"0\d+|\(\d+\)")) > 0.3
        )
    fewest = 3 if sample.texts(row, ~sample.numeric) else 2
    return len(values) >= fewest and _are_years(values) and _foreign(values, below, by_size=True) == 1


def _are_numbers_names(sample: Sample, row: int) -> bool:
    """Years, wavelengths, doses or 0, 1, 2, … as the names of the columns."""
    values, below = _numbers(sample, row)
    under = sample.kinds[row + 1 :][sample.solid[row + 1 :]]
    corner = int(np.argmax((under != BLANK).any(axis=0)))
    empty_corner = sample.kinds[row, corner] == BLANK and (under[:, corner] != BLANK).all()
    if empty_corner and not sample.numeric[corner]:
        return True
    steps = np.diff(values)
    if not ((steps > 0).all() or (steps < 0).all()):
        return _are_years(values) and _foreign(values, below, by_size=True) > 0.5
    if _are_years(values):
        alike = len(below) and np.mean([_are_years(other) for other in below]) > 0.5
        return bool(
            (empty_corner or sample.n_words[row] or len(values) > 1) and (not alike or _is_run(values))
        )
    foreign, length = _foreign(values, below), len(values) + bool(sample.n_words[row])
    if (_is_run(values) or values.tolist() == [0, 1]) and not any(_is_run(other) for other in below[:2]):
        return bool(foreign > 0.5 or length >= 5 or empty_corner)
    return bool((foreign == 1 and length + empty_corner >= 3) or (foreign > 0.5 and length >= 6))


def _numbers(sample: Sample, row: int) -> tuple[Floats, Floats]:
    """The row's numbers, and those under them."""
    columns = np.flatnonzero(sample.numeric & (sample.kinds[row] == NUMBER))[:_MOST_CELLS_JUDGED]
    under = row + 1 + np.flatnonzero(sample.solid[row + 1 :])[:_MOST_CELLS_JUDGED]
    values = np.clip(sample.values[np.ix_(np.append(row, under), columns)], -1e300, 1e300)
    return values[0], values[1:]


def _are_years(values: Floats) -> bool:
    """Also as 202401 or 20240131, where they go up."""
    if not are_whole(values):
        return False
    if ((values >= 1800) & (values <= 2100)).all():
        return True
    months = values // 100 if values.min() > 1e7 else values
    is_date = (months >= 190001) & (months <= 210012) & (months % 100 >= 1) & (months % 100 <= 12)
    return bool(len(values) > 2 and is_date.all() and (np.diff(values) > 0).all())


def _is_run(values: Floats) -> bool:
    steps = np.diff(values)
    return bool(len(values) > 2 and steps[0] != 0 and np.allclose(steps, steps[0], rtol=1e-6, atol=0))


def _foreign(values: Floats, below: Floats, *, by_size: bool = False) -> float:
    """The share of ``values`` that lie far from their columns, or are whole above fractions."""
    if len(below) < 2:
        return 0
    low, high = np.fmin.reduce(below), np.fmax.reduce(below)
    margin = (high - low) * (1 if len(below) > 4 else 10)
    foreign = (values < low - margin) | (values > high + margin)
    if not by_size and are_whole(values):
        foreign |= (below % 1 > 0).mean(axis=0) > 0.5
    return float(foreign.mean())


def _share(sample: Sample, row: int, pattern: re.Pattern[str]) -> float:
    cells = sample.texts(row)[:_MOST_CELLS_JUDGED]
    return sum(bool(pattern.fullmatch(cell[:100])) for cell in cells) / max(1, len(cells))


def cell_kind(cell: str) -> CellKind:
    if UNIT.fullmatch(cell[:100]):
        return CellKind.UNIT
    if cell.isdecimal() or _YEAR.fullmatch(cell[:100]):
        return CellKind.YEAR
    return CellKind.CODE if _CODE.fullmatch(cell) else CellKind.NAME


def _merit(sample: Sample, row: int) -> float:
    """How well the row names the columns: words beat codes, codes beat years, and years beat units."""
    merit, seen = 0.0, set()
    for cell in sample.texts(row)[:_MOST_CELLS_JUDGED]:
        worth = cell_kind(cell)
        merit += worth / 3 if cell in seen else worth
        seen.add(cell)
    merit += 0.5 * bool(sample.texts(row, ~sample.numeric))
    return merit if _is_complete(sample, row) else merit / 2
