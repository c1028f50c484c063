"""Putting names back on numbers. pandas is imported only when a table is first asked for."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Generic, NoReturn, TypeVar

from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas as pd

T = TypeVar("T")


def component_names(count: int, prefix: str = "PC") -> list[str]:
    return list(numbered_names(prefix, count))


@lru_cache(maxsize=16)
def numbered_names(prefix: str, count: int) -> tuple[str, ...]:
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
    import pandas as pd

    if isinstance(labels, pd.Index):
        return labels
    if isinstance(labels, list) and labels[:1] == ["PC1"]:
        # A view, so that a name given to one table's columns is not given to all.
        return _component_index(tuple(labels)).view()
    return pd.Index(list(labels))


@lru_cache(maxsize=16)
def _component_index(names: tuple[str, ...]) -> "pd.Index[Any]":
    """pandas takes longer to make an index of text than eigenlens takes to score a row."""
    import pandas as pd

    return pd.Index(names)


class cached_table(Generic[T]):
    """A read-only attribute built on first use. Each reader gets a copy that is safe to edit."""

    def __init__(self, build: Callable[[Any], T]) -> None:
        self._build, self._name, self.__doc__ = build, build.__name__, build.__doc__

    def __get__(self, owner: object, kind: type | None = None) -> T:
        if owner is None:
            return self  # type: ignore[return-value]
        import pandas as pd

        if self._name not in vars(owner):
            vars(owner)[self._name] = self._build(owner)
        table: T = vars(owner)[self._name]
        if isinstance(table, pd.DataFrame | pd.Series):
            # From pandas 3 on, a shallow copy is copied for real when someone writes to it.
            copy: Any = table.copy(deep=table.size < 10**6 or int(pd.__version__.split(".")[0]) < 3)
            return copy  # type: ignore[no-any-return]
        return table

    def __set__(self, owner: object, value: NoReturn) -> NoReturn:
        raise AttributeError(f"{self._name} is read-only")


def as_text(
    table: "pd.DataFrame | pd.Series[Any]", decimals: int = 3, most: int = 12, widest: int = 8
) -> str:
    """A short table for ``print``, aligned also with Japanese names."""
    import pandas as pd

    from eigenlens._text import printable

    def number(value: float) -> str:
        return (
            f"{value:.{decimals}f}"
            if value == 0 or 1e-3 <= abs(value) < 1e9 or largest <= 1 <= 1e3 * largest
            else f"{value:.{decimals}e}"
        )

    shown = pd.DataFrame(table).iloc[:most, :widest].rename(index=printable, columns=printable)
    largest = shown.select_dtypes("number").abs().max().max()
    with pd.option_context("display.unicode.east_asian_width", True):
        shown = shown.rename_axis(index=None) if shown.index.nlevels == 1 else shown
        text = shown.to_string(float_format=number, na_rep="")
    return text + ("\n…" if shown.shape != pd.DataFrame(table).shape else "")
