"""A covariance or correlation matrix that is given in place of rows, as textbooks and papers print it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.centring import Scaling
from eigenlens._engine.matrices import EPS, Floats
from eigenlens._engine.moments import Moments
from eigenlens._engine.parts import Shape
from eigenlens._engine.problem import Problem, Wanted
from eigenlens._fit.estimates.estimate import GIVEN, Estimated
from eigenlens._fit.estimates.from_moments import solve_matrix
from eigenlens._fit.refusals import check_problem
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._text.notes import Note

_SINGLE_ROUNDING = 1e-6
"""Two entries that differ by less than this, relatively, are one number in single precision."""
_PRINTED_ROUNDING = 1.05
"""Rounding in print can push a correlation that is implied by covariances a little past 1."""


def is_correlation(matrix: Floats) -> bool:
    return bool((abs(matrix.diagonal() - 1) <= _SINGLE_ROUNDING).all())


def symmetric(cells: Floats, names: Sequence[str]) -> Floats:
    """The whole matrix from all its cells or one triangle, if it can be one of covariances."""

    def refuse(key: str, wrong: NDArray[np.bool_]) -> None:
        for i, j in np.argwhere(wrong)[:1]:
            raise InputError(say(key, row=names[i], column=names[j], value=cells[i, j], mirror=cells[j, i]))

    refuse("matrix.infinite", np.isinf(cells))
    cells = np.where(np.isnan(cells), cells.T, cells)
    refuse("matrix.blank", np.isnan(cells))
    refuse("matrix.negative_variance", np.diag(cells.diagonal() < 0))
    sizes = np.outer(*[np.sqrt(cells.diagonal())] * 2)
    refuse("matrix.not_symmetric", abs(cells - cells.T) > _SINGLE_ROUNDING * sizes)
    most = 1 + _SINGLE_ROUNDING if is_correlation(cells) else _PRINTED_ROUNDING
    refuse("matrix.beyond_one", abs(cells) > most * sizes)
    return cells / 2 + cells.T / 2


def from_given(
    matrix: Floats, mean: Floats, n_rows: int | None, scaling: Scaling, wanted: Wanted, names: Sequence[str]
) -> Estimated:
    """``matrix`` holds the covariances in the variables' own units."""
    p = len(matrix)
    n = n_rows or p + 1  # enough rows for any rank; nothing else of the solution depends on it
    with np.errstate(over="ignore"):
        moments = Moments.given(n, float(n), mean, np.zeros(p), matrix * (n - 1))
    problem = Problem(Shape(n, np.full(p, EPS)), moments, scaling, wanted)
    if n_rows is None and (wanted.count or 0) > p:
        raise InputError(say("matrix.too_many_components", k=wanted.count, p=p))
    check_problem(problem, names)
    solution = solve_matrix(problem)
    # On the standardised matrix, so that the verdict is the same in any units.
    values = np.linalg.eigvalsh(problem.centring.standardised().covariance(moments))
    if values[0] >= -_SINGLE_ROUNDING * values[-1]:
        return Estimated(GIVEN, solution)
    message = say("matrix.indefinite", n=int((values < 0).sum()), value=values[0])
    # The note says why there are fewer components, so the rank needs no note of its own.
    return Estimated(
        GIVEN, replace(solution, rank=None), (Note("not-positive-definite", "warning", message),)
    )
