"""Tables of scores, streamed so that their length costs no memory."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats
from eigenlens._fit.fit import Fit
from eigenlens._rows.chunks import Chunk, Request
from eigenlens._rows.columns import Finder
from eigenlens._rows.source import Source
from eigenlens._text import say
from eigenlens._text.errors import InputError

if TYPE_CHECKING:
    from eigenlens._stats.components import Components

NamedColumns = dict[str, NDArray[Any]]


def fitted_scores(
    fit: Fit, rotation: Components | None, keep: Sequence[str] = (), path: str | None = None
) -> Iterator[NamedColumns]:
    """``keep`` names input columns to copy, for the file ``path``."""
    basis, names = fit.basis, fit.components + (rotation.names if rotation else [])
    weights = rotation.weights if rotation else None

    def work(chunk: Chunk) -> NamedColumns:
        scores = basis.scores(chunk.x)
        return dict(zip(names, [*scores.T, *([] if weights is None else (scores @ weights).T)], strict=True))

    return beside_kept_columns(fit.rows(), work, keep, path)


def beside_kept_columns(
    source: Source, work: Callable[[Chunk], NamedColumns], keep: Sequence[str], path: str | None
) -> Iterator[NamedColumns]:
    """The rows' labels, the input columns that ``keep`` names, and then what ``work`` gives."""
    schema, suffix = source.reader.schema, (path or ".csv").lower().rpartition(".")[2]
    found = Finder(schema).many(keep or None, "keep")
    if found and suffix == "npy":
        raise InputError(say("cli.keep_in_npy"))
    kept = [k for k in found if k != source.selection.columns.label]
    # A code keeps its spelling, leading zeros and all.
    texts = tuple(k for k in kept if schema.types[k] is None or k in (schema.label, *schema.set_aside))
    numbers = tuple(k for k in kept if k not in texts)

    def with_copies(chunk: Chunk) -> NamedColumns:
        cells = dict(zip(texts, chunk.texts, strict=True))
        for k, column in zip(numbers, chunk.numbers.T, strict=True):
            cells[k] = _whole_if_possible(column) if suffix == "csv" else column
        results, names = work(chunk), schema.names
        return {names[k] + " (input)" * (names[k] in results): cells[k] for k in kept} | results

    return source.stream(with_copies, Request(labels=True, numbers=numbers, texts=texts))


def _whole_if_possible(column: Floats) -> NDArray[Any]:
    """So that a year is written 2024 and not 2024.0."""
    is_gap = np.isnan(column)
    if not (is_gap | ((column % 1 == 0) & (abs(column) <= 2**53))).all():
        return column
    whole = np.nan_to_num(column).astype(np.int64)
    return np.where(is_gap, np.array(None), whole) if is_gap.any() else whole
