"""``read_table``: a file as people save it, opened as a table."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from eigenlens._engine.matrices import dense
from eigenlens._read.batching import FileReader, NoRowsError, joined
from eigenlens._read.folders import is_folder, parquet_parts
from eigenlens._read.forking import before_polars
from eigenlens._read.formats.identify import Format, identify
from eigenlens._read.input_file import InputFile
from eigenlens._read.paths import expanded, refuse_repeats
from eigenlens._read.read_options import Reading, checked
from eigenlens._read.several import SeveralReader
from eigenlens._read.tabular import Reader, Schema
from eigenlens._text import say
from eigenlens._text.arguments import option_name
from eigenlens._text.errors import InputError
from eigenlens._text.notes import Note

if TYPE_CHECKING:
    import pandas as pd

    from eigenlens._read.layout.whole_table import WholeTable

# Up to this many small files are held in memory; a longer list is streamed like one large file.
_MOST_HELD = 8


class Table:
    """A table in a file, as `read_table` found it. `pca` and ``transform`` take it as their data."""

    __module__ = "eigenlens"

    def __init__(self, reader: Reader) -> None:
        self._reader = reader

    @property
    def columns(self) -> list[str]:
        """The names of all columns, those of text and labels included."""
        return list(self._reader.schema.names)

    @property
    def notes(self) -> tuple[Note, ...]:
        """How the file was read."""
        return self._reader.schema.notes

    def to_pandas(self) -> "pd.DataFrame":
        """All rows and columns, in memory. Labels and codes are text as typed; a gap is NaN."""
        import pandas as pd

        schema = self._reader.schema
        codes = set(schema.set_aside).difference(schema.flags)
        numbers = [c for c, kind in enumerate(schema.types) if kind is not None and c not in codes]
        texts = sorted(set(range(len(schema.names))).difference(numbers))
        batches = list(self._reader.batches(numbers, texts))
        whole = joined([replace(batch, numbers=dense(batch.numbers)) for batch in batches])
        index = None if batches[0].index is None else batches[0].index.append([b.index for b in batches[1:]])
        columns: dict[int, Any] = {c: cells.tolist() for c, cells in zip(texts, whole.texts, strict=True)}
        for column, values in zip(numbers, whole.numbers.T, strict=True):
            with np.errstate(invalid="ignore", over="ignore"):
                stored = values.astype(schema.types[column])
            columns[column] = stored if np.array_equal(stored, values, equal_nan=True) else values
        return pd.DataFrame({name: columns[column] for column, name in enumerate(schema.names)}, index)

    def __repr__(self) -> str:
        return say("files.table", file=self._reader.schema.origin, n=len(self.columns), names=self.columns)


def read_table(
    path: str | os.PathLike[str] | Sequence[str | os.PathLike[str]],
    *,
    sheet: str | int | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: int | None = None,
    na_values: Iterable[str | float] | str | float | None = None,
    transpose: bool = False,
    below_limit: float | None = None,
    layer: str | None = None,
    long: Sequence[str] | None = None,
    answers: Sequence[str] | None = None,
) -> Table:
    r"""Open a CSV, TSV or space-aligned text file (zipped or not), a workbook, Parquet, .npy, SPSS or Stata.

    The layout is found from the start of the file, and each argument overrides one part of it. A large
    file is not loaded: its rows are read when they are needed.

    Parameters
    ----------
    path
        The file, ``"-"`` for standard input, a folder of Parquet files, or a list of files whose columns
        are matched by name.
    sheet
        A sheet's name, or its number from 1. By default, the first that holds a table.
    encoding
        Any encoding that Python knows, such as ``"cp932"``.
    separator
        One character, or ``"tab"``; ``" "`` or ``"space"`` is any run of spaces.
    decimal
        ``"."`` or ``","``.
    header
        The number of the line with the names, from 1, or 0 if there is none.
    na_values
        Further marks for a missing value. Numbers are compared as numbers, so -999 also covers -999.0.
    transpose
        The file has a variable per line and a case per column. Its cells are turned first.
    below_limit
        A cell such as ``<0.02`` counts as this fraction of its limit; 0.5 is the usual choice.
    layer
        The layer of an ``.h5ad`` file to read in place of ``X``.
    long
        The file has one measurement per line. These are the names of its three columns that say which row,
        which variable, and what value.
    answers
        The words of a rating scale, lowest first. A column of those words counts 1, 2, …

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "towns.csv")
    ...     _ = path.write_text("Survey 2024\ntown;area;rent\nAue;20,9;1.250,50\nUlm;118,7;-\n")
    ...     read_table(path).to_pandas()
      town   area    rent
    0  Aue   20.9  1250.5
    1  Ulm  118.7     NaN
    """
    options = checked(sheet, encoding, separator, decimal, header, na_values, transpose, below_limit, layer)
    paths: list[Any] = list(path) if isinstance(path, list | tuple) else [path]
    reader = _open_all(paths, options)
    given = {name: value for name, value in asdict(options).items() if value != getattr(Reading, name)}
    if options.na_values:
        given["na_values"] = list(options.na_values)
    reader.schema = replace(_read_from(reader.schema, paths), options=given)
    if long is None and answers is None:
        return Table(reader)
    from eigenlens._read.reshaping import reshaped

    return Table(reshaped(reader, long=long, answers=answers))


def read_metadata(path: str | os.PathLike[str]) -> Reader:
    """A file that describes the rows of another, and may hold nothing but text."""
    file, kind = _identified(path, Reading(), hold=True)
    tables = _whole_tables(file, kind, Reading(), words=True)
    if tables is None:
        reader = _reader(file, kind, Reading(), {})
        reader.schema = replace(_read_from(reader.schema, [path]), notes=())
        return reader
    from eigenlens._read.formats.metadata_file import open_metadata
    from eigenlens._read.layout.layout import NoTableError

    for table in tables:
        with suppress(NoTableError):
            reader = open_metadata(table, file.name)
            reader.schema = _read_from(reader.schema, [path])
            return reader
    raise InputError(say("files.no_rows", where=file.name))


def sheet_names(path: str | os.PathLike[str]) -> list[str]:
    """A workbook's visible sheets. Other files have none."""
    file, kind = _identified(path, Reading(), hold=True)
    if kind != "workbook":
        return []
    from eigenlens._read.formats.workbook import Workbook

    return Workbook(file).visible_names()


def _read_from(schema: Schema, paths: Sequence[Any]) -> Schema:
    places = (path if path == "-" else os.fspath(expanded(path).resolve()) for path in paths)
    return replace(schema, paths=tuple(map(os.fspath, paths)), places=tuple(places))


def whole_tables(path: object, options: Reading) -> "Iterable[WholeTable] | None":
    """The cells of a text file, or of each sheet in turn. ``None`` for the formats that store types."""
    return _whole_tables(*_identified(path, options, hold=True), options)


def _whole_tables(
    file: InputFile, kind: Format, options: Reading, *, words: bool = False
) -> "Iterable[WholeTable] | None":
    if kind == "workbook":
        from eigenlens._read.formats.workbook import Workbook

        return Workbook(file).sheets(options)
    from eigenlens._read.text.delimited import whole_text

    return [whole_text(file, options, words=words)] if kind == "text" else None


def _open_all(paths: Sequence[Any], options: Reading) -> FileReader:
    if not paths:
        raise InputError(say("files.no_files"))
    parts = [part for path in paths for part in (parquet_parts(path) if is_folder(path) else [(path, {})])]
    refuse_repeats(path for path, _ in parts if isinstance(path, str | os.PathLike))
    readers, empty = [], {}
    for path, keys in parts:
        try:
            file, kind = _identified(path, options, hold=len(parts) <= _MOST_HELD)
            if kind in ("h5ad", "mtx") and len(parts) > 1:
                raise InputError(say("sources.one_at_a_time", file=file.name))
            readers.append(_reader(file, kind, options, keys))
        except NoRowsError as error:
            empty[str(path)] = error
    if not readers:
        raise next(iter(empty.values()))
    _share_vector_lengths(readers)
    reader = readers[0] if len(readers) == 1 else SeveralReader(readers)
    if any(map(is_folder, paths)):
        origin = say("files.several", files=list(map(os.fspath, paths)))
        note = Note("layout", "info", say("files.read.folder", folder=origin, n=len(readers)))
        reader.schema = replace(reader.schema, origin=origin, notes=(note, *reader.schema.notes))
    if empty:
        note = Note("layout", "info", say("files.read.empty_parts", files=list(empty)))
        reader.schema = replace(reader.schema, notes=(*reader.schema.notes, note))
    return reader


def _share_vector_lengths(readers: Sequence[Any]) -> None:
    """A part whose lists are all missing cannot tell their length, so it takes that of the others."""
    typed = [reader for reader in readers if hasattr(reader, "expect_vectors")]
    lengths = {name: length for reader in typed for name, length in reader.columns.lengths.items()}
    for reader in typed:
        if lengths.keys() - reader.columns.lengths.keys():
            reader.expect_vectors(lengths)


def _identified(path: object, options: Reading, *, hold: bool) -> tuple[InputFile, Format]:
    if not isinstance(path, str | os.PathLike):
        raise InputError(say("files.not_a_path", type=type(path).__name__))
    file, kind = identify(InputFile(path, hold=hold))
    if options.sheet is not None and kind != "workbook":
        raise InputError(say("files.no_sheets", file=file.name))
    if options.layer is not None and kind != "h5ad":
        from eigenlens._read.formats.h5ad import no_layers

        raise no_layers(file.name)
    if kind in ("h5ad", "mtx") and options.na_values:
        raise InputError(say("files.option_unused", file=file.name, option=option_name("na_values")))
    if kind == "h5ad" and options.transpose:
        raise InputError(say("files.option_unused", file=file.name, option=option_name("transpose")))
    if kind not in ("npy", "h5ad", "mtx") or options.na_values:
        before_polars()
    return file, kind


def _reader(file: InputFile, kind: Format, options: Reading, keys: Mapping[str, str | None]) -> FileReader:
    """Each format's module is imported only when it is needed."""
    if kind == "text":
        from eigenlens._read.text.delimited import open_text

        return open_text(file, options)
    if kind == "workbook":
        from eigenlens._read.formats.workbook import open_workbook

        return open_workbook(file, options)
    if kind == "npy":
        from eigenlens._read.formats.npy import NpyReader

        return NpyReader(file, options)
    if kind == "mtx":
        from eigenlens._read.formats.mtx import open_mtx

        return open_mtx(file, transpose=options.transpose)
    if kind == "h5ad":
        from eigenlens._read.formats.h5ad import open_h5ad

        return open_h5ad(file, options.layer)
    if kind == "parquet":
        from eigenlens._read.formats.parquet import open_parquet

        reader = open_parquet(file, options, keys)
    else:
        from eigenlens._read.formats.survey_files import open_spss, open_stata

        reader = (open_spss if kind == "spss" else open_stata)(file, options)
    if options.transpose:
        from eigenlens._read.layout.turning import turned_reader

        return turned_reader(reader, file)
    return reader
