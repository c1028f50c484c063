"""How sure the eigenvalues and loadings are, from resamples of the rows."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine import memory
from eigenlens._engine.matrices import Floats, spans
from eigenlens._engine.parts import Part
from eigenlens._engine.threads import in_parallel, single_threaded_blas
from eigenlens._fit.analysis import Analysis
from eigenlens._fit.fit import Fit
from eigenlens._fit.model import fit_of
from eigenlens._rows.labelled import as_text, cached_table, frame, series
from eigenlens._rows.sampling import as_copies, sample_rows
from eigenlens._rows.source import Source
from eigenlens._stats.resampling.intervals import Tails, eigenvalue_intervals, tail_share
from eigenlens._stats.resampling.resamples import PRODUCT_CELLS, CompleteResampler, Draws, MatrixResampler
from eigenlens._text import restate, say
from eigenlens._text.arguments import fraction, whole_number
from eigenlens._text.errors import InputError
from eigenlens._text.numbers import percent
from eigenlens._text.progress import task

if TYPE_CHECKING:
    import pandas as pd

_FEWEST_ROWS = 5
_SAMPLE = (2000, 50_000)
_EXACT_AXES = 128
_GAP_VARIABLES = 200
_BATCH_CELLS = 2**21

Resampler = CompleteResampler | MatrixResampler


@dataclass(frozen=True, eq=False)
class Stability:
    """Confidence intervals, and whether each axis keeps its direction."""

    level: float
    resamples: int
    values: Floats
    """Components × the lower and the upper end of each eigenvalue's interval."""
    loadings: tuple[Floats, Floats]
    steadiness: Floats
    """The share of the resamples in which each axis stays within 45° of the original."""
    remarks: tuple[str, ...]
    """What was sampled or approximated."""
    subsampled: bool
    """Whether the resamples were drawn from only some of the rows."""

    @property
    def stable(self) -> NDArray[np.bool_]:
        return self.steadiness >= self.level


@dataclass(frozen=True, eq=False, repr=False)
class Bootstrap:
    """What ``bootstrap`` returns."""

    _fit: Fit
    _found: Stability

    @cached_table
    def eigenvalues(self) -> pd.DataFrame:
        """``lower`` and ``upper``, by component."""
        return frame(self._found.values, self._fit.components, ["lower", "upper"])

    @cached_table
    def loadings_lower(self) -> pd.DataFrame:
        """The lower end of each loading's interval."""
        return frame(self._found.loadings[0], self._fit.variables, self._fit.components)

    @cached_table
    def loadings_upper(self) -> pd.DataFrame:
        """The upper end of each loading's interval."""
        return frame(self._found.loadings[1], self._fit.variables, self._fit.components)

    @cached_table
    def stable(self) -> pd.Series[bool]:
        """Whether the axis stays within 45° of the original in ``level`` of the resamples."""
        return series(self._found.stable, self._fit.components, "stable")

    def __repr__(self) -> str:
        found, names = self._found, self._fit.components
        headings = [say(key) for key in ("model.eigenvalue", "stats.lower", "stats.upper")]
        table = frame(np.c_[self._fit.basis.values, found.values], names, headings)
        table[say("stats.within_45")] = list(map(percent, found.steadiness))
        unstable = [names[j] for j in np.flatnonzero(~found.stable)]
        title = say("stats.intervals", level=100 * found.level, n=found.resamples)
        verdict = say("stats.unstable", names=unstable) if unstable else say("stats.all_stable")
        return "\n".join([title, as_text(table), verdict, *map(restate, found.remarks)])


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
    fit = fit_of(result, "bootstrap")
    resamples, level = whole_number("resamples", resamples, least=2), fraction("level", level)
    return Bootstrap(fit, resample(fit, resamples, level, whole_number("seed", seed, least=0)))


def resample(fit: Fit, resamples: int, level: float = 0.95, seed: int = 0) -> Stability:
    source, basis = fit.rows(), fit.basis
    p, k = basis.vectors.shape
    if basis.weight < _FEWEST_ROWS:
        raise InputError(say("stats.bootstrap_needs_rows", n=basis.weight, least=_FEWEST_ROWS))
    share = tail_share(level, basis.weight)
    tails = Tails(resamples, share)
    memory.require(tails.floats_needed(p * k), say("stats.intervals_for", p=p, k=k), say("fit.ask_for_fewer"))
    values, cosines, evenly = [], [], fit.method.weights == "sampling"
    with task(say("stats.resampling"), resamples) as advance:
        resampler, part, sampled, remarks = _prepare(fit, source, seed)

        def batch(span: slice) -> Draws:
            rng = np.random.default_rng([seed, span.start])
            return resampler(_counts(part, span.stop - span.start, rng, evenly=evenly))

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
    # The first j eigenvalues of a correlation matrix sum to its fixed trace at most.
    if basis.centring.scaling.power == 1:
        most = basis.centring.total_variance / np.arange(1, k + 1)
        intervals[:, 1] = np.maximum(np.minimum(intervals[:, 1], most), basis.values)
    if sampled < basis.n_rows:
        remarks.append(say("stats.bootstrap_sample", m=sampled, n=basis.n_rows))
    if fit.recipe.learns:
        remarks.append(say("stats.recipe_not_resampled"))
    if basis.weight < max(50, p):
        remarks.append(say("stats.few_rows", n=basis.weight, p=p))
    return Stability(
        level,
        resamples,
        intervals,
        (np.minimum(lower, basis.loadings), np.maximum(upper, basis.loadings)),
        (np.concatenate(cosines) > np.sqrt(0.5)).mean(axis=0),
        tuple(remarks),
        sampled < basis.n_rows,
    )


def _prepare(fit: Fit, source: Source, seed: int) -> tuple[Resampler, Part, int, list[str]]:
    """The resampler, the rows to draw from, how many of the table's these are, and what is approximated."""
    basis, shape, estimate = fit.basis, fit.shape, fit.estimate
    (p, k), gaps = basis.vectors.shape, estimate.across_gaps

    def sampled(limit: int, *, with_gaps: bool = False) -> tuple[Part, int]:
        sample = sample_rows(source, limit, seed, with_gaps=with_gaps)
        return sample if fit.method.weights == "sampling" else as_copies(sample, limit), len(sample)

    if estimate.latent or (gaps and (p <= _GAP_VARIABLES or not estimate.scores_every_row)):
        part, size = sampled(int(np.clip(PRODUCT_CELLS // (2 * p * p), *_SAMPLE)), with_gaps=gaps)
        return MatrixResampler(basis, fit.matrix(), part, latent=estimate.latent), part, size, []
    rank = min(basis.n_rows - 1, int(basis.centring.active.sum()))
    count = rank if rank <= _EXACT_AXES else min(rank, 2 * k + 20)
    axes = fit.leading(count).basis
    per_row = p if shape.entries is None else shape.entries / shape.n
    limit = max(int(np.clip(PRODUCT_CELLS // max(count * (count + 1) // 2, per_row), *_SAMPLE)), 10 * count)
    n = min(limit, basis.n_rows)
    memory.require(3.0 * n * per_row, say("fit.table_of", n=n, p=p), say("stats.use_fewer_columns"))
    part, size = sampled(limit)
    remarks: list[str] = [say("stats.leading_axes", k=count)] if len(axes.values) == count < rank else []
    remarks += [say("stats.gaps_not_resampled")] if gaps else []
    with single_threaded_blas():  # idle BLAS threads would spin on the cores that the batches need
        return CompleteResampler(basis, axes, part), part, size, remarks


def _counts(part: Part, resamples: int, rng: np.random.Generator, *, evenly: bool = False) -> Floats:
    """Each row's weight in each resample. Rows that are drawn ``evenly`` bring their own weights along."""
    m = len(part)
    if part.weights is not None and not evenly:
        total = part.weights.sum()
        draws = int(np.clip(round(total), 2, 2**62))
        return rng.multinomial(draws, part.weights / total, resamples).astype(float)
    counts = np.empty((resamples, m))
    for row, drawn in zip(counts, rng.integers(m, size=(resamples, m)), strict=True):
        row[:] = np.bincount(drawn, minlength=m)
    return counts if part.weights is None else counts * part.weights
