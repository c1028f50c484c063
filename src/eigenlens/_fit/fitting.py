"""From the table as taken to a fit, by the estimate that its gaps and the options call for."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from operator import add

import numpy as np

from eigenlens._engine.centring import Scaling
from eigenlens._engine.choice import SOLVERS
from eigenlens._engine.filling import Imputer
from eigenlens._engine.moments import Moments, gather
from eigenlens._engine.parts import CompleteRows
from eigenlens._engine.problem import Problem, Wanted
from eigenlens._engine.records import updated
from eigenlens._engine.solve import first_pass, plan, solve
from eigenlens._fit import gaps
from eigenlens._fit.estimates.estimate import COMPLETE, Estimated
from eigenlens._fit.estimates.imputed import from_filled_rows
from eigenlens._fit.estimates.observed import Observed, observed_problem
from eigenlens._fit.estimates.one_pass import fit_in_one_pass
from eigenlens._fit.estimates.pairwise import from_pairs
from eigenlens._fit.estimates.polychoric import from_answers
from eigenlens._fit.estimates.weighted import WeightSums
from eigenlens._fit.fit import FIRST_LOOK, Fit, Method, all_are_affordable
from eigenlens._fit.refusals import check_problem, refuse_triangle
from eigenlens._fit.stored import StoredReading
from eigenlens._options import Options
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
_FOR_A_MATRIX = ("auto", "covariance")
"""The solvers that can work on an estimated matrix."""


class _EmptyColumnsError(Exception):
    """The fit has to start again from the argument, which is the table without its mostly empty columns."""


def choose_method(options: Options) -> Method:
    """The options that say how to estimate and solve, checked before any row is read."""
    one_of("missing", options.missing, _MISSING)
    solver = one_of("solver", options.solver, ("auto", *SOLVERS))
    robust, kind = yes_or_no("robust", options.robust), options.weight_kind
    if kind is not None:
        one_of("weight_kind", kind, ("frequency", "sampling"))
    if yes_or_no("polychoric", options.polychoric):
        others = [*options.given(("mixed", "robust", "prepare", "per", "log", "log1p"))]
        others += ["scale"] * (options.scale == "pareto") + ["solver"] * (solver not in _FOR_A_MATRIX)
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
    except _EmptyColumnsError as error:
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
    if moments.dropped and (treatment := _treatment(source, moments, options, roles)) != "drop":
        source = source.changed(sampling_factor=sums.sampling_factor(across_gaps=True)) if sums else source
        problem = observed_problem(source, scaling, wanted).asking(sought)
        found = _about_gaps(
            _across_gaps(source, problem, options, treatment), moments, wanted, options.missing
        )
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
            found = replace(found, notes=(*_about_drops(source, moments, method), *found.notes))

    estimate, basis, notes = found.estimate, found.solution.basis, found.notes
    if selection.beside.texts:
        estimate = replace(estimate, unmergeable="merge.mixed", to_merge=())
    if sums and options.weight_kind is None:
        notes = (sums.taken_for_sampling(basis.weight), *notes)
    fingerprint = (Fingerprint.of_fit if estimate.exact else Fingerprint.measure)(source, basis)
    return Fit(
        *(found.solution, source.shape, Naming.of(source), updated(method, estimate=estimate)),
        *(recipe_of(source), notes, source, fingerprint),
        thresholds=found.thresholds,
    )


def _treatment(source: Source, moments: Moments, options: Options, roles: Roles | None) -> str:
    """``"drop"``, ``"pairwise"`` or ``"impute"``, for a table whose complete rows have these moments."""
    missing, needs_whole_rows = options.missing, recipe_of(source).reads_whole_rows
    if missing == "error":
        try:
            source.refuse(np.isnan)
        except InputError as error:
            raise InputError(error.args[0], gaps.without_estimating(moments)) from None
    if missing in ("drop", "zero", "error") or (
        missing == "auto" and gaps.can_be_spared(moments.dropped, moments.rows)
    ):
        return "drop"
    # Where one gap blanks its whole row, only the cells as typed show which columns are at fault.
    cells = source.as_typed() if needs_whole_rows else source
    observed = Observed.of(cells)
    incomplete = moments.dropped - observed.blank
    if not incomplete or (missing == "auto" and gaps.can_be_spared(incomplete, moments.rows)):
        return "drop"
    if missing != "auto":
        if needs_whole_rows:
            raise InputError(say("gaps.needs_whole_rows", missing=missing), gaps.treating("drop", "zero"))
        if options.solver not in _FOR_A_MATRIX:
            message = say("gaps.solver_with_gaps", solver=options.solver, missing=missing)
            raise InputError(message, [gaps.any_solver()])
        return missing
    refuse_triangle(moments)
    values = observed.rows - observed.gaps
    empty = {cells.origins[k]: int(values[k]) for k in np.flatnonzero(2 * values < observed.rows).tolist()}
    if roles and empty and (fewer := gaps.without_empty_columns(roles, empty, options)):
        raise _EmptyColumnsError(fewer)
    if needs_whole_rows or options.solver not in _FOR_A_MATRIX:
        as_typed = replace(moments, gaps=observed.gaps, dropped=incomplete)
        because = "recipe" if needs_whole_rows else "solver"
        raise gaps.cannot_fill(as_typed, cells.names, because, options.solver)
    return "impute"


def _across_gaps(source: Source, problem: Problem, options: Options, treatment: str) -> Estimated:
    if not options.polychoric:
        if treatment == "pairwise":
            return from_pairs(source, problem)
        rank = None if options.n_components == "auto" else problem.wanted.count
        return from_filled_rows(source, problem, rank, whole_matrix=options.solver == "covariance")
    found, counts = from_answers(source, source.names, problem), problem.moments.gaps
    if treatment == "impute":
        columns = tuple(source.names[k] for k in np.flatnonzero(counts))
        note = Note("gaps-filled", "info", say("polychoric.scores_filled", n=int(counts.sum())), columns)
        found = replace(found, notes=(note, *found.notes), imputer=Imputer.of(found.solution.basis))
    return replace(
        found, estimate=replace(found.estimate, across_gaps=True, fills_gaps=treatment == "impute")
    )


def _about_gaps(found: Estimated, complete: Moments, wanted: Wanted, missing: str) -> Estimated:
    """An estimate across gaps with all its notes. ``complete`` are the moments of the rows that have none."""
    own, notes = found.solution.moments, list(found.notes)
    sizes = {"n": own.rows - complete.rows, "total": own.rows}
    instead = gaps.without_estimating(complete, wanted.count or 1)
    if missing == "pairwise":
        message = say("gaps.without_scores", **sizes)
        notes.append(Note("rows-without-scores", "warning", message, (), gaps.treating("impute")))
    elif missing == "auto":  # nobody asked for the filling, so its note must be seen
        message = say("gaps.too_many_to_drop", then=notes[0].message, **sizes)
        notes[0] = replace(notes[0], level="warning", message=message, remedies=instead)
    estimate = replace(found.estimate, to_merge=instead[:1])
    return replace(found, estimate=estimate, notes=(*gaps.blank_rows_note(own.dropped), *notes))


def _about_drops(source: Source, moments: Moments, method: Method) -> list[Note]:
    recipe, divisors = recipe_of(source), source.selection.beside.numbers
    names = recipe.columns_behind(source.names)
    can_be_used = not recipe.reads_whole_rows and method.solver in _FOR_A_MATRIX
    if recipe.reads_whole_rows or divisors:
        # Such a step blanks whole rows, so the gaps are counted in the cells as typed.
        columns = source.selection.columns
        cells = source.as_typed().changed(columns=replace(columns, variables=[*columns.variables, *divisors]))
        if (typed := gather(cells, full=False)).dropped:
            moments, names = replace(moments, gaps=typed.gaps), cells.names
            can_be_used &= not typed.gaps[len(columns.variables) :].any()
    if moments.gaps.min() == moments.dropped and len(names) > 1:
        return list(gaps.blank_rows_note(moments.dropped))
    if can_be_used:
        return list(gaps.dropped_rows(moments, names, "gaps.rows_dropped", "impute", "pairwise"))
    return list(gaps.dropped_rows(moments, names, "gaps.rows_dropped_for_good"))
