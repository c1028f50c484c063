"""A text file with its encoding and separator, read anew and in bounded memory for every pass."""

import sys
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass

import numpy as np
import polars as pl

from eigenlens._read.batching import LAST_ROWS, cut, joined, read_ahead
from eigenlens._read.forking import before_polars
from eigenlens._read.input_file import InputFile
from eigenlens._read.layout.cell_rows import CellRows
from eigenlens._read.layout.grid import Grid
from eigenlens._read.layout.stacked import next_tables
from eigenlens._read.tabular import Batch, Schema
from eigenlens._read.text.decoding import LONGEST_LINE, Block, blocks
from eigenlens._read.text.fast_path import FastPath
from eigenlens._read.text.late_decimals import DecimalWatch
from eigenlens._read.text.number_parsing import NUMBER, classify
from eigenlens._read.text.splitting import split

_BLOCK = 8 << 20
_LAST_BLOCK = 1 << 16
_MOST_UNDECIDED = 40
_WORTH_A_PASS = 16 << 20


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
    last_rows: tuple[int, CellRows] | None = None
    """After a full pass: how many rows there are, and the last few."""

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
        carried, n_rows = None, 0
        for block, is_last, batch in read_ahead(attempt, self._blocks(size)):
            if batch and not carried:
                n_rows += len(batch.numbers)
                yield batch
                continue
            rows, carried, is_last = self._split(_one(carried, block) if carried else block, is_last=is_last)
            n_rows += len(rows)
            if self.watch:
                self.watch.see(rows)
            if is_last:
                self.last_rows, self.watch = (n_rows, rows[-LAST_ROWS:]), None
            if len(rows):
                yield rows
            if is_last:
                return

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


class StreamedReader:
    def __init__(self, text: TextFile, schema: Schema, usual_mark: str | None) -> None:
        self._text, self.schema, self._mark = text, schema, usual_mark

    def batches(
        self, numbers: Sequence[int], texts: Sequence[int] = (), size: int | None = None
    ) -> Generator[Batch]:
        grid = self._text.grid
        for part in self._text.parts(FastPath(grid, self._text.separator, self._mark, numbers, texts), size):
            yield part if isinstance(part, Batch) else grid.batch(part, numbers, texts)

    def ends(self, numbers: Sequence[int], texts: Sequence[int], limit: int) -> Batch:
        text, first, n_read = self._text, [], 0
        with closing(self.batches(numbers, texts, _BLOCK // 16 if len(numbers) < 100 else None)) as batches:
            for batch in batches:
                if n_read <= limit:
                    first.append(cut(batch, slice(limit - n_read)))
                n_read += len(batch.numbers)
                if n_read >= limit and (text.last_rows or text.file.size > _WORTH_A_PASS):
                    break
        if text.last_rows:
            n_rows, rows = text.last_rows
            first.append(text.grid.batch(rows[max(0, len(rows) - (n_rows - limit)) :], numbers, texts))
        return joined(first)

    def place(self, row: int) -> str:
        with closing(self._text.rows()) as parts:
            for rows in parts:
                if row < len(rows):
                    return self._text.grid.place(rows.lines[row])
                row -= len(rows)
        return self._text.file.name


def _end_of_numbers(rows: CellRows, everything: CellRows) -> int:
    """The line after the last of ``rows`` that has numbers, if that is near their end."""
    last = range(len(rows))[: -_MOST_UNDECIDED - 1 : -1]
    with_numbers = (row for row in last if (classify(pl.Series(rows.row(row)[:200]))[0] == NUMBER).sum() > 1)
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
