"""``pca``: from the caller's data and arguments, through the engine, to an Analysis."""

import warnings
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from eigenlens._analysis import Analysis
from eigenlens._arguments import fraction, one_of, whole_number, yes_or_no
from eigenlens._engine.choice import SOLVERS
from eigenlens._engine.problem import Problem, Wanted
from eigenlens._engine.solve import Solution, first_pass, plan, solve
from eigenlens._errors import AnalysisWarning, InputError
from eigenlens._notes import Note
from eigenlens._progress import showing_progress, task
from eigenlens._screening import fit_notes
from eigenlens._sources.columns import as_list, choose_columns
from eigenlens._sources.fingerprint import Fingerprint
from eigenlens._sources.matching import Naming
from eigenlens._sources.readers import reader_for
from eigenlens._sources.row_labels import choose_rows
from eigenlens._sources.source import Source
from eigenlens._text import say

_MISSING = ("drop", "pairwise", "impute", "error")


def pca(
    data: Any,
    n_components: int | Literal["auto"] | None = None,
    *,
    variance: float | None = None,
    scale: bool = False,
    columns: Any = None,
    exclude: Any = None,
    labels: Any = None,
    supplementary: Any = None,
    exclude_rows: Any = None,
    supplementary_rows: Any = None,
    weights: Any = None,
    missing: str = "drop",
    solver: str = "auto",
    progress: bool | None = None,
) -> Analysis:
    """Principal component analysis: the eigenvalues and eigenvectors of S = X_Cᵀ X_C / (n − 1).

    Parameters
    ----------
    data
        An array, a nested list, a pandas, Polars or Arrow frame, a SciPy sparse matrix, a Dask array or
        frame, a path, a list of paths, or a ``Table`` from ``read_table``. It is never changed.
    n_components
        How many to keep. ``None`` keeps all up to the rank; ``"auto"`` asks ``choose_components``.
    variance
        Instead, keep the fewest components whose cumulative share reaches this, in (0, 1].
    scale
        Divide each column by its standard deviation, so that S is the correlation matrix.
    columns, exclude
        The columns to analyse, or to leave out. ``"first..last"`` is a range.
    labels
        The column that names the rows.
    supplementary
        Columns that the components describe but that stay out of the fit.
    exclude_rows, supplementary_rows
        Labels of rows to leave out altogether, or to score without fitting them.
    weights
        A column or a vector of frequencies: a weight of 3 is that row three times.
    missing
        ``"drop"`` the rows that have a gap, use ``"pairwise"`` complete rows, ``"impute"`` the gaps,
        or raise an ``"error"``.
    solver
        ``"auto"`` starts with the fastest and moves to a more exact one when needed. ``"covariance"``,
        ``"gram"``, ``"qr"`` or ``"krylov"`` forces one.
    progress
        ``None`` shows a bar in a terminal or notebook once the work has taken two seconds.

    Examples
    --------
    >>> result = pca([[2, 1], [-2, -1], [1, 2], [-1, -2]])
    >>> result.loadings.round(3)
          PC1    PC2
    x1  0.949  0.316
    x2  0.949 -0.316
    """
    # Lists of our own, since the caller's may be iterators or be edited later.
    columns, exclude, supplementary, exclude_rows, supplementary_rows = (
        given if given is None or np.isscalar(given) else as_list(given)
        for given in (columns, exclude, supplementary, exclude_rows, supplementary_rows)
    )
    defaults = {"n_components": None, **(pca.__kwdefaults__ or {})}
    arguments = {
        name: value
        for name, value in locals().items()
        if name in defaults
        and not (value is defaults[name] or (isinstance(value, str) and value == defaults[name]))
    }
    wanted = _wanted(n_components, variance)
    scale, missing = yes_or_no("scale", scale), one_of("missing", missing, _MISSING)
    solver = one_of("solver", solver, ("auto", *SOLVERS))

    with showing_progress(progress), task(say("fit.solving")):
        reader = reader_for(data)
        weight_column, weight_vector = (weights, None) if np.isscalar(weights) else (None, weights)
        chosen, notes = choose_columns(
            reader,
            columns=columns,
            exclude=exclude,
            labels=labels,
            supplementary=supplementary,
            weight=weight_column,
        )
        left_out = [as_list(exclude_rows), as_list(supplementary_rows)]
        source = choose_rows(
            reader, chosen, exclude=left_out[0], supplementary=left_out[1], weights=weight_vector
        )
        fit = _fit_as_many_as_stand_out if isinstance(n_components, str) else _fit
        result = fit(source, wanted, scale, missing, solver, arguments)
        solution = result._solution
        notes = [
            *reader.schema.notes,
            *notes,
            *result.notes,
            *fit_notes.suspicious_cells(
                source, solution, [str(label) for each in left_out for label in each]
            ),
            *fit_notes.about_columns(source, solution),
            *fit_notes.about_components(solution, wanted, source.shape.tolerance, forced=solver != "auto"),
        ]
    for note in notes:
        if note.level == "warning":
            warnings.warn(str(note.message), AnalysisWarning, stacklevel=2)
    return replace(result, notes=tuple(notes))


def _wanted(n_components: object, variance: object) -> Wanted:
    if variance is not None:
        if n_components is not None:
            raise InputError(say("fit.count_and_variance"))
        return Wanted(variance=fraction("variance", variance, up_to_one=True))
    if n_components is None or (isinstance(n_components, str) and n_components == "auto"):
        return Wanted()
    if isinstance(n_components, float | np.floating) and 0 < n_components <= 1:
        raise InputError(say("fit.count_is_a_share", value=n_components))
    return Wanted(count=whole_number("n_components", n_components, least=1))


def _fit(
    source: Source,
    wanted: Wanted,
    scale: bool,
    missing: str,
    solver: str,
    arguments: dict[str, Any],
    *,
    first_look: int | None = None,
) -> Analysis:
    """The analysis, with only the notes about its gaps. ``first_look`` limits how many components it has."""
    found = Wanted(first_look) if first_look else wanted
    attempts = plan(source.shape, found, solver)
    moments = first_pass(source, attempts[0])
    if moments.dropped and missing == "error":
        source.refuse(np.isnan)
    if moments.dropped and missing != "drop":
        source, solution, notes = _across_gaps(source, wanted, found, scale, missing, solver)
        witness = Fingerprint.measure(source, solution.basis, counts_gaps=True)
    else:
        fit_notes.check_problem(problem := Problem(source.shape, moments, scale, wanted), source)
        solution = solve(replace(problem, wanted=found) if first_look else problem, source, attempts)
        witness, notes = (
            Fingerprint.of_fit(source, solution.basis),
            list(fit_notes.dropped_rows(moments, source.names)),
        )
    return Analysis(solution.basis, _naming(source), tuple(notes), solution, source, witness, arguments)


def _across_gaps(
    source: Source, wanted: Wanted, found: Wanted, scale: bool, missing: str, solver: str
) -> tuple[Source, Solution, list[Note]]:
    from eigenlens._estimates import pairwise as gaps
    from eigenlens._estimates.from_moments import solve_estimated

    if solver not in ("auto", "covariance"):
        raise InputError(say("stats.solver_with_gaps", solver=solver, missing=missing))
    problem = Problem(source.shape, gaps.observed_moments(source), scale, wanted)
    fit_notes.check_problem(problem, source)
    if missing == "pairwise":
        problem, notes = gaps.by_pairs(source, problem)
    else:
        source, problem, notes = gaps.by_imputation(source, problem, whole_matrix=solver == "covariance")
    return source, solve_estimated(replace(problem, wanted=found), source), notes


def _fit_as_many_as_stand_out(
    source: Source, wanted: Wanted, scale: bool, missing: str, solver: str, arguments: dict[str, Any]
) -> Analysis:
    from eigenlens._stats.axes import all_are_affordable, leading_solution
    from eigenlens._stats.count import FIRST_LOOK, choose_components

    first_look = None if all_are_affordable(source.shape) else FIRST_LOOK
    result = _fit(source, wanted, scale, missing, solver, arguments, first_look=first_look)
    count = max(choose_components(result).recommended, 1)
    return result._solved_as(leading_solution(result, count, solver))


def _naming(source: Source) -> Naming:
    schema = source.reader.schema
    variables = tuple(map(int, source.names)) if schema.numbered else tuple(source.names)
    return Naming(
        variables, source.label_name if schema.named else None, None if schema.named else len(schema.names)
    )
