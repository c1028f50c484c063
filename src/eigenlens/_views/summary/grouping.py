"""The columns that sort the rows into groups: the supplementary categories, and the one that colours them."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from eigenlens._fit.fit import Fit
from eigenlens._rows.chunks import Chunk, Request
from eigenlens._rows.source import Source
from eigenlens._stats.components import Components
from eigenlens._stats.groups.describe import Description, describe_groups
from eigenlens._text import say
from eigenlens._views.drawn.coloring import Coloring, as_scale, coloring_of

_MOST_COLOURED_GROUPS = 50


@dataclass(frozen=True, eq=False)
class Grouping:
    columns: tuple[str, ...] = ()
    given: Coloring | None = None
    """Groups that the caller gave as one value per row."""
    warnings: tuple[str, ...] = ()

    @classmethod
    def of(cls, fit: Fit, color: object) -> Self:
        """A colour that cannot be used is refused here."""
        coloring = coloring_of(fit, color)
        if fit.source is None:
            return cls()
        schema, chosen = fit.source.reader.schema, fit.source.selection.columns
        columns = tuple(schema.names[k] for k in chosen.supplementary if schema.types[k] is None)
        if coloring is None or coloring.title in columns or not _names_groups(fit.rows(), coloring):
            return cls(columns)
        if coloring.column is None:
            return cls(columns, coloring)
        if coloring.column in chosen.variables:  # its groups differ by construction, so they are not tested
            return cls(columns, warnings=(say("summary.checks.coded_color", column=coloring.title),))
        return cls((*columns, coloring.title))

    def describe(self, components: Components) -> Description | None:
        found = describe_groups(components, list(self.columns)) if self.columns else None
        if self.given is None:
            return found
        more = describe_groups(components, self.given.values)
        columns = {self.given.title or say("summary.colours"): tests for tests in more.columns.values()}
        return replace(more, columns={**(found.columns if found else {}), **columns})


def _names_groups(source: Source, coloring: Coloring) -> bool:
    """Whether the colours are those of a few groups, and not a scale or a name for each row."""

    def look(chunk: Chunk) -> tuple[int, NDArray[Any]]:
        return len(chunk), _some_distinct(coloring.cells(chunk))

    def merge(a: tuple[int, NDArray[Any]], b: tuple[int, NDArray[Any]]) -> tuple[int, NDArray[Any]]:
        return a[0] + b[0], _some_distinct(np.concatenate([a[1], b[1]]))

    n, cells = source.combine(look, merge, coloring.request(Request(variables=False, refuse=None)))
    return 1 < len(cells) <= min(_MOST_COLOURED_GROUPS, n - 1) and as_scale(cells, coloring.title) is None


def _some_distinct(cells: NDArray[Any]) -> NDArray[Any]:
    if cells.dtype.kind in "fM":
        return np.unique(cells[~np.isnan(cells)])[: _MOST_COLOURED_GROUPS + 1]
    return np.array(sorted({str(cell) for cell in cells if cell is not None}), object)[
        : _MOST_COLOURED_GROUPS + 1
    ]
