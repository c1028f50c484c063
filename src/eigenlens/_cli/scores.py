"""Tables of scores, streamed so that their length costs no memory."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from eigenlens._cli import terminal
from eigenlens._cli.fitting import rows_to_exclude
from eigenlens._cli.lists import columns_among, split_names
from eigenlens._cli.options import Given
from eigenlens._engine.matrices import Floats, cells_where, dense
from eigenlens._errors import AnalysisWarning, InputError
from eigenlens._files.table import Table
from eigenlens._files.writing import write_rows
from eigenlens._fit import Fit
from eigenlens._model import new_rows
from eigenlens._notes import Note
from eigenlens._screening.missing_codes import codes_in_new_rows
from eigenlens._sources.chunks import Chunk, Request
from eigenlens._sources.columns import Finder
from eigenlens._sources.source import Source
from eigenlens._text import say

if TYPE_CHECKING:
    from eigenlens._stats.components import Components

NamedColumns = dict[str, NDArray[Any]]
_SCREENED_ROWS = 2000


def fitted_scores(
    fit: Fit, rotation: Components | None, keep: Sequence[str] = (), path: str | None = None
) -> Iterator[NamedColumns]:
    """``keep`` names input columns to copy, for the file ``path``."""
    basis, names = fit.basis, fit.components + (rotation.names if rotation else [])
    weights = rotation.weights if rotation else None

    def work(chunk: Chunk) -> NamedColumns:
        scores = basis.scores(chunk.x)
        return dict(zip(names, [*scores.T, *([] if weights is None else (scores @ weights).T)], strict=True))

    return _beside_kept_columns(fit.rows(), work, keep, path)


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
        chunks = _beside_kept_columns(source, work, given["keep"], path)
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


def _beside_kept_columns(
    source: Source, work: Callable[[Chunk], NamedColumns], keep: Sequence[str], path: str | None
) -> Iterator[NamedColumns]:
    """The rows' labels, the input columns that ``keep`` names, and then what ``work`` gives."""
    schema, suffix = source.reader.schema, (path or ".csv").lower().rpartition(".")[2]
    found = Finder(schema).many(split_names(keep, columns_among(schema.names)), "keep")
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


def _judge(fit: Fit) -> Callable[[Chunk], NamedColumns]:
    from eigenlens._stats.outliers import Monitor

    return Monitor.of(fit, fitted=False).judge


def _missing_codes(source: Source, fit: Fit) -> list[Note]:
    """A model does not remember --na-values, so a 99 left out of the fit could be scored as an answer."""
    numbers = dense(source.reader.ends(source.selection.columns.variables, (), _SCREENED_ROWS).numbers)
    centring = fit.basis.centring
    # The spread of prepared columns says nothing of how far out a cell is as it was typed.
    std = centring.std + np.inf if fit.preparation else centring.std
    return codes_in_new_rows(source.names, numbers.astype(float), centring.mean, std)
