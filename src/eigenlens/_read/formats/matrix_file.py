"""A covariance or correlation matrix as people type it: whole or one triangle, with or without names."""

import re
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
import polars as pl

from eigenlens._engine.matrices import Floats
from eigenlens._read.formats.typed_columns import TypedReader
from eigenlens._read.input_file import InputFile
from eigenlens._read.layout.grid import layout_note, place_of
from eigenlens._read.layout.identifiers import distinct
from eigenlens._read.layout.layout import NoTableError, no_such_header
from eigenlens._read.layout.remarks import opens_remark
from eigenlens._read.read_options import ReadOptions
from eigenlens._read.tabular import Reader
from eigenlens._read.text.cell_rows import WholeTable, header_remedy
from eigenlens._read.text.number_parsing import BLANK, NUMBER, WORD, Style, choose_decimal, classify
from eigenlens._read.text.refused_cells import decimal_remedies, fault
from eigenlens._text import say
from eigenlens._text.arguments import without
from eigenlens._text.errors import InputError

_DASHES = frozenset("-–—―−－ー") | {"--", "---"}
_STARS = r"(\d)\s*[*＊†]+$"  # marks of significance
_NUMBERING = re.compile(r"^\(?\d+[.):．]?\s+|^\d+[.)．](?=\D)")


@dataclass(frozen=True)
class _MatrixLine:
    number: int
    cells: list[str]
    kinds: list[int]

    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    def is_numbered(self, number: int) -> bool:
        """Whether it starts as a journal's "3. Income" does."""
        return bool(re.match(rf"\(?{number}(?:[.):．]|\s|$)", self.filled()[0]))

    def has_values(self) -> bool:
        n_values = self.kinds.count(NUMBER) + sum(cell in _DASHES for cell in self.cells)
        kinds = [kind for kind in self.kinds if kind != BLANK]
        is_mostly_numbers = n_values > 0 and (kinds[-1] != WORD or n_values >= kinds.count(WORD) - 1 > 0)
        return (is_mostly_numbers or n_values > kinds.count(WORD)) and not opens_remark(self.filled()[0])


def triangle_reader(file: InputFile, table: WholeTable, options: ReadOptions) -> TypedReader:
    """A triangle as a square table, with gaps for its other half and its names down the side."""
    names, matrix = matrix_in_cells(table, options)
    made_up = distinct([""] * len(matrix))
    frame = pl.LazyFrame({"": names or made_up, **dict(zip(names or made_up, matrix.T, strict=True))})
    reader = TypedReader(frame, file)
    note = layout_note(file.name, [*table.facts, say("files.read.triangle")])
    reader.schema = replace(reader.schema, sheet=table.sheet, notes=(note,))
    return reader


def matrix_in_columns(reader: Reader) -> tuple[list[str] | None, Floats]:
    """From a format that says itself which cells are names and which are numbers."""
    schema = reader.schema
    labels = [*schema.index, *(k for k, kind in enumerate(schema.types) if kind is None)]
    columns = [k for k in range(len(schema.names)) if k not in labels]
    if len(columns) != schema.n_rows:
        raise _not_square(schema.origin, schema.n_rows, len(columns))
    batch = reader.ends(columns, labels[:1], schema.n_rows)
    names = [schema.names[k] for k in columns]
    for row, label in enumerate(batch.texts[0] if batch.texts and schema.named else ()):
        if str(label) != names[row]:
            place = reader.place(row)
            raise InputError(say("files.matrix.other_name", place=place, row=str(label), column=names[row]))
    return names if schema.named else None, np.asarray(batch.numbers, float)


def matrix_in_cells(table: WholeTable, options: ReadOptions) -> tuple[list[str] | None, Floats]:
    header, body = _header_and_body(_lines(table, options), options.header, table.where)
    places = [place_of(table.where, line.number, is_sheet=table.separator is None) for line in body]
    labels, rows = _labels_and_cells(
        body, header, aligned=bool(table.separator and table.separator[0] == " ")
    )
    size = len(rows)
    if [len(row) for row in rows] == list(range(size, 0, -1)):  # an upper triangle without its blanks
        rows = [[""] * (size - len(row)) + row for row in rows]
    width = max(map(len, rows))
    if width > size or width < size - 1 or (width < size and rows[0]):
        where = say("files.matrix.block", place=places[0], last=body[-1].number)
        raise _not_square(where, size, width)
    names = _names(header, labels, places)
    cells = pl.Series([cell for row in rows for cell in row + [""] * (size - len(row))], dtype=pl.String)
    decimal = table.decimal or choose_decimal(cells, size, table.separator, japanese=False)
    values, refused = Style(decimal, options.na_values).parse(cells)
    if refused.any():
        index = int(refused.argmax())
        row, column = divmod(index, size)
        reason, name = fault(cells[index], Style(decimal)), names[column] if names else str(column + 1)
        key = f"files.{reason}" if reason == "either_way" else "files.matrix.not_a_number"
        raise InputError(
            say(key, place=places[row], column=name, value=cells[index], hint=""),
            decimal_remedies() if reason == "either_way" else (),
        )
    matrix = values.reshape(size, size)
    # Journals print a dash for the correlation of a variable with itself.
    if all(cell in _DASHES for cell in cells.gather_every(size + 1)) and not (abs(matrix) > 1).any():
        np.fill_diagonal(matrix, 1)
    return names, matrix


def _not_square(where: str | None, rows: int, n: int) -> InputError:
    return InputError(say("files.matrix.not_square", where=where, rows=rows, n=n), [without("matrix")])


def _lines(table: WholeTable, options: ReadOptions) -> list[_MatrixLine]:
    rows = replace(table.rows, cells=table.rows.cells.str.replace(_STARS, "$1")).filled()
    if rows.open_quote.any():
        raise rows.misfit(int(rows.open_quote.argmax()), 0, table.where)
    kinds = classify(rows.cells, options.na_values)[0]
    return [
        _MatrixLine(int(line), rows.row(row), kinds[start : start + count].tolist())
        for row, (line, start, count) in enumerate(zip(rows.lines, rows.starts, rows.counts, strict=True))
    ]


def _header_and_body(
    lines: list[_MatrixLine], header: int | None, where: str
) -> tuple[list[str], list[_MatrixLine]]:
    """The matrix is the run of lines with the most numbers, or the first run under a given header."""
    if header and header not in [line.number for line in lines]:
        raise no_such_header(where, header)
    below = [k for k, line in enumerate(lines) if line.number > (header or 0)]
    runs = [list(run) for has_values, run in groupby(below, lambda k: lines[k].has_values()) if has_values]
    sizes = [sum(lines[k].kinds.count(NUMBER) for k in run) for run in runs]
    if not any(sizes):
        raise NoTableError(say("files.no_table", where=where))
    chosen = 0 if header else sizes.index(max(sizes))
    if not header and sizes.count(sizes[chosen]) > 1:
        second = runs[sizes.index(sizes[chosen], chosen + 1)]
        offers = [
            header_remedy(lines[run[0] - 1].number)
            for run in (runs[chosen], second)
            if run[0] and _may_name(lines[run[0] - 1], len(run))
        ]
        raise InputError(say("files.matrix.several", where=where, line=lines[second[0] - 1].number), offers)
    start, end = runs[chosen][0], runs[chosen][-1] + 1
    # Without the diagonal, a triangle's first or last line has only a name.
    others = lines[start + 1 : end + (end < len(lines) and lines[end].is_numbered(end - start))]
    if header is None and _numbers_are_names(lines[start], others):
        return lines[start].filled(), others
    if header:
        above = [line for line in lines if line.number == header]
    else:
        candidates = lines[max(0, start - 2) : start] if header is None else []
        above = [line for line in candidates if _may_name(line, end - start)]
    if not above:
        return [], lines[start:end]
    names = above[-1].filled()
    if start > 0 and lines[start - 1] is not above[-1]:
        start -= lines[start - 1].filled()[-1] in names or lines[start - 1].is_numbered(1)
    if end < len(lines):
        end += lines[end].filled() == names[-1:] or lines[end].is_numbered(end - start + 1)
    return names, lines[start:end]


def _may_name(line: _MatrixLine, size: int) -> bool:
    """Whether the line could be a header rather than a title."""
    filled = line.filled()
    return len(filled) >= max(2, size - 1) and (filled[0].startswith("#") or not opens_remark(filled[0]))


def _numbers_are_names(first: _MatrixLine, others: list[_MatrixLine]) -> bool:
    """Whether the first line counts the others, or repeats the numbers that they start with."""
    numbers = [cell for cell, kind in zip(first.cells, first.kinds, strict=True) if kind == NUMBER]
    if len(others) < 2:
        return False
    counting = [str(k) for k in range(1, len(others) + 1)]
    bare = [cell.strip("().") for cell in numbers]
    is_counting = bare == counting or (len(others) > 2 and bare == counting[:-1])  # journals omit the last
    is_square = len(others[0].filled()) == len(first.filled()) and len(numbers) == len(others) + 1
    return not is_square and (is_counting or numbers == [line.filled()[0] for line in others])


def _labels_and_cells(
    body: list[_MatrixLine], header: list[str], *, aligned: bool
) -> tuple[list[str], list[list[str]]]:
    """Each line's name, and its cells up to the last filled one. In ``aligned`` text, spaces cut names."""
    margin = min(next(k for k, cell in enumerate(line.cells) if cell) for line in body)
    leading = [line.cells[margin] for line in body]
    start = margin + (leading == header[-len(body) :])
    for column in range(margin, margin + 3):
        if 2 * sum(line.kinds[column : column + 1] == [WORD] for line in body) > len(body):
            start = column + 1
    labels, rows = [], []
    for line in body:
        own = start
        if aligned and start > margin:
            own = 1 + max((k for k, kind in enumerate(line.kinds) if kind == WORD), default=0)
        end = max(k for k, cell in enumerate(line.cells) if cell) + 1
        labels.append(" ".join(filter(None, line.cells[:own])))
        rows.append(line.cells[own:end])
    return labels, rows


def _names(header: list[str], labels: list[str], places: list[str]) -> list[str] | None:
    size = len(labels)
    if header and len(header) < size and not any(cell.strip("().").isdecimal() for cell in header):
        raise InputError(say("files.matrix.few_names", place=places[0], n=len(header), rows=size))
    columns = header[-size:]
    if not any(labels):
        return distinct(columns) if len(columns) == size and len(header) <= size + 1 else None
    bare = [_NUMBERING.sub("", label) for label in labels]
    # Columns may be numbered rather than named, and spaces cut a header of several words into more cells.
    is_numbered = all(cell.strip("().").isdecimal() for cell in columns[1:]) and columns != labels
    if is_numbered and not all(label.isdecimal() for label in labels):
        return distinct(bare)
    if not "".join(header).replace(" ", "").endswith("".join(labels).replace(" ", "")):
        for place, label, name, column in zip(places, labels, bare, columns, strict=False):
            if _spelling(column) not in (_spelling(label), _spelling(name)):
                raise InputError(say("files.matrix.other_name", place=place, row=label, column=column))
        return distinct(columns)
    return distinct(labels)


def _spelling(name: str) -> str:
    """R writes ``a b`` as ``a.b`` in a header, but not in the row names."""
    return re.sub(r"[\s._-]", "", name).casefold()
