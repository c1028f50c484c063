"""The table as taken: what each column and row is for, and why."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from eigenlens._engine.matrices import Floats
from eigenlens._rows.source import Source
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._text.notes import Note

Role: TypeAlias = Literal[
    "variable", "label", "weight", "supplementary", "category", "total", "identifier", "flag",
    "descriptive", "text", "empty", "excluded",
]  # fmt: skip


class ColumnRole(NamedTuple):
    """Columns that are ``supplementary``, a ``category``, a ``total`` or ``descriptive`` describe the fit."""

    role: Role
    reason: str = "named"
    """A key of ``roles.why`` in the catalogue. It is ``named`` where the user chose the role."""

    @property
    def why(self) -> str:
        return say(f"roles.why.{self.reason}")


class RowRole(NamedTuple):
    """A row that is not fitted. Only a ``supplementary`` one gets scores."""

    position: int
    """Among the table's rows, from 0."""
    label: str
    """What ``include_rows`` and ``exclude_rows`` call it."""
    role: Literal["total", "excluded", "supplementary"]
    reason: str = "named"
    line: int | None = None
    """Its line in the file, if it has no label there."""

    @property
    def why(self) -> str:
        return say(f"roles.why.{self.reason}")


_VARIABLE = ColumnRole("variable", "numbers")


@dataclass(frozen=True)
class Roles:
    source: Source
    notes: Sequence[Note] = ()
    columns: Mapping[int, ColumnRole] = field(default_factory=dict)
    """By position in the schema, every column but the plain variables, of which there may be very many."""
    rows: Sequence[RowRole] = ()
    """In the table's order. An iterator's one pass adds its later totals to these, and to the ``notes``."""
    gap_codes: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    """By column name, the numbers that are read as gaps."""
    matrix: tuple[list[str], Floats] | None = None
    """If the table is a covariance or correlation matrix: its variables' names, and its square of cells."""
    refusal: InputError | None = None
    """Why the table cannot be fitted as it stands. ``source`` may then have no variables."""
    sample_spread: Mapping[str, float] = field(default_factory=dict)
    """If the rules saw only the table's first rows, the variables' standard deviations there."""

    @property
    def is_matrix(self) -> bool:
        return self.matrix is not None

    def column(self, position: int) -> ColumnRole:
        return self.columns.get(position, _VARIABLE)

    def names(self, *roles: Role) -> list[str]:
        """Those of the columns that have one of these roles, in the table's order."""
        names = self.source.reader.schema.names
        positions = range(len(names)) if "variable" in roles else sorted(self.columns)
        return [names[k] for k in positions if self.column(k).role in roles]
