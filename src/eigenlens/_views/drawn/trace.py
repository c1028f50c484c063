"""Values row by row, reduced in one pass to what a line can show."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats
from eigenlens._rows.chunks import Chunk, Request
from eigenlens._rows.source import Source

MOST_TRACED = 20_000
_STRETCHES = 2000


@dataclass(frozen=True)
class Trace:
    count: int
    """How many rows there are. Those below may be only some of them."""
    totals: Floats
    """Each column's sum over all the rows."""
    positions: NDArray[np.int64]
    labels: Any
    """A pandas index if the input has one, else an array."""
    values: Floats
    in_fit: NDArray[np.bool_]
    """False for a supplementary row, or one of weight 0."""

    @property
    def whole(self) -> bool:
        return len(self.positions) == self.count

    def take(self, rows: NDArray[Any]) -> "Trace":
        kept = self.positions, self.labels, self.values, self.in_fit
        return Trace(self.count, self.totals, *(each[rows] for each in kept))

    def joined(self, other: "Trace") -> "Trace":
        is_index = hasattr(self.labels, "append")
        return Trace(
            self.count + other.count,
            self.totals + other.totals,
            np.concatenate([self.positions, other.positions]),
            self.labels.append(other.labels) if is_index else np.concatenate([self.labels, other.labels]),
            np.vstack([self.values, other.values]),
            np.concatenate([self.in_fit, other.in_fit]),
        )

    def thinned(self, n_rows: int) -> "Trace":
        """Of very many rows, those at which a column is lowest or highest within a stretch of them.

        A stretch is narrower than a printed line, so the picture is the same and no spike is lost. Its
        length is a power of two, so that the result does not depend on the batches.
        """
        if n_rows <= MOST_TRACED or not len(self.positions):
            return self
        stretches = self.positions >> int(np.log2(n_rows / _STRETCHES))
        starts = np.flatnonzero(np.diff(stretches, prepend=-1))
        lengths, kept = np.diff(starts, append=len(stretches)), np.zeros(len(stretches), bool)
        for column in self.values.T:
            for extreme in np.fmin, np.fmax:
                ends = np.repeat(extreme.reduceat(column, starts), lengths)
                rows = np.flatnonzero((column == ends) | np.isnan(ends))
                kept[rows[np.diff(stretches[rows], prepend=-1) > 0]] = True
        return self.take(np.flatnonzero(kept))


def gather_trace(source: Source, work: Callable[[Chunk], Floats]) -> Trace:
    """``work`` gives a chunk's values, rows × columns, with NaN for a row that has none."""

    def look(chunk: Chunk) -> Trace:
        values, labels = work(chunk), chunk.labels
        labels = np.arange(labels.start, labels.stop) if isinstance(labels, range) else labels
        positions, in_fit = chunk.start + np.arange(len(chunk)), chunk.frequencies > 0
        trace = Trace(len(chunk), np.nansum(values, axis=0), positions, labels, values, in_fit)
        return trace.thinned(len(chunk))

    def merge(a: Trace, b: Trace) -> Trace:
        return a.joined(b).thinned(a.count + b.count)

    return source.combine(look, merge, Request(labels=True, placed=True))
