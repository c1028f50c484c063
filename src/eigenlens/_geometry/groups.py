"""The groups into which a column sorts the rows, and the ellipse around each."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats
from eigenlens._fit import Fit
from eigenlens._sources.columns import Finder
from eigenlens._text import say

ELLIPSE_LEVEL = 0.95
_MOST_GROUPS = 12
_MOST_NUMBERED_GROUPS = 7
_FEWEST_FOR_AN_ELLIPSE = 5


@dataclass(frozen=True)
class Group:
    name: str
    members: NDArray[np.bool_]
    real: bool = True
    """False for the rows with an empty cell, and for the small groups taken together."""


def color_column(fit: Fit, color: object) -> int | None:
    """The position of the column that ``color`` names, analysed or not."""
    return None if color is None else Finder((fit.source or fit.rows()).reader.schema).one(color, "color")


def is_quantity(cells: NDArray[Any]) -> bool:
    """Whether the cells are amounts. A few whole numbers, such as those of clusters, name groups."""
    if cells.dtype.kind != "f":
        return False
    distinct = np.unique(cells[np.isfinite(cells)])
    return len(distinct) > _MOST_NUMBERED_GROUPS or bool((distinct != np.round(distinct)).any())


def split(cells: NDArray[Any]) -> list[Group]:
    """A group per value, in natural order. When there are too many, the smallest go together."""
    names = np.array([_name(cell) for cell in cells], object)
    sizes = Counter(name for name in names if name)
    room = len(sizes) if len(sizes) <= _MOST_GROUPS else _MOST_GROUPS - 1
    kept = sorted((name for name, _ in sizes.most_common(room)), key=_natural)
    groups = [Group(name, names == name) for name in kept]
    blank = names == ""
    others = ~np.any([blank, *(group.members for group in groups)], axis=0)
    rest = [
        Group(say("plot.other_groups", n=len(sizes) - room), others, real=False),
        Group(say("plot.blank_group"), blank, real=False),
    ]
    return groups + [group for group in rest if group.members.any()]


def ellipse(xy: Floats, weights: Floats) -> Floats | None:
    """The outline that holds 95 % of a normal distribution with these points' mean and covariance C.

    It is (x − mean)ᵀ C⁻¹ (x − mean) = −2 ln(1 − 0.95), the quantile of χ² with two degrees of freedom.
    """
    total = weights.sum()
    if total < _FEWEST_FOR_AN_ELLIPSE:
        return None
    mean = weights @ xy / total
    values, vectors = np.linalg.eigh((xy - mean).T * weights @ (xy - mean) / (total - 1))
    radii = np.sqrt(-2 * np.log(1 - ELLIPSE_LEVEL) * np.maximum(values, 0))
    return np.asarray(mean + arc(0, 360) * radii @ vectors.T)


def arc(start: float, stop: float) -> Floats:
    """Points of the unit circle between two angles in degrees."""
    angles = np.radians(np.linspace(start, stop, 121))
    return np.column_stack([np.cos(angles), np.sin(angles)])


def _name(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell + 0:.15g}" if np.isfinite(cell) else ""
    return "" if cell is None else str(cell).strip()


def _natural(name: str) -> list[str | float]:
    """A sort key by which 2 comes before 10, and −2 before −1."""
    parts = re.split(r"(^-\d+|\d+)", name.casefold())
    return [float(part) if i % 2 else part for i, part in enumerate(parts)]
