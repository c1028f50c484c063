"""Tables of scores, streamed so that their length costs no memory."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from eigenlens._analysis import Analysis
from eigenlens._cli import terminal
from eigenlens._cli.options import Scoring
from eigenlens._files.table import Table
from eigenlens._files.writing import write_rows
from eigenlens._model import Model
from eigenlens._notes import Note
from eigenlens._screening.missing_codes import codes_in_new_rows
from eigenlens._sources.chunks import Chunk
from eigenlens._sources.matching import doubts
from eigenlens._sources.source import Source
from eigenlens._text import say

if TYPE_CHECKING:
    from eigenlens._stats.rotate import Rotation

Columns = dict[str, NDArray[Any]]
_SCREENED_ROWS = 2000


def fitted_scores(result: Analysis, rotation: Rotation | None) -> Iterator[Columns]:
    basis, names = result._basis, result._components + (rotation._names if rotation else [])
    weights = rotation._weights if rotation else None

    def work(chunk: Chunk) -> Columns:
        scores = basis.scores(chunk.x)
        return dict(zip(names, [*scores.T, *([] if weights is None else (scores @ weights).T)], strict=True))

    return result._rows().stream(work)


def write_new_scores(model: Model, table: Table, scoring: Scoring) -> None:
    basis, names, blank = model._basis, model._components, 0
    judge = _judge(model) if scoring.outliers else lambda _: {}
    with_gaps: set[int] = set()

    def work(chunk: Chunk) -> Columns:
        scores = basis.scores(chunk.x)
        with_gaps.update(np.flatnonzero(np.isnan(chunk.x[np.isnan(scores[:, 0])]).any(axis=0)).tolist())
        return dict(zip(names, scores.T, strict=True)) | judge(chunk)

    def counted(chunks: Iterator[Columns]) -> Iterator[Columns]:
        nonlocal blank
        for columns in chunks:
            blank += int(np.isnan(columns[names[0]]).sum())
            yield columns

    source = model._match(table, scoring.labels)
    with terminal.writing_data() if scoring.output is None else nullcontext():
        write_rows(scoring.output, counted(source.stream(work)))
    terminal.show_notes([*table.notes, *_missing_codes(source, model)])
    for doubt in doubts(source.reader.schema, model._naming):
        terminal.show_warning(doubt)
    if blank:
        columns = [source.names[k] for k in sorted(with_gaps)]
        terminal.show_warning(say("cli.blank_scores", n=blank, columns=columns))
    if scoring.output is not None:
        terminal.show_written(scoring.output)


def _judge(model: Model) -> Callable[[Chunk], Columns]:
    from eigenlens._stats.outliers import Monitor

    return Monitor.of(model, fitted=False).judge


def _missing_codes(source: Source, model: Model) -> list[Note]:
    """A model does not remember --na-values, so a 99 left out of the fit could be scored as an answer."""
    numbers = source.reader.ends(source.selection.columns.variables, (), _SCREENED_ROWS).numbers.astype(float)
    return codes_in_new_rows(source.names, numbers, model._basis.centring.mean, model._basis.centring.std)
