"""Where a figure is drawn: the caller's axes, or a new figure that is cut to fit its contents."""

import re
from collections.abc import Iterator, Sequence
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
from matplotlib.transforms import ScaledTranslation, blended_transform_factory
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
    in_print,
    medium,
    short,
    words,
)

WIDTH = 4.3
"""Of the plotting area, in inches. With its titles, a figure is about as wide as a page's text."""
LONG_WIDTH = 5.4
"""Of a chart whose horizontal axis holds all the rows or all the variables."""
_PAGE_WIDTH, _PAGE_AREA = 320 / 72, 3.6
"""Of a page's figure and its plotting area. A phone shows such a figure's 9-point type at 10 pixels."""
BAR_GAP, _MARGIN = 0.13, 0.06
_BEYOND_LATIN = re.compile("[^\x00-\u024f−…“”]")


class _PrintedNumbers(ScalarFormatter):
    """Writes a common factor as ×10⁶ in place of 1e6."""

    def get_offset(self) -> str:
        return in_print(super().get_offset().removeprefix("1").replace("−", "-"))


def new_figure(width: float, height: float) -> Figure:
    if medium.get() == "page":
        return PageCanvas(Figure((width, height), dpi=72, facecolor="white")).figure
    if medium.get() == "file":
        return Figure((width, height), facecolor="white")
    import matplotlib.pyplot as plt

    return plt.figure(figsize=(width, height), facecolor="white", layout="none")


def room_for(width: float, *, right_axis: bool = False) -> float:
    """How much of this width the plotting area may take."""
    return min(width, _PAGE_AREA - 0.4 * right_axis) if medium.get() == "page" else width


@contextmanager
def drawing_on(ax: Axes | None, height: float, width: float = WIDTH, narrowest: float = 2) -> Iterator[Axes]:
    """``ax``, or else axes of this size in inches, around which the figure grows when the block ends.

    To fit a page the axes are made narrower, down to the ``narrowest`` at which their lettering has room.
    """
    if ax is not None:
        if not isinstance(ax, Axes):
            raise InputError(say("plot.not_axes", kind=type(ax).__name__))
        yield dress(ax)
        return
    with panels(1, 1, (max(room_for(width), narrowest), height), (0, 0), narrowest) as (new,):
        yield new
    if medium.get() == "pyplot" and len(new.figure.axes) == 1:  # room for a title that the caller adds
        figure_of(new).set_layout_engine("constrained")


@contextmanager
def stacked(titles: Sequence[str], height: float) -> Iterator[list[Axes]]:
    """Long charts with these titles, one above the other, on the horizontal axis of the last."""
    with panels(len(titles), 1, (room_for(LONG_WIDTH), height), (0, 0.38)) as axes:
        for ax, title in zip(axes, titles, strict=True):
            ax.set_title(title, loc="left", pad=5, **words(LARGE))
        for ax in axes[:-1]:
            ax.sharex(axes[-1])
            ax.tick_params(labelbottom=False)
        yield axes


@contextmanager
def panels(
    count: int, columns: int, size: tuple[float, float], gaps: tuple[float, float], narrowest: float = 2
) -> Iterator[list[Axes]]:
    """A new figure of ``count`` axes of this size. When the block ends it gets margins for its lettering."""
    rows = -(-count // columns)
    width, height = (np.add(size, gaps) * [columns, rows] - gaps).tolist()
    figure = new_figure(width, height)
    figure.subplots_adjust(0, 0, 1, 1, gaps[0] / size[0], gaps[1] / size[1])
    grid = figure.add_gridspec(rows, columns)
    yield [dress(figure.add_subplot(grid[i])) for i in range(count)]

    for ax in figure.axes:
        fix_ticks(ax.xaxis)
        fix_ticks(ax.yaxis)
    if medium.get() == "file":
        _use_one_font_where_it_does(figure)
    box = figure.get_tightbbox().padded(_MARGIN)
    if medium.get() == "page" and box.width > _PAGE_WIDTH and width > narrowest:
        figure.set_figwidth(width := max(width - (box.width - _PAGE_WIDTH), narrowest))
        box = figure.get_tightbbox().padded(_MARGIN)
    if medium.get() != "pyplot":
        _pin_axis_titles(figure, box.p0)
    figure.set_size_inches(box.width, box.height)
    left, bottom = -box.x0 / box.width, -box.y0 / box.height
    figure.subplots_adjust(left, bottom, left + width / box.width, bottom + height / box.height)


def figure_of(drawn: Axes | Figure) -> Figure:
    assert isinstance(drawn.figure, Figure)
    return drawn.figure


def fix_ticks(axis: Axis) -> None:
    """Matplotlib would choose them again at every pass, and build those beyond the limits too.

    A figure of pyplot's may yet be zoomed, so it is left alone.
    """
    if medium.get() != "pyplot" and isinstance(locator := axis.get_major_locator(), MaxNLocator):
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


def round_ticks(most: int, **rules: Any) -> MaxNLocator:
    return MaxNLocator(most, steps=[1, 2, 5, 10], **rules)


def name_ticks(ax: Axes, places: Any, names: list[str]) -> None:
    """Names along the horizontal axis, which are turned if they do not fit side by side."""
    names = [short(name, 20) for name in names]
    longest = (max(map(wrapping.width_of, names)) * 1.1 + 0.5) * LETTER_WIDTH * NORMAL
    ax.set_xticks(places, names, rotation=0 if longest < width_of(ax) / len(names) else 90, **words())


def show_dates(axis: Axis, times: NDArray[np.datetime64]) -> None:
    """Ticks in figures, such as 2031-04, which read the same in every language."""
    dates: Any = matplotlib.dates  # which has no annotations
    days = np.ptp(dates.date2num(times[~np.isnat(times)]))
    # Left to itself, Matplotlib would put the 31st right beside the 1st, and hours between daily rows.
    in_days = (2 < days < 45) or (days <= 2 and (times == times.astype("datetime64[D]")).all())
    most = {dates.YEARLY: 7, dates.MONTHLY: 5} | dict.fromkeys(range(dates.WEEKLY, dates.SECONDLY + 1), 4)
    locator = (
        dates.DayLocator(interval=int(days / 4) + 1) if in_days else dates.AutoDateLocator(None, 2, most)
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


def color_bar(
    ax: Axes,
    scale: ScalarMappable,
    title: str,
    gap: float = BAR_GAP,
    span: tuple[float, float] = (0.15, 0.85),
) -> Axes:
    """``gap`` inches to the right of ``ax``, and between two shares of its height."""
    inches = ax.figure.dpi_scale_trans + ScaledTranslation(1, 0, ax.transAxes)  # type: ignore[arg-type]
    beside = blended_transform_factory(inches, ax.transAxes)
    bar = ax.inset_axes((gap, span[0], 0.12, span[1] - span[0]), transform=beside)
    ax.figure.colorbar(scale, cax=bar).set_label(title, **words())
    bar.spines[:].set_visible(False)
    dress_ticks(bar)
    return bar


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
    most = 7 if medium.get() == "page" else 10
    for axis, line, share in (ax.xaxis, ax.axvline, 1), (ax.yaxis, ax.axhline, height_for(frame) / WIDTH):
        axis.set_major_locator(round_ticks(round(most * share)))
        line(0, color=FAINT, linewidth=0.7, zorder=0.6)
