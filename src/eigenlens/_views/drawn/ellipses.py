"""The ellipse around a group of rows, and the arcs of which such outlines are made."""

from collections.abc import Callable
from operator import add

import numpy as np

from eigenlens._engine.matrices import Floats
from eigenlens._rows.chunks import Chunk, Request
from eigenlens._rows.source import Source
from eigenlens._stats.groups.grouping import Grouping
from eigenlens._views.drawn.legend_groups import Group, group_names

ELLIPSE_LEVEL = 0.95
FEWEST_ROWS = {"data": 5, "mean": 3}
"""For each kind of ellipse."""


def sums_of(xy: Floats, weights: Floats) -> Floats:
    """Σw², and then Σ w z zᵀ for z = (1, x, y). Those of parts add up to those of the whole."""
    z = np.column_stack([np.ones(len(xy)), xy])
    return np.append(weights @ weights, z.T * weights @ z)


def sums_by_group(
    source: Source, place: Callable[[Chunk], Floats], coloring: Grouping, groups: list[Group]
) -> list[Floats]:
    """``sums_of`` all the fitted rows of each group, at the coordinates that ``place`` gives."""
    names = [group.name for group in groups]

    def look(chunk: Chunk) -> Floats:
        xy, cells = place(chunk), group_names(coloring.cells(chunk))
        members = (chunk.fitted & (cells == name) for name in names)
        return np.array([sums_of(xy[rows], chunk.frequencies[rows]) for rows in members])

    return list(source.combine(look, add, coloring.request(Request(refuse=None))))


def ellipse_of(sums: Floats, kind: str, *, sampling: bool = False) -> Floats | None:
    """The outline (x − mean)ᵀ C⁻¹ (x − mean) = c, for points with this mean and covariance C.

    For ``"data"`` it holds 95 % of a normal distribution: c is the quantile of χ² with two degrees of
    freedom. For ``"mean"`` it is Hotelling's region: c = 2 (n − 1) F(2, n − 2) / (n (n − 2)). Both quantiles
    have a closed form. With ``sampling`` weights, n is Kish's.
    """
    moments = sums[1:].reshape(3, 3)
    total = moments[0, 0]
    n = total**2 / sums[0] if sampling and total else total
    if round(n, 9) < FEWEST_ROWS[kind]:
        return None
    mean, tail = moments[0, 1:] / total, 1 - ELLIPSE_LEVEL
    values, vectors = np.linalg.eigh((moments[1:, 1:] / total - np.outer(mean, mean)) * n / (n - 1))
    c = -2 * np.log(tail) if kind == "data" else (n - 1) / n * np.expm1(-2 * np.log(tail) / (n - 2))
    return np.asarray(mean + arc(0, 360) * np.sqrt(c * np.maximum(values, 0)) @ vectors.T)


def arc(start: float, stop: float) -> Floats:
    """Points of the unit circle between two angles in degrees."""
    angles = np.radians(np.linspace(start, stop, 121))
    return np.column_stack([np.cos(angles), np.sin(angles)])
