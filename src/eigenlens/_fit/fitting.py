"""From the table as taken to a fit, by the estimate that its gaps and the options call for."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from operator import add

from eigenlens._engine.centring import Scaling
from eigenlens._engine.choice import SOLVERS
from eigenlens._engine.parts import CompleteRows
from eigenlens._engine.problem import Problem, Wanted
from eigenlens._engine.records import updated
from eigenlens._engine.solve import first_pass, plan, solve
from eigenlens._fit import gaps
from eigenlens._fit.estimates.estimate import COMPLETE, Estimated
from eigenlens._fit.estimates.observed import observed_problem
from eigenlens._fit.estimates.one_pass import fit_in_one_pass
from eigenlens._fit.estimates.polychoric import from_answers
from eigenlens._fit.estimates.weighted import WeightSums
from eigenlens._fit.fit import FIRST_LOOK, Fit, Method, all_are_affordable
from eigenlens._fit.gap_treatment import (
    MATRIX_SOLVERS,
    EmptyColumnsError,
    about_drops,
    across_gaps,
    treatment_of,
)
from eigenlens._fit.refusals import check_problem
from eigenlens._fit.stored import StoredReading
from eigenlens._options import STEP_OPTIONS, Options
from eigenlens._prepare.choosing import prepared, recipe_of
from eigenlens._roles.taken import Roles
from eigenlens._rows.fingerprint import Fingerprint
from eigenlens._rows.matching import Naming
from eigenlens._rows.source import Source
from eigenlens._text import say
from eigenlens._text.arguments import one_of, option_name, without, yes_or_no
from eigenlens._text.errors import InputError
from eigenlens._text.notes import Note

_MISSING = ("auto", "drop", "pairwise", "impute", "zero", "error")


def choose_method(options: Options) -> Method:
    """The options that say how to estimate and solve, checked before any row is read."""
    one_of("missing", options.missing, _MISSING)
    solver = one_of("solver", options.solver, ("auto", *SOLVERS))
    robust, kind = yes_or_no("robust", options.robust), options.weight_kind
    if kind is not None:
        one_of("weight_kind", kind, ("frequency", "sampling"))
    if yes_or_no("polychoric", options.polychoric):
        others = [*options.given(("mixed", "robust", *STEP_OPTIONS))]
        others += ["scale"] * (options.scale == "pareto") + ["solver"] * (solver not in MATRIX_SOLVERS)
        if others:
            names = ["pareto" if name == "scale" else option_name(name) for name in others]
            raise InputError(
                say("polychoric.not_with", options=names), [without(*others), without("polychoric")]
            )
    return Method.keeping(options.n_components, options.variance, solver=solver, weights=kind, robust=robust)


def fit_as_taken(
    roles: Roles,
    method: Method,
    options: Options,
    majority_of: Callable[[Fit, Source], tuple[Source, Sequence[Note]]] | None = None,
) -> Fit:
    """Prepare the rows and fit them. The notes are all those up to here, and the roles the final ones.

    For a robust fit, ``majority_of`` gives the rows to fit a second time, with a note if it sets any aside.
    """
    typed = roles.source.changed(gaps_are_zero=True) if options.missing == "zero" else roles.source
    source, scaling, notes = prepared(typed, options.changed(scale=True) if options.polychoric else options)
    try:
        fit = _fitted(source, scaling, method, options, roles)
    except EmptyColumnsError as error:
        return fit_as_taken(error.args[0], method, options, majority_of)
    except InputError as error:
        error.remedies = gaps.feasible(error.remedies, recipe_of(source))
        raise
    if majority_of is not None:
        majority, set_aside = majority_of(fit, source)
        if set_aside:
            if fit.recipe.learns:
                majority, scaling, _ = prepared(majority.as_typed(), options)
            fit, notes = _fitted(majority, scaling, method, options), [*notes, *set_aside]
    reading = StoredReading.of(source.reader.schema, options)
    notes = [*roles.notes, *notes, *fit.notes]
    if notes and not fit.recipe.takes_zeros:
        notes = [replace(note, remedies=gaps.feasible(note.remedies, fit.recipe)) for note in notes]
    return updated(fit, notes=tuple(notes), roles=roles, reading=reading)


def _fitted(
    source: Source, scaling: Scaling, method: Method, options: Options, roles: Roles | None = None
) -> Fit:
    """With notes on the gaps and the weights. Without ``roles``, no column is left out for its gaps."""
    selection, wanted = source.selection, method.wanted
    has_weights = selection.weights is not None or selection.columns.weight is not None
    if method.weights and not has_weights:
        raise InputError(say("weights.kind_without_weights"), [without("weight_kind")])
    if source.reader.schema.access == "once":
        return fit_in_one_pass(source, scaling, method, options.missing)

    sums = source.reduce(WeightSums.of, add) if has_weights and method.weights != "frequency" else None
    if sums:
        method = replace(method, weights=method.weights or sums.kind())
        sums = sums if method.weights == "sampling" else None
    source = source.changed(sampling_factor=sums.sampling_factor()) if sums else source

    first_look = method.counted_by == "recommendation" and not all_are_affordable(source.shape)
    sought = Wanted(FIRST_LOOK) if first_look else wanted
    attempts = plan(source.shape, sought, method.solver)
    moments = first_pass(source, attempts[0])
    if moments.dropped and (treatment := treatment_of(source, moments, options, roles)) != "drop":
        source = source.changed(sampling_factor=sums.sampling_factor(across_gaps=True)) if sums else source
        problem = observed_problem(source, scaling, wanted).asking(sought)
        found = across_gaps(source, problem, moments, options, treatment)
        source = source.changed(imputer=found.imputer)
    else:
        problem = Problem(source.shape, moments, scaling, wanted)
        check_problem(problem, source.names, source.reader.schema.notes)
        problem = problem.asking(sought) if first_look else problem
        if options.polychoric:
            found = from_answers(CompleteRows(source), source.names, problem)
        else:
            found = Estimated(COMPLETE, solve(problem, source, attempts))
        if moments.dropped:
            found = replace(found, notes=(*about_drops(source, moments, method.solver), *found.notes))

    estimate, basis, notes = found.estimate, found.solution.basis, found.notes
    if selection.beside.texts:
        estimate = replace(estimate, unmergeable="merge.mixed", to_merge=())
    if sums and options.weight_kind is None:
        notes = (sums.taken_for_sampling(basis.weight), *notes)
    return Fit(
        found.solution,
        source.shape,
        Naming.of(source),
        updated(method, estimate=estimate),
        recipe=recipe_of(source),
        notes=notes,
        source=source,
        fingerprint=(Fingerprint.of_fit if estimate.exact else Fingerprint.measure)(source, basis),
        thresholds=found.thresholds,
    )
