"""From a prepared source to a fit, by the estimate that its gaps and the options call for."""

from dataclasses import replace

import numpy as np

from eigenlens._advice.slow_fits import about_speed
from eigenlens._engine.centring import Scaling
from eigenlens._engine.choice import SOLVERS
from eigenlens._engine.problem import Problem, Wanted
from eigenlens._engine.solve import first_pass, plan
from eigenlens._fit.estimates.complete import from_complete_rows
from eigenlens._fit.estimates.imputed import from_filled_rows
from eigenlens._fit.estimates.kinds import IMPUTED, PAIRWISE
from eigenlens._fit.estimates.observed import observed_problem
from eigenlens._fit.estimates.one_pass import from_one_pass
from eigenlens._fit.estimates.pairwise import from_pairs
from eigenlens._fit.estimates.weighted import as_sampling_weights, doubts_about_weights, kind_of_weights
from eigenlens._fit.fit import FIRST_LOOK, Fit, Method, all_are_affordable
from eigenlens._fit.stored import REMEMBERED_OPTIONS, StoredReading
from eigenlens._options import Options
from eigenlens._rows.fingerprint import Fingerprint
from eigenlens._rows.matching import Naming
from eigenlens._rows.source import Source
from eigenlens._text import say
from eigenlens._text.arguments import fraction, one_of, whole_number, yes_or_no
from eigenlens._text.errors import InputError

_MISSING = ("auto", "drop", "pairwise", "impute", "error")


def choose_method(options: Options) -> tuple[Wanted, Method]:
    """The options that say how to estimate and solve, checked before any row is read."""
    one_of("missing", options.missing, _MISSING)
    method = Method(
        solver=one_of("solver", options.solver, ("auto", *SOLVERS)),
        weights=kind_of_weights(options.weights, options.weight_kind),
        robust=yes_or_no("robust", options.robust),
    )
    return choose_count(options.n_components, options.variance, method)


def choose_count(n_components: object, variance: object, method: Method) -> tuple[Wanted, Method]:
    """What to ask of the engine, and ``method`` with the reason for it."""
    if variance is not None:
        if n_components is not None:
            raise InputError(say("fit.count_and_variance"))
        share = fraction("variance", variance, up_to_one=True)
        return Wanted(variance=share), replace(method, counted_by="variance", variance=share)
    if n_components is None or (isinstance(n_components, str) and n_components == "auto"):
        return Wanted(), replace(method, counted_by="rank" if n_components is None else "recommendation")
    if isinstance(n_components, float | np.floating) and 0 < n_components <= 1:
        raise InputError(say("fit.count_is_a_share", value=n_components))
    return Wanted(count=whole_number("n_components", n_components, least=1)), method


def fitted(source: Source, scaling: Scaling, wanted: Wanted, method: Method, options: Options) -> Fit:
    """The fit, with the notes about its gaps and weights."""
    missing = "drop" if options.missing == "auto" else options.missing
    is_read_once = source.reader.schema.access == "once"
    fit = (_fitted_once if is_read_once else _fitted)(source, scaling, wanted, method, missing)
    doubts = doubts_about_weights(source, fit.moments) if method.weights and not options.weight_kind else ()
    schema = source.reader.schema
    given = {**options.given(REMEMBERED_OPTIONS), **schema.options}
    reading = StoredReading(
        {name: given[name] for name in REMEMBERED_OPTIONS if name in given}, schema.conventions
    )
    return replace(fit, notes=(*doubts, *fit.notes), reading=reading)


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
            method, estimate = replace(method, estimated_by=PAIRWISE), from_pairs(source, problem, sought)
        else:
            estimate = from_filled_rows(source, problem, sought, whole_matrix=method.solver == "covariance")
            method, source = replace(method, estimated_by=IMPUTED), source.changed(imputer=estimate.imputer)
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
