"""Polars frames and Arrow tables, which are typed columns in memory."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from eigenlens._engine.matrices import Floats
from eigenlens._read.containers.arrays import InMemoryReader
from eigenlens._read.forking import before_polars
from eigenlens._read.formats.pandas_metadata import pandas_metadata
from eigenlens._read.formats.typed_columns import TypedColumns, allow_offset_zones
from eigenlens._read.tabular import Batch
from eigenlens._text import say
from eigenlens._text.errors import InputError


class PolarsReader(InMemoryReader):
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
        self._columns = TypedColumns(self._frame.lazy(), len(self._frame), about)
        self.schema = replace(self._columns.schema, access="memory")

    def take(self, rows: slice | list[int], numbers: Sequence[int], texts: Sequence[int]) -> Batch:
        cells = (self._frame.to_series(k)[rows] for k in self._columns.needed([*numbers, *texts]))
        positions = range(self.schema.n_rows)[rows] if isinstance(rows, slice) else rows
        return self._columns.batch(cells, positions, numbers, texts, self.place, self._gaps)

    def _gaps(self, cells: pl.Series, column: int) -> Floats:
        """A column of no numeric type can stand for a variable only if it is empty, as in one new row."""
        if cells.null_count() < len(cells):
            raise InputError(say("fit.text_column", column=self.schema.names[column]))
        return np.full(len(cells), np.nan)
