"""Arrays that stay on disk and give up a slice of rows at a time, as those of h5py and zarr do."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Any

import numpy as np

from eigenlens._engine.matrices import Matrix, canonical, spans, stacked
from eigenlens._read.batching import LAST_ROWS, array_batch, rows_per_batch
from eigenlens._read.tabular import Batch, Schema
from eigenlens._text import say
from eigenlens._text.errors import InputError

_MOST_CELLS = 1 << 22
"""Of a batch that is made larger in order to hold whole chunks."""


def while_open(array: Any) -> Callable[[], AbstractContextManager[Any]]:
    """Lends an array that the caller opened, and may close before its rows are asked for again."""
    return partial(_lent, array)


@contextmanager
def _lent(array: Any) -> Iterator[Any]:
    in_file = getattr(array, "group", array)
    if hasattr(in_file, "id") and not in_file.id:  # h5py's way to say so
        raise InputError(say("sources.closed"))
    yield array


class StoredReader:
    """``opened()`` lends the array for one pass. ``index`` is a pandas index of the rows' labels.

    ``unpack`` turns a slice of a dense array into the NumPy array of the numbers that it stands for.
    """

    def __init__(
        self,
        schema: Schema,
        opened: Callable[[], AbstractContextManager[Any]],
        index: Any = None,
        unpack: Callable[[Any], Matrix] = np.asarray,
    ) -> None:
        self.schema, self._opened, self._index, self._unpack = schema, opened, index, unpack

    def batches(self, numbers: Sequence[int], texts: Sequence[int] = ()) -> Iterator[Batch]:
        with self._opened() as array:
            for span in spans(self.schema.n_rows, self._step(array)):
                read = numbers or texts
                x = self._rows(array, span) if read else np.empty((span.stop - span.start, 0))
                yield array_batch(x, numbers, texts, self._labels(span))

    def ends(self, numbers: Sequence[int], texts: Sequence[int], limit: int) -> Batch:
        n = self.schema.n_rows
        first, last = slice(0, min(limit, n)), slice(max(limit, n - LAST_ROWS), n)
        with self._opened() as array:
            x = stacked([self._rows(array, span) for span in ((first, last) if limit < n else (first,))])
        return array_batch(x, numbers, texts, self._labels(np.r_[first, last]))

    def place(self, row: int) -> str:
        if self._index is not None:
            return say("fit.row_named", label=self._index[row])
        origin = self.schema.origin
        return say("files.row", where=origin, row=row + 1) if origin else say("fit.row_at", row=row)

    def _step(self, array: Any) -> int:
        """Whole chunks where they are not too large, since a chunk is unpacked for any part of it."""
        n, p, entries = self.schema.n_rows, len(self.schema.names), self.schema.entries
        if entries is not None:
            return rows_per_batch(entries // max(n, 1))
        step, chunk = rows_per_batch(p), (getattr(array, "chunks", None) or [1])[0]
        return int(max(step // chunk, 1) * chunk if chunk * p <= _MOST_CELLS else max(_MOST_CELLS // p, 1))

    def _rows(self, array: Any, span: slice) -> Matrix:
        if self.schema.entries is not None:
            return canonical(array[span])
        return self._unpack(array[span]).reshape(span.stop - span.start, len(self.schema.names))

    def _labels(self, rows: Any) -> Any:
        return None if self._index is None else self._index[rows]
