"""What the readers of all formats share."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Protocol, TypeVar

import numpy as np

from eigenlens._engine.matrices import Matrix, dense
from eigenlens._read.tabular import Batch, Reader, Schema
from eigenlens._text.errors import InputError

A = TypeVar("A")
B = TypeVar("B")

LAST_ROWS = 5
"""How many rows from the end ``Reader.ends`` gives: a total and an average are among them."""
_CELLS = 1 << 20


class NoRowsError(InputError):
    """The file has names and nothing else, as some of the parts that Spark or Dask writes do."""


class FileReader(Reader, Protocol):
    """A reader whose schema can still be completed, as with the options that it was opened with."""

    schema: Schema


def rows_per_batch(n_columns: int) -> int:
    return max(1, _CELLS // max(8, n_columns))


def read_ahead(parse: Callable[[A], B], parts: Iterable[A]) -> Generator[B]:
    """``map``, two parts at a time on other threads, so that the cores stay busy between Polars' calls.

    Polars spreads each part over all cores, so going further ahead would only cost memory.
    """
    running: deque[Future[B]] = deque()
    with ThreadPoolExecutor(2) as pool:
        for part in parts:
            running.append(pool.submit(parse, part))
            if len(running) > 2:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def array_batch(x: Matrix, numbers: Sequence[int], texts: Sequence[int], index: Any = None) -> Batch:
    """These columns of ``x``, which is not copied if ``numbers`` is the range of them all."""
    columns = [dense(x[:, [k]])[:, 0] for k in texts]
    return Batch(x if numbers == range(x.shape[1]) else x[:, list(numbers)], columns, index)


def joined(batches: Sequence[Batch]) -> Batch:
    texts = [np.concatenate(parts) for parts in zip(*(batch.texts for batch in batches), strict=True)]
    return Batch(np.concatenate([batch.numbers for batch in batches]), texts)
