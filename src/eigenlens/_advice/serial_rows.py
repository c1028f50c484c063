"""Rows in time order that follow each other closely, and so hold less than their number suggests."""

from collections.abc import Iterator

import numpy as np

from eigenlens._advice.glimpse import Glimpse
from eigenlens._fit.fit import Fit
from eigenlens._read.containers.label_texts import are_labels
from eigenlens._read.containers.times import in_order, times_of
from eigenlens._rows.source import Source
from eigenlens._text import say
from eigenlens._text.notes import Note

_FEWEST_PAIRS = 10
_CLOSE = 0.5
"""At this correlation between neighbours, an eigenvalue's interval should be 29 % wider."""
_STANDARD_ERRORS = 2.5
_LABELS_READ, _LEADING_COLUMNS = 500, 5


def serial_rows(fit: Fit, rows: Glimpse) -> Iterator[Note]:
    if not _may_be_labelled(rows):
        return
    scores = fit.basis.centring.times(rows.prepared, fit.basis.vectors[:, :2])
    known = ~np.isnan(scores[:, 0])
    if (n_pairs := np.count_nonzero(known[1:] & known[:-1])) < _FEWEST_PAIRS:
        return
    n_known, scores[~known] = np.count_nonzero(known), 0
    scores[known] -= scores.sum(axis=0) / n_known
    lagged, squares = (np.einsum("ij,ij->j", *pair) for pair in ((scores[1:], scores[:-1]), (scores, scores)))
    correlations = lagged / n_pairs / np.maximum(squares / n_known, 1e-300)
    j = int(correlations.argmax())
    if correlations[j] > max(_CLOSE, _STANDARD_ERRORS / n_pairs**0.5) and _are_timed(rows.source, rows):
        message = say("advice.serial", component=f"PC{j + 1}", r=min(float(correlations[j]), 0.99))
        yield Note("serial-rows", "info", message)


def _may_be_labelled(rows: Glimpse) -> bool:
    schema, columns = rows.source.reader.schema, rows.source.selection.columns
    return len(columns.variables) < len(schema.names) or are_labels(rows.batch.index)


def _are_timed(source: Source, rows: Glimpse) -> bool:
    """Whether the labels, or a leading column that is not analysed, are times in order."""
    schema, columns = source.reader.schema, source.selection.columns
    others = [k for k in range(min(_LEADING_COLUMNS, schema.n_own)) if k not in columns.variables]
    others += [] if columns.label is None else [columns.label]
    batch, kept = source.reader.ends((), others, _LABELS_READ), rows.kept[rows.kept < _LABELS_READ]
    labellings = [(batch.index, None), *zip(batch.texts, (schema.names[k] for k in others), strict=True)]
    found = (times_of(labels[kept], name) for labels, name in labellings if labels is not None)
    return any(times is not None and in_order(times) for times in found)
