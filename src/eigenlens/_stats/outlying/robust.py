"""The rows of any source that do not follow the majority: a search of a sample, then one pass over all."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine import memory
from eigenlens._engine.filling import Imputer
from eigenlens._engine.matrices import Matrix, dense
from eigenlens._engine.threads import single_threaded_blas
from eigenlens._fit.fit import Fit
from eigenlens._prepare.steps.categories import categories_of
from eigenlens._rows.chunks import Chunk, Request, labels_at
from eigenlens._rows.sampling import sample_rows
from eigenlens._rows.source import Source
from eigenlens._stats.outlying.majority import FEWEST_ROWS, find_majority, robust_spread
from eigenlens._stats.outlying.outliers import Monitor
from eigenlens._text import say
from eigenlens._text.errors import NotApplicableError
from eigenlens._text.notes import Note
from eigenlens._text.progress import task

_FALSE_ALARMS = 0.05
"""How many rows of a clean normal table are set aside on average, by each of the two limits."""
_FEWEST_FOR_MASKING = 30
"""With fewer rows, up to one clean table in six has two that seem to be hidden outliers."""
_NARROW = 250
_SAMPLE_ROWS, _WIDE_SAMPLE_ROWS = 2000, (100, 400)
_SAMPLE_CELLS = 2**23


@dataclass(frozen=True)
class Judge:
    """Tells which rows are past the majority's limits. It can be sent to a Dask worker."""

    monitor: Monitor
    imputer: Imputer | None

    def __call__(self, x: Matrix) -> NDArray[np.bool_]:
        t2, q = self.monitor.distances(self.imputer.fill(x) if self.imputer else x)
        return np.asarray((t2 > self.monitor.limits.t2) | (q > self.monitor.limits.q))


@dataclass(frozen=True)
class Outlying:
    positions: NDArray[np.int64]
    """Among the rows that are not excluded."""
    labels: tuple[str, ...]
    unflagged: tuple[str, ...]
    """The labels of those that the ordinary limits let pass, if these were given."""

    def __add__(self, other: Self) -> Self:
        positions = np.concatenate([self.positions, other.positions])
        return type(self)(positions, self.labels + other.labels, self.unflagged + other.unflagged)


@dataclass(frozen=True)
class Masked:
    """Outliers that have pulled the ordinary fit so far towards themselves that its limits miss them."""

    labels: tuple[str, ...]
    set_aside: int
    """How many rows a robust fit leaves out, these included."""

    @property
    def count(self) -> int:
        return len(self.labels)


def without_outlying_rows(fit: Fit, source: Source) -> tuple[Source, tuple[Note, ...]]:
    """``source``, of which ``fit`` is the ordinary fit, with its outlying rows made supplementary."""
    count = len(fit.basis.values) if fit.method.counted_by == "count" else None
    rows, judge = _searched(fit, count)
    found = _outlying(fit, rows, judge, None)
    if not found.labels:
        return source, ()
    message = say("robust.set_aside", n=len(found.labels), total=fit.basis.n_rows, labels=found.labels)
    notes = (Note("rows-set-aside", "info", message, found.labels),)
    if fit.shape.access == "cluster":  # where the rows of a partition may come in another order next time
        return source.changed(outlying=judge), notes
    excluded = source.selection.excluded
    skipped = np.searchsorted(excluded - np.arange(len(excluded)), found.positions, "right")
    supplementary = np.union1d(source.selection.supplementary, found.positions + skipped)
    return source.changed(supplementary=supplementary), notes


def masked_rows(fit: Fit, level: float = 0.99) -> Masked | None:
    """The rows that a robust fit of as many components finds and the limits at ``level`` miss, if several.

    Where no search can be made, it raises ``NotApplicableError``. A robust fit has nothing left to find.
    """
    if fit.method.robust:
        return None
    if fit.shape.entries is not None:
        raise NotApplicableError(say("robust.no_majority"))
    if (n := fit.basis.n_rows) < _FEWEST_FOR_MASKING:
        raise NotApplicableError(say("robust.needs_rows", n=n, least=_FEWEST_FOR_MASKING))
    found = _outlying(fit, *_searched(fit, len(fit.basis.values)), Monitor.of(fit, level, fitted=True))
    several = len(found.unflagged) > 1
    return Masked(found.unflagged, len(found.labels)) if several else None


def _searched(fit: Fit, count: int | None) -> tuple[Source, Judge]:
    """The rows, with any gaps filled, and their judge. Each row counts once, whatever its weight."""
    source, centring, n, p = fit.rows(), fit.basis.centring, fit.basis.n_rows, fit.shape.p
    if categories_of(fit.recipe):
        raise NotApplicableError(say("robust.categories"))
    if n < FEWEST_ROWS:
        raise NotApplicableError(say("robust.needs_rows", n=n, least=FEWEST_ROWS))
    if not fit.estimate.scores_every_row:
        source = source.changed(imputer=Imputer.of(fit.basis))
    limit = _SAMPLE_ROWS if p <= _NARROW else int(np.clip(_SAMPLE_CELLS // p, *_WIDE_SAMPLE_ROWS))
    size = min(limit, n)
    memory.require(8.0 * size * p, say("fit.table_of", n=size, p=p), say("stats.use_fewer_columns"))
    with task(say("robust.searching")):
        x = dense(sample_rows(source, limit).x).astype(float)
        divisors = np.where(centring.active, centring.scaling.divisors(robust_spread(x)), 0)
        with single_threaded_blas():
            majority = find_majority(x, divisors, count, 1 - _FALSE_ALARMS / n)
    return source, Judge(Monitor(majority.basis, majority.limits, majority.limits), source.selection.imputer)


def _outlying(fit: Fit, source: Source, judge: Judge, ordinary: Monitor | None) -> Outlying:
    def look(chunk: Chunk) -> Outlying:
        rows = np.flatnonzero(judge(chunk.x) & chunk.fitted)
        labels = labels_at(chunk, rows)
        unflagged = (
            labels[ordinary.measure(chunk)[2][rows].max(axis=1) <= 1] if ordinary and len(rows) else ()
        )
        return Outlying(chunk.start + rows, tuple(labels), tuple(unflagged))

    found = source.combine(look, Outlying.__add__, Request(labels=True, placed=True))
    if 2 * len(found.labels) > fit.basis.n_rows:
        raise NotApplicableError(say("robust.no_majority"))
    return found
