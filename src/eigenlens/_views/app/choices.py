"""The options as menus and fields in plain words, with what the library recommends and why."""

from collections.abc import Iterator, Mapping
from typing import Any

from eigenlens._advice.suited_steps import USUAL_RECIPES, recommended
from eigenlens._options import Options, as_list
from eigenlens._stats.rotation.rotate import METHODS
from eigenlens._text import say
from eigenlens._views.app.messages import Json
from eigenlens._views.app.study import Study
from eigenlens._views.app.without_flags import without_flags
from eigenlens._views.summary.summary import Summary

_FIELDS = {
    "analysis": {
        "mixed": "check", "polychoric": "check", "robust": "check", "columns": "list", "prepare": "list",
        "per": "text", "log": "list", "log1p": "list", "variance": "number", "solver": "text", "flip": "list",
        "keep": "list",
    },
    "reading": {
        "transpose": "check", "as_is": "check", "matrix": "check", "n_rows": "number", "header": "number",
        "encoding": "text", "separator": "text", "decimal": "text", "na_values": "list", "answers": "list",
        "below_limit": "number", "long": "list", "layer": "text", "names": "list",
    },
}  # fmt: skip
"""The rare options, and how each is entered."""
_MOST_COMPONENTS, _MOST_CLUSTERS, _MOST_COLORS = 30, 12, 100
_NOTES_ON_GAPS = ("rows-dropped", "gaps-filled", "empty-column")


def choices(study: Study, summary: Summary | None) -> Json:
    """``summary`` is ``None`` if the table could not be fitted. Nothing is recommended then."""
    options = study.step.options
    folded = [
        {"title": say(f"app.folded.{group}"), "fields": [_field(options, *each) for each in fields.items()]}
        for group, fields in _FIELDS.items()
    ]
    return {"menus": list(_menus(study, summary)), "folded": folded}


def _field(options: Options, name: str, kind: str) -> Json:
    value = getattr(options, name)
    if kind == "list" and isinstance(value, bool):  # log=True stands for every column
        value = "*" if value else None
    return {"option": name, "kind": kind, "label": say(f"app.field.{name}"), "value": value}


def _menus(study: Study, summary: Summary | None) -> Iterator[Json]:
    options = study.step.options
    advice = _advice_of(summary) if summary else {}
    limits = [summary.fit.shape.p, (summary.fit.n_rows or 0) - 1] if summary else []
    counts = range(1, min([_MOST_COMPONENTS, *(limit for limit in limits if limit > 0)]) + 1)
    menus: dict[str, Mapping[str, Any]] = {
        "scale": {say("app.scale.on"): True, say("app.scale.off"): False, say("app.scale.pareto"): "pareto"},
        "prepare": {say("app.none"): None}
        | {say(f"app.prepare.{'+'.join(steps)}"): steps for steps in USUAL_RECIPES},
        "missing": {say(f"app.missing.{way}"): way for way in ("auto", "drop", "impute", "pairwise", "zero")},
        "n_components": {_automatic_count(summary): "auto"} | {str(k): k for k in counts},
        "rotate": {say("app.none"): None} | {say(f"app.rotate.{method}"): method for method in METHODS},
        "clusters": {say("app.none"): None, say("app.clusters.auto"): "auto"}
        | {say("app.clusters.count", n=n): n for n in range(2, _MOST_CLUSTERS + 1)},
        "color": {say("app.none"): None} | {name: name for name in study.other_columns[:_MOST_COLORS]},
    }
    if options.variance:
        menus["n_components"] = {**menus["n_components"], say("app.n_components.by_variance"): None}
    if options.weights:
        kinds = (None, "sampling", "frequency")
        menus["weight_kind"] = {say(f"app.weight_kind.{kind or 'auto'}"): kind for kind in kinds}
    for name, entries in menus.items():
        yield _menu(name, entries, getattr(options, name), advice.get(name))


def _advice_of(summary: Summary) -> dict[str, tuple[Any, str]]:
    on_gaps = [note.message for note in summary.notes if note.code in _NOTES_ON_GAPS]
    has_gaps = on_gaps or summary.fit.moments.gaps.any() or summary.fit.source is None
    advice = {name: (each.value, each.reason) for name, each in recommended(summary.fit).items()}
    advice["missing"] = "auto", say("app.missing.rule" if has_gaps else "app.missing.none")
    if summary.choice:
        advice["n_components"] = "auto", summary.choice.evidence
    return advice


def _automatic_count(summary: Summary | None) -> str:
    if summary and summary.choice and summary.choice.recommended:
        return say("app.n_components.found", k=summary.choice.recommended)
    return say("app.n_components.auto")


def _menu(option: str, entries: Mapping[str, Any], value: Any, advice: tuple[Any, str] | None) -> Json:
    """The value in force and the recommended one get entries of their own if they have none."""
    listed = [(label, as_list(each), each) for label, each in entries.items()]
    for extra in [value, *([advice[0]] if advice else [])]:
        if all(as_list(extra) != items for _, items, _ in listed):
            listed.append((" → ".join(map(str, as_list(extra))) or say("app.all"), as_list(extra), extra))
    return {
        "option": option,
        "label": say(f"app.{option}.label"),
        "reason": without_flags(advice[1]) if advice else "",
        "entries": [
            {
                "label": label,
                "set": {option: each},
                "isChosen": items == as_list(value),
                "isRecommended": advice is not None and items == as_list(advice[0]),
            }
            for label, items, each in listed
        ],
    }
