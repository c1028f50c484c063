"""What every kind of input looks like from the outside: a schema, and batches of rows."""

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, TypeGuard, TypeVar

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.matrices import row_range
from eigenlens._text.notes import Note

T = TypeVar("T")


@dataclass(frozen=True)
class Schema:
    """What is known of a table before its rows are read. Columns are referred to by position."""

    names: Sequence[str]
    """Distinct names, one per column."""
    types: Sequence[np.dtype[Any] | None]
    """The type in which each column's numbers are stored; ``None`` for text, dates and the like."""
    n_rows: int
    """Exact where that is free, else an estimate. It steers the choice of solver and the progress bar."""
    named: bool = True
    """False when the input has no names (x1, x2, … were made up), so columns match by position."""
    origin: str | None = None
    """The file or files, as the user would write them; ``None`` for data in memory."""
    index: tuple[int, ...] = ()
    """The columns that the file itself marks as its rows' names, as a blank corner cell or pandas does."""
    unnamed: tuple[int, ...] = ()
    """The columns that have no name in the file, and were given one such as "row" or "x3"."""
    partial: tuple[int, ...] = ()
    """The columns that some of several files lack."""
    weight: int | None = None
    """The column that the file itself marks as its rows' weights, as SPSS does."""
    grouping: tuple[str, int] | None = None
    """The label and the number of a header line that sorts the columns into groups."""
    orders: Mapping[int, Sequence[object]] = field(default_factory=dict)
    """The categories, lowest first, of each column that is stored as an ordered categorical."""
    is_array: bool = False
    """True for a bare grid of numbers, which is taken literally."""
    label: int | None = None
    """The column that names the rows. No reader fills this or ``set_aside``: the roles do."""
    set_aside: tuple[int, ...] = ()
    """Counters and codes, which are analysed only when the user names them."""
    notes: tuple[Note, ...] = ()
    """How the input was read."""
    paths: tuple[str, ...] = ()
    """The files as the caller gave them."""
    places: tuple[str, ...] = ()
    """The same as absolute paths, which hold after a change of the working folder."""
    sheet: str | None = None
    """The sheet of a workbook that was read."""
    options: Mapping[str, object] = field(default_factory=dict)
    """The arguments of ``read_table`` that differ from their defaults."""
    conventions: Mapping[str, Any] = field(default_factory=dict)
    """What was found out about the cells and holds for new rows too, such as their units or the codes for
    gaps. It is plain data, by topic and then by column name, and a model stores it as it is."""
    repeats: Mapping[str, str] = field(default_factory=dict)
    """The names that a reader made by numbering a repeated one, each with that one."""
    numbered: bool = False
    """True when the names are a frame's whole numbers or a field's ``headings``, which results give back."""
    overlong: tuple[int, ...] = ()
    """Columns written with more digits than a float holds."""
    access: Literal["memory", "stream", "cluster", "once"] = "stream"
    """Where the rows are: see `MemoryReader` and `ClusterReader`. An iterator gives its rows only once."""
    entries: int | None = None
    """How many cells a sparse table stores; ``None`` for a dense one."""
    headings: Any = None
    """A pandas index of the columns' own labels, where these are not text: floats, dates or tuples."""
    renamed: bool = False
    """True when the caller gave the names, so that new rows may come without them."""
    non_numeric: Mapping[int, Literal["categories", "lists", "lettered"]] = field(default_factory=dict)
    """What some of the columns without a type hold, where a user may well expect them to be analysed."""
    row_metadata: Any = None
    """A pandas frame that came with the table and has a line for each row, like AnnData's ``obs``."""
    n_metadata: int = 0
    """How many of the last columns were joined on to describe the rows. They are never fitted."""

    @property
    def n_own(self) -> int:
        """The number of columns before the metadata."""
        return len(self.names) - self.n_metadata


@dataclass(frozen=True)
class Batch:
    """Consecutive rows of the columns that were asked for."""

    numbers: Any
    """Rows × columns: a NumPy array in any real type and order, with NaN for a gap, or a CSR array."""
    texts: Sequence[NDArray[Any]] = ()
    """One array per column: the cells as typed, with ``None`` for an empty one."""
    index: Any = None
    """The rows' own labels, where the input has them apart from its columns."""

    def only(self, rows: Any) -> "Batch":
        """These rows, given as a slice, positions or a mask."""
        x = self.numbers
        numbers = row_range(x, slice(*rows.indices(x.shape[0]))) if isinstance(rows, slice) else x[rows]
        index = None if self.index is None else self.index[rows]
        return Batch(numbers, [cells[rows] for cells in self.texts], index)


class Reader(Protocol):
    """A table that can be read any number of times, unless its schema says otherwise."""

    @property
    def schema(self) -> Schema: ...

    def batches(self, numbers: Sequence[int], texts: Sequence[int] = ()) -> Iterator[Batch]:
        """Every row, in order and in bounded memory. Any column can be asked for as text."""

    def ends(self, numbers: Sequence[int], texts: Sequence[int], limit: int) -> Batch:
        """The first ``limit`` rows, then the last few of the others where those are cheap to reach."""

    def place(self, row: int) -> str:
        """Where the row at this position (from 0) is, in words for a message. It may be slow."""


class MemoryReader(Reader, Protocol):
    """A table whose rows can be taken in any order."""

    def take(self, rows: slice | list[int], numbers: Sequence[int], texts: Sequence[int]) -> Batch:
        """These rows and columns, as a view where the layout allows."""

    def batches(
        self, numbers: Sequence[int], texts: Sequence[int] = (), at_least: int = 0
    ) -> Iterator[Batch]:
        """In batches of about ``at_least`` rows or more."""


class ClusterReader(Reader, Protocol):
    """A table in partitions. The work goes to them, as ``work(batch, position of its first row)``.

    That position is 0 unless ``placed``, since counting the rows may cost a pass.
    """

    def reduce(
        self,
        work: Callable[[Batch, int], T],
        merge: Callable[[T, T], T],
        numbers: Sequence[int],
        texts: Sequence[int],
        placed: bool,
    ) -> T:
        """The partitions' results, merged in order."""

    def lazy_table(
        self,
        work: Callable[[Batch, int], Any],
        empty: Any,
        numbers: Sequence[int],
        texts: Sequence[int],
        placed: bool,
        rows_kept: bool,
        label_type: Any = None,
    ) -> Any:
        """The pandas frames that ``work`` returns, as one lazy collection with the columns of ``empty``.

        ``label_type`` is the type of their labels, if these are not the table's own.
        """


@functools.lru_cache(maxsize=16)
def made_up_names(count: int) -> tuple[str, ...]:
    return tuple(f"x{j}" for j in range(1, count + 1))


def array_schema(n: int, p: int, stored: np.dtype[Any], **fields: Any) -> Schema:
    """That of a bare grid of numbers."""
    return Schema(made_up_names(p), (stored,) * p, n, named=False, is_array=True, **fields)


def is_in_memory(reader: Reader) -> TypeGuard[MemoryReader]:
    return reader.schema.access == "memory"


def is_on_cluster(reader: Reader) -> TypeGuard[ClusterReader]:
    return reader.schema.access == "cluster"


def lines_of(reader: Reader, rows: Sequence[int]) -> list[int] | None:
    """The lines of a text file, or the rows of a sheet, that hold the rows at these positions, from 1.

    ``None`` where rows have no such numbers: in memory, in several files, or after turning.
    """
    lines = getattr(reader, "lines", None)
    return lines(rows) if lines else None


def heading_text(heading: object) -> str:
    """A frame's column label as a name. The levels of a tuple are joined."""
    return " / ".join(map(str, heading)) if isinstance(heading, tuple) else str(heading)


def fold(
    reader: Reader,
    work: Callable[[Batch], T],
    merge: Callable[[T, T], T],
    numbers: Sequence[int] = (),
    texts: Sequence[int] = (),
) -> T:
    """``work`` on every batch, wherever it is, with the results merged in order."""
    if is_on_cluster(reader):
        return reader.reduce(lambda batch, _: work(batch), merge, numbers, texts, placed=False)
    return functools.reduce(merge, map(work, reader.batches(numbers, texts)))
