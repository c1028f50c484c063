"""Names beside their points and arrows, never on top of each other.

They are placed when the figure is drawn, since only then is its size known: a caller may resize it,
lay it out afresh or zoom in. An arrow's name goes beyond its tip where it can, and may cover rows,
but no other tip and no other name's line; a row's name covers nothing. A name that is nearer to another
point than to its own has a line to its own. One for which there is no room is left out, and the small
print says so.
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
from eigenlens._text import language, say, speaking
from eigenlens._text.wrapping import width_of
from eigenlens.plot._style import INK, font_families

# Lengths are in points. A place in the plane is a complex number, x + iy.
_GAPS = np.array([4.0, 6, 10, 14, 19, 25, 32, 41, 52, 66])
_SHORTEST_LEADER = 10
_LONGEST_FOR_A_ROW = 32
_PADDING = 1.8 + 0.8j
_DOT_RADIUS = 2.0
_AROUND_A_TIP = 4 + 3j
_CLEARLY_NEARER = 2.0
_TURNS = np.exp(1j * np.radians(np.arange(0, 360, 15)))
_ALONG = np.linspace(0.15, 0.95, 12)

Places = NDArray[np.complex128]


@dataclass(frozen=True)
class _Label:
    text: Annotation
    direction: complex
    insistent: bool
    optional: bool


class Labels(Artist):
    """Draws nothing itself: it is the first to be drawn, and moves the texts. Earlier ones choose first."""

    zorder = -1

    def __init__(self, ax: Axes) -> None:
        super().__init__()
        self._ax, self._language = ax, language()
        self._labels: list[_Label] = []
        self._dots, self._strokes = [np.empty((0, 2))], [np.empty((0, 2))]
        self._leaders = LineCollection([], colors=INK, linewidths=0.55, zorder=4.2)
        self.missed: list[str] = []
        """The labels that were in view and found no room when the figure was last drawn."""
        self._view: tuple[float, ...] = ()
        self._small_print: tuple[Text, list[str], int] | None = None
        self.set_in_layout(False)
        ax.add_collection(self._leaders, autolim=False)
        ax.add_artist(self)

    def add(
        self,
        text: str,
        xy: ArrayLike,
        *,
        toward: ArrayLike = (0, 1),
        insistent: bool = False,
        optional: bool = False,
        **look: Any,
    ) -> None:
        """An ``insistent`` label may stand far off and cover rows. An ``optional`` one is not missed."""
        if not text:
            return
        if insistent:
            look["bbox"] = {"boxstyle": "round,pad=0.08", "facecolor": "white", "alpha": 0.8, "linewidth": 0}
        x, y = np.asarray(xy)
        look |= {"ha": "center", "va": "center", "zorder": 6, "in_layout": False, "annotation_clip": False}
        drawn = self._ax.annotate(text, (x, y), (0, 0), textcoords="offset points", **look)
        direction = complex(*np.asarray(toward, float))
        self._labels.append(_Label(drawn, direction / (abs(direction) or 1), insistent, optional))

    def avoid_dots(self, xy: Floats) -> None:
        self._dots.append(xy)

    def avoid_line(self, start: ArrayLike, end: ArrayLike) -> None:
        """Each may also be several points, for as many lines."""
        along = np.linspace(np.asarray(start, float), np.asarray(end, float), 120)
        self._strokes.append(along.reshape(-1, 2))

    @property
    def may_be_missed(self) -> bool:
        return not all(label.optional for label in self._labels)

    def report_in(self, text: Text, lines: list[str], room: int) -> None:
        """``text`` holds these lines, and one more of ``room`` letters for the labels that are left out."""
        self._small_print = text, lines, room

    def draw(self, renderer: RendererBase) -> None:
        ax = self._ax
        view = (*np.round(np.multiply(ax.bbox.size, 72 / ax.figure.dpi), 1), *ax.viewLim.extents)
        if view != self._view:
            self._view = view
            self.missed = self._arrange(renderer)
            self._report(self.missed)

    def _arrange(self, renderer: RendererBase) -> list[str]:
        """Returns the labels that are in view and found no room."""
        ax, unit, missed = self._ax, self._ax.figure.dpi / 72, []

        def placed(xy: Any) -> Places:
            return np.asarray(ax.transData.transform(np.reshape(xy, (-1, 2))) @ [1, 1j] / unit)

        low, high = ax.bbox.get_points() @ [1, 1j] / unit
        tips = placed([label.text.xy for label in self._labels if label.insistent])
        room = _Room(low, high, placed(np.vstack(self._dots)), placed(np.vstack(self._strokes)), tips)
        for label in sorted(self._labels, key=lambda label: not label.insistent):
            text, anchor = label.text, placed(label.text.xy)[0]
            text.set_visible(True)
            size = complex(*Text.get_window_extent(text, renderer).size) / unit
            in_view = low.real <= anchor.real <= high.real and low.imag <= anchor.imag <= high.imag
            offset = room.claim(anchor, size / 2, label) if in_view else None
            text.set_visible(offset is not None)
            if offset is not None:
                text.xyann = offset.real, offset.imag
            elif in_view and not label.optional:
                missed.append(" ".join(text.get_text().split()))
        ends = np.array(room.leaders, complex).view(float).reshape(-1, 2) * unit
        self._leaders.set_segments(list(ax.transData.inverted().transform(ends).reshape(-1, 2, 2)))
        return missed

    def _report(self, missed: list[str]) -> None:
        if self._small_print is None:
            return
        text, lines, room = self._small_print
        with speaking(self._language):
            line: str = say("plot.unlabelled_names", names=missed) if missed else " "
            line = line if width_of(line) <= room else say("plot.unlabelled", n=len(missed))
        text.set(text="\n".join([*lines, line]), fontfamily=font_families())


class _Room:
    """What is still free inside the axes. A box is its centre and half its size."""

    def __init__(self, low: complex, high: complex, dots: Places, strokes: Places, tips: Places) -> None:
        self._middle, self._half = (low + high) / 2, (high - low) / 2 - (1 + 1j)
        self._dots, self._strokes, self._tips = dots, strokes, tips
        self._centres, self._halves = np.empty(0, complex), np.empty(0, complex)
        self._on_leaders = np.empty(0, complex)
        self.leaders: list[tuple[complex, complex]] = []

    def claim(self, anchor: complex, half: complex, label: _Label) -> complex | None:
        """From ``anchor`` to the centre of the best free place for a text, which is then no longer free."""
        gaps = _GAPS if label.insistent else _GAPS[_GAPS <= _LONGEST_FOR_A_ROW]
        gaps, turns = gaps.repeat(len(_TURNS)), np.tile(_TURNS, len(gaps))
        outward = turns / np.maximum(abs(turns.real), abs(turns.imag))
        centres = gaps * turns + half.real * outward.real + 1j * half.imag * outward.imag
        padded, reach = half + _PADDING, gaps[-1] + 2 * abs(half) + 8
        free = _inside(anchor + centres - self._middle, self._half - padded)
        dots, strokes, tips, leaders = (
            (near := places - anchor)[abs(near) < reach]
            for places in (self._dots, self._strokes, self._tips, self._on_leaders)
        )
        tips = tips[abs(tips) > 0.5]
        # Each test is run only on the places that the earlier ones left.
        free[free] = ~_covers(centres[free], self._halves + padded, self._centres - anchor).any(axis=1)
        free[free] = ~_covers(centres[free], padded + _AROUND_A_TIP, tips).any(axis=1)
        free[free] = ~_covers(centres[free], padded, leaders).any(axis=1)
        with_leader = free & (gaps >= _SHORTEST_LEADER)
        free[with_leader] = ~self._crosses_a_label(anchor, (gaps * turns)[with_leader])
        if not free.any():
            return None
        gaps, turns, centres = gaps[free], turns[free], centres[free]
        on_dots = _covers(centres, padded + _DOT_RADIUS * (1 + 1j), dots).sum(axis=1)
        on_strokes = _covers(centres, padded + (0.5 + 0.5j), strokes).sum(axis=1)
        turn = 1 - (turns * label.direction.conjugate()).real
        # An arrow's name can be taken only for another arrow's, and a dot's for another dot's.
        peers = dots if not label.insistent or (abs(dots) < 0.5).any() else tips
        peers = peers[abs(peers) > 0.5]
        misleading = _nearer_to_others(centres, half, peers)
        passing = _runs_over(gaps + 3, turns, peers, _DOT_RADIUS + 1) & (gaps >= _SHORTEST_LEADER)
        barred = misleading & ((gaps < _SHORTEST_LEADER) | (on_strokes > 0))
        if label.text.get_text()[0].isdigit():  # a level line before it would be read as a minus sign
            barred |= (turns.real > 0.9) & (gaps >= _SHORTEST_LEADER)
        costs = gaps + 3 * misleading
        if label.insistent:
            costs += 9 * turn + 8 * (on_dots > 0) + 2 * np.log1p(on_dots) + 8 * passing
            costs += 40 * (on_strokes > 0) + on_strokes / 2
            beside_another = _covers(centres, padded + (6 + 3j), peers).any(axis=1)
            costs += misleading * (9 + 40 * beside_another)
            # A name would be taken for an arrow's if it lay along its shaft, or had a line over its tip.
            barred |= (on_strokes > 0) & _covers(centres, padded + (40 + 3j), tips).any(axis=1)
            barred |= _runs_over(gaps, turns, tips[abs(tips) > 4], _DOT_RADIUS)
            costs += 15 * _runs_over(gaps, turns, strokes[abs(strokes) > 3], 0.7)
        else:
            costs += 2 * turn + 2 * np.minimum(abs(turns.real), abs(turns.imag))
            barred |= (on_dots > 0) | (on_strokes > 0) | passing
        if barred.all():
            return None
        best = np.where(barred, np.inf, costs).argmin()
        self._centres = np.append(self._centres, anchor + centres[best])
        self._halves = np.append(self._halves, padded)
        if gaps[best] >= _SHORTEST_LEADER:
            start, end = anchor + turns[best] * np.array([_DOT_RADIUS, gaps[best] - 0.5])
            self.leaders.append((start, end))
            self._on_leaders = np.append(self._on_leaders, np.linspace(start, end, 30))
        return complex(centres[best])

    def _crosses_a_label(self, anchor: complex, ends: Places) -> NDArray[np.bool_]:
        centres = self._centres - anchor
        near = _inside(centres, self._halves + abs(ends).max(initial=0) * (1 + 1j))
        steps = np.outer(ends, _ALONG)
        return np.asarray(_covers(steps, self._halves[near], centres[near]).any(axis=(1, 2)))


def _nearer_to_others(centres: Places, half: complex, others: Places) -> NDArray[np.bool_]:
    """For each place of a text, whether its edge or its middle is nearer to another point than to 0."""
    offsets = centres[:, None] - np.append(others, 0)
    from_middle = abs(offsets)
    beside, above = np.maximum(abs(offsets.real) - half.real, 0), np.maximum(abs(offsets.imag) - half.imag, 0)
    from_edge = np.hypot(beside, above)
    nearer = from_edge[:, :-1] < from_edge[:, -1:] + _CLEARLY_NEARER
    return np.asarray((nearer | (from_middle[:, :-1] < from_middle[:, -1:])).any(axis=1))


def _runs_over(lengths: Floats, turns: Places, points: Places, margin: float) -> NDArray[np.bool_]:
    """For each line from 0, whether it comes within ``margin`` of one of the points."""
    # Each point as it would lie if the line ran along the x axis.
    seen = np.outer(turns.conj(), points[abs(points) < lengths.max()])
    return np.asarray(((seen.real > 1) & (seen.real < lengths[:, None]) & (abs(seen.imag) < margin)).any(1))


def _covers(centres: Places, half: Any, points: Places) -> NDArray[np.bool_]:
    """For each box and, along a new last axis, each point, whether the point is within the box."""
    across = abs(centres.real[..., None] - points.real) < half.real
    return np.asarray(across & (abs(centres.imag[..., None] - points.imag) < half.imag))


def _inside(offsets: Places, half: Any) -> NDArray[np.bool_]:
    """Whether each offset from the centre of a box stays within it."""
    return np.asarray((abs(offsets.real) < half.real) & (abs(offsets.imag) < half.imag))
