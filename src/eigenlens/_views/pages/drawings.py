"""A page's figures as inline SVG, held to a total size.

Only the labels of the rows can make figures large. If they do, the later figures stop naming their rows.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from eigenlens._text.errors import InputError, NotApplicableError
from eigenlens._views.pages.document import Figure

_MOST_BYTES = 2_500_000
_ROWS = re.compile(r"\A(<svg[^>']*) data-rows='[^']*'")


@dataclass
class Drawing:
    figure: Figure
    svg: Markup
    """With any small print after it."""

    @property
    def extent(self) -> list[str]:
        """Width and height in points. Figures are shown in proportion, so that their type is of one size."""
        return str(self.svg).partition('viewBox="')[2].partition('"')[0].split()[2:]

    @property
    def size(self) -> int:
        return len(self.svg.encode())


def draw_all(figures: Sequence[Figure], prefix: str) -> list[Drawing | InputError]:
    """For each figure, its drawing or the reason why it does not apply."""
    outcomes = [_draw(figure, f"{prefix}f{number}-") for number, figure in enumerate(figures, 1)]
    drawings = [each for each in outcomes if isinstance(each, Drawing)]
    for drawing in reversed(drawings):
        if sum(each.size for each in drawings) > _MOST_BYTES:
            drawing.svg = Markup(_ROWS.sub(r"\1", str(drawing.svg)))
    return outcomes


def _draw(figure: Figure, prefix: str) -> Drawing | InputError:
    from eigenlens.plot._rendering import to_svg

    try:
        return Drawing(figure, Markup(figure.through(to_svg, prefix=prefix)))
    except NotApplicableError as reason:
        return reason
