"""Columns that took no part in the fit, described by its components."""

from operator import add
from typing import TYPE_CHECKING, Any

import numpy as np

from eigenlens._engine.basis import Basis
from eigenlens._engine.centring import UNSCALED, Centring
from eigenlens._engine.matrices import EPS, Floats
from eigenlens._engine.moments import Moments, merge, summarize
from eigenlens._engine.parts import Part, Shape
from eigenlens._rows.chunks import Chunk, Request
from eigenlens._rows.group_sums import GroupSums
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
        varies = Centring.with_noise(moments, Shape(moments.rows, resolution), UNSCALED)[0].active
        spread = np.where(varies, np.sqrt(moments.scatter.diagonal()), np.nan)
        return np.asarray(np.clip(moments.scatter[0, 1:] / spread[0] / spread[1:], -1, 1))


def mean_scores_by_category(source: Source, basis: Basis) -> "pd.DataFrame":
    """For each category of each supplementary text column, over the fitted rows."""
    import pandas as pd

    schema, names = source.reader.schema, component_names(len(basis.values))
    columns = tuple(k for k in source.selection.columns.supplementary if schema.types[k] is None)

    def look(chunk: Chunk) -> list[GroupSums]:
        fitted = chunk.fitted
        scores, weights = basis.scores(chunk.x)[fitted], chunk.frequencies[fitted]
        return [GroupSums.of(cells[fitted], scores, weights, sampling=False) for cells in chunk.texts]

    found = source.combine(look, lambda a, b: list(map(add, a, b)), Request(texts=columns)) if columns else []
    levels = (
        [schema.names[k] for k, sums in zip(columns, found, strict=True) for _ in sums.names],
        [category for sums in found for category in sums.names],
    )
    means = np.vstack([np.empty((0, len(names))), *(sums.means for sums in found)])
    index = pd.MultiIndex.from_arrays(levels, names=["column", "category"])
    return frame(means, index, names).sort_index(key=lambda level: level.map(str))
