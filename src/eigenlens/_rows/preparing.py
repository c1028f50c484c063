"""All that the rows need to know of a recipe, and what happens to a row that one of its steps cannot take."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats, Matrix, is_sparse
from eigenlens._text import say
from eigenlens._text.errors import warn
from eigenlens._text.notes import Note
from eigenlens._text.remedies import Remedy

if TYPE_CHECKING:
    from eigenlens._rows.source import Source

Positions: TypeAlias = NDArray[np.intp]
OnFault: TypeAlias = Callable[[Positions, Callable[[int], str]], None]
"""Is told of rows that a step cannot take, and given a function that words the reason for any one of them."""


class Beside(NamedTuple):
    """The columns that a recipe reads besides its inputs, by name or by position."""

    numbers: tuple[Any, ...] = ()
    texts: tuple[Any, ...] = ()


class Preparing(Protocol):
    """See ``Recipe``, which is the only kind."""

    @property
    def inputs(self) -> tuple[str, ...]: ...

    @property
    def beside(self) -> Beside: ...

    @property
    def outputs(self) -> Sequence[str]: ...

    @property
    def origins(self) -> Sequence[int]: ...

    @property
    def unchanged(self) -> Sequence[int]: ...

    @property
    def keeps_sparse(self) -> bool: ...

    def apply(
        self, x: Matrix, numbers: Floats, texts: Sequence[NDArray[Any]], on_fault: OnFault
    ) -> tuple[Matrix, Positions]: ...

    def alternatives(self, source: "Source") -> list[Remedy]: ...


@dataclass
class UnfitWatch:
    """Warns once that rows were left blank, with one of them as an example."""

    example: tuple[str, str] | None = None
    """A row's label and the reason. Any thread may set it."""
    has_warned: bool = False

    def warn(self) -> None:
        if self.example and not self.has_warned:
            self.has_warned, (label, reason) = True, self.example
            warn(Note("new-rows", "warning", say("prepare.left_blank", label=label, reason=reason)), 5)


def blanked(x: Matrix, rows: Positions) -> Matrix:
    """``x`` with gaps in these rows. A sparse row gets one in its first cell, since it may store none."""
    if not len(rows):
        return x
    if is_sparse(x):
        is_blank = np.zeros(x.shape[0], bool)
        is_blank[rows] = True
        x.data[np.repeat(is_blank, np.diff(x.indptr))] = np.nan
        return x + type(x)((np.full(len(rows), np.nan), (rows, np.zeros_like(rows))), shape=x.shape)
    x[rows] = np.nan
    return x
