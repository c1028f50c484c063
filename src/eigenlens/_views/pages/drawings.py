"""A page's figures as inline SVG, held to a total size.

Lettering is drawn as outlines, so long names in kanji can make a figure of a megabyte. Only then do the
largest become bitmaps, and only if that is not enough do the later ones stop naming their rows.
"""

import base64
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from eigenlens._text.errors import InputError, NotApplicableError
from eigenlens._views.pages.document import Figure

_MOST_BYTES = 2_500_000
_BITMAP_DPI = 170
_BITMAP_COLOURS = 64
_ROW_TARGET = re.compile(r'<circle class="row".*?</circle>')


@dataclass
class Drawing:
    figure: Figure
    svg: Markup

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
    for shrink, order in (
        (_as_bitmap, sorted(drawings, key=lambda each: -len(_without_targets(each)))),
        (_without_targets, drawings[::-1]),
    ):
        for drawing in order:
            if sum(each.size for each in drawings) > _MOST_BYTES:
                drawing.svg = min(drawing.svg, shrink(drawing), key=len)
    return outcomes


def _draw(figure: Figure, prefix: str) -> Drawing | InputError:
    from eigenlens.plot._rendering import to_svg

    try:
        return Drawing(figure, Markup(figure.through(to_svg, prefix=prefix)))
    except NotApplicableError as reason:
        return reason


def _as_bitmap(drawing: Drawing) -> Markup:
    from PIL import Image

    from eigenlens.plot._rendering import to_png

    png, (width, height) = io.BytesIO(), drawing.extent
    with Image.open(io.BytesIO(drawing.figure.through(to_png, dpi=_BITMAP_DPI))) as image:
        image.convert("RGB").quantize(_BITMAP_COLOURS, Image.Quantize.MAXCOVERAGE).save(png, "PNG")
    address = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
    return Markup(
        f'<svg viewBox="0 0 {width} {height}"><image width="{width}" height="{height}" href="{address}"/>'
        f'<g fill="none" pointer-events="all">{"".join(_ROW_TARGET.findall(drawing.svg))}</g></svg>'
    )


def _without_targets(drawing: Drawing) -> Markup:
    return Markup(_ROW_TARGET.sub("", drawing.svg))
