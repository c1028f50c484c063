"""The refusal of cells that are no numbers. It lists all that is in the way, with remedies."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import polars as pl

from eigenlens._read.column_units import unit_words
from eigenlens._read.text.lettered import WITH_LETTERS
from eigenlens._read.text.number_parsing import NUMBER, Style, classify, limits_of
from eigenlens._read.text.units import has_unit
from eigenlens._text import say
from eigenlens._text.arguments import without
from eigenlens._text.errors import InputError
from eigenlens._text.remedies import Remedy, remedy

MOST_MARKS = 50
"""More different words than this are no marks for gaps."""
_USUAL_FRACTION = 0.5
_WORDED_STEP = re.compile(r"(10|\d)\W+[^\W\d]{2}")


@dataclass
class RefusedCells:
    """The distinct cells that were refused, in the order in which they came, and their columns' names."""

    style: Style
    marks: dict[str, None] = field(default_factory=dict)
    """Words, which may stand for gaps."""
    limit: str | None = None
    """The first of the cells such as <0.02."""
    has_numbers: bool = False
    """Whether some are numbers in the wrong form, which no list of marks should turn into gaps."""
    columns: dict[str, None] = field(default_factory=dict)

    def add(self, cells: pl.Series, columns: Iterable[str]) -> None:
        cells = cells.unique(maintain_order=True)
        is_limit = limits_of(cells) != ""
        self.limit = self.limit or next(iter(cells.filter(is_limit)), None)
        others = cells.filter(~is_limit).head(MOST_MARKS + 1)
        for cell, kind in zip(others, classify(others)[0], strict=True):
            if kind == NUMBER or has_unit(cell) or re.match(WITH_LETTERS, cell):
                self.has_numbers = True
            else:
                self.marks[cell] = None
        self.columns.update(dict.fromkeys(columns))

    def refusal(
        self, cell: str, place: str, column: str, unit: str = "", hint: str = "", first: Sequence[Remedy] = ()
    ) -> InputError:
        """About the first ``cell``. The remedies that go with a ``hint`` at its cause come ``first``."""
        reason = fault(cell, self.style)
        others = [mark for mark in (*self.marks, self.limit) if mark and mark != cell]
        hint = hint or (say("files.also_refused", values=others) if others else "")
        message = say(
            f"files.{reason}", place=place, column=column, value=cell, unit=unit_words(unit), hint=hint
        )
        if reason == "other_decimal" and self.style.is_decimal_given:
            first = [*first, without("decimal")]
        return InputError(
            message, [*first, *(decimal_remedies() if reason == "either_way" else self._as_gaps())]
        )

    def _as_gaps(self) -> Iterator[Remedy]:
        marks = list(self.marks)
        if self.has_numbers or len(marks) > MOST_MARKS or (self.limit and self.style.below_limit is not None):
            return
        if not self.limit and (scale := _numbered_scale(marks)):
            yield remedy(say("roles.do.answers", answers=scale), answers=scale)
        elif self.limit and marks:
            label = say("files.remedy.limits_and_gaps", values=marks)
            yield remedy(label, below_limit=_USUAL_FRACTION, na_values=marks)
        elif self.limit:
            yield remedy(say("files.remedy.limits"), below_limit=_USUAL_FRACTION)
        else:
            yield remedy(say("files.remedy.gaps", values=marks), na_values=marks)


def _numbered_scale(marks: Sequence[str]) -> list[str]:
    """The steps of a rating scale that has words only at some, as in "1 - Never", 2, 3, "4 - Always"."""
    worded = {int(found[1]): mark for mark in marks if (found := _WORDED_STEP.match(mark))}
    if not 1 < len(worded) == len(marks):
        return []
    return [worded.get(step, str(step)) for step in range(min(worded), max(worded) + 1)]


def fault(cell: str, style: Style) -> str:
    """Why ``cell`` was refused, as the key of a message."""
    cells = pl.Series([cell])
    if limits_of(cells)[0] and style.below_limit is None:
        return "below_limit"
    if has_unit(cell) or not style.parse(cells)[1][0]:
        return "other_unit"
    if classify(cells)[0][0] != NUMBER and not limits_of(cells)[0]:
        return "not_a_number"
    return "in_brackets" if cell.endswith(")") else "other_decimal" if style.decimal else "either_way"


def decimal_remedies() -> list[Remedy]:
    return [remedy(say("files.remedy.point"), decimal="."), remedy(say("files.remedy.comma"), decimal=",")]
