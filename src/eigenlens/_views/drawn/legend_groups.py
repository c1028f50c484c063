"""The groups into which a column sorts the rows, as a legend lists them."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenlens._text import say
from eigenlens._text.numbers import exact

_MOST_GROUPS = 12


@dataclass(frozen=True)
class Group:
    name: str
    members: NDArray[np.bool_]
    real: bool = True
    """False for the rows with an empty cell, and for the small groups taken together."""


def split(cells: NDArray[Any]) -> list[Group]:
    """A group per value, in natural order. When there are too many, the smallest go together."""
    names = group_names(cells)
    sizes = Counter(name for name in names if name)
    room = named_groups(len(sizes))
    kept = sorted((name for name, _ in sizes.most_common(room)), key=_natural)
    groups = [Group(name, names == name) for name in kept]
    blank = names == ""
    others = ~np.any([blank, *(group.members for group in groups)], axis=0)
    rest = [
        Group(say("plot.other_groups", n=len(sizes) - room), others, real=False),
        Group(say("plot.blank_group"), blank, real=False),
    ]
    return groups + [group for group in rest if group.members.any()]


def named_groups(count: int) -> int:
    """How many of so many groups have a colour and a name of their own."""
    return count if count <= _MOST_GROUPS else _MOST_GROUPS - 1


def group_names(cells: NDArray[Any]) -> NDArray[Any]:
    """Each cell as a legend writes it. A blank is an empty text."""
    return np.array([_name(cell) for cell in cells.tolist()], object)


def _name(cell: object) -> str:
    if isinstance(cell, float):
        return exact(cell) if np.isfinite(cell) else ""
    return "" if cell is None else str(cell).strip().removesuffix(" 00:00:00")


def _natural(name: str) -> list[str | float]:
    """A sort key by which 2 comes before 10, and −2 before −1."""
    parts = re.split(r"(^-\d+|\d+)", name.casefold())
    return [float(part) if i % 2 else part for i, part in enumerate(parts)]
