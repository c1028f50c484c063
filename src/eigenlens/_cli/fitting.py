"""From the options to a table and its analysis."""

from collections.abc import Sequence
from typing import Any

import click

from eigenlens._cli.interrupts import stopping_at_once
from eigenlens._cli.lists import Lookup, columns_among, split_marks, split_names, split_plainly, split_weights
from eigenlens._cli.options import (
    FITTING,
    PREPARING,
    READING,
    SCORING,
    SELECTING,
    Given,
    require_with,
    values_of,
)
from eigenlens._fit.fit import Fit
from eigenlens._fit.reading import table_as_fitted
from eigenlens._options import Options
from eigenlens._read.containers.readers import reader_for
from eigenlens._read.table import Table, read_table
from eigenlens._read.tabular import Reader
from eigenlens._roles.decide import with_labels_found
from eigenlens._roles.row_labels import find_rows
from eigenlens._rows.chunks import Selection
from eigenlens._rows.columns import Columns, Finder
from eigenlens._rows.metadata import described
from eigenlens._rows.source import Source
from eigenlens._run.outcome import Outcome, followed_up, run
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._text.progress import task
from eigenlens._views.new_scores import Scoring

_LISTS_OF_COLUMNS = ("columns", "exclude", "include", "supplementary", "categorical", "names", "log", "log1p")
_LISTS_OF_ROWS = ("exclude_rows", "include_rows", "supplementary_rows")


def fit_files(given: Given) -> Outcome:
    arguments = values_of([*FITTING, *PREPARING, *SELECTING], given)
    if "n_components" in arguments:
        arguments["n_components"] = _count(arguments["n_components"], "-k")
    if arguments.pop("pareto", False):
        arguments["scale"] = "pareto"
    options = Options(**_reading(given), **_after_the_fit(given))
    if "matrix" in arguments:
        if len(given["files"]) > 1:
            raise InputError(say("cli.one_matrix"))
        return run(given["files"][0], options.changed(**arguments))
    table = read_table(given["files"], **_reading(given))
    reader, lookup = reader_for(table), columns_among(table.columns)
    for name in arguments.keys() & _LISTS_OF_COLUMNS:
        arguments[name] = split_names(arguments[name], lookup)
    for name in arguments.keys() & _LISTS_OF_ROWS:
        arguments[name] = split_names(arguments[name], _rows_of(reader, arguments))
    if "prepare" in arguments:
        arguments["prepare"] = split_plainly(arguments["prepare"])
    if "column_weights" in arguments:
        arguments["column_weights"] = split_weights(arguments["column_weights"])
    arguments["keep"] = split_names(given.get("keep", ()), lookup)
    with stopping_at_once(reader.schema.n_rows, len(table.columns)), task(lambda: say("fit.solving")):
        return run(table, options.changed(**arguments))


def merge_files(given: Given) -> Outcome:
    """A part whose name ends in .json is a model, and any other is a table of new rows."""
    from eigenlens._fit.model import fit_of, load
    from eigenlens._run.merge import merge

    first = load(given["model"])
    others = [
        load(path)
        if path.lower().endswith(".json")
        else table_as_fitted(fit_of(first), [path], **_reading(given))
        for path in given["parts"]
    ]
    count: Any = given["n_components"] and _count(given["n_components"], "-k")
    if count is None and given["rotate"] and not fit_of(first).basis.residual.variance:
        count = "auto"  # the first model kept every component, which is no count to rotate
    unwanted = rows_to_exclude(fit_of(first), [part for part in others if isinstance(part, Table)], given)
    merged = merge(first, *others, n_components=count, exclude_rows=unwanted or None)
    return followed_up(fit_of(merged), Options(**_after_the_fit(given)))


def new_table(fit: Fit, given: Given) -> tuple[Table, Scoring]:
    """The rows that ``transform`` is to score, and how."""
    table, options = table_as_fitted(fit, given["files"], **_reading(given)), values_of(SCORING, given)
    options.pop("output", None)
    options["keep"] = split_names(given["keep"], columns_among(table.columns))
    return table, Scoring(**options, exclude_rows=rows_to_exclude(fit, [table], given))


def rows_to_exclude(fit: Fit, tables: Sequence[Table], given: Given) -> list[str]:
    """The labels in ``--exclude-rows``, for tables of new rows."""

    def lookup(candidates: list[str]) -> set[str]:
        found: set[str] = set()
        for reader in map(reader_for, tables):
            own = fit.naming.label_column if fit.naming.label_column in reader.schema.names else None
            found.update(_rows_of(reader, {**given, "labels": given.get("labels") or own})(candidates))
        return found

    return split_names(given["exclude_rows"], lookup) or []


def _reading(given: Given) -> dict[str, Any]:
    options = values_of(READING, given)
    if "na_values" in options:
        options["na_values"] = split_marks(options["na_values"], given["decimal"])
    # A word that holds a comma is given with a flag of its own, so a repeated flag is never split.
    for name in options.keys() & ("long", "answers"):
        words = options[name]
        options[name] = split_plainly(words) if len(words) == 1 else list(words)
    return options


def _after_the_fit(given: Given) -> dict[str, Any]:
    require_with(given, "no_normalize", "rotate")
    clusters = given.get("clusters")
    return {
        "flip": split_plainly(given.get("flip", ())) or None,
        "rotate": given.get("rotate"),
        "normalize": not given.get("no_normalize"),
        "clusters": None if clusters is None else _count(clusters, "--clusters"),
        "color": given.get("color"),
    }


def _count(text: str, option: str) -> float | str:
    """A number that is not whole is passed on, since the library knows what was probably meant."""
    if text == "auto":
        return text
    try:
        number = float(text)
    except ValueError:
        raise click.UsageError(say("cli.usage.count", option=option, value=text)) from None
    return int(number) if number.is_integer() else number


def _rows_of(reader: Reader, arguments: dict[str, Any]) -> Lookup:
    def lookup(candidates: list[str]) -> set[str]:
        labels = arguments.get("labels")
        # Metadata is joined only if it holds the labels, since a row to be excluded may have no partner.
        metadata = arguments.get("metadata") if labels not in (None, *reader.schema.names) else None
        table, _ = described(reader, names=arguments.get("names"), labels=labels, metadata=metadata)
        label = (
            with_labels_found(table).schema.label
            if labels is None
            else Finder(table.schema).one(labels, "labels")
        )
        found = find_rows(Source(table, Selection(Columns((), label))), candidates, strict=False)
        return {label for label, rows in zip(candidates, found, strict=True) if rows}

    return lookup
