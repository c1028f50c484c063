"""SPSS and Stata files, held in memory. Missing values of every kind are gaps; coded answers stay numbers."""

import codecs
import io
import re
import struct
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import IO, Any

import numpy as np
import pandas as pd
import polars as pl
from numpy.typing import NDArray

from eigenlens._read.formats.typed_columns import TypedReader
from eigenlens._read.input_file import InputFile, damaged
from eigenlens._read.read_options import ReadOptions
from eigenlens._read.text.decoding import detect_encoding, other_encoding
from eigenlens._text import say
from eigenlens._text.errors import InputError

_SPSS_START, _STATA_START = "1582-10-14", "1960-01-01"
# For each pattern of display formats that marks a date or a time, what its numbers count and from when.
_TIME_FORMATS: dict[str, Callable[[NDArray[Any]], Any]] = {
    r"(?:[AEJS]?DATE|DATETIME|YMDHMS|MOYR|QYR|WKYR)[\d.]*": lambda n: _after(_SPSS_START, 1000 * n, "ms"),
    r"[DM]?TIME[\d.]*": lambda n: [str(timedelta(seconds=each)).zfill(8) for each in n],
    r"%-?t[cC].*": lambda n: _after(_STATA_START, n, "ms"),
    r"%-?t?d.*": lambda n: _after(_STATA_START, n, "D"),
    r"%-?tw.*": lambda n: _after(_STATA_START, n // 52, "Y") + (7 * (n % 52)).astype("m8[D]"),
    r"%-?tm.*": lambda n: _after(_STATA_START, n, "M"),
    r"%-?tq.*": lambda n: _after(_STATA_START, 3 * n, "M"),
    r"%-?th.*": lambda n: _after(_STATA_START, 6 * n, "M"),
    r"%-?ty.*": lambda n: _after(_STATA_START, n - 1960, "Y"),
    r"%-?t[bg].*|(?:WKDAY|MONTH)\d*": lambda n: n.astype(np.int64),
}
_UNICODE_STATA = re.compile(rb"<stata_dta><header><release>(?!117)")
_LATEST = 5e13
"""No real date counts so far, even in milliseconds, and NumPy can hold one that does."""


def open_spss(file: InputFile, options: ReadOptions) -> TypedReader:
    try:
        import pyreadstat
    except ImportError:
        raise InputError(say("files.needs_spss", file=file.name)) from None
    with file.open() as stream:
        try:
            # pyreadstat knows encodings only by iconv's names, so one that is given is applied afterwards.
            table, about = pyreadstat.read_sav(
                str(file.path), encoding=options.encoding and "LATIN1", disable_datetime_conversion=True
            )
            weight = _spss_weight(stream)
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, struct.error) as error:
            raise damaged(file, "SPSS", error) from error
    formats = [about.original_variable_types[name] or "" for name in about.column_names]
    reader = TypedReader(_in_polars(file, table, formats, options.encoding), file, "SPSS", options)
    numeric = [k for k, kind in enumerate(about.readstat_variable_types.values()) if kind != "string"]
    reader.schema = replace(reader.schema, weight=None if weight is None else numeric[weight])
    return reader


def _spss_weight(stream: IO[bytes]) -> int | None:
    """Which of the numeric variables weights the cases, from 0. The layout is that in PSPP's manual.

    The header counts the variables' records, of which a long text has several.
    """
    header = stream.read(176)
    order = "<" if header[64] else ">"
    kinds = []
    for _ in range(struct.unpack_from(order + "i", header, 76)[0]):
        record, kind, has_label, n_missing = struct.unpack(order + "4i16x", stream.read(32))
        if record != 2:
            return None
        label = struct.unpack(order + "i", stream.read(4))[0] if has_label else 0
        stream.read(-label // 4 * -4 + 8 * abs(n_missing))
        kinds.append(kind)
    return kinds[:-1].count(0) if kinds[-1:] == [0] else None


def open_stata(file: InputFile, options: ReadOptions) -> TypedReader:
    content = file.start(file.size)
    try:
        with warnings.catch_warnings(record=True, action="always", category=UnicodeWarning) as caught:
            table = pd.read_stata(io.BytesIO(content), convert_dates=False, convert_categoricals=False)
        formats = _stata_formats(content, table.shape[1])
    except (ValueError, struct.error, LookupError, TypeError, OverflowError, MemoryError) as error:
        raise damaged(file, "Stata", error) from error
    encoding = None
    # pandas takes no encoding. It reads text as Latin-1, which keeps the bytes, in the formats before 118
    # and, with a warning, wherever a later one is not UTF-8.
    if not _UNICODE_STATA.match(content) or any(each.category is UnicodeWarning for each in caught):
        texts = [*table, *pd.unique(table.select_dtypes(exclude="number").to_numpy().ravel())]
        encoding = options.encoding or detect_encoding("\t".join(texts).encode("latin-1", "ignore"))
    return TypedReader(_in_polars(file, table, formats, encoding), file, "Stata", options)


def _stata_formats(content: bytes, n_columns: int) -> list[str]:
    """The columns' display formats, which pandas does not give. They stand in fields of one width."""
    widths = (rb"(?:%%[-~\w].{%d}){%d}" % (width - 2, n_columns) for width in (57, 49, 12, 7))
    if not (fields := re.search(b"|".join(widths), content, re.DOTALL)):
        return [""] * n_columns
    cells = np.frombuffer(fields[0], f"S{len(fields[0]) // n_columns}")
    return [cell.partition(b"\0")[0].decode("latin-1") for cell in cells]


def _in_polars(file: InputFile, table: Any, formats: Sequence[str], encoding: str | None) -> pl.LazyFrame:
    """Column by column, because ``pl.from_pandas`` needs PyArrow. Given an ``encoding``, texts are bytes."""

    def decoded(text: str) -> str:
        if encoding is None or text.isascii() or max(text) > "\xff":
            return text
        try:
            # A field of fixed width may end inside a character, which this decoder leaves out.
            return codecs.getincrementaldecoder(encoding)().decode(raw := text.encode("latin-1"))
        except UnicodeError:
            message = say("files.undecodable_text", file=file.name, encoding=encoding)
            raise InputError(message, other_encoding(raw, encoding)) from None

    def converted(cells: "pd.Series[Any]", shown_as: str) -> pl.Series:
        if cells.dtype.kind not in "iuf":
            texts = zip(cells.astype(str), cells.isna(), strict=True)
            return pl.Series([None if gap else decoded(text) or None for text, gap in texts], dtype=pl.String)
        numbers = pl.Series(cells.to_numpy(), nan_to_null=True)
        for pattern, as_times in _TIME_FORMATS.items():
            if re.fullmatch(pattern, shown_as):
                times = as_times(np.nan_to_num(cells.to_numpy(float)).clip(-_LATEST, _LATEST))
                return pl.Series(_time_texts(np.asarray(times)), dtype=pl.String).set(numbers.is_null(), None)
        # SPSS stores every number as a float, which would turn the ID 1370 into 1370.0.
        is_whole = cells.dtype.kind == "f" and ((numbers % 1 == 0) & (numbers.abs() <= 2**53)).all()
        return numbers.cast(pl.Int64) if is_whole else numbers

    columns = zip(table.items(), formats, strict=True)
    return pl.LazyFrame({decoded(name): converted(cells, shown_as) for (name, cells), shown_as in columns})


def _after(start: str, counts: NDArray[Any], unit: str) -> NDArray[Any]:
    return np.asarray(np.array(start).astype(f"M8[{unit}]") + np.rint(counts).astype(f"m8[{unit}]"))


def _time_texts(times: NDArray[Any]) -> list[str]:
    """Dates with no finer a unit than any of them needs."""
    if times.dtype.kind == "M":
        exact = (coarse for unit in ("D", "s") if ((coarse := times.astype(f"M8[{unit}]")) == times).all())
        times = next(exact, times)
    return [text.replace("T", " ") for text in times.astype(str).tolist()]
