"""AnnData's .h5ad files. Only ``obs`` and the names are loaded; the table is read a slice at a time."""

import io
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np

from eigenlens._engine import memory
from eigenlens._engine.matrices import canonical
from eigenlens._read.formats.stored import StoredReader
from eigenlens._read.input_file import InputFile, damaged
from eigenlens._read.layout.identifiers import distinct
from eigenlens._read.tabular import Schema, array_schema
from eigenlens._text import say
from eigenlens._text.arguments import without
from eigenlens._text.errors import InputError
from eigenlens._text.notes import Note
from eigenlens._text.remedies import remedy


def open_h5ad(file: InputFile, layer: str | None = None) -> StoredReader:
    if find_spec("anndata") is None:
        raise InputError(say("sources.needs_anndata", file=file.name))
    with _opened(file) as content:
        if not {"obs", "var"} <= set(content):
            raise InputError(say("sources.other_hdf5", file=file.name, names=list(content)))
        has_x = "X" in content and content["X"].attrs.get("encoding-type") != "null"
        check_layer(layer, list(content.get("layers", ())), has_x=has_x)
        obs, var = _annotations(content, "obs"), _annotations(content, "var")
    reader = stored_matrix(partial(_matrix, file, "X" if layer is None else f"layers/{layer}"), obs.index)
    reader.schema = replace(annotated(reader.schema, obs, var.index), origin=file.name)
    return reader


def check_layer(layer: object, layers: Sequence[str], *, has_x: bool) -> None:
    """Refuse a layer that is not there, and offer those that are. ``None`` stands for ``X``."""
    if has_x if layer is None else layer in layers:
        return
    there = say("sources.layers", layers=layers) if layers else say("sources.has_no_layers")
    message = (
        say("sources.no_x", there=there)
        if layer is None
        else say("sources.no_such_layer", layer=str(layer), there=there)
    )
    offers = [remedy(say("sources.use_layer", layer=name), layer=name) for name in layers]
    raise InputError(message, offers or [without("layer")] * has_x)


def no_layers(what: str) -> InputError:
    """The refusal of ``layer`` for a file or an object of another kind."""
    return InputError(say("sources.layer_unused", what=what), [without("layer")])


def _annotations(content: Any, name: str) -> Any:
    """``obs`` or ``var`` as a pandas frame."""
    import pandas as pd
    from anndata.io import read_elem

    if not hasattr(content[name], "dtype"):
        return read_elem(content[name])
    # Before anndata 0.7 these were records, with the index first and the categories' names in ``uns``.
    records, columns = content[name][()], {}
    for field in (field for field in records.dtype.names if records[field].ndim == 1):
        columns[field] = _decoded(records[field])
        if (categories := content.get(f"uns/{field}_categories")) is not None:
            columns[field] = pd.Categorical.from_codes(records[field], _decoded(np.ravel(categories[()])))
    return pd.DataFrame(columns).set_index(records.dtype.names[0])


def _decoded(cells: Any) -> Any:
    return np.char.decode(cells.astype(bytes), "utf-8") if cells.dtype.kind in "SO" else cells


def stored_matrix(opened: Any, index: Any) -> StoredReader:
    """The reader of an ``X`` on disk, dense or sparse."""
    with opened() as x:
        (n, p), entries = x.shape, x.group["data"].shape[0] if hasattr(x, "group") else None
        schema = array_schema(n, p, x.dtype, entries=entries)
        if getattr(x, "format", None) == "csc":
            # Stored by column, any slice of rows would take a pass over all of it.
            memory.require(3.0 * (entries or 0), say("fit.table_of", n=n, p=p), say("sources.store_by_row"))
            opened = partial(nullcontext, canonical(x.to_memory()))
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
    return replace(
        schema, names=names, named=True, repeats=repeats, notes=notes, row_metadata=obs, is_array=True
    )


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
def _matrix(file: InputFile, key: str) -> Iterator[Any]:
    from anndata.io import sparse_dataset

    with _opened(file) as content:
        x = content[key]
        yield x if hasattr(x, "shape") else sparse_dataset(x)
