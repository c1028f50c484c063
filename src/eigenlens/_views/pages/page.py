"""A document as HTML that needs nothing from outside itself."""

import cmath
import itertools
import math
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from jinja2 import Template
from markupsafe import Markup, escape

from eigenlens._options.printing import as_keywords, shell_line
from eigenlens._text import language, restate, say
from eigenlens._text.errors import NotApplicableError
from eigenlens._text.wrapping import width_of
from eigenlens._views.pages.document import Element, Figure, text_and_symbols
from eigenlens._views.pages.environment import environment
from eigenlens._views.pages.notation import typeset
from eigenlens._views.summary.statements import Statement, left_out

_MOST_BYTES = 2_700_000
_ROW_LABELS = re.compile(r"(<svg[^>']*) data-rows='[^']*'")
_MOST_OFFERS = 3
_CLOSING = ",.:;)、。）"
_TERM = re.compile(
    r"""( “[^”]*” | 「[^」]*」                                 # a name
        | (?<![!-~]) --?[a-z][-a-z0-9]*                       # an option
        | [PR]C\d+[–〜][PR]C\d+                              # PC1–PC5
        | [(（] [a-z\d〜–]+ \ [\d–行目]+ [)）]                 # (line 27)
        | (?<![A-Za-z]) [A-Za-zχ] [²()\d]* \ [=<] \ [−\d.,e-]*\d  # p < 0.001
    )""",
    re.VERBOSE,
)
_BREAKABLE_WORD = re.compile(r"(?<!\S)(\S*[^\s!-,.-~]\S*)")
"""One with a hyphen, or with a letter outside ASCII."""
_WIDEST_UNBROKEN_CELL = 16
_WIDEST_TERM = 30
"""In Latin letters. Anything wider may break, since it would not fit a phone's line."""


@dataclass(frozen=True)
class Page:
    title: str
    subtitle: str
    blocks: Sequence[Element]
    contents: bool = False

    def fragment(self, prefix: str) -> str:
        """For a notebook, where ``prefix`` keeps its ids apart from those of other cells."""
        return self._render("article.html", prefix)

    def html(self) -> str:
        return self._render("page.html", "")

    def _render(self, template: str, prefix: str) -> str:
        prefixes = (f"{prefix}f{number}-" for number in itertools.count(1))
        page = _template(template).render(
            page=self,
            lang=language(),
            figures=itertools.count(1).__next__,
            tables=itertools.count(1).__next__,
            draw=lambda figure: _drawn(figure, next(prefixes)),
        )
        return _within_size(page)


def _drawn(figure: Figure, prefix: str) -> Markup | Statement:
    """As inline SVG with any small print after it, or else the reason why it does not apply."""
    from eigenlens.plot._rendering import to_svg

    try:
        return Markup(figure.through(to_svg, prefix=prefix))
    except NotApplicableError as reason:
        return left_out(figure.name, reason)


def _width(svg: Markup) -> str:
    """In points. Figures are shown in proportion to it, so that their type is of one size."""
    return str(svg).partition('viewBox="')[2].split()[2]


def _within_size(page: str) -> str:
    """Only the labels of the rows can make a page large. If they do, the later figures stop naming theirs."""
    for found in reversed(list(_ROW_LABELS.finditer(page))):
        if len(page.encode()) > _MOST_BYTES:
            page = page[: found.end(1)] + page[found.end() :]
    return page


def _offers(statement: Statement) -> list[tuple[str, str]]:
    """The remedies that its sentence does not spell out: a label, and what to add to the command or call."""
    offers: list[tuple[str, str]] = []
    for remedy in statement.remedies[:_MOST_OFFERS]:
        command = shell_line(remedy.arguments, windows=os.name == "nt") or ""
        words = say("report.offer", python=as_keywords(remedy), command=command)
        if words not in statement.text:
            offers.append((restate(remedy.label), words))
    return offers


def _formula(source: str) -> list[Markup]:
    return [Markup(piece.mathml) for piece in typeset(source)]


def _prose(sentence: str) -> Markup:
    parts = text_and_symbols(sentence)
    for place in range(1, len(parts), 2):
        # A browser would start a line with the punctuation that follows a formula.
        rest = parts[place + 1].lstrip(_CLOSING)
        formula, marks = Markup().join(_formula(parts[place])), parts[place + 1].removesuffix(rest)
        parts[place : place + 2] = (
            Markup('<span class="term"><math>{}</math>{}</span>').format(formula, marks),
            rest,
        )
    return Markup().join(part if i % 2 else _unbroken(part, _TERM) for i, part in enumerate(parts))


def _unbroken(text: str, words: re.Pattern[str]) -> Markup:
    """A browser would end a line inside these ``words``: at a space or a hyphen, or between any two kanji."""
    parts = words.split(text)
    is_term = [i % 2 and width_of(part) <= _WIDEST_TERM for i, part in enumerate(parts)]
    escaped = zip(map(escape, parts), is_term, strict=True)
    return Markup("".join(f'<span class="term">{part}</span>' if term else part for part, term in escaped))


@cache
def _template(name: str) -> Template:
    pages = environment("pages")
    pages.filters.update(
        kind=lambda block: type(block).__name__,
        formula=_formula,
        prose=_prose,
        typed=lambda text: _unbroken(text, _BREAKABLE_WORD),
        offers=_offers,
        width=_width,
        # A point of a drawing is a complex number.
        at=lambda point: f"{point.real:z.1f} {point.imag:z.1f}",
        heading=lambda point: f"{math.degrees(cmath.phase(point)):z.1f}",
    )
    pages.tests.update(short=lambda text: width_of(text) <= _WIDEST_UNBROKEN_CELL)
    pages.globals.update(say=say)
    return pages.get_template(name)
