"""Any figure for a file or a page, without pyplot, and the same whatever the caller's Matplotlib settings."""

import json
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from html import escape
from typing import Any, Literal

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from eigenlens._text import say
from eigenlens._text.phrases import joined
from eigenlens.plot._canvas import figure_of
from eigenlens.plot._dots import RowTargets
from eigenlens.plot._labels import Labels
from eigenlens.plot._page_canvas import PageCanvas
from eigenlens.plot._style import LATIN_FONT, medium

Drawing = Callable[..., Axes | Figure]

# A title at a fixed height and a font that is named spare Matplotlib a search for every text.
_SETTINGS = {"axes.titley": 1.0, "font.family": [LATIN_FONT]}
_ONE_AT_A_TIME = threading.RLock()
"""All threads share Matplotlib's settings and its parser of formulas."""


@contextmanager
def drawn(draw: Drawing, result: object, **options: Any) -> Iterator[Figure]:
    """The figure for a file, to be saved inside the block."""
    with drawn_for("file"):
        yield figure_of(draw(result, **options))


def to_svg(draw: Drawing, result: object, *, prefix: str, **options: Any) -> str:
    """One ``<svg>`` element for a page, sized by the page, and after it a ``<p>`` of any small print.

    Figures with different ``prefix`` share no id. ``data-rows`` lists [x, y, label] for each drawn row.
    """
    with drawn_for("page", prefix):
        figure = figure_of(draw(result, **options))
        canvas = figure.canvas
        assert isinstance(canvas, PageCanvas)
        svg = canvas.as_svg()
    artists = [artist for ax in figure.axes for artist in ax.artists]
    rows = "".join(_row_attributes(each) for each in artists if isinstance(each, RowTargets))
    # The style sheet would apply to the whole page.
    svg = re.sub(r"(?s)<style.*?</style>", "", svg[svg.index("<svg") :], count=1)
    svg = re.sub(r"\n *", " ", svg).strip()
    svg = re.sub(r' width="[^"]*" height="[^"]*"', lambda _: f' stroke-linejoin="round"{rows}', svg, count=1)
    missed = [name for each in artists if isinstance(each, Labels) for name in each.missed]
    notes = [*canvas.small_print, *([say("plot.unlabelled", n=len(missed))] if missed else [])]
    return svg + (f'<p class="small-print">{escape(joined(*notes))}</p>' if notes else "")


@contextmanager
def drawn_for(target: Literal["file", "page"], salt: str = "eigenlens") -> Iterator[None]:
    """Figures are to be drawn and saved inside the block. ``salt`` makes the ids in an SVG repeatable."""
    defaults: Any = {name: value for name, value in mpl.rcParamsDefault.items() if name != "backend"}
    token = medium.set(target)
    try:
        with _ONE_AT_A_TIME, mpl.rc_context(defaults | _SETTINGS | {"svg.hashsalt": salt}):
            yield
    finally:
        medium.reset(token)


def _row_attributes(targets: RowTargets) -> str:
    """What pointing.js reads."""
    assert targets.figure is not None
    places = targets.get_transform().transform(targets.xy) * [1, -1] + [0, targets.figure.bbox.height]
    rows = [[*place, name] for place, name in zip(places.round(1).tolist(), targets.names, strict=True)]
    listed = escape(json.dumps(rows, ensure_ascii=False, separators=(",", ":")), quote=False)
    listed = listed.replace("'", "&#39;")
    return f" data-rows='{listed}'" + ("" if targets.whole else " data-among-others=''")
