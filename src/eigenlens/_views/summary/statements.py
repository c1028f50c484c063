"""What a summary says, in a form that a view only has to lay out."""

from dataclasses import dataclass
from typing import Literal

from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._text.remedies import Remedy


@dataclass(frozen=True)
class Statement:
    """A sentence or a few, as plain text in the current language."""

    text: str
    style: Literal["paragraph", "item", "aside"] = "paragraph"
    """Items that follow each other make a list. An aside is small print."""
    lead: str = ""
    """What it is about, such as a component or a row. A page sets it in bold before ``text``."""
    remedies: tuple[Remedy, ...] = ()
    short: str = ""
    """``text`` with less detail, for a view where the tables stand nearby."""
    variables: tuple[int, ...] = ()
    """The positions of those that it names, where a table has to show them."""

    def __str__(self) -> str:
        return f"{self.lead} {self.text}" if self.lead else self.text


@dataclass(frozen=True)
class Topic:
    key: str
    title: str
    statements: tuple[Statement, ...]


def left_out(part: str, reason: InputError) -> Statement:
    """The one line that stands in place of a part that does not apply."""
    text = say("findings.left_out", part=part, reason=str(reason))
    return Statement(text, "aside", remedies=reason.remedies)
