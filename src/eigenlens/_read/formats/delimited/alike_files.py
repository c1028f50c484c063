"""Small text files that begin like another, read together under its layout, which is slow to find.

A file is taken only if every line under its header is a plain row of that table. Any other file is left to
be opened by itself, with all the checks of a file on its own.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from eigenlens._engine.matrices import Floats
from eigenlens._read.formats.delimited.text_file import TextFile
from eigenlens._read.input_file import SMALL, InputFile
from eigenlens._read.layout.grid import Grid, HeldReader, place_of
from eigenlens._read.layout.headings import ABOUT_COLUMNS
from eigenlens._read.read_options import ReadOptions
from eigenlens._read.tabular import Batch, Schema
from eigenlens._read.text.cell_rows import CellRows, Integers, Mask
from eigenlens._read.text.decoding import all_text
from eigenlens._read.text.number_parsing import (
    BLANK,
    NUMBER,
    READS_EITHER_WAY,
    choose_decimal,
    classify,
    overlong_columns,
)
from eigenlens._read.text.splitting import split
from eigenlens._text.errors import InputError


class Pattern:
    """A small text file whose layout has been found, with ``schema``."""

    def __init__(self, text: TextFile, schema: Schema, options: ReadOptions) -> None:
        self.text, self.schema, self._decimal_given = text, schema, options.decimal is not None
        lines = all_text(text.file, text.encoding).split("\n", text.grid.layout.first_line - 1)
        self._header = "".join(line + "\n" for line in lines[:-1])

    def gathered(self, files: Sequence[InputFile]) -> Iterator["AlikeFiles | InputFile"]:
        """The files in their order, with each run of those that fit the pattern as one reader."""
        sizes = np.cumsum([file.unpacked_size() for file in files]) // SMALL
        for _, group in groupby(zip(sizes, files, strict=True), lambda pair: pair[0]):
            some = [file for _, file in group]
            rows, starts = self.rows(some)
            owners = np.searchsorted(starts, rows.lines, "right") - 1
            fitting = self._fitting(rows, owners, np.diff(starts))
            for fits, run in groupby(range(len(some)), fitting.__getitem__):
                members = list(run)
                first, end = members[0], members[-1] + 1
                if fits:
                    own = rows[(owners >= first) & (owners < end)]
                    yield AlikeFiles(self, some[first:end], own, starts[first : end + 1])
                else:
                    yield from some[first:end]

    def rows(self, files: Sequence[InputFile]) -> tuple[CellRows, Integers]:
        """The lines under the files' headers, counted through, and the bounds between the files."""
        bodies = [self._body(file) for file in files]
        starts = np.cumsum([1, *(body.count("\n") for body in bodies)])
        return split("".join(bodies), self.text.separator)[0], starts

    def _body(self, file: InputFile) -> str:
        """An empty line, which fits no pattern, stands for a file that begins differently."""
        with suppress(InputError):
            text = all_text(file, self.text.encoding) if file.unpacked_size() <= SMALL else ""
            # Other bytes may be valid in a code page by chance, unless the header shows that it is theirs.
            is_decoded = text.isascii() or self.text.encoding.startswith("utf") or not self._header.isascii()
            if is_decoded and text.startswith(self._header):
                return text[len(self._header) :].rstrip("\n") + "\n"
        return "\n"

    def _fitting(self, rows: CellRows, owners: Integers, n_lines: Integers) -> Mask:
        """For each file, whether all its lines are rows that it would also have on its own."""
        grid, layout = self.text.grid, self.text.grid.layout
        numeric = np.flatnonzero(layout.numeric).tolist()
        cells, values, refused = grid.numbers(rows, numeric)
        others = np.setdiff1d(np.arange(layout.width), layout.positions[numeric])
        kinds = classify(rows.columns(others))[0].reshape(len(rows), len(others))
        is_stray = np.where(np.isin(others, layout.positions), kinds == NUMBER, kinds != BLANK)
        is_plain = (rows.counts == layout.width) & ~(
            rows.open_quote | refused.any(axis=1) | is_stray.any(axis=1)
        )
        is_plain &= 2 * np.isnan(values).sum(axis=1) < len(numeric)
        is_whole = (np.floor(values) == values) | np.isnan(values)
        if grid.style.decimal is None:
            is_plain &= is_whole.all(axis=1)
        for row in np.flatnonzero(
            is_plain & is_whole.all(axis=1) & (np.diff(owners, prepend=-1) > 0)
        ).tolist():
            is_plain[row] = not self._may_be_heading(rows.row(row), values[row])
        fits = np.bincount(owners[is_plain], minlength=len(n_lines)) == n_lines
        is_doubtful = cells.str.contains(READS_EITHER_WAY).to_numpy().reshape(values.shape).any(axis=1)
        for owner in [] if self._decimal_given else np.unique(owners[is_doubtful]):
            own = cells.filter(np.repeat(owners == owner, len(numeric)))
            fits[owner] &= (
                choose_decimal(own, len(numeric), self.text.separator, japanese=False) == grid.style.decimal
            )
        return np.asarray(fits)

    def _may_be_heading(self, cells: Sequence[str], values: Floats) -> bool:
        """A first row of whole numbers could hold years or codes."""
        layout = self.text.grid.layout
        labels = [cells[position] for position in layout.positions[~layout.numeric]]
        return bool(np.nanmin(values) >= 1800 or any(not c or ABOUT_COLUMNS.fullmatch(c) for c in labels))


@dataclass(frozen=True)
class _SharedGrid(Grid):
    """Its lines are counted through several files, each of which has its first at one of ``starts``."""

    names: Sequence[str] = ()
    starts: Sequence[int] = ()

    def place(self, line: int, position: int | None = None) -> str:  # noqa: ARG002
        k = int(np.searchsorted(self.starts, line, "right")) - 1
        return place_of(self.names[k], line - self.starts[k] + self.layout.first_line, is_sheet=False)


class AlikeFiles:
    """Files that fit a pattern. Unless they are held in memory, each pass reads them again."""

    def __init__(
        self, pattern: Pattern, files: Sequence[InputFile], rows: CellRows, starts: Integers
    ) -> None:
        self._pattern, self._files = pattern, files
        grid, layout = pattern.text.grid, pattern.text.grid.layout
        numeric = np.flatnonzero(layout.numeric).tolist()
        cells, values, _ = grid.numbers(rows, numeric)
        types = list(pattern.schema.types)
        for k in np.flatnonzero((np.floor(values) < values).any(axis=0)):
            types[numeric[k]] = np.dtype(np.float64)
        overlong = overlong_columns(values, lambda k: cells.gather_every(len(numeric), k).head(200).to_list())
        self.schema = replace(
            pattern.schema,
            types=types,
            n_rows=len(rows),
            origin=files[0].name,
            notes=(),
            overlong=tuple(numeric[k] for k in overlong),
        )
        self._held = self._reader(rows, starts) if all(file.hold for file in files) else None

    def batches(self, numbers: Sequence[int], texts: Sequence[int] = ()) -> Iterator[Batch]:
        return self._opened().batches(numbers, texts)

    def ends(self, numbers: Sequence[int], texts: Sequence[int], limit: int) -> Batch:
        return self._opened().ends(numbers, texts, limit)

    def place(self, row: int) -> str:
        return self._opened().place(row)

    def _opened(self) -> HeldReader:
        if self._held:
            return self._held
        with ExitStack() as checks:
            for file in self._files:
                checks.enter_context(file.unchanged())
            return self._reader(*self._pattern.rows(self._files))

    def _reader(self, rows: CellRows, starts: Integers) -> HeldReader:
        grid, names = self._pattern.text.grid, [file.name for file in self._files]
        shared = _SharedGrid(grid.where, grid.layout, grid.style, names=names, starts=starts.tolist())
        return HeldReader(shared, rows, self.schema)
