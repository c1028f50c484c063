"""``smooth``, ``derivative1`` and ``derivative2``: a Savitzky–Golay filter of degree 2 along each row."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from eigenlens._prepare.learning import FittedRows
from eigenlens._prepare.step import Block, Step
from eigenlens._text import say
from eigenlens._text.errors import InputError

_ROUNDING = 1e-13
"""What the filter may lose, as a share of a row's largest cell."""


@dataclass(frozen=True)
class Smooth(Step):
    window: int = 11

    name, is_linear = "smooth", True
    derivative: ClassVar[int] = 0

    @classmethod
    def parse(cls, argument: str | None) -> Self:
        if argument is None:
            return cls()
        if not argument.isdecimal() or int(argument) < 3 or int(argument) % 2 == 0:
            raise InputError(say("prepare.bad_window", step=cls.name, argument=argument))
        return cls(int(argument))

    @property
    def argument(self) -> int:
        return self.window

    def learned(self, rows: FittedRows) -> Self:
        if self.window > rows.p:
            raise InputError(say("prepare.window_too_wide", step=self.name, window=self.window, p=rows.p))
        return self

    def apply(self, block: Block) -> None:
        from scipy.signal import savgol_filter

        if len(block.x):
            # SciPy cannot fit the ends of a row with a gap. Such a row comes out blank anyway.
            cells = np.nan_to_num(block.x, copy=False, posinf=0, neginf=0)
            block.x = filtered = savgol_filter(cells, self.window, 2, self.derivative)
            # A straight row leaves only rounding, which a later step would blow up. It is made truly flat.
            noise = _ROUNDING * np.maximum(cells.max(axis=1), -cells.min(axis=1))
            for row in np.flatnonzero(np.ptp(filtered, axis=1) <= noise):
                filtered[row] = level if abs(level := filtered[row, 0]) > noise[row] else 0

    def effect(self, names: Sequence[str]) -> Hashable:
        return self.spelling, tuple(names)


class FirstDerivative(Smooth):
    name, derivative = "derivative1", 1


class SecondDerivative(Smooth):
    name, derivative = "derivative2", 2
