"""``read_table``: a file as people save it, opened as a table."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from eigenlens._engine.matrices import Floats, dense
from eigenlens._read.batching import FileReader, joined
from eigenlens._read.layout.identifiers import is_id_name
from eigenlens._read.opening_files import first_table, identified, open_all, open_one
from eigenlens._read.paths import real_path
from eigenlens._read.read_options import ReadOptions, checked, unused
from eigenlens._read.tabular import Reader, Schema
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._text.notes import Note

if TYPE_CHECKING:
    import pandas as pd

_LEADING, _ROWS_JUDGED = 20, 2000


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
        codes = _codes(self._reader)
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


def _codes(reader: Reader) -> set[int]:
    """The columns of numbers whose spelling matters: an index, an ID, or one with cells such as 007."""
    schema = reader.schema
    whole = [k for k, kind in enumerate(schema.types[:_LEADING]) if kind is not None and kind.kind == "i"]
    codes = {*schema.index, *(k for k in whole if is_id_name(schema.names[k]))}
    for k, cells in zip(whole, reader.ends((), whole, _ROWS_JUDGED).texts, strict=True):
        if any(re.fullmatch(r"0\d+|\d{17,}", str(cell)) for cell in cells):
            codes.add(k)
    if whole[:1] == [0] and 0 not in codes:
        try:
            reader.ends([0], (), _ROWS_JUDGED)
        except InputError:  # the rows' numbers end with a word such as Total
            codes.add(0)
    return codes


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
    options = checked(
        sheet=sheet, encoding=encoding, separator=separator, decimal=decimal, header=header,
        na_values=na_values, transpose=transpose, below_limit=below_limit, layer=layer,
    )  # fmt: skip
    paths: list[Any] = list(path) if isinstance(path, list | tuple) else [path]
    reader = open_all(paths, replace(options, words_expected=answers is not None))
    if options.below_limit is not None:
        from eigenlens._read.text.limits import limits_note

        notes = (*reader.schema.notes, *limits_note(reader, options.below_limit))
        reader.schema = replace(reader.schema, notes=notes)
    given = {name: value for name, value in asdict(options).items() if value != getattr(ReadOptions, name)}
    if options.na_values:
        given["na_values"] = list(options.na_values)
    reader.schema = replace(_read_from(reader.schema, paths), options=given)
    if long is None and answers is None:
        return Table(reader)
    from eigenlens._read.reshaping import reshaped

    return Table(reshaped(reader, long=long, answers=answers))


def read_metadata(path: str | os.PathLike[str]) -> Reader:
    """A file that describes the rows of another. Its first table is taken, whatever that holds."""
    from eigenlens._read.layout.held_table import held_reader

    options = ReadOptions(words_expected=True)
    file, kind = identified(path, options)
    reader: FileReader
    try:
        if kind in ("text", "workbook"):
            reader = first_table(file, kind, options, lambda table: held_reader(table, options, file.name))
        else:
            reader = open_one(file, kind, options, {})
    except InputError as error:
        error.remedies = ()  # the options that they change are those of the other file
        raise
    reader.schema = _read_from(reader.schema, [path])
    return reader


def read_matrix(path: str | os.PathLike[str], **given: Any) -> tuple[list[str] | None, Floats]:
    """The variables' names, if the file has any, and the square of numbers, with NaN for a blank.

    ``given`` are arguments of ``read_table``.
    """
    from eigenlens._read.formats.matrix_file import matrix_in_cells, matrix_in_columns

    for name in given.keys() & {"long", "answers"}:
        raise unused(name, os.fspath(path))
    file, kind = identified(path, options := checked(**given))
    if kind in ("text", "workbook"):
        return first_table(file, kind, options, lambda table: matrix_in_cells(table, options))
    return matrix_in_columns(open_one(file, kind, options, {}))


def sheet_names(path: str | os.PathLike[str]) -> list[str]:
    """A workbook's visible sheets. Other files have none."""
    file, kind = identified(path, ReadOptions())
    if kind != "workbook":
        return []
    from eigenlens._read.formats.workbook import Workbook

    return Workbook(file).visible_names()


def _read_from(schema: Schema, paths: Sequence[Any]) -> Schema:
    places = (path if path == "-" else str(real_path(path)) for path in paths)
    return replace(schema, paths=tuple(map(os.fspath, paths)), places=tuple(places))
