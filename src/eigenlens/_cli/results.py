"""What ``analyze`` hands over: first the files, then the summary or JSON, then the notes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from eigenlens._analysis import Analysis
from eigenlens._cli import terminal
from eigenlens._cli.json_output import print_json
from eigenlens._cli.options import Results
from eigenlens._cli.paths import MODEL, PAGE, TABLE, WORKBOOK, Output
from eigenlens._cli.scores import fitted_scores
from eigenlens._files.writing import write_rows, write_workbook
from eigenlens._text import say

if TYPE_CHECKING:
    from eigenlens._stats.rotate import Rotation


def outputs_of(results: Results) -> Iterator[Output]:
    yield Output("--scores", results.scores, TABLE)
    yield Output("--tables", results.tables, WORKBOOK)
    yield Output("--save", results.save, MODEL)
    yield Output("--report", results.report, PAGE)
    if results.figures is not None:
        from eigenlens.plot._saving import FILE_NAMES

        yield Output("--figures", results.figures, files=FILE_NAMES)


def deliver(result: Analysis, results: Results, command: Sequence[str]) -> None:
    """Whatever can be refused is tried before the first file, and a closed pipe cannot cost a file."""
    remarks = [*_check(result, results)]
    rotation = _rotation(result, results.rotate)
    show = _printer(result, rotation, as_json=results.json)
    written = [*_write_tables(result, rotation, results), *_write_pictures(result, results, command, remarks)]
    if results.save:
        result.save(results.save)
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
    for path in results.scores, results.tables:
        if path and path.lower().endswith(WORKBOOK):
            from eigenlens._files.sheets import check_fits

            check_fits(path, say("cli.sheets.scores"), result.n_rows, len(result._components) + 1)
    if results.rotate and results.save:
        yield say("cli.model_unrotated")
    if results.color is not None:
        from eigenlens._geometry.groups import color_column

        color_column(result, results.color)
        if not (results.report or results.figures):
            yield say("cli.color_unused")


def _rotation(result: Analysis, method: str | None) -> Rotation | None:
    if method is None:
        return None
    from eigenlens._stats.rotate import rotate

    return rotate(result, method)


def _write_tables(result: Analysis, rotation: Rotation | None, results: Results) -> Iterator[str]:
    if results.tables:
        from eigenlens._cli.workbook_tables import sheets

        write_workbook(results.tables, sheets(result, rotation))
        yield results.tables
    if results.scores:
        write_rows(results.scores, fitted_scores(result, rotation))
        yield results.scores


def _write_pictures(
    result: Analysis, results: Results, command: Sequence[str], remarks: list[str]
) -> Iterator[str]:
    if results.report:
        from eigenlens._report.report import write_page

        write_page(result, results.report, color=results.color, command=command, rotation=results.rotate)
        yield results.report
    if results.figures:
        from eigenlens.plot._saving import save_figures

        save_figures(result, results.figures, color=results.color, skipped=remarks.append)
        yield results.figures


def _printer(result: Analysis, rotation: Rotation | None, *, as_json: bool) -> Callable[[], None]:
    if as_json:
        return lambda: print_json(result, rotation)
    from eigenlens._cli.printout import summary

    lines = list(summary(result, rotation, terminal.width()))
    return lambda: terminal.write_styled(lines)
