"""Values such as 99 or −999 that stand for a gap: they look like a code, and lie far outside the rest."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats

_NINES = [10.0**digits - 1 for digits in range(2, 11)]
_FRACTIONS = [99.9, 99.99, 99.999, 999.9, 999.99, 999.999, 9999.9, 9999.99, 99999.9]
_FILL_VALUES = [32767, 32768, 65535, 2**31 - 1, 2**31, 1e20, 1e30, 1e35, 1e36, 9.96921e36, 1e38, 3.4028235e38]
_PLAIN = np.array([*_NINES, *_FRACTIONS, *_FILL_VALUES])
"""Codes of either sign that hardly any measurement hits by chance."""
_OTHERS = [nines - less for nines in _NINES[:5] for less in (1, 2)] + [77, 88, 777, 888, 7777, 8888]
_ONLY_NEGATIVE = [1, 7, 8, 9, 9.9, 9.99, 9.999, 100, 200, 1000, 10_000]
_CODES = np.sort(np.r_[_PLAIN, -_PLAIN, _OTHERS, np.negative([*_OTHERS, *_ONLY_NEGATIVE])])
_BETWEEN_CODES = (_CODES[1:] + _CODES[:-1]) / 2
_EXTREMES_WITH_CODES = {8.0, 9.0, *_CODES.astype(np.float32).tolist()}
_FEWEST_VALUES, _HIGHEST_ANSWER = 4, 5
_FAR_FROM_A_MODEL = 15
"""In standard deviations."""


def missing_codes(x: Floats) -> dict[int, tuple[float, ...]]:
    """The columns of ``x`` that have codes, each with its codes."""
    low, high = np.fmin.reduce(x), np.fmax.reduce(x)
    if _EXTREMES_WITH_CODES.isdisjoint(np.array([low, high], np.float32).ravel().tolist()):
        return {}
    found = _distant_codes(x, low, high)
    may_be_answers = np.flatnonzero((low <= 2) & ((high == 8) | (high == 9)))
    for k, codes in _codes_among_answers(x, may_be_answers, found).items():
        found[k] = (*found.get(k, ()), *codes)
    return found


def _codes_among_answers(
    x: Floats, suspects: NDArray[np.intp], known: Mapping[int, Sequence[float]]
) -> dict[int, tuple[float, ...]]:
    """Beside answers from 1 to 5, a survey writes 9 for "no answer", and often 8 and 7 for other reasons."""
    found, n_cells, n_nines = {}, 0, 0
    for k in suspects.tolist():
        values, counts = _values(x[~np.isin(x[:, k], known.get(k, ())), k])
        if values[0] < 1:  # a count
            continue
        is_code = values > _HIGHEST_ANSWER
        n_answers, n_codes = counts[~is_code].sum(), counts[is_code].sum()
        if (~is_code).sum() > 1 and n_answers >= max(20, n_codes) and not (6 in values or (values % 1).any()):
            found[k] = tuple(values[is_code].tolist())
            n_cells, n_nines = n_cells + n_codes, n_nines + counts[values == 9].sum()
    # In a single column, or beside columns that use every step up to 9, only a recurring 9 alone is telling.
    if len(found) > max(1, len(suspects) / 2) and n_cells > 2:
        return found
    return {k: codes for k, codes in found.items() if codes == (9,) and n_nines > 2}


def _distant_codes(x: Floats, low: Floats, high: Floats) -> dict[int, tuple[float, ...]]:
    is_coded = _are_codes(np.array([low, high]))
    # In a table of skewed counts, many columns end in a value far above the rest, and some of those are 99.
    below = np.fmax.reduce(np.where(x < high - 3, x, np.nan))
    is_far = (high - below > 0.9 * (below - low)) & (below > low)
    if (is_far & ~is_coded[1]).sum() > 2 + 2 * (is_far & is_coded[1]).sum():
        is_coded[1] &= (x == high).sum(axis=0) > np.where(high < 999, np.inf, 1)
    is_coded[1] &= (high > 0) & (is_far | _are_codes(below))
    suspects = {k: _values(x[:, k]) for k in np.flatnonzero(is_coded[1] | (is_coded[0] & (low < 0))).tolist()}
    far_counts = Counter[float]()
    for k, (values, counts) in suspects.items():
        far_counts.update(dict(_far_codes(values, counts, None, is_coded[1, k])))
    found = {k: dict(_far_codes(*each, far_counts, is_coded[1, k])) for k, each in suspects.items()}
    return {k: tuple(codes) for k, codes in found.items() if codes}


def _are_codes(values: Floats) -> NDArray[np.bool_]:
    nearest = _CODES[np.searchsorted(_BETWEEN_CODES, values)]
    return np.asarray(abs(values - nearest) <= 6e-8 * abs(nearest))


def _values(column: Floats) -> tuple[Floats, NDArray[np.intp]]:
    return np.unique(column[np.isfinite(column)], return_counts=True)


def _far_codes(
    values: Floats, counts: NDArray[np.intp], in_table: Counter[float] | None, may_be_high: bool
) -> Iterator[tuple[float, int]]:
    """The codes among a column's distinct values, with their counts.

    ``in_table`` counts each far code over all columns. Without it, every code is taken to recur.
    """
    ordinary = np.flatnonzero(~_are_codes(values))
    if not len(ordinary):
        return
    first, last = ordinary[0], ordinary[-1]
    # From the inside outwards, so that marks of 97 and 99 join the rest before a 999 is judged.
    for side, places in (-1, range(first - 1, -1, -1)), (1, range(last + 1, len(values))):
        for place in places:
            rest, n_rest = values[first : last + 1], int(counts[first : last + 1].sum())
            beyond = slice(place, None) if side > 0 else slice(place + 1)
            codes = [code if abs(code) > 1e15 else round(code, 3) for code in values[beyond].tolist()]
            n_cells = max(counts[beyond].sum(), *(np.inf if in_table is None else in_table[c] for c in codes))
            is_outward = side * values[place] > 0 and (may_be_high or side < 0)
            is_telling = is_outward and n_rest >= _FEWEST_VALUES and len(rest) > 1
            if is_telling and _is_far(codes[0 if side > 0 else -1], rest, n_rest, n_cells > 1):
                yield from zip(codes, counts[beyond].tolist(), strict=True)
                break
            first, last = min(first, place), max(last, place)


def _is_far(code: float, rest: Floats, n_rest: int, recurs: bool) -> bool:
    """The less a code looks like one and the rarer it is, the farther from the ``rest`` it has to be."""
    low, high, size = float(rest[0]), float(rest[-1]), abs(code)
    distance = max(low - code, code - high) / (high - low)
    is_plain = np.isclose(_PLAIN, size, rtol=1e-7).any()
    if code > 0:
        if not is_plain:
            return recurs and distance > 5 and len(rest) > 2
        if size > 900:
            return distance > (1.5 if recurs else 3)
        return distance > (3 if recurs else 8) and n_rest >= 8
    if is_plain:
        is_only_negative = low >= 0 and (recurs or size > 900 or distance > 1)
        return is_only_negative or (code < 4 * low and distance > (0.2 if recurs else 2))
    if not recurs or n_rest < 8 or len(rest) < 3:
        return False
    if code == -1:
        return low > 0 and distance > 0.5 and len(rest) > 7
    return (low >= 0 and (size > 8 or distance > 1)) or distance > 2


@np.errstate(all="ignore")
def codes_in_new_rows(x: Floats, mean: Floats, std: Floats) -> NDArray[np.bool_] | None:
    """Which cells are codes, if any is. Beside a model's ``std``, even a single 99 gives itself away.

    Where the model does not know a column as it was typed, ``std`` is NaN, and these rows have to tell it.
    """
    low, high = np.fmin.reduce(x), np.fmax.reduce(x)
    is_suspect = np.fmax(high - mean, mean - low) > _FAR_FROM_A_MODEL * std
    if len(x) > _FEWEST_VALUES and (is_unknown := np.isnan(std)).any():
        is_suspect |= is_unknown & (_are_codes(low) | _are_codes(high))
    if not is_suspect.any():
        return None
    cells, mean, std = x[:, is_suspect], mean[is_suspect], std[is_suspect]
    # A few codes cannot inflate these quantiles. Gaps are sorted last, so a column with many has no spread.
    low, middle, high = np.sort(cells, axis=0)[[len(x) * tenths // 10 for tenths in (1, 5, 8)]]
    # The size of the values counts too, since amounts that want a logarithm have long tails.
    own = np.where(high > low, np.maximum(high - low, abs(high)), np.nan)
    mean, std = np.where(np.isnan(std), [middle, own], [mean, std])
    is_code = np.zeros(x.shape, bool)
    is_code[:, is_suspect] = np.isin(abs(cells), _PLAIN) & (abs(cells - mean) > _FAR_FROM_A_MODEL * std)
    return is_code
