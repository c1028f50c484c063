"""What each cluster is like, from one pass over all the rows."""

from collections.abc import Hashable
from dataclasses import dataclass
from operator import add
from typing import Self

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats, dense, is_sparse
from eigenlens._rows.chunks import Chunk, Request
from eigenlens._rows.source import Source
from eigenlens._stats.clusters.partition import Points, nearest
from eigenlens._stats.components import Components

_TYPICAL_ROWS = 5


@dataclass(frozen=True, eq=False)
class Profiles:
    n_rows: int
    weights: Floats
    centres: Floats
    typical: list[tuple[Hashable, ...]]
    means: Floats
    overall: Floats
    std: Floats


@dataclass(frozen=True, eq=False)
class _Sums:
    """Weighted, and by cluster but for ``squares``."""

    n_rows: int
    weights: Floats
    scores: Floats
    cells: Floats
    squares: Floats
    closest: list[list[tuple[float, Hashable]]]

    def __add__(self, other: Self) -> Self:
        return type(self)(
            self.n_rows + other.n_rows,
            self.weights + other.weights,
            self.scores + other.scores,
            self.cells + other.cells,
            self.squares + other.squares,
            [
                sorted(a + b, key=lambda row: row[0])[:_TYPICAL_ROWS]
                for a, b in zip(self.closest, other.closest, strict=True)
            ],
        )


def profiles_of(source: Source, components: Components, anchors: Floats, sample: Points) -> Profiles:
    fit, count, scoring = components.fit, len(anchors), components.basis.scores
    recipe, centring = fit.recipe, fit.basis.centring
    # Means are given in the units that the user knows, so steps such as logarithms are undone first.
    undoes = bool(recipe) and recipe.steps[-1].can_be_undone
    origin = recipe.undo(centring.mean[None].copy())[0] if undoes else np.zeros(fit.shape.p)
    reaches = _reaches(sample, anchors)

    def look(chunk: Chunk) -> _Sums:
        scores = scoring(chunk.x)
        rows = np.flatnonzero((chunk.frequencies > 0) & np.isfinite(scores[:, 0]))
        x, weights = chunk.x, chunk.frequencies
        if len(rows) < len(chunk):
            x, scores, weights = x[rows], scores[rows], weights[rows]
        members, distances = nearest(scores, anchors)
        shares = np.zeros((count, len(rows)))
        shares[members, np.arange(len(rows))] = weights
        squares = np.zeros(len(origin))
        if undoes:
            x = recipe.undo(dense(x).astype(float)) - origin
            squares = weights @ x**2
        cells = (x.T @ shares.T).T if is_sparse(x) else shares @ x
        near = np.flatnonzero(distances <= reaches[members])
        closest = [
            _closest(chunk, rows[own], distances[own])
            for own in (near[members[near] == j] for j in range(count))
        ]
        return _Sums(len(rows), shares.sum(axis=1), shares @ scores, cells, squares, closest)

    sums = source.combine(look, add, Request(labels=True, placed=True))
    total, weights = sums.weights.sum(), sums.weights[:, None]
    offset = sums.cells.sum(axis=0) / total
    std = centring.std
    if undoes:
        std = np.sqrt(np.maximum(sums.squares - total * offset**2, 0) / (total - 1)) * centring.active
    typical = [tuple(label for _, label in rows) for rows in sums.closest]
    means = origin + sums.cells / weights
    return Profiles(sums.n_rows, sums.weights, sums.scores / weights, typical, means, origin + offset, std)


def _reaches(sample: Points, anchors: Floats) -> Floats:
    """For each cluster, a distance within which its typical rows lie, so that few rows need be sorted."""
    members, distances = nearest(sample.scores, anchors)
    ranked = (np.sort(distances[members == j]) for j in range(len(anchors)))
    reaches = [each[_TYPICAL_ROWS - 1] if len(each) >= _TYPICAL_ROWS else np.inf for each in ranked]
    return np.asarray(np.array(reaches) + 1e-4 * abs(sample.scores).max())  # a margin for rounding


def _closest(chunk: Chunk, rows: NDArray[np.intp], distances: Floats) -> list[tuple[float, Hashable]]:
    order = np.argsort(distances, kind="stable")[:_TYPICAL_ROWS]
    labels = (chunk.labels[int(row)] for row in rows[order])
    plain = (label.item() if isinstance(label, np.generic) else label for label in labels)
    return list(zip(distances[order].tolist(), plain, strict=True))
