"""``mixed=True``: each category of a column as a 0/1 variable, after the numbers (Pagès 2004)."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import product
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.matrices import complete_rows
from eigenlens._prepare.learning import FittedRows, require_rows
from eigenlens._prepare.step import Block, Step
from eigenlens._rows.chunks import Chunk, Request
from eigenlens._rows.columns import Finder
from eigenlens._rows.preparing import Beside, Positions
from eigenlens._text import say
from eigenlens._text.errors import InputError

if TYPE_CHECKING:
    from eigenlens._prepare.recipe import Recipe

_GAP, _UNSEEN = -1, -2
_TRUTH_VALUES = ("0", "False", "FALSE", "false"), ("1", "True", "TRUE", "true")


class Category(NamedTuple):
    column: str
    category: str
    share: float
    """Of the fitted rows, by weight."""


def categories_of(recipe: "Recipe") -> dict[str, Category]:
    """The analysed variables that stand for categories, by name. They are the last ones."""
    step = recipe.steps[-1] if recipe.steps else None
    return step.by_name if isinstance(step, Categories) else {}


@dataclass(frozen=True)
class Categories(Step):
    columns: tuple[str, ...]
    categories: tuple[tuple[str, ...], ...] = ()
    shares: tuple[tuple[float, ...], ...] = ()

    # It leaves the numbers as they are, so the steps before it can still be undone.
    name, reads_whole_rows, can_be_undone, learns = "mixed", False, True, True

    @property
    def beside(self) -> Beside:
        return Beside(texts=self.columns)

    @cached_property
    def by_name(self) -> dict[str, Category]:
        return {
            f"{column}={category}": Category(column, category, share)
            for column, categories, shares in zip(self.columns, self.categories, self.shares, strict=True)
            for category, share in zip(categories, shares, strict=True)
        }

    def learned(self, rows: FittedRows) -> Self:
        find = Finder(rows.source.reader.schema)
        request = Request(texts=tuple(find.one(name, "columns") for name in self.columns))
        weights, counts = rows.source.combine(_tally, lambda a, b: (a[0] + b[0], a[1] + b[1]), request)
        keeps_gaps, found = (
            rows.keeps_gaps(counts[True], counts[False]),
            [Counter[str]() for _ in self.columns],
        )
        for (column, category, is_complete), weight in weights.items():
            if is_complete or keeps_gaps:
                found[column][category] += weight
        require_rows(all(found), self.name)
        categories = tuple(tuple(sorted(weights, key=_natural_order)) for weights in found)
        shares = tuple(
            tuple((np.array([weights[name] for name in names]) / weights.total()).tolist())
            for weights, names in zip(found, categories, strict=True)
        )
        step = type(self)(self.columns, categories, shares)
        if clashes := step.by_name.keys() & rows.source.names:
            raise InputError(say("prepare.category_named_twice", name=min(clashes)))
        return step

    def apply(self, block: Block) -> None:
        n, start = block.x.shape
        x, unseen = np.zeros((n, start + len(self.by_name))), []
        x[:, :start], has_gap = block.x, ~complete_rows(block.x)
        for column, categories, cells in zip(self.columns, self.categories, block.texts, strict=True):
            found, codes = _coded(cells)
            places = {category: k for k, category in enumerate(categories)}
            places = {twin: k for category, k in places.items() for twin in _twins(category)} | places
            codes = np.array([*(places.get(text, _UNSEEN) for text in found), _GAP])[codes]
            known = np.flatnonzero(codes >= 0)
            x[known, start + codes[known]] = 1
            x[codes == _GAP, start : start + len(categories)] = np.nan
            start, has_gap = start + len(categories), has_gap | (codes == _GAP)
            unseen.append((codes == _UNSEEN, partial(_unseen_category, column, cells)))
        for is_unseen, reason in unseen:
            # A row that was dropped for a gap may well have a category of its own, and that is no fault.
            block.blank.append(np.flatnonzero(is_unseen & has_gap))
            block.reject(is_unseen, reason)
        block.x = x

    def outputs(self, names: Sequence[str]) -> Sequence[str]:
        return [*names, *self.by_name]

    def origins(self, origins: Sequence[int], first_text: int) -> Sequence[int]:
        return [*origins, *(first_text + j for j, each in enumerate(self.categories) for _ in each)]

    def sentence(self, names: Sequence[str]) -> str:
        key = "categories" if names else "only_categories"
        return say(f"prepare.did.{key}", columns=self.columns, n=len(self.columns))

    def formula(self, k: int, cell: str, quotient: Callable[[str, str], str]) -> str:
        return cell

    def effect(self, names: Sequence[str]) -> Hashable:
        return self.name, frozenset(self.by_name.values())


def _tally(chunk: Chunk) -> tuple[Counter[tuple[int, str, bool]], Counter[bool]]:
    """The weights by column, category and whether the row is complete, and the rows by the last alone."""
    coded, is_fitted = [_coded(cells) for cells in chunk.texts], chunk.frequencies > 0
    is_complete = np.all([chunk.fitted, *(codes != _GAP for _, codes in coded)], axis=0)
    weights = Counter[tuple[int, str, bool]]()
    for (column, (found, codes)), complete in product(enumerate(coded), (True, False)):
        rows = is_fitted & (is_complete == complete) & (codes != _GAP)
        sums = np.bincount(codes[rows], chunk.frequencies[rows], len(found)).tolist()
        weights.update(
            {(column, name, complete): each for name, each in zip(found, sums, strict=True) if each}
        )
    return weights, Counter(is_complete[is_fitted].tolist())


def _coded(cells: NDArray[Any]) -> tuple[list[str], Positions]:
    """The categories among these cells, and each cell's place among them, or ``_GAP``."""
    values, places = cells.tolist(), dict[str, int]()
    codes = {
        cell: places.setdefault(text, len(places)) if (text := _as_text(cell)) else _GAP
        for cell in dict.fromkeys(values)
    }
    return list(places), np.fromiter(map(codes.__getitem__, values), np.intp, len(values))


def _as_text(cell: object) -> str:
    """Empty for a gap. A frame holds the code 2 as 2.0 once its column has a gap, so those are one."""
    if isinstance(cell, float | np.floating):
        return "" if np.isnan(cell) else str(cell).removesuffix(".0")
    return "" if cell is None else str(cell).strip().removesuffix(" 00:00:00")  # as a file has a date


def _twins(category: str) -> tuple[str, ...]:
    """The other ways to write a truth value: a frame's column gives 0 and 1, and a file has words."""
    return next((spellings for spellings in _TRUTH_VALUES if category in spellings), ())


def _unseen_category(column: str, cells: NDArray[Any], row: int) -> str:
    return say("prepare.bad.category", column=column, category=_as_text(cells[row]))


def _natural_order(text: str) -> list[str]:
    """A key that puts 2 before 10."""
    return [re.sub("[0-9]+", lambda digits: digits[0].zfill(20), text), text]
