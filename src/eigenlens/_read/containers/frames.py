"""The reader of pandas frames."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from eigenlens._read.batching import array_batch
from eigenlens._read.containers.arrays import InMemoryReader
from eigenlens._read.tabular import Batch, Schema, heading_text, made_up_names
from eigenlens._text import say
from eigenlens._text.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

_FLOAT = np.dtype(np.float64)
_WHOLE = np.dtype(np.int64)
_OBJECTS_THAT_ARE_NUMBERS: dict[str, np.dtype[Any]] = {
    **dict.fromkeys(["integer", "boolean"], _WHOLE),
    **dict.fromkeys(["floating", "mixed-integer-float", "decimal"], _FLOAT),
}
_CELLS_LOOKED_AT = 20
_FEW_CELLS = 2**11


class PandasReader(InMemoryReader):
    def __init__(self, table: "pd.DataFrame", *, named: bool = True) -> None:
        # A shallow copy, so that a column added or dropped later does not move the others.
        self._table = table.copy(deep=False)
        headings = table.columns.tolist()
        names = list(map(heading_text, headings))
        self._block = block = _one_block(self._table)
        dtypes: list[Any] = table.dtypes.tolist() if block is None else [block.dtype] * len(names)
        self._dtypes = dtypes
        types = [self._stored_type(k, dtype, names[k]) for k, dtype in enumerate(dtypes)]
        numbered = named and table.columns.dtype.kind in "iu"
        is_text = numbered or not named or all(isinstance(name, str) for name in headings)
        held = {k: _held(table.iloc[:, k]) for k, dtype in enumerate(dtypes) if dtype.kind == "O"}
        self.schema = Schema(
            require_distinct(names) if named else made_up_names(len(names)),
            types,
            len(table),
            named=named,
            numbered=numbered,
            access="memory",
            headings=None if is_text else table.columns,
            overlong=tuple(k for k in held if held[k] == "decimal"),
            non_numeric={k: what for k, what in held.items() if what and what != "decimal"},
            orders={k: dtypes[k].categories.tolist() for k in held if getattr(dtypes[k], "ordered", False)},
        )

    def _stored_type(self, position: int, dtype: Any, name: str) -> np.dtype[Any] | None:
        if isinstance(dtype, np.dtype) and dtype.kind in "biuf":
            return dtype
        import pandas as pd

        if dtype.kind == "c":
            raise InputError(say("fit.complex_column", column=name))
        if pd.api.types.is_numeric_dtype(dtype) or pd.api.types.is_bool_dtype(dtype):
            stored = np.dtype(getattr(dtype, "numpy_dtype", getattr(dtype, "subtype", _FLOAT)))
            return stored if stored.kind in "biuf" else _FLOAT
        if pd.api.types.is_object_dtype(dtype):
            held = pd.api.types.infer_dtype(self._table.iloc[:, position], skipna=True)
            return _OBJECTS_THAT_ARE_NUMBERS.get(held)
        return None

    def take(self, rows: slice | list[int], numbers: Sequence[int], texts: Sequence[int]) -> Batch:
        if self._block is not None and not texts:
            is_all, values = rows == slice(0, len(self._block)), self._block[rows]
            index = self._table.index if is_all else self._table.index[rows]
            return array_batch(values, numbers, (), index)
        table = self._table if rows == slice(0, self.schema.n_rows) else self._table.iloc[rows]
        chosen = table if numbers == range(table.shape[1]) else table.iloc[:, list(numbers)]
        dtypes = {self._dtypes[k] for k in numbers}
        if all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in dtypes):
            values = chosen.to_numpy(None if len(dtypes) == 1 else float)
        else:
            values = np.empty(chosen.shape, order="F")
            for position, (k, (_, column)) in enumerate(zip(numbers, chosen.items(), strict=True)):
                if self.schema.types[k] is None:
                    values[:, position] = self._as_gaps(k, is_empty=not column.count())
                    continue
                try:
                    values[:, position] = column.to_numpy(float, na_value=np.nan)
                except OverflowError:
                    raise InputError(say("fit.spread_too_large", column=self.schema.names[k])) from None
        cells = [_as_objects(table.iloc[:, k]) for k in texts]
        return Batch(values, [np.where(column.isna(), None, column) for column in cells], table.index)  # type: ignore[call-overload]


def _one_block(table: "pd.DataFrame") -> NDArray[Any] | None:
    """A view of a small frame's numbers, if pandas holds them as one array. That is faster to read."""
    n, p = table.shape
    if p < 2 or n * p > _FEW_CELLS:
        return None
    values = table.to_numpy()
    return values if values.dtype.kind == "f" and np.may_share_memory(values, table.to_numpy()) else None


def _as_objects(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """Each cell as it prints: a float32 of 1.1 is not 1.10000002."""
    return (column.astype(str).astype(float) if column.dtype == np.float32 else column).astype(object)


def with_lists_spread(table: "pd.DataFrame", columns: Sequence[int]) -> "pd.DataFrame":
    """Of these columns, each that holds equally long lists of numbers becomes a column for each place."""
    import pandas as pd

    for k in reversed(columns):
        present = table.iloc[:, k].notna().to_numpy()
        try:
            lists = np.array(table.iloc[:, k].to_numpy()[present].tolist())
            if lists.ndim != 2 or lists.dtype.kind not in "iufO" or not lists.size:
                continue
            cells = np.full((len(table), lists.shape[1]), np.nan, "f4" if lists.dtype == "f4" else float)
            cells[present] = lists
        except (ValueError, TypeError):  # the lists differ in length, or hold other things
            continue
        names = [f"{heading_text(table.columns[k])}[{place}]" for place in range(cells.shape[1])]
        spread = pd.DataFrame(cells, table.index, names, copy=False)
        table = pd.concat([table.iloc[:, :k], spread, table.iloc[:, k + 1 :]], axis=1)
    return table


def _held(column: "pd.Series[Any]") -> Literal["categories", "lists", "decimal"] | None:
    """What a column of objects holds, judged by its first cells. Words are none of these."""
    if (categories := getattr(column.dtype, "categories", None)) is not None:
        return "categories" if column.cat.ordered or categories.dtype.kind in "iuf" else None
    for cell in column.array[:_CELLS_LOOKED_AT]:
        if isinstance(cell, str):
            break
        if isinstance(cell, Decimal | list | np.ndarray):
            return "decimal" if isinstance(cell, Decimal) else "lists"
    return None


def require_distinct(names: list[str]) -> list[str]:
    if len(set(names)) < len(names):
        raise InputError(
            say("fit.repeated_names", names=[name for name, n in Counter(names).items() if n > 1])
        )
    return names
