"""The first stage: from the caller's data and the options for reading it, to a reader."""

import os
from pathlib import Path
from typing import Any

from eigenlens._options import FOR_ANY_TABLE, READING, Options, as_list
from eigenlens._read.containers.readers import is_anndata, is_paths, reader_for, with_paths_listed
from eigenlens._read.paths import expanded
from eigenlens._read.table import Table, read_table
from eigenlens._read.tabular import Reader


def opened(data: Any, options: Options) -> Reader:
    """A ``Table`` has been read with its options already, so they are not applied to it again."""
    if not (reading := options.given(READING)):
        return reader_for(data)
    data = with_paths_listed(data)
    if not isinstance(data, Table) and (is_paths(data) or reading.keys() - FOR_ANY_TABLE):
        return reader_for(read_table(data, **reading))
    reader = reader_for(data, options.layer)
    if options.layer not in (None, reader.schema.options.get("layer")) and not is_anndata(data):
        from eigenlens._read.formats.h5ad import no_layers

        raise no_layers(type(data).__name__)
    return reader


def has_layers(data: Any) -> bool:
    """Whether ``data`` is an AnnData or the path of one."""
    return is_anndata(data) or (is_paths(data) and Path(as_list(data)[0]).suffix.lower() == ".h5ad")


def files_behind(data: Any) -> tuple[str, ...]:
    """The absolute paths of the files and folders from which ``data``, of any kind, is read."""
    if type(data).__name__ in ("NoneType", "ndarray", "DataFrame"):
        return ()
    paths: Any
    match type(data).__module__.partition(".")[0]:
        case _ if is_paths(data):
            paths = as_list(data)
        case _ if isinstance(data, Table):
            paths = reader_for(data).schema.paths
        case "h5py" if data.id:
            paths = [data.file.filename]
        case "zarr":
            paths = [getattr(data.store, "root", None) or getattr(data.store, "path", None)]
        case "xarray":
            paths = [getattr(data, "encoding", {}).get("source")]
        case "anndata" | "numpy":  # a backed AnnData, or a memory map
            paths = [getattr(data, "filename", None)]
        case _:
            paths = []
    return tuple(str(expanded(p).absolute()) for p in paths if isinstance(p, str | os.PathLike) and p != "-")
