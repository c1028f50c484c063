"""Messages as codes with values, put into words from one catalogue per language.

``say("fit.too_few_rows", n=1)`` looks up ``too_few_rows`` in ``en/fit.toml`` or ``ja/fit.toml``.
A template is a ``str.format`` string with four additions:

``{names}``                 a list or tuple is joined, and cut short when long
``{name:q}``                in the language's quotation marks (each item, for a list)
``{n:row|rows}``            singular or plural, by a number or by the length of a list
``[[scale=True|--scale]]``  the first for a caller of the library, the second for a user of the command
"""

import locale
import os
import re
import string
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any, Self

from eigenlens._text.errors import InputError
from eigenlens._text.numbers import percent

LANGUAGES = ("en", "ja")
_LONGEST_LIST = 8
_LONGEST_QUOTE = 80
_AUDIENCE = re.compile(r"\[\[([^\]|]*)\|(.*?)\]\]")
_JAPANESE = re.compile(r"(?i)ja(?![a-z])|japanese")
# C0 and C1 controls, line separators, the marks that reorder text, and what XML forbids besides.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")

_language: ContextVar[str | None] = ContextVar("language", default=None)
_on_command_line: ContextVar[bool] = ContextVar("on_command_line", default=False)


class Message(str):
    """Text that remembers its code and values, so that ``restate`` can put it in another language."""

    key: str
    values: Mapping[str, object]

    def __new__(cls, key: str, values: Mapping[str, object]) -> Self:
        template = _addressed(language(), key, _on_command_line.get())
        message = super().__new__(
            cls, _Formatter().vformat(template, (), values) if "{" in template else template
        )
        message.key, message.values = key, values
        return message

    def __reduce__(self) -> tuple[Any, ...]:
        return Message, (self.key, self.values)


def say(key: str, /, **values: object) -> Message:
    """The message ``key`` in the current language. Users' text in ``values`` is made printable."""
    return Message(key, values)


def restate(text: str) -> str:
    """``text`` in the current language, if it came from ``say``."""
    return Message(text.key, text.values) if isinstance(text, Message) else text


def templates(key: str) -> dict[str, str]:
    """The table ``key`` of the catalogue with its placeholders unfilled, for a page's script to fill."""
    return dict(_entry(key))


def printable(text: object) -> str:
    """``text`` with its control characters spelled out, so that a name cannot steer a terminal."""
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), str(text))


def language() -> str:
    """The language chosen by ``speaking``, else that of the locale."""
    if chosen := _language.get():
        return chosen
    environ = os.environ
    setting = environ.get("LC_ALL") or environ.get("LC_MESSAGES") or environ.get("LANG")
    return "ja" if _JAPANESE.match(setting or locale.setlocale(locale.LC_CTYPE)) else "en"


@contextmanager
def speaking(lang: str | None, *, command_line: bool = False) -> Iterator[None]:
    """Use ``lang`` inside the block; ``None`` keeps the current language."""
    if lang is not None and lang not in LANGUAGES:
        raise InputError(say("common.one_of", option="lang", value=lang, choices=LANGUAGES))
    spoken = _language.set(lang or _language.get())
    audience = _on_command_line.set(command_line or _on_command_line.get())
    try:
        yield
    finally:
        _language.reset(spoken)
        _on_command_line.reset(audience)


@cache
def _catalogue(lang: str, section: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(lang).joinpath(f"{section}.toml").read_text("utf-8"))


@cache
def _addressed(lang: str, key: str, on_command_line: bool) -> str:
    """The template as a caller of the library, or a user of the command, is to read it."""
    return _AUDIENCE.sub(lambda match: match[2 if on_command_line else 1], str(_entry(key, lang)))


def _template(key: str) -> str:
    return str(_entry(key))


def _entry(key: str, lang: str | None = None) -> Any:
    section, *path = key.split(".")
    entry: Any = _catalogue(lang or language(), section)
    for step in path:
        entry = entry[step]
    return entry


class _Formatter(string.Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        if "|" in format_spec:
            count = len(value) if isinstance(value, list | tuple) else value
            return format_spec.split("|")[0 if count == 1 else 1]
        if isinstance(value, list | tuple):
            items = [self.format_field(item, format_spec) for item in value[:_LONGEST_LIST]]
            joined = _template("common.comma").join(items)
            rest = len(value) - len(items)
            return _template("common.and_more").format(items=joined, n=rest) if rest else joined
        if isinstance(value, Message):
            return restate(value)
        if format_spec == "q":
            text = printable(value)
            text = text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "…"
            return _template("common.quoted").format(text=text)
        if format_spec.endswith("%"):
            return percent(value, int(format_spec[1:-1]))
        return printable(format(value, format_spec))
