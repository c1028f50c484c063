"""``total`` and ``hellinger``: each row as shares of its own sum."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from eigenlens._prepare.step import Block, Step, positive_number
from eigenlens._text import say


@dataclass(frozen=True)
class Total(Step):
    target: float = 1.0

    name, keeps_sparse = "total", True

    @classmethod
    def parse(cls, argument: str | None) -> Self:
        return cls() if argument is None else cls(positive_number(cls.name, argument))

    @property
    def argument(self) -> float | None:
        return None if self.target == 1 else self.target

    def apply(self, block: Block) -> None:
        _scale_rows_to(self.target, block, self.name)


@dataclass(frozen=True)
class Hellinger(Step):
    """The square roots of the shares (Legendre and Gallagher 2001)."""

    name, keeps_sparse = "hellinger", True

    def apply(self, block: Block) -> None:
        block.reject_cells(lambda cells: cells < 0, "prepare.bad.negative_count")
        _scale_rows_to(1.0, block, self.name)
        np.sqrt(block.cells, out=block.cells)


def _scale_rows_to(target: float, block: Block, step: str) -> None:
    sums = block.row_sums()
    block.reject(sums <= 0, lambda row: say("prepare.bad.total", step=step, total=float(sums[row])))
    block.divide_rows(sums / target)
