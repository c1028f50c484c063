"""Noticing that a table in memory was changed after the fit, without a copy or a hash of all of it."""

import zlib
from dataclasses import dataclass
from typing import Self

import numpy as np

from eigenlens._engine.basis import Basis
from eigenlens._engine.centring import storage_noise
from eigenlens._engine.matrices import Floats, dense
from eigenlens._engine.moments import Moments, merge, summarize
from eigenlens._engine.parts import Part
from eigenlens._errors import InputError
from eigenlens._sources.arrays import ArrayReader
from eigenlens._sources.frames import PandasReader
from eigenlens._sources.source import Source
from eigenlens._text import say

_CHECKED_CELLS = 2**15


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
        centring, axis = basis.centring, basis.vectors[:, :1]

        def look(part: Part) -> tuple[Moments, Moments]:
            x = np.where(np.isnan(cells := dense(part.x)), centring.mean, cells) if counts_gaps else part.x
            scores = centring.times(x, axis)
            return summarize(Part(x, part.weights), full=False), summarize(
                Part(scores, part.weights), full=False
            )

        unfilled = source.changed(imputer=None)
        with np.errstate(all="ignore"):
            columns, first = unfilled.reduce(look, lambda a, b: (merge(a[0], b[0]), merge(a[1], b[1])))
            mean, std = columns.shift + columns.offset, np.sqrt(columns.variances)
            return cls(columns.weight, mean, std, float(first.variances[0]), _checksum(source), counts_gaps)

    def confirm(self, source: Source, basis: Basis) -> None:
        """Raise if the rows are no longer those of the fit. A file's reader checks for itself."""
        shape = source.shape
        if shape.access != "memory":
            return
        now = self.measure(source, basis, counts_gaps=self.counts_gaps)
        slack = shape.tolerance / (2 if shape.single else 10) * self.std + storage_noise(
            self.mean, self.std, shape
        )
        if not (
            now.checksum == self.checksum
            and np.isclose(now.weight, self.weight, rtol=1e-12, atol=0)
            and (abs(now.mean - self.mean) <= slack).all()
            and (abs(now.std - self.std) <= slack).all()
            and np.isclose(now.first_variance, self.first_variance, rtol=max(shape.tolerance, 1e-5), atol=0)
        ):
            raise InputError(say("fit.data_changed"))


def _checksum(source: Source) -> int:
    reader, n = source.reader, source.shape.n
    if not isinstance(reader, ArrayReader | PandasReader):  # the others cannot be edited in place
        return 0
    count = min(n, max(_CHECKED_CELLS // source.shape.p, 2))
    rows = slice(0, n) if count == n else np.linspace(0, n - 1, count).astype(int).tolist()
    return zlib.crc32(dense(reader.take(rows, source.selection.columns.variables, ()).numbers).tobytes())
