"""SPSS and Stata files, held in memory. Missing values of every kind are gaps; coded answers stay numbers."""

import struct
from typing import Any

import pandas as pd
import polars as pl

from eigenlens._read.formats.typed_columns import TypedReader
from eigenlens._read.input_file import InputFile, damaged
from eigenlens._read.read_options import Reading
from eigenlens._text import say
from eigenlens._text.errors import InputError


def open_spss(file: InputFile, options: Reading) -> TypedReader:
    try:
        import pyreadstat
    except ImportError:
        raise InputError(say("files.needs_spss", file=file.name)) from None
    with file.unchanged():
        try:
            table: Any = pyreadstat.read_sav(str(file.path), encoding=options.encoding)[0]
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
            raise damaged(file, "SPSS", error) from error
    return TypedReader(file, "SPSS", _in_polars(table), options)


def open_stata(file: InputFile, options: Reading) -> TypedReader:
    with file.open() as stream:
        try:
            table = pd.read_stata(stream, convert_categoricals=False)
        except (ValueError, struct.error, LookupError, TypeError, OverflowError, MemoryError) as error:
            raise damaged(file, "Stata", error) from error
    return TypedReader(file, "Stata", _in_polars(table), options)


def _in_polars(table: pd.DataFrame) -> pl.LazyFrame:
    """Column by column, because ``pl.from_pandas`` needs PyArrow."""

    def converted(cells: "pd.Series[Any]") -> pl.Series:
        if cells.dtype.kind in "iuf":
            numbers = pl.Series(cells.to_numpy(), nan_to_null=True)
            # SPSS stores every number as a float, which would turn the ID 1370 into 1370.0.
            is_whole = cells.dtype.kind == "f" and ((numbers % 1 == 0) & (numbers.abs() <= 2**53)).all()
            return numbers.cast(pl.Int64) if is_whole else numbers
        texts = zip(cells.astype(str), cells.isna(), strict=True)
        return pl.Series([None if is_gap else text or None for text, is_gap in texts], dtype=pl.String)

    return pl.LazyFrame({str(name): converted(cells) for name, cells in table.items()})
