"""New rows scored by a model and written to a file, with what there is to say about them."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from eigenlens._engine.matrices import cells_where
from eigenlens._fit.fit import Fit
from eigenlens._fit.gaps import treating
from eigenlens._fit.model import new_rows
from eigenlens._read.table import Table
from eigenlens._rows.chunks import Chunk
from eigenlens._text import say
from eigenlens._text.arguments import float_type, fraction
from eigenlens._text.errors import AnalysisWarning
from eigenlens._text.notes import Note
from eigenlens._views.alarms import Alarms
from eigenlens._views.score_tables import NamedColumns, beside_kept_columns, stored_columns
from eigenlens._write.tables import write_rows


@dataclass(frozen=True)
class Scoring:
    """How to score new rows. Each field is named like an option of ``eigenlens transform``."""

    labels: str | None = None
    keep: Sequence[str] | None = None
    metadata: str | None = None
    exclude_rows: Sequence[str] = ()
    whiten: bool = False
    missing: str = "blank"
    outliers: bool = False
    level: float = 0.99
    dtype: str | None = None
    figures: str | None = None


def write_new_scores(fit: Fit, table: Table, path: str | None, scoring: Scoring) -> list[Note]:
    """Write to ``path``, or as CSV to standard output. The notes tell of gaps, doubts and alarms."""
    suffix, dtype = Path(path or "out.csv").suffix.lower(), float_type("dtype", scoring.dtype)
    basis, names = fit.basis, fit.components
    blanks: list[tuple[int, set[int]]] = []  # for each chunk: its rows with gaps, and the variables at fault
    spreads = np.sqrt(basis.values) if scoring.whiten else 1
    alarms = Alarms(fit, fraction("level", scoring.level)) if scoring.outliers else None
    further = stored_columns(fit, dtype)
    as_list = _list_column(fit) if scoring.dtype and suffix == ".parquet" else None

    def work(chunk: Chunk) -> NamedColumns:
        scores = basis.scores(chunk.x)
        is_blank = np.isnan(scores[:, 0])
        is_blank[list(chunk.unfit)] = False  # a row that a step cannot take has a warning of its own
        blanks.append((int(is_blank.sum()), set(cells_where(np.isnan, chunk.x[is_blank])[1].tolist())))
        shown = (scores / spreads).astype(dtype, copy=False)
        columns = {as_list: shown} if as_list else dict(zip(names, shown.T, strict=True))
        columns |= alarms.judge(chunk) if alarms else {}
        if alarms and suffix == ".npy":  # which holds no text, and numbers of one type
            del columns["cause"]
            columns |= {name: columns[name].astype(dtype) for name in ("t2", "q", "t2_limit", "q_limit")}
        return columns | further(scores)

    with warnings.catch_warnings(record=True) as doubts:
        warnings.simplefilter("always", AnalysisWarning)
        source = new_rows(
            fit,
            table,
            scoring.labels,
            missing=scoring.missing,
            metadata=scoring.metadata,
            exclude_rows=scoring.exclude_rows,
        )
        chunks = beside_kept_columns(source, work, scoring.keep, suffix)
        if scoring.figures:
            from eigenlens.plot._saving import save_chart

            # The pass for the scores will warn of any constant that moved.
            save_chart(fit, source.changed(constants=None), scoring.figures, scoring.level)
        write_rows(path, chunks, source.reader.schema.paths)
    notes = [*table.notes, *dict.fromkeys(_as_note(doubt.message) for doubt in doubts)]
    if n_blank := sum(n for n, _ in blanks):
        notes.append(_about_blanks(fit, n_blank, {k for _, variables in blanks for k in variables}, scoring))
    return [*notes, *(alarms.notes(source) if alarms else ())]


def _as_note(warning: Warning | str) -> Note:
    return getattr(warning, "note", None) or Note("new-rows", "warning", str(warning))


def _about_blanks(fit: Fit, n_rows: int, variables: set[int], scoring: Scoring) -> Note:
    if fit.recipe.reads_whole_rows:  # every variable is then blank, whichever had the gap
        return Note("new-rows", "warning", say("scoring.blank_whole_rows", n=n_rows))
    if scoring.missing == "impute":
        return Note("new-rows", "warning", say("scoring.empty_rows", n=n_rows))
    names = fit.recipe.columns_behind(fit.names)
    columns = list(dict.fromkeys(names[k] for k in sorted(variables)))
    message = say("scoring.blank_scores", n=n_rows, columns=columns)
    return Note("new-rows", "warning", message, tuple(columns), treating("impute"))


def _list_column(fit: Fit) -> str | None:
    """The column of lists that the variables are the places of, if they are."""
    names = [str(name) for name in fit.naming.variables]
    stem = names[0].removesuffix("[0]")
    return stem if names == [f"{stem}[{place}]" for place in range(len(names))] else None
