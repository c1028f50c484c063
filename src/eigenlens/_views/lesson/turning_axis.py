"""The figure that opens the lesson: an axis that turns in a plane of feature space, and what follows it.

This works out every stop of the axis. The template draws one, and ``turning_axis.js`` moves to the others.
A point of a drawing is a complex number, and an angle is in degrees from the horizontal.
"""

import cmath
import math
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from eigenlens._engine.matrices import Floats
from eigenlens._text import say
from eigenlens._text.numbers import fixed
from eigenlens._text.phrases import joined
from eigenlens._views.drawn.cloud import gather_cloud
from eigenlens._views.drawn.digits import precise, precise_column
from eigenlens._views.lesson.derivation import Derivation
from eigenlens._views.lesson.wording import Wording, rows_drawn
from eigenlens._views.lesson.worked_sums import degrees, tidy
from eigenlens._views.pages.document import CaptionedTable, Element, LiveFigure, Paragraph, symbol
from eigenlens._views.pages.notation import typeset

_MOST_DOTS = 200
_START = 40
"""How far from u_j the axis stands at first."""
_TIED = 1e-9
"""Variances whose relative difference is less than this count as equal."""
# Sizes in the drawings' own units. The cloud ends short of the letters. In data space each arrow has a length
# of its own, so that none hides another when they point the same way.
_CLOUD_RADIUS, _AXIS_LENGTH, _COLUMN_LENGTH, _SCORES_LENGTH, _CURVE_HEIGHT = 84, 98, 116, 92, 70


class Stop(NamedTuple):
    """One direction u of the axis. The script reads the fields in this order."""

    angle: float
    share: float
    """uᵀSu, as a share of the largest variance in the plane."""
    heading: float | None
    """The direction of X_C u, at its true angle to x̆_k. An image of length 0 has none."""
    side: int
    """On which side of that arrow its letter stands: 1 for anticlockwise, or −1."""
    readings: tuple[str, str, str]
    """The variance, the angle in data space and the direction, as they are written."""


@dataclass(frozen=True)
class Turn:
    """The plane of u_j and v. Its horizontal is the old axis f_k."""

    best: float
    """The angle of u_j."""
    image: float
    """The angle of y_j in data space, whose horizontal is x̆_k."""
    axes: Floats
    """The horizontal and the vertical, as columns."""
    largest: float
    """The larger of the variances along u_j and along the direction at right angles to it."""
    variances: Floats
    """Those two, as shares of ``largest``."""
    covariances: Floats
    """Of the chosen variable with the two directions' scores, over √(s_kk × largest)."""

    @classmethod
    def of(cls, d: Derivation) -> Self:
        k, u, v, sv = d.pair.k, d.basis.vectors[:, d.pair.j], d.v, d.sv
        # With two variables the vertical is the other old axis. Otherwise u_j points upward.
        if (u[k] * v[1 - k] - u[1 - k] * v[k] if d.p == 2 else -v[k]) < 0:
            v, sv = -v, -sv
        best = math.atan2(-v[k], u[k])
        axes = np.column_stack([u, v]) @ [[math.cos(best), math.sin(best)], [-math.sin(best), math.cos(best)]]
        variances = np.array([d.value, max(tidy(v @ sv, v**2 @ d.basis.centring.spread**2), 0)])
        largest = float(variances.max())
        covariances = np.array([d.value * u[k], sv[k]]) / math.sqrt(d.variance) / math.sqrt(largest)
        image = math.copysign(d.pair.data_angle, best)
        return cls(math.degrees(best), image, axes, largest, variances / largest, covariances)

    def stops(self, angles: list[float]) -> list[Stop]:
        turned = np.radians(np.subtract(angles, self.best))
        parts = tidy(np.array([np.cos(turned), np.sin(turned)]), 1)
        shares, covariances = (self.variances @ parts**2).tolist(), (self.covariances @ parts).tolist()
        return list(map(self._stop, angles, shares, covariances))

    def _stop(self, angle: float, share: float, covariance: float) -> Stop:
        heading, between = None, "–"
        if share:
            cosine = max(-1, min(covariance / math.sqrt(share), 1))
            opening = math.degrees(math.acos(cosine))
            heading = round(math.copysign(opening, math.sin(math.radians(angle))), 2)
            between = f"{degrees(opening)} (cos = {fixed(cosine, 4)})"
        # The letter lies about 14° off its arrow, and goes where it is farther from the other two arrows.
        side = max(
            1, -1, key=lambda side: min(abs((heading or 0) + 14 * side - each) for each in (0, self.image))
        )
        return Stop(angle, share, heading, side, (precise(share * self.largest), between, degrees(angle)))


def turning_axis(d: Derivation, words: Wording) -> list[Element]:
    if d.p < 2:
        return [Paragraph(say("lesson.turning.one_variable"))]
    turn = Turn.of(d)
    caption = joined(
        words.either("turning.caption"),
        rows_drawn(d.rows.count, _MOST_DOTS) if d.rows else "",
        words.tell("turning.caption_of_image"),
        words.tell("angle.implied") if d.from_matrix else "",
    )
    figure = LiveFigure(
        say("lesson.turning.name"), caption, lambda: _scene(d, turn, words), _table(turn, words)
    )
    plane = words.tell("turning.plane") if d.p > 2 else ""
    return [
        Paragraph(joined(words.either("turning.text"), words.tell("turning.axes"), plane)),
        Paragraph(words.tell("turning.images")),
        figure,
        Paragraph(joined(*_reading(d, turn, words), words.tell("turning.onward"))),
    ]


def _reading(d: Derivation, turn: Turn, words: Wording) -> list[str]:
    """What the variance does at u_j, and how firmly that fixes the axis."""
    along, across = turn.variances
    values = np.concatenate([d.basis.values, d.fit.solution.left_out])
    is_tied = (abs(values - d.value) <= _TIED * d.value).sum() > 1
    if abs(along - across) <= _TIED:
        shape = "level"
    elif is_tied:
        shape = "tied"
    else:
        shape = "first" if d.pair.j == 0 else "later" if along > across else "least"
    parts = [words.tell(f"turning.{shape}", angle=degrees(turn.best), value=precise(d.value))]
    if shape in ("later", "least"):
        parts.append(words.tell("turning.last" if d.pair.j == d.p - 1 else "turning.after_the_others"))
    if is_tied:
        parts.append(words.tell("turning.any_will_do"))
    elif any(note.code == "tied-components" and d.pair.component in note.subjects for note in d.fit.notes):
        parts.append(words.tell("turning.nearly_tied"))
    return parts


def _table(turn: Turn, words: Wording) -> CaptionedTable:
    """Seven stops, with u_j in the middle."""
    stops = turn.stops([math.remainder(turn.best + step, 360) for step in range(-90, 91, 30)])
    _, betweens, directions = map(list, zip(*(stop.readings for stop in stops), strict=True))
    directions[3] += f" ({symbol(f'u_{words.j}')})"
    variances = precise_column(stop.share * turn.largest for stop in stops)
    head = [say("lesson.turning.direction"), symbol("u^T S u"), words.tell("turning.between")]
    rows = list(zip(directions, variances, betweens, strict=True))
    return CaptionedTable(words.tell("turning.table"), head, rows)


def _scene(d: Derivation, turn: Turn, words: Wording) -> dict[str, Any]:
    """What the template draws."""
    best, rows, new_axis = turn.best, _rows_in_plane(d, turn), _lettered(f"u_{words.j}")
    # The slider has whole degrees, so the ones nearest to u_j and −u_j stand for these.
    peaks = {round(peak): peak for peak in (best, best - math.copysign(180, best))}
    stops = turn.stops([peaks.get(angle, angle) for angle in range(-180, 181)])
    # The axis starts well away from both u_j and the horizontal.
    start = round(best + math.copysign(_START, best) * (1 if abs(best) < 70 else -1))
    # The drawn length of the larger standard deviation.
    radius = _CLOUD_RADIUS / abs(rows).max(initial=1)
    old_axes = {0: d.pair.k, 90: 1 - d.pair.k} if d.p == 2 else {0: d.pair.k}
    direction = _polar(1, start)
    return {
        "stops": stops,
        "start": stops[start + 180],
        "best": best,
        "radius": float(radius),
        "radii": (radius * np.sqrt(turn.variances)).round(1),
        "points": list(radius * rows),
        "feet": list(radius * (rows / direction).real * direction),
        "axes": _arrows(
            *(("old", _lettered(f"f_{k + 1}"), _polar(_AXIS_LENGTH, angle)) for angle, k in old_axes.items()),
            ("best", new_axis, _polar(_AXIS_LENGTH, best)),
        ),
        "images": _arrows(
            ("old", _lettered(f"x̆_{words.k}"), complex(_COLUMN_LENGTH)),
            ("best", _lettered(f"y_{words.j}"), _polar(_SCORES_LENGTH, turn.image)),
        ),
        "curve": [complex(stop.angle, _CURVE_HEIGHT * stop.share) for stop in stops],
        "curve_height": _CURVE_HEIGHT,
        "peaks": dict(zip(peaks, (new_axis, f"−{new_axis}"), strict=True)),
        "peak_height": round(_CURVE_HEIGHT * turn.variances[0], 1),
        "captions": [words.tell(f"turning.{key}") for key in ("variance", "between", "slider_angle")],
    }


def _rows_in_plane(d: Derivation, turn: Turn) -> Any:
    """All or a sample, as complex numbers, in units of the larger standard deviation."""
    if d.rows is None:
        return np.empty(0, complex)
    axes = turn.axes / math.sqrt(turn.largest)
    cloud = gather_cloud(d.fit.rows(), d.basis.n_rows, lambda chunk: d.basis.centring.times(chunk.x, axes))
    return cloud.sample.lowest_ranked(_MOST_DOTS).xy @ [1, 1j]


def _arrows(*arrows: tuple[str, str, complex]) -> list[tuple[str, str, complex, complex]]:
    """Each style, letter and tip, and where the letter goes: on the side away from the nearest arrow."""
    placed = []
    for i, (style, letter, tip) in enumerate(arrows):
        turns = [(cmath.phase(other / tip), j) for j, (*_, other) in enumerate(arrows) if j != i]
        toward, j = min(turns, key=lambda each: abs(each[0]))
        side = -1 if (toward > 0 if abs(toward) > 1e-9 else j > i) else 1
        placed.append((style, letter, tip, tip * (1 + (14j * side - 3) / abs(tip))))
    return placed


def _polar(length: float, angle: float) -> complex:
    return cmath.rect(length, math.radians(angle))


def _lettered(source: str) -> str:
    return typeset(source)[0].text
