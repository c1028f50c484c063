"""Where the table lies among a file's rows, what its columns are called, and what they hold."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from eigenlens._read.layout.group_line import find_group_line
from eigenlens._read.layout.headings import Headings, find_headings, with_names, without_names
from eigenlens._read.layout.identifiers import UNNAMED, distinct, is_id_name
from eigenlens._read.layout.names import column_names
from eigenlens._read.layout.remarks import table_end
from eigenlens._read.layout.sample import Sample, mostly_numbers
from eigenlens._read.layout.stacked import NextTable, next_tables
from eigenlens._read.read_options import ReadOptions
from eigenlens._read.text.cell_rows import CellRows, Integers, Mask
from eigenlens._read.text.lettered import are_marked_numbers, is_eurostat, status_letters, without_status
from eigenlens._read.text.number_parsing import BLANK, NUMBER, WORD, classify, overlong_columns
from eigenlens._read.text.units import find_symbols, find_units, stated_units, without_units
from eigenlens._text import say
from eigenlens._text.arguments import without
from eigenlens._text.errors import InputError
from eigenlens._text.remedies import remedy

_MOST_CELLS = 2_000_000
_ROWS_JUDGED = 200
_MOST_KEYS = 20
_MOST_FOOTNOTES = 500
_MOST_TEXTS_JUDGED = 500


class NoTableError(InputError):
    """There are no rows of numbers. A workbook may have them on another sheet."""


class TriangleError(InputError):
    """The numbers are one triangle of a symmetric matrix, whose lines have a layout of their own."""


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
    keys: tuple[int, ...]
    """Those of the first columns that tell the rows apart by a name or a count."""
    header_line: int | None
    header_cells: list[str]
    first_line: int
    symbols: dict[int, str]
    """By position, the numbers' currency or percent sign."""
    stated_units: dict[int, str]
    """By position, the unit in a header row under the names."""
    overlong: tuple[int, ...]
    lettered: tuple[int, ...]
    """Columns of text that seem to be numbers with marks."""
    index: tuple[int, ...]
    unnamed: tuple[int, ...]
    na_values: tuple[str, ...]
    units: dict[int, str] = field(default_factory=dict)
    """By position, the unit that is typed after the numbers, such as kg."""
    status_letters: tuple[str, ...] | None = None
    """In a file from Eurostat, those that the sample has after its numbers."""
    next_table: NextTable | None = None
    grouping: tuple[str, int] | None = None

    def body(self, rows: CellRows, *, last: bool) -> CellRows:
        """Those of ``rows`` that belong to the table. Only the ``last`` of a file can have footnotes."""
        rows = self._within(rows)
        numeric = np.zeros(self.width, bool)
        numeric[self.positions] = self.numeric
        return rows[: _end_of_table(self.bare(rows), numeric, self.na_values)] if last else rows

    def bare(self, rows: CellRows) -> CellRows:
        """``rows`` without the units and status letters after their numbers."""
        return without_units(rows if self.status_letters is None else without_status(rows), self.units)

    def with_empty_rows(self, body: CellRows, everything: CellRows) -> CellRows:
        """``body`` with the lines of bare separators among it, if rows are known only by their places."""
        if self.keys or self.width < 2 or len(body) in (0, len(everything)):
            return body
        is_empty = (everything.counts == self.width) & (everything.n_filled() == 0)
        is_inside = (everything.lines > self.first_line) & (everything.lines < body.lines[-1])
        return everything[(is_empty & is_inside) | np.isin(everything.lines, body.lines)]

    def n_footnotes(self, rows: CellRows, body: CellRows) -> int:
        return len(self._within(rows)) - len(body)

    def _within(self, rows: CellRows) -> CellRows:
        end = self.next_table.start if self.next_table else np.inf
        return rows[(rows.lines >= self.first_line) & (rows.lines < end)]


def find_layout(
    rows: CellRows, options: ReadOptions, where: str, *, complete: bool, labelled: bool = False
) -> Layout:
    """The layout of ``rows``, which are all of a file's filled rows if ``complete``, else the first.

    ``labelled`` says that the first column names the rows.
    """
    if not (len(rows) or complete):
        raise NoTableError(say("files.no_table", where=where))
    if options.header:
        if options.header not in rows.lines.tolist():
            raise no_such_header(where, options.header)
        rows = rows[rows.lines >= options.header]
    letters = tuple(status_letters(rows)) if is_eurostat(rows) else None
    rows = rows if letters is None else without_status(rows)
    below = [] if options.transpose else next_tables(rows, rows.row(0) if options.header else ())
    if below and not (options.header or _is_table(rows, below[0], options, where)):
        with suppress(InputError):
            first_line = _layout_of_numbers(rows, options, where, complete=complete).first_line
            below = [table for table in below if table.start > first_line]
    upper = rows[rows.lines < below[0].start] if below else rows
    if below and not options.header:
        raise below[0].refusal(where, _header_line(upper, options, where))
    layout = _layout(upper, options, where, complete=complete or bool(below), labelled=labelled)
    # A second table whose names are numbers shows only when those of the first are known.
    if not (options.header or options.transpose) and any(cell[:1].isdigit() for cell in layout.header_cells):
        for table in next_tables(rows[rows.lines >= (layout.header_line or 0)], layout.header_cells):
            raise table.refusal(where, layout.header_line)
    return replace(layout, status_letters=letters, next_table=next(iter(below), None))


def _header_line(rows: CellRows, options: ReadOptions, where: str) -> int | None:
    with suppress(InputError):
        return _layout(rows, options, where, complete=True).header_line
    return None


def _is_table(rows: CellRows, lower: NextTable, options: ReadOptions, where: str) -> bool:
    """Whether what stands above the ``lower`` table is one too, rather than an instrument's settings."""
    upper = rows[rows.lines < lower.start]
    try:
        layout = _layout_of_numbers(upper, options, where, complete=True)
    except InputError:
        return False
    n_rows, n_numeric = int((upper.lines >= layout.first_line).sum()), int(layout.numeric.sum())
    is_small = n_rows < 5 and 10 * n_rows < len(rows) - len(upper)
    is_repeated = layout.header_cells == rows.row(int(np.searchsorted(rows.lines, lower.header)))
    return is_repeated or (n_rows >= (2 if layout.header_line else 4) and n_numeric > 1 and not is_small)


def _layout(
    rows: CellRows, options: ReadOptions, where: str, *, complete: bool, labelled: bool = False
) -> Layout:
    """By the rows of numbers if there are any, and else by the rows of words."""
    try:
        return _layout_of_numbers(rows, options, where, complete=complete, labelled=labelled)
    except NoTableError as error:
        if error.args[0].key == "files.mostly_words" and not options.words_expected:
            raise
        if layout := _layout_of_words(rows, options, where):
            return layout
        raise


def _layout_of_numbers(
    rows: CellRows, options: ReadOptions, where: str, *, complete: bool, labelled: bool = False
) -> Layout:
    units = find_units(rows)
    rows = without_units(rows, units)
    width = usual_width(rows, options, where)
    sample = Sample(rows[: max(20, _MOST_CELLS // width)], width, options.na_values)
    if not sample.solid.any():
        raise _no_table(rows, where)
    if complete and not options.transpose and _is_triangle(sample):
        raise TriangleError(say("files.matrix.triangle", where=where))
    headings = _headings(sample, options.header)
    end = _end_of_table(rows, sample.numeric, options.na_values) if complete else len(rows)
    body = slice(headings.first_row, end)
    if not mostly_numbers(sample.kinds[body]).any():
        if 2 * sample.n_numbers[body].max(initial=0) > width > 3 and not options.transpose:
            message = say("files.mostly_words", where=where, hint=say("files.transpose_hint"))
            raise NoTableError(message, [remedy(say("files.remedy.transpose"), transpose=True)])
        raise _no_table(rows, where)
    is_whole_table = complete and end <= len(sample.rows)
    layout = _described(sample, headings, body, where, is_whole_table=is_whole_table, labelled=labelled)
    grouping = None if options.transpose else find_group_line(sample, headings)
    return replace(layout, units=units, grouping=grouping)


def _layout_of_words(rows: CellRows, options: ReadOptions, where: str) -> Layout | None:
    """The first full row has the names, if most of the rows under it have one length."""
    n_filled = rows.n_filled()
    if len(rows) < 2 or n_filled.max() < (1 if options.words_expected else 2):
        return None
    is_full = n_filled >= max(min(2, n_filled.max()), np.median(n_filled) - 1)
    rows = rows[0 if options.header else int(is_full.argmax()) :]
    lengths = np.bincount(rows.counts[1:], minlength=1)
    if 2 * lengths.max() <= len(rows) - 1 or abs(rows.counts[0] - (width := int(lengths.argmax()))) > 1:
        return None
    sample = Sample(rows[: max(20, _MOST_CELLS // width)], width, options.na_values)
    headings = Headings(0) if options.header == 0 else Headings(1, 0)
    return _described(sample, headings, slice(headings.first_row, None), where, is_whole_table=True)


def _described(
    sample: Sample,
    headings: Headings,
    body: slice,
    where: str,
    *,
    is_whole_table: bool,
    labelled: bool = False,
) -> Layout:
    """What the columns are called and what they hold, once the table has been found."""
    rows, named = sample.rows, headings.names is not None
    given = column_names(sample, headings, body, where)
    kinds, values = sample.kinds[body], sample.values[body]
    keep = np.array([bool(name) for name in given])
    keep |= (kinds != BLANK).any(axis=0)
    if not (named or is_whole_table):
        keep[np.argmax(keep) : -1] = True  # nothing but the rest of the file can tell that these are empty
    positions, numeric = np.flatnonzero(keep), mostly_numbers(kinds)[keep]
    typed = [given[position] for position in positions]
    unnamed_first = named and not typed[0]
    names = distinct([UNNAMED, *typed[1:]] if unnamed_first else typed)

    index = (0,) if unnamed_first or labelled else ()

    def first_cells(column: int) -> list[str]:
        return rows[body][:_ROWS_JUDGED].columns([positions[column]]).to_list()

    def is_key(column: int) -> bool:
        cells = first_cells(column)
        counts = len(cells) > 1 and (np.diff(values[:_ROWS_JUDGED, positions[column]]) == 1).mean() > 2 / 3
        is_distinct = len(set(cells) - {""}) > 2 / 3 * sum(map(bool, cells))
        return column in index or (
            is_distinct and (not numeric[column] or counts or is_id_name(names[column]))
        )

    symbols = find_symbols(rows[body].columns(positions[numeric]), kinds[:, positions[numeric]] == NUMBER)
    texts = np.flatnonzero(~numeric & (kinds == WORD).any(axis=0)[keep])[:_MOST_TEXTS_JUDGED].tolist()
    lettered = [k for k in texts if not is_id_name(names[k]) and are_marked_numbers(first_cells(k))]
    return Layout(
        width=sample.width,
        positions=positions,
        names=names,
        repeats={name: old for name, old in zip(names, typed, strict=True) if old and name != old},
        numeric=numeric,
        whole=np.asarray(((values == np.floor(values)) | np.isnan(values)).all(axis=0))[keep],
        undecided=~np.asarray(np.isin(kinds, (NUMBER, WORD)).any(axis=0))[keep],
        keys=tuple(filter(is_key, range(min(len(names), int(np.argmax([*numeric, True])) + 1, _MOST_KEYS)))),
        header_line=None if headings.names is None else int(rows.lines[headings.names]),
        header_cells=[] if headings.names is None else rows.row(headings.names),
        first_line=int(rows.lines[headings.first_row]),
        symbols={int(positions[numeric][k]): symbol for k, symbol in symbols.items()},
        stated_units={k: unit for row in headings.others for k, unit in stated_units(rows.row(row)).items()},
        na_values=sample.na_values,
        overlong=overlong_columns(np.where(numeric, values[:, keep], np.nan), first_cells),
        lettered=tuple(lettered),
        index=index,
        unnamed=tuple(k for k, name in enumerate(typed) if not name),
    )


def no_such_header(where: str, line: int) -> InputError:
    return InputError(say("files.no_such_header", where=where, line=line), [without("header")])


def usual_width(rows: CellRows, options: ReadOptions, where: str) -> int:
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
    return with_names(sample, 0) if header else without_names(sample, int(np.argmax(sample.solid)))


def _end_of_table(rows: CellRows, numeric: Mask, na_values: Sequence[str]) -> int:
    start = max(0, len(rows) - min(_MOST_FOOTNOTES, max(20, _MOST_CELLS // len(numeric))))
    return start + table_end(Sample(rows[start:], len(numeric), na_values, numeric))
