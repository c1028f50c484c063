"""Rows that sum up others: totals and subtotals, means, full marks and other statistics.

A row is judged by the chance that an ordinary row would agree so closely. A word in its label lowers the
bar, but never decides alone.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats
from eigenlens._roles.rounding import SINGLE_PRECISION, column_steps, last_digit, rounding_of_sum
from eigenlens._roles.sample import Sums, spread
from eigenlens._roles.vocabulary import Word

_BEYOND_CHANCE, _WITH_A_WORD, _AS_ONE_OF_MANY = 1e-5, 1e-2, 0.05
_MOST_LEVELS, _LARGEST_GROUP, _MOST_STATISTICS = 6, 1000, 300
_ROWS_AT_AN_END, _USUAL_GROUP, _MOST_TRIES = 6, 64, 12
_ROWS_FOR_SPREAD = 2000
Rows = NDArray[np.int64]


class _Group(NamedTuple):
    """A row, and the rows of which it may be the sum."""

    row: int
    members: Rows
    chance: float


def total_rows(x: Floats, words: Mapping[int, Word], n_first: int, sums: Sums | None) -> dict[int, str]:
    """The rows of ``x`` that are summaries, each with the reason.

    Only the first ``n_first`` rows follow one another. ``sums`` are given if ``x`` is not the whole table.
    """
    search = _Search(x, words, n_first, sums)
    # Once the subtotals are gone, the total above them is the sum of its neighbours in turn.
    for _ in range(_MOST_LEVELS):
        if not search.add(search.sums_of_others() or search.sums_of_neighbours()):
            break
    search.add(search.means_at_the_ends())
    search.add(search.statistics())
    return search.found


class _Search:
    def __init__(self, x: Floats, words: Mapping[int, Word], n_first: int, sums: Sums | None) -> None:
        self.x, self.words, self.n_first = x, words, n_first
        self.is_filled = np.isfinite(x)
        self.filled = np.where(self.is_filled, x, 0.0)
        self.totals, self.counts = sums or (self.filled.sum(axis=0), self.is_filled.sum(axis=0))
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

    # Sums.

    def sums_of_others(self) -> dict[int, str]:
        """A row that is the sum of all the others is half of each column's sum."""
        is_half = abs(2 * self.filled - self.totals) < 0.03 * abs(self.totals)
        for row in (is_half.sum(axis=1) >= self.fewest_columns).nonzero()[0].tolist():
            others = self.rows[self.rows != row]
            if row not in self.found and len(others) > 1:
                chance = self._chance(row, others, self.totals - self.filled[row], self.counts - 1)
                towers = (abs(self.filled[row]) > 3 * abs(self.filled[others]).max(axis=0))[
                    is_half[row]
                ].all()
                if self._is_sure(row, chance) or ((towers or self.found) and chance < _WITH_A_WORD / 10):
                    return {row: "sum_of_rows"}
        return {}

    def sums_of_neighbours(self) -> dict[int, str]:
        consecutive, found = self.rows[: np.searchsorted(self.rows, self.n_first)], []
        is_positive = self.low >= 0
        may_be_large = np.count_nonzero(is_positive & (self.high > 1.8 * self.low)) >= self.fewest_columns
        for rows in consecutive, consecutive[::-1]:
            groups = list(self._groups_from_the_start(rows))
            # Small numbers prove little in one group, but chance does not divide a whole table into groups.
            chance = math.prod(min(group.chance, 1) for group in groups)
            if len(groups) > 1 and _n_rows(groups) >= 0.75 * len(rows) and chance < _BEYOND_CHANCE / 10:
                return dict.fromkeys((group.row for group in groups), "subtotal")
            sizes = [*(self._sizes(rows, is_positive) if may_be_large else ()), *self._sizes_of_named(rows)]
            groups += [self._group(rows, place, size) for place, size in sizes]
            sure = list(
                {group.row: group for group in groups if self._is_sure(group.row, group.chance)}.values()
            )
            # On a menu, twenty nuggets are about the sum of ten, six and four. That is no subtotal.
            is_lonely = 4 * _n_rows(sure) < len(rows)
            found += [
                group.row
                for group in sure
                if not is_lonely or group.row in self.words or self._is_exact(group)
            ]
        return dict.fromkeys(found, "subtotal")

    def _group(self, rows: Rows, place: int, size: int) -> _Group:
        row, members = int(rows[place]), rows[place - size : place]
        return _Group(row, members, size * self._chance(row, members, self.filled[members].sum(axis=0), size))

    def _groups_from_the_start(self, rows: Rows) -> Iterator[_Group]:
        """One group after another, as long as each ends in a row that is its sum."""
        start, length = 0, _USUAL_GROUP
        while start + 1 < len(rows):
            x = self.filled[rows[start : start + length]]
            sums = x.cumsum(axis=0)
            n_near = (abs(2 * x - sums) <= 0.03 * abs(sums) + (start > 0)).sum(axis=1)
            for size in (n_near >= self.fewest_columns).nonzero()[0][:_MOST_TRIES].tolist():
                # A group of one is repeated by its subtotal, and one of small numbers proves nothing.
                is_equal = size > (start == 0) and np.allclose(2 * x[size], sums[size], rtol=1e-9, atol=0)
                if (size > 1 or is_equal) and (start or n_near[size] > (x[size] == 0).sum() + 1):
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
        x = self.filled[rows][:, is_positive]
        is_large = (x[2:] > 0.9 * (x[1:-1] + x[:-2])).sum(axis=1) >= self.fewest_columns
        if not len(places := is_large.nonzero()[0] + 2):
            return
        before = np.vstack([np.zeros(x.shape[1]), x.cumsum(axis=0)])
        targets = before[places] - x[places]
        after = np.column_stack(
            [np.searchsorted(*pair) for pair in zip(before.T, targets.T, strict=True)]
        ).clip(1)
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
        is_equal = np.isclose(
            self.filled[group.members].sum(axis=0), self.filled[group.row], rtol=1e-6, atol=0
        )
        return len(group.members) > 2 and bool(is_equal.mean() >= 0.6)

    def _is_sure(self, row: int, chance: float) -> bool:
        if (word := self.words.get(row)) and word.kind == "total":
            return chance * (1 if word.is_sure else self.times_used[word.text] ** 2) < _WITH_A_WORD
        # Any row that is about as large had the same opportunity.
        sizes = abs(self.filled[self.rows]) >= abs(self.filled[row]) / 2 if chance < _BEYOND_CHANCE else None
        return sizes is not None and chance * (sizes.mean(axis=1) > 0.5).sum() < _BEYOND_CHANCE

    def _chance(self, row: int, members: Rows, sums: Floats, n_terms: Floats | int) -> float:
        """That an ordinary row would be so near to the ``sums`` of ``members``; 1 if it is not near."""
        cells, terms, is_named = self.filled[row], self.filled[members], row in self.words
        error, size = abs(cells - sums), abs(cells)
        allowed = self.steps * (0.5 + rounding_of_sum(n_terms)) + SINGLE_PRECISION * size
        agree = (error <= np.maximum(allowed, 0.005 * size)) & (size > 0)
        is_rate = (terms.min(axis=0) <= cells) & (cells <= terms.max(axis=0))
        is_explained = agree | is_rate | (size == 0)
        if agree.sum() < min(self.fewest_columns, len(cells)) or is_explained.mean() < (
            0.5 if is_named else 0.75
        ):
            return 1.0
        # One row may be as large as a sum of others, but its columns then scatter around their sums.
        scatter = np.full(len(cells), self.scatter)
        scatter[agree.argmax()] = 1
        room = scatter * size
        room = np.where(self.low < 0, np.maximum(room, terms.std(axis=0)), room)  # Such a sum may be near 0.
        if not is_named:  # A row that nearly repeats one large neighbour proves nothing.
            room = np.where(self.low < 0, room, np.minimum(room, abs(size - terms.max(axis=0))))
        how_common = ((self.x[:_ROWS_FOR_SPREAD] == cells).sum(axis=0) - 2) / min(
            len(self.x), _ROWS_FOR_SPREAD
        )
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

    # Means and other statistics.

    def means_at_the_ends(self) -> dict[int, str]:
        """A row near an end that has the means of the rows within, to more digits than chance would give."""
        if len(self.rows) < 5:
            return {}
        depth = min(_ROWS_AT_AN_END, len(self.rows) - 4)
        ends = np.array([self.rows[:depth], self.rows[: -depth - 1 : -1]])
        cells, counts = self.filled[ends], self.counts - self.is_filled[ends].cumsum(axis=1)
        error = abs(cells - (self.totals - cells.cumsum(axis=1)) / counts)
        is_near = error <= np.minimum(0.05 * (self.high - self.low), 0.51 + SINGLE_PRECISION * abs(cells))
        found = {}
        for end, k in zip(*(is_near.sum(axis=2) >= max(3, 0.6 * self.x.shape[1])).nonzero(), strict=True):
            rounding = last_digit(cells[end, k]) / 2 + SINGLE_PRECISION * abs(cells[end, k])
            if (error[end, k] <= rounding).sum() < 3:
                continue
            within = self.x[np.setdiff1d(self.rows, ends[end, : k + 1])]
            chances = rounding / spread(within)
            near = np.flatnonzero((error[end, k] <= rounding) & (chances < 0.1)).tolist()
            near = list(
                {cells[end, k, j]: j for j in near if not _is_level(cells[end, k, j], within[:, j])}.values()
            )
            if len(near) >= max(3, 0.6 * len(rounding)) and chances[near].prod() < _BEYOND_CHANCE / (
                1 + 10 * k
            ):
                found[int(ends[end, k])] = "mean_of_rows"
                # What stands beyond it is suspect as well, such as a standard deviation in any language.
                self.words = dict.fromkeys(ends[end, :k].tolist(), Word("", "statistic", False)) | dict(
                    self.words
                )
        return found

    def statistics(self) -> dict[int, str]:
        """The rows that are called a summary, and whose numbers are what that says."""
        named = [row for row in sorted(self.words) if row not in self.found and self.is_filled[row].any()]
        if not named or len(ordinary := np.setdiff1d(self.rows, named)) < 2:
            return {}
        everything, found = _statistics(self.x[ordinary]), {}
        if self.n_first < len(self.x):
            everything[0] = (self.totals - self.filled[named].sum(axis=0)) / (
                self.counts - self.is_filled[named].sum(axis=0)
            )
        runs = np.split(ordinary, np.flatnonzero(np.diff(ordinary) > 1) + 1)
        starts = [run[0] for run in runs]
        for row in named[:_MOST_STATISTICS]:
            word, after = self.words[row], int(np.searchsorted(starts, row))
            is_at_an_end = after in (0, len(runs))
            # South Dakota and the newton are written like statistics, but those stand at an end.
            if not (
                word.is_sure
                or word.kind in ("total", "mean")
                or (is_at_an_end and self.times_used[word.text] <= 1)
            ):
                continue
            beside = [run for run in runs[max(after - 1, 0) : after + 1] if 1 < len(run) < len(ordinary)]
            chance = min(
                self._chance_of_statistic(row, each)
                for each in (everything, *(_statistics(self.x[run]) for run in beside))
            )
            is_rare = self.times_used[word.text] <= (max(1, len(ordinary) / 10) if word.is_sure else 1)
            if is_rare and (word.is_sure or (is_at_an_end and word.kind == "mean")):
                bar = 1.0
            else:
                bar = _WITH_A_WORD if word.is_sure or (is_at_an_end and is_rare) else 10 * _BEYOND_CHANCE
            if chance < bar:
                found[row] = "mean_of_rows" if word.kind in ("total", "mean") else "statistic"
            elif (
                is_rare and (word.is_sure or is_at_an_end) and (reason := self._roughly(row, word, ordinary))
            ):
                found[row] = reason
        return found

    def _chance_of_statistic(self, row: int, statistics: Floats) -> float:
        cells, is_filled = self.x[row], self.is_filled[row]
        unit = last_digit(cells) + SINGLE_PRECISION * abs(cells)
        kinds = statistics[:1] if self.words[row].kind in ("total", "mean") else statistics
        agree = abs(kinds - cells) <= unit / 2 * 1.001
        agree = agree[agree.sum(axis=1).argmax()]
        if agree.sum() < 0.7 * is_filled.sum():
            return 1.0
        return float(np.fmin(unit / statistics[1], 0.9)[agree].prod())

    def _roughly(self, row: int, word: Word, ordinary: Rows) -> str | None:
        """A national mean is weighted, a total may count unlisted rows, and full marks are only a bound."""
        is_filled = self.is_filled[row] & self.is_filled[ordinary].any(axis=0)
        cells, others = self.x[row, is_filled], self.x[ordinary][:, is_filled]
        low, high = np.fmin.reduce(others), np.fmax.reduce(others)
        is_inside = (low <= cells) & (cells <= high)
        if word.kind == "full_marks":
            is_round = word.is_sure or ((cells % 5 == 0).all() and (cells > high).any())
            return "full_marks" if is_round and (cells >= high).mean() >= 0.8 else None
        if word.kind == "statistic" or len(ordinary) < 3:
            return None
        is_above = (cells > high) & (word.is_sure | (cells >= 0.98 * np.nansum(abs(others), axis=0)))
        if word.kind == "total" and is_above.mean() >= 0.5 and (is_above | is_inside).mean() >= 0.9:
            return "named_total"
        scores = np.nan_to_num((np.vstack([cells, others]) - _statistics(others)[0]) / spread(others))
        distance, *distances = np.sqrt((scores**2).mean(axis=1))
        nearer_than = 0.8 * np.median(distances) if word.is_sure else min(max(min(distances) / 2, 0.05), 0.3)
        return "named_mean" if is_inside.mean() >= 0.8 and distance < nearer_than else None


def _n_rows(groups: list[_Group]) -> int:
    return sum(len(group.members) + 1 for group in groups)


def _statistics(x: Floats) -> Floats:
    """What people write under a table, for each column. The mean comes first and the spread second."""
    n, plain, ordered = np.isfinite(x).sum(axis=0), spread(x), np.sort(x, axis=0)
    places = np.linspace(0, 1, 5)[:, None] * (n - 1).clip(0)
    below, above = (np.take_along_axis(ordered, side(places).astype(int), 0) for side in (np.floor, np.ceil))
    quartiles, std = below + (above - below) * (places % 1), plain * np.sqrt(n / (n - 1))
    range_ = quartiles[-1] - quartiles[0]
    return np.vstack(
        [np.nansum(x, axis=0) / n, plain, std, plain**2, std**2, std / np.sqrt(n), n, range_, quartiles]
    )


def _is_level(cell: float, column: Floats) -> bool:
    """Whether ``cell`` is one of a few settings, like the centre point of a designed experiment."""
    others = np.unique(column[~np.isnan(column) & (column != cell)])
    return bool(len(others) <= 4 and np.isclose(others.mean(), cell) if len(others) else True)
