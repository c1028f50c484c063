"""Values such as 99 or −999 that stand for a gap, found in a sample of the rows."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from eigenlens._engine.matrices import Floats
from eigenlens._read.layout.identifiers import are_whole
from eigenlens._text import say
from eigenlens._text.notes import Note

_NINES = re.compile(r"9+[789](?:\.9+)?|9\.9+|7{2,}|8{2,}|3276[78]|65535|214748364[78]")
_USUAL_CODES = [10.0**digits - 1 for digits in range(2, 10)]
_ROWS_TO_CLEAR = 40
_COLUMNS_AT_ONCE = 2048


def missing_codes(names: Sequence[str], numbers: Floats) -> Iterator[Note]:
    with np.errstate(all="ignore"):
        codes = dict(sorted(_codes_by_column(numbers))) if len(numbers) >= 3 else {}
    for code in dict.fromkeys(codes.values()):
        yield _note("missing_code", code, [names[column] for column in codes if codes[column] == code])


def codes_in_new_rows(names: Sequence[str], numbers: Floats, mean: Floats, std: Floats) -> list[Note]:
    """Beside a model's spread, even a single 99 gives itself away."""
    notes = list(missing_codes(names, numbers))
    far = np.isin(np.abs(numbers), _USUAL_CODES) & (np.abs(numbers - mean) > 15 * std)
    if notes or not far.any():
        return notes
    code = numbers[far][0]
    columns = np.flatnonzero((far & (numbers == code)).any(axis=0)).tolist()
    return [_note("code_in_new_rows", code, [names[column] for column in columns])]


def _note(key: str, code: float, columns: Sequence[str]) -> Note:
    message = say(f"screening.{key}", code=f"{code:.15g}", columns=columns)
    return Note("missing-code", "warning", message, tuple(columns))


def _codes_by_column(numbers: Floats) -> Iterator[tuple[int, float]]:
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
            counts, found = (values == code).sum(axis=0), Counter[float]()
            # Once in a column is enough for 99 and its like, if it is very far out and recurs in another.
            nines = np.isin(np.abs(code), _USUAL_CODES) & (gap > 5 * (most - least))
            suspects = [
                k
                for k in np.flatnonzero(apart & ((counts >= 2) | nines))
                if _is_missing_code(float(code[k]), rest[:, k][~np.isnan(rest[:, k])], float(gap[k]))
            ]
            for k in suspects:
                found[code[k]] += counts[k]
            yield from ((start + int(columns[k]), float(code[k])) for k in suspects if found[code[k]] >= 2)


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
