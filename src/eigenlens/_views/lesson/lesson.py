"""``explain``: the derivation of PCA as a lesson on the user's own numbers."""

import os
import zlib
from collections.abc import Sequence
from typing import Any

from eigenlens._fit.fit import Fit
from eigenlens._fit.model import Model, fit_of
from eigenlens._text import language, restate, say, speaking
from eigenlens._text.numbers import fixed, percent
from eigenlens._text.phrases import joined
from eigenlens._views.drawn.focus import choose_axes
from eigenlens._views.lesson import attention_steps, steps
from eigenlens._views.lesson.derivation import Derivation
from eigenlens._views.lesson.eigenproblem import eigenproblem
from eigenlens._views.lesson.final_check import final_check
from eigenlens._views.lesson.illustrations import illustrations
from eigenlens._views.lesson.setting import setting
from eigenlens._views.lesson.turning_axis import turning_axis
from eigenlens._views.lesson.wording import Wording
from eigenlens._views.pages.document import Element, Paragraph, Section
from eigenlens._views.pages.page import Page
from eigenlens._views.pages.plain_text import as_text
from eigenlens._views.summary.row_names import RowNames
from eigenlens._views.summary.statements import Statement
from eigenlens._write.atomic import write_file
from eigenlens._write.guard import PAGE

_STEPS = {
    "eigen": eigenproblem,
    "projection": steps.projection,
    "scores": steps.scores,
    "maps": steps.maps,
    "covariance": steps.covariance,
    "loading": steps.loading,
    "angle": steps.angle,
    "attention": attention_steps.attention,
    "output": attention_steps.output,
}
_NOTES_ON_ROWS = ("gaps-filled", "rows-set-aside")
"""These are no warnings, but the numbers cannot be followed without them."""


class Lesson:
    """What ``explain`` returns. Print it, show it in a notebook, or ``save`` it as a page."""

    def __init__(self, page: Page, fit: Fit) -> None:
        self._page, self._fit, self._language = page, fit, language()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the lesson, with its figures and with formulas in MathML, as one HTML file."""
        with speaking(self._language):
            write_file(path, lambda: self._page.html().encode(), PAGE, self._fit.inputs)

    def __repr__(self) -> str:
        return as_text(self._page.title, self._page.blocks)

    def _repr_html_(self) -> str:
        with speaking(self._language):
            return self._page.fragment(f"lesson{zlib.crc32(repr(self).encode()):x}-")


def explain(
    result: Model,
    *,
    row: Any = None,
    variable: str | int | None = None,
    component: int | str = 1,
    lang: str | None = None,
) -> Lesson:
    """The derivation of PCA, worked through for one row, one variable and one component of ``result``.

    It shows why the best axis solves S u = λ u, leads from the projection ⟨x, u_j⟩ through the scores
    y_j = X_C u_j and the covariance λ_j u_kj to the loading r_kj = u_kj √(λ_j / s_kk), reads S as
    self-attention, and ends with ``verify``'s table. A result without rows gets every step that S determines.
    ``row`` is a row's label and ``variable`` a name; by default, ones that make clear figures are chosen.
    ``str()`` of the lesson is text, a notebook shows it with figures, and ``save(path)`` writes HTML.

    >>> import eigenlens
    >>> lesson = explain(eigenlens.pca([[2, 1], [-2, -1], [1, 2], [-1, -2]]), row=0, lang="en")
    >>> [line.strip() for line in str(lesson).splitlines() if "⟨x, u₁⟩" in line]
    ['⟨x, u₁⟩ = 2.0000 × 0.7071 + 1.0000 × 0.7071 = 2.1213']
    """
    with speaking(lang):
        fit = fit_of(result, "explain")
        subtitle, blocks = lesson_blocks(fit, row, variable, component)
        notes = [note for note in fit.notes if note.level == "warning" or note.code in _NOTES_ON_ROWS]
        placed = map(RowNames.of(fit.source).placed, notes)
        items = [Statement(restate(note.message), "item", remedies=note.remedies) for note in placed]
        warnings = [Section(say("lesson.notes"), items, "notice")] if notes else []
        return Lesson(Page(say("lesson.title"), subtitle, [blocks[0], *warnings, *blocks[1:]]), fit)


def lesson_blocks(
    fit: Fit, row: object = None, variable: object = None, component: object = 1
) -> tuple[str, Sequence[Element]]:
    """A line that says what was chosen, and the lesson. The fit's warnings are left to the page around it."""
    numbers = Derivation.of(fit, choose_axes(fit, variable, component), row)
    words = Wording(numbers)
    figures = illustrations(numbers, words)
    estimate = [fit.estimate.name, "worked_from_matrix"] if numbers.rows and numbers.from_matrix else []
    loading = numbers.pair.loading
    aim = words.tell("what_a_loading_is", loading=fixed(loading, 4), share=percent(loading**2))
    blocks: list[Element] = [
        Paragraph(joined(aim, words.either("opening"))),
        Paragraph(joined(*map(words.tell, [*estimate, "digits"]))),
        Section(words.either("setting.title"), setting(numbers, words)),
        Section(say("lesson.turning.title"), turning_axis(numbers, words)),
    ]
    for place, (step, blocks_of) in enumerate(_STEPS.items(), 1):
        title = say("lesson.numbered", number=place, title=say(f"lesson.{step}.title"))
        figure = [figures[step]] if step in figures else []
        blocks.append(Section(title, [*blocks_of(numbers, words), *figure]))
    blocks.append(Section(words.either("check.title"), final_check(numbers, words)))
    return words.either("subtitle"), blocks
