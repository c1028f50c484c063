"""The rows that a page can hold, from one pass over any number of them: a random sample and the outliers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.centring import Centring
from eigenlens._engine.filling import Imputer
from eigenlens._engine.matrices import Floats, dense
from eigenlens._engine.moments import Moments, merge, summarize
from eigenlens._engine.parts import Part
from eigenlens._rows.chunks import Chunk, labels_at
from eigenlens._rows.sampling import lowest, random_keys
from eigenlens._stats.outlying.outliers import Monitor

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
    keys: Floats
    """Random numbers. The rows with the lowest make the sample; a row that was not drawn has infinity."""
    excess: Floats
    """The larger of T² and Q as a multiple of its limit, or 0 if neither is past it."""
    scores: Floats
    distances: Floats
    """T² and Q."""
    clusters: Floats
    values: NDArray[Any]
    filled: NDArray[np.bool_]
    """Which of the values the fit filled in. It has no columns if the fit fills no gaps."""
    numbers: Floats
    texts: NDArray[Any]

    def __len__(self) -> int:
        return len(self.labels)

    @classmethod
    def stacked(cls, pieces: Sequence["HeldRows"]) -> "HeldRows":
        return cls(*(np.concatenate([getattr(each, f.name) for each in pieces]) for f in fields(cls)))

    def random(self, limit: int) -> Positions:
        """A uniform sample of the fitted rows."""
        return lowest(self.keys, limit, among=(self.weights > 0) & np.isfinite(self.keys))

    def thinned(self, limit: int) -> "HeldRows":
        """A sample of ``limit`` rows, with the worst outliers and some rows outside the fit added."""
        drawn, worst = _worth_keeping(self.weights, self.keys, self.excess, limit)
        keys = np.full(len(self), np.inf)
        keys[drawn] = self.keys[drawn]
        marked, kept = replace(self, keys=keys), np.union1d(drawn, worst)
        return HeldRows(*(getattr(marked, f.name)[kept] for f in fields(self)))

    def mean_weights(self, totals: "Gathered") -> Floats:
        """What each row counts in a mean, so that the mean of any group estimates that of the table's.

        The worst outliers are all here, so each stands for itself. Any other row was drawn at random, and
        stands for its share of the rest. A row outside the fit weighs as much as an average row in it.
        """
        fitted = self.weights > 0
        weights = np.where(fitted, self.weights, self.weights[fitted].mean() if fitted.any() else 1)
        worst = self.excess >= self.excess[np.isinf(self.keys)].min(initial=np.inf)
        for kind, n in (fitted, totals.n_fitted), (~fitted, totals.n_placed - totals.n_fitted):
            weights[kind & ~worst] *= (n - (kind & worst).sum()) / max((kind & ~worst).sum(), 1)
        return weights


@dataclass(frozen=True)
class Gathered:
    pieces: list[HeldRows]
    n_rows: int
    n_placed: int
    """How many have scores, which a row with a gap has not."""
    n_fitted: int
    """How many of those took part in the fit."""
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
    imputer: Imputer | None
    cluster_numbers: Callable[[Chunk], Floats] | None
    variables: Positions
    """Those whose values are taken."""
    n_supplementary: int
    """How many of the request's first numbers are supplementary variables."""
    limit: int
    highest_key: float
    """A fitted row whose random key is above this could hardly stay in the sample, so it is not copied."""

    def look(self, chunk: Chunk) -> Gathered:
        as_read, chunk = chunk.x, replace(chunk, x=self.imputer.fill(chunk.x)) if self.imputer else chunk
        scores, weights = self.centring.times(chunk.x, self.directions), np.nan_to_num(chunk.frequencies)
        distances, excess = self._judged(chunk)
        keys = random_keys(chunk)
        keys[(keys > self.highest_key) & (weights > 0)] = np.inf
        placed = np.flatnonzero(np.isfinite(scores).all(axis=1))
        kept = placed[np.union1d(*_worth_keeping(weights[placed], keys[placed], excess[placed], self.limit))]
        texts = np.empty((len(kept), len(chunk.texts)), object)
        for place, cells in enumerate(chunk.texts):
            texts[:, place] = cells[kept]
        rows = HeldRows(
            chunk.start + kept,
            labels_at(chunk, kept),
            weights[kept],
            keys[kept],
            excess[kept],
            scores[kept],
            distances[kept],
            self.cluster_numbers(chunk)[kept] if self.cluster_numbers else np.zeros(len(kept)),
            dense(chunk.x[kept][:, self.variables]),
            np.isnan(dense(as_read[kept][:, self.variables if self.imputer else self.variables[:0]])),
            chunk.numbers[kept],
            texts,
        )
        fitted = placed[weights[placed] > 0]
        supplementary = [
            summarize(Part(np.column_stack([values, scores[fitted]]), weights[fitted]), full=True)
            for values in chunk.numbers[fitted, : self.n_supplementary].T
        ]
        return Gathered([rows], len(chunk), len(placed), len(fitted), int((excess > 0).sum()), supplementary)

    def merge(self, a: Gathered, b: Gathered) -> Gathered:
        pieces = a.pieces + b.pieces
        if sum(map(len, pieces)) > 2 * self.limit:
            pieces = [HeldRows.stacked(pieces).thinned(self.limit)]
        counts = (
            a.n_rows + b.n_rows,
            a.n_placed + b.n_placed,
            a.n_fitted + b.n_fitted,
            a.n_outlying + b.n_outlying,
        )
        return Gathered(pieces, *counts, list(map(merge, a.supplementary, b.supplementary)))

    def _judged(self, chunk: Chunk) -> tuple[Floats, Floats]:
        if self.monitor is None:
            return np.zeros((len(chunk), 2)), np.zeros(len(chunk))
        distances, _, ratios = self.monitor.measure(chunk)
        excess = ratios.max(axis=1)
        return distances, np.where(excess > 1, excess, 0)


def _worth_keeping(weights: Floats, keys: Floats, excess: Floats, limit: int) -> tuple[Positions, Positions]:
    """The rows that are drawn at random, in the fit and outside it, and the worst outliers."""
    added, in_the_draw = min(_MOST_ADDED, limit // 4 + 1), np.isfinite(keys)
    sample = lowest(keys, limit, among=(weights > 0) & in_the_draw)
    outside = lowest(keys, max(added, limit - len(sample)), among=(weights == 0) & in_the_draw)
    return np.concatenate([sample, outside]), lowest(-excess, added, among=excess > 0)
