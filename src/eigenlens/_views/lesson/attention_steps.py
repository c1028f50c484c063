"""The last two steps: S read as self-attention, and what its output means."""

from eigenlens._text import say
from eigenlens._text.numbers import number
from eigenlens._text.phrases import joined
from eigenlens._views.drawn.digits import precise, precise_column
from eigenlens._views.lesson.derivation import Derivation
from eigenlens._views.lesson.wording import Wording, step, subscript, table
from eigenlens._views.lesson.worked_sums import (
    dot,
    equals,
    factor,
    largest,
    mixture,
    product,
    total,
    vector,
    written_terms,
)
from eigenlens._views.pages.document import CaptionedTable, Element, Paragraph, symbol


def attention(d: Derivation, words: Wording) -> list[Element]:
    k, text = words.k, words.tell("attention.text")
    worked = [f"z_{k} = {mixture(d.s, 'x̆', d.shown)}"]
    if d.rows and d.cubes_fit:
        text = joined(text, words.tell("attention.row", entry=symbol(f"(S x)_{k}")))
        worked += [
            f"(S x)_{k} = {dot(d.s, d.rows.x, d.shown, d.sx[k - 1])}",
            f"S x = {vector(d.sx, d.shown)}",
        ]
    general = ["s_{kl} = Cov[x̆_k, x̆_l]", "z_k = Σ_l s_{kl} x̆_l", "Z = X_C S"]
    return step(text, general, worked, Paragraph(words.tell("attention.reading")))


def output(d: Derivation, words: Wording) -> list[Element]:
    j, k, text = words.j, words.k, words.tell("output.text")
    general = ["Z u_j = X_C S u_j = λ_j y_j", "z_k = Σ_j Cov[x̆_k, y_j] y_j", "V[Z u_j] = λ_j^3"]
    if not d.cubes_fit:
        return step(text, general, [], Paragraph(say("lesson.output.out_of_range"), "aside"))
    values, covariances = d.basis.values, d.basis.values * d.entries
    shown = largest(values, j - 1, written_terms(len(values)))
    # Components that were not kept still have their terms in the sums.
    length = max(min(d.basis.n_rows - 1, d.p), len(values) + 1) if d.basis.residual.variance else len(values)
    worked, reading = [f"z_{k} = {mixture(covariances, 'y', shown, length)}"], ""
    if d.rows:
        scores, along, z = d.rows.scores, float(d.sx @ d.u), d.sx[k - 1]
        rebuilt = z if length > len(shown) else float(covariances @ scores)
        worked += [
            f"(S x)_{k} {equals(rebuilt, z)} {dot(covariances, scores, shown, rebuilt, length)}",
            f"⟨S x, u_{j}⟩ = {dot(d.sx, d.u, d.shown, along)}"
            f" {equals(along, d.value * scores[j - 1])} {product(d.value, scores[j - 1])}",
        ]
        reading = words.tell("output.reading", value=precise(d.value))
    shares = d.shares_after(1)
    before, after, whole = d.basis.shares[j - 1], shares[j - 1], values[0] ** 3 / shares[0]
    worked += [
        f"Σ_j λ_j^3 = {total([(f'{factor(values[i])}^3', values[i] ** 3) for i in shown], length, whole)}",
        rf"\frac{{λ_{j}^3}}{{Σ_j λ_j^3}} = \frac{{{factor(d.value)}^3}}{{{precise(whole)}}}"
        f" = {precise(after)}",
    ]
    # To significant digits, since a weak component's share falls by powers of ten.
    old, new = (symbol(f"{number(100 * share)}%") for share in (before, after))
    change = "same" if old == new else "gains" if after > before else "loses"
    reading = joined(
        reading, words.tell(f"output.{change}", before=old, after=new), words.tell("output.repeated")
    )
    first, *rest = step(text, general, worked, Paragraph(reading))
    return [first, _component_table(d, words, shown), *rest]


def _component_table(d: Derivation, words: Wording, shown: list[int]) -> CaptionedTable:
    values, entry = d.basis.values, f"u_{subscript(words.k, 'j')}"
    columns = {"λ_j": values, entry: d.entries, f"λ_j {entry}": values * d.entries}
    if d.rows:
        columns["⟨x, u_j⟩"] = d.rows.scores
    texts = {title: precise_column(column[shown]) for title, column in columns.items()}
    return table(words.either("output.table"), "component", [d.fit.components[j] for j in shown], texts)
