"""The catalogues match each other and the code."""

import ast
import itertools
import re
import string
import tomllib
from pathlib import Path

import pytest

import eigenlens
from eigenlens._text import language, printable, restate, say, speaking

SOURCE = Path(eigenlens.__file__).parent


def catalogue(lang):
    def flattened(prefix, entry):
        if not isinstance(entry, dict):
            return {prefix: entry}
        return {
            key: text
            for name, inner in entry.items()
            for key, text in flattened(f"{prefix}.{name}", inner).items()
        }

    files = (SOURCE / "_text" / lang).glob("*.toml")
    return {
        key: text
        for file in files
        for key, text in flattened(file.stem, tomllib.loads(file.read_text("utf-8"))).items()
    }


def placeholders(template):
    """The values shown. One that only picks singular or plural has no part in Japanese."""
    return {name for _, name, spec, _ in string.Formatter().parse(template) if name and "|" not in spec}


def test_both_languages_have_the_same_keys_and_placeholders():
    english, japanese = (
        {key: placeholders(text) for key, text in catalogue(lang).items()} for lang in ("en", "ja")
    )
    assert english == japanese


def spellings(node, function):
    """Patterns for each string that an expression can be. A part that cannot be followed matches anything."""
    match node:
        case ast.Constant(str(text)):
            return {re.escape(text)}
        case ast.FormattedValue(value):
            return spellings(value, function)
        case ast.IfExp(_, body, orelse):
            return spellings(body, function) | spellings(orelse, function)
        case ast.JoinedStr(parts):
            return set(map("".join, itertools.product(*(spellings(part, function) for part in parts))))
        case ast.Name() if values := values_of(node, function):
            return set().union(*(spellings(value, ast.Pass()) for value in values))
    return {".+"}


def values_of(name, function):
    """What a loop around the name runs through, or else whatever is assigned to it."""
    assigned = []
    for node in ast.walk(function):
        for loop in [node] if isinstance(node, ast.For) else getattr(node, "generators", []):
            if getattr(loop.target, "id", "") == name.id and name in ast.walk(node):
                return getattr(loop.iter, "elts", [])
        if isinstance(node, ast.Assign) and getattr(node.targets[0], "id", "") == name.id:
            assigned.append(node.value)
    return assigned


def patterns_of_keys(code):
    return {
        pattern
        for function in ast.walk(ast.parse(code))
        if isinstance(function, ast.FunctionDef)
        for call in ast.walk(function)
        if isinstance(call, ast.Call) and getattr(call.func, "id", "") == "say"
        for pattern in spellings(call.args[0], function)
    }


def test_keys_that_are_put_together_are_followed():
    code = "def f(a):\n key = 'x' if a else 'y'\n say(f'one.{key}')\n say(f'two.{a}')"
    assert patterns_of_keys(code) == {r"one\.x", r"one\.y", r"two\..+"}


@pytest.mark.slow
def test_every_key_that_the_code_names_exists():
    keys = "\n".join(catalogue("en"))
    patterns = {each for path in SOURCE.rglob("*.py") for each in patterns_of_keys(path.read_text("utf-8"))}
    assert [pattern for pattern in patterns if not re.search(f"^{pattern}$", keys, re.MULTILINE)] == []


def test_japanese_has_one_term_for_each_thing():
    unwanted = (
        r"第\s*(\d+|\{[^}]*\})\s*主成分|カテゴリ(?!ー)|フォルダ(?!ー)|ブラウザ(?!ー)|(?<!分散)共分散行列"
    )
    assert [key for key, text in catalogue("ja").items() if re.search(unwanted, text)] == []


def test_japanese_keeps_the_word_for_a_line_to_files_and_matrices():
    """An analysed row is 個体. The sections left out speak of the input's own lines, or of a matrix's."""
    of_lines = ("files.", "sources.", "fit.", "estimator.", "matrix.", "roles.", "cli.help.reading.")
    of_lines += ("findings.line", "write.sheet_full", "plot.numbered_from_line", "explorer.page.on_line")
    anywhere, counted_or_named = r"(?<![平実改先])行(?![列いわっうなき])", r"行\{row|\{n[^}]*\} ?行"
    found = [
        key
        for key, text in catalogue("ja").items()
        if not key.startswith(of_lines)
        and re.search(counted_or_named if key.startswith("lesson.") else anywhere, text)
    ]
    assert found == []


def test_a_message_can_be_restated_for_another_language_and_audience():
    message = say("notes.dominant", column="[[a|b]] {x}", share=0.9)
    assert "“[[a|b]] {x}” holds 90.0%" in message
    assert "scale=True" in message
    with speaking("ja", command_line=True):
        assert "--scale で標準化" in restate(message)


def test_lists_are_cut_short_and_plurals_follow_them():
    assert "“a” is constant" in say("notes.constant", columns=["a"])
    assert "“h” and 2 more are constant" in say("notes.constant", columns=list("abcdefghij"))


def test_control_characters_are_spelled_out():
    assert printable("a\x1b[2J\n\u202e国") == "a\\x1b[2J\\n\\u202e国"


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"LANG": "ja_JP.UTF-8"}, "ja"),
        ({"LC_ALL": "C", "LANG": "ja_JP"}, "en"),
        ({"LC_MESSAGES": "ja", "LANG": "en_US"}, "ja"),
        ({"LANG": "jam_JM"}, "en"),
    ],
)
def test_the_locale_picks_the_language(monkeypatch, settings, expected):
    for name in "LC_ALL", "LC_MESSAGES", "LANG":
        monkeypatch.setenv(name, settings.get(name, ""))
    assert language() == expected
