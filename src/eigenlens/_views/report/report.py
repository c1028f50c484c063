"""``write_report``: findings, evidence, methods and the lesson, in one HTML file."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from eigenlens._fit.fit import Fit
from eigenlens._fit.model import Model
from eigenlens._stats.rotation.rotate import Rotation
from eigenlens._text import printable, say, speaking
from eigenlens._text.errors import InputError
from eigenlens._text.progress import task
from eigenlens._views.lesson.lesson import lesson_blocks
from eigenlens._views.pages.document import Element, Paragraph, Section
from eigenlens._views.pages.page import Page
from eigenlens._views.report.about_clusters import about_clusters
from eigenlens._views.report.about_data import about_data
from eigenlens._views.report.about_rows import about_groups, about_outliers, about_scores
from eigenlens._views.report.about_variables import about_unrotated, about_variables
from eigenlens._views.report.about_variance import about_intervals, about_variance
from eigenlens._views.report.methods import methods
from eigenlens._views.report.reproduction import reproduction
from eigenlens._views.summary.findings import findings
from eigenlens._views.summary.statements import left_out
from eigenlens._views.summary.summary import Summary
from eigenlens._write.atomic import write_file
from eigenlens._write.guard import PAGE

_LESSON_COMPONENTS = 50


def write_report(
    result: Model | Rotation,
    path: str | os.PathLike[str],
    *,
    lang: str | None = None,
    title: str | None = None,
    color: Any = None,
) -> None:
    """Write one HTML file that needs no network: the findings in plain words, and all that backs them.

    ``result`` may also be a rotation, or a result or model without rows. The report interprets the
    components that it was told to keep; if no count was given, those that ``choose_components`` recommends.
    ``color`` colours the rows in the score plots: a column's name, or one value per row. If it sorts the
    rows into groups, the report says how these differ.

    >>> import eigenlens, pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "report.html")
    ...     write_report(eigenlens.pca(eigenlens.example("exams")), path, lang="en", title="Marks")
    ...     "<h1>Marks</h1>" in path.read_text("utf-8")
    True
    """
    with speaking(lang):
        write_page(Summary.of(result, "write_report", color), path, title=title)


def write_page(
    summary: Summary,
    path: str | os.PathLike[str],
    *,
    title: str | None = None,
    command: Sequence[str] | None = None,
    origin: str = "",
) -> None:
    """``command`` is the command line that makes this report. ``origin`` says where bundled data is from."""
    fit = summary.fit
    # What can be refused is tried before the long work: changed data, the colours, and the path.
    if fit.source:
        fit.rows()
    _ = summary.groupings

    def content() -> bytes:
        with task(say("report.writing")):
            code = reproduction(summary, Path(path).name, title, command)
            return _page(summary, title, origin, code).html().encode()

    write_file(path, content, PAGE, fit.inputs)


def _page(summary: Summary, title: str | None, origin: str, code: Iterable[Element]) -> Page:
    parts = {
        "variance": about_variance(summary),
        "rotated" if summary.rotation else "variables": about_variables(summary),
        "scores": about_scores(summary),
        "clusters": about_clusters(summary),
        "groups": about_groups(summary),
        "unrotated": about_unrotated(summary),
        "intervals": about_intervals(summary),
        "outliers": about_outliers(summary),
        "data": about_data(summary, origin),
        "methods": [Paragraph(methods(summary), "quote")],
        "reproduction": code,
    }
    sections = [Section(say(f"report.{key}.title"), list(blocks)) for key, blocks in parts.items()]
    sections = [_findings(summary), *(each for each in sections if each.blocks), _lesson(summary.widest)]
    heading = say("report.title") if title is None else printable(title)
    return Page(heading, _subtitle(summary), sections, contents=True)


def _findings(summary: Summary) -> Section:
    topics = [Section(topic.title, topic.statements) for topic in findings(summary)]
    return Section(say("report.findings"), topics, "findings")


def _subtitle(summary: Summary) -> str:
    fit = summary.fit
    kind = "rows" if fit.estimate.observed else "matrix" if fit.n_rows else "bare_matrix"
    sizes = say(f"report.subtitle.{kind}", n=fit.n_rows, p=fit.shape.p, matrix=fit.matrix_name)
    if summary.rotation:
        method = say(f"stats.method.{summary.rotation.rotation}")
        sizes = say("report.subtitle.rotated", sizes=sizes, method=method)
    files = [Path(path).name for path in (fit.call.paths if fit.call else ()) if path != "-"]
    return say("report.subtitle.files", files=files, sizes=sizes) if files else sizes


def _lesson(fit: Fit) -> Section:
    try:
        _, blocks = lesson_blocks(fit.first(_LESSON_COMPONENTS))
    except InputError as refusal:
        return Section(say("report.lesson"), [left_out(say("report.lesson"), refusal)])
    return Section(say("report.lesson"), blocks, "lesson")
