"""A file's reader that keeps the columns that it has parsed, so that a change does not parse them again."""

import threading
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine import memory
from eigenlens._engine.matrices import spans
from eigenlens._read.batching import LAST_ROWS, rows_per_batch
from eigenlens._read.tabular import Batch, Reader, Schema
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._text.progress import task

_ROOM_TO_SPARE = 4
"""A table is kept only if memory would hold it this many times, since the fit needs some too."""


def parsed_once(reader: Reader) -> Reader:
    """A table that is in memory already, or is too large for it, is left as it is."""
    schema = reader.schema
    is_dense_stream = schema.access == "stream" and schema.entries is None
    return (
        _Parsed(reader)
        if is_dense_stream and memory.fits(_ROOM_TO_SPARE * schema.n_rows * len(schema.names))
        else reader
    )


class _Parsed:
    """Its schema still says that it streams, so the fit takes the same way as that of the command."""

    def __init__(self, reader: Reader) -> None:
        self._reader, self._lock = reader, threading.Lock()
        self._n_rows: int | None = None
        self._index: Any = None
        self._numbers: dict[int, NDArray[Any]] = {}
        self._texts: dict[int, NDArray[Any]] = {}

    @property
    def schema(self) -> Schema:
        return self._reader.schema

    def __getattr__(self, name: str) -> Any:
        return getattr(self._reader, name)

    def place(self, row: int) -> str:
        return self._reader.place(row)

    def ends(self, numbers: Sequence[int], texts: Sequence[int], limit: int) -> Batch:
        try:
            n = self._parse(numbers, texts)
        except InputError:  # a bad cell farther down is no obstacle to looking at the ends
            return self._reader.ends(numbers, texts, limit)
        return self._take(np.r_[: min(limit, n), max(limit, n - LAST_ROWS) : n], numbers, texts)

    def batches(self, numbers: Sequence[int], texts: Sequence[int] = ()) -> Iterator[Batch]:
        for rows in spans(self._parse(numbers, texts), rows_per_batch(len(numbers))):
            yield self._take(rows, numbers, texts)

    def _take(self, rows: slice | NDArray[np.int64], numbers: Sequence[int], texts: Sequence[int]) -> Batch:
        n = len(range(self._n_rows or 0)[rows] if isinstance(rows, slice) else rows)
        cells = np.array([self._numbers[k][rows] for k in numbers]).reshape(len(numbers), n).T
        index = None if self._index is None else self._index[rows]
        return Batch(cells, [self._texts[k][rows].copy() for k in texts], index)

    def _parse(self, numbers: Sequence[int], texts: Sequence[int]) -> int:
        """Reads the columns that are not kept yet, and returns the number of rows."""
        with self._lock:
            numbers = sorted(set(numbers) - self._numbers.keys())
            texts = sorted(set(texts) - self._texts.keys())
            if self._n_rows is not None and not (numbers or texts):
                return self._n_rows
            parts = []
            with task(say("fit.reading"), self.schema.n_rows) as advance:
                for batch in self._reader.batches(numbers, texts):
                    parts.append(batch)
                    advance(len(batch.numbers))
            for place, k in enumerate(numbers):
                self._numbers[k] = np.concatenate([part.numbers[:, place] for part in parts] or [np.empty(0)])
            for place, k in enumerate(texts):
                self._texts[k] = np.concatenate([part.texts[place] for part in parts] or [np.empty(0)])
            if parts and parts[0].index is not None:
                self._index = parts[0].index.append([part.index for part in parts[1:]])
            self._n_rows = sum(len(part.numbers) for part in parts)
            return self._n_rows
