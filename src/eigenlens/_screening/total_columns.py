"""Columns such as 合計 or Average, which count the columns beside them a second time."""

from collections.abc import Iterator, Sequence

import numpy as np

from eigenlens._engine.matrices import Floats
from eigenlens._files.summaries import summary_kind
from eigenlens._notes import Note
from eigenlens._screening.total_rows import last_decimal
from eigenlens._text import say

_MOST_ROWS, _MOST_TERMS, _MOST_COLUMNS = 100, 200, 2048
_AGREEING = 0.8


def total_columns(names: Sequence[str], numbers: Floats) -> Iterator[Note]:
    """The name makes a column a suspect, and a sample of the rows has to bear it out."""
    suspects = [k for k, name in enumerate(names[:_MOST_COLUMNS]) if summary_kind(name)]
    rows, found = numbers[:_MOST_ROWS], []
    for k in suspects:
        others = np.setdiff1d(np.arange(max(k - _MOST_TERMS, 0), min(k + _MOST_TERMS, len(names))), suspects)
        filled = rows[~np.isnan(rows[:, k])]
        sides = others[others < k][::-1], others[others > k]
        if len(np.unique(filled[:, k])) >= 3 and any(_sums_up(filled[:, k], filled[:, s]) for s in sides):
            found.append(names[k])
    if found:
        yield Note("total-column", "info", say("screening.total_column", columns=found), tuple(found))


def _sums_up(total: Floats, terms: Floats) -> bool:
    """Whether ``total`` is the sum or the mean of the first few ``terms``, skipping gaps as Excel does."""
    with np.errstate(all="ignore"):
        sums, counts = np.nancumsum(terms, axis=1)[:, 1:], np.cumsum(~np.isnan(terms), axis=1)[:, 1:]
        rounding = np.minimum(last_decimal(total), 0.1 * total.std())[:, None]
        matches = (abs(each - total[:, None]) <= rounding for each in (sums, sums / counts))
        return any((match.mean(axis=0) >= _AGREEING).any() for match in matches)
