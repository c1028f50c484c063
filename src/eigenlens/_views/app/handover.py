"""The files that a page takes away. Each is written by the same code as the command's."""

import shutil
import threading
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from eigenlens._fit.analysis import Analysis
from eigenlens._fit.model_file import read_model
from eigenlens._fit.reading import table_as_fitted
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._text.notes import Note
from eigenlens._text.progress import task
from eigenlens._views.app.messages import Json, as_message
from eigenlens._views.app.screens import ROW_LIST, command_of
from eigenlens._views.app.study import Study
from eigenlens._views.app.without_flags import without_flags
from eigenlens._views.app.workspace import Workspace
from eigenlens._views.new_scores import Scoring, write_new_scores
from eigenlens._views.outputs import Outputs, write_outputs

_ENDINGS = {
    "report": "-report.html",
    "tables": "-pca.xlsx",
    "explore": "-explorer.html",
    "scores": "-scores.csv",
    "figures": "-figures",
    "save": "-model.json",
}
"""By the field of ``Outputs``."""
_one_at_a_time = threading.Lock()
"""Matplotlib cannot draw on two threads."""


def hand_over(workspace: Workspace, study: Study, wanted: Json) -> Iterator[Json]:
    notes: list[Note] = []
    with _one_at_a_time, task(say("app.writing")):
        match wanted:
            case {"kind": "lesson", "variable": str(variable), "component": str(component)}:
                from eigenlens._views.lesson.lesson import explain

                path = workspace.new_path("lesson.html")
                kept = study.summary.kept
                fit = (
                    kept if component in kept.components else kept.leading(int(component.removeprefix("PC")))
                )
                told = (
                    replace(each, message=without_flags(each.message, each.remedies)) for each in fit.notes
                )
                fit = replace(fit, notes=tuple(told))
                explain(Analysis(fit), variable=variable, component=component).save(path)
            case {"kind": "new_scores", "upload": key}:
                file, fit = workspace.uploads[key], read_model(_output(workspace, study, "save", notes))
                path = workspace.new_path(_stem(file.name) + _ENDINGS["scores"])
                notes += write_new_scores(
                    fit, table_as_fitted(fit, [file]), str(path), Scoring(outliers=True)
                )
            case {"kind": "rows"}:
                path = workspace.new_path(ROW_LIST)
                path.write_bytes("".join(f"{label}\n" for label in command_of(study.step)[1]).encode())
            case {"kind": "data"} if study.step.files[0].path.is_file():
                path = study.step.files[0].path
            case {"kind": str(kind)} if kind in _ENDINGS:
                path = _output(workspace, study, kind, notes)
            case _:
                raise InputError(say("app.unknown"))
    # The remedies of a new table's notes are not options of this analysis.
    messages = [as_message(replace(note, remedies=())) for note in notes]
    yield {"file": workspace.results.add(path), "name": path.name, "notes": messages}


def _output(workspace: Workspace, study: Study, kind: str, notes: list[Note]) -> Path:
    """``notes`` gets the reasons why figures were left out."""
    path = workspace.new_path(_stem(study.step.names[0]) + _ENDINGS[kind])
    write_outputs(
        study.outcome,
        Outputs(**{kind: str(path)}),  # type: ignore[arg-type]
        study.summary,
        command=command_of(study.step)[0],
        skipped=lambda reason: notes.append(Note("figure-left-out", "info", reason)),
    )
    return Path(shutil.make_archive(str(path), "zip", path)) if path.is_dir() else path


def _stem(name: str) -> str:
    return Path(name.removesuffix(".gz")).stem
