"""What is done to the stored cells before they are centred: a division row by row, then logarithms."""

from dataclasses import dataclass

import numpy as np

from eigenlens._engine.matrices import Floats, Matrix, cells_where, dense, is_sparse


class OutOfRangeError(Exception):
    """Arguments: the step that cannot be taken, the row, the variable's position and its value."""


@dataclass(frozen=True)
class Preparation:
    """The steps that a model repeats on new rows. The divisors, which come after, are in ``Centring``."""

    per: str | None = None
    """The name of the column by which every variable is divided."""
    log: tuple[int, ...] = ()
    """The positions of the variables that become ln x."""
    log1p: tuple[int, ...] = ()
    """The positions of those that become ln(1 + x)."""

    def __bool__(self) -> bool:
        return bool(self.per is not None or self.log or self.log1p)

    def apply(self, x: Matrix, denominators: Floats | None) -> Matrix:
        """A prepared copy of these rows; a sparse one stays sparse. ``denominators`` are their ``per``."""
        x = x.astype(float)
        if denominators is not None:
            x = _divided(x, denominators)
        for step, columns, function, least in (
            ("log", self.log, np.log, 0),
            ("log1p", self.log1p, np.log1p, -1),
        ):
            if not columns:
                continue
            chosen = np.zeros(x.shape[1], bool)
            chosen[list(columns)] = True
            _refuse_up_to(least, x if chosen.all() else x[:, chosen], np.flatnonzero(chosen).tolist(), step)
            cells, where = (x.data, chosen[x.indices]) if is_sparse(x) else (x, chosen)
            function(cells, out=cells, where=chosen.all() or where)
        return x

    def undo_logarithms(self, x: Floats) -> Floats:
        """In place. The division cannot be undone, since scores do not hold the denominators."""
        with np.errstate(over="ignore"):
            for columns, inverse in (list(self.log), np.exp), (list(self.log1p), np.expm1):
                x[:, columns] = inverse(x[:, columns])
        return x


def _divided(x: Matrix, denominators: Floats) -> Matrix:
    """A row without a denominator becomes a row with gaps."""
    if not is_sparse(x):
        return np.divide(x, denominators[:, None], out=x)
    x.data /= np.repeat(denominators, np.diff(x.indptr))
    if len(blank := np.flatnonzero(np.isnan(denominators))):  # such a row may store no cell to show it
        x = x + type(x)((denominators[blank], (blank, np.zeros_like(blank))), shape=x.shape)
    return x


def _refuse_up_to(least: float, x: Matrix, positions: list[int], step: str) -> None:
    if is_sparse(x) and least == 0:  # the cells that are not stored are out of range too
        short = np.flatnonzero(np.bincount(x.indices, minlength=x.shape[1]) < x.shape[0])[:1]
        if len(short):
            x, positions = dense(x[:, short]), [positions[short[0]]]
    for row, k in zip(*cells_where(lambda cells: cells <= least, x), strict=True):
        raise OutOfRangeError(step, int(row), positions[k], float(x[row, k]))
