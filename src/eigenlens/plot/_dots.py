"""The rows of a figure: dots, groups or a density, with the names of those that stand out."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, ListedColormap, LogNorm, Normalize, to_rgb
from matplotlib.dates import date2num
from matplotlib.ticker import NullLocator, StrMethodFormatter
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats
from eigenlens._fit.fit import Fit
from eigenlens._stats.groups.grouping import as_scale
from eigenlens._text import say
from eigenlens._views.drawn.cloud import Cloud, Points
from eigenlens._views.drawn.ellipses import ELLIPSE_LEVEL, FEWEST_ROWS, ellipse_of
from eigenlens._views.drawn.histogram import Histogram
from eigenlens._views.drawn.legend_groups import split
from eigenlens._views.summary.row_names import RowNames
from eigenlens.plot._canvas import BAR_GAP, color_bar, show_dates
from eigenlens.plot._key import Key
from eigenlens.plot._labels import Labels
from eigenlens.plot._style import BLUE, GREY, INK, MUTED, SMALL, group_look, medium, short, words

_MOST_VECTOR_DOTS = 600
_MOST_TO_NAME_ALL = 60
MOST_NAMED, _MOST_INSISTENT = 10, 5
_LONGEST_POINTED = 60
_CELLS_ACROSS = 220
_SUPPLEMENTARY: dict[str, Any] = {"marker": "D", "color": INK, "markerfacecolor": "white", "markersize": 4.8}
_SET_ASIDE: dict[str, Any] = _SUPPLEMENTARY | {"marker": "X", "markersize": 6.5, "markeredgewidth": 0.8}
# Without the palest yellow, which is lost on white.
_AMOUNTS = ListedColormap(colormaps["viridis"](np.linspace(0, 0.92, 256)))


class RowTargets(Artist):
    """Draws nothing. It tells a page where the rows are, so that pointing at one can name it."""

    def __init__(self, rows: Points, names: RowNames, *, whole: bool) -> None:
        """``whole`` is false if the picture also shows rows that are not among these."""
        super().__init__()
        self.set_in_layout(False)
        self.xy, self.whole = rows.xy, whole
        self.names = row_texts(names, rows.labels, _LONGEST_POINTED)


class RowPainter:
    """Draws a cloud. Making one draws nothing, so that the view can first be fitted to ``corners``."""

    def __init__(self, fit: Fit, cloud: Cloud, color: str | None = None) -> None:
        """``color`` is the title of what colours the rows, if anything does."""
        self._cloud, self._color, rows = cloud, color, cloud.sample
        self._fit, self._names = fit, RowNames.of(fit.source)
        self._scale = None if color is None else as_scale(rows.colors, color)
        self.groups = [] if color is None or self._scale is not None else split(rows.colors)
        self._ellipses: dict[int, Floats] = {}
        self._ellipse_notes: list[str] = []

    @property
    def corners(self) -> Floats:
        cloud = self._cloud
        rows = [cloud.corners] if self._color is None else [cloud.sample.xy, cloud.supplementary.xy]
        return np.vstack([*rows, *self._ellipses.values()])

    def add_ellipses(self, kind: str, sums: list[Floats], *, sampling: bool) -> None:
        """``sums`` has what ``ellipse_of`` needs for each of the first groups."""
        outlines = [ellipse_of(each, kind, sampling=sampling) for each in sums]
        self._ellipses = {i: outline for i, outline in enumerate(outlines) if outline is not None}
        if self._ellipses:
            self._ellipse_notes.append(say(f"plot.ellipses_of_{kind}", level=ELLIPSE_LEVEL))
        if len(self._ellipses) < len(sums) and (self._ellipses or kind == "mean"):
            self._ellipse_notes.append(say("plot.too_few_for_ellipse", n=FEWEST_ROWS[kind]))

    def draw(self, ax: Axes, labels: Labels, key: Key, *, plain: str = BLUE, gap: float = BAR_GAP) -> None:
        """``gap`` is from the axes to any colour bar, in inches."""
        cloud = self._cloud
        if self.groups:
            self._draw_groups(ax, key)
        elif self._scale is not None:
            self._draw_scale(ax, key, self._scale, gap)
        elif cloud.whole or cloud.density is None:
            dots(ax, cloud.sample.xy, cloud.count, color=plain)
        else:
            _draw_density(ax, cloud.density, plain, gap)
            key.notes.append(say("plot.density", n=cloud.count))
        if self._color is not None and not cloud.whole:
            key.notes.append(say("plot.sample", shown=len(cloud.sample), n=cloud.count))
        x, y = cloud.supplementary.xy.T
        mark_outside(ax, key, x, y, are_set_aside(self._fit, cloud.supplementary.labels))
        if len(cloud.supplementary) < cloud.n_supplementary:
            key.notes.append(
                say("plot.farthest_outside", shown=len(cloud.supplementary), n=cloud.n_supplementary)
            )
        if cloud.unplaced:
            key.notes.append(say("plot.not_judged", n=cloud.unplaced))
        labels.avoid_dots(np.vstack([cloud.sample.xy, cloud.prominent.xy, cloud.supplementary.xy]))
        if medium.get() == "page":
            as_dots = cloud.whole or self._color is not None
            drawn = (cloud.sample if as_dots else cloud.prominent).joined(cloud.supplementary)
            ax.add_artist(RowTargets(drawn, self._names, whole=as_dots))
            key.notes += self._numbering(drawn)

    def name_far_rows(self, ax: Axes, labels: Labels, key: Key) -> None:
        """Every row that has room, if they are few; else the farthest, unless they are merely numbered."""
        cloud = self._cloud
        self.name_outside(labels, key)
        if cloud.count <= _MOST_TO_NAME_ALL:
            self.name(labels, key, cloud.prominent, cloud.count)
        elif (cloud.whole or self._color is None) and not all(map(str.isdigit, cloud.prominent.labels)):
            self.name(labels, key, cloud.prominent)
            if not cloud.whole:
                dots(ax, cloud.prominent.lowest_ranked(MOST_NAMED).xy, _MOST_VECTOR_DOTS, color=MUTED)

    def name_outside(self, labels: Labels, key: Key) -> None:
        """A few may cover other rows. The names of many would cover each other's marks."""
        outside = self._cloud.supplementary
        self.name(labels, key, outside, insistent=len(outside) <= _MOST_INSISTENT)

    def name(
        self, labels: Labels, key: Key, rows: Points, most: int = MOST_NAMED, *, insistent: bool = False
    ) -> None:
        """The ``most`` prominent. Only a few have room for their lines in the file beside their numbers."""
        rows, look = rows.lowest_ranked(most), words(SMALL, INK if insistent else MUTED)
        is_few = len(rows) <= MOST_NAMED
        texts = row_texts(self._names, rows.labels) if is_few else [short(label, 20) for label in rows.labels]
        for text, xy in zip(texts, rows.xy, strict=True):
            labels.add(text, xy, toward=xy, insistent=insistent, **look)
        key.notes += self._numbering(rows)

    def _numbering(self, rows: Points) -> list[str]:
        """The small print for rows that have numbers in place of labels."""
        if not (self._names.numbered and len(rows)):
            return []
        (line,) = self._names.lines(["0"])
        return [say("plot.numbered_from_line", line=line) if line else say("plot.numbered")]

    def _draw_groups(self, ax: Axes, key: Key) -> None:
        rows, key.title = self._cloud.sample, short(self._color, 50)
        for i, group in enumerate(self.groups):
            color, marker = group_look(i).values()
            if not group.real:
                color, marker = GREY, "o" if i == 0 or self.groups[i - 1].real else "X"
            dots(
                ax, rows.xy[group.members], len(rows), color=color, marker=marker, zorder=2 + group.real / 10
            )
            key.add(short(group.name), color=color, marker=marker, markeredgewidth=0, markersize=6.5)
            if i in self._ellipses:
                ax.fill(*self._ellipses[i].T, facecolor=(color, 0.07), linewidth=0, zorder=1)
                ax.plot(*self._ellipses[i].T, color=color, linewidth=0.9, zorder=2.2)
        key.notes += self._ellipse_notes

    def _draw_scale(self, ax: Axes, key: Key, cells: NDArray[Any], gap: float) -> None:
        rows, known, is_dated = self._cloud.sample, np.isfinite(cells), cells.dtype.kind == "M"
        values = date2num(cells[known]) if is_dated else cells[known]  # type: ignore[no-untyped-call]
        scale = ScalarMappable(Normalize(values.min(), values.max()), _AMOUNTS)
        dots(ax, rows.xy[known], len(rows), color=scale.to_rgba(values))
        bar = color_bar(ax, scale, short(self._color), gap)
        if is_dated:
            show_dates(bar.yaxis, cells)
        if not known.all():
            dots(ax, rows.xy[~known], len(rows), color=GREY, marker="X")
            key.add(say("plot.blank_group"), color=GREY, marker="X", markeredgewidth=0)


def are_set_aside(fit: Fit, labels: Iterable[str]) -> NDArray[np.bool_]:
    set_aside = {label for note in fit.notes if note.code == "rows-set-aside" for label in note.subjects}
    return np.array([label in set_aside for label in labels], bool)


def mark_outside(ax: Axes, key: Key, x: NDArray[Any], y: Floats, set_aside: NDArray[np.bool_]) -> None:
    """Rows outside the fit, as hollow marks. ``y`` may have several values for each."""
    for name, members, look in (
        ("plot.supplementary_rows", ~set_aside, _SUPPLEMENTARY),
        ("plot.rows_set_aside", set_aside, _SET_ASIDE),
    ):
        if members.any():
            ax.plot(x[members], y[members], linestyle="none", zorder=3.5, **look)
            key.add(say(name), **look)


def dots(ax: Axes, xy: Floats, among: int, **look: Any) -> None:
    """The more dots they are ``among``, the smaller and fainter each is."""
    crowd = np.log10(among)
    size = np.interp(crowd, [1.5, 2.5, 4], [24, 15, 4])
    look = {"alpha": float(np.interp(crowd, [1.5, 2.5, 4], [0.9, 0.75, 0.5])), "zorder": 2, **look}
    ax.scatter(xy[:, 0], xy[:, 1], s=size, linewidths=0, rasterized=among > _MOST_VECTOR_DOTS, **look)


def row_texts(
    names: RowNames, labels: Iterable[str], longest: int = 20, *, quoted: bool = False
) -> list[str]:
    """Rows as a sentence names them: one without a label has its line in the file too."""
    return names.each([short(label, longest) or label for label in labels], quoted=quoted)


def _draw_density(ax: Axes, density: Histogram, color: str, gap: float) -> None:
    hue = np.array(to_rgb(color))
    shades = LinearSegmentedColormap.from_list("density", [0.6 + 0.4 * hue, hue, 0.55 * hue])
    width, height = ax.viewLim.size
    counts, corners = density.grid(
        np.array([width, width if ax.get_aspect() == 1 else height]) / _CELLS_ACROSS
    )
    least = counts[counts > 0].min()
    image = ax.imshow(
        np.ma.masked_equal(counts.T, 0),
        shades,
        LogNorm(least, max(counts.max(), 10 * least)),
        aspect=ax.get_aspect(),
        interpolation="none",
        origin="lower",
        extent=(*corners[:, 0], *corners[:, 1]),
        zorder=0.5,
    )
    bar = color_bar(ax, image, say("plot.rows_per_cell"), gap)
    bar.yaxis.set(major_formatter=StrMethodFormatter("{x:,g}"), minor_locator=NullLocator())
