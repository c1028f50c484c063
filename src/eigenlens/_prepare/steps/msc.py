"""``msc``, multiplicative scatter correction (Geladi, MacDougall and Martens 1985)."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from eigenlens._engine.matrices import EPS
from eigenlens._prepare.learning import FittedRows, require_rows
from eigenlens._prepare.step import Block, Step
from eigenlens._text import say
from eigenlens._text.errors import InputError


@dataclass(frozen=True)
class Msc(Step):
    """Each row x becomes (x − a) / b, where a + b · reference is its least-squares line."""

    reference: tuple[float, ...] = ()
    """The mean of the fitted rows."""

    name, learns = "msc", True

    def learned(self, rows: FittedRows) -> Self:
        moments = rows.moments()
        require_rows(moments.rows, self.name)
        mean = moments.shift + moments.offset
        if not np.ptp(mean) > 16 * EPS * np.hypot(mean, np.sqrt(moments.scatter / moments.weight)).max():
            raise InputError(say("prepare.flat_reference"))
        return type(self)(tuple(mean.tolist()))

    def apply(self, block: Block) -> None:
        x, level = block.x, np.mean(self.reference)
        shape, largest = np.subtract(self.reference, level), abs(x).max(axis=1)
        x -= x.mean(axis=1, keepdims=True)
        slopes = x @ shape / (shape @ shape)
        is_unrelated = abs(slopes) * abs(shape).max() <= 16 * EPS * largest
        block.reject(is_unrelated, lambda _: say("prepare.bad.msc"))
        block.divide_rows(slopes)
        x += level

    def effect(self, names: Sequence[str]) -> Hashable:
        return self.name, frozenset(zip(names, self.reference, strict=True))
