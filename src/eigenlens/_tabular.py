"""What every kind of input looks like from the outside: a schema, and batches of rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from eigenlens._notes import Note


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
    label: int | None = None
    """The column that names the rows unless the user picks another."""
    set_aside: tuple[int, ...] = ()
    """Counters and codes, which are analysed only when the user names them."""
    notes: tuple[Note, ...] = ()
    """How the input was read."""
    paths: tuple[str, ...] = ()
    """The files as the caller gave them."""
    options: Mapping[str, object] = field(default_factory=dict)
    """The arguments of ``read_table`` that differ from their defaults."""
    repeats: Mapping[str, str] = field(default_factory=dict)
    """The names that a reader made by numbering a repeated one, each with that one."""
    numbered: bool = False
    """True when the names are a frame's whole numbers, which results give back as such."""


@dataclass(frozen=True)
class Batch:
    """Consecutive rows of the columns that were asked for."""

    numbers: Any
    """Rows × columns: a NumPy array in any real type and order, with NaN for a gap, or a CSR array."""
    texts: Sequence[NDArray[Any]] = ()
    """One array per column: the cells as typed, with ``None`` for an empty one."""
    index: Any = None
    """The rows' own labels, where the input has them apart from its columns."""


class Reader(Protocol):
    """A table that can be read any number of times."""

    @property
    def schema(self) -> Schema: ...

    def batches(self, numbers: Sequence[int], texts: Sequence[int] = ()) -> Iterator[Batch]:
        """Every row, in order and in bounded memory. Any column can be asked for as text."""

    def ends(self, numbers: Sequence[int], texts: Sequence[int], limit: int) -> Batch:
        """The first ``limit`` rows, then the last few of the others where those are cheap to reach."""

    def place(self, row: int) -> str:
        """Where the row at this position (from 0) is, in words for a message. It may be slow."""
