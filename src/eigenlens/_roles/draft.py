"""The roles while they are being decided: what each rule is shown, and where it writes what it found."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats
from eigenlens._engine.records import cached_property
from eigenlens._options import Options
from eigenlens._read.containers.label_texts import label_texts
from eigenlens._read.tabular import Schema
from eigenlens._roles.named import Named
from eigenlens._roles.sample import Sample
from eigenlens._roles.taken import ColumnRole
from eigenlens._roles.vocabulary import Word, summary_words
from eigenlens._text import say
from eigenlens._text.arguments import option_name
from eigenlens._text.errors import InputError
from eigenlens._text.notes import Note
from eigenlens._text.remedies import Remedy, remedy

Level: TypeAlias = Literal["info", "warning"]
LEADING = 20
"""How many of the first columns may name the rows."""
_COLUMNS_WITH_WORDS = 5


def as_is() -> Remedy:
    return remedy(say("roles.do.as_is"), as_is=True)


def as_rows(options: Options, cells: Floats) -> Remedy:
    """Take the ``cells`` of a matrix for rows. A triangle is refused as rows unless its blanks are zeros."""
    unset = [*options.given(["n_rows"])]
    if np.isnan(cells).any():
        return remedy(say("matrix.as_rows_with_zeros"), unset=unset, as_is=True, missing="zero")
    return remedy(say("matrix.as_rows"), unset=unset, as_is=True)


def including(names: Sequence[str], shown: Sequence[str] = ()) -> Remedy:
    return remedy(say("roles.do.include", columns=shown or names), include=list(names))


def doing_without(options: Sequence[str], offer: Remedy) -> Remedy:
    """``offer``, which first takes these options back, if there are any."""
    if not options:
        return offer
    label = say("roles.do.and_without", done=offer.label, options=[*map(option_name, options)])
    return remedy(label, **{**offer.changes, "unset": [*offer.changes.get("unset", ()), *options]})


@dataclass
class Draft:
    schema: Schema
    options: Options
    named: Named
    sample: Sample
    kinds: dict[int, str]
    """What the columns' names suggest."""
    unexplained: list[int]
    """The columns of numbers that no rule has explained, even those that the user left out.

    So a total is still found when one of its parts is excluded, and one choice changes no other role.
    """
    columns: dict[int, ColumnRole]
    label: int | None
    weight: int | None
    totals: dict[int, str] = field(default_factory=dict)
    """The sample's rows that sum up others, each with the reason."""
    codes: dict[int, tuple[float, ...]] = field(default_factory=dict)
    matrix: tuple[list[str], Floats] | None = None
    notes: list[Note] = field(default_factory=list)
    refusal: InputError | None = None

    def names(self, columns: Iterable[int]) -> tuple[str, ...]:
        return tuple(map(self.schema.names.__getitem__, columns))

    def tell(
        self, code: str, level: Level, message: str, subjects: tuple[str, ...], *remedies: Remedy
    ) -> None:
        self.notes.append(Note(code, level, message, subjects, remedies))

    def variables(self) -> list[int]:
        """The columns of numbers that would be fitted as things stand."""
        types, taken = self.schema.types, self.columns
        return [k for k in self.named.offered if types[k] is not None and k not in taken]

    def is_open(self, column: int) -> bool:
        """Whether the column's role is still for a rule to decide."""
        return not (self.named.is_listed or column in self.columns or column in self.named.wanted)

    def cells(self, columns: Sequence[int]) -> Floats:
        """These columns of the sample, which are among its numbers."""
        sample = self.sample
        is_all = len(columns) == len(sample.numeric)
        return sample.x if is_all else sample.x[:, [sample.places[k] for k in columns]]

    def measured(self) -> list[int]:
        """The unexplained columns of which the sample has the numbers."""
        return list(filter(self.sample.places.__contains__, self.unexplained))

    def ordinary(self) -> NDArray[np.bool_] | slice:
        """The sample's rows that are not totals."""
        return ~np.isin(np.arange(len(self.sample.x)), list(self.totals)) if self.totals else slice(None)

    def values(self, column: int) -> Floats:
        """A column's numbers, without its gaps and without the rows that may be summaries."""
        values = self.sample.values(column)
        if self.totals or self.words:
            values = np.delete(values, [*self.totals, *self.words])
        return values[np.isfinite(values)]

    @cached_property
    def has_index(self) -> bool:
        """Whether a frame labels its rows by more than the numbers from 0 that it has by default."""
        index = self.sample.index
        if index is None:
            return False
        if hasattr(index, "step") and index.name is None:  # a RangeIndex
            return (index.start, index.step) != (0, 1)
        is_default = index.dtype.kind == "i" and index.name is None
        return not (
            is_default and np.array_equal(index[: self.sample.n_first], np.arange(self.sample.n_first))
        )

    @cached_property
    def index_texts(self) -> list[str]:
        return label_texts(self.sample.index) if self.has_index else []

    def labels(self) -> list[str]:
        """Those of the sample's rows, or none."""
        return self.index_texts if self.label is None else self.sample.texts(self.label)

    @cached_property
    def words(self) -> dict[int, Word]:
        """The sample's rows that are called a summary. The word may stand in any leading column."""
        sample, found = self.sample, dict[int, Word]()
        leading = [k for k in sample.typed if k < LEADING and k not in sample.places][:_COLUMNS_WITH_WORDS]
        for k in reversed([k for k in (self.named.label, *leading) if k in sample.typed]):
            found |= summary_words(sample.texts(k))
        if self.has_index and sample.index.dtype.kind not in "iufM":
            for level in range(sample.index.nlevels):
                found |= summary_words(label_texts(sample.index.get_level_values(level)))
        return found
