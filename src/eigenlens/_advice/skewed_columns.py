"""Positive columns whose variance a few large values carry, and which a logarithm evens out."""

import math
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from eigenlens._engine.matrices import Floats
from eigenlens._text import say
from eigenlens._text.notes import Note

_FEWEST_ROWS, _FEWEST_VALUES, _MOST_COLUMNS = 15, 10, 2048
_FEW = 0.05
_MOST = 0.7
"""In a normal column the largest 5 % hold 22 % of the variance, and in an exponential one 50 %."""


def skewed_columns(names: Sequence[str], numbers: Floats, logged: Collection[int] = ()) -> Iterator[Note]:
    """``numbers`` is a sample of the fitted rows. The ``logged`` columns are logarithms already."""
    numbers = numbers[:, :_MOST_COLUMNS]
    if len(numbers) < _FEWEST_ROWS:
        return
    low, high = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
    # Where a few values carry a column, the others lie in the lower half of its range.
    is_lopsided = (2 * numbers > high).sum(axis=0) <= 0.15 * len(numbers)
    suspects = [k for k in np.flatnonzero((low >= 0) & is_lopsided).tolist() if k not in logged]
    with np.errstate(all="ignore"):
        found = [k for k in suspects if _is_skewed(np.sort(numbers[:, k][~np.isnan(numbers[:, k])]))]
    if found:
        subjects = tuple(names[k] for k in found)
        remedy = say("screening.with_log1p" if (low[found] == 0).any() else "screening.with_log")
        yield Note(
            "skewed-column", "info", say("screening.skewed", columns=subjects, remedy=remedy), subjects
        )


def _is_skewed(ascending: Floats) -> bool:
    if len(ascending) < _FEWEST_ROWS or np.count_nonzero(np.diff(ascending)) + 1 < _FEWEST_VALUES:
        return False
    if not _share_of_the_largest(ascending) > _MOST:
        return False
    # A stray value, or a column of mostly zeros, is as lopsided after the logarithm.
    logarithms = np.log(ascending) if ascending[0] > 0 else np.log1p(ascending)
    return _share_of_the_largest(logarithms) < _MOST - 0.1


def _share_of_the_largest(ascending: Floats) -> float:
    squares = (ascending - ascending.mean()) ** 2
    return float(squares[-max(math.ceil(_FEW * len(squares)), 2) :].sum() / squares.sum())
