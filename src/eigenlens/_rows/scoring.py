"""A source's scores as a labelled table, in one pass that also yields what shows changed data."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine import memory
from eigenlens._engine.matrices import Floats, cells_where
from eigenlens._engine.projection import FEW_CELLS, Projection, folded
from eigenlens._read.tabular import is_in_memory
from eigenlens._rows.chunks import Chunk, Request
from eigenlens._rows.labelled import Cells
from eigenlens._rows.source import Source
from eigenlens._text import say

_CHECKED, _UNCHECKED = Request(labels=True), Request(labels=True, refuse=None)


@dataclass(frozen=True)
class ScoreSums:
    """Σw, Σw·y and Σw·y² over the complete rows of positive weight, gathered from any thread."""

    blocks: list[Floats] = field(default_factory=list)

    def add(self, scores: NDArray[Any], weights: Floats | None) -> bool:
        """Also says whether all these scores are finite."""
        k, wide = scores.shape[1], folded(scores)
        with np.errstate(all="ignore"):
            first = np.dot(np.ones(len(wide)), wide)
            finite = bool(np.isfinite(first).all())
            if finite and weights is None:
                second = np.einsum("ij,ij->j", wide, wide)
                sums = [len(scores)], first.reshape(-1, k).sum(axis=0), second.reshape(-1, k).sum(axis=0)
            else:
                weights = np.ones(len(scores)) if weights is None else weights
                fitted = (weights > 0) & ~np.isnan(scores[:, 0])
                weights, scores = weights[fitted], scores[fitted]
                sums = [weights.sum()], weights @ scores, weights @ scores**2
        self.blocks.append(np.concatenate(sums))
        return finite

    def totals(self) -> tuple[float, Floats, Floats]:
        total = np.sum(self.blocks, axis=0)
        first, second = np.split(total[1:], 2)
        return float(total[0]), first, second


def score_table(source: Source, projection: Projection, columns: Sequence[Any]) -> Any:
    """A pandas frame, which is lazy for Dask input."""
    scores = score_cells(source, projection, columns)
    return scores.labelled() if isinstance(scores, Cells) else scores


def score_cells(
    source: Source, projection: Projection, columns: Sequence[Any], sums: ScoreSums | None = None
) -> Any:
    """``Cells`` for rows in memory, else as ``score_table``. The scores are added to ``sums`` on the way."""
    selection, k = source.selection, len(columns)
    n, in_memory = source.reader.schema.n_rows - len(selection.excluded), is_in_memory(source.reader)
    # A large table is not searched for infinity beforehand, where that would show in the scores anyway.
    searched = not (
        in_memory
        and n * len(projection.axes) > FEW_CELLS
        and not (selection.recipe or selection.imputer)
        and projection.sees_every_column
    )

    def write(chunk: Chunk, scores: NDArray[Any]) -> NDArray[Any]:
        for span in projection.write(chunk.x, scores):
            if sums is not None:
                finite = sums.add(scores[span], None if chunk.weights is None else chunk.weights[span])
            else:
                finite = searched or bool(np.isfinite(scores[span, 0]).all())
            if not (finite or searched):
                spoilt = span.start + np.flatnonzero(~np.isfinite(scores[span, 0]))
                infinite.extend(cells_where(np.isinf, chunk.x[spoilt])[0][:1])
        return scores

    infinite: list[int] = []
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
