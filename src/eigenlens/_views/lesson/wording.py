"""The lesson's sentences and blocks of equations, with the chosen names and indices filled in."""

from eigenlens._text import Message, say
from eigenlens._views.lesson.derivation import Derivation
from eigenlens._views.pages.document import CaptionedTable, Element, Equations, Paragraph, name, symbol

_SYMBOLS = {
    **{letter: letter for letter in "abeijklnpqISLUWZ"},
    **{f"{letter}k": f"{letter}_k" for letter in "abdgmx"},
    "XC": "X_C",
    "divisor": "n − 1",
    "vi": "v_i",
    "wi": "w_i",
    "skl": "s_{kl}",
    "point": "x",
    "axis": "u",
    "image": "y",
    "uSu": "u^T S u",
    "Sx": "S x",
    "multiplier": "λ",
    "feature": "ℝ^p",
    "data": "ℝ^n",
}


class Wording:
    """Indices count from 1 here, as they do in the formulas."""

    def __init__(self, numbers: Derivation) -> None:
        pair, self._numbers = numbers.pair, numbers
        k, j = self.k, self.j = pair.k + 1, pair.j + 1
        self.kj = subscript(k, j)
        self.w, self.W = ("w_i ", "W ") if numbers.rows and numbers.fit.method.weights else ("", "")
        self.sign = "=" if numbers.fit.estimate.exact else "≈"
        """Stands between a sum over the rows and what S says of it."""
        chosen = {"f": f"f_{k}", "u": f"u_{j}", "x": f"x̆_{k}", "y": f"y_{j}", "lam": f"λ_{j}", "z": f"z_{k}"}
        chosen |= {"ukj": f"u_{self.kj}", "r": f"r_{self.kj}"}
        self._mentions: dict[str, object] = {key: symbol(each) for key, each in (_SYMBOLS | chosen).items()}
        self._mentions |= {"variable": pair.variable, "component": pair.component}
        self._mentions |= {"row": numbers.rows.quoted_name} if numbers.rows else {}

    def tell(self, key: str, **values: object) -> str:
        """A sentence of the lesson, which may mention any of the chosen names and the symbols."""
        return say(f"lesson.{key}", **self._mentions | values)

    def either(self, key: str, **values: object) -> str:
        """The sentence ``key`` or, in a lesson that has no rows, ``key_of_matrix``."""
        return self.tell(key if self._numbers.rows else f"{key}_of_matrix", **values)

    def by_rows(self, lines: list[str]) -> Equations:
        """Sums over the rows. Where S is an estimate they are only a comparison, and their label says so."""
        rows, estimate = self._numbers.rows, self._numbers.fit.estimate
        if rows is None or estimate.exact:
            return with_numbers(lines, "by_rows")
        return Equations(say(f"lesson.by_{estimate.name}_rows", count=rows.count), lines, "worked rough")


def formulas(lines: list[str], label: str = "formula") -> Equations:
    return Equations(say(f"lesson.{label}"), lines)


def with_numbers(lines: list[str], label: str = "worked", *, alone: bool = False) -> Equations:
    """The block is joined to the formulas above it, unless it stands ``alone`` after a sentence."""
    return Equations(say(f"lesson.{label}"), lines, "worked alone" if alone else "worked")


def step(text: str, general: list[str], worked: list[str], *after: Element) -> list[Element]:
    return [Paragraph(text), formulas(general), with_numbers(worked), *after]


def table(caption: str, kind: str, names: list[str], columns: dict[str, list[str]]) -> CaptionedTable:
    """A line for each of ``names``, under the title ``kind``. A column's title is a message or a formula."""
    head = [title if isinstance(title, Message) else symbol(title) for title in columns]
    lines = list(zip(map(name, names), *columns.values(), strict=True))
    return CaptionedTable(caption, [say(f"lesson.{kind}"), *head], lines)


def rows_drawn(count: int, most: int) -> str:
    return say("plot.sample", shown=most, n=count) if count > most else say("lesson.all_drawn", n=count)


def subscript(*indices: int | str) -> str:
    """With a comma if an index has two digits."""
    texts = list(map(str, indices))
    return f"{{{(',' if max(map(len, texts)) > 1 else '').join(texts)}}}"
