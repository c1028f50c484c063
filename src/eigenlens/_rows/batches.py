"""A reader's batches, cut or joined to the size that a pass needs."""

from collections.abc import Iterator

import numpy as np

from eigenlens._engine.matrices import spans, stacked
from eigenlens._read.tabular import Batch, Reader, is_in_memory
from eigenlens._rows.chunks import Request, Selection

_MOST_CELLS_MADE_DENSE = 2**21
_CELLS_IN_CACHE = 2**19
"""A recipe goes over the stored cells many times, which is twice as fast while they stay in the cache."""


def placed_batches(reader: Reader, selection: Selection, request: Request) -> Iterator[tuple[Batch, int]]:
    """At least one batch, each with the position of its first row."""
    numbers, texts = selection.to_read(request)
    if is_in_memory(reader):
        batches = reader.batches(numbers, texts, request.at_least)
    else:
        batches = _joined(reader.batches(numbers, texts), request.at_least)
    if request.variables and selection.recipe and (entries := reader.schema.entries) is not None:
        if selection.recipe.keeps_sparse:
            # Each batch also leaves a few numbers for every column, which should be little beside its cells.
            length = max(_CELLS_IN_CACHE, 32 * len(numbers)) * reader.schema.n_rows // max(entries, 1)
        else:
            length = _MOST_CELLS_MADE_DENSE // len(numbers)
        length = max(length, request.at_least, 1)
        batches = (each.only(span) for each in batches for span in spans(each.numbers.shape[0], length))
    start, batch = 0, None
    for batch in batches:
        yield batch, start
        start += batch.numbers.shape[0]
    if batch is None:
        yield Batch(np.empty((0, len(numbers))), [np.empty(0, object) for _ in texts]), 0


def _joined(batches: Iterator[Batch], at_least: int) -> Iterator[Batch]:
    for batch in batches:
        pieces, n = [batch], batch.numbers.shape[0]
        while n < at_least and (following := next(batches, None)):
            pieces.append(following)
            n += following.numbers.shape[0]
        if len(pieces) > 1:
            texts = [np.concatenate(cells) for cells in zip(*(piece.texts for piece in pieces), strict=True)]
            yield Batch(stacked([piece.numbers for piece in pieces]), texts)
        else:
            yield batch
