"""What ``transform`` does with new rows."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from typing import TYPE_CHECKING

import numpy as np

from eigenlens._cli import terminal
from eigenlens._cli.fitting import rows_to_exclude
from eigenlens._cli.lists import columns_among, split_names
from eigenlens._cli.options import Given
from eigenlens._engine.matrices import cells_where, dense
from eigenlens._fit.fit import Fit
from eigenlens._fit.model import new_rows
from eigenlens._read.table import Table
from eigenlens._roles.missing_codes import codes_in_new_rows
from eigenlens._rows.chunks import Chunk
from eigenlens._rows.source import Source
from eigenlens._text import say
from eigenlens._text.errors import AnalysisWarning
from eigenlens._text.notes import Note
from eigenlens._views.score_tables import NamedColumns, beside_kept_columns
from eigenlens._write.tables import write_rows

if TYPE_CHECKING:
    pass

_SCREENED_ROWS = 2000


def write_new_scores(fit: Fit, table: Table, given: Given) -> None:
    basis, names, path, blank = fit.basis, fit.components, given["output"], 0
    judge = _judge(fit) if given["outliers"] else lambda _: {}
    spreads = np.sqrt(basis.values) if given["whiten"] else 1
    with_gaps: set[int] = set()

    def work(chunk: Chunk) -> NamedColumns:
        scores = basis.scores(chunk.x) / spreads
        with_gaps.update(cells_where(np.isnan, chunk.x[np.isnan(scores[:, 0])])[1].tolist())
        return dict(zip(names, scores.T, strict=True)) | judge(chunk)

    def counted(chunks: Iterator[NamedColumns]) -> Iterator[NamedColumns]:
        nonlocal blank
        for columns in chunks:
            blank += int(np.isnan(columns[names[0]]).sum())
            yield columns

    with warnings.catch_warnings(record=True) as doubts:
        warnings.simplefilter("always", AnalysisWarning)
        missing, metadata = given["missing"] or "blank", given["metadata"]
        unwanted = rows_to_exclude(fit, [table], given)
        source = new_rows(
            fit, table, given["labels"], missing=missing, metadata=metadata, exclude_rows=unwanted
        )
        chunks = beside_kept_columns(
            source, work, split_names(given["keep"], columns_among(source.reader.schema.names)) or (), path
        )
        if given["figures"]:
            from eigenlens.plot._saving import save_chart

            save_chart(fit, source.changed(constants=None), given["figures"])  # the scores' pass will warn
        with terminal.writing_data() if path is None else nullcontext():
            write_rows(path, counted(chunks))
    terminal.show_notes([*table.notes, *_missing_codes(source, fit)])
    for doubt in doubts:
        terminal.show_warning(str(doubt.message))
    if blank:
        columns = [source.names[k] for k in sorted(with_gaps)]
        terminal.show_warning(say("cli.blank_scores", n=blank, columns=columns))
    for written in filter(None, (path, given["figures"])):
        terminal.show_written(written)


def _judge(fit: Fit) -> Callable[[Chunk], NamedColumns]:
    from eigenlens._stats.outlying.outliers import Monitor

    return Monitor.of(fit, fitted=False).judge


def _missing_codes(source: Source, fit: Fit) -> list[Note]:
    """A model does not remember --na-values, so a 99 left out of the fit could be scored as an answer."""
    numbers = dense(source.reader.ends(source.selection.columns.variables, (), _SCREENED_ROWS).numbers)
    centring = fit.basis.centring
    # The spread of prepared columns says nothing of how far out a cell is as it was typed.
    std = centring.std + np.inf if fit.preparation else centring.std
    return codes_in_new_rows(source.names, numbers.astype(float), centring.mean, std)
