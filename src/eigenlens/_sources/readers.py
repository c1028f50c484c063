"""Picking the reader for whatever the caller passed. A library is imported only if its object came in."""

import os
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from eigenlens._errors import InputError
from eigenlens._files.table import Table, read_table
from eigenlens._sources.arrays import ArrayReader
from eigenlens._sources.cluster import DaskReader
from eigenlens._sources.frames import NarwhalsReader, PandasReader, distinct
from eigenlens._tabular import Reader
from eigenlens._text import say


def reader_for(data: Any) -> Reader:
    if isinstance(data, str | os.PathLike):
        data = [data]
    if isinstance(data, list | tuple) and data and all(isinstance(item, str | os.PathLike) for item in data):
        data = read_table(data)
    if isinstance(data, list | tuple) and data and isinstance(data[0], Table):
        raise InputError(say("fit.several_tables"))
    if isinstance(data, Table):
        return data._reader
    if _is_a(data, "pandas", "DataFrame"):
        return PandasReader(data)
    if _is_a(data, "dask.dataframe", "DataFrame"):
        return DaskReader(data)
    if _is_a(data, "dask.array", "Array"):
        if not (isinstance(data._meta, np.ndarray) or _is_scipy_sparse(data._meta)):
            raise InputError(say("fit.chunk_type", kind=type(data._meta).__name__))
        return DaskReader(_checked(data))
    if _is_scipy_sparse(data):
        return ArrayReader(_checked(data))
    if isinstance(data, Mapping):
        return _through_pandas(data if any(map(np.ndim, data.values())) else [data], named=True)
    if not isinstance(data, np.ndarray | list | tuple):
        import narwhals as nw

        distinct(list(getattr(data, "column_names", ())))  # Arrow allows what narwhals does not
        table = nw.from_native(data, pass_through=True)
        if isinstance(table, nw.DataFrame | nw.LazyFrame):
            return NarwhalsReader(table)
    return _array_reader(data)


def _is_a(data: object, module: str, kind: str) -> bool:
    return isinstance(data, getattr(sys.modules.get(module), kind, ()))


def _is_scipy_sparse(data: object) -> bool:
    return _is_a(data, "scipy.sparse", "sparray") or _is_a(data, "scipy.sparse", "spmatrix")


def _array_reader(data: Any) -> Reader:
    if isinstance(data, list | tuple) and data and isinstance(data[0], Mapping):
        return _through_pandas(data, named=True)
    if _is_a(data, "numpy.ma", "MaskedArray") and not data.dtype.names:
        return ArrayReader(_checked(data))
    try:
        x = np.asarray(data)
    except ValueError:
        raise _ragged(data) from None
    except (RuntimeError, TypeError) as error:  # arrays that are sparse or on a GPU refuse to convert
        raise InputError(say("fit.other_array", kind=type(data).__name__)) from error
    if x.dtype.names and x.ndim == 1:
        return _through_pandas(x, named=True)
    if x.ndim == 0:
        raise InputError(say("fit.not_a_table", kind=type(data).__name__))
    if x.ndim == 2 and x.dtype.kind in "OUS":
        return _through_pandas(np.asarray(data, dtype=object), named=False)
    return ArrayReader(_checked(x))


def _checked(x: Any) -> Any:
    if x.ndim != 2:
        raise InputError(say("fit.dimensions", n=x.ndim, shape=str(x.shape)))
    if x.dtype.kind not in "biuf":
        raise InputError(say("fit.not_real", kind=str(x.dtype)))
    return x


def _ragged(rows: Any) -> InputError:
    lengths = [len(row) if hasattr(row, "__len__") else 1 for row in rows]
    for row, length in enumerate(lengths):
        if length != lengths[0]:
            return InputError(say("fit.ragged", row=row, found=length, expected=lengths[0]))
    return InputError(say("fit.not_a_table", kind=type(rows).__name__))


def _through_pandas(data: Any, *, named: bool) -> Reader:
    import pandas as pd

    try:
        table = pd.DataFrame(data)
    except ValueError as error:
        raise InputError(say("fit.uneven_columns", reason=str(error))) from None
    return PandasReader(table, named=named)
