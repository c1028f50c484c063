"""Rows in time order that follow each other closely, and so hold less than their number suggests."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from eigenlens._engine.matrices import Floats
from eigenlens._read.containers.times import in_order, times_of
from eigenlens._text import say
from eigenlens._text.notes import Note

_FEWEST_PAIRS = 10
_CLOSE = 0.5
"""At this correlation between neighbours, an eigenvalue's interval should be 29 % wider."""
_STANDARD_ERRORS = 2.5
_LABELS_READ = 500


def serial_rows(scores: Floats, labellings: Iterable[tuple[Any, object]]) -> Iterator[Note]:
    """``scores`` are the leading ones of consecutive rows. ``labellings`` are their labels, with a name."""
    known = ~np.isnan(scores[:, 0])
    n_pairs = int((known[1:] & known[:-1]).sum())
    if n_pairs < _FEWEST_PAIRS:
        return
    centred = np.where(known[:, None], scores - scores[known].mean(axis=0), 0)
    with np.errstate(all="ignore"):
        lagged = (centred[1:] * centred[:-1]).sum(axis=0) / n_pairs
        correlations = np.nan_to_num(lagged / (centred**2).sum(axis=0) * known.sum())
    j = int(correlations.argmax())
    if correlations[j] <= max(_CLOSE, _STANDARD_ERRORS / np.sqrt(n_pairs)):
        return
    found = (times_of(labels[:_LABELS_READ], name) for labels, name in labellings)
    if any(times is not None and in_order(times) for times in found):
        message = say("screening.serial", component=f"PC{j + 1}", r=min(float(correlations[j]), 0.99))
        yield Note("serial-rows", "info", message)
