"""Rows that sum up the others, found in a sample by their labels or their numbers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats
from eigenlens._read.layout.summaries import closing_statistics, summary_kind

_COLUMNS_FOR_SUMS = 64
_MOST_GRADES = 10


def total_rows(
    numbers: Floats, texts: Sequence[Sequence[Any] | NDArray[Any]], n_rows: int, mean: Floats
) -> NDArray[np.bool_]:
    """``n_rows`` and ``mean`` are those of the whole fit."""
    found = _labelled_as_totals(numbers, texts) | _sums_of_others(numbers, n_rows, mean)
    return found | _means_of_others(numbers, found, mean)


def _labelled_as_totals(numbers: Floats, texts: Sequence[Sequence[Any] | NDArray[Any]]) -> NDArray[np.bool_]:
    found = np.zeros(len(numbers), bool)
    for column in texts:
        kinds = {row: kind for row, text in enumerate(column) if (kind := summary_kind(text))}
        totals, statistics = ([row for row in kinds if kinds[row] == kind] for kind in ("total", "statistic"))
        # "Total" on most rows says what the whole table counts.
        found[totals if 2 * len(totals) <= len(found) else []] = True
        # "Average" on several rows is a grade among a few others, but a class's mean among names or numbers.
        repeats = len({column[row] for row in statistics}) < len(statistics)
        if not (repeats and len(set(map(str, column))) <= _MOST_GRADES):
            found[statistics] = True
            found[len(found) - closing_statistics(list(column)) :] = True
    for row in np.flatnonzero(found).tolist():
        found[row] = not np.isnan(numbers[row]).all()
    return found


def _sums_of_others(numbers: Floats, n_rows: int, mean: Floats) -> NDArray[np.bool_]:
    """A row that is the sum of the others is half of every column's sum.

    The fit's sums serve a long table. The sample's own serve a short one from which rows were dropped.
    """
    step = -(-numbers.shape[1] // _COLUMNS_FOR_SUMS)
    sample = numbers[:, ::step]
    matches = np.zeros(sample.shape, bool)
    for sums in n_rows * np.asarray(mean)[::step], np.nansum(sample, axis=0):
        matches |= np.abs(2 * sample - sums) < 2e-3 * np.abs(sums)
    # Among small counts and mixed signs a match is often chance, but then it seldom stands above all others.
    sizes = np.nan_to_num(np.abs(sample))
    on_top = (sizes > np.sort(sizes, axis=0)[-2]) & ((sizes > 0).sum(axis=0) >= min(4, len(sample)))
    # Rates and averages among the columns do not add up, but in a few rows a match is easily chance.
    needed = sample.shape[1] * (1 / 3 if len(sample) >= 10 else 0.6)
    fewest = 2 if len(sample) >= 6 else 3
    return np.asarray((matches.sum(axis=1) >= max(needed, fewest)) & ((matches & on_top).sum(axis=1) >= 2))


def _means_of_others(numbers: Floats, is_total: NDArray[np.bool_], mean: Floats) -> NDArray[np.bool_]:
    """A first or last row that has the columns' means, to more digits than chance would give."""
    found, rows = np.zeros(len(numbers), bool), np.flatnonzero(~is_total)
    if len(rows) < 5:
        return found
    step = -(-numbers.shape[1] // _COLUMNS_FOR_SUMS)
    sample = numbers[rows, ::step]
    counts = (~np.isnan(sample)).sum(axis=0)
    own_mean = np.nansum(sample, axis=0) / counts
    std = np.sqrt(np.nansum((sample - own_mean) ** 2, axis=0) / counts)
    for row in 0, -1:
        cells = sample[row]
        rounding = last_decimal(cells)
        distance = np.fmin(np.abs(cells - own_mean), np.abs(cells - np.asarray(mean)[::step]))
        chance = rounding / std  # about how often an ordinary cell comes so near the mean
        near = np.flatnonzero((distance <= rounding) & (chance < 0.1)).tolist()
        matches = [k for k in near if not _is_level(cells[k], sample[:, k])]
        found[rows[row]] = len(matches) >= max(3, 0.6 * len(cells)) and chance[matches].prod() < 1e-5
    return found


def last_decimal(cells: Floats) -> Floats:
    """Half a unit of each cell's last decimal, and no less than single precision loses."""
    decimals = sum((np.round(cells, places) != cells).astype(int) for places in range(12))
    return np.asarray(0.5 * 10.0**-decimals + 1e-7 * np.abs(cells))


def _is_level(cell: float, column: Floats) -> bool:
    """Whether ``cell`` is one of a few settings, like the centre point of a designed experiment."""
    others = np.unique(column[~np.isnan(column) & (column != cell)])
    return bool(len(others) <= 4 and np.isclose(others.mean(), cell) if len(others) else True)
