"""Readers of NumPy arrays and SciPy sparse matrices, and what all tables in memory have in common."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from eigenlens._engine.matrices import FOLD, Matrix, canonical, dense, is_sparse, row_range, spans
from eigenlens._engine.threads import cores
from eigenlens._read.tabular import Batch, Schema
from eigenlens._text import say

_LAST_ROWS = 5


@lru_cache(maxsize=16)
def made_up_names(count: int) -> tuple[str, ...]:
    return tuple(f"x{j}" for j in range(1, count + 1))


class InMemoryReader(ABC):
    schema: Schema

    @abstractmethod
    def take(self, rows: slice | list[int], numbers: Sequence[int], texts: Sequence[int]) -> Batch:
        """These rows and columns, as a view where the layout allows."""

    def batches(
        self, numbers: Sequence[int], texts: Sequence[int] = (), at_least: int = 0
    ) -> Iterator[Batch]:
        n = self.schema.n_rows
        count = min(self._batch_count(numbers, square=at_least > 0), math.ceil(n / max(at_least, 1)))
        if count > 1 and count > cores():
            count -= count % -cores()  # up to the same number for each core
        length = math.ceil(n / max(count, 1))
        if length > FOLD**2:  # long enough to round up, so that its last block can be folded too
            length += -length % FOLD
        for span in spans(n, length) if n else [slice(0, 0)]:
            yield self.take(span, numbers, texts)

    def ends(self, numbers: Sequence[int], texts: Sequence[int], limit: int) -> Batch:
        n = self.schema.n_rows
        if n <= limit + _LAST_ROWS:
            return self.take(slice(0, n), numbers, texts)
        return self.take([*range(limit), *range(n - _LAST_ROWS, n)], numbers, texts)

    def place(self, row: int) -> str:
        index = self.take(slice(row, row + 1), (), ()).index
        return say("fit.row_at", row=row) if index is None else say("fit.row_named", label=index[0])

    def _batch_count(self, numbers: Sequence[int], *, square: bool) -> int:
        """A batch is a small share of the table, since it may be copied. Each has a cost of its own too."""
        n, p = self.schema.n_rows, max(len(numbers), 1)
        if n * p <= 2**18:
            return 1
        is_view = np.may_share_memory(*(self.take(slice(0, 2), numbers, ()).numbers for _ in range(2)))
        cells = min(max(n * p // (26 if is_view else 64), 2**17), 2**24 if is_view else 2**22)
        # Merging a batch's p × p sums, if it leaves any, takes as long as multiplying about p of its rows.
        rows = max(cells // p, min(16 * p, 8192), min(32 * p, n // 8) if is_view and square else 0)
        count = math.ceil(n / rows)
        return max(count, cores()) if n * p > 2**20 else count


@lru_cache(maxsize=16)
def _schema(n: int, p: int, stored: np.dtype[Any], entries: int | None) -> Schema:
    """Cached, since a loop over rows or windows asks for the same one every time."""
    return Schema(
        made_up_names(p), (stored,) * p, n, named=False, access="memory", entries=entries, is_array=True
    )


class ArrayReader(InMemoryReader):
    def __init__(self, x: Matrix) -> None:
        n, p = x.shape
        stored = x.dtype
        if hasattr(x, "filled"):  # a masked array
            x = np.where(np.ma.getmaskarray(x), np.nan, x.data)
        self._x = canonical(x) if is_sparse(x) else x.view(np.ndarray)
        entries = self._x.nnz if is_sparse(x) else None
        self.schema = _schema(n, p, stored, entries)

    def take(self, rows: slice | list[int], numbers: Sequence[int], texts: Sequence[int]) -> Batch:
        x = row_range(self._x, rows) if isinstance(rows, slice) else self._x[rows]
        columns = [dense(x[:, [k]])[:, 0] for k in texts] if texts else []
        return Batch(x if numbers == range(x.shape[1]) else x[:, list(numbers)], columns)

    def _batch_count(self, numbers: Sequence[int], *, square: bool) -> int:
        if (entries := self.schema.entries) is None:
            return super()._batch_count(numbers, square=square)
        return max(math.ceil(entries / 2**23), cores() if entries > 2**18 else 1)
