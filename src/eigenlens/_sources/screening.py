"""Rows, columns and values that would bend a PCA without being data. They are pointed out, never changed."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenlens._files.identifiers import are_whole, is_id_name
from eigenlens._files.summaries import summary_kind
from eigenlens._notes import Note
from eigenlens._text import say

Floats = NDArray[np.float64]

_ORDERED = re.compile(r"(?i)rank|year|day|week|month|time|age\b|順位|年|月|日|週|時")
_SURELY_A_CODE = re.compile(r"(?i)id\b|code|番号|コード")
_NINES = re.compile(r"9+[789](?:\.9+)?|9\.9+|7{2,}|8{2,}|3276[78]|65535|214748364[78]")
_COLUMNS_FOR_SUMS = 64
_COLUMNS_AT_ONCE = 2048
_ROWS_TO_CLEAR = 40
_MOST_GRADES = 10


def screen(
    names: Sequence[str],
    numbers: Floats,
    labels: Sequence[str] | None,
    other_texts: Sequence[NDArray[Any]],
    n_rows: int,
    mean: Floats,
    *,
    gaps_dropped: bool = False,
) -> list[Note]:
    """The ``total-row``, ``missing-code`` and ``id-like-column`` warnings.

    ``numbers`` is a sample of the analysed columns; ``labels`` and ``other_texts`` describe the same rows.
    ``n_rows`` and ``mean`` are those of the whole fit, which lacks the rows with a gap if ``gaps_dropped``.
    """
    if len(numbers) < 3 or not numbers.size:
        return []
    labels = [str(row) for row in range(len(numbers))] if labels is None else labels
    notes = []
    with np.errstate(all="ignore"):
        is_total = _labelled_as_totals(numbers, [labels, *other_texts]) | _sums_of_others(
            numbers, n_rows, mean
        )
        is_total |= _means_of_others(numbers, is_total, mean)
        codes = dict(sorted(_missing_codes(numbers)))
        identifiers = [
            names[column] for column in _identifiers(names, numbers[~is_total] if is_total.any() else numbers)
        ]
    if gaps_dropped:
        is_total &= ~np.isnan(numbers).any(axis=1)
    if rows := tuple(dict.fromkeys(str(labels[row]) for row in np.flatnonzero(is_total).tolist())):
        notes.append(Note("total-row", "warning", say("screening.total_row", rows=rows), rows))
    for code in dict.fromkeys(codes.values()):
        columns = tuple(names[column] for column in codes if codes[column] == code)
        message = say("screening.missing_code", code=f"{code:.15g}", columns=columns)
        notes.append(Note("missing-code", "warning", message, columns))
    if identifiers:
        message = say("screening.id_like", columns=identifiers)
        notes.append(Note("id-like-column", "warning", message, tuple(identifiers)))
    return notes


def _labelled_as_totals(numbers: Floats, texts: Sequence[Sequence[Any] | NDArray[Any]]) -> NDArray[np.bool_]:
    found = np.zeros(len(numbers), bool)
    for column in texts:
        kinds = {row: kind for row, text in enumerate(column) if (kind := summary_kind(text))}
        totals, averages = ([row for row in kinds if kinds[row] == kind] for kind in ("total", "average"))
        # "Total" on most rows says what the whole table counts.
        found[totals if 2 * len(totals) <= len(found) else []] = True
        # "Average" on several rows is a grade among a few others, but a class's mean among names or numbers.
        repeats = len({column[row] for row in averages}) < len(averages)
        found[[] if repeats and len(set(map(str, column))) <= _MOST_GRADES else averages] = True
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
        rounding = _rounding(cells)
        distance = np.fmin(np.abs(cells - own_mean), np.abs(cells - np.asarray(mean)[::step]))
        chance = rounding / std  # about how often an ordinary cell comes so near the mean
        near = np.flatnonzero((distance <= rounding) & (chance < 0.1)).tolist()
        matches = [k for k in near if not _is_level(cells[k], sample[:, k])]
        found[rows[row]] = len(matches) >= max(3, 0.6 * len(cells)) and chance[matches].prod() < 1e-5
    return found


def _rounding(cells: Floats) -> Floats:
    """Half a unit of each cell's last decimal, and no less than single precision loses."""
    decimals = sum((np.round(cells, places) != cells).astype(int) for places in range(12))
    return np.asarray(0.5 * 10.0**-decimals + 1e-7 * np.abs(cells))


def _is_level(cell: float, column: Floats) -> bool:
    """Whether ``cell`` is one of a few settings, like the centre point of a designed experiment."""
    others = np.unique(column[~np.isnan(column) & (column != cell)])
    return bool(len(others) <= 4 and np.isclose(others.mean(), cell) if len(others) else True)


def _missing_codes(numbers: Floats) -> Iterator[tuple[int, float]]:
    for start in range(0, numbers.shape[1], _COLUMNS_AT_ONCE):
        block = numbers[:, start : start + _COLUMNS_AT_ONCE]
        low, high = np.fmin.reduce(block), np.fmax.reduce(block)
        for extreme, is_candidate in (high, high >= 9), (low, low < 0):
            # Most columns are cleared by their first rows: some value there lies near the extreme.
            first = block[:_ROWS_TO_CLEAR]
            distance = np.abs(first - extreme)
            near = (distance > 2) & (3 * distance < high - low) & (first * extreme > 0)
            columns = np.flatnonzero(is_candidate & (np.round(extreme, 3) == extreme) & ~near.any(axis=0))
            values, code = block[:, columns], extreme[columns]
            # A value just beside a large code is a code too: 98 for "refused" beside 99.
            rest = np.where(np.abs(values - code) <= np.where(np.abs(code) >= 97, 2, 0), np.nan, values)
            least, most = np.fmin.reduce(rest), np.fmax.reduce(rest)
            gap = np.maximum(least - code, code - most)
            apart = (
                (gap >= most - least)
                | ((code <= -9) & (least >= 0))
                | ((code <= -99) & (2 * gap > most - least))
            )
            for k in np.flatnonzero(apart & ((values == code).sum(axis=0) >= 2)):
                if _is_missing_code(float(code[k]), rest[:, k][~np.isnan(rest[:, k])], float(gap[k])):
                    yield start + int(columns[k]), float(code[k])


def _is_missing_code(code: float, rest: Floats, gap: float) -> bool:
    """The less ``code`` looks like one, the farther from the ``rest`` it has to be."""
    n_distinct, spread = len(np.unique(rest)), np.ptp(rest)
    if _NINES.fullmatch(f"{abs(code):.15g}") and abs(code) >= 77:
        return bool(n_distinct >= 2 and len(rest) >= 4 and (code < 0 or gap > 1.5 * spread))
    if n_distinct < 4 or len(rest) < 8 or code % 1:
        return False
    if code == 9:
        return bool(len(rest) >= 20 and rest.min() >= 1 and rest.max() <= 5 and are_whole(rest))
    if code < 0 and (code % 100 == 0 or code == -9):
        return bool(rest.min() >= 0 or gap > 2 * spread)
    if code < 0:
        return bool(gap > (1 if rest.min() > 0 else 2) * spread)
    return bool(gap > 10 * spread and len(rest) >= 20)


def _identifiers(names: Sequence[str], numbers: Floats) -> Iterator[int]:
    if len(numbers) < 3:  # once the totals are gone
        return
    steps = np.diff(numbers[:12], axis=0)
    counting = (steps == 1).mean(axis=0) > 0.6
    is_vote = any(name.casefold() == "yes" for name in names[:_COLUMNS_AT_ONCE])
    for column in np.flatnonzero(~(numbers[:12] % 1 > 0).any(axis=0)).tolist():
        name = names[column]
        named = is_id_name(name) and not (is_vote and name.casefold() == "no")
        if not (named or counting[column]):
            continue
        values = numbers[:, column][~np.isnan(numbers[:, column])]
        if len(values) < 3 or not are_whole(values):
            continue
        n_distinct = len(np.unique(values))
        is_code = named and (n_distinct == len(values) or (n_distinct > 2 and _SURELY_A_CODE.search(name)))
        if is_code or (_counts_rows(values) and not _ORDERED.search(name)):
            yield column


def _counts_rows(values: Floats) -> bool:
    """Steps of one, but for the rows left out of the sample. Years are a variable like any other."""
    steps = np.diff(values)
    long_enough = len(values) >= (6 if values[0] in (0, 1) else 10)
    return bool(
        long_enough and (steps > 0).all() and (steps == 1).mean() > 0.8 and not 1800 <= values[0] <= 2100
    )
