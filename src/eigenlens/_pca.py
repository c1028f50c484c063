"""``pca``: from the caller's data and arguments, through each stage in turn, to an Analysis."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from eigenlens._analysis import Analysis, finished
from eigenlens._arguments import one_of, yes_or_no
from eigenlens._choices import choose_count, choose_preparation, choose_scaling, given_arguments, scale_power
from eigenlens._engine.centring import Scaling
from eigenlens._engine.choice import SOLVERS
from eigenlens._engine.problem import Problem, Wanted
from eigenlens._engine.solve import first_pass, plan
from eigenlens._errors import InputError
from eigenlens._estimates.complete import from_complete_rows
from eigenlens._estimates.imputed import from_filled_rows
from eigenlens._estimates.observed import observed_problem
from eigenlens._estimates.one_pass import from_one_pass, refuse_second_pass
from eigenlens._estimates.pairwise import from_pairs
from eigenlens._estimates.weighted import as_sampling_weights, doubts_about_weights, kind_of_weights
from eigenlens._fit import FIRST_LOOK, Call, Fit, Method, all_are_affordable
from eigenlens._notes import Note
from eigenlens._progress import showing_progress, task
from eigenlens._screening.fit_notes import about_columns, about_components, suspicious_cells
from eigenlens._screening.slow_fits import about_speed
from eigenlens._sources.columns import as_list, choose_columns, own_copy
from eigenlens._sources.fields import weighted_points
from eigenlens._sources.fingerprint import Fingerprint
from eigenlens._sources.matching import Naming
from eigenlens._sources.metadata import described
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
    scale: bool | Literal["pareto"] = False,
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
    per: Any = None,
    log: Any = None,
    log1p: Any = None,
    column_weights: Any = None,
    names: Any = None,
    metadata: Any = None,
    categorical: Any = None,
    weight_kind: Literal["frequency", "sampling"] | None = None,
    robust: bool = False,
) -> Analysis:
    """Principal component analysis: the eigenvalues and eigenvectors of S = X_Cᵀ X_C / (n − 1).

    Parameters
    ----------
    data
        An array, a nested list, a pandas, Polars or Arrow frame, a SciPy sparse matrix, a Dask array or
        frame, a path, a list of paths, or a ``Table`` from ``read_table``; an h5py or zarr array, an AnnData
        or an xarray ``DataArray``; or an iterator of batches, which gives a result without rows.
        It is never changed.
    n_components
        How many to keep. ``None`` keeps all up to the rank; ``"auto"`` asks ``choose_components``.
    variance
        Instead, keep the fewest components whose cumulative share reaches this, in (0, 1].
    scale
        Divide each column by its standard deviation, so that S is the correlation matrix.
        ``"pareto"`` divides by the root of the standard deviation.
    columns, exclude
        The columns to analyse, or to leave out. ``"first..last"`` is a range, ``*`` and ``?`` are
        wildcards, and a mask of booleans marks columns.
    labels
        The column that names the rows, or one label per row.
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
    per
        A column, such as a population, by which each analysed column is divided. It is not analysed.
    log, log1p
        The columns to replace by ln x, or by ln(1 + x), after ``per``; ``True`` for all of them.
    column_weights
        What each column's variance is multiplied by after scaling: a vector, or a mapping by name.
        For a ``DataArray`` it may be another, which is matched by coordinate.
    names
        A name for each column of an array or a sparse matrix.
    metadata
        A frame or a path with further columns about the rows, joined by their labels. They are never fitted.
    categorical
        Columns of codes, to be described as supplementary categories.
    weight_kind
        ``"frequency"``, or ``"sampling"`` for weights that say how much a row stands for. Their size then
        does not matter, and tests go by Kish's (Σw)² / Σw². ``None`` is frequency, with a warning in doubt.
    robust
        Find the rows that do not follow the majority, and make them supplementary rows.

    Examples
    --------
    >>> result = pca([[2, 1], [-2, -1], [1, 2], [-1, -2]])
    >>> result.loadings.round(3)
          PC1    PC2
    x1  0.949  0.316
    x2  0.949 -0.316
    """
    columns, exclude, supplementary, categorical, exclude_rows, supplementary_rows, log, log1p, names = map(
        own_copy,
        (columns, exclude, supplementary, categorical, exclude_rows, supplementary_rows, log, log1p, names),
    )
    selecting = {"columns": columns, "exclude": exclude, "supplementary": supplementary}
    describing = {"labels": labels, "names": names, "metadata": metadata, "categorical": categorical}
    arguments = given_arguments(
        pca,
        n_components=n_components,
        variance=variance,
        scale=scale,
        **selecting,
        **describing,
        exclude_rows=exclude_rows,
        supplementary_rows=supplementary_rows,
        weights=weights,
        missing=missing,
        solver=solver,
        per=per,
        log=log,
        log1p=log1p,
        column_weights=column_weights,
        weight_kind=weight_kind,
        robust=robust,
    )
    power, missing = scale_power(scale), one_of("missing", missing, _MISSING)
    method = Method(
        "complete",
        solver=one_of("solver", solver, ("auto", *SOLVERS)),
        weights=kind_of_weights(weights, weight_kind),
        robust=yes_or_no("robust", robust),
    )
    wanted, method = choose_count(n_components, variance, method)

    with showing_progress(progress), task(lambda: say("fit.solving")):
        reader = reader_for(data)
        if is_read_once := reader.schema.access == "once":
            refuse_second_pass(arguments)
        reader, label_column = described(reader, **describing, exclude_rows=exclude_rows)
        weight_column, weight_vector = (
            (weights, None) if weights is None or np.isscalar(weights) else (None, weights)
        )
        chosen, notes = choose_columns(
            reader, **selecting, labels=label_column, weight=weight_column, categorical=categorical
        )
        schema, gone, aside = reader.schema, as_list(exclude_rows), as_list(supplementary_rows)
        if hasattr(column_weights, "dims") and schema.numbered and schema.headings is not None:
            chosen, column_weights, unweighted = weighted_points(column_weights, schema, chosen)
            notes += unweighted
        chosen, preparation, denominator = choose_preparation(schema, chosen, per, log, log1p)
        scaling = choose_scaling(power, column_weights, schema, chosen)
        source = choose_rows(reader, chosen, exclude=gone, supplementary=aside, weights=weight_vector)
        if preparation:
            source = source.changed(preparation=preparation, per=denominator)
        fit = (_fitted_once if is_read_once else _fitted)(source, scaling, wanted, method, missing)
        if method.robust:
            from eigenlens._stats.robust import without_outlying_rows

            majority, set_aside = without_outlying_rows(fit, source)
            fit = _fitted(majority, scaling, wanted, method, missing) if set_aside else fit
            notes = [*notes, *set_aside]
        notes = [
            *schema.notes,
            *notes,
            *(doubts_about_weights(source, fit.moments) if method.weights and not weight_kind else ()),
            *fit.notes,
            *suspicious_cells(source, fit.moments, [str(label) for label in (*gone, *aside)], fit.basis),
        ]
        fit = concluded(fit, wanted, notes, Call("pca", arguments, schema.paths, schema.options))
    return finished(fit)


def _fitted(source: Source, scaling: Scaling, wanted: Wanted, method: Method, missing: str) -> Fit:
    """The fit, with only the notes about its gaps."""
    if method.weights == "sampling":
        source = as_sampling_weights(source, with_gaps=missing != "drop")
    first_look = method.counted_by == "recommendation" and not all_are_affordable(source.shape)
    sought = Wanted(FIRST_LOOK) if first_look else wanted
    attempts = plan(source.shape, sought, method.solver)
    moments = first_pass(source, attempts[0])
    if moments.dropped and missing == "error":
        source.refuse(np.isnan)
    if not moments.dropped or missing == "drop":
        estimate = from_complete_rows(
            source, Problem(source.shape, moments, scaling, wanted), sought, attempts
        )
        fingerprint = Fingerprint.of_fit(source, estimate.solution.basis)
    else:
        if method.solver not in ("auto", "covariance"):
            raise InputError(say("stats.solver_with_gaps", solver=method.solver, missing=missing))
        problem = observed_problem(source, scaling, wanted)
        if missing == "pairwise":
            method, estimate = replace(method, estimate="pairwise"), from_pairs(source, problem, sought)
        else:
            estimate = from_filled_rows(source, problem, sought, whole_matrix=method.solver == "covariance")
            method, source = replace(method, estimate="imputed"), source.changed(imputer=estimate.imputer)
        fingerprint = Fingerprint.measure(source, estimate.solution.basis, counts_gaps=True)
    notes = (*estimate.notes, *about_speed(source.shape, sought, method.solver))
    preparation = source.selection.preparation
    return Fit(
        estimate.solution,
        source.shape,
        Naming.of(source),
        method,
        preparation,
        notes,
        source,
        fingerprint,
    )


def _fitted_once(source: Source, scaling: Scaling, wanted: Wanted, method: Method, missing: str) -> Fit:
    """The same for an iterator, whose rows are gone afterwards."""
    estimate, shape = from_one_pass(source, scaling, wanted, method.solver, missing)
    return Fit(
        estimate.solution, shape, Naming.of(source), method, source.selection.preparation, estimate.notes
    )


def concluded(fit: Fit, wanted: Wanted, notes: Iterable[Note], call: Call) -> Fit:
    """The last stage of any fit: the recommended count if that was asked for, and the notes on the answer."""
    if fit.method.counted_by == "recommendation":
        from eigenlens._stats.count import count_components

        fit = fit.leading(max(count_components(fit).recommended, 1))
    advice = "notes.try_auto" if fit.method.solver != "auto" else "notes.try_fewer"
    if fit.source is None and fit.method.estimate == "complete":  # an iterator
        advice = "notes.try_fewer" if fit.solution.solver == "qr" else "sources.try_qr"
    notes = (
        *notes,
        *about_columns(fit.basis.centring, fit.names, fit.shape),
        *about_components(fit.solution, wanted, fit.shape.tolerance, advice),
    )
    return replace(fit, notes=notes, call=call)
