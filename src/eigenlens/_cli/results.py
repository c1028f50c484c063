"""What ``analyze`` and ``merge`` hand over: first the files, then the summary or JSON, then the notes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import click

from eigenlens._cli import terminal
from eigenlens._cli.json_output import print_json
from eigenlens._cli.paths import MODEL, PAGE, TABLE, WORKBOOK, Output
from eigenlens._fit.analysis import Analysis
from eigenlens._fit.fit import Fit
from eigenlens._run.outcome import Outcome
from eigenlens._text import say
from eigenlens._text.arguments import option_name
from eigenlens._views.score_tables import fitted_scores
from eigenlens._write.tables import write_rows, write_workbook

if TYPE_CHECKING:
    from rich.text import Text

    from eigenlens._stats.components import Components
    from eigenlens._views.summary.summary import Summary


@dataclass(frozen=True)
class Results:
    """The options that say what to hand over."""

    json: bool = False
    tables: str | None = None
    save: str | None = None
    mergeable: bool = False
    report: str | None = None
    explore: str | None = None
    figures: str | None = None
    components: str | None = None
    scores: str | None = None
    keep: Sequence[str] = ()
    color: str | None = None

    def __post_init__(self) -> None:
        needs = {"mergeable": "save", "components": "figures"}
        for name, other in needs.items():
            if getattr(self, name) and getattr(self, other) is None:
                raise click.UsageError(
                    say("cli.usage.needs", option=option_name(name), other=option_name(other))
                )

    def outputs(self) -> Iterator[Output]:
        yield Output("--scores", self.scores, TABLE)
        yield Output("--tables", self.tables, WORKBOOK)
        yield Output("--save", self.save, MODEL)
        yield Output("--report", self.report, PAGE)
        yield Output("--explore", self.explore, PAGE)
        if self.figures is not None:
            from eigenlens.plot._saving import FILE_NAMES

            yield Output("--figures", self.figures, files=FILE_NAMES)

    @property
    def plane(self) -> list[str] | None:
        return None if self.components is None else re.split("[,、，]", self.components)

    @property
    def draws(self) -> bool:
        return bool(self.report or self.explore or self.figures)


def deliver(outcome: Outcome, results: Results, command: Sequence[str]) -> None:
    """Whatever can be refused is tried before the first file, and a closed pipe cannot cost a file."""
    fit, rotation = outcome.fit, outcome.rotation
    results = replace(results, keep=outcome.options.keep or ())
    remarks = [*_check(fit, results)]
    # JSON alone is for a program, which should wait for nothing that it does not read.
    is_read = not results.json or results.draws or results.tables or results.color is not None
    summary = _summary(fit, rotation, results) if is_read else None
    warnings = summary.grouping.warnings if summary else ()
    lines = list(_printout(summary)) if summary and not results.json else None
    written = [*_write_views(summary, results, command, remarks)] if summary else []
    if results.scores:
        write_rows(results.scores, fitted_scores(fit, rotation, results.keep, results.scores))
        written.append(results.scores)
    if results.save:
        Analysis(fit).save(results.save, mergeable=results.mergeable)
        written.append(results.save)
    notes = [note for note in fit.notes if note.level == "warning"]
    if summary and not results.json:
        notes = summary.notes
        remarks += [doubt.sentence for doubt in summary.doubts] if results.report else []
    try:
        print_json(fit, rotation) if lines is None else terminal.write_styled(lines)
    finally:
        for remark in remarks:
            terminal.show_note(remark)
        terminal.show_notes(notes)
        for warning in warnings:
            terminal.show_warning(warning)
        for path in written:
            terminal.show_written(path)


def _check(fit: Fit, results: Results) -> Iterator[str]:
    """Raises for what cannot be done, and yields a remark for what has no effect."""
    if results.scores:  # the scores are streamed later, but the columns to keep are looked up now
        fitted_scores(fit, None, results.keep, results.scores)
    if results.save:
        fit.require("--save", "n_rows", "mean", "std")
    if results.mergeable:
        fit.method.require_poolable()
    for path in (results.scores, results.tables) if fit.source else ():
        if path and path.lower().endswith(WORKBOOK):
            from eigenlens._write.sheets import check_fits

            check_fits(path, say("workbook.sheets.scores"), fit.basis.n_rows, len(fit.components) + 1)
    if results.color is not None and not results.draws:
        yield say("cli.color_unused")


def _summary(fit: Fit, rotation: Components | None, results: Results) -> Summary:
    from eigenlens._views.summary.summary import Summary

    return Summary(fit, rotation, results.color, thorough=results.draws)


def _printout(summary: Summary) -> Iterator[Text]:
    from eigenlens._views.terminal.printout import printout

    return printout(summary, terminal.width())


def _write_views(
    summary: Summary, results: Results, command: Sequence[str], remarks: list[str]
) -> Iterator[str]:
    if results.plane:
        from eigenlens.plot._saving import plane_numbers

        plane_numbers(summary, results.plane)
    if results.explore:  # the first file, since the explorer refuses some results
        from eigenlens._views.explorer.explorer import explorer_of

        explorer_of(summary).save(results.explore)
        yield results.explore
    if results.tables:
        from eigenlens._views.workbook.sheets import sheets

        write_workbook(results.tables, sheets(summary))
        yield results.tables
    if results.report:
        from eigenlens._views.report.report import write_page

        write_page(summary, results.report, command=command)
        yield results.report
    if results.figures:
        from eigenlens.plot._saving import save_figures

        save_figures(summary, results.figures, plane=results.plane, skipped=remarks.append)
        yield results.figures
