"""CSV and its kin: the layout from the first megabyte, then block after block."""

import re
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import replace

import numpy as np

from eigenlens._errors import InputError
from eigenlens._files.batching import LAST_ROWS, FileReader, cut, joined
from eigenlens._files.decoding import LONGEST_LINE, Block, blocks, detect_encoding
from eigenlens._files.fast_path import FastPath, usual_mark
from eigenlens._files.grid import Grid, HeldReader
from eigenlens._files.input_file import SMALL, InputFile
from eigenlens._files.layout import find_layout
from eigenlens._files.numerals import NUMBER, WORD, Style, choose_decimal, classify
from eigenlens._files.options import SPACES, Options
from eigenlens._files.rows import Rows
from eigenlens._files.splitting import WIDE_SPACES, choose_separator, declared_separator, split
from eigenlens._tabular import Batch, Schema
from eigenlens._text import say

_BLOCK = 4 << 20
_LAST_BLOCK = 1 << 16
_FEWEST_LINES = 20
_SEPARATOR_NAMES = {",": "comma", ";": "semicolon", "\t": "tab", SPACES: "spaces", WIDE_SPACES: "spaces"}
_JAPANESE = re.compile("[\u3040-\u30ff\u4e00-\u9fff]")


def open_text(file: InputFile, options: Options) -> FileReader:
    encoding = options.encoding or detect_encoding(file)
    text, complete = _head(file, encoding, options.header or 0)
    if text.count("\0") * 20 > len(text):
        raise InputError(say("files.not_text", file=file.name))
    if declared := declared_separator(text):
        text = text[text.index("\n") :]
    separator = options.separator or declared or choose_separator(_first_lines(text, options.header or 1))
    rows, unclosed = split(text, separator, last=complete)
    rows = (rows[:-1] if unclosed and len(rows) > _FEWEST_LINES else rows).filled()
    layout = find_layout(rows, options, file.name, complete=complete)
    body = layout.body(rows, last=True)
    n_footnotes = int((rows.lines >= layout.first_line).sum()) - len(body)
    variables = np.delete(layout.positions, [*layout.set_aside, *np.flatnonzero(~layout.numeric)])
    cells = body.columns(variables)
    japanese = bool(_JAPANESE.search(text[:_LAST_BLOCK]))
    decimal = options.decimal or choose_decimal(cells, max(1, len(variables)), separator, japanese=japanese)
    grid = Grid(file.name, layout, Style(decimal, options.na_values))
    checked = grid.check(body)
    name = _SEPARATOR_NAMES.get(separator)
    facts = [
        say("files.read.encoding", encoding=encoding.upper().replace("_", "-")),
        say(f"files.read.{name}") if name else say("files.read.separator", mark=separator),
    ]
    if complete and file.hold:
        return HeldReader(grid, checked, grid.schema(file.name, len(checked), facts, n_footnotes))
    n_rows = (
        len(checked)
        if complete
        else int(len(body) * file.unpacked_size() / len(text.encode(encoding, "replace")))
    )
    reader = StreamedReader(file, encoding, separator, options, grid, usual_mark(cells, grid.style))
    reader.describe(max(n_rows, len(checked)), facts, look_further=not complete)
    return reader


def _head(file: InputFile, encoding: str, header: int) -> tuple[str, bool]:
    """The first lines, and whether they are all."""
    parts: list[bytes] = []
    size = 0
    with closing(blocks(file, encoding, SMALL // 4)) as source:
        for block in source:
            if size > 16 * SMALL or (size >= SMALL and block.line > header + _FEWEST_LINES):
                return b"".join(parts).decode(), False
            parts.append(block.text)
            size += len(block.text) if block.line + block.n_lines > 3 else 0
    return b"".join(parts).decode(), True


def _first_lines(text: str, start: int) -> str:
    """Enough lines, from the one numbered ``start``, to judge the separators on."""
    lines = text.split("\n", min(start - 1, len(text)))[-1]
    end = max(_LAST_BLOCK, len(lines) - len(lines.split("\n", 5)[-1]) - 1)
    return lines[: lines.find("\n", end) + 1] or lines


class StreamedReader:
    """A text file that is read anew, in bounded memory, for every pass."""

    schema: Schema

    def __init__(
        self, file: InputFile, encoding: str, separator: str, options: Options, grid: Grid, mark: str | None
    ) -> None:
        self._file, self._encoding, self._separator, self._options = file, encoding, separator, options
        self._grid, self._mark = grid, mark
        self._last: tuple[int, Rows] | None = None

    def describe(self, n_rows: int, facts: Sequence[str], *, look_further: bool) -> None:
        """Set the schema. Columns that were empty in the sample are judged by the first cells they have."""
        layout = self._grid.layout
        numeric, undecided = layout.numeric.copy(), np.flatnonzero(layout.undecided & look_further)
        with closing(self._parts(None)) as parts:
            while len(undecided) and isinstance(rows := next(parts, None), Rows):
                kinds = classify(rows.columns(layout.positions[undecided]), self._options.na_values)[0]
                numbers, words = (
                    (kinds.reshape(-1, len(undecided)) == k).sum(axis=0) for k in (NUMBER, WORD)
                )
                numeric[undecided] = (numbers > 0) & (numbers >= words)
                undecided = undecided[numbers + words == 0]
        self._grid = replace(
            self._grid, layout=replace(layout, numeric=numeric, whole=layout.whole & layout.numeric)
        )
        self.schema = self._grid.schema(self._file.name, n_rows, facts)

    def batches(self, numbers: Sequence[int], texts: Sequence[int] = ()) -> Generator[Batch]:
        return self._batches(numbers, texts, _BLOCK)

    def ends(self, numbers: Sequence[int], texts: Sequence[int], limit: int) -> Batch:
        first, n_read = [], 0
        size = SMALL if self._grid.layout.width < 100 else _BLOCK
        with closing(self._batches(numbers, texts, size)) as batches:
            for batch in batches:
                first.append(cut(batch, slice(max(0, limit - n_read))))
                n_read += len(batch.numbers)
                # The last rows are known after any full pass, and a modest file is worth one.
                if n_read >= limit and (self._last is not None or self._file.size > 16 * SMALL):
                    break
        if self._last is not None:
            n_rows, rows = self._last
            first.append(self._grid.batch(rows[max(0, len(rows) - (n_rows - limit)) :], numbers, texts))
        return joined(first)

    def place(self, row: int) -> str:
        with closing(self._parts(None)) as parts:
            for rows in parts:
                assert isinstance(rows, Rows)
                if row < len(rows):
                    return self._grid.place(rows.lines[row])
                row -= len(rows)
        return self._file.name

    def _batches(self, numbers: Sequence[int], texts: Sequence[int], size: int) -> Generator[Batch]:
        fast = FastPath(self._grid, self._separator, self._mark, numbers, texts)
        with closing(self._parts(fast, size)) as parts:
            for part in parts:
                yield part if isinstance(part, Batch) else self._grid.batch(part, numbers, texts)

    def _parts(self, fast: FastPath | None, size: int = _BLOCK) -> Generator[Batch | Rows]:
        """A batch for each block that is plain enough for ``fast``, and checked rows for the others."""
        carried, n_rows = Block(b"", 0, 0), 0
        for block, is_last in self._body(size):
            if carried.text:
                block = Block(carried.text + block.text, carried.line, carried.n_lines + block.n_lines)
                carried = Block(b"", 0, 0)
            if fast and not is_last and (batch := fast.read(block)):
                n_rows += len(batch.numbers)
                yield batch
                continue
            rows, unclosed = split(block.text.decode(), self._separator, block.line, last=is_last)
            if unclosed:
                carried = _from_line(block, int(rows.lines[-1]))
                rows = rows[:-1] if len(carried.text) <= LONGEST_LINE else rows
            rows = self._grid.check(self._grid.layout.body(rows.filled(), last=is_last))
            n_rows += len(rows)
            if is_last:
                self._last = n_rows, rows[-LAST_ROWS:]
            if len(rows):
                yield rows

    def _body(self, size: int) -> Iterator[tuple[Block, bool]]:
        """The blocks from the table's first row on. The last is short, for only it can hold footnotes."""
        first_line, held = self._grid.layout.first_line, None
        for block in blocks(self._file, self._encoding, size):
            if block.line + block.n_lines <= first_line:
                continue
            block = _from_line(block, first_line)
            if held and len(block.text) < _LAST_BLOCK:
                block = Block(held.text + block.text, held.line, held.n_lines + block.n_lines)
            elif held:
                yield held, False
            held = block
        if held:
            end = held.text.rfind(b"\n", 0, max(0, len(held.text) - _LAST_BLOCK)) + 1
            n_lines = held.text.count(b"\n", end)
            if end:
                yield Block(held.text[:end], held.line, held.n_lines - n_lines), False
            yield Block(held.text[end:], held.line + held.n_lines - n_lines, n_lines), True


def _from_line(block: Block, line: int) -> Block:
    skipped = line - block.line
    if skipped <= 0:
        return block
    start = np.flatnonzero(np.frombuffer(block.text, np.uint8) == ord("\n"))[skipped - 1] + 1
    return Block(block.text[start:], line, block.n_lines - skipped)
