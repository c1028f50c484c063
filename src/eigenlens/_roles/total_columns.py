"""Columns that count other columns a second time: totals and subtotals, means and ranks."""

import math
from collections.abc import Collection, Iterator, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats
from eigenlens._roles.rounding import SINGLE_PRECISION, column_steps, last_digit, rounding_of_sum

_BEYOND_CHANCE, _WITH_A_NAME = 1e-5, 1e-2
_AGREEING, _AGREEING_WITH_A_NAME = 0.95, 0.8
_MOST_LEVELS, _MOST_PAIRS, _FEWEST_SUSPECTS, _MOST_TRIES = 6, 90_000, 8, 3
_MOST_SCATTERED, _MOST_RANKED, _FEWEST_RANKS = 5, 200, 6
_ROWS_GLANCED_AT, _MOST_GLANCED_AT = 6, 16
_SPARE_ROWS, _FINER_THAN_SPREAD, _LEAST_PART = 5, 8, 0.03
_PROBES = [0, 1, -3, -2, -1]
"""Among the rows in the order of a column, those that are tried first."""
Places = NDArray[np.int64]


def total_columns(
    x: Floats, totals: Collection[int], ranks: Collection[int], derived: Collection[int]
) -> dict[int, str]:
    """The columns of ``x`` that sum up others, each with the reason.

    ``totals``, ``ranks`` and ``derived``, such as a percentage, are the columns whose names say so.
    """
    if len(x) < 3 or x.shape[1] < 3 or not (totals or ranks or derived or _may_have_totals(x)):
        return {}
    found: dict[int, str] = {}
    pairs: dict[int, str] = {}
    left = np.delete(np.arange(x.shape[1]), list(ranks))
    # Once the subtotals are gone, the total beside them is the sum of its neighbours in turn.
    for _ in range(_MOST_LEVELS):
        named = [place for place, k in enumerate(left.tolist()) if k in totals] if totals else []
        level = dict(_of_neighbours(x if len(left) == x.shape[1] else x[:, left], named))
        if not any(level.values()) and named:
            level = dict(_of_scattered(x[:, left], named))
        if not any(level.values()) and not (level and found):
            break
        # A sum of two is a subtotal too, where it stands among others under a total.
        found |= pairs if any(level.values()) else {}
        for place, reason in level.items():
            (found if reason else pairs)[int(left[place])] = reason or "sum_of_columns"
        left = np.delete(left, list(level))
    for k in [k for k in left.tolist() if k in totals or k in derived][::-1][:_MOST_SCATTERED]:
        parts = _exact_parts(x[:, k], x[:, left[left != k]])
        if (parts > _LEAST_PART).sum() > 1 and (parts > -_LEAST_PART).all():
            found[k], left = "derived", left[left != k]
    found |= dict.fromkeys(_rescaled(x, left, [k for k in found if (left < k).any()]), "derived")
    return found | {k: "rank" for k in ranks if _is_rank(x, k, left, list(found))}


def _may_have_totals(x: Floats) -> bool:
    """A look at a few rows, which clears most small tables for less than setting up the search would cost."""
    rows = x[:_ROWS_GLANCED_AT]
    if x.shape[1] > _MOST_GLANCED_AT or np.count_nonzero(np.isfinite(rows)) < rows.size:
        return True
    differences, errors = _differences(x.shape[1])
    allowed = (last_digit(rows).min(axis=0) / 2 + 10 * SINGLE_PRECISION * abs(rows)) @ errors
    return bool((np.ones(len(rows)) @ (abs(rows @ differences) > allowed)).min() <= 1)


@cache
def _differences(p: int) -> tuple[Floats, Floats]:
    """Weights that take a sum or mean of a column's neighbours from it, and the sizes of those weights."""
    one = np.eye(p)
    runs = [
        (k, one[run].sum(axis=0))
        for k in range(p)
        for run in [*(slice(j, k) for j in range(k - 1)), *(slice(k + 1, j) for j in range(k + 3, p + 1))]
    ]
    weights = np.array([one[k] - run / divisor for k, run in runs for divisor in (1, run.sum())]).T
    return weights, abs(weights)


def _of_neighbours(x: Floats, named: Sequence[int]) -> Iterator[tuple[int, str]]:
    """The sum of only two columns is often a measure of its own, so it has no reason unless it is named."""
    if x.shape[1] < 3:
        return
    is_filled = np.isfinite(x)
    filled = np.where(is_filled, x, 0.0)
    suspects = _suspects(filled, named)
    own = filled[:, suspects]
    probes = np.argsort(own, axis=0)[_PROBES if len(x) > 4 else slice(None)]
    cells = np.take_along_axis(x[:, suspects], probes, 0)[..., None]
    # Each suspect's neighbours run from beside it to an edge. Edge j lies just before column j.
    edges = np.arange(x.shape[1] + 1)
    near_edges = suspects[:, None] + (edges > suspects[:, None])
    direction = np.sign(edges - near_edges)

    def between(terms: Floats) -> Floats:
        before = np.zeros((len(terms), len(edges)))
        np.cumsum(terms, axis=1, out=before[:, 1:])
        rows = probes[..., None] if len(terms) > 1 else 0
        return np.asarray((before[rows, edges] - before[rows, near_edges]) * direction)

    units, n_terms = last_digit(filled[:8]).min(axis=0), abs(edges - near_edges)
    sums, counts = between(filled), n_terms if is_filled.all() else between(is_filled * 1.0)
    own_error = units[suspects, None] / 2 + 10 * SINGLE_PRECISION * abs(cells)
    terms_error = between(units[None] / 2)
    # An error as large as the column's own spread would let anything agree.
    most = np.ptp(own, axis=0)[:, None] / 8 + 1e-9 * abs(cells)
    most[:, named if len(suspects) == x.shape[1] else np.isin(suspects, named)] = np.inf
    errors = np.array([abs(sums - cells), abs(sums / counts - cells)])
    allowed = np.minimum(own_error + np.array([terms_error, terms_error / n_terms])[:, None], most)
    agree = ((errors > allowed).sum(axis=1) <= 1) & (n_terms > 1)
    if not agree.any():
        return
    misfit = np.where(agree, np.nansum(errors, axis=1) + 1e-12 * n_terms, np.inf)
    for place in np.flatnonzero(agree.any(axis=(0, 2))).tolist():
        k, tries = int(suspects[place]), misfit[:, place].ravel()
        for best in np.argsort(tries)[:_MOST_TRIES]:
            is_mean, edge = divmod(int(best), len(edges))
            terms = x[:, edge:k] if edge < k else x[:, k + 1 : edge]
            if tries[best] < np.inf and _agrees(x[:, k], terms, bool(is_mean), k in named, x.shape[1]):
                is_told = k in named or (np.nan_to_num(terms) != 0).any(axis=0).sum() > 2
                yield k, ("mean_of_columns" if is_mean else "sum_of_columns") if is_told else ""
                break


def _suspects(filled: Floats, named: Sequence[int]) -> Places:
    """Every column. Of a wide table, those that are named, at an end, or far above their neighbours."""
    p = filled.shape[1]
    if p * p <= _MOST_PAIRS:
        return np.arange(p)
    sizes = abs(filled).sum(axis=0)
    prominence = np.nan_to_num(sizes / (np.roll(sizes, 1) + np.roll(sizes, -1)), posinf=0)
    prominence[[*named, 0, 1, -2, -1]] = np.inf
    return np.sort(np.argsort(-prominence)[: max(_MOST_PAIRS // p, _FEWEST_SUSPECTS)])


def _agrees(total: Floats, terms: Floats, is_mean: bool, is_named: bool, n_tried: int) -> bool:
    """Whether ``total`` is the sum or the mean of ``terms`` beyond chance. Gaps are skipped, as in Excel."""
    rows = np.isfinite(total) & np.isfinite(terms).any(axis=1)
    rows &= (total != 0) | (np.nan_to_num(terms) != 0).any(axis=1)
    if rows.sum() < 3:
        return False
    total, counts, terms = total[rows], np.isfinite(terms[rows]).sum(axis=1), np.nan_to_num(terms[rows])
    divisor = counts if is_mean else 1
    error = abs(terms.sum(axis=1) / divisor - total)
    unit, terms_unit = last_digit(total).min(), last_digit(terms[:20, :200]).min(axis=0).mean()
    allowed = unit / 2 + terms_unit * rounding_of_sum(counts) / divisor
    agree = error <= allowed + SINGLE_PRECISION * abs(terms).sum(axis=1) / divisor
    if agree.mean() < (_AGREEING_WITH_A_NAME if is_named else _AGREEING):
        return False
    total, terms, error = total[agree], terms[agree], error[agree]
    is_constant = np.ptp(total) <= 2 * unit
    if is_constant:  # such as the 100 beside percentages
        return bool(
            is_named and not is_mean and error.max() < 0.02 * abs(total).min() and np.ptp(terms, axis=0).any()
        )
    # The agreement has to be closer than that with the likest term, and than the total's own spread.
    width = max(column_steps(total[:, None])[0], 2 * float(np.quantile(error, 0.9)))
    differences = total[:, None] - terms
    likest = differences[:, abs(differences).mean(axis=0).argmin()]
    chance = width / (2.5 * min(total.std(), np.sqrt((likest**2).mean())))
    is_telling = (abs(likest) > width / 2) & (np.count_nonzero(terms, axis=1) > 1)
    n_telling = len(np.unique(terms[is_telling], axis=0))
    bar = _WITH_A_NAME if is_named else _BEYOND_CHANCE / n_tried
    return bool(chance < (0.8 if is_named else 0.5) and n_telling * math.log(chance) < math.log(bar))


def _of_scattered(x: Floats, named: Sequence[int]) -> Iterator[tuple[int, str]]:
    """Named columns whose terms stand anywhere. Least squares then gives each term the same weight."""
    for k in named[:_MOST_SCATTERED]:
        rows = x[np.isfinite(x).all(axis=1)]
        rows = rows if len(rows) > x.shape[1] else x[np.isfinite(x[:, k])]
        others = np.delete(np.arange(x.shape[1]), k)
        if len(rows) < len(others) + 2:
            continue
        cells = np.nan_to_num(rows[:, others], posinf=0, neginf=0)
        weights = np.linalg.lstsq(cells, rows[:, k], rcond=None)[0]
        terms = others[weights > weights.max() / 2]
        for is_mean in (False, True) if len(terms) > 1 else ():
            if _agrees(x[:, k], x[:, terms], is_mean, True, 1):
                yield k, "mean_of_columns" if is_mean else "sum_of_columns"
                return


def _exact_parts(total: Floats, terms: Floats) -> Floats:
    """The standardised weights by which ``terms`` give ``total`` to its rounding; none if they do not."""
    rows = np.isfinite(total) & np.isfinite(terms).all(axis=1)
    if rows.sum() < terms.shape[1] + _SPARE_ROWS:
        return np.empty(0)
    rounding = last_digit(total[rows]).min() + SINGLE_PRECISION * abs(total[rows]).max()
    total, terms = total[rows] - total[rows].mean(), terms[rows] - terms[rows].mean(axis=0)
    weights = np.linalg.lstsq(terms, total, rcond=None)[0]
    parts = weights * terms.std(axis=0) / total.std()
    is_exact = abs(terms @ weights - total).max() <= min(rounding, total.std() / _FINER_THAN_SPREAD)
    return np.asarray(parts) if is_exact else np.empty(0)


def _rescaled(x: Floats, columns: Places, totals: Sequence[int]) -> Iterator[int]:
    """Those of ``columns`` that are one of the ``totals`` on another scale, whatever their names."""
    # A part that dwarfs the others follows its total too, but it stands before the total.
    for total in totals[:_MOST_SCATTERED]:
        for k in columns[(columns > total) & (columns <= total + _MOST_SCATTERED)].tolist():
            if (_exact_parts(x[:, k], x[:, [total]]) > _LEAST_PART).any():
                yield k


def _is_rank(x: Floats, column: int, measured: Places, totals: Sequence[int]) -> bool:
    """Whether the column numbers the rows by another one, or by the sum of the next few on one side."""
    near = measured[abs(measured - column) <= _MOST_RANKED]
    rows = x[np.isfinite(x[:, column])]
    rows = np.nan_to_num(rows[np.argsort(rows[:, column])])
    sides = near[near < column][::-1], near[near > column]
    scores = np.hstack([rows[:, [*near, *totals]], *(rows[:, side].cumsum(axis=1) for side in sides)])
    steps = np.sign(np.diff(scores, axis=0)[np.diff(rows[:, column]) > 0])
    if len(steps) < _FEWEST_RANKS - 1 or (rows[:, column] * 2 % 1).any() or rows[0, column] < 1:
        return False
    # Rounded scores may tie where the ranks do not.
    is_monotone = (steps >= 0).all(axis=0) | (steps <= 0).all(axis=0)
    return bool((is_monotone & (abs(steps).sum(axis=0) >= max(_FEWEST_RANKS - 1, len(steps) / 2))).any())
