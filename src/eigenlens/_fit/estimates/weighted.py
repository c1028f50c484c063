"""What the rows' weights mean: how often a row occurred, or how much of a population it stands for."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from eigenlens._engine.matrices import dense
from eigenlens._engine.moments import Moments
from eigenlens._rows.chunks import Chunk
from eigenlens._rows.source import Source
from eigenlens._text import say
from eigenlens._text.arguments import one_of
from eigenlens._text.errors import InputError
from eigenlens._text.notes import Note

_LARGEST_USUAL_COUNT = 100
_SCREENED_ROWS = 10_000


def kind_of_weights(weights: object, kind: object) -> Literal["frequency", "sampling"] | None:
    """From the arguments of ``pca``; ``None`` if there are no weights."""
    if kind is not None:
        one_of("weight_kind", kind, ("frequency", "sampling"))
        if weights is None:
            raise InputError(say("stats.kind_without_weights"))
    return None if weights is None else "sampling" if kind == "sampling" else "frequency"


def as_sampling_weights(source: Source, *, with_gaps: bool) -> Source:
    """The source with its weights times Σw / Σw², over the rows that will be fitted.

    They then sum to Kish's effective n, and as frequencies they give the S of ``numpy.cov(aweights=)``.
    """

    def look(chunk: Chunk) -> tuple[float, float]:
        weights = chunk.frequencies[chunk.frequencies > 0 if with_gaps else chunk.fitted]
        return float(weights.sum()), float(np.hypot.reduce(weights, initial=0))

    total, length = source.combine(look, lambda a, b: (a[0] + b[0], float(np.hypot(a[1], b[1]))))
    return source.changed(sampling_factor=total / length / length if length else 1.0)


def doubts_about_weights(source: Source, moments: Moments) -> Iterator[Note]:
    """For weights of no stated kind. A column of them is looked at only at the ends of the table."""
    selection = source.selection
    weights = selection.weights
    if selection.columns.weight is not None:
        weights = dense(source.reader.ends([selection.columns.weight], (), _SCREENED_ROWS).numbers)
    mean = moments.weight / moments.rows
    if weights is not None and (np.nan_to_num(weights, posinf=0) % 1).any():
        yield Note("weights-not-counts", "warning", say("stats.weights_not_whole", n=moments.weight))
    elif mean > _LARGEST_USUAL_COUNT:
        yield Note("weights-not-counts", "warning", say("stats.weights_large", mean=mean, n=moments.weight))
