"""Parquet files, a few row groups at a time."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from eigenlens._errors import InputError
from eigenlens._files.batching import LAST_ROWS, NoRowsError, cut, joined, read_ahead, rows_per_batch
from eigenlens._files.identifiers import ROWS_JUDGED, UNNAMED, distinct, find_identifiers
from eigenlens._files.input_file import InputFile, damaged
from eigenlens._files.number_parsing import Style, fault
from eigenlens._files.read_options import Options
from eigenlens._tabular import Batch, Schema
from eigenlens._text import say

_BATCHES_PER_SLICE = 4
_USUAL_ROW_GROUP = 1 << 20
_MAPPED_CELLS = 13 << 20
_UNNAMED_INDEX = ("", "__index_level_0__", "__null_dask_index__")


class ParquetReader:
    def __init__(self, file: InputFile, options: Options) -> None:
        self._file, self._style = file, Style(options.decimal or ".", options.na_values)
        with self._reading():
            stored = self._scan().collect_schema()
            self._positions = {name: position for position, name in enumerate(stored)}
            n_rows = self._scan().select(pl.len()).collect().item()
            if not n_rows or not stored:
                raise NoRowsError(say("files.no_rows", where=file.name))
            types = [_number_type(dtype) for dtype in stored.dtypes()]
            names = distinct([UNNAMED if name in _UNNAMED_INDEX else name for name in stored])
            label, set_aside = self._identifiers(names, types)
        self.schema = Schema(names, types, n_rows, True, file.name, label, set_aside)

    def batches(self, numbers: Sequence[int], texts: Sequence[int] = ()) -> Iterator[Batch]:
        """In slices, because ``collect_batches`` decodes whole row groups, of a million rows from pandas."""
        # Row groups mostly hold a power of two, and a slice that cuts one decodes a page twice.
        size = 1 << (rows_per_batch(len(numbers) + len(texts)).bit_length() - 1)
        rows, step = range(self.schema.n_rows), size * _BATCHES_PER_SLICE
        with self._reading():
            read = partial(self._slice, self._scans([*numbers, *texts]), numbers, texts)
            for whole in read_ahead(read, (rows[start : start + step] for start in rows[::step])):
                for start in range(0, len(whole.numbers), 2 * size):
                    yield cut(whole, slice(start, start + 2 * size))

    def ends(self, numbers: Sequence[int], texts: Sequence[int], limit: int) -> Batch:
        rows = range(self.schema.n_rows)
        with self._reading():
            read = partial(self._slice, self._scans([*numbers, *texts]), numbers, texts)
            return joined(list(read_ahead(read, [rows[:limit], rows[limit:][-LAST_ROWS:]])))

    def place(self, row: int) -> str:
        return say("files.row", where=self._file.name, row=row + 1)

    def _scan(self) -> pl.LazyFrame:
        return pl.scan_parquet(self._file.source, glob=False, hive_partitioning=False)

    def _scans(self, columns: Sequence[int]) -> list[pl.LazyFrame]:
        """A few columns each, because Polars maps all of a column's row group to decode a part of it."""
        scan, wanted = self._scan(), sorted(set(columns))
        scan.collect_schema()  # the scans then share the file's metadata
        step = _MAPPED_CELLS // min(self.schema.n_rows, _USUAL_ROW_GROUP)
        # By position, because Polars takes a name such as ^a$ or * for a pattern.
        return [scan.select(pl.nth(wanted[start : start + step])) for start in range(0, len(wanted), step)]

    def _slice(
        self, scans: Sequence[pl.LazyFrame], numbers: Sequence[int], texts: Sequence[int], rows: range
    ) -> Batch:
        single = all(self.schema.types[column] == np.float32 for column in numbers)
        values = np.empty((len(numbers), len(rows)), np.float32 if single else np.float64)
        places: dict[int, list[int]] = {}
        for place, column in enumerate(numbers):
            places.setdefault(column, []).append(place)
        objects = dict.fromkeys(texts, np.empty(0, object))
        for scan in scans:
            for stored in scan.slice(rows.start, len(rows)).collect().get_columns():
                column, cells = self._positions[stored.name], stored.alias("cells")
                for place in places.get(column, ()):
                    values[place] = self._values(cells, rows.start, column)
                if column in objects:
                    objects[column] = np.fromiter(cells.to_list(), object, len(cells))
        return Batch(values.T, [objects[column] for column in texts])

    def _values(self, cells: pl.Series, start: int, column: int) -> NDArray[Any]:
        if cells.dtype.is_float():
            return self._style.without_codes(cells.to_numpy())
        if cells.dtype.is_numeric() or cells.dtype == pl.Boolean:
            return self._style.without_codes(cells.cast(pl.Float64).to_numpy())
        texts = pl.Series(_as_text(cells), dtype=pl.String).str.strip_chars()
        values, refused = self._style.parse(texts)
        if refused.any():
            row = int(refused.argmax())
            key, name = "files." + fault(texts[row], self._style.decimal), self.schema.names[column]
            raise InputError(say(key, place=self.place(start + row), column=name, value=texts[row], hint=""))
        return values

    def _identifiers(
        self, names: Sequence[str], types: Sequence[np.dtype[Any] | None]
    ) -> tuple[int | None, tuple[int, ...]]:
        def first_cells(column: int) -> tuple[list[str], NDArray[np.float64]]:
            cells = self._scan().select(pl.nth(column)).head(ROWS_JUDGED).collect().to_series().alias("cells")
            if types[column] is None:
                return _as_text(cells), np.empty(0)
            return _as_text(cells), cells.drop_nulls().cast(pl.Float64).to_numpy()

        label, set_aside = find_identifiers(names, [kind is not None for kind in types], first_cells)
        index_names = self._index_names()
        index = [column for name, column in self._positions.items() if name in index_names]
        codes = [column for column in index if types[column] is not None]
        is_name = label is not None and label not in set_aside
        if index and not (is_name and index[0] in codes):
            label = index[0]
        return label, tuple(sorted({*set_aside, *codes}))

    def _index_names(self) -> set[str]:
        """The columns that pandas wrote for a frame's index."""
        try:
            listed = json.loads(pl.read_parquet_metadata(self._file.source)["pandas"])["index_columns"]
            return {*_UNNAMED_INDEX, *(name for name in listed if isinstance(name, str))}
        except (KeyError, ValueError, TypeError):
            return set(_UNNAMED_INDEX)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        with self._file.unchanged():
            try:
                yield
            except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
                raise damaged(self._file, "Parquet", error) from error


def _number_type(dtype: pl.DataType) -> np.dtype[Any] | None:
    if dtype == pl.Boolean:
        return np.dtype(bool)
    if dtype.is_float():
        return np.dtype(
            np.float64 if dtype == pl.Float64 else np.float32 if dtype == pl.Float32 else np.float16
        )
    return np.dtype(np.int64) if dtype.is_integer() else np.dtype(np.float64) if dtype.is_numeric() else None


def _as_text(cells: pl.Series) -> list[str]:
    return ["" if cell is None else str(cell) for cell in cells.to_list()]
