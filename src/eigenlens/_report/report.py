"""``write_report``: findings, evidence, methods and the lesson, in one HTML file."""

import os
from collections.abc import Sequence
from pathlib import Path

from eigenlens import __version__
from eigenlens._analysis import Analysis
from eigenlens._errors import InputError
from eigenlens._files.atomic import replacing
from eigenlens._geometry.coloring import coloring_of
from eigenlens._lesson.lesson import lesson_blocks
from eigenlens._model import fit_of
from eigenlens._pages.document import Code, Paragraph, Section, left_out
from eigenlens._pages.page import Page, checked_path
from eigenlens._progress import task
from eigenlens._report.evidence import evidence
from eigenlens._report.findings import findings
from eigenlens._report.methods import methods
from eigenlens._report.recipe import python_code, shell_line
from eigenlens._report.survey import Survey
from eigenlens._text import language, printable, say, speaking

_LESSON_COMPONENTS = 50


def write_report(
    result: Analysis,
    path: str | os.PathLike[str],
    *,
    lang: str | None = None,
    title: str | None = None,
    color: str | int | None = None,
) -> None:
    """Write one HTML file that needs no network: the findings in plain words, and all that backs them.

    It interprets the components that ``result`` was told to keep; if no count was given, those that
    ``choose_components`` recommends. ``color`` names a column that colours the rows in the score plots.

    >>> import eigenlens, pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "report.html")
    ...     write_report(eigenlens.pca(eigenlens.example("exams")), path, lang="en", title="Marks")
    ...     "<h1>Marks</h1>" in path.read_text("utf-8")
    True
    """
    with speaking(lang):
        write_page(Analysis(fit_of(result, "write_report")), path, title=title, color=color)


def write_page(
    result: Analysis,
    path: str | os.PathLike[str],
    *,
    title: str | None = None,
    color: str | int | None = None,
    command: Sequence[str] | None = None,
    rotation: str | None = None,
) -> None:
    """``command`` is the command line that makes this report; ``rotation`` is a method of ``rotate``."""
    coloring_of(fit_of(result), color)
    # The file is opened first, so that a path that cannot be written is refused before the long work.
    with replacing(checked_path(path, fit_of(result))) as draft, task(say("report.writing")):
        survey = Survey.of(result, rotation)
        options = {"lang": language(), "title": title, "color": color}
        code = python_code(result, Path(path).name, options) if command is None else shell_line(command)
        recipe = Paragraph(say("report.recipe.text", version=__version__)), Code(code)
        sections = [
            findings(survey),
            *evidence(survey, color),
            Section(say("report.methods.title"), [Paragraph(methods(survey), "quote")]),
            Section(say("report.recipe.title"), recipe),
            _lesson(survey.result),
        ]
        heading = say("report.title") if title is None else printable(title)
        page = Page(heading, _subtitle(result), sections, contents=True)
        draft.write_bytes(page.html().encode())


def _subtitle(result: Analysis) -> str:
    matrix = say(
        "model.correlation" if fit_of(result).basis.centring.scaling.standardises else "model.covariance"
    )
    sizes = say("report.subtitle", n=fit_of(result).basis.n_rows, p=len(fit_of(result).names), matrix=matrix)
    files = [Path(path).name for path in fit_of(result).rows().reader.schema.paths if path != "-"]
    return say("report.from_files", files=files, sizes=sizes) if files else sizes


def _lesson(result: Analysis) -> Section:
    try:
        _, blocks = lesson_blocks(fit_of(result).first(_LESSON_COMPONENTS))
    except InputError as refusal:
        return Section(say("report.lesson"), [left_out(say("report.lesson"), refusal)])
    return Section(say("report.lesson"), blocks, "lesson")
