"""Readers of NumPy arrays and SciPy sparse matrices, and what all tables in memory have in common."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from eigenlens._engine.rows import Matrix, dense, is_sparse, row_range, spans
from eigenlens._engine.threads import cores
from eigenlens._tabular import Batch, Schema
from eigenlens._text import say

_LAST_ROWS = 5


def made_up_names(count: int) -> list[str]:
    return [f"x{k}" for k in range(1, count + 1)]


class InMemoryReader(ABC):
    schema: Schema

    @abstractmethod
    def take(self, rows: slice | list[int], numbers: Sequence[int], texts: Sequence[int]) -> Batch:
        """These rows and columns, as a view where the layout allows."""

    def batches(self, numbers: Sequence[int], texts: Sequence[int] = ()) -> Iterator[Batch]:
        n = self.schema.n_rows
        for span in spans(n, self._batch_rows(numbers)) if n else [slice(0, 0)]:
            yield self.take(span, numbers, texts)

    def ends(self, numbers: Sequence[int], texts: Sequence[int], limit: int) -> Batch:
        n = self.schema.n_rows
        if n <= limit + _LAST_ROWS:
            return self.take(slice(0, n), numbers, texts)
        return self.take([*range(limit), *range(n - _LAST_ROWS, n)], numbers, texts)

    def place(self, row: int) -> str:
        index = self.take(slice(row, row + 1), (), ()).index
        return say("fit.row_at", row=row) if index is None else say("fit.row_named", label=index[0])

    def _batch_rows(self, numbers: Sequence[int]) -> int:
        """A small share of the table, as a batch may be copied, but enough to outweigh its p × p sums."""
        n, p = self.schema.n_rows, max(len(numbers), 1)
        if n * p <= 2**18:
            return n
        is_view = np.may_share_memory(*(self.take(slice(0, 2), numbers, ()).numbers for _ in range(2)))
        cells = min(max(n * p // (26 if is_view else 64), 2**17), 2**24 if is_view else 2**22)
        return self._evenly(math.ceil(n / max(cells // p, min(16 * p, 8192))), n * p > 2**20)

    def _evenly(self, count: int, worth_threads: bool) -> int:
        """The rows per batch for about ``count`` batches, the same number for each core."""
        if worth_threads:
            count = math.ceil(count / cores()) * cores()
        return math.ceil(self.schema.n_rows / count)


class ArrayReader(InMemoryReader):
    def __init__(self, x: Matrix) -> None:
        n, p = x.shape
        self.schema = Schema(made_up_names(p), [x.dtype] * p, n, named=False)
        self._x = _canonical(x) if is_sparse(x) else x
        self.entries: int | None = self._x.nnz if is_sparse(x) else None

    def take(self, rows: slice | list[int], numbers: Sequence[int], texts: Sequence[int]) -> Batch:
        x = row_range(self._x, rows) if isinstance(rows, slice) else self._x[rows]
        columns = [dense(x[:, [k]])[:, 0] for k in texts]
        return Batch(x if numbers == range(x.shape[1]) else x[:, list(numbers)], columns)

    def _batch_rows(self, numbers: Sequence[int]) -> int:
        if self.entries is None:
            return super()._batch_rows(numbers)
        return self._evenly(max(math.ceil(self.entries / 2**23), 1), self.entries > 2**18)


def _canonical(x: Any) -> Matrix:
    """CSR of float64 with one entry per cell. The caller's matrix is shared if it is so already."""
    from scipy.sparse import csr_array

    x = csr_array(x if x.format == "csr" and x.dtype == float else x.astype(float))
    if not x.has_canonical_format:
        x = x.copy()
        x.sum_duplicates()
    return x
