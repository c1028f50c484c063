"""Readers of pandas frames, and through narwhals of Polars frames and Arrow tables."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from eigenlens._errors import InputError
from eigenlens._sources.arrays import InMemoryReader, made_up_names
from eigenlens._tabular import Batch, Schema
from eigenlens._text import say

if TYPE_CHECKING:
    import pandas as pd

_FLOAT = np.dtype(np.float64)
_WHOLE = np.dtype(np.int64)
_OBJECTS_THAT_ARE_NUMBERS: dict[str, np.dtype[Any]] = {
    **dict.fromkeys(["integer", "boolean"], _WHOLE),
    **dict.fromkeys(["floating", "mixed-integer-float", "decimal"], _FLOAT),
}
_PANDAS_INDEX = re.compile(r"__index_level_\d+__")


class PandasReader(InMemoryReader):
    def __init__(self, table: "pd.DataFrame", *, named: bool = True) -> None:
        # A shallow copy, so that a column added or dropped later does not move the others.
        self._table = table.copy(deep=False)
        headings = table.columns.tolist()
        names = [" / ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in headings]
        types = [self._stored_type(k, dtype, names[k]) for k, dtype in enumerate(table.dtypes)]
        self.schema = Schema(distinct(names), types, len(table), numbered=table.columns.dtype.kind in "iu")
        if not named:
            self.schema = replace(self.schema, names=made_up_names(len(names)), named=False, numbered=False)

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
        table = self._table.iloc[rows]
        chosen = table if numbers == range(table.shape[1]) else table.iloc[:, list(numbers)]
        dtypes = set(chosen.dtypes)
        if all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in dtypes):
            values = chosen.to_numpy(None if len(dtypes) == 1 else float)
        else:
            values = np.empty(chosen.shape, order="F")
            for position, (k, (_, column)) in enumerate(zip(numbers, chosen.items(), strict=True)):
                if self.schema.types[k] is None and _all_gaps(self.schema.names[k], int(column.count())):
                    values[:, position] = np.nan
                    continue
                try:
                    values[:, position] = column.to_numpy(float, na_value=np.nan)
                except OverflowError:
                    raise InputError(say("fit.spread_too_large", column=self.schema.names[k])) from None
        cells = [table.iloc[:, k].astype(object) for k in texts]
        return Batch(values, [np.where(column.isna(), None, column) for column in cells], table.index)  # type: ignore[call-overload]


class NarwhalsReader(InMemoryReader):
    def __init__(self, table: Any) -> None:
        import narwhals as nw

        self._table = table.collect() if isinstance(table, nw.LazyFrame) else table.clone()
        names, types = self._table.columns, list(map(_numpy_type, self._table.schema.dtypes()))
        index = tuple(k for k, name in enumerate(names) if _PANDAS_INDEX.fullmatch(name))
        self.schema = Schema(names, types, len(self._table), label=next(iter(index), None), set_aside=index)

    def take(self, rows: slice | list[int], numbers: Sequence[int], texts: Sequence[int]) -> Batch:
        import narwhals as nw

        table, names = self._table[rows], self.schema.names
        single = all(self.schema.types[k] == np.float32 for k in numbers)
        values = np.empty((len(table), len(numbers)), np.float32 if single else float, order="F")
        for position, k in enumerate(numbers):
            column = table.get_column(names[k])
            if self.schema.types[k] is None and _all_gaps(names[k], len(column) - column.null_count()):
                values[:, position] = np.nan
            else:
                values[:, position] = column.cast(nw.Float32 if single else nw.Float64).to_numpy()
        return Batch(
            values, [np.fromiter(table.get_column(names[k]).to_list(), object, len(table)) for k in texts]
        )


def _all_gaps(name: str, n_values: int) -> bool:
    """A column of no numeric type can stand for a variable only if it is empty, as in one new row."""
    if n_values:
        raise InputError(say("fit.text_column", column=name))
    return True


def _numpy_type(dtype: Any) -> np.dtype[Any] | None:
    import narwhals as nw

    if dtype == nw.Float32:
        return np.dtype(np.float32)
    if dtype.is_integer() or dtype == nw.Boolean:
        return _WHOLE
    return _FLOAT if dtype.is_numeric() else None


def distinct(names: list[str]) -> list[str]:
    if len(set(names)) < len(names):
        raise InputError(
            say("fit.repeated_names", names=[name for name, n in Counter(names).items() if n > 1])
        )
    return names
