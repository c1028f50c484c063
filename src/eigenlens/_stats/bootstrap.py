"""How sure the eigenvalues and loadings are, from resamples of the rows."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from eigenlens._analysis import Analysis, expect_analysis
from eigenlens._arguments import fraction, whole_number
from eigenlens._engine import memory
from eigenlens._engine.matrices import Floats, spans
from eigenlens._engine.parts import Part
from eigenlens._engine.threads import in_parallel, single_threaded_blas
from eigenlens._errors import InputError
from eigenlens._estimates.observed import GapMoments
from eigenlens._labelled import as_text, cached_table, frame, series
from eigenlens._progress import task
from eigenlens._sources.sampling import as_copies, rows_with_gaps, sample_rows
from eigenlens._stats.axes import leading_solution
from eigenlens._stats.intervals import Tails, eigenvalue_intervals, tail_share
from eigenlens._stats.resamples import PRODUCT_CELLS, CompleteResampler, Draws, GapResampler
from eigenlens._text import restate, say

if TYPE_CHECKING:
    import pandas as pd

_FEWEST_ROWS = 5
_SAMPLE = (2000, 50_000)
_EXACT_AXES = 128
_GAP_VARIABLES = 200
_BATCH_CELLS = 2**21


@dataclass(frozen=True, eq=False, repr=False)
class Bootstrap:
    """Confidence intervals, and whether each axis keeps its direction."""

    _result: Analysis
    _level: float
    _resamples: int
    _values: Floats
    _loadings: tuple[Floats, Floats]
    _steadiness: Floats
    """The share of the resamples in which each axis stays within 45° of the original."""
    _remarks: tuple[str, ...]
    """What was sampled or approximated."""

    @cached_table
    def eigenvalues(self) -> pd.DataFrame:
        """``lower`` and ``upper``, by component."""
        return frame(self._values, self._result._components, ["lower", "upper"])

    @cached_table
    def loadings_lower(self) -> pd.DataFrame:
        """The lower end of each loading's interval."""
        return self._result._by_variable(self._loadings[0])

    @cached_table
    def loadings_upper(self) -> pd.DataFrame:
        """The upper end of each loading's interval."""
        return self._result._by_variable(self._loadings[1])

    @cached_table
    def stable(self) -> pd.Series[bool]:
        """Whether the axis stays within 45° of the original in ``level`` of the resamples."""
        return series(self._steadiness >= self._level, self._result._components, "stable")

    def __repr__(self) -> str:
        names, stable = self._result._components, self._steadiness >= self._level
        columns: dict[str, Any] = {
            say("model.eigenvalue"): self._result._basis.values,
            say("stats.lower"): self._values[:, 0],
            say("stats.upper"): self._values[:, 1],
            say("stats.within_45"): [f"{share:.1%}" for share in self._steadiness],
        }
        table = frame(np.empty((len(names), 0)), names, []).assign(**columns)
        unstable = [name for name, steady in zip(names, stable, strict=True) if not steady]
        return "\n".join(
            [
                say("stats.intervals", level=100 * self._level, n=self._resamples),
                as_text(table),
                say("stats.unstable", names=unstable) if unstable else say("stats.all_stable"),
                *map(restate, self._remarks),
            ]
        )


def bootstrap(result: Analysis, resamples: int = 1000, *, level: float = 0.95, seed: int = 0) -> Bootstrap:
    """Refit on rows drawn with replacement, and see how far the kept components move.

    Each resampled axis is matched to the original of the same number in sign only, so two axes that trade
    places show as unstable. Loadings get percentile intervals. An eigenvalue's interval runs
    from λ / c to λ · c, where ``level`` of the resampled values lie within a factor c of λ.

    The result has ``eigenvalues`` (``lower``, ``upper``), ``loadings_lower``, ``loadings_upper`` and
    ``stable``: whether the axis stays within 45° of the original in ``level`` of the resamples.

    >>> import eigenlens, numpy as np
    >>> table = np.random.default_rng(0).normal(size=(200, 3)) * [3, 1, 1]
    >>> bootstrap(eigenlens.pca(table)).stable.tolist()
    [True, False, False]
    """
    basis = expect_analysis(result, "bootstrap")._basis
    resamples, level = whole_number("resamples", resamples, least=2), fraction("level", level)
    seed, (p, k) = whole_number("seed", seed, least=0), basis.vectors.shape
    if basis.weight < _FEWEST_ROWS:
        raise InputError(say("stats.bootstrap_needs_rows", n=basis.weight, least=_FEWEST_ROWS))
    share = tail_share(level, basis.weight)
    tails = Tails(resamples, share)
    memory.require(tails.floats_needed(p * k), say("stats.intervals_for", p=p, k=k), say("fit.ask_for_fewer"))
    values, cosines = [], []
    with task(say("stats.resampling"), resamples) as advance:
        resampler, part, remarks = _prepare(result, seed)

        def batch(span: slice) -> Draws:
            return resampler(_counts(part, span.stop - span.start, np.random.default_rng([seed, span.start])))

        # Batches that fit the cache, but not so small that a wide table is read for every few resamples.
        fitting = _BATCH_CELLS / resampler.cells_per_resample
        step = int(np.clip(fitting, np.clip(4 * fitting, 1, 32), 125))
        for draws in in_parallel(batch, spans(resamples, step)):
            values.append(draws.values)
            cosines.append(draws.cosines)
            tails.add(draws.loadings)
            advance(len(draws.values))
    lower, upper = tails.bounds()
    intervals = eigenvalue_intervals(basis.values, np.concatenate(values), share)
    if basis.centring.scaled:  # the first j eigenvalues of a correlation matrix sum to p at most
        most = basis.centring.total_variance / np.arange(1, k + 1)
        intervals[:, 1] = np.maximum(np.minimum(intervals[:, 1], most), basis.values)
    return Bootstrap(
        result,
        level,
        resamples,
        intervals,
        (np.minimum(lower, basis.loadings), np.maximum(upper, basis.loadings)),
        (np.concatenate(cosines) > np.sqrt(0.5)).mean(axis=0),
        tuple(remarks),
    )


def _prepare(result: Analysis, seed: int) -> tuple[CompleteResampler | GapResampler, Part, list[str]]:
    basis, shape, remarks = result._basis, result._source.shape, list[str]()
    (p, k), gaps = basis.vectors.shape, isinstance(result._solution.moments, GapMoments)
    resampler: CompleteResampler | GapResampler
    if gaps and (p <= _GAP_VARIABLES or result._source.selection.fill is None):
        limit = int(np.clip(PRODUCT_CELLS // (2 * p * p), *_SAMPLE))
        sample = rows_with_gaps(result._rows(), limit, seed)
        resampler = GapResampler(basis, result._matrix, part := as_copies(sample, limit))
    else:
        rank = min(result.n_rows - 1, int(basis.centring.active.sum()))
        count = rank if rank <= _EXACT_AXES else min(rank, 2 * k + 20)
        axes = leading_solution(result, count).basis
        per_row = p if shape.entries is None else shape.entries / shape.n
        limit = int(np.clip(PRODUCT_CELLS // max(count * (count + 1) // 2, per_row), *_SAMPLE))
        limit = max(limit, 10 * count)
        memory.require(
            3.0 * min(limit, result.n_rows) * per_row,
            say("fit.table_of", n=min(limit, result.n_rows), p=p),
            say("stats.use_fewer_columns"),
        )
        sample = sample_rows(result._rows(), limit, seed)
        with single_threaded_blas():  # idle BLAS threads would spin on the cores that the batches need
            resampler = CompleteResampler(basis, axes, part := as_copies(sample, limit))
        if len(axes.values) == count < rank:
            remarks.append(say("stats.leading_axes", k=count))
        if gaps:
            remarks.append(say("stats.gaps_not_resampled"))
    if len(sample) < result.n_rows:
        remarks.append(say("stats.bootstrap_sample", m=len(sample), n=result.n_rows))
    if basis.weight < max(50, p):
        remarks.append(say("stats.few_rows", n=basis.weight, p=p))
    return resampler, part, remarks


def _counts(part: Part, resamples: int, rng: np.random.Generator) -> Floats:
    """How often each row is drawn in each resample."""
    m = len(part)
    if part.weights is not None:
        total = part.weights.sum()
        draws = int(np.clip(round(total), 2, 2**62))
        return rng.multinomial(draws, part.weights / total, resamples).astype(float)
    counts = np.empty((resamples, m))
    for row, drawn in zip(counts, rng.integers(m, size=(resamples, m)), strict=True):
        row[:] = np.bincount(drawn, minlength=m)
    return counts
