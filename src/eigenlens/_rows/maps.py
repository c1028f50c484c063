"""The two maps between feature space and data space, over a source's rows and with labels."""

from collections.abc import Sequence
from operator import add
from typing import Any

import numpy as np

from eigenlens._engine.basis import Basis
from eigenlens._engine.matrices import Floats
from eigenlens._rows.chunks import LABELS_ONLY, Chunk, Request
from eigenlens._rows.labelled import frame
from eigenlens._rows.per_row import computed, following
from eigenlens._rows.source import Source
from eigenlens._text import say
from eigenlens._text.errors import InputError


def to_data_space(source: Source, basis: Basis, variables: Sequence[Any], v: Any) -> Any:
    """X_C v."""
    if hasattr(v, "reindex") and len(v) == len(variables) and set(v.index) == set(variables):
        v = v.loc[list(variables)]
    matrix, names = _columns(v, len(variables), "model.needs_one_per_variable")
    centring = basis.centring
    return _shaped_like(v, source.tabulate(lambda chunk: centring.times(chunk.x, matrix), names))


def to_feature_space(source: Source, basis: Basis, variables: Sequence[Any], w: Any) -> Any:
    """X_Cᵀ w / (n − 1)."""
    w = computed(w)
    matrix, names = _columns(w, source.combine(len, add, Request(variables=False)), "model.needs_one_per_row")
    if hasattr(w, "reindex"):  # a pandas object may have the rows' labels in another order
        first, *others = source.map(lambda chunk: chunk.index(None), LABELS_ONLY)
        matrix = following(first.append(others), w.index, matrix)
    centring = basis.centring

    def back(chunk: Chunk) -> Floats:
        fitted = chunk.fitted
        rows = matrix[chunk.start : chunk.start + len(chunk)][fitted] * chunk.frequencies[fitted, None]
        return centring.transposed_times(chunk.x if fitted.all() else chunk.x[fitted], rows)

    image = source.combine(back, add, Request(placed=True)) / (basis.weight - 1)
    return _shaped_like(w, frame(image, variables, names))


def _columns(given: Any, length: int, key: str) -> tuple[Floats, list[Any]]:
    try:
        matrix = np.array(given, dtype=float)
    except (TypeError, ValueError):
        raise InputError(say(key, length=length, found=type(given).__name__)) from None
    if matrix.ndim not in (1, 2) or len(matrix) != length:
        raise InputError(say(key, length=length, found=str(matrix.shape)))
    if matrix.ndim == 1:
        return matrix[:, None], [getattr(given, "name", None) or 0]
    return matrix, list(getattr(given, "columns", range(matrix.shape[1])))


def _shaped_like(given: Any, table: Any) -> Any:
    """A vector for a vector."""
    if np.ndim(given) == 2:
        return table
    return table.iloc[:, [0]].squeeze(axis=1) if hasattr(table, "iloc") else table[:, 0]
