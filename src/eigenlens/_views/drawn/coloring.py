"""What colours the rows: a column of the data, or one value per row from the caller."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from numbers import Real
from operator import add
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenlens._fit.fit import Fit
from eigenlens._read.containers.times import times_of
from eigenlens._read.tabular import heading_text
from eigenlens._rows.chunks import Chunk, Request
from eigenlens._rows.columns import Finder
from eigenlens._rows.per_row import computed, following, one_per_row
from eigenlens._rows.source import Source
from eigenlens._text import say
from eigenlens._text.arguments import option_name
from eigenlens._text.errors import InputError

_MOST_NUMBERED_GROUPS = 7


@dataclass(frozen=True, eq=False)
class Coloring:
    """It holds no reader, so it can be sent to a Dask worker."""

    title: str
    column: int | None = None
    numeric: bool = False
    values: NDArray[Any] | None = None
    """In place of a column: one for each row of the result's tables."""

    def request(self, others: Request) -> Request:
        """``others``, with what ``cells`` needs as its last column."""
        if self.column is None:
            return replace(others, placed=True)
        if self.numeric:
            return replace(others, numbers=(*others.numbers, self.column))
        return replace(others, texts=(*others.texts, self.column))

    def cells(self, chunk: Chunk) -> NDArray[Any]:
        """Floats with NaN for a blank, dates with NaT, or anything else with ``None``."""
        if self.values is not None:
            return self.values[chunk.start : chunk.start + len(chunk)]
        return chunk.numbers[:, -1] if self.numeric else chunk.texts[-1]


def coloring_of(fit: Fit, color: object) -> Coloring | None:
    """``color`` names a column, analysed or not, or is one value per row."""
    if color is None or isinstance(color, Coloring):
        return color
    source = fit.source or fit.rows()
    schema = source.reader.schema
    is_heading = isinstance(color, tuple) and heading_text(color) in schema.names
    if is_heading or isinstance(color, str | bytes) or not isinstance(color, Iterable):
        column = Finder(schema).one(color, "color")
        return Coloring(schema.names[column], column, schema.types[column] is not None)
    name = getattr(color, "name", None)
    return Coloring("" if name is None else str(name), values=row_values(source, color, "color"))


def row_values(source: Source, given: Any, option: str) -> NDArray[Any]:
    """One value for each row of the result's tables, from one for each of those or each of the input's.

    A Series goes by its index, if that is the input's or that of the tables.
    """
    given, excluded = computed(given), source.selection.excluded
    values, n = _as_cells(given), source.combine(len, add, Request(variables=False))
    if values.shape not in ((n,), (n + len(excluded),)):
        raise InputError(say("sources.one_per_row", option=option_name(option), shape=str(values.shape), n=n))
    if hasattr(given, "iloc") and (source.label_name or len(excluded)):
        request = Request(labels=True, variables=False, placed=True)
        first, *others = source.combine(lambda chunk: [chunk.index(None)], add, request)
        index, labels = first.append(others), given.index
        if labels.dtype.kind in "iu":  # which may only look like the labels, as a frame's own positions do
            matches = source.label_name in (None, labels.name) and index.isin(labels).all()
        else:
            matches = labels.nlevels == index.nlevels and index.isin(labels).any()
        if matches:
            return following(index, labels, values)
    if len(values) == n and len(excluded):
        return values
    return np.delete(one_per_row(given, values, source.reader, option), excluded)


def as_scale(cells: NDArray[Any], name: str = "") -> NDArray[Any] | None:
    """The cells as floats or as dates if they make a scale, and ``None`` if they name groups.

    A few whole numbers, such as those of clusters, name groups, and so do a few dates.
    """
    if cells.dtype.kind == "f":
        distinct = np.unique(cells[np.isfinite(cells)])
        return cells if len(distinct) > _MOST_NUMBERED_GROUPS or (distinct % 1).any() else None
    filled = np.array([cell is not None and bool(str(cell).strip()) for cell in cells], bool)
    times = times_of(cells[filled], name)
    if times is None or len(np.unique(times[~np.isnat(times)])) <= _MOST_NUMBERED_GROUPS:
        return None
    scale = np.full(len(cells), "NaT", times.dtype)
    scale[filled] = times
    return scale


def _as_cells(given: Any) -> NDArray[Any]:
    import pandas as pd

    if getattr(given, "ndim", 1) != 1:
        return np.asarray(given)
    if isinstance(given, pd.MultiIndex):
        given = given.to_flat_index()
    if not isinstance(given, pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        given = np.asarray(given) if hasattr(given, "__array__") and not np.ma.isMA(given) else given
    column = pd.Series(given if hasattr(given, "dtype") else list(given))
    is_dated = column.dtype.kind == "M" or isinstance(column.dtype, pd.PeriodDtype)
    if is_dated and (times := times_of(pd.Index(column))) is not None:
        return times
    cells = column.astype(object).where(column.notna(), None).to_numpy()
    if isinstance(column.dtype, pd.CategoricalDtype):  # its numbers are codes, however many there are
        return cells
    numeric = column.dtype.kind in "iuf" or all(
        cell is None or (isinstance(cell, Real) and not isinstance(cell, bool)) for cell in cells
    )
    return cells.astype(float) if numeric else cells
