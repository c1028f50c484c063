"""CSV and its kin: how to read a text file, judged from its start."""

import re
from contextlib import closing
from dataclasses import replace

import numpy as np

from eigenlens._read.batching import FileReader, NoRowsError
from eigenlens._read.formats.delimited.fast_path import usual_mark
from eigenlens._read.formats.delimited.late_decimals import DecimalWatch
from eigenlens._read.formats.delimited.text_file import HeldText, StreamedReader, TextFile
from eigenlens._read.input_file import SMALL, InputFile
from eigenlens._read.layout.grid import Grid
from eigenlens._read.layout.held_table import held_reader
from eigenlens._read.layout.layout import NoTableError, TriangleError, find_layout
from eigenlens._read.layout.sample import mostly_numbers
from eigenlens._read.layout.turning import require_memory
from eigenlens._read.read_options import SPACES, ReadOptions
from eigenlens._read.text.cell_rows import WholeTable
from eigenlens._read.text.decoding import all_text, blocks, detect_encoding
from eigenlens._read.text.number_parsing import (
    BELOW_LIMIT,
    JAPANESE,
    NUMBER,
    WORD,
    Style,
    choose_decimal,
    classify,
)
from eigenlens._read.text.splitting import WIDE_SPACES, choose_separator, declared_separator, split
from eigenlens._read.text.units import find_symbols
from eigenlens._text import say
from eigenlens._text.errors import InputError

_FIRST_LINES = 1 << 16
_FEWEST_LINES = 20
_SEPARATOR_NAMES = {",": "comma", ";": "semicolon", "\t": "tab", SPACES: "spaces", WIDE_SPACES: "spaces"}
_FLOATS_PER_BYTE = 3
"""The memory that a file takes while it is split and turned."""


def open_text(file: InputFile, options: ReadOptions) -> FileReader:
    if options.transpose:
        return held_reader(whole_text(file, options), options, file.name)
    encoding = _encoding(file, options)
    head, complete = _head(file, encoding, options.header or 0)
    head, separator = _with_separator(head, options)
    everything, unclosed = split(head, separator, last=complete)
    rows = (everything[:-1] if unclosed and len(everything) > _FEWEST_LINES else everything).filled()
    try:
        layout = find_layout(rows, options, file.name, complete=complete)
    except TriangleError:
        from eigenlens._read.formats.matrix_file import triangle_reader

        return triangle_reader(file, whole_text(file, options), options)
    except NoTableError:
        if complete and len(rows) == 1:
            raise NoRowsError(say("files.no_rows", where=file.name)) from None
        raise
    complete = complete or layout.next_table is not None
    body = layout.body(rows, last=complete)
    regular = layout.bare(body[body.counts == layout.width])
    variables = layout.positions[layout.numeric]
    cells = regular.columns(variables)
    japanese = bool(re.search(JAPANESE, head[:_FIRST_LINES]))
    decimal = options.decimal or choose_decimal(cells, max(1, len(variables)), separator, japanese=japanese)
    grid = Grid(
        file.name, layout, Style(decimal, options.na_values, options.below_limit, bool(options.decimal))
    )
    facts = _facts(encoding, separator)
    text = TextFile(file, encoding, separator, grid, len(head) / len(rows.cells), bool(options.header))
    if not complete:
        n_rows = int(len(body) * max(1, file.unpacked_size() / len(head.encode(encoding, "replace"))))
        text = _with_late_columns(text)
        if decimal == "." and not (options.decimal or japanese) and len(variables):
            text.watch = DecimalWatch(text.grid, separator, regular)
        return StreamedReader(text, text.grid.schema(file.name, n_rows, facts), usual_mark(cells, grid.style))
    checked = grid.check(layout.with_empty_rows(body, everything))
    schema = grid.schema(file.name, len(checked), facts, layout.n_footnotes(rows, body))
    if file.hold or layout.next_table:
        return HeldText(text, checked, schema)
    return StreamedReader(text, schema, None)


def whole_text(file: InputFile, options: ReadOptions) -> WholeTable:
    encoding = _encoding(file, options)
    require_memory(_FLOATS_PER_BYTE * file.unpacked_size(), file.name)
    text = all_text(file, encoding)
    text, separator = _with_separator(text, replace(options, header=None) if options.transpose else options)
    facts = tuple(_facts(encoding, separator))
    return WholeTable(split(text, separator)[0], file.name, facts, separator, options.decimal)


def _encoding(file: InputFile, options: ReadOptions) -> str:
    if encoding := options.encoding or detect_encoding(file.start(SMALL)):
        return encoding
    raise InputError(say("files.not_text", file=file.name))


def _with_separator(text: str, options: ReadOptions) -> tuple[str, str]:
    """The text, with a line that declares the separator left empty, and the separator."""
    if declared := declared_separator(text):
        text = text[text.index("\n") :]
    return text, options.separator or declared or choose_separator(_first_lines(text, options.header or 1))


def _facts(encoding: str, separator: str) -> list[str]:
    name = _SEPARATOR_NAMES.get(separator)
    return [
        say("files.read.encoding", encoding=encoding.upper().replace("_", "-")),
        say(f"files.read.{name}") if name else say("files.read.separator", mark=separator),
    ]


def _with_late_columns(text: TextFile) -> TextFile:
    """Columns that are empty in the sample are judged by the first block in which they have cells."""
    layout = text.grid.layout
    numeric, symbols, undecided = (
        layout.numeric.copy(),
        dict(layout.symbols),
        np.flatnonzero(layout.undecided),
    )
    with closing(text.rows()) as parts:
        while len(undecided) and (rows := next(parts, None)):
            positions = layout.positions[undecided]
            cells = rows.columns(positions)
            kinds = classify(cells.str.replace(BELOW_LIMIT, "$1$2"), layout.na_values)[0]
            kinds = kinds.reshape(len(rows), -1)
            numeric[undecided] = mostly_numbers(kinds)
            found = find_symbols(cells, kinds == NUMBER)
            symbols |= {int(positions[k]): symbol for k, symbol in found.items()}
            undecided = undecided[~np.isin(kinds, (NUMBER, WORD)).any(axis=0)]
    layout = replace(layout, numeric=numeric, symbols=symbols, whole=layout.whole & layout.numeric)
    return replace(text, grid=replace(text.grid, layout=layout))


def _head(file: InputFile, encoding: str, header: int) -> tuple[str, bool]:
    """The first lines, and whether they are all."""
    parts: list[bytes] = []
    size = 0
    # A file that is judged by its start anyway gains little from a longer sample, which one core must split.
    enough = SMALL if file.size <= SMALL else SMALL // 4
    with closing(blocks(file, encoding, SMALL // 4)) as source:
        for block in source:
            if size > 16 * SMALL or (size >= enough and block.line > header + _FEWEST_LINES):
                return b"".join(parts).decode(), False
            if parts and block.line + block.n_lines <= header:
                parts.append(b"\n" * block.n_lines)  # of what is above the header, only the length matters
                continue
            parts.append(block.text)
            size += len(block.text) if block.line + block.n_lines > max(3, header) else 0
    return b"".join(parts).decode(), True


def _first_lines(text: str, start: int) -> str:
    """Enough lines, from the one numbered ``start``, to judge the separators on."""
    lines = text.split("\n", min(start - 1, len(text)))[-1]
    end = max(_FIRST_LINES, len(lines) - len(lines.split("\n", 5)[-1]) - 1)
    return lines[: lines.find("\n", end) + 1] or lines
