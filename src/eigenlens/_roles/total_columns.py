"""Columns such as 合計, Average or 順位, which count other columns a second time."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from eigenlens._engine.matrices import Floats
from eigenlens._read.layout.summaries import summary_kind
from eigenlens._roles.total_rows import last_decimal
from eigenlens._text import say
from eigenlens._text.notes import Note

_MOST_ROWS, _MOST_TERMS, _MOST_COLUMNS = 100, 200, 2048
_AGREEING = 0.8
_FEWEST_ROWS_FOR_A_SEARCH, _MOST_SEARCHES, _MOST_SEARCHED = 8, 5, 500
_NAMES_A_RANK = re.compile(r"(?i)順位|席次|(?<![a-z])rank(?:ing)?(?![a-z])")
_NAMES_A_TOTAL = re.compile(r"(?i)合計|総[計数額]|小計|計\W*$|(?<![a-z])(?:tot(?:al)?|sum)(?![a-z])")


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
    named = [k for k, name in enumerate(names[:_MOST_COLUMNS]) if _NAMES_A_TOTAL.search(name)]
    for k in [k for k in named if names[k] not in found][:_MOST_SEARCHES]:
        if parts := [names[part] for part in _parts_of(k, rows)]:
            message = say("screening.total_of", column=names[k], parts=parts)
            yield Note("total-column", "info", message, (names[k],))
    ranked = [k for k, name in enumerate(names[:_MOST_COLUMNS]) if _NAMES_A_RANK.search(name)]
    if ranks := tuple(names[k] for k in ranked[:_MOST_SEARCHES] if _ranks_neighbours(k, rows, ranked)):
        yield Note("total-column", "info", say("screening.rank_column", columns=ranks), ranks)


def _ranks_neighbours(column: int, rows: Floats, ranked: Sequence[int]) -> bool:
    """Whether the column numbers the rows by the sum of the next few columns on one side, largest first."""
    others = np.setdiff1d(
        np.arange(max(column - _MOST_TERMS, 0), min(column + _MOST_TERMS, rows.shape[1])), ranked
    )
    rows = rows[np.isfinite(rows[:, [column, *others]]).all(axis=1)]
    rows = rows[np.argsort(rows[:, column])]
    rises = np.diff(rows[:, column]) > 0
    sides = others[others < column][::-1], others[others > column]
    steps = np.hstack([np.diff(rows[:, side].cumsum(axis=1), axis=0)[rises] for side in sides])
    return len(steps) >= _FEWEST_ROWS_FOR_A_SEARCH and bool((steps < 0).all(axis=0).any())


def _parts_of(column: int, rows: Floats) -> list[int]:
    """The columns, wherever they stand, that add up to this one but for their rounding."""
    others = np.delete(np.arange(rows.shape[1]), column)
    others = np.sort(others[np.argsort(abs(others - column), kind="stable")[:_MOST_SEARCHED]])
    rows = rows[np.isfinite(rows[:, column])]
    total, terms = rows[:, column], np.nan_to_num(rows[:, others], posinf=0, neginf=0)
    if len(np.unique(total)) < _FEWEST_ROWS_FOR_A_SEARCH:
        return []
    if (terms >= 0).all():  # a part is then no larger than the whole, which mostly spares the search
        small = (terms <= total[:, None]).all(axis=0) & (terms < total[:, None]).any(axis=0)
        others, terms = others[small], terms[:, small]
        if (terms.sum(axis=1) < 0.9 * total).mean() > 1 - _AGREEING:
            return []
    if len(others) < 2:
        return []
    from scipy.optimize import nnls

    try:
        chosen = nnls(terms, total, maxiter=50 * len(others))[0] > 0.5
    except RuntimeError:
        return []
    rounding = np.minimum((chosen.sum() + 1) * last_decimal(total), 0.02 * total.std())
    agreeing = (abs(terms[:, chosen].sum(axis=1) - total) <= rounding).mean()
    return others[chosen].tolist() if chosen.sum() >= 2 and agreeing >= _AGREEING else []


def _sums_up(total: Floats, terms: Floats) -> bool:
    """Whether ``total`` is the sum or the mean of the first few ``terms``, skipping gaps as Excel does."""
    with np.errstate(all="ignore"):
        sums, counts = np.nancumsum(terms, axis=1)[:, 1:], np.cumsum(~np.isnan(terms), axis=1)[:, 1:]
        rounding = np.minimum(last_decimal(total), 0.1 * total.std())[:, None]
        matches = (abs(each - total[:, None]) <= rounding for each in (sums, sums / counts))
        return any((match.mean(axis=0) >= _AGREEING).any() for match in matches)
