"""All that the rows need to know of a recipe, and what happens to a row that one of its steps cannot take."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats, Matrix, is_sparse
from eigenlens._text import say
from eigenlens._text.errors import AnalysisWarning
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
    def keeps_sparse(self) -> bool: ...

    def apply(
        self, x: Matrix, numbers: Floats, texts: Sequence[NDArray[Any]], on_fault: OnFault
    ) -> tuple[Matrix, Positions]: ...

    def alternatives(self, source: "Source") -> list[Remedy]: ...


class UnfitRowError(Exception):
    """Arguments: the position of a row that should be fitted, and why a step cannot take it."""


@dataclass(frozen=True)
class UnfitWatch:
    """Gathers the reasons why rows were left blank, to warn of them once."""

    reasons: list[str] = field(default_factory=list)
    told: list[bool] = field(default_factory=list)

    def look(self, rows: Positions, reason: Callable[[int], str]) -> None:
        if not self.told and len(self.reasons) < 3:
            self.reasons.append(reason(int(rows[0])))

    def warn(self) -> None:
        if self.reasons and not self.told:
            self.told.append(True)
            reasons = list(dict.fromkeys(self.reasons))
            text = " ".join(map(str, [say("prepare.left_blank"), *reasons]))
            warnings.warn(text, AnalysisWarning, stacklevel=5)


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
