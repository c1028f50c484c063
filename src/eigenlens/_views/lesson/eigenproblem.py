"""Why the best axis is an eigenvector: the Lagrange step, and the whole solution for two variables."""

import math

import numpy as np

from eigenlens._text import say
from eigenlens._text.phrases import joined
from eigenlens._views.drawn.digits import precise
from eigenlens._views.lesson.derivation import Derivation
from eigenlens._views.lesson.wording import Wording
from eigenlens._views.lesson.worked_sums import (
    ROUNDING,
    bracketed,
    dot,
    entry_of_matrix,
    equals,
    factor,
    vector,
)
from eigenlens._views.pages.document import Element, Equations, Paragraph, symbol


def eigenproblem(d: Derivation, words: Wording) -> list[Element]:
    j, k = words.j, words.k
    sign = "=" if d.fit.estimate.exact else "≈"
    spread = rf"V[X_C u] {sign} \frac{{Σ_i {words.w}⟨x^{{(i)}}, u⟩^2}}{{n − 1}}"
    spread += rf" = \frac{{u^T X_C^T {words.W}X_C u}}{{n − 1}} {sign} u^T S u"
    found = d.su[k - 1]
    check = [
        f"u_{j} = {vector(d.u, d.shown, d.p)}",
        f"(S u_{j})_{k} = {dot(d.s, d.u, d.shown, d.p, found)} = {precise(found)}",
        f"S u_{j} = {vector(d.su, d.shown, d.p)}"
        f" {equals(d.su, d.value * d.u)} {factor(d.value)} × {vector(d.u, d.shown, d.p)}",
    ]
    by_hand = _two_variables(d, words) if d.p == 2 and d.cubes_fit else []
    return [
        Paragraph(words.tell("eigen.variance", xi=symbol("x^{(i)}"), score=symbol("⟨x^{(i)}, u⟩"))),
        Equations(say("lesson.formula"), [spread]),
        Paragraph(words.tell("eigen.lagrange", unit=symbol("u^T u = 1"))),
        Equations(
            say("lesson.formula"),
            [
                "L = u^T S u − λ (u^T u − 1)",
                r"\frac{∂L}{∂u} = 2 S u − 2 λ u = 0",
                "S u = λ u",
                "u^T S u = λ u^T u = λ",
            ],
        ),
        Paragraph(words.tell("eigen.meaning", first=symbol("λ_1"), each=symbol("λ_j"))),
        Paragraph(
            words.tell(
                "eigen.determinant", equation=symbol("(S − λ I) u = 0"), det=symbol("det(S − λ I) = 0")
            )
        ),
        *by_hand,
        Paragraph(
            joined(
                "" if by_hand else words.tell("eigen.by_computer", degree=d.p),
                words.tell(
                    "eigen.check", value=symbol(f"λ_{j} = {precise(d.value)}"), entry=symbol(f"(S u_{j})_{k}")
                ),
            )
        ),
        words.alone(check),
    ]


def _two_variables(d: Derivation, words: Wording) -> list[Element]:
    """S is [[a, b], [b, c]]."""
    (a, b), (_, c) = d.columns
    trace, determinant, root = a + c, a * c - b * b, math.hypot(a - c, 2 * b)
    determinant = 0.0 if abs(determinant) < ROUNDING * a * c else determinant
    values = (trace + root) / 2, determinant / ((trace + root) / 2)
    sa, sb, sc, total, product = map(entry_of_matrix, (a, b, c, trace, determinant))
    polynomial = f"λ^2 − {bracketed(total)} λ + {bracketed(product)}"
    lines = [
        rf"det(S − λ I) = \det{{{sa} − λ}}{{{sb}}}{{{sb}}}{{{sc} − λ}}"
        f" = ({sa} − λ)({sc} − λ) − {bracketed(sb)}^2 = {polynomial} = 0",
        f"D = {bracketed(total)}^2 − 4 × {bracketed(product)} = {precise(root**2)}",
        rf"\sqrt{{D}} = \sqrt{{{precise(root**2)}}} = {precise(root)}",
        rf"λ = \frac{{{total} ± \sqrt{{D}}}}{{2}}",
        rf"λ_1 = \frac{{{total} + {precise(root)}}}{{2}} = {precise(values[0])}",
    ]
    # The difference of two nearly equal numbers would leave a student no digits.
    cancels = 0 < values[1] < values[0] / 100
    smaller = (
        rf"\frac{{{product}}}{{{precise(values[0])}}}"
        if cancels
        else rf"\frac{{{total} − {precise(root)}}}{{2}}"
    )
    solved: list[Element] = [words.alone([*lines, f"λ_2 = {smaller} = {precise(values[1])}"], "eigen.values")]
    solved += [Paragraph(words.tell("eigen.cancels"), "aside")] if cancels else []
    if root <= ROUNDING * trace:
        return [*solved, Paragraph(words.tell("eigen.tied"))]
    vectors = [line for j, value in enumerate(values) for line in _eigenvector(d, j, value)]
    return [
        *solved,
        Paragraph(words.tell("eigen.substitute")),
        words.alone(vectors, "eigen.vectors"),
    ]


def _eigenvector(d: Derivation, j: int, value: float) -> list[str]:
    """One row of (S − λI) u = 0, and the unit vector that satisfies it."""
    shifted = d.columns - value * np.eye(2)
    k = int(
        np.argmax(np.hypot(*shifted.T).round(9 - math.floor(math.log10(abs(shifted).max()))))
    )  # the longer row loses fewer digits
    texts = [bracketed(entry_of_matrix(each)) for each in d.columns[k]]
    texts[k] = f"({entry_of_matrix(d.columns[k, k])} − {bracketed(entry_of_matrix(value))})"
    direction = np.array([shifted[k, 1], -shifted[k, 0]])
    sign = direction @ d.basis.vectors[:, j] if j < len(d.basis.values) else direction.sum()
    direction = direction * (-1 if sign < 0 else 1) + 0.0
    first, second = map(entry_of_matrix, direction)
    length = float(np.hypot(*direction))
    return [
        f"{texts[0]} u_{{1{j + 1}}} + {texts[1]} u_{{2{j + 1}}} = 0",
        f"{bracketed(first)}^2 + {bracketed(second)}^2 = {precise(length**2)}",
        rf"u_{j + 1} = ({first}, {second})^T / \sqrt{{{precise(length**2)}}}"
        f" = {vector(direction / length, [0, 1], 2)}",
    ]
