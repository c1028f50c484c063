"""A source's scores as a labelled table."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine import memory
from eigenlens._engine.matrices import cells_where
from eigenlens._engine.projection import FEW_CELLS, Projection
from eigenlens._read.tabular import is_in_memory
from eigenlens._rows.chunks import Chunk, Request
from eigenlens._rows.labelled import Cells
from eigenlens._rows.source import Source
from eigenlens._text import say

_CHECKED, _UNCHECKED = Request(labels=True), Request(labels=True, refuse=None)


def score_table(source: Source, projection: Projection, columns: Sequence[Any]) -> Any:
    """A pandas frame, which is lazy for Dask input."""
    scores = score_cells(source, projection, columns)
    return scores.labelled() if isinstance(scores, Cells) else scores


def score_cells(
    source: Source,
    projection: Projection,
    columns: Sequence[Any],
    look: Callable[[Chunk, slice, NDArray[Any]], bool] | None = None,
) -> Any:
    """``Cells`` for rows in memory, else as ``score_table``.

    ``look`` is shown each span of a chunk's rows with its scores, while these are in the cache. It returns
    true if it has found them all finite.
    """
    selection, k = source.selection, len(columns)
    n, in_memory = source.reader.schema.n_rows - len(selection.excluded), is_in_memory(source.reader)
    # A large table is not searched for infinity beforehand, where that would show in the scores anyway.
    searched = not (
        in_memory
        and n * len(projection.axes) > FEW_CELLS
        and not (selection.recipe or selection.imputer)
        and projection.sees_every_column
    )
    infinite: list[int] = []

    def write(chunk: Chunk, scores: NDArray[Any]) -> NDArray[Any]:
        for span in projection.write(chunk.x, scores):
            if not ((look and look(chunk, span, scores[span])) or searched):
                spoilt = span.start + np.flatnonzero(~np.isfinite(scores[span, 0]))
                infinite.extend(cells_where(np.isinf, chunk.x[spoilt])[0][:1])
        return scores

    if not in_memory:
        dtypes = None if projection.dtype == np.float64 else dict.fromkeys(columns, projection.dtype)
        return source.tabulate(
            lambda chunk: write(chunk, np.empty((len(chunk), k), projection.dtype)), columns, dtypes=dtypes
        )
    if not memory.fits(n * k):
        raise memory.refusal(n * k, say("fit.table_of", n=n, p=k), say("fit.stream_instead"))
    table, name = np.empty((n, k), projection.dtype), source.label_name

    def fill(chunk: Chunk) -> Any:
        write(chunk, table[chunk.start : chunk.start + len(chunk)])
        return chunk.index(name)

    index, *others = source.map(fill, _CHECKED if searched else _UNCHECKED)
    if infinite:
        source.refuse(np.isinf)
    return Cells(table, index.append(others) if others else index, columns)
