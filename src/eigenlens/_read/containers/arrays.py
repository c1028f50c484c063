"""Readers of NumPy arrays and SciPy sparse matrices, and what all tables in memory have in common."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from eigenlens._engine.matrices import FOLD, Matrix, canonical, is_sparse, row_range, spans
from eigenlens._engine.threads import cores
from eigenlens._read.batching import LAST_ROWS, array_batch
from eigenlens._read.tabular import Batch, Schema, array_schema
from eigenlens._text import say
from eigenlens._text.errors import InputError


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
        if n <= limit + LAST_ROWS:
            return self.take(slice(0, n), numbers, texts)
        return self.take([*range(limit), *range(n - LAST_ROWS, n)], numbers, texts)

    def place(self, row: int) -> str:
        index = self.take(slice(row, row + 1), (), ()).index
        return say("fit.row_at", row=row) if index is None else say("fit.row_named", label=index[0])

    def _as_gaps(self, column: int, *, is_empty: bool) -> float:
        """A column of no numeric type can stand for a variable only if it is empty, as in one new row."""
        if not is_empty:
            raise InputError(say("fit.text_column", column=self.schema.names[column]))
        return math.nan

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


# A loop over rows or windows asks for the same schema every time.
_schema = lru_cache(maxsize=16)(array_schema)


class ArrayReader(InMemoryReader):
    def __init__(self, x: Matrix) -> None:
        n, p = x.shape
        stored = x.dtype
        if hasattr(x, "filled"):  # a masked array
            x = np.where(np.ma.getmaskarray(x), np.nan, x.data)
        self._x = canonical(x) if is_sparse(x) else x.view(np.ndarray)
        entries = self._x.nnz if is_sparse(x) else None
        self.schema = _schema(n, p, stored, access="memory", entries=entries)

    def take(self, rows: slice | list[int], numbers: Sequence[int], texts: Sequence[int]) -> Batch:
        x = row_range(self._x, rows) if isinstance(rows, slice) else self._x[rows]
        return array_batch(x, numbers, texts)

    def _batch_count(self, numbers: Sequence[int], *, square: bool) -> int:
        if (entries := self.schema.entries) is None:
            return super()._batch_count(numbers, square=square)
        return max(math.ceil(entries / 2**23), cores() if entries > 2**18 else 1)
