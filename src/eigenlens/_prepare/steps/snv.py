"""``snv``, the standard normal variate: each spectrum standardised by its own mean and deviation."""

from dataclasses import dataclass

import numpy as np

from eigenlens._engine.matrices import EPS
from eigenlens._prepare.step import Block, Step
from eigenlens._text import say


@dataclass(frozen=True)
class Snv(Step):
    name = "snv"

    def apply(self, block: Block) -> None:
        x = block.x
        mean = x.mean(axis=1)
        x -= mean[:, None]
        deviation = np.sqrt(np.einsum("ij,ij->i", x, x) / max(x.shape[1] - 1, 1))
        block.reject(deviation <= 16 * EPS * abs(mean), lambda _: say("prepare.bad.flat", step=self.name))
        block.divide_rows(deviation)
