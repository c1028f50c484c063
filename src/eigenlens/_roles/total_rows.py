"""Rows that sum up others: totals and subtotals, then means, full marks and other statistics."""

import math
from collections.abc import Mapping

import numpy as np

from eigenlens._engine.matrices import Floats
from eigenlens._roles.rounding import SINGLE_PRECISION, last_digit
from eigenlens._roles.sample import Sums, spread
from eigenlens._roles.summed_rows import BEYOND_CHANCE, WITH_A_WORD, Rows, SumSearch, rows_with
from eigenlens._roles.vocabulary import Word

_MOST_COLUMNS, _MOST_LEVELS, _MOST_STATISTICS, _ROWS_AT_AN_END = 24, 6, 300, 6


def judged_columns(columns: list[int]) -> list[int]:
    """Of a wide table, some columns from all over it are enough."""
    return columns[:: math.ceil(len(columns) / _MOST_COLUMNS) or 1]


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


class _Search(SumSearch):
    """Statistics are sought among the rows that the search for sums has left."""

    def means_at_the_ends(self) -> dict[int, str]:
        """A row near an end that has the means of the rows within, to more digits than chance would give."""
        if len(self.rows) < 5:
            return {}
        depth = min(_ROWS_AT_AN_END, len(self.rows) - 4)
        ends = np.array([self.rows[:depth], self.rows[: -depth - 1 : -1]])
        cells, counts = self.filled.take(ends, 0), self.counts - self.is_filled.take(ends, 0).cumsum(1, float)
        error, fewest = abs(cells - (self.totals - cells.cumsum(1)) / counts), max(3, 0.6 * self.x.shape[1])
        is_near = error <= np.minimum(0.05 * (self.high - self.low), 0.51 + SINGLE_PRECISION * abs(cells))
        found = {}
        for end, k in (divmod(row, depth) for row in rows_with(fewest, is_near.reshape(2 * depth, -1))):
            row = cells[end, k]
            rounding = last_digit(row) / 2 + SINGLE_PRECISION * abs(row)
            if (agrees := error[end, k] <= rounding).sum() < fewest:
                continue
            within = self.x[np.setdiff1d(self.rows, ends[end, : k + 1])]
            chances = rounding / spread(within)
            near = np.flatnonzero(agrees & (chances < 0.1)).tolist()
            near = [*{row[j]: j for j in near if not _is_level(row[j], within[:, j])}.values()]
            if len(near) >= fewest and chances[near].prod() < BEYOND_CHANCE / (1 + 10 * k):
                found[int(ends[end, k])] = "mean_of_rows"
                # What stands beyond it is suspect as well, such as a standard deviation in any language.
                beyond = dict.fromkeys(ends[end, :k].tolist(), Word("", "statistic", False))
                self.words = {**beyond, **self.words}
        return found

    def statistics(self) -> dict[int, str]:
        """The rows that are called a summary, and whose numbers are what that says."""
        named = [row for row in sorted(self.words) if row not in self.found and self.is_filled[row].any()]
        if not named or len(ordinary := np.setdiff1d(self.rows, named)) < 2:
            return {}
        everything, found = _statistics(self.x[ordinary]), {}
        if self.n_first < len(self.x):
            counts = self.counts - self.is_filled[named].sum(axis=0)
            everything[0] = (self.totals - self.filled[named].sum(axis=0)) / counts
        runs = np.split(ordinary, np.flatnonzero(np.diff(ordinary) > 1) + 1)
        starts = [run[0] for run in runs]
        for row in named[:_MOST_STATISTICS]:
            word, after = self.words[row], int(np.searchsorted(starts, row))
            is_at_an_end, times_used = after in (0, len(runs)), self.times_used[word.text]
            if word.kind == "limit":  # of detection: most values lie above it
                is_low = (self.x[row] <= everything[0]).sum() >= 0.7 * self.is_filled[row].sum()
                if is_low and is_at_an_end and times_used <= 1:
                    found[row] = "limit"
                continue
            # South Dakota and the newton are written like statistics, but those stand at an end.
            if not (word.is_sure or word.kind in ("total", "mean") or (is_at_an_end and times_used <= 1)):
                continue
            beside = [run for run in runs[max(after - 1, 0) : after + 1] if 1 < len(run) < len(ordinary)]
            tried = [everything, *(_statistics(self.x[run]) for run in beside)]
            chance = min(self._chance_of_statistic(row, each) for each in tried)
            is_rare = times_used <= (max(1, len(ordinary) / 10) if word.is_sure else 1)
            is_likely = is_rare and (word.is_sure or is_at_an_end)
            if is_likely and (word.is_sure or word.kind == "mean"):
                bar = 1.0
            else:
                bar = WITH_A_WORD if word.is_sure or is_likely else 10 * BEYOND_CHANCE
            if chance < bar:
                found[row] = "mean_of_rows" if word.kind in ("total", "mean") else "statistic"
            elif is_likely and (reason := self._roughly(row, word, ordinary)):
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
        # A count or a deviation lies far from the values themselves, where hardly any row does.
        reach = np.fmax(statistics[1], abs(cells - statistics[0]) - 2 * statistics[1])
        return float(np.fmin(unit / reach, 0.9)[agree].prod())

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


def _statistics(x: Floats) -> Floats:
    """What people write under a table, for each column. The mean comes first and the spread second."""
    n, plain, ordered = np.isfinite(x).sum(axis=0), spread(x), np.sort(x, axis=0)
    places = np.linspace(0, 1, 5)[:, None] * (n - 1).clip(0)
    below, above = (np.take_along_axis(ordered, side(places).astype(int), 0) for side in (np.floor, np.ceil))
    quartiles, std = below + (above - below) * (places % 1), plain * np.sqrt(n / (n - 1))
    mean, range_ = np.nansum(x, axis=0) / n, quartiles[-1] - quartiles[0]
    spreads = [plain, std, plain**2, std**2, std / np.sqrt(n), std / mean, 100 * std / mean]
    return np.vstack([mean, *spreads, n, range_, quartiles])


def _is_level(cell: float, column: Floats) -> bool:
    """Whether ``cell`` is one of a few settings, like the centre point of a designed experiment."""
    others = np.unique(column[~np.isnan(column) & (column != cell)])
    return bool(len(others) <= 4 and np.isclose(others.mean(), cell) if len(others) else True)
