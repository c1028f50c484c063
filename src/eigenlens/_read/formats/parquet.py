"""Parquet files, with what pandas recorded about the frame that they were written from."""

import base64
import re
from collections.abc import Mapping
from importlib.util import find_spec
from itertools import islice

import polars as pl

from eigenlens._read.formats.pandas_metadata import pandas_metadata
from eigenlens._read.formats.typed_columns import TypedReader, allow_offset_zones, reporting
from eigenlens._read.input_file import InputFile
from eigenlens._read.read_options import ReadOptions


def open_parquet(file: InputFile, options: ReadOptions, keys: Mapping[str, str | None]) -> TypedReader:
    with reporting(file, "Parquet"):
        recorded = pl.read_parquet_metadata(file.source)
    if _has_offset_zone(recorded.get("ARROW:schema", "")):
        allow_offset_zones()
    # Polars 1.38 fails on the statistics of a column of lists that are all null.
    scan = pl.scan_parquet(file.source, glob=False, hive_partitioning=False, use_statistics=False)
    about = pandas_metadata(recorded.get("pandas"))
    if about.ordered and find_spec("pyarrow"):
        from pyarrow import Table, parquet  # type: ignore[import-untyped]

        # Every row group holds all the categories, so the first rows tell their order.
        with file.open() as stream:
            for first in islice(parquet.ParquetFile(stream).iter_batches(1, columns=list(about.ordered)), 1):
                about = about.with_orders(Table.from_batches([first]))
    return TypedReader(scan, file, "Parquet", options, about, keys)


def _has_offset_zone(arrow_schema: str) -> bool:
    try:
        return bool(re.search(rb"[+-]\d\d:\d\d\0", base64.b64decode(arrow_schema)))
    except ValueError:
        return False
