"""What the caller adds to a table: names for its columns, labels for its rows, metadata and categories."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from operator import add
from typing import Any

import numpy as np

from eigenlens._options import as_list
from eigenlens._read.containers.frames import distinct
from eigenlens._read.containers.label_texts import join_keys
from eigenlens._read.containers.readers import reader_for
from eigenlens._read.containers.wrappers import (
    CategoryReader,
    JoinedReader,
    LabelledReader,
    Partners,
    WrappingReader,
)
from eigenlens._read.layout.identifiers import LEADING, is_id_name
from eigenlens._read.table import read_metadata
from eigenlens._read.tabular import Reader, Schema, fold
from eigenlens._rows.columns import Finder
from eigenlens._rows.per_row import computed, count_rows, one_per_row
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._text.notes import Note

_ROWS_COMPARED = 10_000


def described(
    reader: Reader,
    *,
    names: Any = None,
    labels: Any = None,
    metadata: Any = None,
    categorical: Any = None,
    exclude_rows: Any = None,
) -> tuple[Reader, Any]:
    """``reader`` with these arguments of ``pca`` applied, and ``labels`` if that names a column."""
    if names is not None:
        reader = _with_names(reader, names)
    if isinstance(labels, Iterable) and not isinstance(labels, str):
        reader, labels = _with_labels(reader, labels), None
    if metadata is not None:
        reader = with_metadata(reader, metadata, labels, exclude_rows)
    if categorical is not None:
        reader = CategoryReader(reader, Finder(reader.schema).many(categorical, "categorical"))
    return reader, labels


def _with_names(reader: Reader, names: Any) -> Reader:
    schema = reader.schema
    if schema.named:
        raise InputError(say("sources.named_already", names=list(schema.names)))
    given = as_list(names)
    if len(given) != len(schema.names):
        raise InputError(say("sources.names_length", n=len(given), p=len(schema.names)))
    numbered = all(isinstance(name, int | np.integer) and not isinstance(name, bool) for name in given)
    texts = distinct([str(name) for name in given])
    return WrappingReader(reader, replace(schema, names=texts, named=True, numbered=numbered, renamed=True))


def _with_labels(reader: Reader, labels: Any) -> Reader:
    """``labels`` has one value per row."""
    import pandas as pd

    if not isinstance(labels := computed(labels), pd.Index | pd.Series):
        labels = pd.Index(as_list(labels.to_pylist() if hasattr(labels, "to_pylist") else labels))
    order = one_per_row(labels, np.arange(len(labels)), reader, "labels", reader.schema.label)
    index = labels if isinstance(labels, pd.Index) else pd.Index(labels)
    return LabelledReader(reader, reader.schema, index[order])


def with_metadata(reader: Reader, metadata: Any, labels: object = None, spared: Any = ()) -> Reader:
    """``reader`` with the columns of ``metadata``, a frame or a path, after its own.

    ``labels`` names the column that labels the rows, in either table. ``spared`` are the labels of rows
    that are left out. Any other row that finds no partner, or two, is refused here.
    """
    schema, table = reader.schema, _metadata_reader(metadata)
    find, find_there = Finder(schema), Finder(table.schema)
    labelled_there = labels is not None and find.get(labels) is None and find_there.get(labels) is not None
    column = None if labels is None or labelled_there else find.one(labels, "labels")
    column = schema.label if column is None or column >= schema.n_own else column
    index: Any = reader.ends((), (), 2).index if column is None else None
    name = schema.names[column] if column is not None else getattr(index, "name", None)
    key = None if name is None else find_there.get(name)
    # The column that the two tables share is not added a second time.
    columns = [k for k in range(len(table.schema.names)) if k != key or column is None]
    added = [table.schema.names[k] for k in columns]
    key = table.schema.label if key is None else key
    there = _labels_of(table, key)

    is_unlabelled = column is None and not _are_labels(index)
    # As in pandas, positions match the index of a frame that was filtered. Any other labels need a column.
    if not _are_labels(there) and not is_unlabelled and (name is not None or index.dtype.kind != "i"):
        there = _labels_of(table, 0)
    if is_unlabelled and (not _are_labels(there) or (labelled_there and find_there.get(labels) == key)):
        return _check_order(_by_position(reader, table, columns, len(there)), schema, added)
    rows: dict[str, int] = {}
    for row, text in enumerate(join_keys(there)):
        rows[text] = -1 if text in rows else row
    rows.pop("", None)
    matched_by = say(
        "sources.matched_by_position" if is_unlabelled else "sources.matched_by_label",
        labels=join_keys(there[:3]),
    )
    partners = Partners(rows, column, frozenset(join_keys(as_list(spared))), matched_by)
    joined = JoinedReader(reader, schema, table, columns, partners)
    if columns and schema.access != "once":
        fold(joined, lambda _: 0, add, texts=[len(schema.names)])
    return joined if _are_labels(there) else _check_order(joined, schema, added)


def _metadata_reader(metadata: Any) -> Reader:
    if isinstance(metadata, str | os.PathLike):
        return read_metadata(metadata)
    metadata = metadata.compute() if hasattr(metadata, "dask") else metadata
    table = reader_for(
        metadata.to_frame()
        if getattr(metadata, "ndim", 2) == 1 and hasattr(metadata, "to_frame")
        else metadata
    )
    if table.schema.access == "once" or table.schema.entries is not None or not table.schema.names:
        raise InputError(say("sources.metadata_kind", kind=type(metadata).__name__))
    return table


def _labels_of(table: Reader, column: int | None) -> Any:
    """The cells of ``column``, else the table's index, else its positions."""
    if column is not None:
        return np.concatenate([batch.texts[0] for batch in table.batches((), [column])])
    batches = list(table.batches((), ()))
    if batches[0].index is None:
        return range(sum(len(batch.numbers) for batch in batches))
    return batches[0].index.append([batch.index for batch in batches[1:]])


def _are_labels(labels: Any) -> bool:
    """Whether these are more than the numbers from 0 that rows have by default."""
    if labels is None or isinstance(labels, range):
        return False
    is_default = type(labels).__name__ == "RangeIndex" and (labels.start, labels.step) == (0, 1)
    return not is_default or labels.name is not None


def _by_position(reader: Reader, table: Reader, columns: Sequence[int], n_there: int) -> Reader:
    n = count_rows(reader)
    if n_there < n:
        raise InputError(say("sources.short_metadata", place=reader.place(n_there), found=n_there, n=n))
    spare = Note("layout", "warning", say("sources.long_metadata", found=n_there, n=n))
    notes = (*reader.schema.notes, *[spare] * (n_there > n))
    return JoinedReader(reader, replace(reader.schema, n_rows=n, notes=notes), table, columns)


def _check_order(joined: Reader, schema: Schema, added: Sequence[str]) -> Reader:
    """Codes that both tables have, such as a class and a number in it, show whether their rows match."""
    for column, name in enumerate(schema.names[:LEADING] if schema.access != "once" else ()):
        if name in added and (column in schema.set_aside or is_id_name(name)):
            cells = joined.ends((), [column, len(schema.names) + added.index(name)], _ROWS_COMPARED).texts
            for own, theirs in zip(*map(join_keys, cells), strict=True):
                if own and theirs and own.lstrip("0") != theirs.lstrip("0"):
                    raise InputError(say("sources.other_order", column=name, own=own, theirs=theirs))
    return joined
