"""Variables that were constant in a fit. The scores ignore them, so a change in new rows would go unseen."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.centring import Centring
from eigenlens._engine.matrices import EPS, Floats, Matrix, is_sparse
from eigenlens._text import say
from eigenlens._text.errors import warn
from eigenlens._text.notes import Note

_ROUNDINGS = 8
"""A column counts as constant up to a spread of two roundings, so single cells lie a few more away."""


@dataclass(frozen=True)
class ConstantWatch:
    names: Sequence[str]
    """Of all the variables."""
    columns: NDArray[np.intp]
    values: Floats
    slack: Floats
    moved: set[int] = field(default_factory=set)
    told: set[int] = field(default_factory=set)

    @classmethod
    def of(cls, centring: Centring, names: Sequence[str], resolution: Floats) -> "ConstantWatch":
        columns = np.flatnonzero(~centring.active)
        values = centring.mean[columns]
        return cls(names, columns, values, _ROUNDINGS * np.maximum(resolution[columns], EPS) * abs(values))

    def look(self, x: Matrix) -> None:
        if not x.shape[0]:
            return
        cells = x[:, self.columns]
        if is_sparse(cells):
            low, high = cells.nanmin(axis=0).toarray().ravel(), cells.nanmax(axis=0).toarray().ravel()
        else:
            low, high = np.fmin.reduce(cells), np.fmax.reduce(cells)
        moved = (high - self.values > self.slack) | (self.values - low > self.slack)
        self.moved.update(self.columns[moved].tolist())

    def warn(self) -> None:
        """Once for each column, however many passes are made."""
        if news := sorted(self.moved - self.told):
            self.told.update(news)
            names = tuple(self.names[k] for k in news)
            warn(Note("new-rows", "warning", say("sources.constant_moved", columns=names), names), 5)
