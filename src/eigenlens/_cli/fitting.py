"""From the options to a table and its analysis."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import click

from eigenlens._analysis import Analysis
from eigenlens._cli.interrupts import stopping_at_once
from eigenlens._cli.lists import Lookup, columns_among, split_marks, split_names
from eigenlens._cli.options import Fitting, Reading, Selecting
from eigenlens._files.table import Table, read_table
from eigenlens._pca import pca
from eigenlens._sources.chunks import Selection
from eigenlens._sources.columns import choose_columns
from eigenlens._sources.row_labels import find_rows
from eigenlens._sources.source import Source
from eigenlens._text import say


def read(files: Sequence[str], reading: Reading) -> Table:
    options = asdict(reading)
    options["na_values"] = split_marks(reading.na_values, reading.decimal)
    return read_table(files, **options)


def fit(files: Sequence[str], fitting: Fitting, selecting: Selecting, reading: Reading) -> Analysis:
    arguments = asdict(fitting) | asdict(selecting)
    arguments["n_components"] = _count(fitting.n_components)
    table = read(files, reading)
    for name in "columns", "exclude", "supplementary":
        arguments[name] = split_names(arguments[name], columns_among(table.columns))
    for name in "exclude_rows", "supplementary_rows":
        arguments[name] = split_names(arguments[name], _rows_of(table, arguments))
    with stopping_at_once(table._reader.schema.n_rows, len(table.columns)):
        return pca(table, **{name: value for name, value in arguments.items() if value is not None})


def _count(text: str | None) -> float | str | None:
    """A number that is not whole is passed on, since ``pca`` knows what was probably meant."""
    if text is None or text == "auto":
        return text
    try:
        number = float(text)
    except ValueError:
        raise click.UsageError(say("cli.usage.count", value=text)) from None
    return int(number) if number.is_integer() else number


def _rows_of(table: Table, arguments: dict[str, Any]) -> Lookup:
    def lookup(candidates: list[str]) -> set[str]:
        chosen = {name: arguments[name] for name in ("columns", "exclude", "labels", "supplementary")}
        columns, _ = choose_columns(table._reader, **chosen, weight=arguments["weights"])
        found = find_rows(
            Source(table._reader, Selection(replace(columns, weight=None))), candidates, strict=False
        )
        return {label for label, rows in zip(candidates, found, strict=True) if rows}

    return lookup
