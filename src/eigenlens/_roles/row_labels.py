"""Which rows play which part: the user's labels, resolved to positions once."""

import re
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from eigenlens._engine.matrices import Floats
from eigenlens._options import as_list
from eigenlens._read.containers.label_texts import label_texts
from eigenlens._read.tabular import Reader, is_on_cluster
from eigenlens._rows.chunks import LABELS_ONLY, Chunk, Selection
from eigenlens._rows.columns import Columns
from eigenlens._rows.per_row import computed, index_of, one_per_row
from eigenlens._rows.source import Source
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._text.hints import respellings, suggestion

_LABELS_SUGGESTED = 5000
_NUMBERED = re.compile(r"(?s)(.*)#([1-9][0-9]{0,17})")


def choose_rows(
    reader: Reader,
    columns: Columns,
    *,
    exclude: Any,
    supplementary: Any = None,
    weights: Any = None,
    strict: bool = True,
) -> Source:
    """``strict`` refuses a label that no row has."""
    lists = [as_list(exclude), as_list(supplementary)]
    spared = () if strict else {str(label) for each in lists for label in each}
    excluded, set_aside = labelled_rows(reader, columns, lists, spared)
    return with_rows(reader, columns, excluded, set_aside, weights)


def labelled_rows(
    reader: Reader, columns: Columns, lists: Sequence[Sequence[Any]], spared: Collection[str] = ()
) -> list[dict[int, Any]]:
    """For each list of labels, its rows by position with their labels. Only the ``spared`` may be absent."""
    if not any(lists):
        return [{} for _ in lists]
    if any(len(each) > 2 and all(isinstance(one, bool | np.bool_) for one in each) for each in lists):
        raise InputError(say("fit.mask_for_labels"))
    everything = Source(reader, Selection(replace(columns, weight=None)))
    found = iter(_find(everything, [label for each in lists for label in each], spared))
    return [
        {row: label for rows in islice(found, len(each)) for row, label in rows.items()} for each in lists
    ]


def with_rows(
    reader: Reader, columns: Columns, excluded: Mapping[int, Any], set_aside: Mapping[int, Any], weights: Any
) -> Source:
    """The rows are given by position, each with its label. An excluded one is not supplementary."""
    if not (excluded or set_aside) and weights is None:
        return Source(reader, Selection(columns))
    set_aside = {row: label for row, label in set_aside.items() if row not in excluded}
    found, weights = excluded or set_aside, computed(weights)
    gone, aside = (np.array(sorted(rows), np.int64) for rows in (excluded, set_aside))
    selection = Selection(columns, gone, aside)
    if weights is not None:
        in_order = one_per_row(weights, _as_numbers(weights), reader, "weights", columns.label)
        selection = replace(selection, weights=in_order)
    # Dask promises no order of rows within a partition after a merge or a shuffle.
    if is_on_cluster(reader) and (found or hasattr(weights, "iloc")):
        has_index = reader.ends((), (), 1).index is not None
        if found and (has_index or columns.label is not None):
            selection = replace(selection, by_label=(list(excluded.values()), list(set_aside.values())))
        by_index = has_index and hasattr(weights, "iloc") and weights.index.is_unique
        if by_index and (index := index_of(reader)).is_unique and index.isin(weights.index).all():
            selection = replace(selection, weights=_as_numbers(weights), weight_index=weights.index)
    return Source(reader, selection)


def without_rows(source: Source, labels: Sequence[Any]) -> Source:
    """New rows, less those that have one of these labels."""
    if not labels:
        return source
    rows = choose_rows(source.reader, source.selection.columns, exclude=labels).selection
    return source.changed(excluded=rows.excluded, by_label=rows.by_label)


def find_rows(source: Source, labels: Sequence[Any], *, strict: bool = True) -> list[list[int]]:
    """For each label, where the rows that have it stand among the source's rows."""
    return [sorted(rows) for rows in _find(source, labels, () if strict else set(map(str, labels)))]


def _find(source: Source, labels: Sequence[Any], spared: Collection[str]) -> list[dict[int, Any]]:
    """For each label, the positions of its rows, each with its label as the table holds it."""
    # "B#2" is the second of the rows labelled B, unless a row has that very label. Dask promises no order.
    matches = () if is_on_cluster(source.reader) else map(_NUMBERED.fullmatch, map(str, labels))
    numbered = {match[0]: (match[1], int(match[2])) for match in matches if match}
    shared = {label for label, _ in numbered.values()}
    wanted = {str(label) for label in labels} | shared
    whole = [int(text) for text in wanted if re.fullmatch("0|[1-9][0-9]{0,17}", text)]
    # A date or a float may be spelled in several ways, so these are also compared as they are.
    values = {
        label.astype("datetime64[us]").item() if isinstance(label, np.datetime64) else label: str(label)
        for label in labels
        if isinstance(label, Hashable) and not isinstance(label, str)
    }

    def search(chunk: Chunk) -> tuple[list[tuple[str, int, Any]], list[str]]:
        own, start = chunk.labels, chunk.start
        hits: list[tuple[str, int, Any]]
        if isinstance(own, range):  # positions need not be spelled out one by one
            hits = [(str(row), start + row - own.start, row) for row in whole if row in own]
            return hits, label_texts(own[:_LABELS_SUGGESTED])
        texts = label_texts(own)
        hits = [(text, start + i, own[i]) for i, text in enumerate(texts) if text in wanted]
        if values and hasattr(own, "isin"):
            alike = ((i, label) for i, label in enumerate(own.tolist()) if isinstance(label, Hashable))
            hits += [(values[label], start + i, label) for i, label in alike if label in values]
        return hits, texts[:_LABELS_SUGGESTED]

    hits, known = source.combine(
        search, lambda a, b: (a[0] + b[0], (a[1] + b[1])[:_LABELS_SUGGESTED]), LABELS_ONLY
    )
    rows: dict[str, dict[int, Any]] = {text: {} for text in wanted}
    for text, row, label in hits:
        rows[text][row] = label
    namesakes = {label: sorted(rows[label].items()) for label in shared}
    for text, (label, place) in numbered.items():
        rows[text] = rows[text] or dict(namesakes[label][place - 1 : place])
    absent = [label for label in labels if not rows[str(label)] and str(label) not in spared]
    meant = respellings([str(label) for label in absent], known)
    for label in absent:
        if str(label) not in meant:
            raise InputError(say("fit.no_such_row", label=label, hint=suggestion(str(label), known)))
    if meant:
        return _find(source, [meant.get(str(label), label) for label in labels], spared)
    return [rows[str(label)] for label in labels]


def _as_numbers(weights: Any) -> Floats:
    """A masked weight becomes a gap, which is refused where it stands."""
    try:
        return np.array(
            weights.astype(float).filled(np.nan) if hasattr(weights, "filled") else weights, float
        )
    except (TypeError, ValueError):
        raise InputError(say("fit.weights_not_numbers")) from None
