"""From what a page asks for to the next step. Nothing here can make an option name a file."""

from collections.abc import Iterable, Sequence
from itertools import chain, groupby
from typing import Any

import numpy as np

from eigenlens._options import AFTER_THE_FIT, READING, Options, as_list, defaults_of
from eigenlens._roles.row_labels import find_rows
from eigenlens._rows.columns import Finder
from eigenlens._text import say
from eigenlens._text.arguments import one_of
from eigenlens._text.errors import InputError
from eigenlens._views.app.messages import Json
from eigenlens._views.app.study import FIRST_OPTIONS, Step, Study
from eigenlens._views.app.table_view import Search
from eigenlens._views.app.workspace import Workspace
from eigenlens._views.explorer.naming_rows import every_label, names_for

_COLUMN_LISTS = ("columns", "include", "exclude", "supplementary", "categorical")
_ROW_LISTS = {"fitted": "include_rows", "supplementary": "supplementary_rows", "excluded": "exclude_rows"}
_NAMING = (
    *_COLUMN_LISTS, *_ROW_LISTS.values(), "labels", "names", "weights", "weight_kind", "per", "log", "log1p",
    "column_weights", "color", "keep",
)  # fmt: skip
"""The options that name rows or columns. They mean nothing once the table is laid out in another way."""
_LAYOUT = {"sheet", "encoding", "separator", "header", "transpose", "long"}
SETTABLE = {
    *READING, *_NAMING, *AFTER_THE_FIT, "matrix", "n_rows", "as_is", "mixed", "prepare", "scale",
    "n_components", "variance", "missing", "polychoric", "robust", "solver",
}  # fmt: skip
_RIVALS = {
    "prepare": ("per", "log", "log1p"),
    **dict.fromkeys(("per", "log", "log1p"), ("prepare",)),
    "n_components": ("variance",),
    "variance": ("n_components",),
}
"""The options that each of these cannot stand beside. Its control takes them back."""
_COLUMN_ROLES = {
    "automatic": (),
    "variable": ("include",),
    "supplementary": ("supplementary",),
    "category": ("supplementary", "categorical"),
    "excluded": ("exclude",),
    "label": ("labels",),
    "weight": ("weights",),
}
"""The options that give a column each role."""
_SHORTEST_RANGE = 6


def next_step(workspace: Workspace, change: Json) -> Step:
    """``change`` has one of the shapes that ``server.js`` describes."""
    match change:
        case {"open": [_, *_] as uploads}:
            return Step(tuple(workspace.uploads[key] for key in uploads))
        case {"example": name}:
            return Step((workspace.example(name),))
    study = workspace.study(change.get("from"))
    step = study.step
    given: Json = {}
    match change:
        case {"metadata": key}:
            options = _with_metadata(study, key and workspace.uploads[key])
        case {"set": dict(given)}:
            rivals = [each for name in given if given[name] for each in _RIVALS.get(name, ())]
            options = _cleared_for(step.options, given).changed(**_checked(dict.fromkeys(rivals) | given))
        case {"mend": dict(changes)}:
            unset = changes.pop("unset", [])
            given = dict.fromkeys(unset) | changes
            options = _cleared_for(step.options, given).mended({"unset": unset, **_checked(changes)})
        case {"columns": chosen, "role": role}:
            columns = study.view.columns(Search(**chosen)) if isinstance(chosen, dict) else chosen
            options = _with_column_role(study, columns, one_of("role", role, [*_COLUMN_ROLES]))
        case {"rows": chosen, "role": role}:
            rows = study.view.rows(Search(**chosen)).tolist() if isinstance(chosen, dict) else chosen
            options = _with_row_role(study, set(rows), one_of("role", role, [*_ROW_LISTS]))
        case _:
            raise InputError(say("app.unknown"))
    is_new_table = not given.keys().isdisjoint(("sheet", "transpose", "long"))
    if is_new_table and "scale" not in given:
        return Step(step.files, options.changed(scale=False))
    return Step(step.files, options, step.scale_is_open and "scale" not in given)


def _checked(given: Json) -> Json:
    """``null`` gives an option its default again."""
    if not given.keys() <= SETTABLE:
        raise InputError(say("app.unknown"))
    return given | defaults_of(name for name, value in given.items() if value is None)


def _cleared_for(options: Options, given: Json) -> Options:
    if "sheet" in given:
        return FIRST_OPTIONS.changed(metadata=options.metadata)
    return options if _LAYOUT.isdisjoint(given) else options.changed(**dict.fromkeys(_NAMING))


def _with_metadata(study: Study, file: object) -> Options:
    """The options forget the columns of the metadata that they had before."""
    options = study.step.options
    if options.metadata is not None:
        try:
            schema = study.roles.source.reader.schema
        except InputError:  # it was never joined
            return options.changed(metadata=file)
        gone = range(schema.n_own, len(schema.names))
        options = _with_column_role(study, gone, "automatic")
        kept = [name for name in as_list(options.keep) if name not in schema.names[schema.n_own :]]
        color = None if options.color in schema.names[schema.n_own :] else options.color
        options = options.changed(keep=kept or None, color=color)
    return options.changed(metadata=file)


def _with_column_role(study: Study, columns: Iterable[int], role: str) -> Options:
    options, schema = study.step.options, study.roles.source.reader.schema
    names, finder, chosen = schema.names, Finder(schema), set(columns)
    wanted: Sequence[str] = _COLUMN_ROLES[role]
    if not chosen <= set(range(len(names))) or (role in ("label", "weight") and len(chosen) != 1):
        raise InputError(say("app.unknown"))
    if role == "variable" and options.columns is not None:
        wanted = ("columns",)
    changes: dict[str, Any] = {}
    for name in _COLUMN_LISTS:
        listed = finder.many(getattr(options, name), name).keys() - chosen
        changes[name] = _spelled(listed | chosen if name in wanted else listed, names) or None
    for name in "labels", "weights":
        if name in wanted:
            changes[name] = names[min(chosen)]
        elif finder.get(getattr(options, name)) in chosen:
            changes[name] = None
    if "weights" in changes:
        changes["weight_kind"] = None
    options = options.changed(**changes)
    is_relabelled = role == "label" or study.roles.source.selection.columns.label in chosen
    return _relabelled(study, options) if is_relabelled else options


def _spelled(columns: Iterable[int], names: Sequence[str]) -> list[str]:
    """Their names, with many neighbours as ``first..last``.

    >>> _spelled([0, 2, 3, 4, 5, 6, 7], "abcdefgh")
    ['a', 'c..h']
    """
    runs = groupby(enumerate(sorted(columns)), lambda placed: placed[1] - placed[0])
    named = [[names[k] for _, k in run] for _, run in runs]
    return [
        word for run in named for word in ([f"{run[0]}..{run[-1]}"] if len(run) >= _SHORTEST_RANGE else run)
    ]


def _relabelled(study: Study, options: Options) -> Options:
    """The options name the same rows as before, by their new labels."""
    if not (listed := study.step.options.given(_ROW_LISTS.values())):
        return options
    bare = options.changed(**dict.fromkeys(listed))
    relabelled = study.with_options(bare)
    return bare.changed(
        **{
            name: _names(relabelled, {*chain(*_rows_by_name(study, name).values())}) or None
            for name in listed
        }
    )


def _with_row_role(study: Study, chosen: set[int], role: str) -> Options:
    lists: dict[str, list[str]] = {}
    for option in _ROW_LISTS.values():
        named = _rows_by_name(study, option)
        touched = {name: rows for name, rows in named.items() if not chosen.isdisjoint(rows)}
        rest = {*chain(*touched.values())} - chosen
        lists[option] = [*(name for name in named if name not in touched), *_names(study, rest)]

    def with_lists() -> Options:
        return study.step.options.changed(**{option: each or None for option, each in lists.items()})

    if role == "fitted":  # only a row that a rule would leave out has to be named
        chosen = chosen & {row.position for row in study.with_options(with_lists()).roles.rows}
    lists[_ROW_LISTS[role]] += _names(study, chosen)
    return with_lists()


def _rows_by_name(study: Study, option: str) -> dict[str, list[int]]:
    names = list(map(str, as_list(getattr(study.step.options, option))))
    rows = find_rows(every_label(study.roles.source), names, strict=False) if names else []
    return dict(zip(names, rows, strict=True))


def _names(study: Study, rows: set[int]) -> list[str]:
    ordered = sorted(rows)
    labels = study.view.labels(np.array(ordered, int)) if rows else []
    return [*names_for(study.roles.source, dict(zip(ordered, labels, strict=True))).values()]
