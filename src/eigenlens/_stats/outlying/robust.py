"""The rows of any source that do not follow the majority: a search of a sample, then one pass over all."""

from dataclasses import dataclass
from operator import add
from typing import NamedTuple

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
from eigenlens._stats.outlying.majority import find_majority, robust_refusal, robust_spread
from eigenlens._stats.outlying.outliers import Monitor
from eigenlens._text import say
from eigenlens._text.notes import Note
from eigenlens._text.progress import task

_FALSE_ALARMS = 0.05
"""How many rows of a clean normal table are set aside on average, by each of the two limits."""
_FEWEST_ROWS = 10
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


class _OutlyingRow(NamedTuple):
    position: int
    """Among the rows that are not excluded."""
    label: str
    is_masked: bool
    """Whether the ordinary limits let it pass, if these were given."""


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
    if not found:
        return source, ()
    positions, labels, _ = zip(*found, strict=True)
    message = say("robust.set_aside", n=len(labels), total=fit.basis.n_rows, labels=labels)
    notes = (Note("rows-set-aside", "info", message, labels),)
    if fit.shape.access == "cluster":  # where the rows of a partition may come in another order next time
        return source.changed(outlying=judge), notes
    supplementary = np.union1d(source.selection.supplementary, source.selection.in_input(np.array(positions)))
    return source.changed(supplementary=supplementary), notes


def masked_rows(fit: Fit) -> Masked | None:
    """The rows that a robust fit of as many components finds and the ordinary limits miss, if several.

    Where no search can be made, it raises ``NotApplicableError``. A robust fit has nothing left to find.
    """
    if fit.method.robust:
        return None
    if fit.shape.entries is not None:
        raise robust_refusal("no_majority")
    if (n := fit.basis.n_rows) < _FEWEST_FOR_MASKING:
        raise robust_refusal("needs_rows", n=n, least=_FEWEST_FOR_MASKING)
    found = _outlying(fit, *_searched(fit, len(fit.basis.values)), Monitor.of(fit, fitted=True))
    masked = tuple(row.label for row in found if row.is_masked)
    return Masked(masked, len(found)) if len(masked) > 1 else None


def _searched(fit: Fit, count: int | None) -> tuple[Source, Judge]:
    """The rows, with any gaps filled, and their judge. Each row counts once, whatever its weight."""
    source, centring, n, p = fit.rows(), fit.basis.centring, fit.basis.n_rows, fit.shape.p
    if categories_of(fit.recipe):
        raise robust_refusal("categories")
    if n < _FEWEST_ROWS:
        raise robust_refusal("needs_rows", n=n, least=_FEWEST_ROWS)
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
    return source, Judge(majority, source.selection.imputer)


def _outlying(fit: Fit, source: Source, judge: Judge, ordinary: Monitor | None) -> list[_OutlyingRow]:
    def look(chunk: Chunk) -> list[_OutlyingRow]:
        rows = np.flatnonzero(judge(chunk.x) & chunk.fitted)
        is_masked = np.zeros(len(rows), bool)
        if ordinary and len(rows):
            is_masked = ordinary.measure(chunk)[2][rows].max(axis=1) <= 1
        return list(map(_OutlyingRow, (chunk.start + rows).tolist(), labels_at(chunk, rows), is_masked))

    found: list[_OutlyingRow] = source.combine(look, add, Request(labels=True, placed=True))
    if 2 * len(found) > fit.basis.n_rows:
        raise robust_refusal("no_majority")
    return found
