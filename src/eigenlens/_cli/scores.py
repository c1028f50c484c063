"""Tables of scores, streamed so that their length costs no memory."""

from collections.abc import Iterator
from contextlib import nullcontext
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenlens._analysis import Analysis
from eigenlens._cli import terminal
from eigenlens._cli.options import Scoring
from eigenlens._files.table import Table
from eigenlens._files.writing import write_rows
from eigenlens._model import Model
from eigenlens._sources.chunks import Chunk
from eigenlens._text import say

Columns = dict[str, NDArray[Any]]


def fitted_scores(result: Analysis, rotation: None) -> Iterator[Columns]:
    basis, names = result._basis, result._components

    def work(chunk: Chunk) -> Columns:
        return dict(zip(names, basis.scores(chunk.x).T, strict=True))

    return result._rows().stream(work)


def write_new_scores(model: Model, table: Table, scoring: Scoring) -> None:
    basis, names, blank = model._basis, model._components, 0

    def work(chunk: Chunk) -> Columns:
        return dict(zip(names, basis.scores(chunk.x).T, strict=True))

    def counted(chunks: Iterator[Columns]) -> Iterator[Columns]:
        nonlocal blank
        for columns in chunks:
            blank += int(np.isnan(columns[names[0]]).sum())
            yield columns

    with terminal.writing_data() if scoring.output is None else nullcontext():
        write_rows(scoring.output, counted(model._match(table, scoring.labels).stream(work)))
    terminal.show_notes(table.notes)
    if blank:
        terminal.show_warning(say("cli.blank_scores", n=blank))
    if scoring.output is not None:
        terminal.show_written(scoring.output)
