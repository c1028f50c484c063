"""A text file with its encoding and separator, read anew and in bounded memory for every pass."""

import io
import sys
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from eigenlens._read.batching import LAST_ROWS, joined, read_ahead
from eigenlens._read.forking import before_polars
from eigenlens._read.formats.delimited.fast_path import FastPath
from eigenlens._read.formats.delimited.late_decimals import DecimalWatch
from eigenlens._read.input_file import InputFile
from eigenlens._read.layout.grid import Grid, HeldReader
from eigenlens._read.layout.stacked import next_tables
from eigenlens._read.tabular import Batch, Schema
from eigenlens._read.text.cell_rows import CellRows
from eigenlens._read.text.decoding import LONGEST_LINE, Block, blocks
from eigenlens._read.text.number_parsing import NUMBER, classify_row
from eigenlens._read.text.splitting import split
from eigenlens._text.errors import InputError

_BLOCK = 8 << 20
_LAST_BLOCK = 1 << 16
_MOST_UNDECIDED = 40


@dataclass
class TextFile:
    file: InputFile
    encoding: str
    separator: str
    grid: Grid
    cell_size: float
    """The average, in bytes."""
    stops_at_next_table: bool = False
    """Otherwise a second table is refused."""
    watch: DecimalWatch | None = None
    last_rows: CellRows | None = None
    """The table's last few rows, once they have been found."""
    lines: list[Sequence[int]] | None = None
    """After a full pass: for each block, the lines of its rows."""

    def rows(self) -> Generator[CellRows]:
        """The table's rows, block by block."""
        return (part for part in self.parts(None) if isinstance(part, CellRows))

    def parts(self, fast: FastPath | None, size: int | None = None) -> Generator[Batch | CellRows]:
        """A batch for each block that is plain enough for ``fast``, and checked rows for the others."""

        def attempt(part: tuple[Block, bool]) -> tuple[Block, bool, Batch | None]:
            block, is_last = part
            is_plain = not (is_last or (self.watch and self.watch.concerns(block.text)))
            return block, is_last, fast.read(block) if fast and is_plain else None

        before_polars()
        # Memory goes by the cell, so short cells get smaller blocks.
        size = size or int(_BLOCK * min(1, self.cell_size / 8))
        carried, lines = None, list[Any]()
        for block, is_last, batch in read_ahead(attempt, self._blocks(size)):
            if batch and not carried:
                lines.append(range(block.line, block.line + block.n_lines))
                yield batch
                continue
            rows, carried, is_last = self._split(_one(carried, block) if carried else block, is_last=is_last)
            if len(rows):
                unbroken = range(rows.lines[0], rows.lines[-1] + 1)
                lines.append(unbroken if len(unbroken) == len(rows) else rows.lines)
            if self.watch:
                self.watch.see(self.grid.layout.bare(rows))
            if is_last:
                self.lines, self.watch = lines, None
                self.last_rows = rows[-LAST_ROWS:] if len(rows) >= LAST_ROWS else self.last_rows
            if len(rows):
                yield rows
            if is_last:
                return

    def last_rows_alone(self) -> CellRows | None:
        """The last few rows without those before them, so their line numbers are made up.

        ``None`` if only a pass can tell: the end of the file may belong to another table.
        """
        size = 4 * int(max(_LAST_BLOCK / 4, LAST_ROWS * self.cell_size * self.grid.layout.width))
        if self.last_rows is None and not self.stops_at_next_table and self.file.unpacked_size() > 2 * size:
            # The bytes may start inside a character, but their first line is dropped anyway.
            text = io.StringIO(self.file.end(size).decode(self.encoding, "replace"), None).read()
            content = (text.partition("\n")[2].rstrip("\x1a\n") + "\n").encode()
            block = Block(content, self.grid.layout.first_line + 1, content.count(b"\n"))
            if len(rows := self._split(block, is_last=True)[0]) >= LAST_ROWS:
                self.last_rows = rows[-LAST_ROWS:]
        return self.last_rows

    def _split(self, block: Block, *, is_last: bool) -> tuple[CellRows, Block | None, bool]:
        """The block's rows, the last lines if only the next block can tell what they are, and whether the
        table ends here.
        """
        layout = self.grid.layout
        everything, unclosed = split(block.text.decode(), self.separator, block.line, last=is_last)
        rows, carried = everything.filled(), None
        if not is_last:
            # A quoted cell may go on, empty lines may be the last, and words may open another table.
            end = _end_of_numbers(rows[: len(rows) - unclosed], everything)
            carried = _from_line(block, end) if end < block.line + block.n_lines else None
            if carried and len(carried.text) <= LONGEST_LINE:
                rows = rows[rows.lines < end]
        for table in next_tables(rows, layout.header_cells, block.line - 1)[:1]:
            if not self.stops_at_next_table:
                raise table.refusal(self.file.name, layout.header_line)
            rows, is_last = rows[rows.lines < table.start], True
        body = layout.with_empty_rows(layout.body(rows, last=is_last), everything)
        return self.grid.check(body), carried, is_last

    def _blocks(self, size: int) -> Iterator[tuple[Block, bool]]:
        """From the table's first row on. The last block is short, for only it can hold footnotes."""
        first_line, held = self.grid.layout.first_line, None
        for block in blocks(self.file, self.encoding, size):
            if block.line + block.n_lines <= first_line:
                continue
            block = _from_line(block, first_line)
            if held and len(block.text) < _LAST_BLOCK:
                block = _one(held, block)
            elif held:
                yield held, False
            held = block
        if held:
            end = held.text.rfind(b"\n", 0, max(0, len(held.text) - _LAST_BLOCK)) + 1
            n_lines = held.text.count(b"\n", end)
            if end:
                yield Block(held.text[:end], held.line, held.n_lines - n_lines), False
            yield Block(held.text[end:], held.line + held.n_lines - n_lines, n_lines), True


class HeldText(HeldReader):
    """A small text file. Its ``text`` may serve to read others like it."""

    def __init__(self, text: TextFile, rows: CellRows, schema: Schema) -> None:
        super().__init__(text.grid, rows, schema)
        self.text = text


class StreamedReader:
    def __init__(self, text: TextFile, schema: Schema, usual_mark: str | None) -> None:
        self.text, self.schema, self._mark = text, schema, usual_mark

    def batches(
        self, numbers: Sequence[int], texts: Sequence[int] = (), size: int | None = None
    ) -> Generator[Batch]:
        text, fast = self.text, FastPath(self.text.grid, self.text.separator, self._mark, numbers, texts)
        with closing(text.parts(fast, size)) as parts:
            later = (part for part in parts if isinstance(part, CellRows))
            for part in parts:
                yield part if isinstance(part, Batch) else text.grid.batch(part, numbers, texts, later)

    def ends(self, numbers: Sequence[int], texts: Sequence[int], limit: int) -> Batch:
        first, last, n_read, may_skip = list[Batch](), list[Batch](), 0, True
        with closing(self.batches(numbers, texts, _BLOCK // 16 if len(numbers) < 100 else None)) as batches:
            for batch in batches:
                if (n_wanted := max(0, limit - n_read)) > 0:
                    first.append(batch.only(slice(n_wanted)))
                rest = batch.only(slice(n_wanted, None)).only(slice(-LAST_ROWS, None))
                last = [joined([*last, rest]).only(slice(-LAST_ROWS, None))]
                n_read += len(batch.numbers)
                if may_skip and n_read >= limit + LAST_ROWS:
                    may_skip = False
                    with suppress(InputError):  # reading on will raise it again, with the right line
                        if rows := self.text.last_rows_alone():
                            return joined([*first, self.text.grid.batch(rows, numbers, texts)])
        return joined([*first, *last])

    def place(self, row: int) -> str:
        lines = self.lines([row])
        return self.text.grid.place(lines[0]) if lines else self.text.file.name

    def lines(self, rows: Sequence[int]) -> list[int] | None:
        found, start = dict[int, int](), 0
        for lines in self.text.lines or (part.lines for part in self.text.rows()):
            found |= {row: int(lines[row - start]) for row in rows if 0 <= row - start < len(lines)}
            start += len(lines)
            if start > max(rows, default=0):
                return [found[row] for row in rows]
        return None


def _end_of_numbers(rows: CellRows, everything: CellRows) -> int:
    """The line after the last of ``rows`` that has numbers, if that is near their end."""
    last = range(len(rows))[: -_MOST_UNDECIDED - 1 : -1]
    with_numbers = (row for row in last if (classify_row(rows.row(row))[0] == NUMBER).sum() > 1)
    row = next(with_numbers, len(rows) - 1 if len(rows) > _MOST_UNDECIDED else -1)
    after = everything.lines[everything.lines > (rows.lines[row] if row >= 0 else 0)]
    return int(after[0]) if len(after) else sys.maxsize


def _one(first: Block, second: Block) -> Block:
    return Block(first.text + second.text, first.line, first.n_lines + second.n_lines)


def _from_line(block: Block, line: int) -> Block:
    skipped = line - block.line
    if skipped <= 0:
        return block
    start = np.flatnonzero(np.frombuffer(block.text, np.uint8) == ord("\n"))[skipped - 1] + 1
    return Block(block.text[start:], line, block.n_lines - skipped)
