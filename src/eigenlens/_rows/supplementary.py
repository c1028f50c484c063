"""Columns that took no part in the fit, described by its components."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.basis import Basis
from eigenlens._engine.centring import UNSCALED, Centring
from eigenlens._engine.matrices import EPS, Floats
from eigenlens._engine.moments import Moments, merge, summarize
from eigenlens._engine.parts import Part, Shape
from eigenlens._rows.chunks import Chunk, Request
from eigenlens._rows.labelled import component_names, frame
from eigenlens._rows.source import Source, resolution_of

if TYPE_CHECKING:
    import pandas as pd


def correlations_with_scores(source: Source, basis: Basis) -> "pd.DataFrame":
    """For each numeric supplementary column, over the fitted rows in which it has a value."""
    schema = source.reader.schema
    columns = tuple(k for k in source.selection.columns.supplementary if schema.types[k] is not None)

    def look(chunk: Chunk) -> list[Moments]:
        fitted = chunk.fitted
        scores, weights = basis.scores(chunk.x)[fitted], chunk.frequencies[fitted]
        return [
            summarize(Part(np.column_stack([z, scores]), weights), full=True) for z in chunk.numbers[fitted].T
        ]

    found = (
        source.combine(look, lambda a, b: list(map(merge, a, b)), Request(numbers=columns)) if columns else []
    )
    rows = [first_against_the_rest(each, schema.types[k]) for k, each in zip(columns, found, strict=True)]
    values = np.array(rows).reshape(-1, len(basis.values))
    return frame(values, [schema.names[k] for k in columns], component_names(len(basis.values)))


def first_against_the_rest(moments: Moments, stored: np.dtype[Any] | None = None) -> Floats:
    """The correlation of the first column with each of the others; blank if only its rounding varies."""
    resolution = np.r_[max(resolution_of(stored), EPS), np.zeros(len(moments.shift) - 1)]
    with np.errstate(all="ignore"):
        varies = Centring.of(moments, Shape(moments.rows, resolution), UNSCALED).active
        spread = np.where(varies, np.sqrt(moments.scatter.diagonal()), np.nan)
        return np.asarray(np.clip(moments.scatter[0, 1:] / spread[0] / spread[1:], -1, 1))


def mean_scores_by_category(source: Source, basis: Basis) -> "pd.DataFrame":
    """For each category of each supplementary text column, over the fitted rows."""
    import pandas as pd

    schema, names = source.reader.schema, component_names(len(basis.values))
    columns = tuple(k for k in source.selection.columns.supplementary if schema.types[k] is None)

    def look(chunk: Chunk) -> list[pd.DataFrame]:
        fitted = chunk.fitted
        weights = chunk.frequencies[fitted, None]
        sums = pd.DataFrame(np.hstack([weights, weights * basis.scores(chunk.x)[fitted]]))
        return [sums.groupby(_hashable(column[fitted]), sort=False).sum() for column in chunk.texts]

    def add(a: Sequence[pd.DataFrame], b: Sequence[pd.DataFrame]) -> list[pd.DataFrame]:
        return [pd.concat(pair).groupby(level=0, sort=False).sum() for pair in zip(a, b, strict=True)]

    found = source.combine(look, add, Request(texts=columns)) if columns else []
    keys: list[tuple[str, Any]] = [
        (schema.names[k], category) for k, sums in zip(columns, found, strict=True) for category in sums.index
    ]
    totals = np.vstack([np.empty((0, len(names) + 1)), *found])
    index = pd.MultiIndex.from_arrays(
        [[key[i] for key in keys] for i in (0, 1)], names=["column", "category"]
    )
    return frame(totals[:, 1:] / totals[:, :1], index, names).sort_index(key=lambda level: level.map(str))


def _hashable(cells: NDArray[Any]) -> NDArray[Any]:
    """A list or the like counts as a category by how it is written."""
    return np.fromiter(
        (cell if isinstance(cell, Hashable) else str(cell) for cell in cells), object, len(cells)
    )
