"""New tables, read as a model's own table was."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from numbers import Real
from typing import Any

import numpy as np

from eigenlens._fit.fit import Fit
from eigenlens._options import as_list
from eigenlens._read.containers.fields import on_the_grid, rows_first
from eigenlens._read.containers.opening import has_layers
from eigenlens._read.containers.readers import is_anndata, is_paths, reader_for, with_paths_listed
from eigenlens._read.table import Table, read_table
from eigenlens._read.tabular import Reader
from eigenlens._roles.new_rows import conformed
from eigenlens._rows.matching import matched_source
from eigenlens._text.errors import InputError

_FOR_THE_READER = ("na_values", "below_limit", "layer", "transpose")
"""The stored options that a file needs as it is opened. ``conformed`` sees to the others."""


def reader_as_fitted(fit: Fit, data: Any) -> Reader:
    """``data`` is anything that ``transform`` takes."""
    stored = fit.reading.options
    if hasattr(data, "dims") and not hasattr(data, "data_vars"):  # a DataArray
        data = rows_first(data, fit.naming.headings.names) if fit.naming.by_coordinates else data
        point = (fit.recipe.inputs or fit.naming.variables)[0]
        data = on_the_grid(data, str(point), fit.reading.conventions.get("grid", {}))
    if stored and is_paths(data := with_paths_listed(data)):
        data = table_as_fitted(fit, as_list(data))
    elif stored and isinstance(data, Table):
        schema = reader_for(data).schema
        needed = _opening(fit, schema.options)
        lacking = {name for name, value in needed.items() if value is not schema.options.get(name)}
        is_as_fitted = not lacking or (lacking == {"transpose"} and _has_variables(fit, data))
        if not is_as_fitted and "-" not in schema.paths:
            data = table_as_fitted(fit, schema.paths, **schema.options)
    return _conformed(fit, reader_for(as_table(data), stored.get("layer") if is_anndata(data) else None))


def table_as_fitted(fit: Fit, paths: Sequence[Any], **given: Any) -> Table:
    """These files, opened with the model's reading options and those that are ``given``.

    A model whose table was turned also takes files that have its variables across the top already.
    """
    options = _opening(fit, given)
    if "layer" not in given and not has_layers(list(paths)):
        options.pop("layer", None)
    if "transpose" in given or not options.get("transpose") or "-" in paths:
        return read_table(paths, **options)
    for transpose in True, False:
        with suppress(InputError):
            if _has_variables(fit, table := read_table(paths, **{**options, "transpose": transpose})):
                return table
    return read_table(paths, **options)  # the caller will name what it lacks


def _opening(fit: Fit, given: Mapping[str, Any]) -> dict[str, Any]:
    """An option that is given replaces the model's, except that marks for gaps are added to the model's."""
    stored = {name: value for name, value in fit.reading.options.items() if name in _FOR_THE_READER}
    marks = as_list(given.get("na_values"))
    more = [mark for mark in as_list(stored.pop("na_values", None)) if mark not in marks]
    return {**stored, **given} | ({"na_values": marks + more} if more else {})


def _has_variables(fit: Fit, table: Table) -> bool:
    with suppress(InputError):
        return bool(matched_source(_conformed(fit, reader_for(table)), fit.naming, fit.recipe))
    return False


def _conformed(fit: Fit, reader: Reader) -> Reader:
    conventions, marks = fit.reading.conventions, fit.reading.options.get("na_values")
    if not (conventions or marks or reader.schema.origin or reader.schema.index):
        return reader
    inputs = fit.recipe.inputs if fit.recipe else fit.naming.variables
    conventions = {"units": {}, **conventions}
    if not reader.schema.paths and (numbers := _numbers_among(as_list(marks))):
        # No reader has turned these marks into gaps in a table that is in memory.
        codes = conventions.get("gap_codes", {})
        conventions["gap_codes"] = {name: [*codes.get(name, ()), *numbers] for name in map(str, inputs)}
    return conformed(reader, conventions, inputs)


def _numbers_among(marks: Sequence[Any]) -> list[float]:
    numbers = []
    for mark in marks:
        with suppress(ValueError):
            numbers.append(float(mark))
    return numbers


def as_table(data: Any) -> Any:
    """One row, given as a vector, becomes a table of one row."""
    if getattr(data, "ndim", None) == 1 and hasattr(data, "iloc"):
        return data.to_frame().T.infer_objects()
    if isinstance(data, np.ndarray) and data.ndim == 1 and not data.dtype.names:
        return data[None]
    is_row = isinstance(data, list | tuple) and data and isinstance(data[0], Real | None)
    return [[np.nan if cell is None else cell for cell in data]] if is_row else data
