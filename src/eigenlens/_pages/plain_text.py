"""A document as plain text, 80 columns wide. Figures need the page."""

import re
from collections.abc import Iterable, Iterator, Sequence

from rich.cells import cell_len

from eigenlens._pages.document import CaptionedTable, Element, Equations, Paragraph, Section, text_and_symbols
from eigenlens._pages.notation import typeset

_WIDTH = 80
# An English word, or a Japanese one with the particles and punctuation that may not start a line.
_WORD = re.compile(r"[^ ぁ-ん、。]*[ぁ-ん]*[、。）」]* *")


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
            case Equations() if block.lines:
                lines = (_wrapped([part.text for part in typeset(line)], 4, 8) for line in block.lines)
                yield "\n".join([f"  {block.label}", *lines])
            case CaptionedTable():
                yield f"{_sentence(block.caption)}\n\n{_table(block)}"


def _plain(sentence: str) -> str:
    parts = text_and_symbols(sentence)
    parts[1::2] = ["".join(piece.text for piece in typeset(source)) for source in parts[1::2]]
    return "".join(parts)


def _underlined(title: str, mark: str) -> str:
    return f"{title}\n{mark * min(cell_len(title), _WIDTH)}"


def _sentence(text: str) -> str:
    return _wrapped(_WORD.findall(_plain(text)), 0, 0)


def _wrapped(words: Iterable[str], first_indent: int, indent: int) -> str:
    lines = [" " * first_indent]
    for word in filter(None, words):
        if lines[-1].strip() and cell_len(lines[-1] + word.rstrip()) > _WIDTH:
            lines.append(" " * indent)
        lines[-1] += word
    return "\n".join(line.rstrip() for line in lines)


def _table(table: CaptionedTable) -> str:
    rows = [[_plain(str(cell)) for cell in row] for row in (table.head, *table.rows)]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def padded(column: int, cell: str) -> str:
        gap = " " * (widths[column] - cell_len(cell))
        return cell + gap if column in (0, *table.worded) else gap + cell

    return "\n".join(("  " + "  ".join(map(padded, range(len(row)), row))).rstrip() for row in rows)
