"""The rows of a figure: dots, groups or a density, with the names of those that stand out."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, ListedColormap, LogNorm, Normalize, to_rgb
from matplotlib.ticker import NullLocator, StrMethodFormatter

from eigenlens._engine.matrices import Floats
from eigenlens._geometry.cloud import Cloud, Points
from eigenlens._geometry.groups import ELLIPSE_LEVEL, ellipse, is_quantity, split
from eigenlens._geometry.histogram import Histogram
from eigenlens._text import say
from eigenlens.plot._canvas import color_bar
from eigenlens.plot._key import Key
from eigenlens.plot._labels import Labels
from eigenlens.plot._style import BLUE, GREY, INK, MUTED, PALETTE, SMALL, short, words

_MOST_VECTOR_DOTS = 600
_MOST_TO_NAME_ALL = 60
MOST_NAMED = 10
_MOST_TARGETS = 1000
_CELLS_ACROSS = 220
_MARKERS = "o^sDvPX"
# Without the palest yellow, which is lost on white.
_AMOUNTS = ListedColormap(colormaps["viridis"](np.linspace(0, 0.92, 256)))


class RowTargets(Artist):
    """Draws nothing. It tells a page where the rows are, so that pointing at one can name it."""

    def __init__(self, cloud: Cloud) -> None:
        super().__init__()
        self.set_in_layout(False)
        # Sampling ranks are positive and those of prominence negative, so the prominent rows come first.
        drawn = cloud.prominent
        if cloud.whole:
            drawn = drawn.joined(
                cloud.sample.take(~np.isin(cloud.sample.positions, drawn.positions)), _MOST_TARGETS
            )
        self.rows = drawn.joined(cloud.supplementary, 2 * _MOST_TARGETS)


class RowPainter:
    """Draws a cloud. Making one draws nothing, so that the view can first be fitted to ``corners``."""

    def __init__(self, cloud: Cloud, color: str | None = None) -> None:
        self._cloud, self._color, rows = cloud, color, cloud.sample
        self._groups = [] if color is None or is_quantity(rows.colors) else split(rows.colors)
        real = [group for group in self._groups if group.real]
        self._ellipses = {
            i: outline
            for i, group in enumerate(real if len(real) <= len(PALETTE) else [])
            if (outline := ellipse(rows.xy[group.members], rows.weights[group.members])) is not None
        }
        fitted = [rows.xy, cloud.supplementary.xy] if color is not None else [cloud.corners]
        self.corners: Floats = np.vstack([*fitted, *self._ellipses.values()])

    def draw(self, ax: Axes, labels: Labels, key: Key, *, plain: str = BLUE, bar_at: float = 1.03) -> None:
        """``bar_at`` is where a colour bar goes, as a multiple of the axes' width."""
        cloud = self._cloud
        if self._groups:
            self._draw_groups(ax, key)
        elif self._color is not None:
            self._draw_quantity(ax, key, self._color, bar_at)
        elif cloud.whole or cloud.density is None:
            dots(ax, cloud.sample.xy, cloud.count, color=plain)
        else:
            _draw_density(ax, cloud.density, plain, bar_at)
            key.notes.append(say("plot.density", n=cloud.count))
        if self._color is not None and not cloud.whole:
            key.notes.append(say("plot.sample", shown=len(cloud.sample), n=cloud.count))
        if len(cloud.supplementary):
            look: dict[str, Any] = {
                "marker": "D",
                "color": INK,
                "markerfacecolor": "white",
                "markersize": 4.8,
            }
            ax.plot(*cloud.supplementary.xy.T, linestyle="none", zorder=3.5, **look)
            key.add(say("plot.supplementary_rows"), **look)
        labels.avoid_dots(np.vstack([cloud.sample.xy, cloud.prominent.xy, cloud.supplementary.xy]))
        ax.add_artist(RowTargets(cloud))

    def name(self, ax: Axes, labels: Labels) -> None:
        """Every row that has room, if they are few; else the farthest, unless they are merely numbered."""
        cloud = self._cloud
        name_rows(labels, cloud.supplementary.foremost(MOST_NAMED), insistent=True)
        if cloud.count <= _MOST_TO_NAME_ALL:
            name_rows(labels, cloud.prominent.foremost(cloud.count))
        elif (cloud.whole or self._color is None) and not all(map(str.isdigit, cloud.prominent.labels)):
            name_rows(labels, farthest := cloud.prominent.foremost(MOST_NAMED))
            if not cloud.whole:
                dots(ax, farthest.xy, _MOST_VECTOR_DOTS, color=MUTED)

    def _draw_groups(self, ax: Axes, key: Key) -> None:
        rows, key.title = self._cloud.sample, short(self._color, 50)
        for i, group in enumerate(self._groups):
            # Shapes tell the groups apart in grey print, and once the colours have run out.
            color, marker = PALETTE[i % len(PALETTE)], _MARKERS[(i + i // len(PALETTE)) % len(_MARKERS)]
            if not group.real:
                color, marker = GREY, "o" if i == 0 or self._groups[i - 1].real else "X"
            dots(
                ax, rows.xy[group.members], len(rows), color=color, marker=marker, zorder=2 + group.real / 10
            )
            key.add(short(group.name), color=color, marker=marker, markeredgewidth=0, markersize=6.5)
            if i in self._ellipses:
                ax.fill(*self._ellipses[i].T, facecolor=(color, 0.07), linewidth=0, zorder=1)
                ax.plot(*self._ellipses[i].T, color=color, linewidth=0.9, zorder=2.2)
        if self._ellipses:
            key.notes.append(say("plot.ellipses", level=ELLIPSE_LEVEL))

    def _draw_quantity(self, ax: Axes, key: Key, title: str, bar_at: float) -> None:
        rows = self._cloud.sample
        known = np.isfinite(rows.colors)
        values = rows.colors[known]
        scale = ScalarMappable(Normalize(values.min(), values.max()), _AMOUNTS)
        dots(ax, rows.xy[known], len(rows), color=scale.to_rgba(values))
        color_bar(ax, scale, short(title), bar_at)
        if not known.all():
            dots(ax, rows.xy[~known], len(rows), color=GREY, marker="X")
            key.add(say("plot.blank_group"), color=GREY, marker="X", markeredgewidth=0)


def dots(ax: Axes, xy: Floats, among: int, **look: Any) -> None:
    """The more dots there are in the figure, the smaller and fainter each is."""
    crowd = np.log10(among)
    size, alpha = (
        np.interp(crowd, [1.5, 2.5, 4], [24, 15, 4]),
        np.interp(crowd, [1.5, 2.5, 4], [0.9, 0.75, 0.5]),
    )
    look = {
        "alpha": float(alpha),
        "zorder": 2,
        "linewidths": 0,
        "rasterized": among > _MOST_VECTOR_DOTS,
        **look,
    }
    ax.scatter(xy[:, 0], xy[:, 1], s=size, **look)


def name_rows(labels: Labels, rows: Points, *, insistent: bool = False) -> None:
    look = words(SMALL, INK if insistent else MUTED)
    for label, xy in zip(rows.labels, rows.xy, strict=True):
        labels.add(short(label, 20), xy, toward=xy, insistent=insistent, **look)


def _draw_density(ax: Axes, density: Histogram, color: str, bar_at: float) -> None:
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
    bar = color_bar(ax, image, say("plot.rows_per_cell"), bar_at)
    bar.yaxis.set(major_formatter=StrMethodFormatter("{x:,g}"), minor_locator=NullLocator())
