"""Why the best axis is an eigenvector: the Lagrange step, and the whole solution for two variables."""

import math

import numpy as np

from eigenlens._text.phrases import joined
from eigenlens._views.drawn.digits import precise
from eigenlens._views.lesson.derivation import Derivation
from eigenlens._views.lesson.steps import stretched_axis
from eigenlens._views.lesson.wording import Wording, formulas, with_numbers
from eigenlens._views.lesson.worked_sums import ROUNDING, bracketed, dot, entry_of_matrix, vector
from eigenlens._views.pages.document import Element, Paragraph, symbol

_LAGRANGE = [
    "L = u^T S u − λ (u^T u − 1)",
    r"\frac{∂L}{∂u} = 2 S u − 2 λ u = 0",
    "S u = λ u",
    "u^T S u = λ u^T u = λ",
]


def eigenproblem(d: Derivation, words: Wording) -> list[Element]:
    j, entry = words.j, f"(S u_{words.j})_{words.k}"
    spread = rf"V[X_C u] {words.sign} \frac{{Σ_i {words.w}⟨x^{{(i)}}, u⟩^2}}{{n − 1}}"
    spread += rf" = \frac{{u^T X_C^T {words.W}X_C u}}{{n − 1}} {words.sign} u^T S u"
    determinant = {"equation": symbol("(S − λ I) u = 0"), "det": symbol("det(S − λ I) = 0")}
    by_hand = _two_variables(d, words) if d.p == 2 and d.cubes_fit else []
    answer = words.tell("eigen.check", value=symbol(f"λ_{j} = {precise(d.value)}"), entry=symbol(entry))
    check = [
        f"u_{j} = {vector(d.u, d.shown)}",
        f"{entry} = {dot(d.s, d.u, d.shown, d.su[d.pair.k])}",
        f"S u_{j} = {stretched_axis(d, d.su)}",
    ]
    return [
        Paragraph(words.tell("eigen.variance", xi=symbol("x^{(i)}"), score=symbol("⟨x^{(i)}, u⟩"))),
        formulas([spread]),
        Paragraph(words.tell("eigen.lagrange", unit=symbol("u^T u = 1"))),
        formulas(_LAGRANGE),
        Paragraph(words.tell("eigen.meaning", first=symbol("λ_1"), each=symbol("λ_j"))),
        Paragraph(words.tell("eigen.determinant", **determinant)),
        *by_hand,
        Paragraph(joined("" if by_hand else words.tell("eigen.by_computer", degree=d.p), answer)),
        with_numbers(check, alone=True),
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
    lines.append(f"λ_2 = {smaller} = {precise(values[1])}")
    solved: list[Element] = [with_numbers(lines, "eigen.values", alone=True)]
    solved += [Paragraph(words.tell("eigen.cancels"), "aside")] if cancels else []
    if root <= ROUNDING * trace:
        return [*solved, Paragraph(words.tell("eigen.tied"))]
    vectors = [line for j, value in enumerate(values) for line in _eigenvector(d, j, value)]
    solved.append(Paragraph(words.tell("eigen.substitute")))
    return [*solved, with_numbers(vectors, "eigen.vectors", alone=True)]


def _eigenvector(d: Derivation, j: int, value: float) -> list[str]:
    """One row of (S − λI) u = 0, and the unit vector that satisfies it."""
    shifted = d.columns - value * np.eye(2)
    # The longer row loses fewer digits. Of two that are equally long but for rounding, the first is taken.
    lengths = np.hypot(*shifted.T)
    k = int(lengths[1] > lengths[0] * (1 + 1e-9))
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
        f" = {vector(direction / length, [0, 1])}",
    ]
