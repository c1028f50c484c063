"""What a step of a recipe is, and the block of rows that it works on."""

from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats, Matrix, cells_where, is_sparse
from eigenlens._prepare.learning import FittedRows
from eigenlens._rows.preparing import Beside, OnFault, Positions
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._text.numbers import exact


@dataclass
class Block:
    """Some rows on their way through a recipe. ``x`` is a float64 copy, which a step may overwrite."""

    x: Matrix
    names: Sequence[str]
    numbers: Floats
    texts: Sequence[NDArray[Any]]
    """``numbers`` and ``texts`` are the cells of the columns that the recipe reads beside its inputs."""
    on_fault: OnFault
    blank: list[Positions] = field(default_factory=list)
    """The rows that will come out blank."""

    @property
    def cells(self) -> Floats:
        """The stored cells, to be changed in place."""
        cells: Floats = self.x.data if is_sparse(self.x) else self.x
        return cells

    def row_sums(self) -> Floats:
        return np.asarray(self.x.sum(axis=1))

    def divide_rows(self, divisors: Floats) -> None:
        each = np.repeat(divisors, np.diff(self.x.indptr)) if is_sparse(self.x) else divisors[:, None]
        np.divide(self.cells, each, out=self.cells)

    def reject(self, is_unfit: NDArray[np.bool_], reason: Callable[[int], str]) -> None:
        """Report the rows that the step cannot take, unless an earlier step has given them up."""
        rows = np.flatnonzero(is_unfit)
        if len(rows) and self.blank:
            rows = np.setdiff1d(rows, np.concatenate(self.blank))
        if len(rows):
            self.on_fault(rows, reason)
            self.blank.append(rows)

    def reject_cells(
        self, test: Callable[[Floats], NDArray[np.bool_]], key: str, columns: Sequence[int] | None = None
    ) -> None:
        """Reject each row with a cell that passes ``test``. The message ``key`` gets its column and value."""
        x = self.x if columns is None else self.x[:, list(columns)]
        is_unfit = np.zeros(x.shape[0], bool)
        is_unfit[cells_where(test, x)[0]] = True
        if is_sparse(x) and test(np.zeros(1))[0]:  # the cells that are not stored fail too
            is_unfit |= np.diff(x.indptr) < x.shape[1]

        def reason(row: int) -> str:
            cells = x[[row]].toarray()[0] if is_sparse(x) else x[row]
            k = int(test(cells).argmax())
            return say(key, column=self.names[k if columns is None else columns[k]], value=float(cells[k]))

        self.reject(is_unfit, reason)


@dataclass(frozen=True)
class Step:
    """One change to the rows. A subclass's fields are all that a model stores of it: numbers, text, tuples.

    Its sentence is ``prepare.did.<name>`` in the catalogue, which is given the fields.
    """

    name: ClassVar[str]
    reads_whole_rows: ClassVar[bool] = True
    """Whether a cell's new value depends on the rest of its row, so that a gap blanks the row."""
    keeps_sparse: ClassVar[bool] = False
    is_linear: ClassVar[bool] = False
    can_be_undone: ClassVar[bool] = False
    learns: ClassVar[bool] = False
    """Whether ``learned`` goes through the rows."""

    @classmethod
    def parse(cls, argument: str | None) -> Self:
        """From what follows the colon in ``prepare=``."""
        if argument is not None:
            raise InputError(say("prepare.takes_no_argument", step=cls.name, argument=argument))
        return cls()

    @property
    def argument(self) -> float | None:
        return None

    @property
    def spelling(self) -> str:
        """As it is written in ``prepare=``."""
        return self.name if self.argument is None else f"{self.name}:{exact(self.argument)}"

    @property
    def is_spelled_in_full(self) -> bool:
        """Whether ``spelling`` would give this step again."""
        return True

    @property
    def takes_zeros(self) -> bool:
        return True

    @property
    def beside(self) -> Beside:
        return Beside()

    def learned(self, rows: FittedRows) -> Self:
        """Ready to be applied. ``rows`` are the fitted ones, as the earlier steps leave them."""
        return self

    def allowing_zeros(self, rows: FittedRows) -> "Step":
        """The usual stand-in for a step that cannot take a zero. ``rows`` are as the table has them."""
        return self

    def apply(self, block: Block) -> None:
        raise NotImplementedError

    def undo(self, x: Floats) -> None:
        """In place, where the step ``can_be_undone``."""

    def outputs(self, names: Sequence[str]) -> Sequence[str]:
        return names

    def origins(self, origins: Sequence[int], first_text: int) -> Sequence[int]:
        """See ``Recipe.origins``, of which this is one step. The texts beside count from ``first_text``."""
        return origins

    def sentence(self, names: Sequence[str]) -> str:
        return say(f"prepare.did.{self.name}", **vars(self))

    def formula(self, k: int, cell: str, quotient: Callable[[str, str], str]) -> str:
        """What ``cell`` of the variable at ``k`` becomes. ``quotient`` writes a division by a column."""
        return f"{self.name}({cell})"

    def intent(self, names: Sequence[str], shared: Collection[str]) -> Hashable:
        """What was asked for these shared variables, apart from anything learned; ``None`` if nothing."""
        return self.spelling

    def effect(self, names: Sequence[str]) -> Hashable:
        """Equal for two steps that do exactly the same to columns of the same names, in any order."""
        return self.spelling, frozenset(names)


def positive_number(step: str, argument: str) -> float:
    try:
        value = float(argument)
    except ValueError:
        value = np.nan
    if not 0 < value < np.inf:
        raise InputError(say("prepare.needs_positive", step=step, argument=argument))
    return value
