"""Lines and columns measured in terminal cells, so that they stay aligned with Japanese text."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rich.cells import cell_len
from rich.text import Text

from eigenlens._cli.terminal import as_shown
from eigenlens._text import printable

_INDENT = "  "
_GAP = "  "
_WIDEST_PROSE = 100
_SHORTEST_NAME, _LONGEST_NAME = 8, 60
# A line may end after a short quoted name, a word or a Japanese character, not before closing punctuation.
_WORD = re.compile(
    r"[(（]*(?:“[^”]{1,16}”|「[^」]{1,12}」|[^\s\u3000-\u9fff\uff00-\uffef]+|\S)[、。，）」：ー”),.:;]*\s*"
)


@dataclass(frozen=True)
class Screen:
    """Makes lines that fit a terminal of this width."""

    width: int

    def paragraph(self, text: str, style: str = "", first: str = "", others: str = "") -> list[Text]:
        lines = _wrap(text, min(self.width, _WIDEST_PROSE), first, others)
        return [Text(line, style) for line in lines]

    def heading(self, text: str) -> list[Text]:
        return [Text(), *self.paragraph(text, "bold")]

    def remark(self, text: str) -> list[Text]:
        return self.paragraph(text, "dim", _INDENT, _INDENT)

    def item(self, text: str) -> list[Text]:
        return self.paragraph(text, "", _INDENT + "- ", _INDENT + "  ")

    def table(
        self, names: Sequence[object], headings: Sequence[str], cells: Sequence[Sequence[Text]]
    ) -> Iterator[Text]:
        """Long names give way to the numbers, down to a quarter of the width; then the table is split."""
        room = self.width - len(_INDENT)
        step = len(_GAP) + max(len(headings[-1]) + 1, *(cell.cell_len for row in cells for cell in row))
        name_room = min(max(room - step * len(headings), room // 4, _SHORTEST_NAME), _LONGEST_NAME)
        shown = [_shortened(name, name_room) for name in names]
        fitting = max((room - max(map(cell_len, shown))) // step, 1)
        per_block = math.ceil(len(headings) / math.ceil(len(headings) / fitting))
        for start in range(0, len(headings), per_block):
            block = slice(start, start + per_block)
            if start:
                yield Text()
            top = ["", *(f"{heading} ".rjust(step - len(_GAP)) for heading in headings[block])]
            rows: list[list[str | Text]] = [
                [name, *row[block]] for name, row in zip(shown, cells, strict=True)
            ]
            yield from aligned([top, *rows])


def _wrap(text: str, width: int, first: str, others: str) -> list[str]:
    """``text`` in lines that begin with ``first`` and ``others``.

    >>> _wrap("寄与率は 80% です。", 12, "", "")
    ['寄与率は 80%', 'です。']
    """
    lines = [first]
    for word in _WORD.findall(as_shown(text)):
        if lines[-1] != first and cell_len(lines[-1] + word.rstrip()) > width:
            lines.append(others)
        lines[-1] += word
    return [line.rstrip() for line in lines]


def _shortened(name: object, width: int) -> str:
    """A user's name, safe to print. It is cut in the middle, since names often differ only at the end.

    >>> _shortened("satisfaction with item 12", 15)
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
        line = Text.assemble(_INDENT, name, " " * (widths[0] - name.cell_len), style="" if number else "dim")
        for cell, width in zip(numbers, widths[1:], strict=True):
            line.append(_GAP + " " * (width - cell.cell_len)).append(cell)
        line.rstrip()
        yield line
