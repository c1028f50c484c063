"""Analyses that use every row of a table with gaps: ``missing="pairwise"`` and ``missing="impute"``."""

from dataclasses import replace
from functools import reduce
from operator import add

import numpy as np

from eigenlens._engine import memory
from eigenlens._engine.parts import Part
from eigenlens._engine.problem import Problem
from eigenlens._errors import InputError
from eigenlens._estimates.cross_validation import cross_validate
from eigenlens._estimates.imputed import impute
from eigenlens._estimates.observed import BLOCK_CELLS, GapMoments, Observed
from eigenlens._estimates.pair_sums import PairSums, made_definite
from eigenlens._notes import Note
from eigenlens._sources.source import Source
from eigenlens._text import say


def observed_moments(source: Source) -> GapMoments:
    """Each column's mean and variance from its own cells, for a table in which each has two."""
    observed = Observed.of(source)
    if observed.rows < 2:
        raise InputError(say("fit.too_few_rows", n=observed.rows))
    if observed.weight <= 1:
        raise InputError(say("fit.weights_too_small", total=observed.weight))
    if empty := [source.names[k] for k in np.flatnonzero(observed.weights <= 1)]:
        raise InputError(say("stats.too_few_values", columns=empty))
    return observed.moments


def by_pairs(source: Source, problem: Problem) -> tuple[Problem, list[Note]]:
    """The problem with the pairwise matrix in place of the columns' own variances."""
    moments, p = problem.moments, problem.shape.p
    memory.require(24.0 * p * p, say("stats.pairwise_matrix", p=p), say("stats.impute_instead"))
    active = problem.centring.active
    centring = replace(problem.centring.select(active), scaled=True)

    def look(part: Part) -> PairSums:
        blocks = list(part.blocks(max(BLOCK_CELLS // p, p))) or [part]
        return reduce(add, (PairSums.of(Part(centring.apply(b.x[:, active]), b.weights)) for b in blocks))

    sums = source.reduce(look, add)
    if (unshared := np.argwhere(sums.weights <= 1)).size:
        names = [source.names[k] for k in np.flatnonzero(active)[unshared[0]]]
        raise InputError(say("stats.no_shared_rows", first=names[0], second=names[1]))
    # Repairing the standardised matrix makes the repair the same in any units.
    matrix, lowest = made_definite(sums.correlations() if problem.scaled else sums.covariances())
    scatter, size = np.zeros((p, p)), centring.std * np.sqrt(moments.weight - 1)
    scatter[np.ix_(active, active)] = matrix * size * size[:, None]
    np.fill_diagonal(scatter, moments.scatter)
    pairs = sums.weights[np.triu_indices(len(matrix), 1 if len(matrix) > 1 else 0)]
    assert isinstance(moments, GapMoments)
    moments = replace(moments, scatter=scatter, pair_weight=float(1 / np.mean(1 / pairs)))
    notes = (
        [Note("not-positive-definite", "warning", say("stats.indefinite", value=lowest))] if lowest else []
    )
    return replace(problem, moments=moments), notes


def by_imputation(
    source: Source, problem: Problem, *, whole_matrix: bool
) -> tuple[Source, Problem, list[Note]]:
    """A source that fills its gaps, and the problem with the moments that the whole table would have had."""
    moments, p = problem.moments, int(problem.centring.active.sum())
    rank = problem.wanted.count
    key = "stats.filled_by_cv" if rank is None else "stats.filled"
    if rank is None:
        rank = max(cross_validate(source, problem.centring, moments, seed=0)[0] or 1, 1)
    # Some variance must be left over, or nothing tells signal from noise.
    rank = min(rank, p - 1, moments.rows - 2)
    source, problem, settled = impute(source, problem, rank, whole_matrix=whole_matrix)
    columns, cells = tuple(source.names[k] for k in np.flatnonzero(moments.gaps)), int(moments.gaps.sum())
    share = cells / (moments.rows * problem.shape.p)
    notes = [Note("gaps-filled", "info", say(key, n=cells, share=share, rank=rank), columns)]
    if not settled:
        notes.append(Note("not-converged", "warning", say("stats.filling_unsettled", rank=rank)))
    return source, problem, notes
