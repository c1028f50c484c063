"""Putting names back on numbers. pandas is imported only when a table is first asked for."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, NoReturn, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from eigenlens._text import printable
from eigenlens._text.numbers import Format, format_for

if TYPE_CHECKING:
    import pandas as pd

T = TypeVar("T")
_MANY_CELLS = 10**6


def component_names(count: int, prefix: str = "PC") -> list[str]:
    return list(_numbered(prefix, count))


@lru_cache(maxsize=16)
def _numbered(prefix: str, count: int) -> tuple[str, ...]:
    return tuple(f"{prefix}{j}" for j in range(1, count + 1))


def frame(
    values: NDArray[Any], index: "Sequence[Any] | pd.Index[Any]", columns: Sequence[Any]
) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(values, _as_index(index), _as_index(columns), copy=False)


def series(values: NDArray[Any], index: Sequence[Any], name: str) -> "pd.Series[Any]":
    import pandas as pd

    return pd.Series(values, _as_index(index), name=name, copy=True)


def _as_index(labels: "Sequence[Any] | pd.Index[Any]") -> "pd.Index[Any]":
    if isinstance(labels, list) and labels[:1] == ["PC1"]:
        # A view, so that a name given to one table's columns is not given to all.
        return _component_index(tuple(labels)).view()
    import pandas as pd

    return labels if isinstance(labels, pd.Index) else pd.Index(list(labels))


@lru_cache(maxsize=16)
def _component_index(names: tuple[str, ...]) -> "pd.Index[Any]":
    """pandas takes longer to make an index of text than eigenlens takes to score a row."""
    import pandas as pd

    return pd.Index(names)


class Cells(NamedTuple):
    """A frame that is not put together yet. Doing that twice takes less time than copying a frame."""

    values: NDArray[Any]
    rows: "pd.Index[Any]"
    columns: Sequence[Any]

    def labelled(self) -> "pd.DataFrame":
        return frame(*self)


def _copies_on_write() -> bool:
    """From pandas 3 on, a shallow copy is copied for real when someone writes to it."""
    import pandas as pd

    return int(pd.__version__.split(".")[0]) >= 3


class cached_table(Generic[T]):
    """A read-only attribute built on first use. Each reader gets a copy that is safe to edit."""

    def __init__(self, build: Callable[[Any], T]) -> None:
        self._build, self._name, self.__doc__ = build, build.__name__, build.__doc__

    def __get__(self, owner: object, kind: type | None = None) -> T:
        if owner is None:
            return self  # type: ignore[return-value]
        kept, name = vars(owner), self._name
        is_first = name not in kept
        if (table := kept.get(name)) is None:
            table = kept[name] = self._build(owner)
        if isinstance(table, Cells):
            is_large = table.values.size >= _MANY_CELLS
            if is_large and _copies_on_write():
                table = kept[name] = table.labelled()
            elif is_large and is_first:
                # A copy would take as long as the building. So the first reader gets the table itself,
                # and it is built anew, to be kept, if there is a second.
                kept[name] = None
                return cast(T, table.labelled())
            else:
                return cast(T, frame(table.values.copy(), table.rows.view(), table.columns))
        import pandas as pd

        if isinstance(table, pd.DataFrame | pd.Series):
            table = table.copy(deep=table.size < _MANY_CELLS or not _copies_on_write())
        return cast(T, table)

    def __set__(self, owner: object, value: NoReturn) -> NoReturn:
        raise AttributeError(f"{self._name} is read-only")


def as_text(
    table: "pd.DataFrame | pd.Series[Any]", decimals: int = 3, most: int = 12, widest: int = 8
) -> str:
    """A short table for ``print``, aligned also with Japanese names."""
    import pandas as pd

    shown = pd.DataFrame(table).iloc[:most, :widest].rename(index=printable, columns=printable)
    cut_short = shown.shape != pd.DataFrame(table).shape
    for name, values in shown.select_dtypes(np.floating).items():
        largest = values.abs().max()
        write = Format(decimals) if 1e-2 <= largest <= 1 else format_for(values, 4, spread=largest)
        shown[name] = [write(value).replace("−", "-") for value in values]
    with pd.option_context("display.unicode.east_asian_width", True):
        shown = shown.rename_axis(index=None) if shown.index.nlevels == 1 else shown
        text = shown.to_string(na_rep="")
    return text + ("\n…" if cut_short else "")
