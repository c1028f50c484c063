"""What each command does. The library is imported only when one runs, so that ``--help`` is quick."""

from contextlib import nullcontext
from pathlib import Path

import click

from eigenlens._cli import terminal
from eigenlens._cli.options import Given, require_with
from eigenlens._text import say

_DEMO_REPORT = "eigenlens-demo.html"
_DEMO_EXPLORER = "eigenlens-demo-explorer.html"


def analyze(given: Given) -> None:
    from eigenlens._cli.fitting import fit_files
    from eigenlens._cli.results import checked_outputs, deliver

    outputs = checked_outputs(given)
    deliver(fit_files(given), outputs, _as_typed(), as_json=given["json"])


def transform(given: Given) -> None:
    from eigenlens._cli.fitting import new_table
    from eigenlens._cli.paths import Output, check_paths, inputs_of
    from eigenlens._fit.model_file import read_model
    from eigenlens._views.new_scores import write_new_scores
    from eigenlens._write.guard import TABLE

    require_with(given, "figures", "outliers")
    require_with(given, "level", "outliers")
    path, outputs = given["output"], [Output("-o", given["output"], TABLE)]
    if given["figures"] is not None:
        from eigenlens.plot._saving import CHART_NAMES

        outputs.append(Output("--figures", given["figures"], files=CHART_NAMES))
    check_paths(inputs_of(given), outputs)
    fit = read_model(given["model"])
    table, scoring = new_table(fit, given)
    with terminal.writing_data() if path is None else nullcontext():
        notes = write_new_scores(fit, table, path, scoring)
    terminal.show_notes(notes)
    for written in filter(None, (path, given["figures"])):
        terminal.show_written(written)


def open_app(given: Given) -> None:
    from eigenlens._views.app.server import serve

    serve(given["file"], given["port"], not given["no_browser"])


def merge(given: Given) -> None:
    from eigenlens._cli.fitting import merge_files
    from eigenlens._cli.results import checked_outputs, deliver

    outputs = checked_outputs({**given, "mergeable": given["save"] is not None})
    deliver(merge_files(given), outputs, _as_typed(), as_json=given["json"])


def explain(given: Given) -> None:
    from eigenlens._cli.fitting import fit_files
    from eigenlens._cli.paths import Output, check_paths, inputs_of
    from eigenlens._fit.analysis import Analysis
    from eigenlens._views.lesson.lesson import explain
    from eigenlens._write.guard import PAGE

    path = given["output"]
    check_paths(inputs_of(given), [Output("-o", path, PAGE)])
    result = Analysis(fit_files(given).fit)
    lesson = explain(result, row=given["row"], variable=given["variable"], component=given["component"])
    if path is None:
        terminal.write(str(lesson))
    else:
        lesson.save(path)
    terminal.show_notes(result.notes)
    if path is not None:
        terminal.show_written(path)


def demo(_: Given) -> None:
    from eigenlens._cli.paths import Output, check_paths
    from eigenlens._examples import example
    from eigenlens._run.pca import pca
    from eigenlens._views.explorer.explorer import explorer_of
    from eigenlens._views.report.report import write_page
    from eigenlens._views.summary.summary import Summary
    from eigenlens._views.terminal.printout import printout
    from eigenlens._write.guard import PAGE

    check_paths([], [Output("demo", path, PAGE) for path in (_DEMO_REPORT, _DEMO_EXPLORER)])
    penguins = example("penguins").dropna(subset="body_mass_g")
    result = pca(penguins, scale=True, columns="bill_length_mm..body_mass_g", supplementary="species")
    summary, about = Summary.of(result, "demo", color="species"), say("cli.demo.about")
    terminal.write_styled(printout(summary, terminal.width(), opening=about))
    write_page(summary, _DEMO_REPORT, title=say("cli.demo.title"), command=_as_typed(), origin=about)
    explorer_of(summary).save(_DEMO_EXPLORER)
    terminal.write(say("cli.demo.explorer", path=str(Path(_DEMO_EXPLORER).resolve())))
    terminal.write(say("cli.demo.report", path=str(Path(_DEMO_REPORT).resolve())))


def _as_typed() -> list[str]:
    return list(click.get_current_context().obj)
