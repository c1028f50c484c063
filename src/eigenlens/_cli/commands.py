"""What each command does. The library is imported only when one runs, so that ``--help`` is quick."""

from collections.abc import Sequence
from pathlib import Path

import click

from eigenlens._cli import terminal
from eigenlens._cli.options import Fitting, Focus, Reading, Results, Scoring, Selecting
from eigenlens._text import say

_DEMO_REPORT = "eigenlens-demo.html"


def analyze(
    files: Sequence[str],
    fitting: Fitting,
    selecting: Selecting,
    results: Results,
    reading: Reading,
) -> None:
    from eigenlens._cli.fitting import fit
    from eigenlens._cli.paths import check_paths
    from eigenlens._cli.results import deliver, outputs_of

    check_paths(files, outputs_of(results))
    deliver(fit(files, fitting, selecting, reading), results, _as_typed())


def transform(
    model: str,
    files: Sequence[str],
    scoring: Scoring,
    reading: Reading,
) -> None:
    from eigenlens._cli.fitting import read
    from eigenlens._cli.paths import TABLE, Output, check_paths
    from eigenlens._cli.scores import write_new_scores
    from eigenlens._model import load

    check_paths([model, *files], [Output("-o", scoring.output, TABLE)])
    write_new_scores(load(model), read(files, reading), scoring)


def explain(
    files: Sequence[str], lesson: Focus, fitting: Fitting, selecting: Selecting, reading: Reading
) -> None:
    from eigenlens._cli.fitting import fit
    from eigenlens._cli.paths import PAGE, Output, check_paths
    from eigenlens._lesson.lesson import explain

    check_paths(files, [Output("-o", lesson.output, PAGE)])
    result = fit(files, fitting, selecting, reading)
    explanation = explain(result, row=lesson.row, variable=lesson.variable, component=lesson.component)
    if lesson.output is None:
        terminal.write(str(explanation))
    else:
        explanation.save(lesson.output)
    terminal.show_notes(result.notes)
    if lesson.output is not None:
        terminal.show_written(lesson.output)


def demo() -> None:
    from eigenlens._cli.paths import PAGE, Output, check_paths
    from eigenlens._cli.printout import summary
    from eigenlens._examples import example
    from eigenlens._pca import pca
    from eigenlens._report.report import write_page

    check_paths([], [Output("demo", _DEMO_REPORT, PAGE)])
    penguins = example("penguins").dropna(subset="body_mass_g")
    result = pca(penguins, scale=True, columns="bill_length_mm..body_mass_g", supplementary="species")
    terminal.write_styled(summary(result, None, terminal.width(), opening=say("cli.demo.about")))
    write_page(
        result,
        _DEMO_REPORT,
        title=say("cli.demo.title"),
        color="species",
        command=_as_typed(),
    )
    terminal.write(say("cli.demo.report", path=str(Path(_DEMO_REPORT).resolve())))


def _as_typed() -> list[str]:
    return list(click.get_current_context().obj)
