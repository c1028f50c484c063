"""The reader of an iterator of batches, which gives its rows once."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np

from eigenlens._read.tabular import Batch, Reader
from eigenlens._text import say
from eigenlens._text.errors import InputError

_ROWS_AT_ONCE = 1024


class IteratorReader:
    """The first batch gives the schema, ``n_rows`` included. The others are matched to it by name."""

    def __init__(self, items: Iterator[Any], reader_for: Callable[[Any], Reader]) -> None:
        readers = _readers(items, reader_for)
        first = next((reader for reader in readers if reader.schema.n_rows), None)
        if first is None:
            raise InputError(say("sources.no_batches"))
        self._first = first
        self._unread: Iterator[Reader] | None = chain([first], readers)
        self.schema = replace(first.schema, access="once")

    def batches(self, numbers: Sequence[int], texts: Sequence[int] = ()) -> Iterator[Batch]:
        readers, self._unread = self._unread, None
        if readers is None:
            raise InputError(say("sources.read_once"))
        for count, reader in enumerate(readers, 1):
            if reader.schema.n_rows:
                for batch in reader.batches(*self._own(reader, count, numbers, texts)):
                    # A copy, because the iterator may fill the same buffer again while this one is in use.
                    yield Batch(batch.numbers.copy(), [cells.copy() for cells in batch.texts], batch.index)

    def ends(self, numbers: Sequence[int], texts: Sequence[int], limit: int) -> Batch:
        return self._first.ends(numbers, texts, limit)

    def place(self, row: int) -> str:
        return say("fit.row_at", row=row)

    def _own(
        self, reader: Reader, count: int, numbers: Sequence[int], texts: Sequence[int]
    ) -> tuple[Sequence[int], Sequence[int]]:
        """Where a batch has these columns of the first."""
        first, schema = self.schema, reader.schema
        if (first.entries is None) != (schema.entries is None):
            raise InputError(say("sources.other_batch_kind", count=count))
        if schema.names == first.names:
            return numbers, texts
        if odd := sorted(set(schema.names) ^ set(first.names)):
            raise InputError(say("sources.other_batch_columns", count=count, names=odd))
        positions = {name: k for k, name in enumerate(schema.names)}
        return [positions[first.names[k]] for k in numbers], [positions[first.names[k]] for k in texts]


def _readers(items: Iterator[Any], reader_for: Callable[[Any], Reader]) -> Iterator[Reader]:
    for item in items:
        is_row = _is_row(item)
        reader = reader_for([copy(item), *map(copy, islice(items, _ROWS_AT_ONCE - 1))] if is_row else item)
        if reader.schema.access in ("once", "cluster"):
            raise InputError(say("sources.not_a_batch", kind=type(item).__name__))
        yield reader


def _is_row(item: Any) -> bool:
    """Single rows are gathered into batches."""
    if isinstance(item, Mapping):
        return not any(map(np.ndim, item.values()))
    if isinstance(item, list | tuple):
        return bool(item) and (item[0] is None or np.isscalar(item[0]))
    if hasattr(item, "iloc"):
        return bool(item.ndim == 1)
    return isinstance(item, np.ndarray) and item.ndim == 1 and not item.dtype.names
