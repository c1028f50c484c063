"""List options: repeated or comma-separated, although a name may itself hold a comma."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence

_COMMA = re.compile("[,、，]")
_DECIMAL_COMMA = re.compile(r"\s*[-+−]?[\d.]*\d,\d+\s*")
_MOST_COMMAS_IN_A_NAME = 20

Lookup = Callable[[list[str]], Collection[str]]
"""Given possible names, returns those that exist."""


def split_names(values: Sequence[str], lookup: Lookup) -> list[str] | None:
    """Cut each value at its commas, except where they are part of an existing name.

    >>> split_names(["Korea, Rep.,Peru, Chad"], lambda _: {"Korea, Rep.", "Peru", "Chad"})
    ['Korea, Rep.', 'Peru', 'Chad']
    """
    if not values:
        return None
    if not any(map(_COMMA.search, values)):
        return list(values)
    known = lookup([name for value in values for start in _starts(value) for name, _ in _from(value, start)])
    return [name for value in values for name in _cut(value, known)]


def _starts(value: str) -> list[int]:
    return [0, *(comma.end() for comma in _COMMA.finditer(value))]


def _from(value: str, start: int) -> Iterator[tuple[str, int]]:
    """The names that could begin at ``start``, longest first, each with where the next would begin."""
    ends = [*(comma.start() for comma in _COMMA.finditer(value, start)), len(value)]
    for end in reversed(ends[: _MOST_COMMAS_IN_A_NAME + 1]):
        yield value[start:end], end + 1
        yield value[start:end].strip(), end + 1


def _cut(value: str, known: Collection[str]) -> list[str]:
    """The cut with the fewest unknown names, and among those the one with the longest names first."""
    best: dict[int, tuple[int, list[str]]] = {len(value) + 1: (0, [])}
    for start in reversed(_starts(value)):
        names = list(_from(value, start))
        cuts = [(best[after][0], [name, *best[after][1]]) for name, after in names if name in known]
        piece, after = names[-1]
        cuts.append((best[after][0] + 1, [piece, *best[after][1]]) if piece else best[after])
        best[start] = min(cuts, key=lambda cut: cut[0])
    return best[0][1] or [value]


def columns_among(names: Sequence[str]) -> Lookup:
    """Finds the columns and the ranges ``first..last``."""
    known = set(names)

    def exists(text: str) -> bool:
        dots = (match.start() for match in re.finditer(r"(?=\.\.)", text))
        return text in known or any(text[:i] in known and text[i + 2 :] in known for i in dots)

    return lambda candidates: set(filter(exists, candidates))


def split_marks(values: Sequence[str], decimal: str | None) -> list[str] | None:
    """The marks for a missing value. With ``--decimal ,`` a value such as -99,9 is one number."""
    marks = []
    for value in values:
        is_number = _DECIMAL_COMMA.fullmatch(value)
        if "," not in value or (is_number and decimal == ","):
            marks.append(value)
        else:
            marks += value.split(",") if is_number else [*value.split(","), value]
    return marks or None
