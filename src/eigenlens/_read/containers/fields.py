"""xarray's DataArray: the first dimension is the rows, and each point of the others is a variable."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import Any

import numpy as np

from eigenlens._engine.matrices import Floats
from eigenlens._read.containers.dask_tables import DaskReader
from eigenlens._read.containers.frames import require_distinct
from eigenlens._read.containers.packing import Packing
from eigenlens._read.containers.wrappers import LabelledReader, WrappingReader
from eigenlens._read.formats.stored import StoredReader
from eigenlens._read.tabular import Reader, Schema, array_schema
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._text.notes import Note

_SINGLE_ROUNDING = 1e-6
_GEOGRAPHIC = re.compile(r"(?i)(?:^|_|^[cxtu])(?:lat|lon|long|latitude|longitude)(?:$|_)")


def field_reader(field: Any) -> Reader:
    if field.ndim < 2:
        raise InputError(say("fit.dimensions", n=field.ndim, shape=str(field.shape)))
    if field.dtype.kind not in "biuf":
        raise InputError(say("fit.not_real", kind=str(field.dtype)))
    rows, *others = field.dims
    n, p = field.shape[0], math.prod(field.shape[1:])
    packing = Packing.of(field)
    schema = packing.unpacked_schema(array_schema(n, p, field.dtype))
    if len(others) > 1 or others[0] in field.indexes or _auxiliary(field, others):
        names, headings = require_distinct(_point_names(field, others)), _headings(field, others)
        schema = replace(schema, names=names, named=True, headings=headings, numbered=True)
        if not _auxiliary(field, others) and (bare := [each for each in others if each not in field.indexes]):
            schema = replace(schema, conventions={"grid": {str(each): field.sizes[each] for each in bare}})
    index = field.indexes.get(rows)

    def unpack(cells: Any) -> Any:
        cells = cells.data if hasattr(cells, "dims") else cells
        return packing.unpack(np.asarray(cells.todense() if hasattr(cells, "todense") else cells))

    if field.chunks is None:  # sliced, since xarray loads from a file only what is asked for
        return StoredReader(schema, partial(nullcontext, field.variable), index, unpack)
    cells = field.chunk(dict.fromkeys(others, -1)).data
    inner = DaskReader(
        cells.map_blocks(unpack, meta=np.empty((0,) * field.ndim, schema.types[0])).reshape(n, p)
    )
    schema = replace(schema, access="cluster")
    return WrappingReader(inner, schema) if index is None else LabelledReader(inner, schema, index)


def rows_first(field: Any, dimensions: Sequence[Any]) -> Any:
    """A new field for a model of these ``dimensions``: any other is the rows, and a single map is one row."""
    others = [dimension for dimension in field.dims if dimension not in dimensions]
    return field.transpose(*others, ...) if others else field.expand_dims("row")


def on_the_grid(field: Any, point: str, sizes: Mapping[str, int]) -> Any:
    """A new field for a model that has a variable named ``point``.

    ``sizes`` are those of the model's dimensions that had no coordinates. Points along them are known only
    by their positions, so the new field must be as long there, and its further coordinates are ignored.
    """
    for dimension, size in sizes.items():
        if (n := field.sizes.get(dimension, size)) != size:
            raise InputError(say("sources.grid_size", dimension=dimension, n=n, expected=size))
    is_by_dimensions = {term.partition("=")[0] for term in point.split(", ")} <= set(map(str, field.dims))
    return field.reset_coords(drop=True) if is_by_dimensions else field


def _headings(field: Any, dimensions: Sequence[Any]) -> Any:
    """The points' coordinates, as a pandas index. Only a dimension that has none gives a ``RangeIndex``."""
    import pandas as pd

    axes = [field.get_index(dimension) for dimension in dimensions]
    axes = [
        pd.Index(axis.to_numpy(), name=axis.name) if _is_range(axis) and axis.name in field.indexes else axis
        for axis in axes
    ]
    if len(axes) == 1:
        return axes[0]
    headings: Any = pd.MultiIndex.from_product(axes)
    return headings.set_levels(
        [axis if _is_range(axis) else level for axis, level in zip(axes, headings.levels, strict=True)]
    )


def _is_range(axis: Any) -> bool:
    return type(axis).__name__ == "RangeIndex"


def _auxiliary(field: Any, dimensions: Sequence[Any]) -> list[Any]:
    """The coordinates that place the points along dimensions without an index, as on a curved grid."""
    bare = set(dimensions) - set(field.indexes)
    names = [
        name
        for name, each in field.coords.items()
        if bare & set(each.dims) and set(each.dims) <= set(dimensions)
    ]
    return [name for name in names if _GEOGRAPHIC.search(str(name))] or names


def _point_names(field: Any, dimensions: Sequence[Any]) -> list[str]:
    """A name does not depend on the order of the dimensions, nor on that of the points along them."""
    import pandas as pd

    sizes = {dimension: field.sizes[dimension] for dimension in dimensions}

    def named(coordinates: Sequence[Any]) -> list[str]:
        terms = []
        for name in coordinates:
            values = field[name].variable.set_dims(sizes).to_numpy().ravel()
            codes, levels = pd.factorize(pd.Index(values), use_na_sentinel=False)
            terms.append(np.array([f"{name}={text}" for text in _written(levels)], object)[codes])
        return [", ".join(sorted(point)) for point in zip(*terms, strict=True)]

    if len(dimensions) == 1 and (axis := field.indexes.get(dimensions[0])) is not None:
        return _written(axis) if axis.nlevels == 1 else named(axis.names)
    if not (auxiliary := _auxiliary(field, dimensions)):
        return named(dimensions)
    covered = {each for name in auxiliary for each in field[name].dims} - set(field.indexes)
    names = named([*auxiliary, *(each for each in dimensions if each not in covered)])
    counts = Counter(names)
    if len(counts) == len(names):
        return names
    # Points that share their coordinates, as at a pole, are told apart by their positions.
    longer = named([*auxiliary, *dimensions])
    return [name if counts[name] == 1 else long for name, long in zip(names, longer, strict=True)]


def _written(axis: Any) -> list[str]:
    """Floats to the digits of single precision, since one grid is often stored in both precisions."""
    if axis.dtype.kind == "f":
        texts = [np.format_float_positional(np.float32(round(value, 10)) + 0, trim="-") for value in axis]
        if len(set(texts)) == axis.nunique(dropna=False):
            return texts
    return [str(value) for value in axis.tolist()]


def point_weights(
    weights: Any, schema: Schema, variables: Sequence[int]
) -> tuple[Sequence[int], Floats, list[Note]]:
    """The variables to which the DataArray ``weights`` gives any weight, with those. A pole has none."""
    values = _at_points(weights, schema, list(variables))
    # In single precision, the cosine of 90° comes out just below 0.
    is_zero = (values <= 0) & (values >= -_SINGLE_ROUNDING * np.fmax.reduce(values))
    if is_zero.all() or not is_zero.any():
        return variables, values, []
    names = tuple(schema.names[k] for k in compress(variables, is_zero))
    note = Note("layout", "info", say("sources.no_weight", columns=names), names)
    return list(compress(variables, ~is_zero)), values[~is_zero], [note]


def _at_points(weights: Any, schema: Schema, variables: list[int]) -> Floats:
    if strange := [str(dimension) for dimension in weights.dims if dimension not in schema.headings.names]:
        raise InputError(say("sources.weights_dimension", names=strange))
    values = Packing.of(weights).unpack(weights.to_numpy()).astype(float)
    if _auxiliary(weights, weights.dims):
        known = {name: k for k, name in enumerate(_point_names(weights, weights.dims))}
        coordinates = {term.partition("=")[0] for name in known for term in name.split(", ")}
        wanted = [
            ", ".join(term for term in schema.names[k].split(", ") if term.partition("=")[0] in coordinates)
            for k in variables
        ]
        if all(name in known for name in wanted):
            return np.asarray(values.ravel()[[known[name] for name in wanted]])
        if all(f"{name}=" in wanted[0] for name in _auxiliary(weights, weights.dims)):
            raise InputError(
                say("sources.weights_points", points=[name for name in wanted if name not in known])
            )
    places = tuple(_places(weights, dimension, schema.headings, variables) for dimension in weights.dims)
    return np.broadcast_to(values[places], len(variables))


def _places(weights: Any, dimension: Any, headings: Any, variables: list[int]) -> Any:
    """Where each variable stands along this dimension of ``weights``.

    As in xarray, that goes by position if either side has no index for the dimension.
    """
    codes, axis = headings.get_level_values(dimension).factorize()
    level = headings.levels[headings.names.index(dimension)] if hasattr(headings, "levels") else headings
    if dimension not in weights.indexes or _is_range(level):
        if (n := weights.sizes[dimension]) != len(axis):
            raise InputError(say("sources.weights_length", dimension=dimension, n=n, expected=len(axis)))
        return codes[variables]
    known = {text: k for k, text in enumerate(_written(weights.get_index(dimension)))}
    texts = _written(axis)
    if lacking := [texts[code] for code in np.unique(codes[variables]) if texts[code] not in known]:
        raise InputError(say("sources.weights_coordinate", dimension=dimension, values=lacking))
    return np.array([known.get(text, -1) for text in texts])[codes[variables]]
