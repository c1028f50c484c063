"""``log``, ``log1p`` and ``sqrt``: one function of each cell, in all the variables or in some."""

from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from eigenlens._engine.matrices import Floats, is_sparse
from eigenlens._prepare.learning import FittedRows
from eigenlens._prepare.step import Block, Step
from eigenlens._rows.columns import Finder
from eigenlens._text import say
from eigenlens._text.arguments import without
from eigenlens._text.errors import InputError


@dataclass(frozen=True)
class Cellwise(Step):
    columns: tuple[int, ...] | None = None
    """Positions among the variables; ``None`` for all."""
    which: str | None = None
    """The name, range or pattern after the colon, by which ``learned`` finds those positions."""

    reads_whole_rows, keeps_sparse, can_be_undone = False, True, True
    function: ClassVar[np.ufunc]
    inverse: ClassVar[np.ufunc]
    highest_refused: ClassVar[float]
    lowest_result: ClassVar[float] = -np.inf
    """A rebuilt value may fall below this, and must not then come back as a large one."""
    form: ClassVar[str]

    @classmethod
    def parse(cls, argument: str | None) -> Self:
        return cls(which=argument or None)

    @property
    def spelling(self) -> str:
        return self.name if self.which is None else f"{self.name}:{self.which}"

    @property
    def is_spelled_in_full(self) -> bool:
        return self.columns is None or self.which is not None

    @property
    def takes_zeros(self) -> bool:
        return self.highest_refused < 0

    def learned(self, rows: FittedRows) -> Self:
        if self.which is None:
            return self
        schema = rows.source.reader.schema
        names = [schema.names[k] for k in Finder(schema).many([self.which], "prepare")]
        wanted = set(names)
        if not (columns := tuple(k for k, name in enumerate(rows.source.names) if name in wanted)):
            raise InputError(
                say("prepare.not_analysed", option=self.spelling, columns=names), [without("prepare")]
            )
        return type(self)(columns, self.which)

    def apply(self, block: Block) -> None:
        block.reject_cells(
            lambda cells: cells <= self.highest_refused, f"prepare.bad.{self.name}", self.columns
        )
        if self.columns is None:
            self.function(block.cells, out=block.cells)
            return
        chosen = np.zeros(block.x.shape[1], bool)
        chosen[list(self.columns)] = True
        self.function(
            block.cells, out=block.cells, where=chosen[block.x.indices] if is_sparse(block.x) else chosen
        )

    def undo(self, x: Floats) -> None:
        columns = slice(None) if self.columns is None else list(self.columns)
        x[:, columns] = self.inverse(np.maximum(x[:, columns], self.lowest_result))

    def sentence(self, names: Sequence[str]) -> str:
        if self.columns is None:
            return say(f"prepare.did.{self.name}")
        return say(f"prepare.did_to_some.{self.name}", columns=self._among(names))

    def formula(self, k: int, cell: str, quotient: Callable[[str, str], str]) -> str:
        if self.columns is not None and k not in self.columns:
            return cell
        return self.form.format(f"({cell})" if "+" in self.form and cell.startswith(("-", "−")) else cell)

    def intent(self, names: Sequence[str], shared: Collection[str]) -> Hashable:
        changed = frozenset(self._among(names)).intersection(shared)
        return (self.name, changed) if changed else None

    def effect(self, names: Sequence[str]) -> Hashable:
        return self.name, frozenset(self._among(names))

    def _among(self, names: Sequence[str]) -> Sequence[str]:
        return names if self.columns is None else [names[k] for k in self.columns]


class Log(Cellwise):
    name, function, inverse, highest_refused, form = "log", np.log, np.exp, 0.0, "ln({})"

    def allowing_zeros(self, rows: FittedRows) -> Step:
        return Log1p(self.columns, self.which)


class Log1p(Cellwise):
    name, function, inverse, highest_refused, form = "log1p", np.log1p, np.expm1, -1.0, "ln(1 + {})"


class Sqrt(Cellwise):
    name, function, inverse, form = "sqrt", np.sqrt, np.square, "√({})"
    highest_refused, lowest_result = -np.finfo(float).tiny, 0.0
