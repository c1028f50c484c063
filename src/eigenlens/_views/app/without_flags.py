"""The command's sentences for a reader who has buttons and menus in place of flags."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from eigenlens._text import language, restate, say, templates
from eigenlens._text.remedies import Remedy

_CONTROLS = {
    "-k": "n_components.label",
    "--scale": "scale.on",
    "--pareto": "scale.pareto",
    "--prepare": "prepare.label",
    "--rotate": "rotate.label",
    "--clusters": "clusters.label",
    "--missing": "missing.label",
    "--weight-kind": "weight_kind.label",
    "--color": "color.label",
    "--sheet": "page.sheet",
    "--metadata": "page.add_metadata",
    "--include": "page.columns_variable",
    "--exclude": "page.columns_excluded",
    "--supplementary": "page.columns_supplementary",
    "--categorical": "page.columns_category",
    "--labels": "page.columns_label",
    "--weights": "page.columns_weight",
    "--include-rows": "page.rows_fitted",
    "--exclude-rows": "page.rows_excluded",
    "--supplementary-rows": "page.rows_supplementary",
    "--tables": "page.file_tables",
    "--scores": "page.file_scores",
    "--figures": "page.file_figures",
    "--save": "page.file_save",
}
"""The key in the app's catalogue of the control that does the work of each flag."""
_USERS_TEXT = "“[^”]*”|「[^」]*」"
_FLAG = re.compile(rf"{_USERS_TEXT}|(?<![\w-])(?P<flag>--[a-z][a-z1-]*|-k\b)(?: (?P<word>[a-z]+))?", re.ASCII)
_SENTENCE = re.compile(rf"(?:{_USERS_TEXT}|.)+?(?:\. (?=[A-Z“-])|。|$)", re.DOTALL)


def without_flags(text: str, remedies: Iterable[Remedy] = ()) -> str:
    """A later sentence that only says what a button does is dropped. Other flags become controls' names."""
    offered = {word for each in remedies for word in each.arguments}
    first, *later = _SENTENCE.findall(restate(text)) or [""]
    kept = "".join([first, *(each for each in later if offered.isdisjoint(_flags_in(each)))])
    return _FLAG.sub(_as_control, kept).rstrip()


def _flags_in(sentence: str) -> Iterator[str]:
    return (match["flag"] for match in _FLAG.finditer(sentence) if match["flag"])


def _as_control(match: re.Match[str]) -> str:
    flag, word, controls = match["flag"], match["word"], _controls(language())
    if entry := controls.get(f"{flag} {word}"):
        return entry
    return match[0].replace(flag, controls[flag], 1) if flag in controls else match[0]


@cache
def _controls(_language: str) -> dict[str, str]:
    """Their names in quotation marks, by the flag, or for a menu's entry by the flag and its value."""
    keys = {f"--{name.replace('_', '-')}": f"field.{name}" for name in templates("app.field")} | _CONTROLS
    for menu in "missing", "rotate", "prepare", "weight_kind":
        keys |= {
            f"--{menu.replace('_', '-')} {entry}": f"{menu}.{entry}" for entry in templates(f"app.{menu}")
        }
    return {words: say("common.quoted", text=say(f"app.{key}")) for words, key in keys.items()}
