"""Lines and columns measured in terminal cells, so that they stay aligned with Japanese text."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from eigenlens._text import printable
from eigenlens._text.console import WIDEST_PROSE, as_shown
from eigenlens._text.wrapping import wrap

_INDENT = "  "
_GAP = "  "
_SHORTEST_NAME, _LONGEST_NAME = 8, 60
_ANY_WIDTH = 10_000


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
        room = self.width - len(_INDENT)
        width = max(
            *(cell_len(text) + 1 for text in headings), *(cell.cell_len for row in cells for cell in row)
        )
        step = len(_GAP) + width
        name_room = min(max(room - step * len(headings), room // 4, _SHORTEST_NAME), _LONGEST_NAME)
        shown = [_shortened(name, name_room) for name in names]
        fitting = max((room - max(map(cell_len, shown))) // step, 1)
        per_block = math.ceil(len(headings) / math.ceil(len(headings) / fitting))
        for start in range(0, len(headings), per_block):
            block = slice(start, start + per_block)
            if start:
                yield Text()
            top = [_flush_right(Text(as_shown(f"{heading} ")), width) for heading in headings[block]]
            rows = [
                [Text(name), *(_flush_right(cell, width) for cell in row[block])]
                for name, row in zip(shown, cells, strict=True)
            ]
            yield from aligned([Text(), *top], rows)


def _flush_right(cell: Text, width: int) -> Text:
    """Rich would drop a space at the end, which holds the place of a mark."""
    return Text.assemble(" " * (width - cell.cell_len), cell, justify="left")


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


def aligned(headings: Sequence[str | Text], rows: Sequence[Sequence[str | Text]]) -> Iterator[Text]:
    """The first column to the left and the others to the right."""
    table = Table(box=None, padding=(0, 0, 0, len(_GAP)), header_style="dim")
    for number, heading in enumerate(headings):
        table.add_column(_plain(heading), justify="right" if number else "left", no_wrap=True)
    for row in rows:
        table.add_row(*map(_plain, row))
    for segments in Console(width=_ANY_WIDTH).render_lines(table, pad=False):
        line = Text.assemble(*((segment.text, segment.style or "") for segment in segments))
        line.rstrip()
        yield line


def _plain(cell: str | Text) -> Text:
    """A ``Text`` is never read as markup."""
    return cell if isinstance(cell, Text) else Text(as_shown(cell))
