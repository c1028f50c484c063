"""``top``: only the variables that vary most."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self

import numpy as np

from eigenlens._engine.matrices import Floats
from eigenlens._engine.parts import Part
from eigenlens._prepare.learning import FittedRows, require_rows
from eigenlens._prepare.step import Block, Step
from eigenlens._rows.preparing import Positions
from eigenlens._text import say
from eigenlens._text.errors import InputError


@dataclass(frozen=True)
class Top(Step):
    count: int
    columns: tuple[int, ...] = ()

    name, reads_whole_rows, keeps_sparse, is_linear, learns = "top", False, True, True, True

    @classmethod
    def parse(cls, argument: str | None) -> Self:
        if argument is None or not argument.isdecimal() or int(argument) < 1:
            raise InputError(say("prepare.needs_count", step=cls.name, argument=argument or ""))
        return cls(int(argument))

    @property
    def argument(self) -> int:
        return self.count

    def learned(self, rows: FittedRows) -> Self:
        moments = rows.moments()
        spread = moments.scatter
        if rows.keeps_gaps(moments.rows, moments.dropped):
            spread = _variances_across_gaps(rows)
        else:
            require_rows(moments.rows, self.name)
        # Of columns that vary alike the earlier is taken, whatever this machine's rounding has made of them.
        digits, exponents = np.frexp(spread)
        columns = np.sort(np.argsort(-np.ldexp(digits.round(9), exponents), kind="stable")[: self.count])
        return type(self)(self.count, tuple(columns.tolist()))

    @cached_property
    def _positions(self) -> Positions:
        return np.array(self.columns)

    def apply(self, block: Block) -> None:
        block.x = block.x[:, self._positions]

    def outputs(self, names: Sequence[str]) -> Sequence[str]:
        return [names[k] for k in self.columns]

    def origins(self, origins: Sequence[int], first_text: int) -> Sequence[int]:
        return [origins[k] for k in self.columns]

    def sentence(self, names: Sequence[str]) -> str:
        return say("prepare.did.top", count=len(self.columns), p=len(names))

    def formula(self, k: int, cell: str, quotient: Callable[[str, str], str]) -> str:
        return cell

    def effect(self, names: Sequence[str]) -> Hashable:
        return self.name, frozenset(self.outputs(names))


def _variances_across_gaps(rows: FittedRows) -> Floats:
    """Each column's, over the rows in which it has a value; −1 if it has none."""
    with np.errstate(all="ignore"):
        weight, first, _ = rows.total(partial(_sums_about, np.zeros(rows.p)))
        squares = rows.total(partial(_sums_about, np.nan_to_num(first / weight)))[2]
        return np.asarray(np.nan_to_num(squares / weight, nan=-1))


def _sums_about(centre: Floats, part: Part) -> Floats:
    """Σ w, Σ w d and Σ w d² over the cells that are present, where d is the distance from ``centre``."""
    sums = np.zeros((3, len(centre)))
    for block in part.blocks(max(2**18 // len(centre), 1)):
        distances = np.asarray(block.x - centre[None])
        present, distances = ~np.isnan(distances), np.nan_to_num(distances)
        sums += [block.frequencies @ each for each in (present, distances, distances**2)]
    return sums
