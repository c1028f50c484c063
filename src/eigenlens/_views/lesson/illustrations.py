"""Which figure each step ends with. Bars are set by the page itself, since Matplotlib is slow."""

from eigenlens._engine.matrices import Floats
from eigenlens._text import say
from eigenlens._text.numbers import percent
from eigenlens._text.phrases import joined
from eigenlens._views.drawn.cloud import MOST_POINTS
from eigenlens._views.drawn.digits import precise_column
from eigenlens._views.lesson.derivation import Derivation
from eigenlens._views.lesson.row_sums import RowSums
from eigenlens._views.lesson.wording import Wording, rows_drawn
from eigenlens._views.lesson.worked_sums import largest
from eigenlens._views.pages.document import Arrow, Bars, Figure, Panels, name, symbol

_MOST_BARS = 9
_MOST_COMPONENTS = 6


def illustrations(d: Derivation, words: Wording) -> dict[str, Figure | Panels]:
    """By step. A step that could only be shown with rows has no figure without them."""
    fit, pair, rows, found = d.fit, d.pair, d.rows, dict[str, Figure | Panels]()

    def titles(step: str, *more: str, caption: str = "caption") -> tuple[str, str]:
        return say(f"lesson.{step}.name"), joined(words.tell(f"{step}.{caption}"), *more)

    axis = _by_variable(d, f"u_{words.j}", d.u)
    some_variables = say("lesson.maps.some", shown=_MOST_BARS, p=d.p) if d.p > _MOST_BARS else ""
    there_and_back = axis, Arrow("S"), _by_variable(d, f"S u_{words.j}", d.su)
    found["maps"] = Panels(*titles("maps", some_variables, caption="caption_of_matrix"), there_and_back)
    found["covariance"] = Figure(*titles("covariance"), "_views.lesson.sketches:covariance", d)
    left, right = (
        Figure(
            say(f"lesson.maps.{space}_space"), "", "plot._spaces:one_space", fit, {"pair": pair, "side": i}
        )
        for i, space in enumerate(("feature", "data"))
    )
    implied = words.tell("angle.implied") if d.from_matrix else ""
    found["angle"] = Panels(*titles("angle", implied), [left, Arrow("X_C"), right])
    found["attention"] = Figure(*titles("attention"), "plot._heat_map:weights_alone", fit, {"k": pair.k})
    shares = _shares(d, 0), Arrow("S"), _shares(d, 1), Arrow("S"), _shares(d, 2)
    found["output"] = Panels(*titles("output"), shares)
    if not rows:
        return found

    foot = {"pair": pair, "chosen": rows.row}
    found["projection"] = Figure(*titles("projection"), "plot._foot:foot_of_row", fit, foot)
    scores = _by_row(rows, words)
    some_rows = say("lesson.scores.some", count=rows.count) if len(rows.terms) < rows.count else ""
    found["scores"] = Panels(*titles("scores", some_rows), [scores])
    caption = "caption_of_estimate" if d.from_matrix else "caption"
    cloud = titles("loading", rows_drawn(rows.count, MOST_POINTS), caption=caption)
    found["loading"] = Figure(*cloud, "_views.lesson.sketches:loading", d)
    if not d.from_matrix:
        back = _by_variable(d, f"λ_{words.j} u_{words.j}", rows.back)
        by_rows = axis, Arrow("X_C"), scores, Arrow(rf"\frac{{X_C^T {words.W}}}{{n − 1}}"), back
        found["maps"] = Panels(*titles("maps", some_variables, some_rows), by_rows)
    return found


def _by_variable(d: Derivation, formula: str, values: Floats) -> Bars:
    shown = largest(d.u, d.pair.k, _MOST_BARS)
    title, labels = (
        say("lesson.maps.by_variable", vector=symbol(formula)),
        [name(d.fit.names[k]) for k in shown],
    )
    return Bars(title, labels, values[shown].tolist(), precise_column(values[shown]), shown.index(d.pair.k))


def _by_row(rows: RowSums, words: Wording) -> Bars:
    bars = [(term.label, term.y, term.chosen) for term in rows.terms]
    if not rows.is_fitted:
        bars.append((rows.name, rows.scores[words.j - 1], True))
    labels, values, chosen = zip(*bars, strict=True)
    title = say("lesson.maps.by_row", vector=symbol(f"y_{words.j}"))
    return Bars(title, list(map(name, labels)), values, precise_column(values), chosen.index(True), "rows")


def _shares(d: Derivation, steps: int) -> Bars:
    shown = largest(d.basis.values, d.pair.j, _MOST_COMPONENTS)
    shares = (d.shares_after(steps) if steps else d.basis.shares)[shown].tolist()
    title = say("lesson.output.after", n=steps) if steps else say("lesson.output.before")
    labels = [d.fit.components[j] for j in shown]
    return Bars(title, labels, shares, list(map(percent, shares)), shown.index(d.pair.j), reach=1)
