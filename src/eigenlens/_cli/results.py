"""What ``analyze`` and ``merge`` hand over: first the files, then the summary or JSON, then the notes."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import click

from eigenlens._analysis import Analysis
from eigenlens._arguments import option_name
from eigenlens._cli import terminal
from eigenlens._cli.json_output import print_json
from eigenlens._cli.paths import MODEL, PAGE, TABLE, WORKBOOK, Output
from eigenlens._cli.scores import fitted_scores
from eigenlens._files.writing import write_rows, write_workbook
from eigenlens._model import fit_of
from eigenlens._text import say

if TYPE_CHECKING:
    from eigenlens._explorer.explorer import Explorer
    from eigenlens._stats.components import Components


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
    rotate: str | None = None
    no_normalize: bool = False
    scores: str | None = None
    keep: Sequence[str] = ()
    color: str | None = None

    def __post_init__(self) -> None:
        needs = {"mergeable": "save", "keep": "scores", "no_normalize": "rotate", "components": "figures"}
        for name, other in needs.items():
            if getattr(self, name) and getattr(self, other) is None:
                raise click.UsageError(
                    say("cli.usage.needs", option=option_name(name), other=option_name(other))
                )

    @property
    def plane(self) -> list[str] | None:
        return None if self.components is None else re.split("[,、，]", self.components)

    def outputs(self) -> Iterator[Output]:
        yield Output("--scores", self.scores, TABLE)
        yield Output("--tables", self.tables, WORKBOOK)
        yield Output("--save", self.save, MODEL)
        yield Output("--report", self.report, PAGE)
        yield Output("--explore", self.explore, PAGE)
        if self.figures is not None:
            from eigenlens.plot._saving import FILE_NAMES

            yield Output("--figures", self.figures, files=FILE_NAMES)


def deliver(result: Analysis, results: Results, command: Sequence[str]) -> None:
    """Whatever can be refused is tried before the first file, and a closed pipe cannot cost a file."""
    remarks = [*_check(result, results)]
    rotation = _rotation(result, results)
    if results.plane:
        from eigenlens._summary.summary import Summary
        from eigenlens.plot._saving import plane_numbers

        plane_numbers(Summary(fit_of(result), rotation), results.plane)
    show = _printer(result, rotation, as_json=results.json)
    explorer = _explorer(result, rotation, results)
    written = [
        *_write_tables(result, rotation, results),
        *_write_pictures(result, rotation, results, command, remarks),
    ]
    if explorer and results.explore:
        explorer.save(results.explore)
        written.append(results.explore)
    if results.save:
        result.save(results.save, mergeable=results.mergeable)
        written.append(results.save)
    try:
        show()
    finally:
        for remark in remarks:
            terminal.show_note(remark)
        terminal.show_notes(note for note in result.notes if note.level == "warning" or not results.json)
        for path in written:
            terminal.show_written(path)


def _check(result: Analysis, results: Results) -> Iterator[str]:
    """Raises for what cannot be done, and yields a remark for what has no effect."""
    fit = fit_of(result)
    if results.scores:
        fit.rows()
    if results.save:
        fit.require("--save", "n_rows", "mean", "std")
    if results.mergeable:
        fit.method.require_poolable()
    for path in (results.scores, results.tables) if fit.source else ():
        if path and path.lower().endswith(WORKBOOK):
            from eigenlens._files.sheets import check_fits

            check_fits(
                path,
                say("cli.sheets.scores"),
                fit_of(result).basis.n_rows,
                len(fit_of(result).components) + 1,
            )
    if results.rotate and results.save:
        yield say("cli.model_unrotated")
    if results.color is not None:
        from eigenlens._geometry.coloring import coloring_of

        coloring_of(fit_of(result), results.color)
        if not (results.report or results.explore or results.figures):
            yield say("cli.color_unused")


def _rotation(result: Analysis, results: Results) -> Components | None:
    if results.rotate is None:
        return None
    from eigenlens._stats.rotate import rotated

    return rotated(fit_of(result), results.rotate, normalize=not results.no_normalize)


def _explorer(result: Analysis, rotation: Components | None, results: Results) -> Explorer | None:
    if not results.explore:
        return None
    from eigenlens._explorer.explorer import explorer_of
    from eigenlens._summary.summary import Summary

    return explorer_of(Summary(fit_of(result), rotation, results.color))


def _write_tables(result: Analysis, rotation: Components | None, results: Results) -> Iterator[str]:
    if results.tables:
        from eigenlens._cli.workbook_tables import sheets

        write_workbook(results.tables, sheets(result, rotation))
        yield results.tables
    if results.scores:
        write_rows(results.scores, fitted_scores(fit_of(result), rotation, results.keep, results.scores))
        yield results.scores


def _write_pictures(
    result: Analysis,
    rotation: Components | None,
    results: Results,
    command: Sequence[str],
    remarks: list[str],
) -> Iterator[str]:
    if results.report:
        from eigenlens._report.report import write_page

        write_page(result, results.report, color=results.color, command=command, rotation=results.rotate)
        yield results.report
    if results.figures:
        from eigenlens._summary.summary import Summary
        from eigenlens.plot._saving import save_figures

        summary = Summary(fit_of(result), rotation, results.color)
        save_figures(summary, results.figures, plane=results.plane, skipped=remarks.append)
        yield results.figures


def _printer(result: Analysis, rotation: Components | None, *, as_json: bool) -> Callable[[], None]:
    if as_json:
        return lambda: print_json(result, rotation)
    from eigenlens._cli.printout import summary

    lines = list(summary(result, rotation, terminal.width()))
    return lambda: terminal.write_styled(lines)
