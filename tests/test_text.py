"""The catalogues match each other and the code."""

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


def test_every_key_that_the_code_names_exists():
    code = "".join(path.read_text("utf-8") for path in SOURCE.rglob("*.py") if path.parent.name != "_text")
    assert set(re.findall(r'(?<![\w.])say\(\s*"([\w.-]+\w)"', code)) <= set(catalogue("en"))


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
