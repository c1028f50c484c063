"""The steps from the eigenvector to the loading: each a sentence, a formula, and that with numbers in it.

A step is worked from the rows if there are any, and from S if no rows give exactly that matrix.
"""

import math
from collections.abc import Callable

from eigenlens._engine.matrices import Floats
from eigenlens._text import say
from eigenlens._text.numbers import fixed, percent
from eigenlens._text.phrases import joined
from eigenlens._views.drawn.digits import precise, precise_column
from eigenlens._views.lesson.derivation import Derivation
from eigenlens._views.lesson.row_sums import RowSums, RowTerm
from eigenlens._views.lesson.wording import Wording, formulas, step, table, with_numbers
from eigenlens._views.lesson.worked_sums import (
    amount,
    degrees,
    dot,
    equals,
    factor,
    listing,
    mixture,
    product,
    total,
    vector,
)
from eigenlens._views.pages.document import CaptionedTable, Element, Paragraph, symbol


def projection(d: Derivation, words: Wording) -> list[Element]:
    j, squares = words.j, [(f"{factor(d.u[k])}^2", d.u[k] ** 2) for k in d.shown]
    worked = [f"u_{j} = {mixture(d.u, 'f', d.shown)}", total(squares, d.p, 1).removesuffix(".0000")]
    reading = words.tell("projection.composition", share=percent(d.entry**2))
    if d.rows:
        score = d.rows.scores[j - 1]
        worked.append(f"⟨x, u_{j}⟩ = {dot(d.rows.x, d.u, d.shown, score)}")
        reading = joined(words.tell("projection.reading", score=precise(score)), reading)
    else:
        worked.append(f"⟨x, u_{j}⟩ = {mixture(d.u, 'x', d.shown)}")
    general = ["u_j = Σ_k u_{kj} f_k", "Σ_k u_{kj}^2 = 1", "⟨x, u_j⟩ = Σ_k x_k u_{kj}"]
    return step(words.tell("projection.text"), general, worked, Paragraph(reading))


def scores(d: Derivation, words: Wording) -> list[Element]:
    j, rows, whole = words.j, d.rows, d.basis.centring.total_variance
    variances = [(factor(each), each) for each in d.basis.centring.spread[d.shown] ** 2]
    worked = [f"y_{j} = {mixture(d.u, 'x̆', d.shown)}"]
    if d.from_matrix:
        found = float(d.u @ d.su)
        worked.append(
            f"V[y_{j}] = u_{j}^T S u_{j} = {dot(d.u, d.su, d.shown, found)} {equals(found, d.value)} λ_{j}"
        )
    share = [
        f"Σ_k s_{{kk}} = {total(variances, d.p, whole)}",
        rf"\frac{{λ_{j}}}{{Σ_k s_{{kk}}}} = \frac{{{precise(d.value)}}}{{{precise(whole)}}}"
        f" = {precise(d.value / whole)}",
    ]
    by_rows: list[Element] = []
    if rows:
        squares = _over_rows(rows, words, lambda term: (term.y, term.y), rows.yy)
        lines = [
            f"y_{j}^T {words.W}y_{j} = {squares}",
            f"V[y_{j}] {words.sign} {_averaged(rows, rows.yy)}"
            + ("" if d.from_matrix else f" {equals(rows.yy / (rows.n - 1), d.value)} λ_{j}"),
        ]
        by_rows = [words.by_rows(lines), _row_table(d, rows, words)]
    general = [
        "y_j = X_C u_j = Σ_k u_{kj} x̆_k",
        rf"V[y_j] {words.sign} \frac{{y_j^T {words.W}y_j}}{{n − 1}} {words.sign} u_j^T S u_j = λ_j",
    ]
    reading = words.tell("scores.reading", share=percent(d.value / whole), total=symbol("Σ_k s_{kk}"))
    after = *by_rows, Paragraph(reading), with_numbers(share, alone=True)
    return step(words.tell("scores.text"), general, worked, *after)


def stretched_axis(d: Derivation, found: Floats) -> str:
    """A vector that should be λ_j u_j, and that product."""
    sign = equals(found, d.value * d.u)
    return f"{vector(found, d.shown)} {sign} {factor(d.value)} × {vector(d.u, d.shown)}"


def maps(d: Derivation, words: Wording) -> list[Element]:
    j, k, rows = words.j, words.k, d.rows

    def back(operand: str, divisor: str = "n − 1") -> str:
        return rf"\frac{{X_C^T {words.W}{operand}}}{{{divisor}}}"

    worked = [f"S f_{k} = {vector(d.s, d.shown)}", f"S u_{j} = {stretched_axis(d, d.su)}"]
    by_rows = []
    if rows:
        places = [term.index for term in rows.written]
        by_rows = [
            f"X_C f_{k} = x̆_{k} = {listing([term.x for term in rows.written], places, rows.count)}",
            f"X_C u_{j} = y_{j} = {listing([term.y for term in rows.written], places, rows.count)}",
            f"{back(f'y_{j}', amount(rows.n - 1))} = {stretched_axis(d, rows.back)}",
        ]
    return step(
        words.tell("maps.text", back=symbol(f"X_C^T {words.W}/ (n − 1)")),
        ["X_C f_k = x̆_k", "X_C u_j = y_j", f"{back('y_j')} = {back('X_C u_j')} {words.sign} S u_j = λ_j u_j"],
        worked if d.from_matrix else [],
        words.by_rows(by_rows),
        Paragraph(words.tell("maps.reading", value=precise(d.value))),
    )


def covariance(d: Derivation, words: Wording) -> list[Element]:
    j, k, rows, sign = words.j, words.k, d.rows, words.sign
    left, found = f"Cov[x̆_{k}, y_{j}]", d.su[k - 1]
    worked = [f"λ_{j} u_{words.kj} = {product(d.value, d.entry)} = {precise(d.value * d.entry)}"]
    if d.from_matrix:
        worked.append(f"{left} = (S u_{j})_{k} = {dot(d.s, d.u, d.shown, found)}")
    by_rows = []
    if rows:
        products = _over_rows(rows, words, lambda term: (term.x, term.y), rows.xy)
        by_rows = [f"x̆_{k}^T {words.W}y_{j} = {products}", f"{left} {sign} {_averaged(rows, rows.xy)}"]
    general = rf"Cov[x̆_k, y_j] {sign} \frac{{x̆_k^T {words.W}y_j}}{{n − 1}} {sign} (S u_j)_k = λ_j u_{{kj}}"
    reading = Paragraph(words.tell("covariance.reading"))
    return step(words.tell("covariance.text"), [general], worked, words.by_rows(by_rows), reading)


def loading(d: Derivation, words: Wording) -> list[Element]:
    k, rows, w, sign = words.k, d.rows, words.W, words.sign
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
        formulas([first_route], "loading.first_route"),
        with_numbers([f"{r} = {derived} {_equals_loading(d)} {shown}"]),
        formulas([second_route], "loading.second_route"),
        words.by_rows(by_rows),
        Paragraph(reading if rows else joined(words.tell("loading.n_cancels"), reading)),
    ]


def angle(d: Derivation, words: Wording) -> list[Element]:
    j, k = words.j, words.k
    before, after = degrees(d.pair.feature_angle), degrees(d.pair.data_angle)
    stretch = rf"\sqrt{{\frac{{{precise(d.value)}}}{{{precise(d.variance)}}}}}"
    return step(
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
        terms.append((f"{amount(term.weight)} × {text}" if words.w else text, term.weight * a * b))
    return total(terms, rows.count, whole)


def _averaged(rows: RowSums, whole: float) -> str:
    return rf"\frac{{{precise(whole)}}}{{{amount(rows.n)} − 1}} = {precise(whole / (rows.n - 1))}"


def _row_table(d: Derivation, rows: RowSums, words: Wording) -> CaptionedTable:
    terms = rows.written
    columns = {"i": [str(term.index + 1) for term in terms]}
    columns |= {"w_i": [amount(term.weight) for term in terms]} if words.w else {}
    columns[f"x̆_{words.k}"] = precise_column(term.x for term in terms)
    columns[f"y_{words.j}"] = precise_column(term.y for term in terms)
    caption = joined(
        words.tell("scores.table"),
        say("lesson.scores.part", shown=len(terms), count=rows.count) if len(terms) < rows.count else "",
        say("lesson.scores.filled") if d.fit.estimate.fills_gaps else "",
    )
    return table(caption, "row", [term.label for term in terms], columns)
