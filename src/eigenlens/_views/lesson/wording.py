"""The lesson's sentences and blocks of equations, with the chosen names and indices filled in."""

from eigenlens._text import say
from eigenlens._views.lesson.derivation import Derivation
from eigenlens._views.pages.document import Element, Equations, Paragraph, name, symbol
from eigenlens._views.summary.row_names import RowNames

_LETTERS = "ijklnpqISLUWZ"
_SYMBOLS = {
    **{letter: letter for letter in _LETTERS},
    **{f"{letter}k": f"{letter}_k" for letter in "abdgmx"},
    "XC": "X_C",
    "divisor": "n − 1",
    "vi": "v_i",
    "wi": "w_i",
    "skl": "s_{kl}",
    "point": "x",
    "axis": "u",
    "uSu": "u^T S u",
    "multiplier": "λ",
    "feature": "ℝ^p",
    "data": "ℝ^n",
}


class Wording:
    """Indices count from 1 here, as they do in the formulas."""

    def __init__(self, numbers: Derivation) -> None:
        pair, self._numbers = numbers.pair, numbers
        k, j = self.k, self.j = pair.k + 1, pair.j + 1
        self.kj, self.kk = subscript(k, j), subscript(k, k)
        self.weighted = bool(numbers.rows and numbers.fit.method.weights)
        self.w, self.W = ("w_i ", "W ") if self.weighted else ("", "")
        chosen = {"f": f"f_{k}", "u": f"u_{j}", "x": f"x̆_{k}", "y": f"y_{j}", "lam": f"λ_{j}", "z": f"z_{k}"}
        chosen |= {"ukj": f"u_{self.kj}", "r": f"r_{self.kj}"}
        self._mentions: dict[str, object] = {key: symbol(each) for key, each in (_SYMBOLS | chosen).items()}
        self._mentions |= {"variable": pair.variable, "component": pair.component}
        if numbers.rows:
            row = numbers.rows.row
            placed = RowNames.of(numbers.fit.source).at([row.label], [row.position])[0]
            self._mentions |= {"row": name(row.label), "placed_row": placed}

    def tell(self, key: str, **values: object) -> str:
        """A sentence of the lesson, which may mention any of the chosen names and the symbols."""
        return say(f"lesson.{key}", **self._mentions | values)

    def either(self, key: str, **values: object) -> str:
        """The sentence ``key`` or, in a lesson that has no rows, ``key_of_matrix``."""
        return self.tell(key if self._numbers.rows else f"{key}_of_matrix", **values)

    def step(self, text: str, general: list[str], worked: list[str], *after: Element) -> list[Element]:
        return [Paragraph(text), Equations(say("lesson.formula"), general), self.worked(worked), *after]

    def worked(self, lines: list[str]) -> Equations:
        return Equations(say("lesson.worked"), lines, "worked")

    def alone(self, lines: list[str], label: str = "worked") -> Equations:
        """Worked numbers that follow a sentence and not a formula."""
        return Equations(say(f"lesson.{label}"), lines, "worked alone")

    def by_rows(self, lines: list[str]) -> Equations:
        """Sums over the rows. Where S is an estimate they are only a comparison, and their label says so."""
        rows, kind = self._numbers.rows, self._numbers.approximation
        if not (rows and kind):
            return Equations(say("lesson.by_rows"), lines, "worked")
        return Equations(say(f"lesson.by_{kind}_rows", count=rows.count), lines, "worked rough")


def rows_drawn(count: int, most: int) -> str:
    return say("plot.sample", shown=most, n=count) if count > most else say("lesson.all_drawn", n=count)


def subscript(first: int, second: int) -> str:
    return f"{{{first}{',' if max(first, second) > 9 else ''}{second}}}"
