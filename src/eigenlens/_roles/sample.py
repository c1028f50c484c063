"""The cells by which a table is judged. However long the table is, they are a bounded number of rows."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats, dense
from eigenlens._engine.records import cached_property
from eigenlens._read.containers.label_texts import label_texts
from eigenlens._read.tabular import Batch, Reader, is_in_memory, is_on_cluster
from eigenlens._rows.sampling import keys_from, lowest
from eigenlens._text.numbers import exact

_FIRST_CELLS, _FEWEST_ROWS, _MOST_ROWS = 200_000, 50, 5000
_WHOLE_CELLS = 2_000_000
_COST_OF_TEXT = 4
_LAST_ROWS, _EXTREME_ROWS, _MOST_EXTREME_COLUMNS = 5, 3, 100


class Sums(NamedTuple):
    """Of each column's values, over the whole table."""

    totals: Floats
    counts: Floats


@dataclass(frozen=True)
class Sample:
    x: Floats
    """Rows × the columns that ``numeric`` lists."""
    numeric: Sequence[int]
    typed: dict[int, NDArray[Any]]
    """Some columns as they were typed."""
    index: Any
    """The rows' labels, where the table has them apart from its columns."""
    n_first: int
    """How many of these rows are the table's first, one after another."""
    is_whole: bool
    positions: NDArray[np.int64] | None = None
    """Of all these rows in the table. They are known, like ``sums``, once every row has been seen."""
    sums: Sums | None = None
    _texts: dict[int, list[str]] = field(default_factory=dict)

    @cached_property
    def places(self) -> dict[int, int]:
        """Where each column stands in ``x``."""
        return {k: place for place, k in enumerate(self.numeric)}

    @property
    def has_seen_all(self) -> bool:
        return self.is_whole or self.sums is not None

    def position(self, row: int) -> int:
        return row if self.positions is None else int(self.positions[row])

    def texts(self, column: int) -> list[str]:
        """A column's cells as text, with ``""`` for an empty one."""
        if column not in self._texts:
            if column in self.typed:
                cells = label_texts(self.typed[column])
            else:
                cells = ["" if value != value else exact(value) for value in self.values(column).tolist()]
            self._texts[column] = cells
        return self._texts[column]

    def values(self, column: int) -> Floats:
        """A column's numbers, with NaN for any other cell."""
        if column in self.places:
            return self.x[:, self.places[column]]
        return np.array([_number(cell) for cell in self.typed.get(column, [None] * len(self.x))], float)


def spread(x: Floats) -> Floats:
    """Each column's standard deviation, with divisor n, leaving out its gaps."""
    if np.isfinite(plain := x.std(axis=0)).all():
        return np.asarray(plain)
    counts = np.isfinite(x).sum(axis=0)
    return np.asarray(np.sqrt(np.nansum((x - np.nansum(x, axis=0) / counts) ** 2, axis=0) / counts))


def _number(cell: Any) -> float:
    try:
        return float(cell)
    except (TypeError, ValueError):
        return np.nan


def first_rows(reader: Reader, numbers: Sequence[int], texts: Sequence[int]) -> Sample:
    """The table's first rows, and its last few where those are cheap to reach."""
    limit = min(max(_FIRST_CELLS // _width(numbers, texts), _FEWEST_ROWS), _MOST_ROWS)
    batch = reader.ends(numbers, texts, limit)
    n, schema = batch.numbers.shape[0], reader.schema
    # The first rows of a Dask table or an iterator come from its first part alone.
    is_whole = n == schema.n_rows if is_in_memory(reader) else n < limit and schema.access == "stream"
    typed = dict(zip(texts, batch.texts, strict=True))
    x = np.array(dense(batch.numbers), float)
    return Sample(x, numbers, typed, batch.index, n if is_whole else min(n, limit), is_whole)


def _width(numbers: Sequence[int], texts: Sequence[int]) -> int:
    return max(len(numbers) + _COST_OF_TEXT * len(texts), 1)


class _Rows(NamedTuple):
    positions: NDArray[np.int64]
    keys: Floats
    """The rows with the lowest are the scattered ones."""
    x: Floats
    texts: list[NDArray[Any]]
    index: Any
    sums: Sums

    def only(self, rows: Any) -> "_Rows":
        index = None if self.index is None else self.index[rows]
        texts = [cells[rows] for cells in self.texts]
        return _Rows(self.positions[rows], self.keys[rows], self.x[rows], texts, index, self.sums)


def all_rows(reader: Reader, first: Sample, *, whatever_its_size: bool) -> Sample:
    """The same columns after a pass over every row: the whole table if it is small enough.

    Of a larger one, the first rows are kept, with the last few, a scattering and each column's extremes.
    """
    numbers, texts = first.numeric, list(first.typed)
    most = max(_WHOLE_CELLS // _width(numbers, texts), first.n_first)
    n_scattered = min(most // 4, 2000)
    n_first = most if reader.schema.n_rows <= 1.5 * most else first.n_first
    n_first = sys.maxsize if whatever_its_size else n_first

    def thinned(rows: _Rows) -> _Rows:
        keep = rows.positions < n_first
        if (~keep).sum() <= _LAST_ROWS:
            return rows
        keep[-_LAST_ROWS:] = keep[lowest(rows.keys, n_scattered)] = keep[_extreme_rows(rows.x)] = True
        return rows.only(keep)

    def look(batch: Batch, start: int) -> _Rows:
        x = np.array(dense(batch.numbers), float)
        sums = Sums(np.nansum(x, axis=0), len(x) - np.isnan(x).sum(axis=0))
        positions, keys = start + np.arange(len(x)), keys_from(start, len(x))
        return thinned(_Rows(positions, keys, x, list(batch.texts), batch.index, sums))

    def merge(a: _Rows, b: _Rows) -> _Rows:
        cells = [np.concatenate(pair) for pair in zip(a.texts, b.texts, strict=True)]
        index = None if a.index is None else a.index.append(b.index)
        sums = Sums(a.sums.totals + b.sums.totals, a.sums.counts + b.sums.counts)
        positions, keys = np.r_[a.positions, b.positions], np.r_[a.keys, b.keys]
        return thinned(_Rows(positions, keys, np.vstack([a.x, b.x]), cells, index, sums))

    def looks() -> Iterator[_Rows]:
        start = 0
        for batch in reader.batches(numbers, texts):
            yield look(batch, start)
            start += batch.numbers.shape[0]

    rows = (
        reader.reduce(look, merge, numbers, texts, True) if is_on_cluster(reader) else reduce(merge, looks())
    )
    n_first = int((rows.positions == np.arange(len(rows.x))).sum())
    typed = dict(zip(texts, rows.texts, strict=True))
    sample = Sample(rows.x, numbers, typed, rows.index, n_first, n_first == len(rows.x))
    return sample if sample.is_whole else replace(sample, positions=rows.positions, sums=rows.sums)


def _extreme_rows(x: Floats) -> NDArray[np.int64]:
    """The rows with the highest and the lowest values, in the columns whose range is widest."""
    with np.errstate(all="ignore"):
        widest = np.argsort(np.fmin.reduce(x) - np.fmax.reduce(x))[:_MOST_EXTREME_COLUMNS]
    columns = np.ascontiguousarray(x.T[widest])
    ends = [np.argpartition(side, _EXTREME_ROWS)[:, :_EXTREME_ROWS] for side in (columns, -columns)]
    return np.concatenate(ends).ravel()
