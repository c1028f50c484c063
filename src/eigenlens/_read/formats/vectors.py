"""A column in which each cell is a list of numbers, such as an embedding, as one variable per place."""

from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from eigenlens._text import say
from eigenlens._text.errors import InputError


def holds_vectors(dtype: pl.DataType) -> bool:
    return isinstance(dtype, pl.List | pl.Array) and dtype.inner.is_numeric()


def vector_length(cells: pl.Series) -> int | None:
    """The length of most of these lists. ``None`` for lists of any length, like tags."""
    if isinstance(cells.dtype, pl.Array):
        return cells.dtype.size or None
    lengths = cells.list.len().drop_nulls().to_numpy()
    usual = int(np.median(lengths)) if len(lengths) else 0
    return usual if usual and (lengths == usual).mean() >= (0.9 if usual < 16 else 0.5) else None


def vector_names(name: str, length: int) -> list[str]:
    return [f"{name}[{place}]" for place in range(length)]


def vector_cells(cells: pl.Series, length: int, place: Callable[[int], str]) -> NDArray[Any]:
    """Rows × ``length`` numbers; a missing list is a row of gaps. ``place`` puts a row into words."""
    if isinstance(cells.dtype, pl.List):
        lengths = cells.list.len()
        if (odd := (lengths != length).arg_true()).len():
            where, found = place(odd[0]), lengths[odd[0]]
            raise InputError(say("files.uneven_list", place=where, column=cells.name, found=found, n=length))
    present = cells.drop_nulls()
    flat = present.explode() if len(present) else pl.Series(dtype=pl.Float32)
    values = (flat if flat.dtype.is_float() else flat.cast(pl.Float64)).to_numpy().reshape(-1, length)
    if len(present) == len(cells):
        return values
    with_gaps = np.full((len(cells), length), np.nan, values.dtype)
    with_gaps[cells.is_not_null().to_numpy()] = values
    return with_gaps
