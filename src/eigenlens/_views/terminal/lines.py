"""Lines and columns measured in terminal cells, so that they stay aligned with Japanese text."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rich.cells import cell_len
from rich.text import Text

from eigenlens._text import printable
from eigenlens._text.console import WIDEST_PROSE, as_shown
from eigenlens._text.wrapping import wrap

_INDENT = "  "
_GAP = "  "
_SHORTEST_NAME, _LONGEST_NAME = 8, 60


@dataclass(frozen=True)
class Screen:
    """Makes lines that fit a terminal of this width."""

    width: int

    def paragraph(self, text: str, style: str = "", first: str = "", others: str = "") -> list[Text]:
        lines = wrap(as_shown(text), min(self.width, WIDEST_PROSE), first, others)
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
        top = [Text(as_shown(f"{heading} ")) for heading in headings]
        width = max(cell.cell_len for row in [top, *cells] for cell in row)
        room, step = self.width - len(_INDENT), len(_GAP) + width
        name_room = min(max(room - step * len(headings), room // 4, _SHORTEST_NAME), _LONGEST_NAME)
        shown = [Text(_shortened(name, name_room)) for name in ["", *names]]
        fitting = max((room - max(name.cell_len for name in shown)) // step, 1)
        per_block = math.ceil(len(headings) / math.ceil(len(headings) / fitting))
        for start in range(0, len(headings), per_block):
            if start:
                yield Text()
            rows = zip(shown, [top, *cells], strict=True)
            yield from aligned([[name, *row[start : start + per_block]] for name, row in rows], width)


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


def aligned(rows: Sequence[Sequence[Text]], least_width: int = 0) -> Iterator[Text]:
    """The first column to the left and the others to the right. The first row has the headings."""
    name_width, *widths = (max(cell.cell_len for cell in column) for column in zip(*rows, strict=True))
    for number, (name, *cells) in enumerate(rows):
        line = Text.assemble(_INDENT, name, " " * (name_width - name.cell_len), style="" if number else "dim")
        for cell, width in zip(cells, widths, strict=True):
            line.append(_GAP + " " * (max(width, least_width) - cell.cell_len)).append(cell)
        line.rstrip()
        yield line
