"""The rows of a figure: dots, groups or a density, with the names of those that stand out."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, LogNorm, Normalize
from matplotlib.ticker import NullLocator, StrMethodFormatter

from eigenlens._engine.rows import Floats
from eigenlens._geometry.cloud import Cloud, Points
from eigenlens._geometry.density import Density
from eigenlens._geometry.groups import ELLIPSE_LEVEL, ellipse, is_quantity, split
from eigenlens._text import say
from eigenlens.plot._canvas import dress_ticks
from eigenlens.plot._key import Key
from eigenlens.plot._labels import Labels
from eigenlens.plot._style import BLUE, GREY, INK, MUTED, NORMAL, PALETTE, SMALL, short, words

MOST_VECTOR_DOTS = 600
_MOST_TO_NAME_ALL = 60
_NAMED_WHEN_CROWDED = 10
_MOST_TARGETS = 1000
_CELLS_ACROSS = 220
_MARKERS = "o^sDvPX"
_BLUES = LinearSegmentedColormap.from_list("density", ["#BBD7EA", "#56A0D0", BLUE, "#00304D"])


class RowTargets(Artist):
    """Draws nothing. It tells a page where the rows are, so that pointing at one can name it."""

    def __init__(self, cloud: Cloud) -> None:
        super().__init__()
        self.set_in_layout(False)
        everyone = cloud.count <= _MOST_TARGETS
        fitted = cloud.sample if everyone else cloud.prominent
        if cloud.whole and not everyone:
            others = cloud.sample.take(~np.isin(cloud.sample.positions, fitted.positions))
            fitted = fitted.joined(others, _MOST_TARGETS)
        self.rows = cloud.supplementary.joined(fitted, _MOST_TARGETS + len(cloud.supplementary))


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
            _draw_density(ax, cloud.density, bar_at)
            dots(ax, cloud.prominent.xy, 1000, color=plain)
            key.notes.append(say("plot.density", n=cloud.count))
        if self._color is not None and not cloud.whole:
            key.notes.append(say("plot.sample", shown=len(cloud.sample), n=cloud.count))
        if len(cloud.supplementary):
            look: dict[str, Any] = {"marker": "D", "facecolors": "white", "edgecolors": INK, "linewidths": 1}
            ax.scatter(*cloud.supplementary.xy.T, s=24, zorder=3.5, **look)
            key.add(
                say("plot.supplementary_rows"), marker="D", color=INK, markerfacecolor="white", markersize=5
            )
        labels.avoid_dots(np.vstack([cloud.sample.xy, cloud.prominent.xy, cloud.supplementary.xy]))
        ax.add_artist(RowTargets(cloud))

    def name(self, labels: Labels) -> None:
        """Every row that has room, if they are few; else the farthest, unless they are merely numbered."""
        cloud = self._cloud
        name_rows(labels, cloud.supplementary, _NAMED_WHEN_CROWDED, insistent=True)
        if cloud.count <= _MOST_TO_NAME_ALL:
            name_rows(labels, cloud.prominent, cloud.count)
        elif (cloud.whole or self._color is None) and not all(map(str.isdigit, cloud.prominent.labels)):
            name_rows(labels, cloud.prominent, _NAMED_WHEN_CROWDED)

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
        scale = ScalarMappable(Normalize(values.min(), values.max()), colormaps["viridis"])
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
        "rasterized": among > MOST_VECTOR_DOTS,
        **look,
    }
    ax.scatter(xy[:, 0], xy[:, 1], s=size, **look)


def name_rows(labels: Labels, rows: Points, limit: int, *, insistent: bool = False) -> None:
    for i in np.argsort(rows.ranks, kind="stable")[:limit]:
        look = words(SMALL, INK if insistent else MUTED)
        labels.add(short(rows.labels[i], 20), rows.xy[i], toward=rows.xy[i], insistent=insistent, **look)


def color_bar(ax: Axes, scale: ScalarMappable, title: str, at: float) -> Axes:
    bar = ax.figure.colorbar(scale, cax=ax.inset_axes((at, 0.15, 0.03, 0.7)))
    bar.ax.spines[:].set_visible(False)
    dress_ticks(bar.ax)
    bar.set_label(title, **words(NORMAL))
    return bar.ax


def _draw_density(ax: Axes, density: Density, bar_at: float) -> None:
    width, height = ax.viewLim.size
    counts, corners = density.grid(
        np.array([width, width if ax.get_aspect() == 1 else height]) / _CELLS_ACROSS
    )
    least = counts[counts > 0].min()
    image = ax.imshow(
        np.ma.masked_equal(counts.T, 0),
        _BLUES,
        LogNorm(least, max(counts.max(), 10 * least)),
        aspect=ax.get_aspect(),
        interpolation="none",
        origin="lower",
        extent=tuple(corners.T.ravel()),
        zorder=0.5,
    )
    bar = color_bar(ax, image, say("plot.rows_per_cell"), bar_at)
    bar.yaxis.set(major_formatter=StrMethodFormatter("{x:,g}"), minor_locator=NullLocator())
