"""What each cluster is like, from one pass over all the rows."""

from collections.abc import Hashable
from dataclasses import dataclass
from operator import add
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats, dense, is_sparse
from eigenlens._rows.chunks import BlankLabel, Chunk, Request, labels_at
from eigenlens._rows.source import Source
from eigenlens._stats.clusters.partition import Points, nearest
from eigenlens._stats.components import Components

_TYPICAL_ROWS = 5
_Closest = list[tuple[float, Hashable]]
"""The distances and labels of the rows nearest to a centre."""


@dataclass(frozen=True, eq=False)
class Profiles:
    """Arrays have a row for each cluster, the largest first. Only fitted rows count, with their weights."""

    anchors: Floats
    """A row belongs to the nearest of these. They are ``centres``, unless those of a sample stand in."""
    sizes: Floats
    """The numbers of rows. Sampling weights are scaled to sum to the number of fitted rows."""
    centres: Floats
    """The mean scores."""
    typical: list[list[Hashable]]
    """The labels of the rows nearest to each centre, the nearest first."""
    means: Floats
    """Clusters × variables, in the variables' own units, as are ``overall`` and ``std`` for all rows."""
    overall: Floats
    std: Floats


def profiles_of(source: Source, components: Components, anchors: Floats, sample: Points) -> Profiles:
    fit, count, scoring = components.fit, len(anchors), components.basis.projection()
    recipe, centring = fit.recipe, fit.basis.centring
    # Means are given in the units that the user knows, so steps such as logarithms are undone first.
    undoes = bool(recipe) and recipe.steps[-1].can_be_undone
    origin = recipe.undo(centring.mean[None].copy())[0] if undoes else np.zeros(fit.shape.p)
    reaches = _reaches(sample, anchors)

    def look(chunk: Chunk) -> tuple[list[Any], list[_Closest]]:
        x, weights, scores = chunk.x, chunk.frequencies, scoring(chunk.x)
        rows = np.flatnonzero((weights > 0) & np.isfinite(scores[:, 0]))
        if len(rows) < len(chunk):
            x, scores, weights = x[rows], scores[rows], weights[rows]
        members, distances = nearest(scores, anchors)
        shares = np.zeros((count, len(rows)))
        shares[members, np.arange(len(rows))] = weights
        x = recipe.undo(dense(x).astype(float)) - origin if undoes else x
        cells = (x.T @ shares.T).T if is_sparse(x) else shares @ x
        sums = [len(rows), shares.sum(axis=1), shares @ scores, cells, weights @ x**2 if undoes else 0]
        near = np.flatnonzero(distances <= reaches[members])
        by_cluster = (near[members[near] == j] for j in range(count))
        return sums, [_closest(chunk, rows[own], distances[own]) for own in by_cluster]

    (n_rows, weights, scores, cells, squares), closest = source.combine(
        look,
        lambda a, b: (list(map(add, a[0], b[0])), list(map(_closest_of_both, a[1], b[1]))),
        Request(labels=True, placed=True, refuse=None),
    )
    total, centres = weights.sum(), scores / weights[:, None]
    offset, std = cells.sum(axis=0) / total, centring.std
    if undoes:
        std = np.sqrt(np.maximum(squares - total * offset**2, 0) / (total - 1)) * centring.active
    # Clusters of equal size stand in the order of their centres, which no order of the rows changes.
    order = np.lexsort((*-centres.T[::-1], -weights.round(9)))
    sizes = weights * (n_rows / total if fit.method.weights == "sampling" else 1)
    typical, means = [[label for _, label in closest[j]] for j in order], origin + cells / weights[:, None]
    return Profiles(anchors[order], sizes[order], centres[order], typical, means[order], origin + offset, std)


def _reaches(sample: Points, anchors: Floats) -> Floats:
    """For each cluster, a distance within which its typical rows lie, so that few rows need be sorted."""
    members, distances = nearest(sample.scores, anchors)
    ranked = (np.sort(distances[members == j]) for j in range(len(anchors)))
    reaches = [each[_TYPICAL_ROWS - 1] if len(each) >= _TYPICAL_ROWS else np.inf for each in ranked]
    return np.asarray(np.array(reaches) + 1e-4 * abs(sample.scores).max())  # a margin for rounding


def _closest(chunk: Chunk, rows: NDArray[np.intp], distances: Floats) -> _Closest:
    order = np.argsort(distances, kind="stable")[:_TYPICAL_ROWS]
    found = []
    for i, text in zip(order, labels_at(chunk, rows[order]), strict=True):
        label = text if isinstance(text, BlankLabel) else chunk.labels[int(rows[i])]
        found.append((distances[i], label.item() if isinstance(label, np.generic) else label))
    return found


def _closest_of_both(first: _Closest, second: _Closest) -> _Closest:
    return sorted(first + second, key=lambda row: row[0])[:_TYPICAL_ROWS]
