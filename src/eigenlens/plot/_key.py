"""The legend and the small print under a figure, by which it can be read without its caption."""

import math
from dataclasses import dataclass, field
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.transforms import offset_copy

from eigenlens._text import wrapping
from eigenlens.plot._canvas import figure_of, fix_ticks, width_of
from eigenlens.plot._labels import Labels
from eigenlens.plot._page_canvas import PageCanvas
from eigenlens.plot._style import LETTER_WIDTH, MUTED, NORMAL, SMALL, font_families, words


@dataclass
class Key:
    title: str = ""
    entries: list[tuple[Line2D, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    width: float | None = None
    """In points, if the small print may be wider than the axes."""

    def add(self, text: str, **look: Any) -> None:
        self.entries.append((Line2D([], [], **{"linestyle": "none", "markersize": 5.5, **look}), text))

    def draw(self, ax: Axes) -> None:
        """Under the ticks and the title of the horizontal axis, so this comes last."""
        notes = list(dict.fromkeys(self.notes))
        legend = self._legend(ax) if self.entries else None
        if isinstance(canvas := ax.figure.canvas, PageCanvas):
            canvas.small_print += notes
            return
        room = int((self.width or width_of(ax)) / (SMALL * LETTER_WIDTH))
        lines = [line for note in notes for line in wrapping.wrap(note, room)]
        # Which labels find no room is known only when the figure is drawn, so a line is kept free for them.
        labels = [each for each in ax.artists if isinstance(each, Labels) and each.may_be_missed][-1:]
        if text := "\n".join(lines + [" "] * len(labels)):
            drop = 5 if legend else _depth_under(ax)
            place: dict[str, Any] = {"xycoords": legend or ax, "textcoords": "offset points", "va": "top"}
            drawn = ax.annotate(text, (0, 0), (0, -drop), linespacing=1.4, **place, **words(SMALL, MUTED))
            for each in labels:
                each.report_in(drawn, lines, room)

    def _legend(self, ax: Axes) -> Artist:
        handles, texts = zip(*self.entries, strict=True)
        widths = [(wrapping.width_of(text) * LETTER_WIDTH + 3.4) * NORMAL for text in texts]
        room = width_of(ax) + NORMAL
        rows = 1 if sum(widths) <= room else math.ceil(len(texts) / max(room // max(widths), 1))
        legend = ax.legend(
            handles,
            ["-"] * len(texts),  # the names are set below, as Matplotlib may skip one that starts with _
            ncols=math.ceil(len(texts) / rows),
            loc="upper left",
            bbox_to_anchor=(0, 0),
            bbox_transform=offset_copy(ax.transAxes, figure_of(ax), 0, -_depth_under(ax), "points"),
            title=self.title,
            alignment="left",
            prop={"family": font_families(), "size": NORMAL},
            frameon=False,
            borderpad=0,
            borderaxespad=0,
            handlelength=1.6 if any(handle.get_linestyle() != "None" for handle in handles) else 0.9,
            handletextpad=0.5,
            columnspacing=1.2,
            labelspacing=0.35,
        )
        legend.get_title().set(**words(NORMAL, MUTED))
        for drawn, text in zip(legend.get_texts(), texts, strict=True):
            drawn.set(text=text, **words())
        return legend


def _depth_under(ax: Axes) -> float:
    """How far the horizontal axis's lettering reaches down, with a gap after it, in points."""
    fix_ticks(ax.xaxis)
    lettering = ax.xaxis.get_tightbbox() or ax.bbox
    return float(max(ax.bbox.y0 - lettering.y0, 0) * 72 / ax.figure.dpi + 8)
