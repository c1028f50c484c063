"""What ``by`` stands for: columns of the table, or values that the caller gives one per row."""

from collections.abc import Hashable, Iterator, Sized
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from eigenlens._options import as_list
from eigenlens._rows.chunks import Chunk, Request
from eigenlens._rows.columns import Finder
from eigenlens._rows.per_row import computed
from eigenlens._rows.source import Source
from eigenlens._text import say
from eigenlens._text.errors import NotApplicableError
from eigenlens._views.drawn.coloring import row_values


@dataclass(frozen=True, eq=False)
class Groupings:
    """It holds no rows, so it can be sent to a Dask worker."""

    names: tuple[str, ...]
    numbers: tuple[int, ...] = ()
    """The positions of the columns to read as numbers, and in ``texts`` as text."""
    texts: tuple[int, ...] = ()
    places: tuple[int, ...] = ()
    """The positions of the named columns, in the order of ``names``."""
    given: tuple[NDArray[Any], ...] = ()
    """Or else one value for each row of the result."""

    @classmethod
    def of(cls, source: Source, by: Any) -> Self:
        schema, by = source.reader.schema, computed(by)
        if by is not None and not np.isscalar(by) and not isinstance(by, Sized):
            by = as_list(by)
        if by is None:
            places = [k for k in source.selection.columns.supplementary if schema.types[k] is None]
            if not places:
                raise NotApplicableError(say("groups.none"))
        elif getattr(by, "ndim", 1) == 2 and hasattr(by, "iloc"):
            return cls(
                tuple(map(str, by)),
                given=tuple(_hashable(row_values(source, each, "by")) for _, each in by.items()),
            )
        elif _names_columns(source, by):
            places = list(Finder(schema).many(by, "by"))
        else:
            name = getattr(by, "name", None)
            return cls(
                ("group" if name in (None, "") else str(name),),
                given=(_hashable(row_values(source, by, "by")),),
            )
        numbers, texts = (tuple(k for k in places if (schema.types[k] is None) == text) for text in (0, 1))
        return cls(tuple(schema.names[k] for k in places), numbers, texts, tuple(places))

    @property
    def request(self) -> Request:
        return Request(numbers=self.numbers, texts=self.texts, placed=bool(self.given))

    def cells(self, chunk: Chunk) -> Iterator[NDArray[Any]]:
        """The chunk's categories, for each of ``names``."""
        read = dict(zip((*self.numbers, *self.texts), (*chunk.numbers.T, *chunk.texts), strict=True))
        yield from (_hashable(read[k]) for k in self.places)
        yield from (values[chunk.start : chunk.start + len(chunk)] for values in self.given)


def _names_columns(source: Source, by: Any) -> bool:
    """Categories repeat, and names do not."""
    if np.isscalar(by):
        return True
    if hasattr(by, "iloc") or not 0 < len(by) <= len(source.reader.schema.names):
        return False
    return len(set(map(str, by))) == len(by)


def _hashable(cells: NDArray[Any]) -> NDArray[Any]:
    """A list or the like counts as a category by how it is written."""
    if cells.dtype != object or all(issubclass(kind, Hashable) for kind in set(map(type, cells))):
        return cells
    return np.fromiter((x if isinstance(x, Hashable) else str(x) for x in cells), object, len(cells))
