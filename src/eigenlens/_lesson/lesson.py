"""``explain``: the derivation of PCA as a lesson on the user's own numbers."""

import os
import zlib
from collections.abc import Sequence
from typing import Any

from eigenlens._analysis import Analysis
from eigenlens._errors import InputError
from eigenlens._files.atomic import replacing
from eigenlens._fit import Fit
from eigenlens._geometry.cloud import MOST_POINTS
from eigenlens._geometry.focus import choose_axes, choose_row
from eigenlens._geometry.identities import verify
from eigenlens._lesson.derivation import Derivation
from eigenlens._lesson.steps import Steps
from eigenlens._model import fit_of
from eigenlens._pages.document import CaptionedTable, Element, Figure, Paragraph, Section, symbol
from eigenlens._pages.number_formats import error
from eigenlens._pages.page import Page, checked_path
from eigenlens._pages.plain_text import as_text
from eigenlens._text import language, say, speaking

_STEPS = ("projection", "scores", "maps", "covariance", "loading", "angle", "attention", "output")
_STATEMENTS = {
    "orthonormal": "U^T U = I",
    "eigen": "S u_j = λ_j u_j",
    "length": "‖x‖^2 = Σ_j ⟨x, u_j⟩^2 + ‖e‖^2",
    "dual": "X_C^T y_j / (n − 1) = λ_j u_j",
    "cross-covariance": "Cov[x̆_k, y_j] = λ_j u_{kj}",
    "score-variance": "V[y_j] = λ_j",
    "loading": "corr(x̆_k, y_j) = r_{kj}",
    "attention": "X_C S u_j = λ_j y_j",
}


class Lesson:
    """What ``explain`` returns. Print it, show it in a notebook, or ``save`` it as a page."""

    def __init__(self, page: Page, result: Analysis) -> None:
        self._page, self._result, self._language = page, result, language()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the lesson, with its figures and with formulas in MathML, as one HTML file."""
        with speaking(self._language), replacing(checked_path(path, fit_of(self._result))) as draft:
            draft.write_bytes(self._page.html().encode())

    def __repr__(self) -> str:
        return as_text(self._page.title, self._page.blocks)

    def _repr_html_(self) -> str:
        with speaking(self._language):
            return self._page.fragment(f"lesson{zlib.crc32(repr(self).encode()):x}-")


def explain(
    result: Analysis,
    *,
    row: Any = None,
    variable: str | int | None = None,
    component: int | str = 1,
    lang: str | None = None,
) -> Lesson:
    """The derivation of PCA, worked through for one row, one variable and one component of ``result``.

    It leads from the projection ⟨x, u_j⟩ through the scores y_j = X_C u_j and the covariance λ_j u_kj to
    the loading r_kj = u_kj √(λ_j / s_kk), reads S as self-attention, and ends with ``verify``'s table.
    ``row`` is a row's label and ``variable`` a name; by default, ones that make clear figures are chosen.
    ``str()`` of the lesson is text, a notebook shows it with figures, and ``save(path)`` writes HTML.

    >>> import eigenlens
    >>> lesson = explain(eigenlens.pca([[2, 1], [-2, -1], [1, 2], [-1, -2]]), row=0, lang="en")
    >>> [line.strip() for line in str(lesson).splitlines() if "⟨x, u₁⟩" in line]
    ['⟨x, u₁⟩ = 2.0000 × 0.7071 + 1.0000 × 0.7071 = 2.1213']
    """
    with speaking(lang):
        subtitle, blocks = lesson_blocks(fit_of(result, "explain"), row, variable, component)
        return Lesson(Page(say("lesson.title"), subtitle, blocks), result)


def lesson_blocks(
    fit: Fit, row: object = None, variable: object = None, component: object = 1
) -> tuple[str, Sequence[Element]]:
    """A line that says what was chosen, and the lesson."""
    result = Analysis(fit)
    pair, source, basis = (
        choose_axes(fit_of(result), variable, component),
        fit_of(result).rows(),
        fit_of(result).basis,
    )
    numbers = Derivation.of(source, fit_of(result).solution, pair, choose_row(source, basis, pair, row))
    if numbers.n_rows < 2 or numbers.n <= 1:
        raise InputError(say("lesson.too_few_rows"))
    steps = Steps(numbers, source.names, weighted=bool(fit_of(result).method.weights))
    axes = {"variable": variable, "component": component}
    plots: dict[str, tuple[str, dict[str, object]]] = {
        "projection": ("plot:projection", {"row": row, **axes}),
        "angle": ("plot:spaces", axes),
        "attention": ("plot:attention", {}),
    }
    blocks: list[Element] = [Paragraph(steps.say("opening"))]
    if (method := fit_of(result).method).across_gaps:
        blocks.append(Paragraph(say("lesson.pairwise" if method.estimate == "pairwise" else "lesson.impute")))
    blocks.append(Section(say("lesson.setting.title"), steps.setting()))
    for place, step in enumerate(_STEPS, 1):
        title = say("lesson.numbered", number=place, title=say(f"lesson.{step}.title"))
        caption = steps.say(f"{step}.caption", most=MOST_POINTS)
        function, options = plots.get(step, (f"_lesson.sketches:{step}", {"numbers": numbers}))
        figure = Figure(say(f"lesson.{step}.name"), caption, function, result, options)
        blocks.append(Section(title, [*getattr(steps, step)(), figure]))
    return steps.say("subtitle"), [*blocks, _check(result)]


def _check(result: Analysis) -> Section:
    table = verify(result)
    head = [say(f"lesson.check.{column}") for column in ("identity", "statement", "error", "holds")]
    rows = [
        [
            identity,
            symbol(_STATEMENTS[identity]),
            error(size),
            say(f"lesson.check.{'yes' if holds else 'no'}"),
        ]
        for identity, size, holds in table.itertuples()
    ]
    verdict = say(
        "lesson.check.all_hold" if table["holds"].all() else "lesson.check.some_fail",
        n=len(fit_of(result).components),
        tolerance=fit_of(result).shape.tolerance,
    )
    caption = say("lesson.check.caption", e=symbol("e"))
    return Section(
        say("lesson.check.title"), [Paragraph(verdict), CaptionedTable(caption, head, rows, worded=(1, 3))]
    )
