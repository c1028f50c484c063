"""What the page shows of a step, in the shapes that ``server.js`` describes."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from eigenlens._fit.model import headline
from eigenlens._options import Options, as_list
from eigenlens._options.printing import as_command, as_python, shell_line
from eigenlens._read.containers.readers import reader_for
from eigenlens._stats.components import Components
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._views.app.choices import choices
from eigenlens._views.app.messages import Json, as_message, as_refusal, as_topics
from eigenlens._views.app.study import Step, Study
from eigenlens._views.app.without_flags import without_flags
from eigenlens._views.explorer.contents import contents_of, with_lesser_components
from eigenlens._views.explorer.payload import packed_payload
from eigenlens._views.summary.findings import QUICK, SLOW, findings
from eigenlens._views.summary.salience import is_salient, telling_variables
from eigenlens._views.summary.summary import Summary

ROW_LIST = "rows-to-exclude.txt"
_LONGEST_ROW_LIST = 2000
"""In characters. The Command Prompt takes only 8,191 in a line."""
_MOST_VARIABLES, _MOST_COMPONENTS, _MOST_BARS = 40, 12, 30
_QUICK_CELLS = 2_000_000
_LATER = ("rows", *SLOW)
"""The topics that follow the view. Telling which rows stand out takes a robust search."""


def screens(study: Study) -> Iterator[Json]:
    """The whole view. That of a large table comes after one of the table alone, which need not wait."""
    try:
        if not study.step.options.matrix and _n_cells(study) > _QUICK_CELLS:
            yield {"view": _view(study, None) | {"isPending": True}}
        view = _view(study, study.summary)
    except InputError as refusal:
        view = _view(study, None) | {"refusal": as_refusal(refusal)}
    yield {"view": view}


def slow_findings(study: Study) -> Iterator[Json]:
    yield {"topics": as_topics(findings(study.summary, _LATER))}


def explorer_payload(study: Study) -> Iterator[Json]:
    """It stays on this computer, so any column may colour the rows."""
    contents = contents_of(study.summary, study.other_columns)
    packed, _ = packed_payload(replace(contents, is_file=False, reword=without_flags))
    yield {"outline": packed.outline, "arrays": packed.arrays}


def command_of(step: Step) -> tuple[list[str], list[str]]:
    """The words of the command, and the labels that it expects in ``ROW_LIST``."""
    labels = [str(label) for label in as_list(step.options.exclude_rows)]
    is_long = sum(map(len, labels)) + len(labels) > _LONGEST_ROW_LIST
    listed = [label for label in labels if label.splitlines() == [label]] if is_long else []
    command = as_command(
        step.names,
        step.options.changed(exclude_rows=sorted({*labels} - {*listed}) or None) if listed else step.options,
    )
    return [*command, *(["--exclude-rows", f"@{ROW_LIST}"] if listed else [])], listed


def _n_cells(study: Study) -> int:
    schema = reader_for(study.table).schema
    return schema.n_rows * len(schema.names)


def _view(study: Study, summary: Summary | None) -> Json:
    step, table = study.step, None
    command, listed = command_of(step)
    metadata, sheets, sheet = step.options.metadata, [], step.options.sheet
    with suppress(InputError):
        sheets = study.sheets
        sheet = reader_for(study.table).schema.sheet
    with suppress(InputError):
        view = study.view
        table = [as_message(note) | {"hasSubjects": view.concerns(note)} for note in study.notes]
    return {
        "files": step.names,
        "metadata": metadata and metadata.name,
        "sheets": sheets,
        "sheet": sheet,
        "hasTable": table is not None,
        "notes": table or [],
        "choices": choices(study, summary),
        "command": shell_line(command, windows=os.name == "nt") or "",
        "python": as_python(step.names, _as_run(step.options, summary)),
        "rowList": ROW_LIST if listed else "",
        "result": summary and _result(summary),
    }


def _as_run(options: Options, summary: Summary | None) -> Options:
    """With what the command decides by itself and Python would refuse."""
    if summary and summary.note("count-without-rows"):
        options = options.changed(n_components=len(summary.fit.components))
    return options.for_the_fit().changed(rotate=None) if summary and summary.note("not-rotated") else options


def _result(summary: Summary) -> Json:
    kept = summary.kept
    fit = with_lesser_components(summary)
    shares = zip(fit.components[:_MOST_BARS], fit.basis.shares.tolist(), strict=False)
    return {
        "headline": headline(kept, "analysis"),
        "hasRows": fit.source is not None,
        "topics": as_topics(findings(summary, (key for key in QUICK if key not in _LATER))),
        "scree": [
            {
                "name": name,
                "title": say("explorer.axis", name=name, share=share),
                "share": share,
                "kept": j < summary.count.k,
            }
            for j, (name, share) in enumerate(shares)
        ],
        "loadings": [
            _loadings(summary, each)
            for each in (summary.rotation, Components.of(summary.with_runner_up))
            if each
        ],
    }


def _loadings(summary: Summary, components: Components) -> Json:
    names, loadings = summary.fit.names, components.loadings[:, :_MOST_COMPONENTS]
    meanings = (summary.interpreted if components.rotation else summary.unrotated).meanings
    shown = telling_variables(loadings, _MOST_VARIABLES, [k for each in meanings for k in each.variables])
    method = components.rotation and say(f"stats.method.{components.rotation}")
    rotated = "stats.pattern" if components.oblique else "stats.rotated_loadings"
    return {
        "title": say(rotated, method=method) if method else say("app.loadings"),
        "remark": say("app.some_variables", shown=len(shown), p=len(names))
        if len(shown) < len(names)
        else "",
        "hasLessons": not method,
        "components": components.names[:_MOST_COMPONENTS],
        "lines": [
            {
                "name": names[k],
                "values": [value if np.isfinite(value) else None for value in loadings[k].tolist()],
                "salient": list(map(is_salient, loadings[k])),
            }
            for k in shown
        ],
    }
