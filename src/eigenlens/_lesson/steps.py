"""The steps of the lesson: each a sentence, a formula, that formula with numbers in it, and a figure."""

import math
from collections.abc import Sequence
from functools import cached_property

from eigenlens._engine.matrices import Floats
from eigenlens._lesson.derivation import Derivation
from eigenlens._lesson.worked_sums import (
    dot,
    equals,
    factor,
    leading,
    mixture,
    product,
    telling,
    total,
    vector,
)
from eigenlens._pages.document import CaptionedTable, Element, Equations, Paragraph, name, sentences, symbol
from eigenlens._pages.number_formats import count, fixed, measurement, number, percent
from eigenlens._text import say

_CUBE_FITS = 1e-100, 1e100
_SHARES_DIFFER = 5e-4


class Steps:
    """Each public method gives the blocks of one step, short of its figure."""

    def __init__(self, numbers: Derivation, names: Sequence[str], *, weighted: bool) -> None:
        self._d, self._names, self._weighted = numbers, names, weighted
        self._k, self._j, self._p = numbers.pair.k + 1, numbers.pair.j + 1, len(names)
        self._kj = f"{{{self._k}{',' if max(self._k, self._j) > 9 else ''}{self._j}}}"
        self._variables, self._rows = telling(numbers.u, numbers.pair.k), leading(numbers.n_rows)
        self._entry = float(numbers.u[numbers.pair.k])
        self._loading = fixed(numbers.pair.loading, 4)
        self._divisor = count(numbers.n - 1)
        self._w, self._weights = ("w_i ", "W ") if weighted else ("", "")

    def say(self, key: str, **values: object) -> str:
        """A sentence of the lesson, which may mention any of the chosen names and their symbols."""
        return say(f"lesson.{key}", **self._mentions, **values)

    def setting(self) -> list[Element]:
        d, centring = self._d, self._d.basis.centring
        k, kind = d.pair.k, "scaled" if centring.scaling.standardises else "centred"
        difference = " − ".join(self._measured(k, each[k], True) for each in (d.row.cells, centring.mean))
        general, worked = "a_k − m_k", difference
        if centring.scaling.standardises:
            general, worked = r"\frac{a_k − m_k}{d_k}", rf"\frac{{{difference}}}{{{number(centring.std[k])}}}"
        return self._step(
            sentences(
                self.say(f"setting.{kind}", a=symbol("a_k"), m=symbol("m_k"), d=symbol("d_k")),
                self.say("setting.spaces", feature=symbol("ℝ^p"), data=symbol("ℝ^n"), point=symbol("x")),
                self.say("setting.weights", w=symbol("w_i"), W=symbol("W")) if self._weighted else "",
            ),
            [f"x_k = {general}", rf"S = \frac{{X_C^T {self._weights}X_C}}{{n − 1}}"],
            [f"x_{self._k} = {worked} = {number(d.x[k])}", f"n = {count(d.n)}, p = {self._p}"],
            self._variable_table(),
        )

    def projection(self) -> list[Element]:
        d, j, u, shown = self._d, self._j, self._d.u, self._variables
        score, squares = d.scores[j - 1], [(f"{factor(u[k])}^2", u[k] ** 2) for k in shown]
        return self._step(
            self.say("projection.text" if j == 1 else "projection.text_later"),
            ["u_j = Σ_k u_{kj} f_k", "Σ_k u_{kj}^2 = 1", "⟨x, u_j⟩ = Σ_k x_k u_{kj}"],
            [
                f"u_{j} = {mixture(u, 'f', shown)}",
                f"{total(squares, self._p, 1)} = 1",
                f"⟨x, u_{j}⟩ = {dot(d.x, u, shown, self._p, score)} = {number(score)}",
            ],
            Paragraph(self.say("projection.reading", score=number(score), share=percent(self._entry**2))),
        )

    def scores(self) -> list[Element]:
        d, j, y = self._d, self._j, self._d.first.y
        variance = d.yy / (d.n - 1)
        return self._step(
            self.say("scores.text"),
            [
                "y_j = X_C u_j = Σ_k u_{kj} x̆_k",
                rf"V[y_j] = \frac{{Σ_i {self._w}y_{{ij}}^2}}{{n − 1}} = λ_j",
            ],
            [
                f"y_{j} = {mixture(d.u, 'x̆', self._variables)} = {self._by_row(y)}",
                f"V[y_{j}] = {self._over_rows([f'{factor(v)}^2' for v in y], y**2, d.yy)}"
                f" = {number(variance)} {equals(variance, d.value)} λ_{j}",
            ],
            Paragraph(self.say("scores.reading", share=percent(d.basis.shares[j - 1]))),
            self._row_table(),
        )

    def maps(self) -> list[Element]:
        d, j, k, back = self._d, self._j, self._k, self._way_back
        home, axis = (vector(each, self._variables, self._p) for each in (d.back, d.u))
        return self._step(
            self.say("maps.text", back=symbol(f"X_C^T {self._weights}/ (n − 1)")),
            ["X_C f_k = x̆_k", "X_C u_j = y_j", f"{back('y_j')} = {back('X_C u_j')} = S u_j = λ_j u_j"],
            [
                f"X_C f_{k} = x̆_{k} = {self._by_row(d.first.x)}",
                f"X_C u_{j} = y_{j} = {self._by_row(d.first.y)}",
                f"{back(f'y_{j}', self._divisor)} = {home}"
                f" {equals(d.back, d.value * d.u)} {factor(d.value)} × {axis}",
            ],
            Paragraph(self.say("maps.reading", value=number(d.value))),
        )

    def covariance(self) -> list[Element]:
        d, first, kj = self._d, self._d.first, self._kj
        products = [product(x, y) for x, y in zip(first.x, first.y, strict=True)]
        found, expected = d.xy / (d.n - 1), d.value * self._entry
        return self._step(
            self.say("covariance.text"),
            [
                rf"Cov[x̆_k, y_j] = \frac{{x̆_k^T {self._weights}y_j}}{{n − 1}}"
                f" = f_k^T {self._way_back('y_j')} = f_k^T λ_j u_j = λ_j u_{{kj}}"
            ],
            [
                f"Cov[x̆_{self._k}, y_{self._j}] = {self._over_rows(products, first.x * first.y, d.xy)}"
                f" = {number(found)}",
                f"λ_{self._j} u_{kj} = {product(d.value, self._entry)} = {number(expected)}",
            ],
            Paragraph(self.say("covariance.reading")),
        )

    def loading(self) -> list[Element]:
        d, r, w = self._d, f"r_{self._kj}", self._weights
        value, variance = number(d.value), number(d.variance)
        derived = rf"\frac{{\sqrt{{{value}}} × {factor(self._entry)}}}{{\sqrt{{{variance}}}}}"
        lengths = math.sqrt(d.xx) * math.sqrt(d.yy)
        direct = rf"\frac{{{number(d.xy)}}}{{\sqrt{{{number(d.xx)}}} × \sqrt{{{number(d.yy)}}}}}"
        formula = r"\frac{\sqrt{λ_j} u_{kj}}{\sqrt{s_{kk}}}"
        return [
            Paragraph(self.say("loading.text")),
            Equations(
                say("lesson.loading.first_route"),
                [
                    r"r_{kj} = \frac{Cov[x̆_k, y_j]}{\sqrt{V[x̆_k]} \sqrt{V[y_j]}}"
                    rf" = \frac{{λ_j u_{{kj}}}}{{\sqrt{{s_{{kk}}}} \sqrt{{λ_j}}}} = {formula}"
                ],
            ),
            self._worked([f"{r} = {derived} = {self._loading}"]),
            Equations(
                say("lesson.loading.second_route"),
                [
                    f"x̆_k^T {w}y_j = f_k^T X_C^T {w}X_C u_j = (n − 1) λ_j u_{{kj}}",
                    rf"r_{{kj}} = \frac{{x̆_k^T {w}y_j}}{{‖x̆_k‖ ‖y_j‖}} = \frac{{(n − 1) λ_j u_{{kj}}}}"
                    rf"{{\sqrt{{(n − 1) s_{{kk}}}} \sqrt{{(n − 1) λ_j}}}} = {formula}",
                ],
            ),
            self._worked([f"{r} = {direct} = {fixed(d.xy / lengths, 4)}"] if lengths else []),
            Paragraph(
                self.say(
                    "loading.reading",
                    loading=self._loading,
                    entry=number(self._entry),
                    share=percent(d.pair.loading**2),
                )
            ),
        ]

    def angle(self) -> list[Element]:
        d, entry = self._d, self._entry
        before, after = (f"{fixed(angle, 1)}°" for angle in (d.pair.feature_angle, d.pair.data_angle))
        stretch = rf"\sqrt{{\frac{{{number(d.value)}}}{{{number(d.variance)}}}}}"
        return self._step(
            self.say("angle.text"),
            [
                "cos ∠(f_k, u_j) = u_{kj}",
                r"cos ∠(x̆_k, y_j) = u_{kj} \frac{‖y_j‖}{‖x̆_k‖} = u_{kj} \sqrt{\frac{λ_j}{s_{kk}}} = r_{kj}",
            ],
            [
                f"cos ∠(f_{self._k}, u_{self._j}) = {number(entry)} ≈ cos {before}",
                f"cos ∠(x̆_{self._k}, y_{self._j}) = {factor(entry)} × {stretch}"
                f" = {self._loading} ≈ cos {after}",
            ],
            Paragraph(self.say("angle.reading", before=before, after=after)),
        )

    def attention(self) -> list[Element]:
        d, k, shown = self._d, self._k, self._variables
        worked = [f"z_{k} = {mixture(d.s, 'x̆', shown)}"]
        if self._cubes_fit:
            z = d.z[k - 1]
            worked.append(f"(S x)_{k} = {dot(d.s, d.x, shown, self._p, z)} = {number(z)}")
        return self._step(
            self.say("attention.text", weight=symbol("s_{kl}"), z=symbol(f"z_{k}"), zx=symbol(f"(S x)_{k}")),
            ["s_{kl} = Cov[x̆_k, x̆_l]", "z_k = Σ_l s_{kl} x̆_l", "Z = X_C S"],
            worked,
            Paragraph(self.say("attention.reading")),
        )

    def output(self) -> list[Element]:
        d, j = self._d, self._j
        text = self.say("output.text", Z=symbol("Z"))
        general = ["Z u_j = X_C S u_j = λ_j y_j", "z_k = Σ_j Cov[x̆_k, y_j] y_j", "V[Z u_j] = λ_j^3"]
        if not self._cubes_fit:
            return self._step(text, general, [], Paragraph(say("lesson.output.out_of_range"), "aside"))
        values, score, along = d.basis.values, d.scores[j - 1], float(d.z @ d.u)
        shown, z = telling(values, j - 1), d.z[self._k - 1]
        # Components that were not kept still have their terms in both sums.
        length = len(values) if d.basis.residual.variance == 0 else self._rank_bound
        rebuilt = z if length > len(shown) else float(d.cross_covariances @ d.scores)
        before, after = d.basis.shares[j - 1], d.shares_after[j - 1]
        change = "same" if abs(after - before) < _SHARES_DIFFER else "gains" if after > before else "loses"
        whole = values[0] ** 3 / d.shares_after[0]
        cubes = total([(f"{factor(values[i])}^3", values[i] ** 3) for i in shown], length, whole)
        return self._step(
            text,
            general,
            [
                f"⟨S x, u_{j}⟩ = {number(along)} {equals(along, d.value * score)} {product(d.value, score)}",
                f"(S x)_{self._k} {equals(rebuilt, z)} {dot(d.cross_covariances, d.scores, shown, length, z)}"
                f" = {number(rebuilt)}",
                f"Σ_j λ_j^3 = {cubes} = {number(whole)}",
                rf"\frac{{λ_{j}^3}}{{Σ_j λ_j^3}} = \frac{{{number(d.value**3)}}}{{{number(whole)}}}"
                f" = {number(after)}",
            ],
            Paragraph(
                sentences(
                    self.say("output.reading", zx=symbol("S x"), value=number(d.value)),
                    self.say(f"output.{change}", before=percent(before), after=percent(after)),
                    self.say("output.repeated"),
                )
            ),
        )

    def _step(self, text: str, general: list[str], worked: list[str], *after: Element) -> list[Element]:
        return [Paragraph(text), Equations(say("lesson.formula"), general), self._worked(worked), *after]

    def _worked(self, lines: list[str]) -> Equations:
        return Equations(say("lesson.worked"), lines, "worked")

    def _way_back(self, operand: str, divisor: str = "n − 1") -> str:
        return rf"\frac{{X_C^T {self._weights}{operand}}}{{{divisor}}}"

    def _by_row(self, values: Floats) -> str:
        return vector(values, self._rows, self._d.n_rows)

    def _over_rows(self, texts: Sequence[str], values: Floats, whole: float) -> str:
        """Σ_i w_i (…) / (n − 1)."""
        weights = self._d.first.weights
        terms = [
            (f"{count(weights[i])} × {texts[i]}" if self._weighted else texts[i], weights[i] * values[i])
            for i in self._rows
        ]
        return f"({total(terms, self._d.n_rows, whole)}) / {self._divisor}"

    def _measured(self, k: int, value: float, bracketed: bool = False) -> str:
        text = measurement(value, self._d.basis.centring.std[k])
        return f"({text})" if bracketed and value < 0 else text

    def _variable_table(self) -> CaptionedTable:
        d, centring = self._d, self._d.basis.centring
        columns = {
            "a_k": [self._measured(k, d.row.cells[k]) for k in self._variables],
            "m_k": [self._measured(k, centring.mean[k]) for k in self._variables],
            **(
                {"d_k": [number(centring.std[k]) for k in self._variables]}
                if centring.scaling.standardises
                else {}
            ),
            "x_k": [number(d.x[k]) for k in self._variables],
        }
        names, indices = (
            [name(self._names[k]) for k in self._variables],
            [str(k + 1) for k in self._variables],
        )
        rows = list(zip(names, indices, *columns.values(), strict=True))
        caption = self.say("setting.table" if len(rows) == self._p else "setting.table_part", shown=len(rows))
        return CaptionedTable(caption, [say("report.head.variable"), *map(symbol, ["k", *columns])], rows)

    def _row_table(self) -> CaptionedTable:
        first = self._d.first
        columns = {
            **({"w_i": [count(w) for w in first.weights]} if self._weighted else {}),
            f"x̆_{self._k}": [number(x) for x in first.x],
            f"y_{self._j}": [number(y) for y in first.y],
        }
        rows = list(zip(map(name, first.labels), *columns.values(), strict=True))[: len(self._rows)]
        caption = self.say(
            "scores.table" if len(rows) == self._d.n_rows else "scores.table_part", shown=len(rows)
        )
        return CaptionedTable(caption, [say("report.head.row"), *map(symbol, columns)], rows)

    @property
    def _cubes_fit(self) -> bool:
        return bool(_CUBE_FITS[0] < self._d.value and self._d.basis.centring.total_variance < _CUBE_FITS[1])

    @property
    def _rank_bound(self) -> int:
        return min(self._d.basis.n_rows - 1, self._p)

    @cached_property
    def _mentions(self) -> dict[str, object]:
        k, j, pair = self._k, self._j, self._d.pair
        symbols = {"f": f"f_{k}", "u": f"u_{j}", "x": f"x̆_{k}", "y": f"y_{j}", "lam": f"λ_{j}"}
        symbols |= {"ukj": f"u_{self._kj}", "r": f"r_{self._kj}", "XC": "X_C", "S": "S"}
        names = {"row": name(self._d.row.label), "variable": pair.variable, "component": pair.component}
        return {**{key: symbol(source) for key, source in symbols.items()}, **names}
