"""The files that hand a run over. The command and the app both write them here."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from eigenlens._fit.model import Model
from eigenlens._run.outcome import Outcome
from eigenlens._text import say
from eigenlens._views.score_tables import fitted_scores, kept_positions
from eigenlens._write.guard import WORKBOOK
from eigenlens._write.tables import write_rows

if TYPE_CHECKING:
    from eigenlens._views.summary.summary import Summary


@dataclass(frozen=True)
class Outputs:
    """Where to write each file that is wanted. Each field is named like an option of the command."""

    scores: str | None = None
    tables: str | None = None
    save: str | None = None
    mergeable: bool = False
    report: str | None = None
    explore: str | None = None
    figures: str | None = None
    components: Sequence[str] | None = None
    """The two components of the planes among the figures."""

    @property
    def draws(self) -> bool:
        return bool(self.report or self.explore or self.figures)

    @property
    def needs_summary(self) -> bool:
        return self.draws or bool(self.tables)


def summary_of(outcome: Outcome, *, thorough: bool = True) -> Summary:
    from eigenlens._views.summary.summary import Summary

    return Summary.of_outcome(outcome, thorough=thorough)


def check_outputs(outcome: Outcome, outputs: Outputs) -> None:
    """Refuse now what would otherwise fail after some of the files were written."""
    fit = outcome.fit
    if outputs.scores or outcome.options.keep:
        kept_positions(fit.rows(), outcome.options.keep, _suffix(outputs.scores or ""))
    if outputs.save:
        fit.require("--save", "n_rows", "mean", "std")
    if outputs.mergeable:
        fit.method.require_poolable()
    for path in (outputs.scores, outputs.tables) if fit.source else ():
        if path and _suffix(path) in WORKBOOK:
            from eigenlens._write.sheets import check_fits

            check_fits(path, say("workbook.sheets.scores"), fit.basis.n_rows, len(fit.components) + 1)


def write_outputs(
    outcome: Outcome,
    outputs: Outputs,
    summary: Summary | None = None,
    *,
    command: Sequence[str] | None = None,
    skipped: Callable[[str], object] = lambda _: None,
) -> list[str]:
    """Returns the paths. The report quotes ``command``; ``skipped`` hears why a figure is left out."""
    check_outputs(outcome, outputs)
    written: list[str] = []
    if outputs.needs_summary:
        written += _write_views(outcome, summary or summary_of(outcome), outputs, command, skipped)
    if outputs.scores:
        write_rows(outputs.scores, fitted_scores(outcome, _suffix(outputs.scores)), outcome.fit.inputs)
        written.append(outputs.scores)
    if outputs.save:
        Model(outcome.stored).save(outputs.save, mergeable=outputs.mergeable)
        written.append(outputs.save)
    return written


def _write_views(
    outcome: Outcome,
    summary: Summary,
    outputs: Outputs,
    command: Sequence[str] | None,
    skipped: Callable[[str], object],
) -> Iterator[str]:
    if outputs.components:
        from eigenlens.plot._saving import plane_numbers

        plane_numbers(summary, outputs.components)
    if outputs.figures:
        from eigenlens.plot._saving import check_folder

        check_folder(summary, outputs.figures)
    if outputs.explore:
        from eigenlens._views.explorer.explorer import explorer_of

        explorer_of(summary).save(outputs.explore)
        yield outputs.explore
    if outputs.tables:
        from eigenlens._views.workbook.book import write_book

        write_book(outputs.tables, outcome, summary)
        yield outputs.tables
    if outputs.report:
        from eigenlens._views.report.report import write_page

        write_page(summary, outputs.report, command=command)
        yield outputs.report
    if outputs.figures:
        from eigenlens.plot._saving import save_figures

        save_figures(summary, outputs.figures, plane=outputs.components, skipped=skipped)
        yield outputs.figures


def _suffix(path: str) -> str:
    return Path(path).suffix.lower()
