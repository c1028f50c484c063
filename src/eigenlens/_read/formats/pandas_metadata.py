"""What pandas records about a frame when it becomes a Parquet file or an Arrow table."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

_PERIOD = re.compile(r"period\[(.+)\]")


@dataclass(frozen=True)
class PandasMetadata:
    """Columns are referred to by the names under which they are stored."""

    index: tuple[str, ...] = ()
    """The columns that hold the frame's index."""
    row_numbers: range | None = None
    """A ``RangeIndex`` other than the default one. No column is stored for it."""
    row_numbers_name: str | None = None
    categorical: frozenset[str] = frozenset()
    """The columns of categories, which are no variables even where the categories are numbers."""
    ordered: tuple[str, ...] = ()
    """Those of them whose categories have an order."""
    orders: Mapping[str, Sequence[object]] = field(default_factory=dict)
    """Their categories, lowest first, once ``with_orders`` has found them."""
    periods: Mapping[str, str] = field(default_factory=dict)
    """The columns of periods, each with its frequency. They are stored as counts from 1970."""

    def numbers(self, n_rows: int) -> range | None:
        """The ``RangeIndex``, unless rows have been added or removed since pandas recorded it."""
        return self.row_numbers if self.row_numbers and len(self.row_numbers) == n_rows else None

    def with_orders(self, table: Any) -> Self:
        """``table`` is from PyArrow, whose dictionaries keep the order that Polars drops."""
        columns = {name: table[name] for name in self.ordered if name in table.column_names}
        orders = {
            name: cells.combine_chunks().dictionary.to_pylist()
            for name, cells in columns.items()
            if getattr(cells.type, "ordered", False)
        }
        return replace(self, orders=orders)

    def period_texts(self, name: str, counts: Iterable[int | None]) -> list[str | None]:
        """The periods as pandas prints them, such as ``2024-03`` or ``2024Q1``."""
        import pandas as pd

        frequency = self.periods[name]
        return [None if n is None else str(pd.Period(ordinal=n, freq=frequency)) for n in counts]


def pandas_metadata(text: str | bytes | None) -> PandasMetadata:
    """``text`` is the JSON under the key ``pandas``. Where it is absent or unreadable, nothing is known."""
    try:
        recorded = json.loads(text or "")
        columns = {column["field_name"]: column for column in recorded["columns"]}
        numbers, name = None, None
        for level in recorded["index_columns"]:
            if not isinstance(level, str):
                numbers, name = range(level["start"], level["stop"], level["step"]), level["name"]
        is_default = name is None and numbers is not None and (numbers.start, numbers.step) == (0, 1)
        periods = {key: _PERIOD.fullmatch(str(column["numpy_type"])) for key, column in columns.items()}
        return PandasMetadata(
            index=tuple(level for level in recorded["index_columns"] if isinstance(level, str)),
            row_numbers=None if is_default else numbers,
            row_numbers_name=None if name is None else str(name),
            categorical=frozenset(key for key in columns if columns[key]["pandas_type"] == "categorical"),
            ordered=tuple(key for key in columns if (columns[key].get("metadata") or {}).get("ordered")),
            periods={key: match[1] for key, match in periods.items() if match},
        )
    except (KeyError, ValueError, TypeError):
        return PandasMetadata()
