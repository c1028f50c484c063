"""``clr``, the centred log-ratio of a composition (Aitchison 1982)."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from eigenlens._engine.matrices import is_sparse
from eigenlens._engine.parts import Part
from eigenlens._prepare.learning import FittedRows
from eigenlens._prepare.step import Block, Step, positive_number
from eigenlens._text import say


@dataclass(frozen=True)
class Clr(Step):
    added: float = 0.0

    name = "clr"

    @classmethod
    def parse(cls, argument: str | None) -> Self:
        return cls() if argument is None else cls(positive_number(cls.name, argument))

    @property
    def argument(self) -> float | None:
        return self.added or None

    @property
    def takes_zeros(self) -> bool:
        return bool(self.added)

    def allowing_zeros(self, rows: FittedRows) -> Self:
        """Half of the smallest part that was detected stands in for a zero."""
        if self.added or (least := rows.source.reduce(_smallest_part, min)) == np.inf:
            return self
        return type(self)(float(f"{least / 2:.1g}"))

    def apply(self, block: Block) -> None:
        block.reject_cells(lambda cells: cells < 0, "prepare.bad.negative_part")
        if not self.added:
            block.reject_cells(lambda cells: cells == 0, "prepare.bad.clr")
        x = block.x
        x += self.added
        np.log(x, out=x)
        x -= x.mean(axis=1, keepdims=True)

    def sentence(self, names: object) -> str:
        return say("prepare.did.clr_shifted" if self.added else "prepare.did.clr", added=self.added)


def _smallest_part(part: Part) -> float:
    cells = part.x.data if is_sparse(part.x) else part.x
    return float(cells[cells > 0].astype(float).min(initial=np.inf))
