"""Tables that store a type with each column: Parquet, SPSS and Stata files, Polars frames, Arrow tables."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats
from eigenlens._read.batching import LAST_ROWS, NoRowsError, joined, read_ahead, rows_per_batch
from eigenlens._read.forking import before_polars
from eigenlens._read.formats.pandas_metadata import PandasMetadata
from eigenlens._read.formats.vectors import holds_vectors, vector_cells, vector_length, vector_names
from eigenlens._read.input_file import InputFile, damaged
from eigenlens._read.layout.identifiers import UNNAMED, distinct
from eigenlens._read.read_options import ReadOptions
from eigenlens._read.tabular import Batch, Schema
from eigenlens._read.text.number_parsing import Style, limits_of, loses_digits
from eigenlens._read.text.refused_cells import RefusedCells
from eigenlens._read.text.units import in_other_unit
from eigenlens._text import say
from eigenlens._text.arguments import excluding

_BATCHES_PER_SLICE = 4
_USUAL_ROW_GROUP = 1 << 20
_MAPPED_CELLS = 13 << 20
_CELLS_JUDGED = 200
_LIMITS_JUDGED = 100_000


class _Origin(NamedTuple):
    """Where a column's cells come from."""

    stored: str | None
    """The stored column, if there is one."""
    place: int | None = None
    """The place in that column's vectors."""
    given: range | str | None = None
    """What is known without reading: pandas' row numbers, or the value in a folder's name."""


@contextmanager
def reporting(file: InputFile, kind: str) -> Iterator[None]:
    before_polars()
    with file.unchanged():
        try:
            yield
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            raise damaged(file, kind, error) from error


class TypedReader:
    """The columns of ``scan``. A column of vectors becomes several.

    ``file`` is where they are stored, unless they are in memory, and ``kind`` names its format in messages.
    ``keys`` are the ``key=value`` folders that it lies in.
    """

    def __init__(
        self,
        scan: pl.LazyFrame,
        file: InputFile | None = None,
        kind: str = "",
        options: ReadOptions = ReadOptions(),  # noqa: B008
        about: PandasMetadata = PandasMetadata(),  # noqa: B008
        keys: Mapping[str, str | None] | None = None,
    ) -> None:
        self._scan, self._about, self._keys = scan, about, keys or {}
        self._file_name = file.name if file else None
        self._reporting: Any = partial(reporting, file, kind) if file else nullcontext
        self._style = Style(
            options.decimal or ".", options.na_values, options.below_limit, bool(options.decimal)
        )
        with self._reporting():
            self._stored = scan.collect_schema()  # later scans then share the file's metadata
            self._n_rows = scan.select(pl.len()).collect().item() if self._stored else 0
            if file and not self._n_rows:
                raise NoRowsError(say("files.no_rows", where=file.name))
            self.lengths = dict(self._vector_lengths())
            self._describe()

    def expect_vectors(self, lengths: Mapping[str, int]) -> None:
        """A column whose lists are all missing takes the length that it has in the table's other parts."""
        with self._reporting():
            unknown = (lengths.keys() & self._stored.keys()) - self.lengths.keys()
            if empty := {name: lengths[name] for name in unknown if not len(self._first(name))}:
                self.lengths |= empty
                self._describe()

    def batches(self, numbers: Sequence[int], texts: Sequence[int] = ()) -> Iterator[Batch]:
        """In slices, because ``collect_batches`` decodes whole row groups, of a million rows from pandas."""
        stored = {self._origins[column].stored for column in [*numbers, *texts]}
        in_vectors = sum(length for name, length in self.lengths.items() if name in stored)
        # Row groups mostly hold a power of two, and a slice that cuts one decodes a page twice.
        size = 1 << (rows_per_batch(max(len(numbers) + len(texts), in_vectors)).bit_length() - 1)
        rows, step = range(self.schema.n_rows), size * _BATCHES_PER_SLICE
        for whole in self._slices(numbers, texts, (rows[start : start + step] for start in rows[::step])):
            for start in range(0, len(whole.numbers), 2 * size):
                yield whole.only(slice(start, start + 2 * size))

    def ends(self, numbers: Sequence[int], texts: Sequence[int], limit: int) -> Batch:
        rows = range(self.schema.n_rows)
        return joined(list(self._slices(numbers, texts, [rows[:limit], rows[limit:][-LAST_ROWS:]])))

    def place(self, row: int) -> str:
        return say("files.row", where=self._file_name, row=row + 1)

    def _describe(self) -> None:
        columns = list(self._columns())
        names, origins = [name for name, _, _ in columns], [origin for _, origin, _ in columns]
        stored = [self._stored.get(origin.stored or "") for origin in origins]
        types = [kind for _, _, kind in columns]
        enums = {name: t.categories.to_list() for name, t in self._stored.items() if isinstance(t, pl.Enum)}
        orders = {**enums, **self._about.orders}
        self._origins = origins
        self.schema = Schema(
            distinct([name or UNNAMED for name in names]),
            types,
            self._n_rows,
            origin=self._file_name,
            index=tuple(
                k
                for k, origin in enumerate(origins)
                if not names[k] or origin.stored in self._about.index or isinstance(origin.given, range)
            ),
            unnamed=tuple(k for k, name in enumerate(names) if not name),
            orders={k: orders[origin.stored] for k, origin in enumerate(origins) if origin.stored in orders},
            non_numeric={
                k: what for k, o in enumerate(origins) if types[k] is None and (what := self._held(o))
            },
            overlong=tuple(
                k
                for k, dtype in enumerate(stored)
                if isinstance(dtype, pl.Decimal) and loses_digits(_as_text(self._first(origins[k].stored)))
            ),
        )
        if self._style.below_limit is not None:
            with_limits = {k for k, t in enumerate(stored) if t == pl.String and self._holds_limits(k)}
            types = [np.dtype(np.float64) if k in with_limits else kind for k, kind in enumerate(types)]
            self.schema = replace(self.schema, types=types)

    def _batch(
        self, cells: Iterable[pl.Series], rows: Sequence[int], numbers: Sequence[int], texts: Sequence[int]
    ) -> Batch:
        """``cells`` are the stored columns that are needed, at the positions ``rows``."""
        single = all(self.schema.types[column] == np.float32 for column in numbers)
        values = np.empty((len(numbers), len(rows)), np.float32 if single else np.float64)
        places: dict[int, list[int]] = {column: [] for column in texts}
        for at, column in enumerate(numbers):
            places.setdefault(column, []).append(at)
        wanted: dict[str | None, list[int]] = {}
        for column in places:
            wanted.setdefault(self._origins[column].stored, []).append(column)
        objects = dict.fromkeys(texts, np.empty(0, object))
        without_codes = self._style.without_codes

        def fill(column: int, own: pl.Series) -> None:
            for at in places[column]:
                is_number = own.dtype.is_numeric() or own.dtype == pl.Boolean
                values[at] = without_codes(_floats(own)) if is_number else self._parsed(own, rows, column)
            if column in objects:
                objects[column] = np.fromiter(own.to_list(), object, len(own))

        for stored in cells:
            name, columns = stored.name, wanted[stored.name]
            if name in self.lengths:
                block = vector_cells(stored, self.lengths[name], lambda row: self.place(rows[row]))
                pairs = [(at, self._origins[column].place) for column in columns for at in places[column]]
                if len(numbers) == block.shape[1] and pairs == [(k, k) for k in range(len(numbers))]:
                    values = without_codes(block.T)  # an embedding on its own is not copied
                else:
                    into, out_of = np.array(pairs, int).reshape(-1, 2).T
                    values[into] = without_codes(block.T[out_of])
                for column in set(columns).intersection(objects):
                    objects[column] = block[:, self._origins[column].place].astype(object)
            elif name in self._about.periods:
                periods = self._about.period_texts(name, stored.to_physical().to_list())
                fill(columns[0], pl.Series(periods, dtype=pl.String))
            else:
                fill(columns[0], stored)
        for column in wanted.get(None, ()):
            given = self._origins[column].given
            is_range = isinstance(given, range)
            fill(column, pl.Series([given[row] for row in rows] if is_range else [given] * len(rows)))  # type: ignore[index]
        return Batch(values.T, [objects[column] for column in texts])

    def _needed(self, columns: Iterable[int]) -> list[int]:
        """Where the stored columns are that hold these. Polars would take a name like ^a$ for a pattern."""
        names = {self._origins[column].stored for column in columns}
        return [position for position, name in enumerate(self._stored) if name in names]

    def _first(self, name: str | None) -> pl.Series:
        """The first cells of a stored column that are not missing."""
        column = self._scan.select(pl.nth(self._stored.names().index(name or "")))
        cells = column.head(_CELLS_JUDGED).collect().to_series().drop_nulls()
        return cells if len(cells) else column.drop_nulls().head(_CELLS_JUDGED).collect().to_series()

    def _vector_lengths(self) -> Iterator[tuple[str, int]]:
        for name, dtype in self._stored.items():
            if holds_vectors(dtype) and (length := vector_length(self._first(name))):
                yield name, length

    def _columns(self) -> Iterator[tuple[str, _Origin, np.dtype[Any] | None]]:
        """Each column's name, which is empty for an index without one, its origin and its type."""
        about, keys = self._about, self._keys
        for name, dtype in self._stored.items():
            if name in self.lengths:
                kind = _number_type(getattr(dtype, "inner", dtype))
                for place, own in enumerate(vector_names(name, self.lengths[name])):
                    yield own, _Origin(name, place), kind
            else:
                is_category = name in about.categorical or name in about.periods or name in keys
                is_unnamed = name in ("__index_level_0__", "__null_dask_index__")
                yield "" if is_unnamed else name, _Origin(name), None if is_category else _number_type(dtype)
        if numbers := about.numbers(self._n_rows):
            yield about.row_numbers_name or "", _Origin(None, given=numbers), np.dtype(np.int64)
        yield from ((key, _Origin(None, given=keys[key]), None) for key in keys if key not in self._stored)

    def _held(self, origin: _Origin) -> Literal["categories", "lists"] | None:
        """What a column that is no variable holds, if a user may well expect it to be one."""
        dtype = self._stored.get(origin.stored or "", pl.String())
        if dtype == pl.Enum or (origin.stored in self._about.categorical and dtype.is_numeric()):
            return "categories"
        return "lists" if holds_vectors(dtype) else None

    def _holds_limits(self, column: int) -> bool:
        """Whether a column is stored as text only because it has cells such as <0.02."""
        cells = pl.Series(_as_text(self.ends((), [column], _LIMITS_JUDGED).texts[0])).str.strip_chars()
        return bool((limits_of(cells) != "").any() and self._style.parse(cells)[1].mean() < 0.5)

    def _slices(
        self, numbers: Sequence[int], texts: Sequence[int], parts: Iterable[range]
    ) -> Iterator[Batch]:
        # A few columns at a time, because Polars maps all of a column's row group to decode a part of it.
        needed = self._needed([*numbers, *texts])
        step = _MAPPED_CELLS // min(self.schema.n_rows, _USUAL_ROW_GROUP)
        scans = [self._scan.select(pl.nth(needed[k : k + step])) for k in range(0, len(needed), step)]

        def read(rows: range) -> Batch:
            cells = (cells for scan in scans for cells in scan.slice(rows.start, len(rows)).collect())
            return self._batch(cells, rows, numbers, texts)

        with self._reporting():
            yield from read_ahead(read, parts)

    def _parsed(self, cells: pl.Series, rows: Sequence[int], column: int) -> Floats | float:
        """A column of text that is asked for as numbers."""
        texts = pl.Series(_as_text(cells), dtype=pl.String).str.strip_chars()
        values, refused = self._style.parse(texts)
        if (refused := refused | in_other_unit(texts, values, np.asarray(""))).any():
            found, row, name = RefusedCells(self._style), int(refused.argmax()), self.schema.names[column]
            found.add(texts.filter(refused), [name])
            error = found.refusal(texts[row], self.place(rows[row]), name)
            error.remedies += (excluding([name]),)
            raise error
        return values


def allow_offset_zones() -> None:
    """Polars panics at a time zone such as +05:30, and this variable is its only switch for that."""
    os.environ["POLARS_IGNORE_TIMEZONE_PARSE_ERROR"] = "1"


def _floats(cells: pl.Series) -> NDArray[Any]:
    return (cells if cells.dtype.is_float() else cells.cast(pl.Float64)).to_numpy()


def _number_type(dtype: Any) -> np.dtype[Any] | None:
    if dtype == pl.Boolean:
        return np.dtype(bool)
    if dtype.is_float():
        return np.dtype(
            np.float64 if dtype == pl.Float64 else np.float32 if dtype == pl.Float32 else np.float16
        )
    return np.dtype(np.int64) if dtype.is_integer() else np.dtype(np.float64) if dtype.is_numeric() else None


def _as_text(cells: Iterable[object]) -> list[str]:
    return ["" if cell is None else str(cell) for cell in cells]
