"""Tables of scores beside the rows' labels and kept columns, streamed in bounded memory."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats
from eigenlens._fit.fit import Fit
from eigenlens._rows.chunks import Chunk, Request
from eigenlens._rows.columns import Finder
from eigenlens._rows.labelled import component_names
from eigenlens._rows.source import Source
from eigenlens._text import say
from eigenlens._text.errors import InputError

if TYPE_CHECKING:
    from eigenlens._run.outcome import Outcome

NamedColumns = dict[str, NDArray[Any]]
# The kinds of a kept column, from the narrowest. A column takes the widest kind that any cell needs.
_WHOLE, _REAL, _TEXT = range(3)
_PLAIN_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,18}")
_PLAIN_REAL = re.compile(r"-?(0|[1-9][0-9]*)(\.([0-9]*[1-9]|0))?([eE][-+]?[0-9]+)?")
_DIGITS_OF_A_FLOAT = 17


def fitted_scores(outcome: Outcome, suffix: str) -> Iterator[NamedColumns]:
    """The scores of the fitted table, for a file with this suffix."""
    fit = outcome.stored
    basis, names, further = fit.basis, fit.components, stored_columns(fit)

    def work(chunk: Chunk) -> NamedColumns:
        scores = basis.scores(chunk.x)
        return dict(zip(names, scores.T, strict=True)) | further(scores)

    return beside_kept_columns(fit.rows(), work, outcome.options.keep, suffix)


def stored_columns(fit: Fit, dtype: type = np.float64) -> Callable[[Floats], NamedColumns]:
    """From the scores to the columns of the rotation and the clusters that a fit stores, if it does."""
    turn, centres = fit.rotation, fit.cluster_centres

    def columns(scores: Floats) -> NamedColumns:
        found: NamedColumns = {}
        if turn:
            scores = scores @ turn.weights
            found |= zip(component_names(len(turn.weights), "RC"), scores.astype(dtype).T, strict=True)
        if centres is not None:
            from eigenlens._stats.clusters.partition import cluster_numbers

            numbers = cluster_numbers(scores, centres)
            found["cluster"] = np.ma.array(np.nan_to_num(numbers), np.int64, mask=np.isnan(numbers))
        return found

    return columns


def kept_positions(source: Source, keep: Any, suffix: str) -> tuple[int, ...]:
    found = Finder(source.reader.schema).many(keep or None, "keep")
    if found and suffix == ".npy":
        raise InputError(say("write.keep_in_npy"))
    return tuple(k for k in found if k != source.selection.columns.label)


def beside_kept_columns(
    source: Source, work: Callable[[Chunk], NamedColumns], keep: Any, suffix: str
) -> Iterator[NamedColumns]:
    """The rows' labels, the input columns that ``keep`` names, and then what ``work`` gives.

    A kept cell stays as it was typed. In a file that stores types, a column is written as numbers only if
    that loses nothing of any cell, as it would of 04274 or 1.10.
    """
    schema, kept = source.reader.schema, kept_positions(source, keep, suffix)
    numeric = () if suffix == ".csv" else tuple(k for k in kept if schema.types[k] is not None)
    kinds = dict(zip(numeric, _kinds_of(source, numeric), strict=True))

    def with_copies(chunk: Chunk) -> NamedColumns:
        cells = dict(zip(kept, chunk.texts, strict=True))
        for k, numbers in zip(numeric, chunk.numbers.T, strict=True):
            if kinds[k] != _TEXT:
                cells[k] = numbers if kinds[k] == _REAL else _whole_numbers(cells[k], numbers)
        results, names = work(chunk), schema.names
        return {names[k] + " (input)" * (names[k] in results): cells[k] for k in kept} | results

    return source.stream(with_copies, Request(labels=True, numbers=numeric, texts=kept))


def _kinds_of(source: Source, columns: tuple[int, ...]) -> Sequence[int]:
    def kinds(chunk: Chunk) -> list[int]:
        return [
            _kind({str(cell) for cell in texts[~np.isnan(numbers)]})
            for texts, numbers in zip(chunk.texts, chunk.numbers.T, strict=True)
        ]

    request = Request(variables=False, numbers=columns, texts=columns)
    return source.combine(kinds, lambda a, b: list(map(max, a, b)), request) if columns else ()


def _kind(cells: set[str]) -> int:
    if all(_PLAIN_WHOLE.fullmatch(cell) and abs(int(cell)) < 2**63 for cell in cells):
        return _WHOLE
    return _REAL if all(map(_is_held_by_a_float, cells)) else _TEXT


def _is_held_by_a_float(cell: str) -> bool:
    if cell.lstrip("-").isdecimal():
        return bool(_PLAIN_WHOLE.fullmatch(cell)) and abs(int(cell)) <= 2**53
    digits = re.sub(r"[eE].*|\.0$|\D", "", cell).lstrip("0")
    return bool(_PLAIN_REAL.fullmatch(cell)) and len(digits) <= _DIGITS_OF_A_FLOAT


def _whole_numbers(texts: NDArray[Any], numbers: Floats) -> NDArray[Any]:
    """From the text, since a float holds only 15 digits. The gaps are masked."""
    is_gap = np.isnan(numbers)
    return np.ma.array(
        [0 if gap else int(text) for text, gap in zip(texts, is_gap, strict=True)], np.int64, mask=is_gap
    )
