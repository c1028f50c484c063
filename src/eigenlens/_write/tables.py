"""Tables out: CSV, Parquet, .npy or a workbook, written chunk by chunk and in place only when whole."""

import codecs
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from eigenlens._read.forking import before_polars
from eigenlens._text import printable, say
from eigenlens._text.errors import InputError
from eigenlens._write.atomic import replacing
from eigenlens._write.guard import TABLE, WORKBOOK, checked_output

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

    from eigenlens._write.front_sheet import Front

Chunk = Mapping[str, NDArray[Any]]

# What a spreadsheet would run, also after leading spaces. A plain negative number is left as it is.
_FORMULA = r"^(?:\s*[=+\-@＝＋－＠]|[\t\r])"
_PLAIN_NUMBER = r"^-[0-9.,]*[0-9](?:[eE][-+]?[0-9]+|%)?$"
_CONTROL = r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]"


def write_rows(path: str | os.PathLike[str] | None, chunks: Iterable[Chunk], inputs: Iterable[str]) -> None:
    """Write the chunks in the format of the path's suffix, or as CSV to standard output."""
    if path is None:
        for index, frame in enumerate(_frames(chunks)):
            sys.stdout.write(
                _for_csv(frame, terminal=sys.stdout.isatty()).write_csv(include_header=not index)
            )
        return
    checked_output(path, TABLE, inputs)
    suffix = Path(path).suffix.lower()
    if suffix == ".xlsx":
        write_workbook(path, {Path(path).stem: chunks}, inputs)
        return
    with replacing(path) as draft:
        if suffix == ".npy":
            _write_npy(draft, chunks, os.fspath(path))
        else:
            (_write_csv if suffix == ".csv" else _write_parquet)(draft, _frames(chunks))


def write_workbook(
    path: str | os.PathLike[str],
    sheets: "Mapping[str, pd.DataFrame | Iterable[Chunk]]",
    inputs: Iterable[str],
    front: "Front | None" = None,
) -> None:
    """One formatted sheet per table. A DataFrame's index becomes the leading columns."""
    from eigenlens._write.sheets import write_sheets

    with replacing(checked_output(path, WORKBOOK, inputs)) as draft:
        write_sheets(draft, sheets, os.fspath(path), front)


def _frames(chunks: Iterable[Chunk]) -> "Iterator[pl.DataFrame]":
    import polars as pl

    before_polars()
    for chunk in chunks:
        yield pl.DataFrame({str(name): _series(np.asanyarray(values)) for name, values in chunk.items()})


def _series(values: NDArray[Any]) -> "pl.Series":
    import polars as pl

    if isinstance(values, np.ma.MaskedArray):
        return pl.Series(values.data).scatter(np.flatnonzero(np.ma.getmaskarray(values)), None)
    if values.ndim == 2:
        return pl.Series(values).arr.to_list()
    if values.dtype.kind in "biuf":
        return pl.Series(values, nan_to_null=True)
    return pl.Series(_as_texts(values), dtype=pl.String)


def is_blank(cell: object) -> bool:
    """Whether a cell that is no text is None, NaN, NaT or pandas' NA."""
    return cell is None or str(cell) in ("nan", "NaT", "<NA>")


def _as_texts(values: NDArray[Any]) -> list[str | None]:
    cells = values.tolist() if values.dtype.kind in "OU" else values
    return [cell if type(cell) is str else None if is_blank(cell) else str(cell) for cell in cells]


def _for_csv(frame: "pl.DataFrame", *, terminal: bool = False) -> "pl.DataFrame":
    import polars as pl

    def guarded(texts: pl.Series) -> pl.Series:
        if terminal and texts.str.contains(_CONTROL).any():
            texts = pl.Series([text and printable(text) for text in texts])
        is_formula = texts.str.contains(_FORMULA) & ~texts.str.contains(_PLAIN_NUMBER)
        return ("'" + texts).zip_with(is_formula.fill_null(value=False), texts)

    names = guarded(pl.Series(frame.columns, dtype=pl.String))
    columns = (
        guarded(column.alias("cells")) if column.dtype == pl.String else column
        for column in frame.get_columns()
    )
    return pl.DataFrame(dict(zip(names, columns, strict=True)))


def _write_csv(draft: Path, frames: "Iterable[pl.DataFrame]") -> None:
    with draft.open("wb") as stream:
        stream.write(codecs.BOM_UTF8)  # without it, Excel reads the file in the system's code page
        stream.flush()
        for index, frame in enumerate(frames):
            _for_csv(frame).write_csv(stream, include_header=not index)


def _write_npy(draft: Path, chunks: Iterable[Chunk], shown: str) -> None:
    """Without the first column, which holds the row labels."""
    n_rows, width, dtype = 0, 0, "<f8"

    def write_header() -> None:
        # NumPy pads the header so that its length is the same for any number of rows.
        header = {"descr": dtype, "fortran_order": False, "shape": (n_rows, width)}
        stream.seek(0)
        np.lib.format.write_array_header_1_0(stream, header)

    with draft.open("wb") as stream:
        for index, chunk in enumerate(chunks):
            columns = {name: _unmasked(values) for name, values in list(chunk.items())[1:]}
            if texts := [name for name, values in columns.items() if values.dtype.kind not in "biuf"]:
                raise InputError(say("write.text_in_npy", path=shown, columns=texts))
            if not index:
                is_single = all(values.dtype == np.float32 for values in columns.values())
                width, dtype = len(columns), "<f4" if is_single else dtype
                write_header()
            block = np.stack(list(columns.values()), axis=1, dtype=dtype)
            stream.write(block.tobytes())
            n_rows += len(block)
        write_header()


def _unmasked(values: NDArray[Any]) -> NDArray[Any]:
    """A masked cell becomes NaN."""
    if isinstance(values, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(values), np.nan, values.data).astype(np.float32)
    return np.asarray(values)


def _write_parquet(draft: Path, frames: "Iterator[pl.DataFrame]") -> None:
    """Polars cannot append to a Parquet file, so the chunks wait in a folder and are streamed from there."""
    import tempfile

    import polars as pl

    first = next(frames, pl.DataFrame())
    with tempfile.TemporaryDirectory(prefix=".eigenlens-", dir=draft.parent) as folder:
        parts = []
        for index, frame in enumerate(chain([first], frames)):
            parts.append(Path(folder, str(index)))
            frame.write_ipc(parts[-1])
        pl.scan_ipc(parts, glob=False).sink_parquet(
            draft, row_group_size=max(1000, 2_000_000 // max(1, first.width))
        )
