"""Noticing that a table was changed since it was read, without a copy or a hash of all of it.

The scores and the columns must have the means and spreads that they had, and some rows their checksum. A pass
that computes the scores anyway checks them as it goes, and needs only the columns that they do not show.
"""

import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.accuracy import size_along
from eigenlens._engine.basis import Basis
from eigenlens._engine.centring import storage_noise
from eigenlens._engine.choice import repays_compiling
from eigenlens._engine.matrices import Floats, Matrix, dense, is_sparse, row_range
from eigenlens._engine.moments import InfiniteCellError, Moments, merge, summarize
from eigenlens._engine.parts import Part, Shape
from eigenlens._engine.problem import Wanted
from eigenlens._engine.projection import Projection, folded
from eigenlens._read.tabular import is_in_memory
from eigenlens._rows.chunks import Chunk, Request, weighted_rows
from eigenlens._rows.labelled import component_names
from eigenlens._rows.scoring import score_cells
from eigenlens._rows.source import Source
from eigenlens._text import say
from eigenlens._text.errors import InputError

_CHECKED_CELLS = 2**15
_VARIABLES = Request()
_WEAKEST = 1e-3
"""A component with less than this share of the first one's variance may be too inexact to go by."""
_FAINTEST = 1e-3
"""A column shows in a component's scores if it brings at least this much of their spread."""


class _Tally(NamedTuple):
    """Of some rows that have a positive weight and no gap."""

    weight: float
    scores: Floats
    """Σ w y and Σ w y² for each component. Scores lie about 0, so these lose no digits."""
    columns: Moments | None

    @classmethod
    def of(cls, x: Matrix, weights: Floats | None, scores: NDArray[Any], columns: NDArray[np.intp]) -> Self:
        with np.errstate(all="ignore"):
            wide, weight = folded(scores), float(len(scores))
            sums = np.array([np.dot(np.ones(len(wide)), wide), np.einsum("ij,ij->j", wide, wide)])
            sums = sums.reshape(2, -1, scores.shape[1]).sum(axis=1)
            if weights is not None or np.isnan(sums[1, 0]):
                weights = np.where(np.isnan(scores[:, 0]), 0, 1.0 if weights is None else weights)
                part = weighted_rows(scores, weights)
                weight, sums = part.weight, np.array([part.frequencies @ part.x**power for power in (1, 2)])
        if not len(columns):
            return cls(weight, sums, None)
        cells = x if len(columns) == x.shape[1] else x[:, columns]
        return cls(weight, sums, summarize(weighted_rows(cells, weights), full=False))

    def joined(self, other: "_Tally") -> "_Tally":
        columns = self.columns and other.columns and merge(self.columns, other.columns)
        return _Tally(self.weight + other.weight, self.scores + other.scores, columns)

    def means_and_spreads(self) -> Floats:
        """Two rows, which have the scores and then the columns."""
        with np.errstate(all="ignore"):
            found = np.array([self.scores[0] / self.weight, np.sqrt(self.scores[1] / (self.weight - 1))])
            if own := self.columns:
                return np.hstack([found, [own.shift + own.offset, np.sqrt(own.variances)]])
        return found


@dataclass(frozen=True)
class Fingerprint:
    basis: Basis
    checksum: int
    """Of a few spread-out rows (all, in a small table), which shows rows that were moved."""
    measured: _Tally | None = None
    """Of PC1 and every column, with gaps counted at the mean, where ``basis`` does not tell them."""

    @classmethod
    def of_fit(cls, source: Source, basis: Basis) -> Self:
        """Free, for a fit of the complete rows."""
        return cls(basis, _checksum(source))

    @classmethod
    def measure(cls, source: Source, basis: Basis) -> Self:
        """Of any rows that have the variables of ``basis``. It takes a pass, if they could be edited."""
        measured = _tallied(source, basis, counts_gaps=True) if _needs_sums(source) else None
        return cls(basis, _checksum(source), measured)

    def confirm(self, source: Source, message: str = "fit.data_changed") -> Source:
        """``source``, unless it could be edited in place and holds other rows now."""
        is_same = _checksum(source) == self.checksum
        if is_same and _needs_sums(source):
            now = _tallied(source, self.basis, counts_gaps=self.measured is not None)
            is_same = self._holds(now, self.basis, source.shape, np.arange(source.shape.p))
        if not is_same:
            raise InputError(say(message))
        return source

    def confirmed_scores(self, source: Source, basis: Basis) -> Any:
        """The scores of the fitted rows on ``basis``, which may be flipped or have more or fewer axes."""
        names, shape = component_names(len(basis.values)), source.shape
        projection = basis.projection(single=shape.single)
        if shape.entries and repays_compiling(shape, Wanted(len(names)), "auto"):
            projection = replace(projection, compiled=True)  # the fit has loaded the loops already
        if self.measured or not _needs_sums(source):
            return score_cells(self.confirm(source), projection, names)
        columns, tallies = _unseen_columns(basis), list[_Tally]()

        def look(chunk: Chunk, span: slice, scores: NDArray[Any]) -> bool:
            weights = None if chunk.weights is None else chunk.weights[span]
            tallies.append(tally := _Tally.of(row_range(chunk.x, span), weights, scores, columns))
            return weights is None and tally.weight == len(scores) and tally.scores[1, 0] < np.inf

        with suppress(InfiniteCellError):
            if _checksum(source) == self.checksum:
                table = score_cells(source, projection, names, look)
                if self._holds(reduce(_Tally.joined, tallies), basis, shape, columns):
                    return table
        raise InputError(say("fit.data_changed"))

    def _holds(self, now: _Tally, basis: Basis, shape: Shape, columns: NDArray[np.intp]) -> bool:
        """Whether the leading scores and these columns are as they were, as exactly as the fit knew them."""
        centring, k = basis.centring, now.scores.shape[1]
        values, noise = basis.values[:k], storage_noise(centring.mean, centring.std, shape)
        weight = basis.weight
        then = np.array(
            [np.r_[np.zeros(k), centring.mean[columns]], np.r_[values**0.5, centring.std[columns]]]
        )
        if self.measured:
            weight, then = self.measured.weight, self.measured.means_and_spreads()

        def slack(share: float) -> Floats:
            in_columns = share * centring.std + noise
            in_scores = share * values**0.5 + size_along(basis.vectors[:, :k], in_columns * centring.gain)
            in_scores[values < _WEAKEST * values[0]] = np.inf
            return np.concatenate([in_scores, in_columns[columns]])

        # Only sums in float32 make a mean as inexact as a spread may be.
        allowed = slack(shape.tolerance / (2 if shape.single else 100)), slack(shape.tolerance / 2)
        has_moved = abs(now.means_and_spreads() - then) > allowed
        return bool(np.isclose(now.weight, weight, rtol=1e-12, atol=0) and not has_moved.any())


def guarded(source: Source, basis: Basis, message: str) -> Callable[[], Source]:
    """A function that gives ``source`` back for as long as it holds the rows that it holds now."""
    return partial(Fingerprint.measure(source, basis).confirm, source, message=message)


def _needs_sums(source: Source) -> bool:
    """Whether the table can be edited in place, and the checksum does not cover every cell.

    That may be a table in memory or an array that the caller opened. A file's reader checks for itself.
    """
    schema = source.reader.schema
    if schema.access == "memory":
        return schema.n_rows > _sampled_rows(source)
    return schema.access == "stream" and not schema.origin


def _unseen_columns(basis: Basis) -> NDArray[np.intp]:
    """Those in which a change would hardly move any component's scores."""
    k = np.count_nonzero(basis.values >= _WEAKEST * basis.values[0])
    shares = (abs(basis.vectors[:, :k]) / np.sqrt(basis.values[:k])).max(axis=1) * basis.centring.spread
    return np.flatnonzero(shares < _FAINTEST)


def _tallied(source: Source, basis: Basis, *, counts_gaps: bool) -> _Tally:
    """PC1, which ties the columns together, and every column, in a pass of their own."""
    first_axis, mean = Projection(basis.centring, basis.vectors[:, :1]), basis.centring.mean

    def look(part: Part) -> _Tally:
        x = _filled(part.x, mean) if counts_gaps else part.x
        with np.errstate(all="ignore"):
            return _Tally.of(x, part.weights, first_axis(x), np.arange(len(mean)))

    return (source.changed(imputer=None) if counts_gaps else source).reduce(look, _Tally.joined)


def _filled(x: Matrix, mean: Floats) -> Matrix:
    if not is_sparse(x):
        return np.where(np.isnan(x), mean, x)
    x = x.astype(float)
    x.data = np.where(np.isnan(x.data), mean[x.indices], x.data)
    return x


def _sampled_rows(source: Source) -> int:
    selection = source.selection
    return max(_CHECKED_CELLS // (len(selection.columns.variables) + len(selection.beside.texts)), 2)


def _checksum(source: Source) -> int:
    reader, n = source.reader, source.reader.schema.n_rows
    if not is_in_memory(reader):
        return 0
    count = _sampled_rows(source)
    rows = slice(0, n) if n <= count else np.linspace(0, n - 1, count, dtype=int).tolist()
    batch = reader.take(rows, *source.selection.to_read(_VARIABLES))
    checksum = zlib.crc32(dense(batch.numbers).tobytes())
    for cells in batch.texts:
        checksum = zlib.crc32(ascii(cells.tolist()).encode(), checksum)
    return checksum
