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

from eigenlens._text import printable, say
from eigenlens._text.phrases import joined
from eigenlens.plot._dots import RowTargets
from eigenlens.plot._labels import Labels
from eigenlens.plot._page_canvas import PageCanvas
from eigenlens.plot._style import LATIN_FONT, medium

Drawing = Callable[..., Axes | Figure]

_LONGEST_LABEL = 60
# A title at a fixed height and a font that is named spare Matplotlib a search for every text.
_SETTINGS = {"axes.titley": 1.0, "font.family": [LATIN_FONT]}
_ONE_AT_A_TIME = threading.RLock()
"""All threads share Matplotlib's settings and its parser of formulas."""


@contextmanager
def drawn(draw: Drawing, result: object, **options: Any) -> Iterator[Figure]:
    """The figure for a file, to be saved inside the block."""
    with _settings("file", "eigenlens"):
        yield _figure_of(draw(result, **options))


def to_svg(draw: Drawing, result: object, *, prefix: str, **options: Any) -> str:
    """One ``<svg>`` element for a page, sized by the page, and after it a ``<p>`` of any small print.

    Figures with different ``prefix`` share no id. ``data-rows`` lists [x, y, label] for each drawn row.
    """
    with _settings("page", prefix):
        figure = _figure_of(draw(result, **options))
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
def _settings(target: Literal["file", "page"], salt: str) -> Iterator[None]:
    """The ids in an SVG are hashes, which ``salt`` makes repeatable."""
    defaults: Any = {name: value for name, value in mpl.rcParamsDefault.items() if name != "backend"}
    token = medium.set(target)
    try:
        with _ONE_AT_A_TIME, mpl.rc_context(defaults | _SETTINGS | {"svg.hashsalt": salt}):
            yield
    finally:
        medium.reset(token)


def _figure_of(drawing: Axes | Figure) -> Figure:
    assert isinstance(drawing.figure, Figure)
    return drawing.figure


def _row_attributes(targets: RowTargets) -> str:
    """What pointing.js reads."""
    assert targets.figure is not None
    places = targets.get_transform().transform(targets.xy) * [1, -1] + [0, targets.figure.bbox.height]
    labels = (printable(label[:_LONGEST_LABEL]).strip() or say("report.unnamed") for label in targets.labels)
    rows = [[*place, label] for place, label in zip(places.round(1).tolist(), labels, strict=True)]
    listed = escape(json.dumps(rows, ensure_ascii=False, separators=(",", ":")), quote=False)
    listed = listed.replace("'", "&#39;")
    return f" data-rows='{listed}'" + ("" if targets.whole else " data-among-others=''")
