"""The blocks that the report and the lesson are made of, whatever they are then shown on."""

import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from eigenlens._text import Message, printable, say
from eigenlens._views.summary.statements import Statement

T = TypeVar("T")

_LONGEST_NAME = 80


@dataclass(frozen=True)
class Paragraph:
    text: str
    style: str = ""
    """``"aside"`` for a remark in small type, ``"quote"`` for text meant to be copied."""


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
class Bars:
    """A small bar chart that is set as text, so that it costs nothing to draw and fits any screen."""

    title: str
    labels: Sequence[str]
    values: Sequence[float]
    texts: Sequence[str]
    """The values as they are written."""
    marked: int
    """Which bar stands out."""
    style: str = ""
    """``"rows"`` where a bar is a row and not a variable or a component."""
    reach: float = 0.0
    """The value of a bar of full length, if that is not the largest."""

    @property
    def spans(self) -> list[tuple[float, float]]:
        """Where each bar starts and how long it is, as shares of the room."""
        low, high = min(*self.values, 0), max(*self.values, self.reach)
        room = high - low or 1
        return [((min(value, 0) - low) / room, abs(value) / room) for value in self.values]


@dataclass(frozen=True)
class Arrow:
    """Leads from one panel to the next."""

    formula: str


@dataclass(frozen=True)
class Panels:
    """One figure, whose parts stand side by side and stack on a narrow screen."""

    name: str
    caption: str
    parts: Sequence[Figure | Bars | Arrow]


@dataclass(frozen=True)
class LiveFigure:
    """The axis that the reader turns."""

    name: str
    caption: str
    scene: Callable[[], object]
    """Gives what ``turning_axis.html`` draws, which may take a pass over the rows."""
    in_text: "CaptionedTable"
    """Stands in its place in plain text."""


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence["Element"]
    style: str = ""


Element = Statement | Paragraph | Equations | CaptionedTable | Figure | Panels | LiveFigure | Code | Section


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
