"""The rows that a page can hold, from one pass over any number of them: a random sample and the outliers."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.centring import Centring
from eigenlens._engine.matrices import Floats, dense
from eigenlens._engine.moments import Moments, merge, summarize
from eigenlens._engine.parts import Part
from eigenlens._rows.chunks import Chunk
from eigenlens._stats.outlying.outliers import Monitor
from eigenlens._views.drawn.cloud import labels_at

Positions = NDArray[np.int64]

_MOST_ADDED = 1000


@dataclass(frozen=True)
class HeldRows:
    """Each field has an entry, or a line of them, per row. The rows are in the input's order."""

    positions: Positions
    """Among the rows of the result's tables."""
    labels: NDArray[Any]
    weights: Floats
    """0 for a row that took no part in the fit."""
    luck: Floats
    """Random; the fitted rows with the lowest make the sample. Infinite for one that is out of the draw."""
    excess: Floats
    """The larger of T² and Q as a multiple of its limit, or 0 if neither is past it."""
    scores: Floats
    distances: Floats
    """T² and Q."""
    values: NDArray[Any]
    numbers: Floats
    texts: NDArray[Any]

    def __len__(self) -> int:
        return len(self.labels)

    @classmethod
    def stacked(cls, pieces: Sequence["HeldRows"]) -> "HeldRows":
        return cls(*(np.concatenate([getattr(each, f.name) for each in pieces]) for f in fields(cls)))

    def random(self, limit: int) -> Positions:
        """A uniform sample of the fitted rows."""
        return _lowest(self.luck, self.weights > 0, limit)

    def thinned(self, limit: int) -> "HeldRows":
        """A sample of ``limit`` rows, with the worst outliers and some rows outside the fit added."""
        drawn, kept = self.random(limit), _worth_keeping(self.weights, self.luck, self.excess, limit)
        # An outlier that stays only as such is no longer part of the draw.
        luck = np.where(self.weights > 0, np.inf, self.luck)
        luck[drawn] = self.luck[drawn]
        marked = replace(self, luck=luck)
        return HeldRows(*(getattr(marked, f.name)[kept] for f in fields(self)))


@dataclass(frozen=True)
class Gathered:
    pieces: list[HeldRows]
    n_rows: int
    n_placed: int
    """How many have scores, which a row with a gap has not."""
    n_outlying: int
    supplementary: list[Moments]
    """For each supplementary variable, its moments together with the scores."""


@dataclass(frozen=True)
class RowGatherer:
    """Says what to take from each chunk. It holds no rows, so it can be sent to a Dask worker."""

    centring: Centring
    directions: Floats
    """The scores are X_C times this."""
    monitor: Monitor | None
    variables: Positions
    """Those whose values are taken."""
    n_supplementary: int
    """How many of the request's first numbers are supplementary variables."""
    limit: int
    chance: float
    """A fitted row whose luck is above this could hardly stay in the sample, so it is not copied."""

    def look(self, chunk: Chunk) -> Gathered:
        scores, weights = self.centring.times(chunk.x, self.directions), np.nan_to_num(chunk.frequencies)
        distances, excess = self._judged(chunk)
        # A row's luck comes from its position, so the sample does not depend on the batches.
        luck = np.random.Generator(np.random.PCG64(0).advance(chunk.start)).random(len(chunk))
        luck[(luck > self.chance) & (weights > 0)] = np.inf
        placed = np.flatnonzero(np.isfinite(scores).all(axis=1))
        kept = placed[_worth_keeping(weights[placed], luck[placed], excess[placed], self.limit)]
        texts = np.empty((len(kept), len(chunk.texts)), object)
        for place, cells in enumerate(chunk.texts):
            texts[:, place] = cells[kept]
        rows = HeldRows(
            chunk.start + kept,
            labels_at(chunk, kept),
            weights[kept],
            luck[kept],
            excess[kept],
            scores[kept],
            distances[kept],
            dense(chunk.x[kept][:, self.variables]),
            chunk.numbers[kept],
            texts,
        )
        fitted = placed[weights[placed] > 0]
        supplementary = [
            summarize(Part(np.column_stack([values, scores[fitted]]), weights[fitted]), full=True)
            for values in chunk.numbers[fitted, : self.n_supplementary].T
        ]
        return Gathered([rows], len(chunk), len(placed), int((excess > 0).sum()), supplementary)

    def merge(self, a: Gathered, b: Gathered) -> Gathered:
        pieces = a.pieces + b.pieces
        if sum(map(len, pieces)) > 2 * self.limit:
            pieces = [HeldRows.stacked(pieces).thinned(self.limit)]
        counts = a.n_rows + b.n_rows, a.n_placed + b.n_placed, a.n_outlying + b.n_outlying
        return Gathered(pieces, *counts, list(map(merge, a.supplementary, b.supplementary)))

    def _judged(self, chunk: Chunk) -> tuple[Floats, Floats]:
        if self.monitor is None:
            return np.zeros((len(chunk), 2)), np.zeros(len(chunk))
        judged = self.monitor.judge(chunk)
        distances = np.column_stack([judged["t2"], judged["q"]])
        own, new = ([each.t2, each.q or np.inf] for each in (self.monitor.limits, self.monitor.new_limits))
        ratios = distances / np.where(chunk.frequencies[:, None] > 0, own, new)
        return distances, np.where(judged["flagged"], ratios.max(axis=1), 0)


def _worth_keeping(weights: Floats, luck: Floats, excess: Floats, limit: int) -> Positions:
    added, sample = min(_MOST_ADDED, limit // 4 + 1), _lowest(luck, weights > 0, limit)
    outside = _lowest(luck, weights == 0, max(added, limit - len(sample)))
    return np.unique(np.concatenate([sample, outside, _lowest(-excess, excess > 0, added)]))


def _lowest(ranks: Floats, among: NDArray[np.bool_], limit: int) -> Positions:
    candidates = np.flatnonzero(among & (ranks < np.inf))
    return candidates[np.argsort(ranks[candidates], kind="stable")[:limit]]
