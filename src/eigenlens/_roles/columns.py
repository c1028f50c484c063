"""Which columns play which part."""

import re
from collections.abc import Iterator, Sequence
from itertools import compress
from operator import and_
from typing import Any

import numpy as np

from eigenlens._engine.matrices import dense
from eigenlens._read.tabular import Batch, Reader, Schema, fold
from eigenlens._rows.columns import Columns, Finder, compact
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._text.notes import Note

_NUMBER = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*")
_ROWS_LOOKED_AT, _COLUMNS_LOOKED_AT = 1000, 50
_FIRST_ROWS = 64


def choose_columns(
    reader: Reader,
    *,
    columns: Any,
    exclude: Any,
    labels: Any,
    supplementary: Any,
    weight: Any,
    categorical: Any = None,
) -> tuple[Columns, list[Note]]:
    schema = reader.schema
    find, names = Finder(schema), schema.names
    asked, excluded = find.many(columns, "columns"), find.many(exclude, "exclude")
    aside = tuple(find.many(supplementary, "supplementary") | find.many(categorical, "categorical"))
    label = None if labels is None else find.one(labels, "labels")
    weights = None if weight is None else find.one(weight, "weights")
    for k in [*(k for k, itself in asked.items() if itself and k not in aside), weights]:
        if k is not None and schema.types[k] is None:
            raise InputError(say("fit.text_column", column=names[k]))
    if described := [names[k] for k, itself in asked.items() if itself and k >= schema.n_own]:
        raise InputError(say("sources.metadata_not_fitted", columns=described))

    taken = {*excluded, *aside, label, weights}
    notes = []
    if label is None and schema.label is not None and schema.label != weights:
        analysed = schema.label in asked and schema.types[schema.label] is not None
        if not analysed and schema.label not in excluded:
            label = schema.label
            taken.add(label)
            notes.append(
                Note("label-column", "info", say("notes.label", column=names[label]), (names[label],))
            )
    if columns is None and (flags := tuple(names[k] for k in schema.flags if k not in taken)):
        taken.update(schema.flags)
        notes.append(Note("flag-column", "info", say("files.flags", columns=flags), flags))
    codes = [k for k in (*schema.set_aside, schema.label) if k is not None and schema.types[k] is not None]
    if columns is None and (codes := [k for k in dict.fromkeys(codes) if k not in taken]):
        taken.update(codes)
        subjects = tuple(names[k] for k in codes)
        notes.append(Note("label-column", "info", say("notes.codes", columns=subjects), subjects))

    n_own = schema.n_own
    offered = [k for k in (range(n_own) if columns is None else asked) if k not in taken and k < n_own]
    variables: Sequence[int] = [k for k in offered if schema.types[k] is not None]
    texts = [k for k in offered if schema.types[k] is None] if len(variables) < len(offered) else []
    if not variables:
        if explained := list(_explained(schema, texts)):
            raise InputError(say("sources.no_numbers", why=explained[0].message))
        raise InputError(
            say("fit.only_text", columns=[names[k] for k in texts]) if texts else say("fit.no_columns")
        )
    if texts:
        notes += _explained(schema, texts)
        notes += _text_notes(reader, [k for k in texts if k not in schema.non_numeric])
    variables = compact(list(variables))
    if empty := {k for k in _empty_columns(reader, variables) if not asked.get(k)}:
        subjects = tuple(names[k] for k in variables if k in empty)
        notes.append(Note("non-numeric-column", "info", say("sources.empty", columns=subjects), subjects))
        variables = compact([k for k in variables if k not in empty])
    return Columns(variables, label, weights, aside), notes


def _empty_columns(reader: Reader, columns: Sequence[int]) -> list[int]:
    """Those of a frame or a field that have no value, unless none has. A file's reader finds its own."""
    schema = reader.schema
    if not schema.named or schema.origin or schema.entries is not None or schema.access == "once":
        return []

    def blank(batch: Batch) -> Any:
        return np.isnan(dense(batch.numbers)).all(axis=0)

    suspects = list(compress(columns, blank(reader.ends(columns, (), _FIRST_ROWS)).tolist()))
    empty = list(compress(suspects, fold(reader, blank, and_, suspects))) if suspects else []
    return empty if len(empty) < len(columns) else []


def _explained(schema: Schema, columns: Sequence[int]) -> Iterator[Note]:
    """How to analyse the columns that hold numbers, but as categories, in lists or with letters."""
    for what in "categories", "lists":
        if names := tuple(schema.names[k] for k in columns if schema.non_numeric.get(k) == what):
            yield Note("non-numeric-column", "info", say(f"sources.{what}", columns=names), names)
    if names := tuple(schema.names[k] for k in columns if schema.non_numeric.get(k) == "lettered"):
        yield Note("non-numeric-column", "warning", say("files.lettered", columns=names), names)


def _text_notes(reader: Reader, columns: Sequence[int]) -> Iterator[Note]:
    """A file's reader refuses a word among numbers. In a frame, it has already made its column text."""
    names, mixed = reader.schema.names, set()
    if reader.schema.origin is None and columns:
        looked_at = columns[:_COLUMNS_LOOKED_AT]
        for k, column in zip(looked_at, reader.ends((), looked_at, _ROWS_LOOKED_AT).texts, strict=True):
            cells = [str(cell) for cell in column if cell is not None]
            words = [cell for cell in cells if not _NUMBER.fullmatch(cell)]
            if 0 < 4 * len(words) <= len(cells):
                mixed.add(k)
                message = say("notes.stray_words", column=names[k], words=list(dict.fromkeys(words))[:3])
                yield Note("non-numeric-column", "warning", message, (names[k],))
    if texts := tuple(names[k] for k in columns if k not in mixed):
        yield Note("non-numeric-column", "info", say("notes.non_numeric", columns=texts), texts)
