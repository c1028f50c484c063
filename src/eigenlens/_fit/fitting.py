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
from eigenlens._fit.estimates.estimate import Estimated
from eigenlens._fit.estimates.imputed import from_filled_rows
from eigenlens._fit.estimates.kinds import IMPUTED, PAIRWISE, POLYCHORIC
from eigenlens._fit.estimates.observed import Observed, observed_problem
from eigenlens._fit.estimates.one_pass import from_one_pass
from eigenlens._fit.estimates.pairwise import from_pairs
from eigenlens._fit.estimates.polychoric import from_answers
from eigenlens._fit.estimates.weighted import WeightSums
from eigenlens._fit.fit import FIRST_LOOK, Fit, Method, all_are_affordable
from eigenlens._fit.refusals import check_problem, refuse_triangle
from eigenlens._fit.stored import StoredReading
from eigenlens._options import Options, as_list
from eigenlens._prepare.choosing import prepared, recipe_of
from eigenlens._roles.taken import Roles
from eigenlens._rows.fingerprint import Fingerprint
from eigenlens._rows.matching import Naming
from eigenlens._rows.source import Source
from eigenlens._text import say
from eigenlens._text.arguments import fraction, one_of, option_name, whole_number, yes_or_no
from eigenlens._text.errors import InputError
from eigenlens._text.notes import Note
from eigenlens._text.remedies import Remedy, remedy

_MISSING = ("auto", "drop", "pairwise", "impute", "zero", "error")
_FOR_A_MATRIX = ("auto", "covariance")
"""The solvers that can work on an estimated matrix."""


class _EmptyColumnsError(Exception):
    """The fit has to start again from the argument, which is the table without its mostly empty columns."""


def choose_method(options: Options) -> tuple[Wanted, Method]:
    """The options that say how to estimate and solve, checked before any row is read."""
    one_of("missing", options.missing, _MISSING)
    method = Method(
        solver=one_of("solver", options.solver, ("auto", *SOLVERS)),
        robust=yes_or_no("robust", options.robust),
    )
    if options.weight_kind is not None:
        one_of("weight_kind", options.weight_kind, ("frequency", "sampling"))
        method = replace(method, weights="sampling" if options.weight_kind == "sampling" else "frequency")
    if yes_or_no("polychoric", options.polychoric):
        _refuse_beside_polychoric(options)
        method = replace(method, estimate=POLYCHORIC)
    return choose_count(options.n_components, options.variance, method)


def _refuse_beside_polychoric(options: Options) -> None:
    def refusal(others: Sequence[str], *remedies: Remedy) -> InputError:
        return InputError(say("polychoric.not_with", options=others), remedies)

    others = [option_name(name) for name in options.given(("mixed", "robust"))]
    if others or options.scale == "pareto":
        raise refusal(others or ["pareto"])
    steps = options.given(("prepare", "per", "log", "log1p"))
    if steps and as_list(options.prepare)[-1:] != ["none"]:
        raise refusal([*map(option_name, steps)], remedy(say("polychoric.no_steps"), prepare=["none"]))
    if options.solver not in _FOR_A_MATRIX:
        raise refusal([option_name("solver")], gaps.any_solver())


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


def fit_as_taken(
    roles: Roles,
    wanted: Wanted,
    method: Method,
    options: Options,
    majority_of: Callable[[Fit, Source], tuple[Source, Sequence[Note]]] | None = None,
) -> Fit:
    """Prepare the rows and fit them. The notes are all those up to here, and the roles the final ones.

    For a robust fit, ``majority_of`` gives the rows to fit a second time, with a note if it sets any aside.
    """
    typed = roles.source.changed(gaps_are_zero=True) if options.missing == "zero" else roles.source
    preparing = options.changed(scale=True) if method.estimate.latent else options
    source, scaling, notes = prepared(typed, preparing)
    try:
        fit = fitted(source, scaling, wanted, method, options, roles)
    except _EmptyColumnsError as error:
        return fit_as_taken(error.args[0], wanted, method, options, majority_of)
    except InputError as error:
        error.remedies = gaps.feasible(error.remedies, recipe_of(source))
        raise
    if majority_of is not None:
        majority, set_aside = majority_of(fit, source)
        if set_aside:
            if fit.recipe.learns:
                majority, scaling, _ = prepared(majority.as_typed(), options)
            fit, notes = fitted(majority, scaling, wanted, method, options), [*notes, *set_aside]
    reading = StoredReading.of(source.reader.schema, options)
    notes = [*roles.notes, *notes, *fit.notes]
    if not fit.recipe.takes_zeros:
        notes = [replace(note, remedies=gaps.feasible(note.remedies, fit.recipe)) for note in notes]
    return updated(fit, notes=tuple(notes), roles=roles, reading=reading)


def fitted(
    source: Source,
    scaling: Scaling,
    wanted: Wanted,
    method: Method,
    options: Options,
    roles: Roles | None = None,
) -> Fit:
    """With notes on the gaps and the weights. Without ``roles``, no column is left out for its gaps."""
    selection, missing = source.selection, options.missing
    has_weights = selection.weights is not None or selection.columns.weight is not None
    if method.weights and not has_weights:
        raise InputError(say("weights.kind_without_weights"))
    if source.reader.schema.access == "once":
        estimated, shape, method = from_one_pass(source, scaling, wanted, method, missing)
        return Fit(estimated.solution, shape, Naming.of(source), method, recipe_of(source), estimated.notes)

    sums, is_stated = None, method.weights is not None
    if has_weights and method.weights != "frequency":
        sums = source.reduce(WeightSums.of, add)
        method = replace(method, weights=method.weights or sums.kind())
        if method.weights == "sampling":
            source = source.changed(sampling_factor=sums.sampling_factor())
        else:
            sums = None

    first_look = method.counted_by == "recommendation" and not all_are_affordable(source.shape)
    sought = Wanted(FIRST_LOOK) if first_look else wanted
    attempts = plan(source.shape, sought, method.solver)
    moments = first_pass(source, attempts[0])
    if moments.dropped and (treatment := _treatment(source, moments, options, roles)) != "drop":
        source = source.changed(sampling_factor=sums.sampling_factor(across_gaps=True)) if sums else source
        problem = observed_problem(source, scaling, wanted)
        estimated, method = _across_gaps(source, problem, sought, method, treatment)
        estimated = replace(estimated, notes=_about_gaps(estimated, moments, wanted, missing))
        source = source.changed(imputer=estimated.imputer)
    else:
        problem = Problem(source.shape, moments, scaling, wanted)
        check_problem(problem, source.names, source.reader.schema.notes)
        if method.estimate.latent:
            estimated = from_answers(CompleteRows(source), source.names, problem, sought)
        else:
            estimated = Estimated(solve(problem.asking(sought) if first_look else problem, source, attempts))
        if moments.dropped:
            estimated = replace(estimated, notes=(*_about_drops(source, moments, method), *estimated.notes))

    if selection.beside.texts:
        method = replace(method, estimate=replace(method.estimate, unmergeable="merge.mixed"))
    basis, notes = estimated.solution.basis, estimated.notes
    if sums and not is_stated:
        notes = (sums.taken_for_sampling(basis.weight), *notes)
    fingerprint = (
        Fingerprint.of_fit(source, basis)
        if method.estimate.exact
        else Fingerprint.measure(source, basis, counts_gaps=True)
    )
    return Fit(
        *(estimated.solution, source.shape, Naming.of(source), method, recipe_of(source), notes, source),
        fingerprint,
        thresholds=estimated.thresholds,
    )


def _treatment(source: Source, moments: Moments, options: Options, roles: Roles | None) -> str:
    """``"drop"``, ``"pairwise"`` or ``"impute"``, for a table whose complete rows have these moments."""
    missing, needs_whole_rows = options.missing, recipe_of(source).reads_whole_rows
    if missing == "error":
        try:
            source.refuse(np.isnan)
        except InputError as error:
            raise InputError(
                error.args[0], gaps.treating("drop", "zero") if moments.rows > 1 else gaps.treating("zero")
            ) from None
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
        raise gaps.cannot_fill(
            as_typed, cells.names, "recipe" if needs_whole_rows else "solver", options.solver
        )
    return "impute"


def _across_gaps(
    source: Source, problem: Problem, sought: Wanted, method: Method, treatment: str
) -> tuple[Estimated, Method]:
    if method.estimate.latent:
        estimated = from_answers(source, source.names, problem, sought)
        estimate = replace(POLYCHORIC, across_gaps=True, fills_gaps=treatment == "impute")
        if estimate.fills_gaps:
            counts = problem.moments.gaps
            columns = tuple(source.names[k] for k in np.flatnonzero(counts))
            note = Note("gaps-filled", "info", say("polychoric.scores_filled", n=int(counts.sum())), columns)
            imputer = Imputer.of(estimated.solution.basis)
            estimated = replace(estimated, notes=(note, *estimated.notes), imputer=imputer)
    elif treatment == "pairwise":
        estimate, estimated = PAIRWISE, from_pairs(source, problem, sought)
    else:
        whole_matrix = method.solver == "covariance"
        estimate, estimated = IMPUTED, from_filled_rows(source, problem, sought, whole_matrix=whole_matrix)
    return estimated, replace(method, estimate=estimate)


def _about_gaps(estimated: Estimated, complete: Moments, wanted: Wanted, missing: str) -> tuple[Note, ...]:
    """The notes of an estimate across gaps. ``complete`` are the moments of the rows that have none."""
    own, notes = estimated.solution.moments, list(estimated.notes)
    sizes = {"n": own.rows - complete.rows, "total": own.rows}
    if missing == "pairwise":
        message = say("gaps.without_scores", **sizes)
        notes.append(Note("rows-without-scores", "warning", message, (), gaps.treating("impute")))
    elif missing == "auto":  # nobody asked for the filling, so its note must be seen
        choices = ("drop", "zero") if complete.rows > (wanted.count or 1) else ("zero",)
        message = say("gaps.too_many_to_drop", then=notes[0].message, **sizes)
        notes[0] = replace(notes[0], level="warning", message=message, remedies=gaps.treating(*choices))
    return (*gaps.blank_rows_note(own.dropped), *notes)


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
