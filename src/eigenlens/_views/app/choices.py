"""The options as menus and fields in plain words, with what the library recommends and why."""

from collections.abc import Iterator, Mapping
from typing import Any

from eigenlens._advice.suited_steps import USUAL_RECIPES, recommended
from eigenlens._options import as_list
from eigenlens._stats.rotation.rotate import METHODS
from eigenlens._text import say
from eigenlens._text.remedies import as_arguments
from eigenlens._views.app.messages import Json
from eigenlens._views.app.study import Study
from eigenlens._views.app.without_flags import without_flags
from eigenlens._views.summary.summary import Summary

_FIELDS = {
    "analysis": {
        "mixed": "check", "polychoric": "check", "robust": "check", "prepare": "list", "flip": "list",
        "keep": "list",
    },
    "reading": {
        "transpose": "check", "as_is": "check", "matrix": "check", "n_rows": "number", "header": "number",
        "encoding": "text", "separator": "text", "decimal": "text", "na_values": "list", "answers": "list",
        "below_limit": "number", "long": "list", "layer": "text",
    },
}  # fmt: skip
"""The rare options, and how each is entered."""
_WITHOUT_A_CONTROL = (
    "per",
    "log",
    "log1p",
    "columns",
    "names",
    "column_weights",
    "weight_kind",
    "solver",
    "variance",
)
"""A remedy may set these. They are then listed, so that each can be taken away again."""
_MOST_COMPONENTS, _MOST_CLUSTERS, _MOST_COLORS = 30, 12, 100
_NOTES_ON_GAPS = ("rows-dropped", "gaps-filled", "empty-column")


def choices(study: Study, summary: Summary | None) -> Json:
    """``summary`` is ``None`` if the table could not be fitted. Nothing is recommended then."""
    options = study.step.options
    return {
        "menus": list(_menus(study, summary)),
        "folded": [
            {
                "title": say(f"app.folded.{group}"),
                "fields": [
                    {
                        "option": name,
                        "kind": kind,
                        "label": say(f"app.field.{name}"),
                        "value": getattr(options, name),
                    }
                    for name, kind in fields.items()
                ],
            }
            for group, fields in _FIELDS.items()
        ],
        "others": [
            {"option": name, "words": " ".join(as_arguments({name: value}))}
            for name, value in options.given(_WITHOUT_A_CONTROL).items()
        ],
    }


def _menus(study: Study, summary: Summary | None) -> Iterator[Json]:
    options = study.step.options
    advice = (
        {name: (each.value, each.reason) for name, each in recommended(summary.fit).items()}
        if summary
        else {}
    )
    if summary:
        advice |= _advice_of(summary)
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
    for name, entries in menus.items():
        yield _menu(name, entries, getattr(options, name), advice.get(name))


def _advice_of(summary: Summary) -> dict[str, tuple[Any, str]]:
    on_gaps = [note.message for note in summary.notes if note.code in _NOTES_ON_GAPS]
    has_gaps = on_gaps or summary.fit.moments.gaps.any() or summary.fit.source is None
    advice: dict[str, tuple[Any, str]] = {
        "missing": ("auto", say("app.missing.rule" if has_gaps else "app.missing.none"))
    }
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
    # Steps replace the options for single steps, and a count replaces a share of the variance.
    replaced = dict.fromkeys(
        {"prepare": ("per", "log", "log1p"), "n_components": ("variance",)}.get(option, ())
    )
    return {
        "option": option,
        "label": say(f"app.{option}.label"),
        "reason": without_flags(advice[1]) if advice else "",
        "entries": [
            {
                "label": label,
                "set": {option: each, **replaced},
                "isChosen": items == as_list(value),
                "isRecommended": advice is not None and items == as_list(advice[0]),
            }
            for label, items, each in listed
        ],
    }
