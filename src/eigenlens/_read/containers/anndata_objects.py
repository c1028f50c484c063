"""AnnData objects: ``X`` is the table, with ``var_names``, ``obs_names``, and ``obs`` as its metadata."""

from collections.abc import Callable
from typing import Any

from eigenlens._read.containers.stored import while_open
from eigenlens._read.containers.wrappers import LabelledReader
from eigenlens._read.formats.h5ad import annotated, stored_matrix
from eigenlens._read.tabular import Reader
from eigenlens._text import say
from eigenlens._text.errors import InputError


def anndata_reader(data: Any, reader_for: Callable[[Any], Reader]) -> Reader:
    x = data.X
    if x is None:
        raise InputError(say("sources.no_x", layers=list(data.layers)))
    inner = stored_matrix(while_open(x), None) if hasattr(x, "group") else reader_for(x)
    obs = data.obs.to_memory() if hasattr(data.obs, "to_memory") else data.obs
    return LabelledReader(inner, annotated(inner.schema, obs, data.var_names), data.obs_names)
