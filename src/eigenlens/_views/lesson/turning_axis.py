"""The figure that opens the lesson: an axis that turns in a plane of feature space, and what follows it.

This gives the still that is printed, and the few numbers from which ``turning_axis.js`` redraws it.
A point of a drawing is a complex number, and an angle is in degrees from the horizontal.
"""

import cmath
import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eigenlens._engine.matrices import Floats
from eigenlens._text import say
from eigenlens._text.numbers import fixed
from eigenlens._text.phrases import joined
from eigenlens._views.drawn.cloud import gather_cloud
from eigenlens._views.drawn.digits import precise, precise_column
from eigenlens._views.lesson.derivation import Derivation
from eigenlens._views.lesson.wording import Wording, rows_drawn
from eigenlens._views.pages.document import CaptionedTable, Element, LiveFigure, Paragraph, symbol
from eigenlens._views.pages.notation import typeset

_MOST_DOTS = 200
_START = 40
"""How far from u_j the axis stands at first."""
_TIED = 1e-9
"""Variances whose relative difference is less than this count as equal."""
# Sizes in the drawings' own units. The script has the last three too. In data space each arrow has a length
# of its own, so that none hides another when they point the same way.
_CLOUD_RADIUS, _AXIS_LENGTH, _COLUMN_LENGTH, _SCORES_LENGTH = 100, 98, 116, 92
_IMAGE_LENGTH, _HANDLE_DISTANCE, _CURVE_HEIGHT = 66, 121, 70


@dataclass(frozen=True)
class Turn:
    """The plane of u_j and v. Its horizontal is the old axis f_k."""

    best: float
    """The angle of u_j."""
    axes: Floats
    """The horizontal and the vertical, as columns."""
    largest: float
    """The larger of the variances along u_j and along the direction at right angles to it."""
    variances: Floats
    """Those two, as shares of ``largest``."""
    covariances: Floats
    """Of the chosen variable with the two directions' scores, over √(s_kk × largest)."""

    @classmethod
    def of(cls, d: Derivation) -> "Turn":
        k, u, v, sv = d.pair.k, d.basis.vectors[:, d.pair.j], d.v, d.sv
        # With two variables the vertical is the other old axis. Otherwise u_j points upward.
        if (u[k] * v[1 - k] - u[1 - k] * v[k] if d.p == 2 else -v[k]) < 0:
            v, sv = -v, -sv
        best = math.atan2(-v[k], u[k])
        axes = np.column_stack([u, v]) @ [[math.cos(best), math.sin(best)], [-math.sin(best), math.cos(best)]]
        variances = np.array([d.value, max(v @ sv, 0)])
        largest = float(variances.max())
        covariances = np.array([d.value * u[k], sv[k]]) / math.sqrt(d.variance) / math.sqrt(largest)
        return cls(math.degrees(best), axes, largest, variances / largest, covariances)

    def share(self, angle: ArrayLike) -> Any:
        """uᵀSu, as a share of ``largest``."""
        return self.variances @ self._parts(angle) ** 2

    def cosine(self, angle: ArrayLike) -> Any:
        """Of the angle in data space between X_C u and x̆_k."""
        length = np.sqrt(np.maximum(self.share(angle), 1e-20))
        return np.clip(self.covariances @ self._parts(angle) / length, -1, 1)

    def heading(self, angle: float) -> complex:
        """The direction of X_C u, at its true angle to x̆_k."""
        return _polar(1, math.copysign(math.degrees(math.acos(self.cosine(angle))), angle))

    def between(self, angle: float) -> str:
        """That angle and its cosine. An image of length 0 has none."""
        cosine = float(self.cosine(angle))
        degrees = fixed(math.degrees(math.acos(cosine)), 1)
        return f"{degrees}° (cos = {fixed(cosine, 4)})" if self.share(angle) > 1e-20 else "–"

    def _parts(self, angle: ArrayLike) -> Floats:
        turned = np.radians(np.subtract(angle, self.best))
        return np.array([np.cos(turned), np.sin(turned)])


def turning_axis(d: Derivation, words: Wording) -> list[Element]:
    if d.p < 2:
        return [Paragraph(say("lesson.turning.one_variable"))]
    turn = Turn.of(d)
    caption = joined(
        say("lesson.turning.how"),
        words.either("turning.caption"),
        rows_drawn(d.rows.count, _MOST_DOTS) if d.rows else "",
        say("lesson.turning.caption_of_image"),
        words.tell("angle.implied") if d.from_matrix else "",
    )
    figure = LiveFigure(
        say("lesson.turning.name"), caption, lambda: Scene(d, turn, words), _table(turn, words)
    )
    plane = words.tell("turning.plane") if d.p > 2 else ""
    return [
        Paragraph(joined(words.either("turning.text"), words.tell("turning.axes"), plane)),
        Paragraph(words.tell("turning.images", image=symbol("y"))),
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
    parts = [words.tell(f"turning.{shape}", angle=_degrees(turn.best), value=precise(d.value))]
    if d.pair.j and shape in ("later", "least"):
        parts.append(words.tell("turning.last" if d.pair.j == d.p - 1 else "turning.after_the_others"))
    if is_tied:
        parts.append(words.tell("turning.any_will_do"))
    elif any(note.code == "tied-components" and d.pair.component in note.subjects for note in d.fit.notes):
        parts.append(words.tell("turning.nearly_tied"))
    return parts


def _table(turn: Turn, words: Wording) -> CaptionedTable:
    angles = {turn.best + step: "" for step in range(-90, 91, 30)} | {
        turn.best: f" ({symbol(f'u_{words.j}')})"
    }
    variances = precise_column(round(turn.share(angle), 15) * turn.largest for angle in angles)
    rows = [
        [
            _degrees((angle + 180) % 360 - 180) + mark,
            variance,
            turn.between(angle),
        ]
        for (angle, mark), variance in zip(angles.items(), variances, strict=True)
    ]
    head = [say("lesson.turning.direction"), symbol("u^T S u"), words.tell("turning.between")]
    return CaptionedTable(words.tell("turning.table"), head, rows)


class Scene:
    """What the template draws."""

    def __init__(self, d: Derivation, turn: Turn, words: Wording) -> None:
        self._d, self._turn = d, turn
        best, rows = turn.best, self._rows
        # The axis starts well away from both u_j and the horizontal.
        self.angle = round(best + math.copysign(_START, best) * (1 if abs(best) < 70 else -1))
        radius = _CLOUD_RADIUS / max(abs(rows).max(), 1) if len(rows) else 0.85 * _CLOUD_RADIUS
        direction, share = _polar(1, self.angle), turn.share(self.angle)
        self.points = list(radius * rows)
        self.feet = [(point / direction).real * direction for point in self.points]
        self.radii = (radius * np.sqrt(turn.variances)).round(1)
        self.spread = round(radius * math.sqrt(share), 1)
        self.handle = _HANDLE_DISTANCE * direction

        new_axis = _lettered(f"u_{words.j}")
        old_axes = {0: d.pair.k, 90: 1 - d.pair.k} if d.p == 2 else {0: d.pair.k}
        self.axes = _arrows(
            *(("old", _lettered(f"f_{k + 1}"), _polar(_AXIS_LENGTH, angle)) for angle, k in old_axes.items()),
            ("best", new_axis, _polar(_AXIS_LENGTH, best)),
        )

        self.heading = turn.heading(self.angle)
        self.image = _IMAGE_LENGTH * self.heading
        self.image_label = self.heading * complex(_IMAGE_LENGTH - 8, 12 if self.angle >= 0 else -12)
        self.images = _arrows(
            ("old", _lettered(f"x̆_{words.k}"), complex(_COLUMN_LENGTH)),
            ("best", _lettered(f"y_{words.j}"), _SCORES_LENGTH * turn.heading(best)),
        )

        angles = np.union1d(np.arange(-180, 181, 2), [best])
        self.curve = list(angles + 1j * _CURVE_HEIGHT * turn.share(angles))
        self.height, self.peak_height = (
            round(_CURVE_HEIGHT * each, 1) for each in (share, turn.variances[0])
        )
        self.peaks = [(round(best, 1), new_axis), (round(best - math.copysign(180, best), 1), f"−{new_axis}")]

        largest = precise(turn.largest)
        kind, decimals = ("e", 4) if "e" in largest else ("f", len(largest.partition(".")[2]))
        self.captions = [words.tell(f"turning.{key}") for key in ("variance", "between", "slider_angle")]
        self.variance = f"{share * turn.largest:.{decimals}{kind}}"
        self.between, self.angle_text = turn.between(self.angle), _degrees(self.angle)
        self.plane = {
            "best": best,
            "variances": turn.variances.tolist(),
            "covariances": turn.covariances.tolist(),
            "largest": turn.largest,
            "format": kind,
            "decimals": decimals,
            "radius": float(radius),
            "points": [[round(float(point.real), 1), round(float(point.imag), 1)] for point in self.points],
        }

    @cached_property
    def _rows(self) -> NDArray[np.complex128]:
        """All or a sample, in units of the larger standard deviation."""
        if self._d.rows is None:
            return np.empty(0, complex)
        basis, axes = self._d.basis, self._turn.axes / math.sqrt(self._turn.largest)
        cloud = gather_cloud(
            self._d.fit.rows(), basis.n_rows, lambda chunk: basis.centring.times(chunk.x, axes)
        )
        return np.asarray(cloud.sample.lowest_ranked(_MOST_DOTS).xy @ [1, 1j])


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
    return length * complex(math.cos(math.radians(angle)), math.sin(math.radians(angle)))


def _degrees(angle: float) -> str:
    return f"{fixed(angle, 1)}°"


def _lettered(source: str) -> str:
    return typeset(source)[0].text
