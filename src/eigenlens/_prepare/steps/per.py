"""``per``: every variable divided by another column, such as a population."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from eigenlens._prepare.learning import FittedRows
from eigenlens._prepare.step import Block, Step
from eigenlens._rows.columns import Finder
from eigenlens._rows.preparing import Beside
from eigenlens._text import say
from eigenlens._text.errors import InputError


@dataclass(frozen=True)
class Per(Step):
    column: str

    name, reads_whole_rows, keeps_sparse = "per", False, True

    @classmethod
    def parse(cls, argument: str | None) -> Self:
        if not argument:
            raise InputError(say("prepare.needs_column"))
        return cls(argument)

    @property
    def spelling(self) -> str:
        return f"per:{self.column}"

    @property
    def beside(self) -> Beside:
        return Beside(numbers=(self.column,))

    def learned(self, rows: FittedRows) -> Self:
        """With the column's name as the table spells it."""
        if rows.source.selection.beside.numbers:
            raise InputError(say("prepare.needs_column"))
        schema = rows.source.reader.schema
        return type(self)(schema.names[Finder(schema).one(self.column, "prepare")])

    def apply(self, block: Block) -> None:
        divisors = block.numbers[:, 0]
        block.reject(
            (divisors == 0) | np.isinf(divisors),
            lambda row: say("prepare.bad.per", column=self.column, value=float(divisors[row])),
        )
        block.blank.append(np.flatnonzero(np.isnan(divisors)))
        block.divide_rows(divisors)

    def formula(self, k: int, cell: str, quotient: Callable[[str, str], str]) -> str:
        return quotient(cell, self.column)

    def effect(self, names: Sequence[str]) -> Hashable:
        return self.spelling
