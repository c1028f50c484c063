"""S from a table with gaps, each entry from the rows that its two columns share."""

from dataclasses import replace
from functools import reduce
from operator import add

import numpy as np

from eigenlens._engine import memory
from eigenlens._engine.parts import Part
from eigenlens._engine.problem import Problem, Wanted
from eigenlens._fit.estimates.estimate import Estimated
from eigenlens._fit.estimates.from_moments import solve_matrix
from eigenlens._fit.estimates.observed import BLOCK_CELLS, GapMoments
from eigenlens._fit.estimates.pair_sums import PairSums, made_definite
from eigenlens._rows.source import Source
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._text.notes import Note


def from_pairs(source: Source, problem: Problem, sought: Wanted) -> Estimated:
    """``problem`` comes from ``observed_problem``."""
    moments, p = problem.moments, problem.shape.p
    memory.require(24.0 * p * p, say("stats.pairwise_matrix", p=p), say("stats.impute_instead"))
    active = problem.centring.active
    centring = problem.centring.select(active).standardised()

    def look(part: Part) -> PairSums:
        blocks = list(part.blocks(max(BLOCK_CELLS // p, p))) or [part]
        return reduce(add, (PairSums.of(Part(centring.apply(b.x[:, active]), b.weights)) for b in blocks))

    sums = source.reduce(look, add)
    if (unshared := np.argwhere(sums.weights <= 1)).size:
        names = [source.names[k] for k in np.flatnonzero(active)[unshared[0]]]
        raise InputError(say("stats.no_shared_rows", first=names[0], second=names[1]))
    # Repairing the standardised matrix makes the repair the same in any units.
    matrix, lowest = made_definite(sums.correlations() if problem.scaling.power == 1 else sums.covariances())
    scatter, size = np.zeros((p, p)), centring.std * np.sqrt(moments.weight - 1)
    scatter[np.ix_(active, active)] = matrix * size * size[:, None]
    np.fill_diagonal(scatter, moments.scatter)
    pairs = sums.weights[np.triu_indices(len(matrix), 1 if len(matrix) > 1 else 0)]
    assert isinstance(moments, GapMoments)
    moments = replace(moments, scatter=scatter, pair_weight=float(1 / np.mean(1 / pairs)))
    notes = (
        [Note("not-positive-definite", "warning", say("stats.indefinite", value=lowest))] if lowest else []
    )
    return Estimated(solve_matrix(replace(problem, moments=moments, wanted=sought)), tuple(notes))
