"""Which figure each step ends with. Bars are set by the page itself, since Matplotlib is slow."""

from collections.abc import Sequence

import numpy as np

from eigenlens._engine.matrices import Floats
from eigenlens._text import say
from eigenlens._text.numbers import percent
from eigenlens._text.phrases import joined
from eigenlens._views.drawn.cloud import MOST_POINTS
from eigenlens._views.drawn.digits import precise_column
from eigenlens._views.lesson.derivation import Derivation
from eigenlens._views.lesson.row_sums import RowSums
from eigenlens._views.lesson.wording import Wording, rows_drawn
from eigenlens._views.pages.document import Arrow, Bars, Figure, Panels, name, symbol

_MOST_BARS = 9
_MOST_COMPONENTS = 6


def illustrations(d: Derivation, words: Wording) -> dict[str, Figure | Panels]:
    """By step. A step that could only be shown with rows has no figure without them."""

    def drawn(step: str, function: str, caption: str, **options: object) -> Figure:
        return Figure(say(f"lesson.{step}.name"), caption, function, d, options)

    def panels(step: str, caption: str, *parts: Figure | Bars | Arrow) -> Panels:
        return Panels(say(f"lesson.{step}.name"), caption, parts)

    axis = _by_variable(d, words, "u_j", d.u)
    spaces = [drawn("angle", "_views.lesson.sketches:space", "", side=side) for side in (0, 1)]
    angles = joined(words.tell("angle.caption"), words.tell("angle.implied") if d.from_matrix else "")
    found: dict[str, Figure | Panels] = {
        "maps": panels(
            "maps",
            words.tell("maps.caption_of_matrix"),
            axis,
            Arrow("S"),
            _by_variable(d, words, "S u_j", d.su),
        ),
        "covariance": drawn(
            "covariance", "_views.lesson.sketches:covariance", words.tell("covariance.caption")
        ),
        "angle": panels("angle", angles, spaces[0], Arrow("X_C"), spaces[1]),
        "attention": drawn("attention", "_views.lesson.sketches:weights", words.tell("attention.caption")),
        "output": panels(
            "output",
            words.tell("output.caption"),
            _shares(d, 0),
            Arrow("S"),
            _shares(d, 1),
            Arrow("S"),
            _shares(d, 2),
        ),
    }
    if not d.rows:
        return found
    scores = _by_row(d.rows, words)
    cloud = joined(
        words.tell("loading.caption_of_estimate" if d.from_matrix else "loading.caption"),
        rows_drawn(d.rows.count, MOST_POINTS),
    )
    found["projection"] = drawn(
        "projection", "_views.lesson.sketches:projection", words.tell("projection.caption")
    )
    found["scores"] = panels("scores", words.tell("scores.caption"), scores)
    found["loading"] = drawn("loading", "_views.lesson.sketches:loading", cloud)
    if not d.from_matrix:
        back = Arrow(rf"\frac{{X_C^T {words.W}}}{{n − 1}}"), _by_variable(d, words, "λ_j u_j", d.rows.back)
        found["maps"] = panels("maps", words.tell("maps.caption"), axis, Arrow("X_C"), scores, *back)
    return found


def _leading(sizes: Floats, chosen: int, most: int) -> list[int]:
    """The chosen one and the largest others, in their own order."""
    others = [int(i) for i in np.argsort(-abs(sizes), kind="stable")[:most] if i != chosen]
    return sorted([chosen, *others][:most])


def _bars(title: str, labels: Sequence[str], values: Sequence[float], marked: int, style: str = "") -> Bars:
    return Bars(title, list(map(name, labels)), values, precise_column(values), marked, style)


def _by_variable(d: Derivation, words: Wording, formula: str, values: Floats) -> Bars:
    shown = _leading(d.u, d.pair.k, _MOST_BARS)
    title = say("lesson.maps.by_variable", vector=symbol(formula.replace("_j", f"_{words.j}")))
    return _bars(title, [d.fit.names[k] for k in shown], values[shown].tolist(), shown.index(d.pair.k))


def _by_row(rows: RowSums, words: Wording) -> Bars:
    bars = [(term.label, term.y, term.chosen) for term in rows.terms]
    if not any(term.chosen for term in rows.terms):
        bars.append((rows.row.label, rows.scores[words.j - 1], True))
    labels, values, chosen = zip(*bars, strict=True)
    title = say("lesson.maps.by_row", vector=symbol(f"y_{words.j}"))
    return _bars(title, labels, values, chosen.index(True), "rows")


def _shares(d: Derivation, steps: int) -> Bars:
    shown = _leading(d.basis.values, d.pair.j, _MOST_COMPONENTS)
    shares = (d.shares_after(steps) if steps else d.basis.shares)[shown].tolist()
    title = say("lesson.output.after", n=steps) if steps else say("lesson.output.before")
    labels = [d.fit.components[j] for j in shown]
    return Bars(title, labels, shares, list(map(percent, shares)), shown.index(d.pair.j), reach=1)
