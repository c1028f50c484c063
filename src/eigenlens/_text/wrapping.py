"""Lines of a given width, for a terminal, a text or a figure. A Japanese character is two columns wide."""

import re
from collections.abc import Iterable

from rich.cells import cell_len as width_of

__all__ = ["width_of", "wrap"]

_JAPANESE = r"\u3000-\u9fff\uff00-\uffef"
_NEVER_FIRST = r"、。，）」：ーぁぃぅぇぉっゃゅょァィゥェォッャュョ”),.:;"
# A line may end after a short quoted name, -k with its value, a Latin word or a Japanese character.
_PIECE = re.compile(
    rf"(?:[(（]|「(?![^」]{{1,12}}」)|“(?![^”]{{1,16}}”))*"
    rf"(?:“[^”]{{1,16}}”|「[^」]{{1,12}}」|(?:-k )?[^\s{_JAPANESE}]+|\S)[{_NEVER_FIRST}]*\s*"
)


def wrap(text: str | Iterable[str], width: int, first: str = "", others: str = "") -> list[str]:
    """``text`` in lines that begin with ``first`` and ``others``. It may be given as unbreakable pieces.

    >>> wrap("寄与率は 80% です。", 12)
    ['寄与率は 80%', 'です。']
    >>> wrap("Keep two: -k 2 does.", 12)
    ['Keep two:', '-k 2 does.']
    >>> wrap(["a + b ", "= c"], 6, others="  ")
    ['a + b', '  = c']
    """
    lines, is_empty = [first], True
    for piece in _PIECE.findall(text) if isinstance(text, str) else filter(None, text):
        if not is_empty and width_of(lines[-1] + piece.rstrip()) > width:
            lines.append(others)
        lines[-1], is_empty = lines[-1] + piece, False
    return [line.rstrip() for line in lines]
