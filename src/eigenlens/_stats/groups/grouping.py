"""What sorts the rows into groups or colours them: a column, one value per row, or clusters."""

from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass, replace
from functools import reduce
from numbers import Real
from operator import add
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from eigenlens._fit.fit import Fit
from eigenlens._options import as_list
from eigenlens._read.containers.times import times_of
from eigenlens._read.tabular import Schema, heading_text
from eigenlens._rows.chunks import Chunk, Request
from eigenlens._rows.columns import Finder
from eigenlens._rows.per_row import computed, following, one_per_row
from eigenlens._rows.source import Source
from eigenlens._stats.clusters.cluster import Clusters
from eigenlens._stats.clusters.clustering import Clustering
from eigenlens._text import say
from eigenlens._text.arguments import option_name
from eigenlens._text.errors import InputError, NotApplicableError
from eigenlens._text.notes import Note
from eigenlens._text.remedies import remedy

_MOST_NUMBERED_GROUPS = 7
_MOST_TESTED_GROUPS = 50


@dataclass(frozen=True, eq=False)
class Grouping:
    """Gives a cell for each row of a chunk. It holds no reader, so it can be sent to a Dask worker."""

    title: str
    column: int | None = None
    numeric: bool = False
    values: NDArray[Any] | None = None
    """In place of a column: one for each row of the result's tables."""
    clusters: Callable[[Chunk], NDArray[Any]] | None = None
    """Or else this works out the rows' clusters, so that they need not be held."""

    @classmethod
    def of_column(cls, schema: Schema, column: int) -> Self:
        return cls(schema.names[column], column, schema.types[column] is not None)

    @classmethod
    def of_values(cls, source: Source, given: Any, option: str) -> Self:
        name = getattr(given, "name", None)
        return cls("" if name is None else str(name), values=_row_values(source, given, option))

    @classmethod
    def of_clusters(cls, found: Clustering) -> Self:
        numbers, names = found.numbers, np.array([None, *range(1, found.n_clusters + 1)], object)
        title = say("clusters.title")
        return cls(title, clusters=lambda chunk: names[np.nan_to_num(numbers(chunk)).astype(int)])

    def request(self, others: Request) -> Request:
        """``others``, with what ``cells`` needs as its last column."""
        if self.clusters:
            return replace(others, variables=True)
        if self.column is None:
            return replace(others, placed=True)
        if self.numeric:
            return replace(others, numbers=(*others.numbers, self.column))
        return replace(others, texts=(*others.texts, self.column))

    def cells(self, chunk: Chunk) -> NDArray[Any]:
        """Floats with NaN for a blank, dates with NaT, or anything else with ``None``."""
        if self.clusters:
            return self.clusters(chunk)
        if self.values is not None:
            return self.values[chunk.start : chunk.start + len(chunk)]
        return chunk.numbers[:, -1] if self.numeric else chunk.texts[-1]

    def names_groups(self, source: Source) -> bool:
        """Whether its cells are those of a few groups, and not a scale or a name for each row."""

        def distinct(cells: NDArray[Any]) -> NDArray[Any]:
            if cells.dtype.kind in "fM":
                return np.unique(cells[~np.isnan(cells)])[: _MOST_TESTED_GROUPS + 1]
            texts = sorted({str(cell) for cell in cells if cell is not None})
            return np.array(texts[: _MOST_TESTED_GROUPS + 1], object)

        n, cells = source.combine(
            lambda chunk: (len(chunk), distinct(self.cells(chunk))),
            lambda a, b: (a[0] + b[0], distinct(np.concatenate([a[1], b[1]]))),
            self.request(Request(variables=False, refuse=None)),
        )
        return 1 < len(cells) <= min(_MOST_TESTED_GROUPS, n - 1) and as_scale(cells, self.title) is None


def request_for(groupings: Sequence[Grouping]) -> Request:
    return reduce(lambda request, each: each.request(request), groupings, Request())


def cells_of(groupings: Sequence[Grouping], chunk: Chunk) -> Iterator[NDArray[Any]]:
    """The cells of each, in a chunk that was read with ``request_for``."""
    numbers, texts = iter(chunk.numbers.T), iter(chunk.texts)
    for each in groupings:
        yield each.cells(chunk) if each.column is None else next(numbers if each.numeric else texts)


def coloring_of(fit: Fit, color: object) -> Grouping | None:
    """``color`` names a column, analysed or not, or is one value per row, or clusters."""
    if color is None or isinstance(color, Grouping):
        return color
    if isinstance(color, Clustering):
        return Grouping.of_clusters(color)
    color = color.labels if isinstance(color, Clusters) else color
    source = fit.source or fit.rows()
    schema = source.reader.schema
    is_heading = isinstance(color, tuple) and heading_text(color) in schema.names
    if is_heading or isinstance(color, str | bytes) or not isinstance(color, Iterable):
        return Grouping.of_column(schema, Finder(schema).one(color, "color"))
    return Grouping.of_values(source, color, "color")


def groupings_by(fit: Fit, by: Any) -> list[Grouping]:
    """What the argument ``by`` of ``describe`` stands for."""
    source = fit.source or fit.rows()
    schema, by = source.reader.schema, computed(by.labels if isinstance(by, Clusters) else by)
    if by is None:
        if found := _supplementary_categories(source):
            return found
        raise NotApplicableError(say("groups.none"))
    if not np.isscalar(by) and not isinstance(by, Sized):
        by = as_list(by)
    if getattr(by, "ndim", 1) == 2 and hasattr(by, "iloc"):
        return [Grouping.of_values(source, each, "by") for _, each in by.items()]
    # A short list without repeats names columns. One value per row would have repeats.
    if np.isscalar(by) or (
        not hasattr(by, "iloc") and 0 < len(by) == len(set(map(str, by))) <= len(schema.names)
    ):
        return [Grouping.of_column(schema, k) for k in Finder(schema).many(by, "by")]
    given = Grouping.of_values(source, by, "by")
    return [replace(given, title=given.title or "group")]


def tested_groupings(fit: Fit, color: object) -> list[Grouping]:
    """The supplementary categories, and the groups of the colours.

    Groups that were made from the fitted variables differ by construction, so they are not tested.
    """
    coloring = coloring_of(fit, color)
    found = _supplementary_categories(fit.source) if fit.source else []
    if not coloring or coloring.clusters or any(each.title == coloring.title for each in found):
        return found
    source = fit.rows()
    if _are_cluster_labels(color) or coloring.column in source.origins or not coloring.names_groups(source):
        return found
    return [*found, replace(coloring, title=coloring.title or say("groups.colours"))]


def coded_color(fit: Fit, color: object) -> list[Note]:
    """A warning if the rows are coloured by a column of a few codes that is also analysed as numbers."""
    coloring = coloring_of(fit, color)
    if not (coloring and fit.source and coloring.numeric and coloring.column in fit.source.origins):
        return []
    if coloring.column not in fit.source.selection.columns.variables or not coloring.names_groups(fit.rows()):
        return []
    as_groups = remedy(say("groups.as_categories"), categorical=[name := coloring.title])
    return [Note("coded-color", "warning", say("groups.coded_color", column=name), (name,), (as_groups,))]


def _supplementary_categories(source: Source) -> list[Grouping]:
    schema, columns = source.reader.schema, source.selection.columns.supplementary
    return [Grouping.of_column(schema, k) for k in columns if schema.types[k] is None]


def _are_cluster_labels(given: object) -> bool:
    """Whether it is a result of ``cluster``, or a Series like its ``labels``."""
    name, dtype = (str(getattr(given, each, "")) for each in ("name", "dtype"))
    return isinstance(given, Clusters) or (name, dtype) == ("cluster", "Int64")


def _row_values(source: Source, given: Any, option: str) -> NDArray[Any]:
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
    if isinstance(column.dtype, pd.CategoricalDtype) or _are_cluster_labels(column):
        # Its numbers are codes, however many there are.
        return cells
    numeric = column.dtype.kind in "iuf" or all(
        cell is None or (isinstance(cell, Real) and not isinstance(cell, bool)) for cell in cells
    )
    return cells.astype(float) if numeric else cells
