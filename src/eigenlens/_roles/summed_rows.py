"""Rows that are the sum of all the others, or of their neighbours.

A row is judged by the chance that an ordinary row would agree so closely. A word in its label lowers the
bar, but never decides alone.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats
from eigenlens._engine.records import cached_property
from eigenlens._roles.rounding import SINGLE_PRECISION, column_steps, rounding_of_sum
from eigenlens._roles.sample import Sums
from eigenlens._roles.vocabulary import Word

BEYOND_CHANCE, WITH_A_WORD, _AS_ONE_OF_MANY = 1e-5, 1e-2, 0.05
_USUAL_GROUP, _LARGEST_GROUP, _MOST_TRIES = 64, 1000, 12
_ROWS_FOR_SPREAD = 2000
Rows = NDArray[np.int64]


def rows_with(fewest: float, cells: NDArray[np.bool_]) -> list[int]:
    """Those that have at least so many true cells. Mostly the whole table has fewer, which is soon seen."""
    if np.count_nonzero(cells) < fewest:
        return []
    return (cells @ np.ones(cells.shape[1]) >= fewest).nonzero()[0].tolist()


class _Group(NamedTuple):
    """A row, and the rows of which it may be the sum."""

    row: int
    members: Rows
    chance: float


class SumSearch:
    """The arguments are those of ``total_rows``. A row that is added as found is no longer a term."""

    def __init__(self, x: Floats, words: Mapping[int, Word], n_first: int, sums: Sums | None) -> None:
        self.x, self.words, self.n_first = x, words, n_first
        self.is_filled = np.isfinite(x)
        self.filled = x if np.count_nonzero(self.is_filled) == x.size else np.where(self.is_filled, x, 0.0)
        ones = np.ones(len(x))
        self.totals, self.counts = sums or (ones @ self.filled, ones @ self.is_filled)
        self.low, self.high = self.filled.min(axis=0), self.filled.max(axis=0)
        self.rows = np.arange(len(x))
        """Those that have not been found to be summaries."""
        self.found: dict[int, str] = {}
        # Rates and averages among the columns do not add up.
        self.fewest_columns = max(2, x.shape[1] / 3)

    def add(self, found: dict[int, str]) -> bool:
        if found:
            self.found |= found
            self.totals = self.totals - self.filled[list(found)].sum(axis=0)
            self.counts = self.counts - self.is_filled[list(found)].sum(axis=0)
            self.rows = np.setdiff1d(self.rows, list(found))
        return bool(found)

    def sums_of_others(self) -> dict[int, str]:
        """A row that is the sum of all the others is half of each column's sum."""
        is_half = abs(2 * self.filled - self.totals) < 0.03 * abs(self.totals)
        for row in rows_with(self.fewest_columns, is_half):
            others = self.rows[self.rows != row]
            if row not in self.found and len(others) > 1:
                chance = self._chance(row, others, self.totals - self.filled[row], self.counts - 1)
                sizes = abs(self.filled[:, is_half[row]])
                towers = (sizes[row] > 3 * sizes[others].max(axis=0)).all()
                if self._is_sure(row, chance) or ((towers or self.found) and chance < WITH_A_WORD / 10):
                    return {row: "sum_of_rows"}
        return {}

    def sums_of_neighbours(self) -> dict[int, str]:
        consecutive, found = self.rows[: self.rows.searchsorted(self.n_first)], []
        is_positive = self.low >= 0
        may_be_large = np.count_nonzero(is_positive & (self.high > 1.8 * self.low)) >= self.fewest_columns
        for rows in consecutive, consecutive[::-1]:
            groups = list(self._groups_from_the_start(rows))
            # Small numbers prove little in one group, but chance does not divide a whole table into groups.
            chance = math.prod(min(group.chance, 1) for group in groups)
            if len(groups) > 1 and _n_rows(groups) >= 0.75 * len(rows) and chance < BEYOND_CHANCE / 10:
                return dict.fromkeys((group.row for group in groups), "subtotal")
            sizes = [*(self._sizes(rows, is_positive) if may_be_large else ()), *self._sizes_of_named(rows)]
            groups += [self._group(rows, place, size) for place, size in sizes]
            sure = [*{each.row: each for each in groups if self._is_sure(each.row, each.chance)}.values()]
            # On a menu, twenty nuggets are about the sum of ten, six and four. That is no subtotal.
            if 4 * _n_rows(sure) < len(rows):
                sure = [group for group in sure if group.row in self.words or self._is_exact(group)]
            found += [group.row for group in sure]
        return dict.fromkeys(found, "subtotal")

    def _group(self, rows: Rows, place: int, size: int) -> _Group:
        row, members = int(rows[place]), rows[place - size : place]
        return _Group(row, members, size * self._chance(row, members, self.filled[members].sum(axis=0), size))

    def _groups_from_the_start(self, rows: Rows) -> Iterator[_Group]:
        """One group after another, as long as each ends in a row that is its sum."""
        start, length = 0, _USUAL_GROUP
        while start + 1 < len(rows):
            x = self.filled.take(rows[start : start + length], 0)
            sums = x.cumsum(axis=0)
            is_near = abs(x + x - sums) <= 0.03 * abs(sums) + (1.0 if start else 0.0)
            for size in rows_with(self.fewest_columns, is_near)[:_MOST_TRIES]:
                # A group of one is repeated by its subtotal, and one of small numbers proves nothing.
                is_equal = size > (start == 0) and np.allclose(2 * x[size], sums[size], rtol=1e-9, atol=0)
                if (size > 1 or is_equal) and (start or is_near[size].sum() > (x[size] == 0).sum() + 1):
                    group = self._group(rows, start + size, size)
                    if is_equal or group.chance < _AS_ONE_OF_MANY * size:
                        yield group
                        start, length = start + size + 1, _USUAL_GROUP
                        break
            else:
                if length == _LARGEST_GROUP or start + length >= len(rows):
                    return
                length = _LARGEST_GROUP

    def _sizes(self, rows: Rows, is_positive: NDArray[np.bool_]) -> Iterator[tuple[int, int]]:
        """Places among ``rows``, each with how many rows before it add up to it in several columns."""
        x = self.filled.take(rows, 0).compress(is_positive, 1)
        if not (large := rows_with(self.fewest_columns, x[2:] > 0.9 * (x[1:-1] + x[:-2]))):
            return
        places = np.array(large) + 2
        before = np.vstack([np.zeros(x.shape[1]), x.cumsum(axis=0)])
        targets = before[places] - x[places]
        after = np.column_stack(list(map(np.searchsorted, before.T, targets.T))).clip(1)
        columns = np.arange(x.shape[1])
        starts = after - (before[after, columns] - targets > targets - before[after - 1, columns])
        # The start on which the most columns agree is found among the middle ones of the sorted starts.
        tried = np.sort(starts, axis=1)[:, sorted({len(columns) * k // 4 for k in (1, 2, 3)})]
        sizes = places[:, None] - tried
        allowed = (
            self.steps[is_positive] * (0.5 + rounding_of_sum(sizes))[..., None] + 0.005 * x[places, None]
        )
        agree = (abs(before[tried] - targets[:, None]) <= allowed) & (x[places, None] > 2 * allowed)
        votes = agree.sum(axis=2) * (sizes > 1)
        for k in np.flatnonzero(votes.max(axis=1) >= self.fewest_columns).tolist():
            yield int(places[k]), int(sizes[k, votes[k].argmax()])

    def _sizes_of_named(self, rows: Rows) -> Iterator[tuple[int, int]]:
        """The same for the rows that are called a total, whose columns may have either sign."""
        named = [row for row, word in self.words.items() if word.kind == "total"]
        for place in np.flatnonzero(np.isin(rows[1:], named)) + 1 if named else ():
            cells = self.filled[rows[place]]
            sums = self.filled[rows[max(place - _LARGEST_GROUP, 0) : place][::-1]].cumsum(axis=0)
            misfit = np.fmin(abs(sums - cells) / abs(cells), 0.1).sum(axis=1)
            yield int(place), int(misfit.argmin()) + 1

    def _is_exact(self, group: _Group) -> bool:
        is_equal = np.isclose(self.filled[group.members].sum(axis=0), self.filled[group.row], 1e-6, 0)
        return len(group.members) > 2 and bool(is_equal.mean() >= 0.6)

    def _is_sure(self, row: int, chance: float) -> bool:
        if (word := self.words.get(row)) and word.kind == "total":
            return chance * (1 if word.is_sure else self.times_used[word.text] ** 2) < WITH_A_WORD
        # Any row that is about as large had the same opportunity.
        sizes = abs(self.filled[self.rows]) >= abs(self.filled[row]) / 2 if chance < BEYOND_CHANCE else None
        return sizes is not None and chance * (sizes.mean(axis=1) > 0.5).sum() < BEYOND_CHANCE

    def _chance(self, row: int, members: Rows, sums: Floats, n_terms: Floats | int) -> float:
        """That an ordinary row would be so near to the ``sums`` of ``members``; 1 if it is not near."""
        cells, terms, is_named = self.filled[row], self.filled[members], row in self.words
        error, size = abs(cells - sums), abs(cells)
        allowed = self.steps * (0.5 + rounding_of_sum(n_terms)) + SINGLE_PRECISION * size
        agree = (error <= np.maximum(allowed, 0.005 * size)) & (size > 0)
        is_rate = (terms.min(axis=0) <= cells) & (cells <= terms.max(axis=0))
        is_explained = (agree | is_rate | (size == 0)).mean() >= (0.5 if is_named else 0.75)
        if agree.sum() < min(self.fewest_columns, len(cells)) or not is_explained:
            return 1.0
        # One row may be as large as a sum of others, but its columns then scatter around their sums.
        scatter = np.full(len(cells), self.scatter)
        scatter[agree.argmax()] = 1
        room = scatter * size
        room = np.where(self.low < 0, np.maximum(room, terms.std(axis=0)), room)  # Such a sum may be near 0.
        if not is_named:  # A row that nearly repeats one large neighbour proves nothing.
            room = np.where(self.low < 0, room, np.minimum(room, abs(size - terms.max(axis=0))))
        first = self.x[:_ROWS_FOR_SPREAD]
        how_common = ((first == cells).sum(axis=0) - 2) / len(first)
        chances = np.fmin(np.maximum((self.steps + 2 * error) / room, how_common), 1)[agree]
        distinct = np.unique(cells[agree], return_index=True)[1]
        return float(chances[distinct].prod() * math.comb(int((size > 0).sum()), int(agree.sum())))

    @cached_property
    def times_used(self) -> Counter[str]:
        """A word that many rows have is more likely a category, such as ALL among the kinds of leukaemia."""
        return Counter(word.text for word in self.words.values())

    @cached_property
    def steps(self) -> Floats:
        return column_steps(self.x[:100])

    @cached_property
    def scatter(self) -> float:
        """By what share the cells differ from a table whose rows are all multiples of one another."""
        sizes = abs(self.filled[:_ROWS_FOR_SPREAD])
        sizes = sizes[:, sizes.any(axis=0)] / sizes.sum(axis=0)[sizes.any(axis=0)]
        shares = (sizes / sizes.mean(axis=1, keepdims=True))[sizes.any(axis=1)]
        return min(4 * float(np.median(abs(shares - 1))), 0.5)


def _n_rows(groups: list[_Group]) -> int:
    return sum(len(group.members) + 1 for group in groups)
