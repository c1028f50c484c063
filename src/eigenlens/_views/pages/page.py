"""A document as HTML that needs nothing from outside itself."""

import cmath
import itertools
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from eigenlens._text import language, say
from eigenlens._text.errors import InputError
from eigenlens._text.wrapping import width_of
from eigenlens._views.pages.document import Element, Figure, Panels, Section, left_out, text_and_symbols
from eigenlens._views.pages.drawings import Drawing, draw_all
from eigenlens._views.pages.notation import typeset

_CLOSING = ",.:;)、。）"
_NAME_OR_OPTION = re.compile(r"(“[^”]*”|「[^」]*」|(?<![!-~])--?[a-z][-a-z0-9]*)")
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
        drawings = iter(draw_all(list(_figures(self.blocks)), prefix))
        figures, tables = (_numbered(key) for key in ("report.figure", "report.table"))
        values = {"next_figure": figures.__next__, "next_table": tables.__next__, "lang": language()}
        blocks = [_drawn(block, drawings) for block in self.blocks]
        return _environment().get_template(template).render(values, page=self, blocks=blocks)


def _figures(blocks: Sequence[Element]) -> Iterator[Figure]:
    for block in blocks:
        if isinstance(block, Section):
            yield from _figures(block.blocks)
        elif isinstance(block, Panels):
            yield from (part for part in block.parts if isinstance(part, Figure))
        elif isinstance(block, Figure):
            yield block


def _drawn(block: object, drawings: Iterator[Drawing | InputError]) -> Any:
    if isinstance(block, Section):
        return replace(block, blocks=[_drawn(each, drawings) for each in block.blocks])
    if isinstance(block, Panels):
        return replace(block, parts=[_drawn(each, drawings) for each in block.parts])
    if not isinstance(block, Figure):
        return block
    drawing = next(drawings)
    return left_out(block.name, drawing) if isinstance(drawing, InputError) else drawing


def _numbered(key: str) -> Iterator[str]:
    return (say(key, number=number) for number in itertools.count(1))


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
    return Markup().join(part if i % 2 else _unbroken(part, _NAME_OR_OPTION) for i, part in enumerate(parts))


def _unbroken(text: str, words: re.Pattern[str]) -> Markup:
    """A browser would end a line inside these ``words``: after a hyphen, or between any two kanji."""
    parts = words.split(text)
    return Markup().join(
        Markup('<span class="term">{}</span>').format(part)
        if i % 2 and width_of(part) <= _WIDEST_TERM
        else part
        for i, part in enumerate(parts)
    )


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("eigenlens._views.pages"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(formula=_formula, prose=_prose, kind=lambda block: type(block).__name__)
    environment.filters.update(typed=lambda text: _unbroken(text, _BREAKABLE_WORD))
    # A point of a drawing is a complex number.
    environment.filters.update(
        at=lambda point: f"{point.real:z.1f} {point.imag:z.1f}",
        heading=lambda point: f"{math.degrees(cmath.phase(point)):z.1f}",
    )
    environment.tests.update(short=lambda text: width_of(text) <= _WIDEST_UNBROKEN_CELL)
    environment.globals.update(say=say)
    return environment
