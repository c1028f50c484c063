"""xarray's DataArray: the first dimension is the rows, and each point of the others is a variable."""

import math
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from itertools import compress, product
from typing import Any

import numpy as np

from eigenlens._engine.matrices import Floats
from eigenlens._read.containers.arrays import made_up_names
from eigenlens._read.containers.dask_tables import DaskReader
from eigenlens._read.containers.frames import distinct
from eigenlens._read.containers.stored import StoredReader
from eigenlens._read.containers.wrappers import LabelledReader, WrappingReader
from eigenlens._read.tabular import Reader, Schema
from eigenlens._rows.columns import Columns
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._text.notes import Note

_SINGLE_ROUNDING = 1e-6


def field_reader(field: Any) -> Reader:
    if field.ndim < 2:
        raise InputError(say("fit.dimensions", n=field.ndim, shape=str(field.shape)))
    if field.dtype.kind not in "biuf":
        raise InputError(say("fit.not_real", kind=str(field.dtype)))
    rows, *others = field.dims
    n, p = field.shape[0], math.prod(field.shape[1:])
    schema = Schema(made_up_names(p), [field.dtype] * p, n, named=False)
    if len(others) > 1 or others[0] in field.indexes:
        names, headings = _points([field.get_index(dimension) for dimension in others])
        schema = replace(schema, names=distinct(names), named=True, headings=headings, numbered=True)
    index = field.indexes.get(rows)
    if field.chunks is None:  # sliced, since xarray loads from a file only what is asked for
        return StoredReader(schema, partial(nullcontext, field.variable), index)
    inner = DaskReader(field.chunk(dict.fromkeys(others, -1)).data.reshape(n, p))
    schema = replace(schema, access="cluster")
    return WrappingReader(inner, schema) if index is None else LabelledReader(inner, schema, index)


def rows_first(field: Any, dimensions: Sequence[Any]) -> Any:
    """A new field for a model of these ``dimensions``: any other is the rows, and a single map is one row."""
    others = [dimension for dimension in field.dims if dimension not in dimensions]
    return field.transpose(*others, ...) if others else field.expand_dims("row")


def _points(axes: list[Any]) -> tuple[list[str], Any]:
    """The name of each point, and its coordinates. A name does not depend on the order of the dimensions."""
    import pandas as pd

    if len(axes) == 1 and axes[0].nlevels == 1:
        return _written(axes[0]), axes[0]
    if len(axes) == 1:  # dimensions that were stacked already
        headings = axes[0]
        levels = [
            np.array([f"{level.name}={text}" for text in _written(level)], object)[codes]
            for level, codes in zip(headings.levels, headings.codes, strict=True)
        ]
        points: Any = zip(*levels, strict=True)
    else:
        headings = pd.MultiIndex.from_product(axes)
        points = product(*([f"{axis.name}={text}" for text in _written(axis)] for axis in axes))
    return [", ".join(sorted(point)) for point in points], headings


def _written(axis: Any) -> list[str]:
    """Floats to the digits of single precision, since one grid is often stored in both precisions."""
    if axis.dtype.kind == "f":
        texts = [np.format_float_positional(np.float32(round(value, 10)) + 0, trim="-") for value in axis]
        if len(set(texts)) == len(set(axis)):
            return texts
    return [str(value) for value in axis.tolist()]


def weighted_points(weights: Any, schema: Schema, columns: Columns) -> tuple[Columns, Floats, list[Note]]:
    """The variables to which the DataArray ``weights`` gives any weight, with those. A pole has none."""
    values = _at_points(weights, schema.headings[list(columns.variables)])
    # In single precision, the cosine of 90° comes out just below 0.
    is_zero = (values <= 0) & (values >= -_SINGLE_ROUNDING * np.fmax.reduce(values))
    if is_zero.all() or not is_zero.any():
        return columns, values, []
    names = tuple(schema.names[k] for k in compress(columns.variables, is_zero))
    note = Note("layout", "info", say("sources.no_weight", columns=names), names)
    return replace(columns, variables=list(compress(columns.variables, ~is_zero))), values[~is_zero], [note]


def _at_points(weights: Any, headings: Any) -> Floats:
    if strange := [str(dimension) for dimension in weights.dims if dimension not in headings.names]:
        raise InputError(say("sources.weights_dimension", names=strange))
    places = []
    for dimension in weights.dims:
        known = {text: k for k, text in enumerate(_written(weights.get_index(dimension)))}
        codes, wanted = headings.get_level_values(dimension).factorize()
        texts = _written(wanted)
        if lacking := [text for text in texts if text not in known]:
            raise InputError(say("sources.weights_coordinate", dimension=dimension, values=lacking))
        places.append(np.array([known[text] for text in texts])[codes])
    return np.broadcast_to(np.asarray(weights, float)[tuple(places)], len(headings))
