"""Lines and columns measured in terminal cells, so that they stay aligned with Japanese text."""

import re
from collections.abc import Iterator, Sequence

from rich.cells import cell_len
from rich.text import Text

from eigenlens._cli.terminal import as_shown
from eigenlens._text import printable

INDENT = "  "
_GAP = "  "
# Japanese has no spaces, so a line may end after any of its characters, but not before closing punctuation.
_WORD = re.compile(r"[「（]*(?:[^\s\u3000-\u9fff\uff00-\uffef]+|\S)[、。，）」：ー]*\s*")


def wrap(text: str, width: int, indent: str = "") -> list[str]:
    """``text`` in lines, of which all but the first are indented.

    >>> wrap("寄与率は 80% です。", 12)
    ['寄与率は 80%', 'です。']
    """
    lines = [""]
    for word in _WORD.findall(text):
        if lines[-1] and cell_len(lines[-1] + word.rstrip()) > width:
            lines.append(indent)
        lines[-1] += word
    return [line.rstrip() for line in lines]


def shortened(name: object, width: int) -> str:
    """A user's name, safe to print. It is cut in the middle, since names often differ only at the end.

    >>> shortened("satisfaction with item 12", 15)
    'satisf...tem 12'
    """
    text = as_shown(printable(name))
    if cell_len(text) <= width:
        return text
    head, tail = text[:width], text[-width:]
    while cell_len(head) > (width - 2) // 2:
        head = head[:-1]
    while tail and cell_len(head + tail) > width - 3:
        tail = tail[1:]
    return f"{head}...{tail}"


def aligned(rows: Sequence[Sequence[str | Text]]) -> Iterator[Text]:
    """The first column to the left and the others to the right. The first row holds the headings."""
    cells = [[cell if isinstance(cell, Text) else Text(as_shown(cell)) for cell in row] for row in rows]
    widths = [max(cell.cell_len for cell in column) for column in zip(*cells, strict=True)]
    for number, (name, *numbers) in enumerate(cells):
        line = Text.assemble(INDENT, name, " " * (widths[0] - name.cell_len), style="" if number else "dim")
        for cell, width in zip(numbers, widths[1:], strict=True):
            line.append(_GAP + " " * (width - cell.cell_len)).append(cell)
        yield line
