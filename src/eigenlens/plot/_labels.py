"""Names beside their points and arrows, never on top of each other.

They are placed when the figure is drawn, since only then is its size known: a caller may resize it,
lay it out afresh or zoom in. An arrow's name goes beyond its tip where it can, and may cover rows;
a row's name covers nothing, and is left out if there is no room.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import LineCollection
from matplotlib.text import Annotation, Text
from numpy.typing import ArrayLike, NDArray

from eigenlens._engine.matrices import Floats
from eigenlens.plot._style import MUTED

# Lengths are in points.
_GAPS = np.array([4.0, 6, 11, 16, 22, 30, 40, 52])
_LONGEST_WITHOUT_LEADER = 6
_LONGEST_FOR_A_ROW = 16
_PADDING = np.array([1.8, 0.8])
_DOT_RADIUS = 2.0
_ANGLES = np.radians(np.arange(0, 360, 15))
_DIRECTIONS = np.tile(np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]), (len(_GAPS), 1))
_DISTANCES = np.repeat(_GAPS, len(_ANGLES))
_ALONG = np.linspace(0.15, 0.95, 9)


@dataclass(frozen=True)
class _Label:
    text: Annotation
    direction: Floats
    insistent: bool


class Labels(Artist):
    """Draws nothing itself: it is the first to be drawn, and moves the texts. Earlier ones choose first."""

    zorder = -1

    def __init__(self, ax: Axes) -> None:
        super().__init__()
        self._ax = ax
        self._labels: list[_Label] = []
        self._dots, self._strokes = [np.empty((0, 2))], [np.empty((0, 2))]
        self._leaders = LineCollection([], colors=MUTED, linewidths=0.45, zorder=4.2)
        self._view: tuple[float, ...] = ()
        self.set_in_layout(False)
        ax.add_collection(self._leaders, autolim=False)
        ax.add_artist(self)

    def add(
        self, text: str, xy: ArrayLike, *, toward: ArrayLike = (0, 1), insistent: bool = False, **look: Any
    ) -> None:
        """An ``insistent`` label may stand far from its point, and in front of other things."""
        if not text:
            return
        if insistent:
            look["bbox"] = {"boxstyle": "round,pad=0.08", "facecolor": "white", "alpha": 0.8, "linewidth": 0}
        x, y = np.asarray(xy)
        look |= {"ha": "center", "va": "center", "zorder": 6, "in_layout": False, "annotation_clip": False}
        drawn = self._ax.annotate(text, (x, y), (0, 0), textcoords="offset points", **look)
        direction = np.asarray(toward, float)
        self._labels.append(_Label(drawn, direction / (np.hypot(*direction) or 1), insistent))

    def avoid_dots(self, xy: Floats) -> None:
        self._dots.append(xy)

    def avoid_line(self, start: ArrayLike, end: ArrayLike) -> None:
        self._strokes.append(np.linspace(np.asarray(start, float), np.asarray(end, float), 120))

    def draw(self, renderer: RendererBase) -> None:
        ax = self._ax
        view = (*np.round(ax.bbox.size, 1), *ax.viewLim.extents, ax.figure.dpi)
        if view != self._view:
            self._view = view
            self._arrange(renderer)

    def _arrange(self, renderer: RendererBase) -> None:
        ax, unit = self._ax, self._ax.figure.dpi / 72
        dots, strokes = (ax.transData.transform(np.vstack(xy)) / unit for xy in (self._dots, self._strokes))
        tips = np.reshape([label.text.xy for label in self._labels if label.insistent], (-1, 2))
        room = _Room(ax.bbox.get_points() / unit, dots, strokes, ax.transData.transform(tips) / unit)
        for label in sorted(self._labels, key=lambda label: not label.insistent):
            label.text.set_visible(True)
            size = np.divide(Text.get_window_extent(label.text, renderer).size, unit)
            anchor = ax.transData.transform(label.text.xy) / unit
            centre = room.claim(anchor, size, label)
            label.text.set_visible(centre is not None)
            if centre is not None:
                label.text.xyann = tuple(centre - anchor)
        self._leaders.set_segments([ax.transData.inverted().transform(line * unit) for line in room.leaders])


class _Room:
    """What is still free inside the axes. A box is its lower left and its upper right corner."""

    def __init__(self, frame: Floats, dots: Floats, strokes: Floats, tips: Floats) -> None:
        self._frame, self._dots, self._strokes, self._tips = frame, dots, strokes, tips
        self._taken = np.empty((0, 2, 2))
        self.leaders: list[Floats] = []

    def claim(self, anchor: Floats, size: Floats, label: _Label) -> Floats | None:
        """The centre of the best free place for a text of this size, which is then no longer free."""
        if (anchor < self._frame[0]).any() or (anchor > self._frame[1]).any():
            return None
        ends = anchor + _DIRECTIONS * _DISTANCES[:, None]
        centres = ends + size / 2 * _DIRECTIONS / abs(_DIRECTIONS).max(axis=1, keepdims=True)
        boxes = np.stack([centres - size / 2 - _PADDING, centres + size / 2 + _PADDING], axis=1)
        costs = self._costs(boxes, anchor, ends, label)
        best = int(costs.argmin())
        if np.isinf(costs[best]):
            return None
        self._taken = np.concatenate([self._taken, boxes[best, None]])
        if _DISTANCES[best] > _LONGEST_WITHOUT_LEADER:
            self.leaders.append(np.array([anchor + 2 * _DIRECTIONS[best], ends[best]]))
            self._strokes = np.vstack([self._strokes, np.linspace(anchor, ends[best], 20)])
        return np.asarray(centres[best])

    def _costs(self, boxes: Floats, anchor: Floats, ends: Floats, label: _Label) -> Floats:
        outside = (boxes[:, 0] < self._frame[0] + 1).any(axis=1) | (boxes[:, 1] > self._frame[1] - 1).any(
            axis=1
        )
        barred = outside | _touching(boxes, self._taken).any(axis=1)
        paths = (anchor + _ALONG[:, None, None] * (ends - anchor)).reshape(-1, 2)
        crossing = _touching(_around(paths, 0), self._taken).any(axis=1).reshape(len(_ALONG), -1).any(axis=0)
        dots, strokes = _covered(boxes, self._dots, _DOT_RADIUS), _covered(boxes, self._strokes, 0.5)
        turn = 1 - _DIRECTIONS @ label.direction
        # With no line to its own point, a name that is as near to another could be taken for that one's.
        peers = self._tips if label.insistent else self._dots
        rivals = _covered(boxes, peers[np.hypot(*(peers - anchor).T) > 0.5], 5) > 0
        costs = _DISTANCES + rivals * np.where(_DISTANCES <= _LONGEST_WITHOUT_LEADER, 14, 4)
        if label.insistent:
            costs += (
                9 * turn
                + 8 * (dots > 0)
                + 2 * np.log1p(dots)
                + 40 * (strokes > 0)
                + strokes / 2
                + 60 * crossing
            )
        else:
            costs += 2 * turn + 2 * abs(_DIRECTIONS).min(axis=1)
            barred |= (dots > 0) | (strokes > 0) | crossing | (_DISTANCES > _LONGEST_FOR_A_ROW)
        return np.where(barred, np.inf, costs)


def _around(points: Floats, radius: float) -> Floats:
    return np.stack([points - radius, points + radius], axis=1)


def _touching(a: Floats, b: Floats) -> NDArray[np.bool_]:
    """Whether each box of ``a`` meets each box of ``b``."""
    x, y = ((a[:, 0, i, None] < b[:, 1, i]) & (a[:, 1, i, None] > b[:, 0, i]) for i in (0, 1))
    return np.asarray(x & y)


def _covered(boxes: Floats, points: Floats, radius: float) -> NDArray[np.int64]:
    """How many of the points each box covers."""
    spots = _around(points, radius)
    near = _touching(np.array([[boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)]]), spots)[0]
    return np.asarray(_touching(boxes, spots[near]).sum(axis=1))
