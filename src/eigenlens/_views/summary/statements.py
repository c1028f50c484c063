"""What a summary says, in a form that a view only has to lay out."""

from dataclasses import dataclass
from typing import Literal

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

    def __str__(self) -> str:
        return f"{self.lead} {self.text}" if self.lead else self.text


@dataclass(frozen=True)
class Topic:
    key: str
    title: str
    statements: tuple[Statement, ...]
