"""The formats that store a type with each column: Parquet, SPSS and Stata."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from eigenlens._read.batching import LAST_ROWS, NoRowsError, cut, joined, read_ahead, rows_per_batch
from eigenlens._read.forking import before_polars
from eigenlens._read.formats.pandas_metadata import PandasMetadata
from eigenlens._read.formats.vectors import holds_vectors, vector_cells, vector_length, vector_names
from eigenlens._read.input_file import InputFile, damaged
from eigenlens._read.layout.flags import find_flags
from eigenlens._read.layout.identifiers import LEADING, ROWS_JUDGED, UNNAMED, distinct, find_identifiers
from eigenlens._read.layout.orientation import labels_name_variables, transposed_note
from eigenlens._read.read_options import Reading
from eigenlens._read.tabular import Batch, Schema
from eigenlens._read.text.number_parsing import Floats, Style, fault, loses_digits
from eigenlens._text import say
from eigenlens._text.errors import InputError

_BATCHES_PER_SLICE = 4
_USUAL_ROW_GROUP = 1 << 20
_MAPPED_CELLS = 13 << 20
_LISTS_JUDGED = 200
_UNNAMED_INDEX = ("", "__index_level_0__", "__null_dask_index__")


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
    """``kind`` names the format in messages. ``keys`` are the ``key=value`` folders that the file lies in."""

    def __init__(
        self,
        file: InputFile,
        kind: str,
        scan: pl.LazyFrame,
        options: Reading,
        about: PandasMetadata | None = None,
        keys: Mapping[str, str | None] | None = None,
    ) -> None:
        self._file, self._kind, self._scan, self._about = file, kind, scan, about or PandasMetadata()
        self._style = Style(options.decimal or ".", options.na_values)
        with reporting(file, kind):
            self._stored = scan.collect_schema()  # the scans then share the file's metadata
            self._positions = {name: position for position, name in enumerate(self._stored)}
            n_rows = scan.select(pl.len()).collect().item()
            if not n_rows or not self._stored:
                raise NoRowsError(say("files.no_rows", where=file.name))
            self._lengths = self._vector_lengths()
            names, self._origins, types = zip(*self._columns(n_rows, keys or {}), strict=True)
            self.schema = Schema(distinct(names), types, n_rows, True, file.name)
            self.schema = self._with_roles(self.schema)

    def batches(self, numbers: Sequence[int], texts: Sequence[int] = ()) -> Iterator[Batch]:
        """In slices, because ``collect_batches`` decodes whole row groups, of a million rows from pandas."""
        vectors = {self._origins[column].stored for column in [*numbers, *texts]}.intersection(self._lengths)
        width = max(len(numbers) + len(texts), sum(self._lengths[name] for name in vectors))
        # Row groups mostly hold a power of two, and a slice that cuts one decodes a page twice.
        size = 1 << (rows_per_batch(width).bit_length() - 1)
        rows, step = range(self.schema.n_rows), size * _BATCHES_PER_SLICE
        with reporting(self._file, self._kind):
            read = partial(self._slice, self._scans([*numbers, *texts]), numbers, texts)
            for whole in read_ahead(read, (rows[start : start + step] for start in rows[::step])):
                for start in range(0, len(whole.numbers), 2 * size):
                    yield cut(whole, slice(start, start + 2 * size))

    def ends(self, numbers: Sequence[int], texts: Sequence[int], limit: int) -> Batch:
        rows = range(self.schema.n_rows)
        with reporting(self._file, self._kind):
            read = partial(self._slice, self._scans([*numbers, *texts]), numbers, texts)
            return joined(list(read_ahead(read, [rows[:limit], rows[limit:][-LAST_ROWS:]])))

    def place(self, row: int) -> str:
        return say("files.row", where=self._file.name, row=row + 1)

    def _vector_lengths(self) -> dict[str, int]:
        lengths = {}
        for position, (name, dtype) in enumerate(self._stored.items()):
            if holds_vectors(dtype):
                column = self._scan.select(pl.nth(position))
                cells = column.head(_LISTS_JUDGED).collect().to_series()
                if cells.null_count() == len(cells):
                    cells = column.drop_nulls().head(_LISTS_JUDGED).collect().to_series()
                if length := vector_length(cells):
                    lengths[name] = length
        return lengths

    def _columns(
        self, n_rows: int, keys: Mapping[str, str | None]
    ) -> Iterator[tuple[str, _Origin, np.dtype[Any] | None]]:
        about = self._about
        for name, dtype in self._stored.items():
            if isinstance(dtype, pl.List | pl.Array) and name in self._lengths:
                for place, own in enumerate(vector_names(name, self._lengths[name])):
                    yield own, _Origin(name, place), _number_type(dtype.inner)
            else:
                is_category = name in about.categorical or name in about.periods or name in keys
                kind = None if is_category else _number_type(dtype)
                yield UNNAMED if name in _UNNAMED_INDEX else name, _Origin(name), kind
        if numbers := about.numbers(n_rows):
            yield about.row_numbers_name or UNNAMED, _Origin(None, given=numbers), np.dtype(np.int64)
        yield from ((key, _Origin(None, given=keys[key]), None) for key in keys if key not in self._stored)

    def _with_roles(self, schema: Schema) -> Schema:
        names, types, origins = schema.names, schema.types, self._origins
        first = range(min(schema.n_rows, ROWS_JUDGED))

        def first_cells(column: int) -> tuple[list[str], Floats]:
            if origins[column].place is not None:
                return [], np.empty(0)
            numbers = [] if types[column] is None else [column]
            batch = self._slice(self._scans([column]), numbers, [column], first)
            return _as_text(batch.texts[0]), batch.numbers[~np.isnan(batch.numbers)].astype(float)

        numeric = [kind is not None for kind in types]
        # Neither a vector's first number nor a folder's key can name the rows.
        n_leading = next(k for k, o in enumerate([*origins, None]) if not o or o != _Origin(o.stored or ""))
        label, set_aside = find_identifiers(names[: min(n_leading, LEADING)], numeric, first_cells)
        index_names = {*self._about.index, *_UNNAMED_INDEX}
        index = [k for k, o in enumerate(origins) if o.stored in index_names or isinstance(o.given, range)]
        codes = [column for column in index if numeric[column]]
        is_name = label is not None and label not in set_aside
        if index and not (is_name and index[0] in codes):
            label = index[0]
        flags = find_flags(names, numeric, {*set_aside, *codes}, first_cells)
        decimals = [
            k for k, o in enumerate(origins) if isinstance(self._stored.get(o.stored or ""), pl.Decimal)
        ]
        is_turned = label is not None and labels_name_variables(names[label], *first_cells(label))
        return replace(
            schema,
            index=tuple(index),
            unnamed=tuple(
                k
                for k in index
                if (origins[k].stored or "") in _UNNAMED_INDEX and names[k].startswith(UNNAMED)
            ),
            label=label,
            set_aside=tuple(sorted({*set_aside, *codes, *flags})),
            flags=flags,
            non_numeric={
                k: what for k, o in enumerate(origins) if not numeric[k] and (what := self._held(o))
            },
            overlong=tuple(column for column in decimals if loses_digits(first_cells(column)[0])),
            notes=(transposed_note(self._file.name, names[label or 0]),) if is_turned else (),
        )

    def _held(self, origin: _Origin) -> Literal["categories", "lists"] | None:
        """What a column that is no variable holds, if those are numbers."""
        dtype = self._stored.get(origin.stored or "", pl.String())
        if origin.stored in self._about.categorical and dtype.is_numeric():
            return "categories"
        return "lists" if holds_vectors(dtype) else None

    def _scans(self, columns: Sequence[int]) -> list[pl.LazyFrame]:
        """A few columns each, because Polars maps all of a column's row group to decode a part of it."""
        stored = {self._origins[column].stored for column in columns}
        wanted = sorted(self._positions[name] for name in stored if name is not None)
        step = _MAPPED_CELLS // min(self.schema.n_rows, _USUAL_ROW_GROUP)
        # By position, because Polars takes a name such as ^a$ or * for a pattern.
        return [self._scan.select(pl.nth(wanted[k : k + step])) for k in range(0, len(wanted), step)]

    def _slice(
        self, scans: Sequence[pl.LazyFrame], numbers: Sequence[int], texts: Sequence[int], rows: range
    ) -> Batch:
        single = all(self.schema.types[column] == np.float32 for column in numbers)
        values = np.empty((len(numbers), len(rows)), np.float32 if single else np.float64)
        places: dict[int, list[int]] = {column: [] for column in texts}
        for place, column in enumerate(numbers):
            places.setdefault(column, []).append(place)
        wanted: dict[str | None, list[int]] = {}
        for column in places:
            wanted.setdefault(self._origins[column].stored, []).append(column)
        objects = dict.fromkeys(texts, np.empty(0, object))

        def fill(column: int, cells: pl.Series) -> None:
            for place in places[column]:
                values[place] = self._values(cells, rows.start, column)
            if column in objects:
                objects[column] = np.fromiter(cells.to_list(), object, len(cells))

        for scan in scans:
            for stored in scan.slice(rows.start, len(rows)).collect().get_columns():
                name, columns = stored.name, wanted[stored.name]
                if name in self._lengths:
                    block = vector_cells(
                        stored, self._lengths[name], lambda row: self.place(rows.start + row)
                    )
                    pairs = [(p, self._origins[column].place) for column in columns for p in places[column]]
                    into, out_of = np.array(pairs, int).reshape(-1, 2).T
                    values[into] = self._style.without_codes(block.T[out_of])
                    for column in set(columns).intersection(objects):
                        objects[column] = block[:, self._origins[column].place].astype(object)
                elif name in self._about.periods:
                    periods = self._about.period_texts(name, stored.to_physical().to_list())
                    fill(columns[0], pl.Series(periods, dtype=pl.String))
                else:
                    fill(columns[0], stored.alias("cells"))
        for column in wanted.get(None, ()):
            given = self._origins[column].given
            fill(
                column,
                pl.Series(given[rows.start : rows.stop] if isinstance(given, range) else [given] * len(rows)),
            )
        return Batch(values.T, [objects[column] for column in texts])

    def _values(self, cells: pl.Series, start: int, column: int) -> NDArray[Any]:
        if cells.dtype.is_float():
            return self._style.without_codes(cells.to_numpy())
        if cells.dtype.is_numeric() or cells.dtype == pl.Boolean:
            return self._style.without_codes(cells.cast(pl.Float64).to_numpy())
        texts = pl.Series(_as_text(cells.to_list()), dtype=pl.String).str.strip_chars()
        values, refused = self._style.parse(texts)
        if refused.any():
            row = int(refused.argmax())
            key, name = "files." + fault(texts[row], self._style.decimal), self.schema.names[column]
            raise InputError(say(key, place=self.place(start + row), column=name, value=texts[row], hint=""))
        return values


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
