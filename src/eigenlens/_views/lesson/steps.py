"""The steps from the eigenvector to the loading: each a sentence, a formula, and that with numbers in it.

A step is worked from the rows if there are any, and from S if no rows give exactly that matrix.
"""

import math
from collections.abc import Callable

from eigenlens._text import say
from eigenlens._text.numbers import fixed, percent, trimmed
from eigenlens._text.phrases import joined
from eigenlens._views.drawn.digits import precise, precise_column
from eigenlens._views.lesson.derivation import Derivation
from eigenlens._views.lesson.row_sums import RowSums, RowTerm
from eigenlens._views.lesson.wording import Wording
from eigenlens._views.lesson.worked_sums import (
    dot,
    equals,
    factor,
    listing,
    mixture,
    product,
    row_count,
    total,
    vector,
)
from eigenlens._views.pages.document import CaptionedTable, Element, Equations, Paragraph, name, symbol


def projection(d: Derivation, words: Wording) -> list[Element]:
    j, squares = words.j, [(f"{factor(d.u[k])}^2", d.u[k] ** 2) for k in d.shown]
    worked = [f"u_{j} = {mixture(d.u, 'f', d.shown)}", f"{total(squares, d.p, 1)} = 1"]
    reading = words.tell("projection.composition", share=percent(d.entry**2))
    if d.rows:
        score = d.rows.scores[j - 1]
        worked.append(f"⟨x, u_{j}⟩ = {dot(d.rows.x, d.u, d.shown, d.p, score)} = {precise(score)}")
        reading = joined(words.tell("projection.reading", score=precise(score)), reading)
    else:
        worked.append(f"⟨x, u_{j}⟩ = {mixture(d.u, 'x', d.shown)}")
    general = ["u_j = Σ_k u_{kj} f_k", "Σ_k u_{kj}^2 = 1", "⟨x, u_j⟩ = Σ_k x_k u_{kj}"]
    return words.step(words.tell("projection.text"), general, worked, Paragraph(reading))


def scores(d: Derivation, words: Wording) -> list[Element]:
    j, rows, whole = words.j, d.rows, d.basis.centring.total_variance
    variances = [(factor(each), each) for each in d.basis.centring.spread[d.shown] ** 2]
    worked = [f"y_{j} = {mixture(d.u, 'x̆', d.shown)}"]
    if d.from_matrix:
        found = float(d.u @ d.su)
        sums = dot(d.u, d.su, d.shown, d.p, found)
        worked.append(
            f"V[y_{j}] = u_{j}^T S u_{j} = {sums} = {precise(found)} {equals(found, d.value)} λ_{j}"
        )
    share = [
        f"Σ_k s_{{kk}} = {total(variances, d.p, whole)} = {precise(whole)}",
        rf"\frac{{λ_{j}}}{{Σ_k s_{{kk}}}} = \frac{{{precise(d.value)}}}{{{precise(whole)}}}"
        f" = {precise(d.value / whole)}",
    ]
    by_rows: list[Element] = []
    if rows:
        squares = _over_rows(rows, words, lambda term: (term.y, term.y), rows.yy)
        lines = [
            f"y_{j}^T {words.W}y_{j} = {squares}",
            f"V[y_{j}] {_sign(d)} {_averaged(rows, rows.yy)}"
            + ("" if d.from_matrix else f" {equals(rows.yy / (rows.n - 1), d.value)} λ_{j}"),
        ]
        by_rows = [words.by_rows(lines), _row_table(d, rows, words)]
    general = [
        "y_j = X_C u_j = Σ_k u_{kj} x̆_k",
        rf"V[y_j] {_sign(d)} \frac{{y_j^T {words.W}y_j}}{{n − 1}} {_sign(d)} u_j^T S u_j = λ_j",
    ]
    reading = words.tell("scores.reading", share=percent(d.value / whole), total=symbol("Σ_k s_{kk}"))
    return words.step(
        words.tell("scores.text"), general, worked, *by_rows, Paragraph(reading), words.alone(share)
    )


def maps(d: Derivation, words: Wording) -> list[Element]:
    j, k, rows = words.j, words.k, d.rows
    axis = f"{factor(d.value)} × {vector(d.u, d.shown, d.p)}"

    def back(operand: str, divisor: str = "n − 1") -> str:
        return rf"\frac{{X_C^T {words.W}{operand}}}{{{divisor}}}"

    worked = [
        f"S f_{k} = {vector(d.s, d.shown, d.p)}",
        f"S u_{j} = {vector(d.su, d.shown, d.p)} {equals(d.su, d.value * d.u)} {axis}",
    ]
    by_rows = []
    if rows:
        places = [term.index for term in rows.written]
        by_rows = [
            f"X_C f_{k} = x̆_{k} = {listing([term.x for term in rows.written], places, rows.count)}",
            f"X_C u_{j} = y_{j} = {listing([term.y for term in rows.written], places, rows.count)}",
            f"{back(f'y_{j}', row_count(rows.n - 1))} = {vector(rows.back, d.shown, d.p)}"
            f" {equals(rows.back, d.value * d.u)} {axis}",
        ]
    return words.step(
        words.tell("maps.text", back=symbol(f"X_C^T {words.W}/ (n − 1)")),
        ["X_C f_k = x̆_k", "X_C u_j = y_j", f"{back('y_j')} = {back('X_C u_j')} {_sign(d)} S u_j = λ_j u_j"],
        worked if d.from_matrix else [],
        words.by_rows(by_rows),
        Paragraph(words.tell("maps.reading", value=precise(d.value))),
    )


def covariance(d: Derivation, words: Wording) -> list[Element]:
    j, k, rows = words.j, words.k, d.rows
    left, found = f"Cov[x̆_{k}, y_{j}]", d.su[k - 1]
    worked = [f"λ_{j} u_{words.kj} = {product(d.value, d.entry)} = {precise(d.value * d.entry)}"]
    if d.from_matrix:
        worked.append(f"{left} = (S u_{j})_{k} = {dot(d.s, d.u, d.shown, d.p, found)} = {precise(found)}")
    by_rows = []
    if rows:
        products = _over_rows(rows, words, lambda term: (term.x, term.y), rows.xy)
        by_rows = [f"x̆_{k}^T {words.W}y_{j} = {products}", f"{left} {_sign(d)} {_averaged(rows, rows.xy)}"]
    general = (
        rf"Cov[x̆_k, y_j] {_sign(d)} \frac{{x̆_k^T {words.W}y_j}}{{n − 1}} {_sign(d)} (S u_j)_k = λ_j u_{{kj}}"
    )
    reading = Paragraph(words.tell("covariance.reading"))
    return words.step(words.tell("covariance.text"), [general], worked, words.by_rows(by_rows), reading)


def loading(d: Derivation, words: Wording) -> list[Element]:
    k, rows, w, sign = words.k, d.rows, words.W, _sign(d)
    r, shown = f"r_{words.kj}", fixed(d.pair.loading, 4)
    formula = r"\frac{\sqrt{λ_j} u_{kj}}{\sqrt{s_{kk}}}"
    derived = rf"\frac{{\sqrt{{{precise(d.value)}}} × {factor(d.entry)}}}{{\sqrt{{{precise(d.variance)}}}}}"
    by_rows = []
    if rows and rows.xx and rows.yy:
        lengths = rf"\sqrt{{{precise(rows.xx)}}} × \sqrt{{{precise(rows.yy)}}}"
        direct = rf"\frac{{{precise(rows.xy)}}}{{{lengths}}}"
        cosine = rows.xy / math.sqrt(rows.xx) / math.sqrt(rows.yy)
        by_rows = [
            f"x̆_{k}^T {w}x̆_{k} = {_over_rows(rows, words, lambda term: (term.x, term.x), rows.xx)}",
            f"{r} {sign} {direct} = {fixed(cosine, 4)}",
        ]
    first_route = (
        r"r_{kj} = \frac{Cov[x̆_k, y_j]}{\sqrt{V[x̆_k]} \sqrt{V[y_j]}}"
        rf" = \frac{{λ_j u_{{kj}}}}{{\sqrt{{s_{{kk}}}} \sqrt{{λ_j}}}} = {formula}"
    )
    second_route = (
        rf"r_{{kj}} {sign} \frac{{x̆_k^T {w}y_j}}{{\sqrt{{x̆_k^T {w}x̆_k}} \sqrt{{y_j^T {w}y_j}}}}"
        rf" {sign} \frac{{(n − 1) λ_j u_{{kj}}}}{{\sqrt{{(n − 1) s_{{kk}}}} \sqrt{{(n − 1) λ_j}}}}"
        f" = {formula}"
    )
    reading = words.tell(
        "loading.reading", loading=shown, entry=precise(d.entry), share=percent(d.pair.loading**2)
    )
    return [
        Paragraph(words.tell("loading.text")),
        Equations(say("lesson.loading.first_route"), [first_route]),
        words.worked([f"{r} = {derived} {_equals_loading(d)} {shown}"]),
        Equations(say("lesson.loading.second_route"), [second_route]),
        words.by_rows(by_rows),
        Paragraph(reading if rows else joined(words.tell("loading.n_cancels"), reading)),
    ]


def angle(d: Derivation, words: Wording) -> list[Element]:
    j, k = words.j, words.k
    before, after = (f"{fixed(each, 1)}°" for each in (d.pair.feature_angle, d.pair.data_angle))
    stretch = rf"\sqrt{{\frac{{{precise(d.value)}}}{{{precise(d.variance)}}}}}"
    return words.step(
        words.tell("angle.text", between=symbol("∠")),
        [
            "cos ∠(f_k, u_j) = u_{kj}",
            r"cos ∠(x̆_k, y_j) = u_{kj} \frac{‖y_j‖}{‖x̆_k‖} = u_{kj} \sqrt{\frac{λ_j}{s_{kk}}} = r_{kj}",
        ],
        [
            f"cos ∠(f_{k}, u_{j}) = {precise(d.entry)} ≈ cos {before}",
            f"cos ∠(x̆_{k}, y_{j}) = {factor(d.entry)} × {stretch}"
            f" {_equals_loading(d)} {fixed(d.pair.loading, 4)} ≈ cos {after}",
        ],
        Paragraph(words.tell("angle.reading", before=before, after=after)),
    )


def _sign(d: Derivation) -> str:
    """Between a sum over the rows and what S says of it."""
    return "=" if d.fit.estimate.exact else "≈"


def _equals_loading(d: Derivation) -> str:
    """A matrix that was rounded for print can push the formula past 1, where the loading stops."""
    return equals(d.entry * math.sqrt(d.value) / math.sqrt(d.variance), d.pair.loading) if d.entry else "="


def _over_rows(
    rows: RowSums, words: Wording, factors: Callable[[RowTerm], tuple[float, float]], whole: float
) -> str:
    """Σ_i w_i a_i b_i, and what that comes to."""
    terms = []
    for term in rows.written:
        a, b = factors(term)
        text = f"{factor(a)}^2" if a == b else product(a, b)
        terms.append((f"{_weight(term)} × {text}" if words.weighted else text, term.weight * a * b))
    return f"{total(terms, rows.count, whole)} = {precise(whole)}"


def _averaged(rows: RowSums, whole: float) -> str:
    return rf"\frac{{{precise(whole)}}}{{{row_count(rows.n)} − 1}} = {precise(whole / (rows.n - 1))}"


def _weight(term: RowTerm) -> str:
    return trimmed(precise(term.weight))


def _row_table(d: Derivation, rows: RowSums, words: Wording) -> CaptionedTable:
    head = ["i", *["w_i"][: words.weighted], f"x̆_{words.k}", f"y_{words.j}"]
    xs, ys = (precise_column(getattr(term, entry) for term in rows.written) for entry in "xy")
    lines = [
        [
            name(term.label),
            str(term.index + 1),
            *[_weight(term)][: words.weighted],
            x,
            y,
        ]
        for term, x, y in zip(rows.written, xs, ys, strict=True)
    ]
    caption = joined(
        words.tell("scores.table"),
        say("lesson.scores.part", shown=len(lines), count=rows.count) if len(lines) < rows.count else "",
        say("lesson.scores.filled") if d.fit.estimate.fills_gaps else "",
    )
    return CaptionedTable(caption, [say("lesson.row"), *map(symbol, head)], lines)
