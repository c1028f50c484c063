"""From the options to a table and its analysis."""

from collections.abc import Sequence
from typing import Any

import click

from eigenlens._analysis import Analysis
from eigenlens._arguments import option_name
from eigenlens._cli.interrupts import stopping_at_once
from eigenlens._cli.lists import Lookup, columns_among, split_marks, split_names, split_weights
from eigenlens._cli.options import FITTING, PREPARING, READING, SELECTING, Given, values_of
from eigenlens._errors import InputError
from eigenlens._files.table import Table, read_table
from eigenlens._fit import Fit
from eigenlens._pca import pca
from eigenlens._sources.chunks import Selection
from eigenlens._sources.columns import Columns, Finder
from eigenlens._sources.metadata import described
from eigenlens._sources.readers import reader_for
from eigenlens._sources.row_labels import find_rows
from eigenlens._sources.source import Source
from eigenlens._tabular import Reader
from eigenlens._text import say

_LISTS_OF_COLUMNS = ("columns", "exclude", "supplementary", "categorical", "names", "log", "log1p")
_LISTS_OF_ROWS = ("exclude_rows", "supplementary_rows")
_FOR_A_MATRIX = ("n_components", "variance", "scale", "n_rows")


def inputs_of(given: Given) -> list[str]:
    """Every path that the command reads."""
    paths = [given.get("model"), *given.get("files", ()), *given.get("parts", ()), given.get("metadata")]
    return [path for path in paths if path is not None]


def read(files: Sequence[str], given: Given) -> Table:
    return read_table(files, **_reading(given))


def fit_files(given: Given) -> Analysis:
    arguments = values_of([*FITTING, *PREPARING, *SELECTING], given)
    if "n_components" in arguments:
        arguments["n_components"] = _count(arguments["n_components"])
    if arguments.pop("matrix", False):
        return _fit_matrix(given["files"], _reading(given), arguments)
    if "n_rows" in arguments:
        raise click.UsageError(say("cli.usage.needs", option="--n-rows", other="--matrix"))
    if arguments.pop("pareto", False):
        if "scale" in arguments:
            raise click.UsageError(say("cli.usage.either", first="--scale", second="--pareto"))
        arguments["scale"] = "pareto"
    table = read(given["files"], given)
    reader, lookup = reader_for(table), columns_among(table.columns)
    for name in arguments.keys() & _LISTS_OF_COLUMNS:
        arguments[name] = split_names(arguments[name], lookup)
    for name in arguments.keys() & _LISTS_OF_ROWS:
        arguments[name] = split_names(arguments[name], _rows_of(reader, arguments))
    if "column_weights" in arguments:
        arguments["column_weights"] = split_weights(arguments["column_weights"])
    with stopping_at_once(reader.schema.n_rows, len(table.columns)):
        return pca(table, **arguments)


def merge_files(given: Given) -> Analysis:
    """A part whose name ends in .json is a model, and any other is a table of new rows."""
    from eigenlens._merge import merge
    from eigenlens._model import fit_of, load

    first = load(given["model"])
    others = [
        load(path) if path.lower().endswith(".json") else read([path], given) for path in given["parts"]
    ]
    count: Any = given["n_components"] and _count(given["n_components"])
    unwanted = rows_to_exclude(fit_of(first), [part for part in others if isinstance(part, Table)], given)
    return merge(first, *others, n_components=count, exclude_rows=unwanted or None)


def rows_to_exclude(fit: Fit, tables: Sequence[Table], given: Given) -> list[str]:
    """The labels in ``--exclude-rows``, for tables of new rows."""

    def lookup(candidates: list[str]) -> set[str]:
        found: set[str] = set()
        for reader in map(reader_for, tables):
            own = fit.naming.label_column if fit.naming.label_column in reader.schema.names else None
            found.update(_rows_of(reader, {**given, "labels": given.get("labels") or own})(candidates))
        return found

    return split_names(given["exclude_rows"], lookup) or []


def _fit_matrix(files: Sequence[str], reading: dict[str, Any], arguments: dict[str, Any]) -> Analysis:
    from eigenlens._from_matrix import fit_matrix

    if len(files) > 1:
        raise InputError(say("cli.one_matrix"))
    if others := [option_name(name) for name in arguments if name not in _FOR_A_MATRIX]:
        raise InputError(say("cli.not_for_a_matrix", options=others))
    return Analysis(fit_matrix(files[0], reading, **arguments))


def _reading(given: Given) -> dict[str, Any]:
    options = values_of(READING, given)
    if "na_values" in options:
        options["na_values"] = split_marks(options["na_values"], given["decimal"])
    return options


def _count(text: str) -> float | str:
    """A number that is not whole is passed on, since ``pca`` knows what was probably meant."""
    if text == "auto":
        return text
    try:
        number = float(text)
    except ValueError:
        raise click.UsageError(say("cli.usage.count", value=text)) from None
    return int(number) if number.is_integer() else number


def _rows_of(reader: Reader, arguments: dict[str, Any]) -> Lookup:
    def lookup(candidates: list[str]) -> set[str]:
        labels = arguments.get("labels")
        # Metadata is joined only if it holds the labels, since a row to be excluded may have no partner.
        metadata = arguments.get("metadata") if labels not in (None, *reader.schema.names) else None
        table, _ = described(reader, names=arguments.get("names"), labels=labels, metadata=metadata)
        label = table.schema.label if labels is None else Finder(table.schema).one(labels, "labels")
        found = find_rows(Source(table, Selection(Columns((), label))), candidates, strict=False)
        return {label for label, rows in zip(candidates, found, strict=True) if rows}

    return lookup
