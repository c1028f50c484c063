"""``size-factors``: each sample divided by its median ratio to a typical one (Anders and Huber 2010)."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from eigenlens._engine.matrices import Floats, cells_where, dense, is_sparse
from eigenlens._engine.parts import Part
from eigenlens._prepare.learning import FittedRows, require_rows
from eigenlens._prepare.step import Block, Step
from eigenlens._text import say
from eigenlens._text.errors import InputError


@dataclass(frozen=True)
class SizeFactors(Step):
    columns: tuple[int, ...] = ()
    """The variables that are positive in every fitted row."""
    log_means: tuple[float, ...] = ()
    """The fitted rows' mean of ln x in each of them."""

    name, keeps_sparse, learns = "size-factors", True, True

    def learned(self, rows: FittedRows) -> Self:
        logs, failures, weight = rows.total(_sums_of_logarithms)
        require_rows(weight[0], self.name)
        if not len(columns := np.flatnonzero(failures == 0)):
            raise InputError(say("prepare.no_column_without_zero"))
        return type(self)(tuple(columns.tolist()), tuple((logs / weight)[columns].tolist()))

    def apply(self, block: Block) -> None:
        block.reject_cells(lambda cells: cells < 0, "prepare.bad.negative_count")
        ratios = np.log(dense(block.x[:, list(self.columns)])) - self.log_means
        medians = np.median(ratios, axis=1)
        # A new row may have zeros where no fitted row has. As in DESeq2, they do not count.
        for row in np.flatnonzero(np.isinf(ratios).any(axis=1)):
            counted = ratios[row, np.isfinite(ratios[row])]
            medians[row] = np.median(counted) if len(counted) else -np.inf
        block.reject(np.isinf(medians), lambda _: say("prepare.bad.size_factors"))
        block.divide_rows(np.exp(medians))

    def sentence(self, names: Sequence[str]) -> str:
        return say("prepare.did.size-factors", n=len(self.columns))

    def effect(self, names: Sequence[str]) -> Hashable:
        return self.name, frozenset(zip((names[k] for k in self.columns), self.log_means, strict=True))


def _sums_of_logarithms(part: Part) -> Floats:
    """For each column: Σ w ln x, how many cells are not positive, and Σ w.

    A row with no positive cell is passed over, so that it can be refused by name when the step is applied.
    """
    part = part.without_gaps()
    x, weights, p = part.x.astype(float), part.frequencies, part.x.shape[1]
    rows, columns = cells_where(lambda cells: cells > 0, x)
    counted = np.bincount(rows, minlength=len(part)) > 0
    cells = x.data if is_sparse(x) else x
    np.log(cells, out=cells, where=cells > 0)
    failures = counted.sum() - np.bincount(columns, minlength=p)
    return np.vstack([x.T @ (weights * counted), failures, np.full(p, weights[counted].sum())])
