"""Which rows play which part: the user's labels, resolved to positions once."""

import re
from collections.abc import Sequence
from dataclasses import replace
from operator import add
from typing import Any

import numpy as np

from eigenlens._engine.matrices import Floats
from eigenlens._errors import InputError
from eigenlens._sources.chunks import Chunk, Request, Selection
from eigenlens._sources.columns import Columns, as_list
from eigenlens._sources.source import Source
from eigenlens._tabular import Reader
from eigenlens._text import say
from eigenlens._text.hints import respellings, suggestion

_LABELS_ONLY = Request(labels=True, variables=False, placed=True)
_LABELS_SUGGESTED = 5000


def choose_rows(
    reader: Reader, columns: Columns, *, exclude: Any, supplementary: Any, weights: Any, strict: bool = True
) -> Source:
    """``strict`` refuses a label that no row has."""
    everything = Source(reader, Selection(replace(columns, weight=None)))
    gone, aside = as_list(exclude), as_list(supplementary)
    if any(len(each) > 2 and all(isinstance(one, bool | np.bool_) for one in each) for each in (gone, aside)):
        raise InputError(say("fit.mask_for_labels"))
    found = find_rows(everything, [*gone, *aside], strict=strict) if gone or aside else []
    excluded, set_aside = (
        np.unique(np.array([row for rows in each for row in rows], np.int64))
        for each in (found[: len(gone)], found[len(gone) :])
    )
    vector = None if weights is None else _weight_vector(weights, everything)
    return Source(reader, Selection(columns, excluded, np.setdiff1d(set_aside, excluded), vector))


def find_rows(source: Source, labels: Sequence[Any], *, strict: bool = True) -> list[list[int]]:
    """For each label, where the rows that have it stand among the source's rows."""
    wanted = {str(label) for label in labels}
    whole = [int(text) for text in wanted if re.fullmatch("0|[1-9][0-9]{0,17}", text)]
    values = [label for label in labels if not isinstance(label, str)]

    def search(chunk: Chunk) -> tuple[list[tuple[str, int]], list[str]]:
        if isinstance(chunk.labels, range):  # positions need not be spelled out one by one
            hits = [
                (str(row), chunk.start + row - chunk.labels.start) for row in whole if row in chunk.labels
            ]
            return hits, label_texts(chunk.labels[:_LABELS_SUGGESTED])
        texts = label_texts(chunk.labels)
        hits = [(text, chunk.start + i) for i, text in enumerate(texts) if text in wanted]
        if values and hasattr(chunk.labels, "isin"):  # a date or a float may be spelled in several ways
            hits += [
                (str(v), chunk.start + int(i)) for v in values for i in np.flatnonzero(chunk.labels.isin([v]))
            ]
        return hits, texts[:_LABELS_SUGGESTED]

    hits, known = source.combine(
        search, lambda a, b: (a[0] + b[0], (a[1] + b[1])[:_LABELS_SUGGESTED]), _LABELS_ONLY
    )
    rows: dict[str, set[int]] = {text: set() for text in wanted}
    for text, row in hits:
        rows[text].add(row)
    absent = [label for label in labels if strict and not rows[str(label)]]
    meant = respellings([str(label) for label in absent], known)
    for label in absent:
        if str(label) not in meant:
            raise InputError(say("fit.no_such_row", label=label, hint=suggestion(str(label), known)))
    if meant:
        return find_rows(source, [meant.get(str(label), label) for label in labels])
    return [sorted(rows[str(label)]) for label in labels]


def label_texts(labels: Any) -> list[str]:
    """Row labels as a user would type them."""
    if not hasattr(labels, "inferred_type") or labels.nlevels > 1:
        return ["" if label is None else str(label) for label in labels]
    shown = labels.astype(str) if labels.inferred_type in ("datetime64", "period") else labels
    return ["" if blank else str(label) for label, blank in zip(shown, labels.isna(), strict=True)]


def _weight_vector(weights: Any, everything: Source) -> Floats:
    weights = computed(weights)
    try:
        vector = np.array(weights, dtype=float)
    except (TypeError, ValueError):
        raise InputError(say("fit.weights_not_numbers")) from None
    n = everything.combine(len, add, Request(variables=False))
    if vector.shape != (n,):
        raise InputError(say("fit.weights_length", shape=str(vector.shape), n=n))
    # A Series follows a frame's own index. Positions, or a column of labels, only look like its index.
    reader = everything.reader
    if hasattr(weights, "reindex") and reader.ends((), (), 1).index is not None:
        vector = in_row_order(weights, vector, Source(reader, Selection(Columns(range(0)))))
    return vector


def computed(given: Any) -> Any:
    """Values for the rows, in memory. A Dask Series shows `in_row_order` its labels only as a pandas one."""
    return given.compute() if hasattr(given, "dask") else given


def in_row_order(given: Any, values: Floats, source: Source) -> Floats:
    """``values``, reordered if ``given`` is a pandas object that has the rows' labels in another order."""
    if not hasattr(given, "reindex"):
        return values
    first, *others = source.map(lambda chunk: chunk.index(None), _LABELS_ONLY)
    index = first.append(others)
    if given.index.equals(index):
        return values
    if not (given.index.is_unique and index.is_unique):
        if given.index.isin(index).all() and index.isin(given.index).all():
            raise InputError(say("fit.unaligned"))
        return values
    order = given.index.get_indexer(index)
    return values if (order < 0).any() else np.asarray(values[order])
