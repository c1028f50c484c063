"""Noticing that a table was changed since it was read, without a copy or a hash of all of it.

Every column and PC1 must have the mean and the spread that they had, and some rows their checksum. That takes
a pass, which is spared where the scores, computed anyway, leave no doubt.
"""

import math
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.accuracy import size_along
from eigenlens._engine.basis import Basis
from eigenlens._engine.centring import storage_noise
from eigenlens._engine.choice import repays_compiling
from eigenlens._engine.matrices import Floats, Matrix, dense, is_sparse
from eigenlens._engine.moments import Moments, merge, summarize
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
_FAINTEST = 1e-3
"""A column shows in a component's scores if it brings at least this much of their spread."""


class _Spreads(NamedTuple):
    """Of some columns or scores, in the rows that have a positive weight and no gap."""

    weight: float
    mean: Floats
    std: Floats

    def agrees_with(self, then: "_Spreads", in_mean: Floats | float, in_std: Floats) -> bool:
        """Whether no mean and no spread has moved by more than its slack."""
        with np.errstate(all="ignore"):
            has_moved = (abs(self.mean - then.mean) > in_mean) | (abs(self.std - then.std) > in_std)
        return bool(np.isclose(self.weight, then.weight, rtol=1e-12, atol=0) and not has_moved.any())


@dataclass(frozen=True)
class Fingerprint:
    basis: Basis
    checksum: int
    """Of a few spread-out rows (all, in a small table), which shows rows that were moved."""
    measured: tuple[_Spreads, _Spreads] | None = None
    """Of the columns and PC1, with gaps counted at the mean, where ``basis`` does not tell them."""

    @classmethod
    def of_fit(cls, source: Source, basis: Basis) -> Self:
        """Free, for a fit of the complete rows."""
        return cls(basis, _checksum(source))

    @classmethod
    def measure(cls, source: Source, basis: Basis) -> Self:
        """Of any rows that have the variables of ``basis``. It takes a pass, if they could be edited."""
        measured = _measured(source, basis, counts_gaps=True) if _needs_sums(source) else None
        return cls(basis, _checksum(source), measured)

    def confirm(self, source: Source, message: str = "fit.data_changed") -> Source:
        """``source``, unless it could be edited in place and holds other rows now."""
        if _checksum(source) != self.checksum or (_needs_sums(source) and not self._holds(source)):
            raise InputError(say(message))
        return source

    def confirmed_scores(self, source: Source, basis: Basis) -> Any:
        """The scores of the fitted rows on ``basis``, which may be flipped or have more or fewer axes."""
        names, shape = component_names(len(basis.values)), source.shape
        projection = basis.projection(single=shape.single)
        if shape.entries and repays_compiling(shape, Wanted(len(names)), "auto"):
            projection = replace(projection, compiled=True)  # the fit has loaded the loops already
        scores_can_tell = _needs_sums(source) and not self.measured and _all_columns_show(basis)
        if not scores_can_tell or _checksum(source) != self.checksum:
            return score_cells(self.confirm(source), projection, names)
        sums = list[Floats]()

        def look(chunk: Chunk, span: slice, scores: NDArray[Any]) -> bool:
            weights = None if chunk.weights is None else chunk.weights[span]
            sums.append(found := _power_sums(scores, weights))
            return bool(weights is None and found[0, 0] == len(scores) and found[2, 0] < np.inf)

        table = score_cells(source, projection, names, look)
        if not _leave_no_doubt(sums, basis, shape):
            self.confirm(source)
        return table

    def _holds(self, source: Source) -> bool:
        """Whether the columns and PC1 are as they were, as exactly as the fit knew them."""
        basis, shape, tolerance = self.basis, source.shape, source.shape.tolerance
        fitted = _Spreads(basis.weight, basis.centring.mean, basis.centring.std), _of_scores(basis.first(1))
        columns, first = self.measured or fitted
        columns_now, first_now = _measured(source, basis, counts_gaps=self.measured is not None)
        noise = storage_noise(columns.mean, columns.std, shape)
        # Sums in float32 may use up the promised accuracy. Those in float64 are far better than promised.
        shares = [tolerance / 2] * 2 if shape.single else [tolerance / 100, tolerance / 10]
        in_mean, in_std = (share * columns.std + noise for share in shares)
        # The cells' rounding all but cancels in the spread of PC1. Its mean follows from the columns'.
        in_first = tolerance / 2 * first.std
        if not shape.single:
            in_first += np.minimum(_in_scores(noise, basis.first(1)), 1e-6 * first.std)
        return columns_now.agrees_with(columns, in_mean, in_std) and first_now.agrees_with(
            first, np.inf, in_first
        )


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


def _all_columns_show(basis: Basis) -> bool:
    """Whether a change in any column would move some component's scores."""
    shares = (abs(basis.vectors) / np.sqrt(basis.values)).max(axis=1) * basis.centring.spread
    return bool((shares >= _FAINTEST).all())


def _power_sums(scores: NDArray[Any], weights: Floats | None) -> Floats:
    """Σ w, Σ w y and Σ w y² for each component. Scores lie about 0, so these lose no digits."""
    wide = folded(scores)
    lanes = np.empty((3, wide.shape[1]))
    with np.errstate(all="ignore"):
        lanes[0] = len(wide)
        lanes[1] = np.dot(np.ones(len(wide)), wide)
        lanes[2] = np.einsum("ij,ij->j", wide, wide)
        sums: Floats = lanes.reshape(3, -1, scores.shape[1]).sum(axis=1)
        if weights is None and not math.isnan(sums[2, 0]):
            return sums
        weights = np.where(np.isnan(scores[:, 0]), 0, 1.0 if weights is None else weights)
        part = weighted_rows(scores, weights)
        return np.array([part.frequencies @ part.x**power for power in (0, 1, 2)])


def _leave_no_doubt(sums: list[Floats], basis: Basis, shape: Shape) -> bool:
    """Whether scores with these ``_power_sums`` are so close to the fit's that no column need be measured.

    They show a change in a column only faintly, so their slack is too tight to refuse a table by.
    """
    with np.errstate(all="ignore"):
        weight, first, second = np.sum(sums, axis=0)
        now = _Spreads(weight[0], first / weight, np.sqrt(second / (weight - 1)))
    then, share = _of_scores(basis), shape.tolerance / 20
    noise = _in_scores(storage_noise(basis.centring.mean, basis.centring.std, shape), basis)
    return now.agrees_with(then, noise + _FAINTEST * share * then.std, share * then.std)


def _of_scores(basis: Basis) -> _Spreads:
    return _Spreads(basis.weight, np.zeros(len(basis.values)), np.sqrt(basis.values))


def _in_scores(noise: Floats, basis: Basis) -> Floats:
    return size_along(basis.vectors, noise * basis.centring.gain)


def _measured(source: Source, basis: Basis, *, counts_gaps: bool) -> tuple[_Spreads, _Spreads]:
    """Every column, and PC1, which ties the columns together. It takes a pass."""
    first_axis, mean = Projection(basis.centring, basis.vectors[:, :1]), basis.centring.mean

    def look(part: Part) -> list[Moments]:
        x = _filled(part.x, mean) if counts_gaps else part.x
        with np.errstate(all="ignore"):
            return [summarize(Part(cells, part.weights), full=False) for cells in (x, first_axis(x))]

    unfilled = source.changed(imputer=None) if counts_gaps else source
    both = unfilled.reduce(look, lambda a, b: list(map(merge, a, b)))
    with np.errstate(all="ignore"):
        columns, first = (_Spreads(m.weight, m.shift + m.offset, np.sqrt(m.variances)) for m in both)
    return columns, first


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
