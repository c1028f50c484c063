"""A figure that is drawn for a page, where the browser sets the lettering.

Real text can be searched for and copied. It also spares Matplotlib its slowest work, which is to lay out
every string in a font and to trace the letters. A page's figure therefore holds no ``$…$`` formula.
"""

# Matplotlib's backends have no annotations.
# mypy: allow-untyped-calls

import io
import unicodedata
from functools import cache, cached_property
from typing import Any

from matplotlib import font_manager
from matplotlib.backends.backend_mixed import MixedModeRenderer
from matplotlib.backends.backend_svg import FigureCanvasSVG, RendererSVG
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties

from eigenlens.plot._style import LATIN_FONT

_DPI_OF_CROWDS = 144
"""A crowd of dots is a bitmap within the SVG."""
_ASCENT, _DESCENT = 0.76, 0.21
"""As shares of the type size."""
_ANCHORS = {"left": ("start", 0.0), "center": ("middle", 0.5), "right": ("end", 1.0)}


class PageCanvas(FigureCanvasSVG):
    """Its figure must have 72 dots per inch, so that a dot is a point."""

    def __init__(self, figure: Figure) -> None:
        super().__init__(figure)
        self.small_print: list[str] = []
        """The page sets this under the figure, where it stays legible on a phone."""

    def get_renderer(self) -> RendererSVG:
        """Matplotlib measures text with it."""
        return self._ruler

    @cached_property
    def _ruler(self) -> RendererSVG:
        return _PageRenderer(0, 0, io.StringIO())

    def as_svg(self) -> str:
        file, (width, height) = io.StringIO(), self.figure.get_size_inches()
        renderer = _PageRenderer(72 * width, 72 * height, file)
        self.figure.draw(MixedModeRenderer(self.figure, width, height, _DPI_OF_CROWDS, renderer))  # type: ignore[arg-type]
        renderer.finalize()
        return file.getvalue()


class _PageRenderer(RendererSVG):
    def __init__(self, width: float, height: float, file: io.StringIO) -> None:
        unsaid = dict.fromkeys(("Date", "Creator", "Format", "Type"))
        super().__init__(width, height, file, image_dpi=_DPI_OF_CROWDS, metadata=unsaid)

    def open_group(self, s: str, gid: str | None = None) -> None:
        """Groups would have the same ids in every figure of the page, and nothing needs them."""

    def close_group(self, s: str) -> None:
        """No group was opened."""

    def get_text_width_height_descent(self, s: str, prop: FontProperties, ismath: Any) -> Any:  # noqa: ARG002
        size = prop.get_size_in_points()
        return size * sum(map(_advance, s)), size * (_ASCENT + _DESCENT), size * _DESCENT

    def draw_text(
        self, gc: Any, x: float, y: float, s: str, prop: Any, angle: float, ismath: Any = 0, mtext: Any = None
    ) -> None:
        """The text is held by the point that it is aligned on, since the reader's font may be narrower."""
        anchor, share = _ANCHORS[_alignment_along(mtext, angle)]
        along = share * self.get_text_width_height_descent(s, prop, ismath)[0]
        look = {
            "transform": f"translate({x:.1f} {y:.1f})" + (f" rotate({-angle:g})" if angle else ""),
            "x": f"{along:.1f}",
            "text-anchor": anchor,
            "font-size": f"{prop.get_size_in_points():.3g}",
            "fill": to_hex(gc.get_rgb()),
        }
        self.writer.element("text", s, look | ({"class": "symbol"} if prop.get_style() == "italic" else {}))


def _alignment_along(text: Any, angle: float) -> str:
    """Matplotlib does not pass the ``text`` if it has several lines. Those are all centred here."""
    if text is None:
        return "center"
    if angle and text.get_rotation_mode() != "anchor":  # the turned text is aligned by its bounding box
        return {"top": "right", "bottom": "left"}.get(text.get_verticalalignment(), "center")
    return str(text.get_horizontalalignment())


@cache
def _advance(letter: str) -> float:
    """Its width as a share of the type size, in the first of the fonts that the page asks for."""
    font = font_manager.get_font(font_manager.findfont(LATIN_FONT))
    if unicodedata.east_asian_width(letter) in "WF" or not font.get_char_index(ord(letter)):
        return 1.0
    font.set_size(100, 72)
    return font.load_char(ord(letter)).linearHoriAdvance / 2**16 / 100
