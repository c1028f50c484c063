"""S from a table with gaps, each entry from the rows that its two columns share."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import compress
from operator import add

import numpy as np

from eigenlens._engine import memory
from eigenlens._engine.matrices import EPS, Floats
from eigenlens._engine.parts import Part
from eigenlens._engine.problem import Problem
from eigenlens._engine.products import diagonal
from eigenlens._engine.solve import Solution
from eigenlens._fit.estimates.estimate import PAIRWISE, Estimated
from eigenlens._fit.estimates.from_moments import solve_matrix
from eigenlens._fit.estimates.observed import BLOCK_CELLS
from eigenlens._fit.estimates.pair_sums import PairSums, made_definite
from eigenlens._fit.gaps import treating
from eigenlens._rows.source import Source
from eigenlens._text import say
from eigenlens._text.arguments import excluding
from eigenlens._text.errors import InputError
from eigenlens._text.notes import Note
from eigenlens._text.remedies import Remedy


def from_pairs(source: Source, problem: Problem) -> Estimated:
    """``problem`` comes from ``observed_problem``."""
    p = problem.shape.p
    if not memory.fits(needed := 24.0 * p * p):
        raise memory.refusal(
            needed, say("gaps.pairwise_matrix", p=p), say("gaps.impute_instead"), treating("impute")
        )
    active = problem.centring.active
    centring = problem.centring.select(active).standardised()

    def look(part: Part) -> PairSums:
        blocks = list(part.blocks(max(BLOCK_CELLS // p, p))) or [part]
        return reduce(add, (PairSums.of(Part(centring.apply(b.x[:, active]), b.weights)) for b in blocks))

    sums = source.reduce(look, add)
    require_shared_rows(sums.weights, list(compress(source.names, active)), *treating("impute"))
    # Repairing the standardised matrix makes the repair the same in any units.
    matrix, lowest = made_definite(sums.correlations() if problem.scaling.power == 1 else sums.covariances())
    notes = []
    if lowest:
        message = say("gaps.indefinite", value=lowest)
        notes.append(Note("not-positive-definite", "warning", message, remedies=treating("impute")))
    return Estimated(PAIRWISE, solve_standardised(problem, matrix, sums.weights), tuple(notes))


def require_shared_rows(shared: Floats, names: Sequence[str], *remedies: Remedy) -> None:
    """``shared`` holds the weight of the rows that each pair of variables has in common."""
    for k, m in np.argwhere(shared <= 1):
        message = say("gaps.no_shared_rows", first=names[k], second=names[m])
        raise InputError(message, [excluding([names[k]]), excluding([names[m]]), *remedies])


def solve_standardised(problem: Problem, matrix: Floats, shared: Floats) -> Solution:
    """``matrix`` was estimated pair by pair for the standardised columns that vary."""
    moments, active, p = problem.moments, problem.centring.active, problem.shape.p
    scatter, size = np.zeros((p, p)), problem.centring.std[active] * np.sqrt(moments.weight - 1)
    scatter[np.ix_(active, active)] = matrix * size * size[:, None]
    np.fill_diagonal(scatter, diagonal(moments.scatter))
    moments = replace(moments, scatter=scatter, rounding=EPS * scatter.diagonal())
    if moments.pair_weight:
        pairs = shared[np.triu_indices(len(matrix), 1 if len(matrix) > 1 else 0)]
        moments = replace(moments, pair_weight=float(1 / np.mean(1 / pairs)))
    return solve_matrix(replace(problem, moments=moments))
