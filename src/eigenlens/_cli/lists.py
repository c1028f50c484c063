"""List options: repeated or comma-separated, although a name may itself hold a comma."""

import os
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path

from eigenlens._text import say
from eigenlens._text.errors import InputError

_COMMA = re.compile("[,、，]")
_DECIMAL_COMMA = re.compile(r"\s*[-+−]?[\d.]*\d,\d+\s*")
_MOST_COMMAS_IN_A_NAME = 20

Lookup = Callable[[list[str]], Collection[str]]
"""Given possible names, returns those that exist."""


def split_names(values: Sequence[str], lookup: Lookup) -> list[str] | None:
    """Cut each value at its commas, except where they are part of an existing name.

    A value ``@FILE`` stands for the lines of that file.

    >>> split_names(["Korea, Rep.,Peru, Chad"], lambda _: {"Korea, Rep.", "Peru", "Chad"})
    ['Korea, Rep.', 'Peru', 'Chad']
    """
    if not values:
        return None
    if listed := [value for value in values if value.startswith("@") and os.path.isfile(value[1:])]:  # noqa: PTH113
        others = split_names([value for value in values if value not in listed], lookup) or []
        return [*others, *(name for value in listed for name in _lines_of(value[1:]))]
    if not any(map(_COMMA.search, values)):
        return list(values)
    pieces = [list(_pieces(value)) for value in values]
    known = lookup(
        [
            name
            for value, spans in zip(values, pieces, strict=True)
            for i in range(len(spans))
            for name, _ in _from(value, spans, i)
        ]
    )
    return [name for value, spans in zip(values, pieces, strict=True) for name in _cut(value, spans, known)]


def split_plainly(values: Sequence[str]) -> list[str]:
    """For a list whose items hold no commas."""
    return split_names(values, lambda _: ()) or []


def _lines_of(path: str) -> list[str]:
    try:
        return [line for line in Path(path).read_text("utf-8-sig").split("\n") if line]
    except (OSError, UnicodeError) as error:
        raise InputError(say("cli.bad_list", path=path)) from error


def _pieces(value: str) -> Iterator[tuple[int, int]]:
    """Where each stretch between two commas starts and ends."""
    commas = [comma.start() for comma in _COMMA.finditer(value)]
    return zip([0, *(place + 1 for place in commas)], [*commas, len(value)], strict=True)


def _from(value: str, spans: Sequence[tuple[int, int]], first: int) -> Iterator[tuple[str, int]]:
    """The names that could begin with the piece ``first``, longest first, each with the piece after it."""
    for last in reversed(range(first, min(first + _MOST_COMMAS_IN_A_NAME + 1, len(spans)))):
        name = value[spans[first][0] : spans[last][1]]
        yield from ((spelling, last + 1) for spelling in dict.fromkeys([name, name.strip()]))


def _cut(value: str, spans: Sequence[tuple[int, int]], known: Collection[str]) -> list[str]:
    """The cut with the fewest unknown names, and among those the one with the longest names first."""
    # For each piece: how many unknown names are left from there on, the name to take, and the next piece.
    best = {len(spans): (0, "", len(spans))}
    for first in reversed(range(len(spans))):
        names = list(_from(value, spans, first))
        cuts = [(best[after][0], name, after) for name, after in names if name in known]
        piece, after = names[-1]
        best[first] = min([*cuts, (best[after][0] + bool(piece), piece, after)], key=lambda cut: cut[0])
    found, place = [], 0
    while place < len(spans):
        _, name, place = best[place]
        found += [name] if name or name in known else []
    return found or [value]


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


def split_weights(values: Sequence[str]) -> list[str] | dict[str, str]:
    """Weights by name, or without names one for each variable. The library turns them into numbers.

    >>> split_weights(["a, b=2,c=0.5"]), split_weights(["1,4", "9"])
    ({'a, b': '2', 'c': '0.5'}, ['1', '4', '9'])
    """
    if not any("=" in value for value in values):
        return [weight for value in values for weight in _COMMA.split(value)]
    # A name may hold commas, so a pair ends at the first comma after its equals sign.
    pairs = (
        pair for value in values for pair in re.findall(r"(.+?)(?:=([^,、，=]*)(?:[,、，]\s*|$)|$)", value)
    )
    return dict(pairs)
