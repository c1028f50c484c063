"""Picking the reader for whatever the caller passed. A library is imported only if its object came in."""

import io
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np

from eigenlens._read.containers.arrays import ArrayReader
from eigenlens._read.containers.dask_tables import DaskReader
from eigenlens._read.containers.frames import PandasReader, require_distinct, with_lists_spread
from eigenlens._read.containers.iterators import IteratorReader
from eigenlens._read.containers.label_texts import are_labels
from eigenlens._read.containers.packing import Packing
from eigenlens._read.containers.wrappers import JoinedReader, LabelledReader
from eigenlens._read.formats.stored import StoredReader, while_open
from eigenlens._read.table import Table, read_table
from eigenlens._read.tabular import Reader, array_schema
from eigenlens._text import say
from eigenlens._text.errors import InputError


def reader_for(data: Any, layer: str | None = None) -> Reader:
    """``layer`` is that of an AnnData."""
    if type(data) is np.ndarray:
        return _array_reader(data)
    reader = _anndata_reader(data, layer) if is_anndata(data) else _bare_reader(data)
    if (metadata := reader.schema.row_metadata) is None:
        return reader
    schema = replace(reader.schema, row_metadata=None)
    return JoinedReader(reader, schema, PandasReader(metadata), range(metadata.shape[1]))


def is_anndata(data: object) -> bool:
    return _is_a(data, "anndata", "AnnData")


def is_paths(data: object) -> bool:
    """Whether ``data`` is a path or a list of paths."""
    items = data if isinstance(data, list | tuple) and data else [data]
    return all(isinstance(item, str | os.PathLike) for item in items)


def with_paths_listed(data: Any) -> Any:
    """An iterator of paths, as from ``Path.glob``, as a list. Any other data is as good as untouched."""
    if not _is_iterator(data):
        return data
    items = iter(data)
    first = list(islice(items, 1))
    return [*first, *items] if is_paths(first) else chain(first, items)


def _is_iterator(data: object) -> bool:
    is_plain = isinstance(data, Iterator) and not isinstance(data, io.IOBase)
    return is_plain or _is_a(data, "pyarrow", "RecordBatchReader")


def _anndata_reader(data: Any, layer: str | None) -> Reader:
    """``X`` or a layer is the table, and ``obs`` is its metadata."""
    from eigenlens._read.formats.h5ad import annotated, check_layer, stored_matrix

    layers = [name for name in data.layers if name is not None]
    x = data.X if layer is None else data.layers[layer] if layer in layers else None
    check_layer(layer, layers, has_x=x is not None)
    inner = stored_matrix(while_open(x), None) if hasattr(x, "group") else reader_for(x)
    obs = data.obs.to_memory() if hasattr(data.obs, "to_memory") else data.obs
    return LabelledReader(inner, annotated(inner.schema, obs, data.var_names), data.obs_names)


def _bare_reader(data: Any) -> Reader:
    if _is_a(data, "pandas", "DataFrame"):
        reader = PandasReader(data)
        lists = [k for k, held in reader.schema.non_numeric.items() if held == "lists"]
        return PandasReader(with_lists_spread(data, lists)) if lists else reader
    if is_paths(data := with_paths_listed(data)):
        data = read_table(data)
    if _is_iterator(data):
        return IteratorReader(iter(data), reader_for)
    if isinstance(data, list | tuple) and data and isinstance(data[0], Table):
        raise InputError(say("fit.several_tables"))
    if isinstance(data, Table):
        return data._reader  # noqa: SLF001
    if _is_scipy_sparse(data):
        return ArrayReader(_checked(data))
    if isinstance(data, np.ndarray | list | tuple):
        return _array_reader(data)
    return _other_reader(data)


def _other_reader(data: Any) -> Reader:
    """For the objects of libraries that eigenlens does not need."""
    if _is_a(data, "dask.dataframe", "DataFrame"):
        return DaskReader(data)
    if _is_a(data, "dask.array", "Array"):
        if not (isinstance(data._meta, np.ndarray) or _is_scipy_sparse(data._meta)):  # noqa: SLF001
            raise InputError(say("fit.chunk_type", kind=type(data._meta).__name__))  # noqa: SLF001
        return DaskReader(_checked(data))
    if _is_a(data, "xarray", "DataArray"):
        from eigenlens._read.containers.fields import field_reader

        return field_reader(data)
    if _is_a(data, "xarray", "Dataset"):
        raise InputError(say("sources.dataset", names=[str(name) for name in data.data_vars]))
    if _is_a(data, "h5py", "Dataset") or _is_a(data, "zarr", "Array"):
        with (opened := while_open(data))():
            if data.dtype.kind not in "OSTUV":  # records and text are left to pandas
                (n, p), packing = _checked(data).shape, Packing.of(data)
                schema = packing.unpacked_schema(array_schema(n, p, data.dtype))
                return StoredReader(schema, opened, unpack=packing.unpack)
    if isinstance(data, Mapping):
        if any(getattr(cells, "ndim", 1) > 1 for cells in data.values()):
            raise InputError(say("sources.group", kind=type(data).__name__, names=list(map(str, data))))
        return _through_pandas(data if any(map(np.ndim, data.values())) else [data], named=True)
    if _is_a(data, "pyarrow", "RecordBatch"):
        data = sys.modules["pyarrow"].Table.from_batches([data])
    import narwhals as nw

    require_distinct(list(getattr(data, "column_names", ())))  # Arrow allows what narwhals does not
    table = nw.from_native(data, pass_through=True)
    if not isinstance(table, nw.DataFrame | nw.LazyFrame):
        return _array_reader(data)
    from eigenlens._read.containers.typed_frames import PolarsReader

    return PolarsReader(table)


def _is_a(data: object, module: str, kind: str) -> bool:
    return isinstance(data, getattr(sys.modules.get(module), kind, ()))


def _is_scipy_sparse(data: object) -> bool:
    return _is_a(data, "scipy.sparse", "sparray") or _is_a(data, "scipy.sparse", "spmatrix")


def _is_masked(data: object) -> bool:
    return _is_a(data, "numpy.ma", "MaskedArray")


def _array_reader(data: Any) -> Reader:
    if isinstance(data, list | tuple) and data:
        if isinstance(data[0], Mapping) or (_is_a(data[0], "pandas", "Series") and are_labels(data[0].index)):
            return _through_pandas(data, named=True)
        if getattr(data[0], "ndim", 1) == 2:
            raise InputError(say("sources.list_of_tables", kind=type(data[0]).__name__))
        if "numpy.ma" in sys.modules and any(map(_is_masked, data)):
            try:
                data = np.ma.stack(data)
            except ValueError:
                raise _ragged(data) from None
    if _is_masked(data):
        if data.dtype.names and data.ndim == 1:
            return _through_pandas({name: data[name] for name in data.dtype.names}, named=True)
        return ArrayReader(_checked(data))
    if not hasattr(data, "__array__"):
        _refuse_deep(data)
    try:
        x = np.asanyarray(data)  # a netCDF variable converts to a masked array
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


def _refuse_deep(data: Any) -> None:
    """NumPy asks each item for its items, without end if an object's items are of its own kind."""
    nest: list[Any] = [data]
    with suppress(LookupError, TypeError, NotImplementedError):
        while len(nest) < 4 and hasattr(nest[-1], "__len__") and not isinstance(nest[-1], str | bytes):
            nest.append(nest[-1][0])
    unknown = [
        each for each in nest[:3] if not (isinstance(each, list | tuple) or hasattr(each, "__array__"))
    ]
    if len(nest) == 4 and unknown:
        raise InputError(say("fit.not_a_table", kind=type(unknown[0]).__name__))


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
    # Beside a gap, pandas makes floats of whole numbers, which would merge long codes.
    largest = table.select_dtypes("float64").abs().max()
    if not isinstance(data, np.ndarray) and (rounded := largest.index[largest >= 2**53].tolist()):
        table[rounded] = pd.DataFrame(data, dtype=object)[rounded]
    return PandasReader(table, named=named)
