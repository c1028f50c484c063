"""Noticing that a table was changed since it was read, without a copy or a hash of all of it."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from eigenlens._engine.accuracy import size_along
from eigenlens._engine.basis import Basis
from eigenlens._engine.centring import storage_noise
from eigenlens._engine.choice import repays_compiling
from eigenlens._engine.matrices import Floats, Matrix, dense, is_sparse
from eigenlens._engine.moments import Moments, merge, summarize
from eigenlens._engine.parts import Part, Shape
from eigenlens._engine.problem import Wanted
from eigenlens._engine.projection import Projection
from eigenlens._read.tabular import is_in_memory
from eigenlens._rows.chunks import Request
from eigenlens._rows.labelled import component_names
from eigenlens._rows.scoring import ScoreSums, score_cells
from eigenlens._rows.source import Source
from eigenlens._text import say
from eigenlens._text.errors import InputError

_CHECKED_CELLS = 2**15
_VARIABLES = Request()
_FAINTEST = 1e-3
"""A column shows in a component's scores if it brings at least this much of their spread."""


@dataclass(frozen=True)
class Fingerprint:
    """Each column's mean and spread, and the variance along the first axis, which ties them together."""

    weight: float
    mean: Floats
    std: Floats
    first_variance: float
    checksum: int
    """A checksum of a few spread-out rows (all, in a small table), which shows rows that were moved."""
    counts_gaps: bool = False
    """Whether rows with gaps took part in the fit. Their gaps are then counted at the mean."""

    @classmethod
    def of_fit(cls, source: Source, basis: Basis) -> Self:
        """Free, for a fit of the complete rows."""
        return cls(
            basis.weight, basis.centring.mean, basis.centring.std, float(basis.values[0]), _checksum(source)
        )

    @classmethod
    def measure(cls, source: Source, basis: Basis, *, counts_gaps: bool) -> Self:
        """Of any rows that have the variables of ``basis``. It takes a pass."""
        first_axis, mean = Projection(basis.centring, basis.vectors[:, :1]), basis.centring.mean

        def look(part: Part) -> tuple[Moments, Moments]:
            x = _filled(part.x, mean) if counts_gaps else part.x
            columns = summarize(Part(x, part.weights), full=False)
            return columns, summarize(Part(first_axis(x), part.weights), full=False)

        unfilled = source.changed(imputer=None)
        with np.errstate(all="ignore"):
            columns, first = unfilled.reduce(look, lambda a, b: (merge(a[0], b[0]), merge(a[1], b[1])))
            mean, std = columns.shift + columns.offset, np.sqrt(columns.variances)
            return cls(columns.weight, mean, std, float(first.variances[0]), _checksum(source), counts_gaps)

    def confirm(self, source: Source, basis: Basis, message: str = "fit.data_changed") -> Source:
        """``source``, unless it could be edited in place and holds other rows now."""
        if _is_editable(source) and not (
            _checksum(source) == self.checksum and (_is_small(source) or self._holds(source, basis))
        ):
            raise InputError(say(message))
        return source

    def confirmed_scores(self, source: Source, basis: Basis) -> Any:
        """The scores of the fitted rows. Their own means and variances usually spare the check its pass."""
        names = component_names(len(basis.values))
        projection = basis.projection(single=source.shape.single)
        if source.shape.entries and repays_compiling(source.shape, Wanted(len(names)), "auto"):
            projection = replace(projection, compiled=True)  # the fit has loaded the loops already
        if not _is_editable(source) or _is_small(source):
            return score_cells(self.confirm(source, basis), projection, names)
        if _checksum(source) == self.checksum:
            sums = None if self.counts_gaps or not _all_columns_show(basis) else ScoreSums()
            table = score_cells(source, projection, names, sums)
            if (sums and _are_as_fitted(sums, basis, source.shape)) or self._holds(source, basis):
                return table
        raise InputError(say("fit.data_changed"))

    def _holds(self, source: Source, basis: Basis) -> bool:
        now, shape = self.measure(source, basis, counts_gaps=self.counts_gaps), source.shape
        slack = shape.tolerance / (2 if shape.single else 10) * self.std
        slack += storage_noise(self.mean, self.std, shape)
        return bool(
            np.isclose(now.weight, self.weight, rtol=1e-12, atol=0)
            and (abs(now.mean - self.mean) <= slack).all()
            and (abs(now.std - self.std) <= slack).all()
            and np.isclose(now.first_variance, self.first_variance, rtol=max(shape.tolerance, 1e-5), atol=0)
        )


def guarded(source: Source, basis: Basis, message: str) -> Callable[[], Source]:
    """A function that gives ``source`` back for as long as it holds the rows that it holds now."""
    if not _is_editable(source):
        return lambda: source
    return partial(Fingerprint.measure(source, basis, counts_gaps=True).confirm, source, basis, message)


def _is_editable(source: Source) -> bool:
    """True of a table in memory and of an array that the caller opened. A file's reader checks for itself."""
    schema = source.reader.schema
    return schema.access == "memory" or (schema.access == "stream" and not schema.origin)


def _all_columns_show(basis: Basis) -> bool:
    shares = abs(basis.vectors) / np.sqrt(basis.values)
    return bool((shares.max(axis=1) * basis.centring.spread >= _FAINTEST).all())


def _are_as_fitted(sums: ScoreSums, basis: Basis, shape: Shape) -> bool:
    """Whether the scores have the mean 0 and the variance λ. If not, the columns themselves decide."""
    (weight, first, second), centring = sums.totals(), basis.centring
    noise = size_along(basis.vectors, storage_noise(centring.mean, centring.std, shape) * centring.gain)
    slack = noise + _FAINTEST * shape.tolerance / 10 * np.sqrt(basis.values)
    return bool(
        np.isclose(weight, basis.weight, rtol=1e-12, atol=0)
        and (abs(first) <= weight * slack).all()
        and np.allclose(second / (weight - 1), basis.values, rtol=shape.tolerance / 10, atol=0)
    )


def _filled(x: Matrix, mean: Floats) -> Matrix:
    if not is_sparse(x):
        return np.where(np.isnan(x), mean, x)
    x = x.astype(float)
    x.data = np.where(np.isnan(x.data), mean[x.indices], x.data)
    return x


def _sampled_rows(source: Source) -> int:
    selection = source.selection
    return max(_CHECKED_CELLS // (len(selection.columns.variables) + len(selection.beside.texts)), 2)


def _is_small(source: Source) -> bool:
    """Whether the checksum covers every cell."""
    return is_in_memory(source.reader) and source.reader.schema.n_rows <= _sampled_rows(source)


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
