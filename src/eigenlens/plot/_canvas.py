"""Where a figure is drawn: the caller's axes, or a new figure that is cut to fit its contents."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib.dates
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator, MaxNLocator, ScalarFormatter
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats
from eigenlens._text import say, wrapping
from eigenlens._text.errors import InputError
from eigenlens.plot._page_canvas import PageCanvas
from eigenlens.plot._style import (
    FAINT,
    INK,
    LARGE,
    LATIN_FONT,
    LETTER_WIDTH,
    MUTED,
    NORMAL,
    font_families,
    medium,
    raised,
    short,
    words,
)

WIDTH = 4.3
"""Of the plotting area, in inches. With its titles, a figure is about as wide as a page's text."""
LONG_WIDTH = 5.4
"""Of a chart whose horizontal axis holds all the rows or all the variables."""
_WIDEST_FOR_A_PHONE = 3.6
_MARGIN = 0.06
_BEYOND_LATIN = re.compile("[^\x00-\u024f−…“”]")

_NARROWER_ON_A_PAGE = 0.84
"""A phone shrinks a figure to its own width, so the lettering of a narrower one stays larger."""


class _PrintedNumbers(ScalarFormatter):
    """Writes a common factor as ×10⁶ in place of 1e6."""

    def get_offset(self) -> str:
        exponent = super().get_offset().removeprefix("1e").replace("−", "-")
        return exponent and f"×10{raised(int(exponent))}"


def new_figure(width: float, height: float) -> Figure:
    if medium.get() == "page":
        return PageCanvas(Figure((width, height), dpi=72, facecolor="white")).figure
    if medium.get() == "file":
        return Figure((width, height), facecolor="white")
    import matplotlib.pyplot as plt

    return plt.figure(figsize=(width, height), facecolor="white", layout="none")


@contextmanager
def drawing_on(ax: Axes | None, height: float, width: float = WIDTH) -> Iterator[Axes]:
    """``ax``, or else axes of this size in inches, around which the figure grows when the block ends."""
    if ax is not None:
        if not isinstance(ax, Axes):
            raise InputError(say("plot.not_axes", kind=type(ax).__name__))
        yield dress(ax)
        return
    if medium.get() == "page" and width >= _WIDEST_FOR_A_PHONE:
        # Only a plane, which has the usual width, must keep its proportions.
        width, height = _NARROWER_ON_A_PAGE * width, (_NARROWER_ON_A_PAGE if width == WIDTH else 1) * height
    figure = new_figure(width, height)
    figure.subplots_adjust(0, 0, 1, 1)
    yield dress(figure.add_subplot())
    _fit_around(figure, width, height)
    # This makes room for a title that the caller adds. Panels that stand side by side have their own.
    if medium.get() == "pyplot" and len(figure.axes) == 1:
        figure.set_layout_engine("constrained")


@contextmanager
def panels(
    count: int, columns: int, size: tuple[float, float], gaps: tuple[float, float]
) -> Iterator[list[Axes]]:
    """A new figure of ``count`` axes, each of this size in inches, which grows around them like the above."""
    rows = -(-count // columns)
    if medium.get() == "page" and size[0] == LONG_WIDTH:
        size = _NARROWER_ON_A_PAGE * LONG_WIDTH, size[1]
    width, height = (np.add(size, gaps) * [columns, rows] - gaps).tolist()
    figure = new_figure(width, height)
    figure.subplots_adjust(0, 0, 1, 1, gaps[0] / size[0], gaps[1] / size[1])
    grid = figure.add_gridspec(rows, columns)
    yield [dress(figure.add_subplot(grid[i])) for i in range(count)]
    _fit_around(figure, width, height)


def _fit_around(figure: Figure, width: float, height: float) -> None:
    """Give the figure margins that hold all its lettering, and keep the axes at their size."""
    is_final = medium.get() != "pyplot"
    if is_final:
        _fix_ticks(figure)
    if medium.get() == "file":
        _use_one_font_where_it_does(figure)
    box = figure.get_tightbbox().padded(_MARGIN)
    if is_final:
        _pin_axis_titles(figure, box.p0)
    figure.set_size_inches(box.width, box.height)
    left, bottom = -box.x0 / box.width, -box.y0 / box.height
    figure.subplots_adjust(left, bottom, left + width / box.width, bottom + height / box.height)


def _fix_ticks(figure: Figure) -> None:
    """Matplotlib would choose them again at every pass, and build those beyond the limits too."""
    for axis in (each for ax in figure.axes for each in (ax.xaxis, ax.yaxis)):
        if isinstance(locator := axis.get_major_locator(), MaxNLocator):
            (low, high), ticks = np.sort(axis.get_view_interval()), np.asarray(locator())
            inside = abs(ticks - (low + high) / 2) <= (0.5 + 1e-10) * (high - low)
            axis.set_major_locator(FixedLocator(ticks[inside].tolist()))


def _use_one_font_where_it_does(figure: Figure) -> None:
    """Matplotlib looks up each of a text's fonts whenever it measures or draws it."""
    for text in figure.findobj(Text):
        if not _BEYOND_LATIN.search(text.get_text()):
            text.set_fontfamily(LATIN_FONT)


def _pin_axis_titles(figure: Figure, corner: Floats) -> None:
    """Matplotlib would measure every tick again to place them. ``corner`` will be the figure's lower left."""
    inches = figure.dpi_scale_trans
    for ax in (each for main in figure.axes for each in (main, *main.child_axes)):
        for axis in ax.xaxis, ax.yaxis:
            x, y = (axis.label.get_transform() - inches).transform(axis.label.get_position()) - corner
            axis.set_label_coords(x, y, inches)


def dress(ax: Axes) -> Axes:
    ax.set_facecolor("white")
    ax.grid(False)
    for side, spine in ax.spines.items():
        spine.set(color=MUTED, linewidth=0.7, visible=side in ("left", "bottom"), in_layout=False)
    dress_ticks(ax)
    ax.title.set_fontfamily(font_families())
    return ax


def dress_ticks(ax: Any, color: str = INK) -> None:
    """``ax`` may also be a secondary axis, which is no ``Axes``."""
    ax.tick_params(
        direction="out",
        length=3,
        width=0.7,
        color=MUTED,
        labelsize=NORMAL,
        labelcolor=color,
        labelfontfamily=font_families(),
    )
    for axis in ax.xaxis, ax.yaxis:
        axis.get_offset_text().set(fontsize=NORMAL, color=color)
        if type(axis.get_major_formatter()) is ScalarFormatter:
            axis.set_major_formatter(_PrintedNumbers(useOffset=False, useMathText=False))


def title_axes(ax: Axes, x: str, y: str) -> None:
    ax.set_xlabel(x, **words(LARGE))
    ax.set_ylabel(y, **words(LARGE))


def name_ticks(ax: Axes, places: Any, names: list[str]) -> float:
    """Names under the axes, upright if they fit. Returns the height that turning them takes, in points."""
    names = [short(name, 20) for name in names]
    longest = (max(map(wrapping.width_of, names)) * 1.1 + 0.5) * LETTER_WIDTH * NORMAL
    fits = longest < width_of(ax) / len(names)
    ax.set_xticks(places, names, rotation=0 if fits else 90, **words())
    return 0 if fits else longest - NORMAL


def show_dates(axis: Axis, times: NDArray[np.datetime64]) -> None:
    """Ticks in figures, such as 2031-04, which read the same in every language."""
    dates: Any = matplotlib.dates  # which has no annotations
    days = np.ptp(dates.date2num(times[~np.isnat(times)]))
    # Left to itself, Matplotlib would put the 31st right beside the 1st, and hours between daily rows.
    in_days = (2 < days < 45) or (days <= 2 and (times == times.astype("datetime64[D]")).all())
    most = {dates.YEARLY: 9, dates.MONTHLY: 7} | dict.fromkeys(range(dates.WEEKLY, dates.SECONDLY + 1), 5)
    locator = (
        dates.DayLocator(interval=int(days / 5) + 1) if in_days else dates.AutoDateLocator(None, 2, most)
    )
    formats = {
        365: "%Y",
        30: "%Y-%m",
        1: "%Y-%m-%d",
        1 / 24: "%m-%d %H:%M",
        1 / 86400: "%H:%M:%S",
        1e-6: "%S.%f",
    }
    formatter = dates.AutoDateFormatter(locator)
    formatter.scaled = formats  # by the ticks' unit, in days
    axis.set(major_locator=locator, major_formatter=formatter)


def color_bar(ax: Axes, scale: ScalarMappable, title: str, at: float) -> Axes:
    bar = ax.figure.colorbar(scale, cax=ax.inset_axes((at, 0.15, 0.035, 0.7)))
    bar.ax.spines[:].set_visible(False)
    dress_ticks(bar.ax)
    bar.set_label(title, **words(NORMAL))
    return bar.ax


def width_of(ax: Axes) -> float:
    """In points."""
    return float(ax.bbox.width * 72 / ax.figure.dpi)


def frame_around(points: Floats, margin: float = 0.08) -> Floats:
    """The lower left and upper right of a view of these points and the origin, neither tall nor thin."""
    low, high = points.min(axis=0, initial=0), points.max(axis=0, initial=0)
    width, height = high - low + 2 * margin * (high - low).max()
    half = np.array([max(width, height), max(height, 0.5 * width)]) / 2
    return np.array([(low + high) / 2 - half, (low + high) / 2 + half])


def height_for(frame: Floats) -> float:
    width, height = frame[1] - frame[0]
    return float(WIDTH * height / width)


def show_plane(ax: Axes, frame: Floats) -> None:
    """Equal scales, so that angles and distances can be read, and a cross through the origin."""
    ax.set(xlim=frame[:, 0], ylim=frame[:, 1])
    ax.set_aspect("equal", adjustable="box")
    ax.spines[:].set_visible(True)
    for axis, line, side in (ax.xaxis, ax.axvline, WIDTH), (ax.yaxis, ax.axhline, height_for(frame)):
        axis.set_major_locator(MaxNLocator(round(10 * side / WIDTH), steps=[1, 2, 5, 10]))
        line(0, color=FAINT, linewidth=0.7, zorder=0.6)
