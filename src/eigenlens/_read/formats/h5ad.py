"""AnnData's .h5ad files. Only ``obs`` and the names are loaded; ``X`` is read a slice at a time."""

import io
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from typing import Any

from eigenlens._engine import memory
from eigenlens._read.containers.stored import StoredReader
from eigenlens._read.input_file import InputFile, damaged
from eigenlens._read.layout.identifiers import distinct
from eigenlens._read.tabular import Schema
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._text.notes import Note


def open_h5ad(file: InputFile) -> StoredReader:
    try:
        from anndata.io import read_elem
    except ImportError:
        raise InputError(say("sources.needs_anndata", file=file.name)) from None
    with _opened(file) as content:
        if not {"X", "obs", "var"} <= set(content):
            raise InputError(say("sources.other_hdf5", file=file.name, names=list(content)))
        obs, var = read_elem(content["obs"]), read_elem(content["var"])
    reader = stored_matrix(partial(_matrix, file), obs.index)
    reader.schema = replace(annotated(reader.schema, obs, var.index), origin=file.name)
    return reader


def stored_matrix(opened: Any, index: Any) -> StoredReader:
    """The reader of an ``X`` on disk, dense or sparse."""
    with opened() as x:
        (n, p), entries = x.shape, len(x.group["data"]) if hasattr(x, "group") else None
        schema = Schema([""] * p, [x.dtype] * p, n, entries=entries)
        if getattr(x, "format", None) == "csc":
            # Stored by column, any slice of rows would take a pass over all of it.
            memory.require(3.0 * (entries or 0), say("fit.table_of", n=n, p=p), say("sources.store_by_row"))
            opened = partial(nullcontext, x.to_memory().tocsr())
    return StoredReader(schema, opened, index)


def annotated(schema: Schema, obs: Any, var_names: Any) -> Schema:
    """The schema of an ``X``, with its names and metadata. Gene names may repeat."""
    given = [str(name) for name in var_names]
    if (len(obs), len(given)) != (schema.n_rows, len(schema.names)):
        raise InputError(say("sources.annotations_do_not_fit"))
    names = distinct(given)
    repeats = {new: old for new, old in zip(names, given, strict=True) if new != old}
    repeated = [name for name, count in Counter(given).items() if count > 1]
    notes = (Note("layout", "info", say("sources.repeats", names=repeated)),) if repeated else ()
    return replace(schema, names=names, named=True, repeats=repeats, notes=notes, row_metadata=obs)


@contextmanager
def _opened(file: InputFile) -> Iterator[Any]:
    import h5py

    source = io.BytesIO(file.source) if isinstance(file.source, bytes) else file.source
    with file.unchanged():
        try:
            with h5py.File(source, "r") as content:
                yield content
        except (InputError, MemoryError):
            raise
        except Exception as error:  # h5py and anndata raise many kinds, some of them private
            raise damaged(file, ".h5ad", error) from error


@contextmanager
def _matrix(file: InputFile) -> Iterator[Any]:
    from anndata.io import sparse_dataset

    with _opened(file) as content:
        x = content["X"]
        yield x if hasattr(x, "shape") else sparse_dataset(x)
