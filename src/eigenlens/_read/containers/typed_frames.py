"""Polars frames and Arrow tables, which are typed columns in memory."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from eigenlens._read.containers.arrays import InMemoryReader
from eigenlens._read.forking import before_polars
from eigenlens._read.formats.pandas_metadata import pandas_metadata
from eigenlens._read.formats.typed_columns import TypedReader, allow_offset_zones
from eigenlens._read.tabular import Batch


class PolarsReader(InMemoryReader, TypedReader):
    """``table`` is a narwhals frame, lazy or not."""

    def __init__(self, table: Any) -> None:
        before_polars()
        table = table.collect() if hasattr(table, "collect") else table
        native = table.to_native()
        recorded = getattr(native.schema, "metadata", None) or {}
        if any(":" in (getattr(dtype, "time_zone", None) or "") for dtype in table.schema.values()):
            allow_offset_zones()
        self._frame: pl.DataFrame = table.to_polars().clone()
        about = pandas_metadata(recorded.get(b"pandas")).with_orders(native)
        super().__init__(self._frame.lazy(), about=about)
        self.schema = replace(self.schema, access="memory")

    def take(self, rows: slice | list[int], numbers: Sequence[int], texts: Sequence[int]) -> Batch:
        cells = (self._frame.to_series(k)[rows] for k in self._needed([*numbers, *texts]))
        positions = range(self.schema.n_rows)[rows] if isinstance(rows, slice) else rows
        return self._batch(cells, positions, numbers, texts)

    def _parsed(self, cells: pl.Series, rows: Sequence[int], column: int) -> float:
        """In a frame, numbers that are stored as strings are text."""
        return self._as_gaps(column, is_empty=cells.null_count() == len(rows))
