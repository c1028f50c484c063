"""A document as plain text, 80 columns wide. Figures need the page."""

import io
from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from eigenlens._text.wrapping import width_of, wrap
from eigenlens._views.pages.document import (
    CaptionedTable,
    Element,
    Equations,
    LiveFigure,
    Paragraph,
    Section,
    text_and_symbols,
)
from eigenlens._views.pages.notation import typeset
from eigenlens._views.summary.statements import Statement

_WIDTH = 80
_UNBROKEN_SPACE = "\ufdd0"
"""A code point that no text holds. It keeps a formula on one line while a sentence is wrapped."""


def as_text(title: str, blocks: Sequence[Element]) -> str:
    return "\n\n".join([_underlined(title, "="), *_paragraphs(blocks)])


def _paragraphs(blocks: Sequence[Element]) -> Iterator[str]:
    for block in blocks:
        match block:
            case Section():
                yield _underlined(_plain(block.title), "-")
                yield from _paragraphs(block.blocks)
            case Paragraph():
                yield _sentence(block.text)
            case Statement():
                yield _sentence(str(block), "- ", "  ")
            case Equations() if block.lines:
                yield "\n".join([f"  {block.label}", *map(_equation, block.lines)])
            case CaptionedTable():
                yield f"{_sentence(block.caption)}\n\n{_table(block)}"
            case LiveFigure():
                yield from _paragraphs([block.in_text])


def _plain(sentence: str, space: str = " ") -> str:
    parts = text_and_symbols(sentence)
    parts[1::2] = [
        "".join(piece.text for piece in typeset(source)).replace(" ", space) for source in parts[1::2]
    ]
    return "".join(parts)


def _underlined(title: str, mark: str) -> str:
    return f"{title}\n{mark * min(width_of(title), _WIDTH)}"


def _sentence(text: str, first: str = "", others: str = "") -> str:
    return "\n".join(wrap(_plain(text, _UNBROKEN_SPACE), _WIDTH, first, others)).replace(_UNBROKEN_SPACE, " ")


def _equation(source: str) -> str:
    return "\n".join(wrap([piece.text for piece in typeset(source)], _WIDTH, " " * 4, " " * 8))


def _table(table: CaptionedTable) -> str:
    """Words wrap within their column, and a number is never cut."""
    head, *rows = ([_plain(str(cell)) for cell in row] for row in (table.head, *table.rows))
    grid = Table(box=None, pad_edge=False)
    for place, title in enumerate(head):
        worded = place in (0, *table.worded)
        grid.add_column(
            Text(title), justify="left" if worded else "right", no_wrap=not worded, overflow="fold"
        )
    for row in rows:
        grid.add_row(*map(Text, row))
    numbers = sum(
        max(map(width_of, cells)) + 2
        for place, cells in enumerate(zip(head, *rows, strict=True))
        if place not in (0, *table.worded)
    )
    text = io.StringIO()
    Console(file=text, width=max(_WIDTH - 2, numbers + 12), color_system=None, force_jupyter=False).print(
        grid
    )
    return "\n".join(f"  {line}".rstrip() for line in text.getvalue().splitlines())
