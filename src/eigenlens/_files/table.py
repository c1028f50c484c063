"""``read_table``: a file as people save it, opened as a table."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from eigenlens._errors import InputError
from eigenlens._files.batching import FileReader, NoRowsError, joined
from eigenlens._files.input_file import InputFile
from eigenlens._files.read_options import Options, checked
from eigenlens._files.several import SeveralReader
from eigenlens._notes import Note
from eigenlens._tabular import Reader
from eigenlens._text import say

if TYPE_CHECKING:
    import pandas as pd

    from eigenlens._files.whole_table import WholeTable

# Up to this many small files are held in memory; a longer list is streamed like one large file.
_MOST_HELD = 8
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ARCHIVES = (b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf", b"Rar!\x1a")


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
        numbers = [c for c, kind in enumerate(schema.types) if kind is not None and c not in schema.set_aside]
        texts = sorted(set(range(len(schema.names))).difference(numbers))
        whole = joined(list(self._reader.batches(numbers, texts)))
        columns: dict[int, Any] = {c: cells.tolist() for c, cells in zip(texts, whole.texts, strict=True)}
        for column, values in zip(numbers, whole.numbers.T, strict=True):
            with np.errstate(invalid="ignore", over="ignore"):
                stored = values.astype(schema.types[column])
            columns[column] = stored if np.array_equal(stored, values, equal_nan=True) else values
        return pd.DataFrame({name: columns[column] for column, name in enumerate(schema.names)})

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
) -> Table:
    r"""Open a CSV, TSV or space-aligned text file (gzipped or not), a workbook, Parquet or .npy.

    The layout is found from the start of the file, and each argument overrides one part of it. A large
    file is not loaded: its rows are read when they are needed.

    Parameters
    ----------
    path
        The file, ``"-"`` for standard input, or a list of files whose columns are matched by name.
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
    options = checked(sheet, encoding, separator, decimal, header, na_values)
    paths: list[Any] = list(path) if isinstance(path, list | tuple) else [path]
    reader = _open_all(paths, options)
    given = {name: value for name, value in asdict(options).items() if value not in (None, ())}
    if options.na_values:
        given["na_values"] = list(options.na_values)
    reader.schema = replace(reader.schema, paths=tuple(map(os.fspath, paths)), options=given)
    return Table(reader)


def _open_all(paths: Sequence[object], options: Options) -> FileReader:
    if not paths:
        raise InputError(say("files.no_files"))
    readers, empty = [], {}
    for path in paths:
        try:
            readers.append(_open(path, options, hold=len(paths) <= _MOST_HELD))
        except NoRowsError as error:
            empty[str(path)] = error
    if not readers:
        raise next(iter(empty.values()))
    reader = readers[0] if len(readers) == 1 else SeveralReader(readers)
    if empty:
        note = Note("layout", "info", say("files.read.empty_parts", files=list(empty)))
        reader.schema = replace(reader.schema, notes=(*reader.schema.notes, note))
    return reader


def whole_tables(path: object, options: Options) -> "Iterable[WholeTable] | None":
    """The cells of a text file, or of each sheet in turn. ``None`` for the formats that store types."""
    file, kind = _identified(path, options, hold=True)
    if kind == "workbook":
        from eigenlens._files.workbook import whole_sheets

        return whole_sheets(file, options, [])
    from eigenlens._files.delimited import whole_text

    return [whole_text(file, options)] if kind == "text" else None


def _open(path: object, options: Options, *, hold: bool) -> FileReader:
    file, kind = _identified(path, options, hold=hold)
    if kind == "workbook":
        from eigenlens._files.workbook import open_workbook

        return open_workbook(file, options)
    if kind == "parquet":
        from eigenlens._files.parquet import ParquetReader

        return ParquetReader(file, options)
    if kind == "npy":
        from eigenlens._files.npy import NpyReader

        return NpyReader(file, options)
    from eigenlens._files.delimited import open_text

    return open_text(file, options)


def _identified(path: object, options: Options, *, hold: bool) -> tuple[InputFile, str]:
    """The format is told by the content, since a suffix is often wrong and a pipe has none."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(say("files.not_a_path", type=type(path).__name__))
    file = InputFile(path, hold=hold)
    start = file.start(8)
    is_parquet = re.match(rb"PAR1[^\t\r\n -\xff]", start)  # a column may be called PAR1 too
    if file.gzipped and (is_parquet or start.startswith((*_WORKBOOKS, b"\x93NUMPY"))):
        file = file.unpacked()
    if start.startswith(_WORKBOOKS):
        return file, "workbook"
    if options.sheet is not None:
        raise InputError(say("files.no_sheets", file=file.name))
    if start.startswith(_ARCHIVES) or (start.startswith(b"BZh") and start.endswith(b"1AY&")):
        raise InputError(say("files.archive", file=file.name))
    return file, "parquet" if is_parquet else "npy" if start.startswith(b"\x93NUMPY") else "text"
