"""AnnData objects: ``X`` or a layer is the table, and ``obs`` is its metadata."""

from collections.abc import Callable
from typing import Any

from eigenlens._read.containers.stored import while_open
from eigenlens._read.containers.wrappers import LabelledReader
from eigenlens._read.formats.h5ad import annotated, check_layer, stored_matrix
from eigenlens._read.tabular import Reader


def anndata_reader(data: Any, layer: str | None, reader_for: Callable[[Any], Reader]) -> Reader:
    layers = [name for name in data.layers if name is not None]
    x = data.X if layer is None else data.layers[layer] if layer in layers else None
    check_layer(layer, layers, has_x=x is not None)
    inner = stored_matrix(while_open(x), None) if hasattr(x, "group") else reader_for(x)
    obs = data.obs.to_memory() if hasattr(data.obs, "to_memory") else data.obs
    return LabelledReader(inner, annotated(inner.schema, obs, data.var_names), data.obs_names)
