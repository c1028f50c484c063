"""What the caller adds to a table: names for its columns, labels for its rows, metadata and categories."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from operator import add
from typing import Any, NamedTuple

import numpy as np

from eigenlens._options import as_list
from eigenlens._read.containers.frames import require_distinct
from eigenlens._read.containers.label_texts import are_labels, join_keys, label_texts
from eigenlens._read.containers.readers import reader_for
from eigenlens._read.containers.wrappers import (
    CategoryReader,
    JoinedReader,
    LabelledReader,
    Partners,
    WrappingReader,
)
from eigenlens._read.layout.identifiers import is_id_name
from eigenlens._read.table import read_metadata
from eigenlens._read.tabular import Batch, Reader, fold
from eigenlens._rows.columns import Finder
from eigenlens._rows.per_row import computed, count_rows, one_per_row
from eigenlens._text import say
from eigenlens._text.arguments import without
from eigenlens._text.errors import InputError
from eigenlens._text.notes import Note
from eigenlens._text.remedies import remedy

_ROWS_COMPARED, _COLUMNS_COMPARED = 10_000, 20
_MOST_ROWS_OFFERED = 50
"""To be left out by a remedy."""
_WHOLE_NUMBER = re.compile(r"\d*")


class _Shared(NamedTuple):
    """A column that the data and the metadata both have."""

    here: int
    there: int
    is_key: bool
    """Whether each code comes once in the metadata."""


class _Keys(NamedTuple):
    """What the rows of the data and of the metadata are matched by."""

    here: int | None
    """The data's column; ``None`` for its index, or else its positions."""
    there: int | None
    """The metadata's column, if it has one that names its rows."""
    cells: Any
    """The key of each row of the metadata."""
    shared: Sequence[_Shared] = ()
    """The columns by which a match by position can be checked."""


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
        raise InputError(say("sources.named_already", names=list(schema.names)), [without("names")])
    given = as_list(names)
    if len(given) != len(schema.names):
        raise InputError(say("sources.names_length", n=len(given), p=len(schema.names)), [without("names")])
    numbered = all(isinstance(name, int | np.integer) and not isinstance(name, bool) for name in given)
    texts = require_distinct([str(name) for name in given])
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
    label = None if labels is None or labelled_there else find.one(labels, "labels")
    is_guessed = label is None and schema.origin is None
    label = schema.label if label is None or label >= schema.n_own else label
    column, key, there, shared = _keys(reader, table, label, is_guessed=is_guessed)
    if column is not None and column != label:
        note = Note("layout", "info", say("sources.joined_on", column=schema.names[column]))
        schema = replace(schema, notes=(*schema.notes, note))
    # The column that the two tables share is not added a second time.
    is_common = column is not None and key is not None and _namesakes(table)(schema.names[column]) == key
    columns = [k for k in range(len(table.schema.names)) if not (is_common and k == key)]

    is_unlabelled = column is None and not are_labels(reader.ends((), (), 2).index)
    if is_unlabelled and (not are_labels(there) or (labelled_there and find_there.get(labels) == key)):
        return _check_order(_by_position(reader, table, columns, len(there)), shared, columns)
    rows: dict[str, int] = {}
    for row, text in enumerate(join_keys(there)):
        rows[text] = -1 if text in rows else row
    rows.pop("", None)
    matched_by = say(
        "sources.matched_by_position" if is_unlabelled else "sources.matched_by_label",
        labels=join_keys(there[:3]),
    )
    partners = Partners(rows, column, frozenset(join_keys(as_list(spared))), matched_by)
    if schema.access != "once" and not is_unlabelled:
        partners = _all_partnered(reader, partners, label)
    elif schema.access != "once":
        _check_positions(reader, partners, [] if key is None else [table.schema.names[key]], len(there))
    joined = JoinedReader(reader, schema, table, columns, partners)
    return joined if are_labels(there) else _check_order(joined, shared, columns)


def _keys(reader: Reader, table: Reader, label: int | None, *, is_guessed: bool) -> _Keys:
    """What to match the rows by: the first of these that both tables have.

    1. Labels of the same name.
    2. A pandas index of words on each side.
    3. A column of the same name, or a column named like the metadata's index.
    4. The labels of each, whatever their names. The metadata's are its first column if it has no others.

    ``is_guessed`` says that ``label`` was not named by the user, and belongs to a table in memory.
    """
    schema, own_key = reader.schema, next(iter(table.schema.index), table.schema.label)
    index: Any = reader.ends((), (), 2).index
    name = getattr(index, "name", None) if label is None else schema.names[label]
    if name is not None and (key := _namesakes(table)(name)) is not None:
        return _Keys(label, key, _labels_of(table, key))
    there = _labels_of(table, own_key)
    name_there = getattr(there, "name", None)
    if (name is not None and name == name_there) or (
        label is None and _are_words(index) and _are_words(there)
    ):
        return _Keys(label, own_key, there)
    shared = list(_shared(reader, table))
    for each in shared:
        if each.is_key:
            return _Keys(each.here, each.there, _labels_of(table, each.there))
    column = None if name_there is None else Finder(schema).get(name_there)
    if column is not None and column < schema.n_own:
        return _Keys(column, None, there)
    named = there if are_labels(there) else _labels_of(table, 0)
    if label is not None and is_guessed:
        own = join_keys(reader.ends((), [label], _ROWS_COMPARED).texts[0])
        label = None if set(own).isdisjoint(join_keys(named)) else label
    # As in pandas, positions match the index of a frame that was filtered.
    has_names = label is not None or _are_words(index) or getattr(index, "name", None) is not None
    return _Keys(label, own_key, named if has_names else there, shared)


def _namesakes(table: Reader) -> Callable[[object], int | None]:
    """What finds a column of ``table`` by its name, or else by that name in another letter case."""
    find, folded = Finder(table.schema), {name.casefold(): k for k, name in enumerate(table.schema.names)}
    return lambda name: folded.get(str(name).casefold()) if (k := find.get(name)) is None else k


def _are_words(index: Any) -> bool:
    """Whether this is a pandas index that cannot be the positions left over from a longer frame."""
    return hasattr(index, "nlevels") and index.dtype.kind not in "iu"


def _shared(reader: Reader, table: Reader) -> Iterator[_Shared]:
    """The columns that have the same name, in any letter case, and the same meaning in both tables.

    The meaning shows in a name such as ID, in text that differs for every row, or in the values they share.
    """
    schema, namesake = reader.schema, _namesakes(table)
    if not (schema.named and table.schema.named) or schema.numbered:
        return
    pairs = enumerate(map(namesake, schema.names[: schema.n_own]))
    places = {here: there for here, there in pairs if there is not None}
    compared = sorted(places, key=lambda k: schema.types[k] is not None)[:_COLUMNS_COMPARED]
    first = reader.ends((), compared, _ROWS_COMPARED).texts if compared else ()
    for k, cells in zip(compared, first, strict=True):
        own, is_text = [text for text in join_keys(cells) if text], schema.types[k] is None
        theirs = [text for text in join_keys(_labels_of(table, places[k])) if text]
        known = set(theirs)
        is_key = len(known) == len(theirs) > 0
        is_named = is_id_name(schema.names[k]) or k in schema.set_aside
        names_rows = is_text and is_key and len(set(own)) == len(own)
        n_found = sum(text in known for text in own)
        if is_text or all(map(_WHOLE_NUMBER.fullmatch, own)):
            is_same = is_named or names_rows or 2 * n_found > len(own)
        else:  # fractions may be measurements, and count only as a complete key, such as a depth
            is_same = is_key and n_found == len(own)
        if own and is_same:
            yield _Shared(k, places[k], is_key)


def _all_partnered(reader: Reader, partners: Partners, label: int | None) -> Partners:
    """Refuse the rows that have no partner, unless they are spared by their ``label``."""
    texts = list(dict.fromkeys(k for k in (partners.column, label) if k is not None))

    def lacking(batch: Batch) -> list[tuple[str, str]]:
        """The key and the label of each such row."""
        cells = dict(zip(texts, batch.texts, strict=True))
        keys = batch.index if partners.column is None else cells[partners.column]
        names = cells[label] if label is not None else batch.index if are_labels(batch.index) else keys
        alone = set(partners.lacking(keys := join_keys(keys)))
        return (
            [pair for pair in zip(keys, label_texts(names), strict=True) if pair[0] in alone] if alone else []
        )

    found = fold(reader, lacking, add, texts=texts)
    if left := [(key, name) for key, name in found if join_keys([name])[0] not in partners.spared]:
        names = list(dict.fromkeys(name for _, name in left))
        # Rows can be left out only by their labels, and most of them must stay.
        is_few = partners.column == label and all(names) and len(names) <= _MOST_ROWS_OFFERED
        is_few = is_few and 2 * len(found) < count_rows(reader)
        leave_out = remedy(say("sources.leave_out_rows", rows=names), exclude_rows=names)
        raise partners.refusal(left[0][0], [leave_out] * is_few)
    return replace(partners, spared=partners.spared | {key for key, _ in found})


def _check_positions(reader: Reader, partners: Partners, names: Sequence[str], n_there: int) -> None:
    """Rows without labels go by their positions. ``names`` has the metadata's column of labels, if any."""
    n = count_rows(reader)
    for key in partners.lacking(map(str, range(n)))[:1]:
        in_order = [remedy(say("sources.same_order"), labels=name) for name in names if n == n_there]
        raise partners.refusal(key, in_order)


def _metadata_reader(metadata: Any) -> Reader:
    if isinstance(metadata, str | os.PathLike):
        return read_metadata(metadata)
    metadata = metadata.compute() if hasattr(metadata, "dask") else metadata
    is_series = getattr(metadata, "ndim", 2) == 1 and hasattr(metadata, "to_frame")
    table = reader_for(metadata.to_frame() if is_series else metadata)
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


def _by_position(reader: Reader, table: Reader, columns: Sequence[int], n_there: int) -> Reader:
    n = count_rows(reader)
    if n_there < n:
        raise InputError(say("sources.short_metadata", place=reader.place(n_there), found=n_there, n=n))
    spare = Note("layout", "warning", say("sources.long_metadata", found=n_there, n=n))
    notes = (*reader.schema.notes, *[spare] * (n_there > n))
    return JoinedReader(reader, replace(reader.schema, n_rows=n, notes=notes), table, columns)


def _check_order(joined: Reader, shared: Sequence[_Shared], columns: Sequence[int]) -> Reader:
    """Codes that both tables have, such as a class and a number in it, show whether their rows match."""
    names = joined.schema.names
    for here, there, _ in shared if joined.schema.access != "once" else ():
        added = len(names) - len(columns) + columns.index(there)
        for own, theirs in zip(
            *map(join_keys, joined.ends((), [here, added], _ROWS_COMPARED).texts), strict=True
        ):
            if own and theirs and own.lstrip("0") != theirs.lstrip("0"):
                raise InputError(say("sources.other_order", column=names[here], own=own, theirs=theirs))
    return joined
