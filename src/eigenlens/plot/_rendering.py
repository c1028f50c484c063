"""Any figure as SVG or PNG, without pyplot, and the same whatever the caller's Matplotlib settings."""

import io
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from html import escape
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from eigenlens._text import printable
from eigenlens.plot._canvas import offscreen
from eigenlens.plot._dots import RowTargets
from eigenlens.plot._style import LATIN_FONT

Drawing = Callable[..., Axes | Figure]

PRINT_DPI = 300
_SCREEN_DPI = 144
_LONGEST_TITLE = 60
# A title at a fixed height and a font that is named spare Matplotlib a search for every text.
_SETTINGS = {"svg.hashsalt": "eigenlens", "axes.titley": 1.0, "font.family": [LATIN_FONT]}
_ONE_AT_A_TIME = threading.RLock()
"""All threads share Matplotlib's settings and its parser of formulas."""


@contextmanager
def drawn(draw: Drawing, result: object, **options: Any) -> Iterator[Figure]:
    """The figure, to be encoded inside the block."""
    defaults: Any = {name: value for name, value in mpl.rcParamsDefault.items() if name != "backend"}
    token = offscreen.set(True)
    try:
        with _ONE_AT_A_TIME, mpl.rc_context(defaults | _SETTINGS):
            figure = draw(result, **options).figure
            assert isinstance(figure, Figure)
            yield figure
    finally:
        offscreen.reset(token)


def encode(figure: Figure, kind: str, dpi: int = PRINT_DPI) -> bytes:
    """``kind`` is ``"svg"`` or ``"png"``. In an SVG, ``dpi`` is that of the crowds of dots."""
    buffer = io.BytesIO()
    unsaid = ("Date", "Creator", "Format", "Type") if kind == "svg" else ("Software",)
    figure.savefig(buffer, format=kind, dpi=dpi, metadata=dict.fromkeys(unsaid))
    return buffer.getvalue()


def to_png(draw: Drawing, result: object, *, dpi: int = PRINT_DPI, **options: Any) -> bytes:
    with drawn(draw, result, **options) as figure:
        return encode(figure, "png", dpi)


def to_svg(draw: Drawing, result: object, *, prefix: str, **options: Any) -> str:
    """One ``<svg>`` element for a page, sized by the page. Every id in it starts with ``prefix``.

    A drawn row has an invisible ``<circle class="row">`` whose ``<title>`` is its label.
    """
    with drawn(draw, result, **options) as figure:
        svg = encode(figure, "svg", _SCREEN_DPI).decode()
    # The comments quote the texts, and the style sheet would apply to the whole page.
    svg = re.sub(r"(?s)<!--.*?-->|<style.*?</style>", "", svg[svg.index("<svg") :])
    svg = re.sub(r' width="[^"]*" height="[^"]*"', ' stroke-linejoin="round"', svg, count=1)
    svg = re.sub(r'( id="|href="#|url\(#)', lambda match: match[0] + prefix, svg)
    return re.sub(r"\s+", " ", svg).removesuffix("</svg> ") + "".join(_row_targets(figure)) + "</svg>"


def _row_targets(figure: Figure) -> Iterator[str]:
    for targets in figure.findobj(RowTargets):
        places = targets.get_transform().transform(targets.rows.xy) * 72 / figure.dpi
        yield '<g fill="none" pointer-events="all">'
        for (x, y), label in zip(places, targets.rows.labels, strict=True):
            title, down = escape(printable(label[:_LONGEST_TITLE])), figure.get_figheight() * 72 - y
            yield f'<circle class="row" cx="{x:.1f}" cy="{down:.1f}" r="4"><title>{title}</title></circle>'
        yield "</g>"
