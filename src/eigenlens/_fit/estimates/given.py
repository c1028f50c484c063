"""A covariance or correlation matrix that is given in place of rows, as textbooks and papers print it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.centring import Scaling
from eigenlens._engine.matrices import EPS, Floats
from eigenlens._engine.moments import Moments
from eigenlens._engine.parts import Shape
from eigenlens._engine.problem import Problem
from eigenlens._fit.estimates.from_moments import solve_matrix
from eigenlens._fit.fit import Fit, Method
from eigenlens._fit.refusals import check_problem
from eigenlens._options import Options
from eigenlens._rows.matching import Naming
from eigenlens._text import say
from eigenlens._text.arguments import whole_number, yes_or_no
from eigenlens._text.errors import InputError
from eigenlens._text.notes import Note

_SINGLE_ROUNDING = 1e-6
"""Two entries that differ by less than this, relatively, are one number in single precision."""
_PRINTED_ROUNDING = 1.05
"""Rounding in print can push a correlation that is implied by covariances a little past 1."""


def fit_of_matrix(cells: Floats, naming: Naming, method: Method, options: Options) -> Fit:
    """``cells`` are the whole matrix or one triangle. ``options`` hold whatever else is known of the rows."""
    scale = yes_or_no("scale", options.scale)
    n_rows = None if options.n_rows is None else whole_number("n_rows", options.n_rows, least=2)
    names, p = [str(name) for name in naming.variables], len(cells)
    matrix = _symmetric(cells, names)
    mean, std = _by_variable(options.mean, "mean", names), _by_variable(options.std, "std", names)
    correlation = _is_correlation(matrix)
    if std is not None:
        if not correlation or (std <= 0).any():
            raise InputError(say("matrix.std_not_positive" if correlation else "matrix.std_of_covariances"))
        matrix = matrix * std * std[:, None]
    if n_rows is None and (method.count or 0) > p:
        raise InputError(say("matrix.too_many_components", k=method.count, p=p))
    n, zero = n_rows or p + 1, np.zeros(p)  # enough rows for any rank; nothing else depends on their number
    with np.errstate(over="ignore"):
        moments = Moments.given(n, float(n), zero if mean is None else mean, zero, matrix * (n - 1))
    problem = Problem(Shape(n, np.full(p, EPS)), moments, Scaling(float(scale or correlation)), method.wanted)
    check_problem(problem, names)
    solution, notes = solve_matrix(problem), _if_indefinite(problem)

    # What was not given is blank, so that no formula can use a stand-in for it unseen.
    centring = replace(problem.centring, mean=np.full(p, np.nan) if mean is None else problem.centring.mean)
    basis = replace(solution.basis, centring=centring, weight=float(n_rows or np.nan))
    lacks = {"n_rows": n_rows is None, "mean": mean is None, "std": correlation and std is None}
    # A note on negative eigenvalues says why there are fewer components, so the rank needs none.
    solution = replace(solution, basis=basis, rank=None if notes else solution.rank)
    return Fit(solution, problem.shape, naming, method, notes=notes, unknown=(*filter(lacks.get, lacks),))


def _if_indefinite(problem: Problem) -> tuple[Note, ...]:
    """Judged on the standardised matrix, so that the verdict is the same in any units."""
    values = np.linalg.eigvalsh(problem.centring.standardised().covariance(problem.moments))
    if values[0] >= -_SINGLE_ROUNDING * values[-1]:
        return ()
    message = say("matrix.indefinite", n=int((values < 0).sum()), value=values[0])
    return (Note("not-positive-definite", "warning", message),)


def _is_correlation(matrix: Floats) -> bool:
    return bool((abs(matrix.diagonal() - 1) <= _SINGLE_ROUNDING).all())


def _symmetric(cells: Floats, names: Sequence[str]) -> Floats:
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
    most = 1 + _SINGLE_ROUNDING if _is_correlation(cells) else _PRINTED_ROUNDING
    refuse("matrix.beyond_one", abs(cells) > most * sizes)
    return cells / 2 + cells.T / 2


def _by_variable(given: Any, argument: str, names: Sequence[str]) -> Floats | None:
    """A mapping, or a Series that has labels, is matched by name; anything else by position."""
    if given is None:
        return None
    if hasattr(given, "items"):
        by_name = {str(name): value for name, value in given.items()}
        lacking = [name for name in names if name not in by_name]
        if lacking and list(by_name) != [str(k) for k in range(len(names))]:
            raise InputError(say("matrix.no_value_for", argument=argument, columns=lacking))
        given = list(by_name.values()) if lacking else [by_name[name] for name in names]
    with suppress(TypeError, ValueError):
        values = np.array(given, dtype=float)
        if values.shape == (len(names),) and np.isfinite(values).all():
            return values
    raise InputError(say("matrix.one_per_variable", argument=argument, p=len(names)))
