"""Positive columns whose variance a few large values carry, and which a logarithm evens out."""

import math
from collections.abc import Iterator

import numpy as np

from eigenlens._advice.glimpse import Glimpse
from eigenlens._advice.suited_steps import shares_one_unit
from eigenlens._engine.matrices import Floats
from eigenlens._fit.fit import Fit
from eigenlens._options import Options
from eigenlens._text import say
from eigenlens._text.notes import Note
from eigenlens._text.remedies import remedy

_FEWEST_ROWS, _FEWEST_VALUES, _MOST_COLUMNS = 15, 10, 2048
_FEW = 0.05
_MOST = 0.7
"""In a normal column the largest 5 % hold 22 % of the variance, and in an exponential one 50 %."""


def skewed_columns(fit: Fit, rows: Glimpse, options: Options) -> Iterator[Note]:
    """A table with a recipe of its own, or of a kind that has one, gets no advice on single columns."""
    if options.prepare or len(numbers := rows.prepared[:, :_MOST_COLUMNS]) < _FEWEST_ROWS:
        return
    low, high = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
    # Where a few values carry a column, the others lie in the lower half of its range.
    is_suspect = (low >= 0) & (np.ones(len(numbers)) @ (numbers > high / 2) <= 0.15 * len(numbers))
    if not np.count_nonzero(is_suspect):
        return
    names = fit.names
    suspects = [k for k in np.flatnonzero(is_suspect).tolist() if not fit.recipe.reshapes(names[k])]
    with np.errstate(all="ignore"):
        found = [k for k in suspects if _is_skewed(np.sort(numbers[:, k][~np.isnan(numbers[:, k])]))]
    if not found or shares_one_unit(fit):
        return
    # Rows that were not looked at may hold a zero, which ln(1 + x) takes. It suits all but small numbers.
    has_zeros = (low[found] == 0).any() or (
        not rows.is_whole and (np.nanmedian(numbers[:, found], axis=0) >= 5).all()
    )
    option, subjects = "log1p" if has_zeros else "log", tuple(names[k] for k in found)
    message = say("advice.skewed", columns=subjects, remedy=say(f"advice.with_{option}"))
    offer = remedy(say(f"advice.take_{option}"), **{option: list(subjects)})
    yield Note("skewed-column", "info", message, subjects, (offer,))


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
