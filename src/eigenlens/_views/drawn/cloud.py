"""Any number of rows in a plane, reduced in one pass to what a picture can hold."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats
from eigenlens._fit.gaps import treating
from eigenlens._rows.chunks import Chunk, Request, labels_at
from eigenlens._rows.sampling import highest_key, lowest, random_keys
from eigenlens._rows.source import Source
from eigenlens._stats.groups.grouping import Grouping
from eigenlens._text import say
from eigenlens._text.errors import NotApplicableError
from eigenlens._views.drawn.histogram import Histogram

MOST_POINTS = 10_000
_MOST_PROMINENT = 100
_MOST_SUPPLEMENTARY = 1000


@dataclass(frozen=True)
class Points:
    """Some rows, with their places in the plane and in the input."""

    xy: Floats
    positions: NDArray[np.int64]
    labels: NDArray[Any]
    weights: Floats
    colors: NDArray[Any]
    """Each row's cell in the column that colours it."""
    ranks: Floats
    """The lowest are the ones kept when there are too many."""

    def __len__(self) -> int:
        return len(self.xy)

    def take(self, rows: NDArray[Any]) -> "Points":
        return Points(*(getattr(self, field.name)[rows] for field in fields(self)))

    def lowest_ranked(self, count: int) -> "Points":
        """Those of the lowest ranks, the lowest first."""
        return self.take(np.argsort(self.ranks, kind="stable")[:count])

    def joined(self, other: "Points", limit: int | None = None) -> "Points":
        both = Points(
            *(np.concatenate([getattr(self, f.name), getattr(other, f.name)]) for f in fields(self))
        )
        return both if limit is None else both.take(lowest(both.ranks, limit))


@dataclass(frozen=True)
class Cloud:
    count: int
    """How many fitted rows have a place in the plane."""
    unplaced: int
    """How many others have none, because of a gap."""
    sample: Points
    """All of them, or a uniform sample."""
    prominent: Points
    """Those of them that stand out most, ranked from the most prominent."""
    supplementary: Points
    """The rows outside the fit, or the most prominent of them."""
    n_supplementary: int
    density: Histogram | None
    """Of all the fitted rows, when they may be too many for ``sample``."""

    @property
    def whole(self) -> bool:
        return len(self.sample) == self.count

    @property
    def corners(self) -> Floats:
        """Points whose bounding box holds every row."""
        spread = [] if self.whole or self.density is None else [self.density.corners]
        return np.vstack([self.sample.xy, self.prominent.xy, self.supplementary.xy, *spread])

    def merged(self, other: "Cloud") -> "Cloud":
        return Cloud(
            self.count + other.count,
            self.unplaced + other.unplaced,
            self.sample.joined(other.sample, MOST_POINTS),
            self.prominent.joined(other.prominent, _MOST_PROMINENT),
            self.supplementary.joined(other.supplementary, _MOST_SUPPLEMENTARY),
            self.n_supplementary + other.n_supplementary,
            self.density and other.density and self.density.merged(other.density),
        )


def no_complete_row() -> NotApplicableError:
    return NotApplicableError(say("plot.no_complete_row"), treating("impute"))


def distance(xy: Floats) -> Floats:
    return np.hypot(xy[:, 0], xy[:, 1])


def gather_cloud(
    source: Source,
    n_rows: int,
    place: Callable[[Chunk], Floats],
    *,
    prominence: Callable[[Floats], Floats] = distance,
    coloring: Grouping | None = None,
) -> Cloud:
    """``place`` gives each row's two coordinates, or NaN."""
    request = Request(labels=True, placed=True, refuse=None)
    request = coloring.request(request) if coloring else request

    def look(chunk: Chunk) -> Cloud:
        xy, weights = place(chunk), chunk.frequencies
        colors = coloring.cells(chunk) if coloring else np.zeros(len(chunk))
        placed = np.isfinite(xy).all(axis=1)
        fitted, outside = placed & (weights > 0), placed & np.isnan(weights)
        keys, far_first = random_keys(chunk), -prominence(xy)

        def best(among: NDArray[np.bool_], ranks: Floats, limit: int) -> Points:
            rows = lowest(ranks, limit, among)
            labels = labels_at(chunk, rows)
            return Points(xy[rows], chunk.start + rows, labels, weights[rows], colors[rows], ranks[rows])

        # Rows that cannot end up in the sample are passed over at once, which saves writing their labels.
        candidates = fitted & (keys < highest_key(MOST_POINTS, n_rows))
        return Cloud(
            int(fitted.sum()),
            int((~placed & (weights > 0)).sum()),
            best(candidates, keys, MOST_POINTS),
            best(fitted, far_first, _MOST_PROMINENT),
            best(outside, far_first, _MOST_SUPPLEMENTARY),
            int(outside.sum()),
            Histogram.of(xy[fitted], weights[fitted]) if n_rows > MOST_POINTS else None,
        )

    cloud = source.combine(look, Cloud.merged, request)
    if not len(cloud.sample):
        raise no_complete_row()
    return cloud
