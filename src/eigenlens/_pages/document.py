"""The blocks that the report and the lesson are made of, whatever they are then shown on."""

import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from eigenlens._errors import InputError
from eigenlens._text import Message, printable, say

T = TypeVar("T")

_LONGEST_NAME = 80


@dataclass(frozen=True)
class Paragraph:
    text: str
    style: str = ""
    """``"aside"`` for a remark in small type, ``"quote"`` for text meant to be copied."""


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]
    leads: Sequence[str] = ()
    """Words in bold before each item."""


@dataclass(frozen=True)
class Equations:
    label: str
    lines: Sequence[str]
    """In the spelling of ``notation``."""
    style: str = ""
    """``"worked"`` where the formula above has the user's numbers put in."""


@dataclass(frozen=True)
class Shaded:
    """A cell that is tinted by the sign and size of its number."""

    text: str
    style: str


@dataclass(frozen=True)
class CaptionedTable:
    caption: str
    head: Sequence[str]
    rows: Sequence[Sequence[str | Shaded]]
    """The first cell names the row."""
    worded: Sequence[int] = ()
    """Which other columns hold words and not numbers."""


@dataclass(frozen=True)
class Figure:
    name: str
    caption: str
    function: str
    """``"module:name"``, so that text alone never loads Matplotlib."""
    subject: object
    """The function's first argument: a result, a model or a rotation, say."""
    options: Mapping[str, object] = field(default_factory=dict)

    def through(self, render: Callable[..., T], **settings: object) -> T:
        return render(
            pkgutil.resolve_name(f"eigenlens.{self.function}"), self.subject, **settings, **self.options
        )


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence["Element"]
    style: str = ""


Element = Paragraph | Bullets | Equations | CaptionedTable | Figure | Code | Section


def symbol(source: str) -> Message:
    """A formula inside a sentence. Its marks are control characters, which users' text cannot carry."""
    return say("lesson.symbol", source=source)


def text_and_symbols(sentence: str) -> list[str]:
    """Text and formulas in turn, starting with text."""
    return sentence.split("\x1f")


def name(label: object) -> str:
    """A user's name for a row or a column, fit for a table."""
    text = printable(label)
    if not text.strip():
        return say("report.unnamed")
    return text if len(text) <= _LONGEST_NAME else text[:_LONGEST_NAME] + "…"


def sentences(*parts: str) -> str:
    return say("report.between_sentences").join(filter(None, parts))


def listed(items: Sequence[str], among: int = 0) -> str:
    """As a phrase. ``among`` is the number of variables of which these are the first."""
    if among > len(items):
        return say("report.more_variables", items=items, n=among - len(items))
    return say("report.last_item", items=items[:-1], last=items[-1]) if len(items) > 1 else items[0]


def left_out(part: str, reason: InputError) -> Paragraph:
    """The one line that stands in place of a part that does not apply."""
    return Paragraph(say("report.left_out", part=part, reason=str(reason)), "aside")
