"""What a fit does about the gaps that it has met: drop their rows or columns, or estimate across them."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from eigenlens._engine.filling import Imputer
from eigenlens._engine.moments import Moments, gather
from eigenlens._engine.problem import Problem
from eigenlens._fit import gaps
from eigenlens._fit.estimates.estimate import Estimated
from eigenlens._fit.estimates.imputed import from_filled_rows
from eigenlens._fit.estimates.observed import Observed
from eigenlens._fit.estimates.pairwise import from_pairs
from eigenlens._fit.estimates.polychoric import from_answers
from eigenlens._fit.refusals import refuse_triangle
from eigenlens._options import Options
from eigenlens._prepare.choosing import recipe_of
from eigenlens._roles.taken import ColumnRole, Roles
from eigenlens._rows.columns import Finder, compact
from eigenlens._rows.source import Source
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._text.notes import Note
from eigenlens._text.remedies import remedy

MATRIX_SOLVERS = ("auto", "covariance")
"""The solvers that can work on an estimated matrix."""


class EmptyColumnsError(Exception):
    """The fit has to start again from the argument, which is the table without its mostly empty columns."""


def treatment_of(source: Source, moments: Moments, options: Options, roles: Roles | None) -> str:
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
        if options.solver not in MATRIX_SOLVERS:
            message = say("gaps.solver_with_gaps", solver=options.solver, missing=missing)
            raise InputError(message, [gaps.any_solver()])
        return missing
    refuse_triangle(moments)
    values = observed.rows - observed.gaps
    empty = {cells.origins[k]: int(values[k]) for k in np.flatnonzero(2 * values < observed.rows).tolist()}
    if roles and empty and (fewer := _without_empty_columns(roles, empty, options)):
        raise EmptyColumnsError(fewer)
    if needs_whole_rows or options.solver not in MATRIX_SOLVERS:
        as_typed = replace(moments, gaps=observed.gaps, dropped=incomplete)
        because = "recipe" if needs_whole_rows else "solver"
        raise gaps.cannot_fill(as_typed, cells.names, because, options.solver)
    return "impute"


def across_gaps(
    source: Source, problem: Problem, complete: Moments, options: Options, treatment: str
) -> Estimated:
    """The estimate from all rows, with its notes. ``complete`` are the moments of those without a gap."""
    found = _estimated(source, problem, options, treatment)
    own, notes = found.solution.moments, list(found.notes)
    sizes = {"n": own.rows - complete.rows, "total": own.rows}
    instead = gaps.without_estimating(complete, _count_asked(problem, options) or 1)
    if options.missing == "pairwise":
        message = say("gaps.without_scores", **sizes)
        notes.append(Note("rows-without-scores", "warning", message, (), gaps.treating("impute")))
    elif options.missing == "auto":  # nobody asked for the filling, so its note must be seen
        message = say("gaps.too_many_to_drop", then=notes[0].message, **sizes)
        notes[0] = replace(notes[0], level="warning", message=message, remedies=instead)
    estimate = replace(found.estimate, to_merge=instead[:1])
    return replace(found, estimate=estimate, notes=(*gaps.blank_rows_note(own.dropped), *notes))


def _estimated(source: Source, problem: Problem, options: Options, treatment: str) -> Estimated:
    if not options.polychoric:
        if treatment == "pairwise":
            return from_pairs(source, problem)
        rank = _count_asked(problem, options)
        return from_filled_rows(source, problem, rank, whole_matrix=options.solver == "covariance")
    found, counts = from_answers(source, source.names, problem), problem.moments.gaps
    if treatment == "impute":
        columns = tuple(source.names[k] for k in np.flatnonzero(counts))
        note = Note("gaps-filled", "info", say("polychoric.scores_filled", n=int(counts.sum())), columns)
        found = replace(found, notes=(note, *found.notes), imputer=Imputer.of(found.solution.basis))
    return replace(
        found, estimate=replace(found.estimate, across_gaps=True, fills_gaps=treatment == "impute")
    )


def _count_asked(problem: Problem, options: Options) -> int | None:
    """For ``"auto"`` the problem may hold the count of a first look, which nobody asked for."""
    return None if options.n_components == "auto" else problem.wanted.count


def about_drops(source: Source, moments: Moments, solver: str) -> list[Note]:
    """The note on the rows that were dropped for their gaps."""
    recipe, divisors = recipe_of(source), source.selection.beside.numbers
    names = recipe.columns_behind(source.names)
    can_be_used = not recipe.reads_whole_rows and solver in MATRIX_SOLVERS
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


def _without_empty_columns(roles: Roles, values: Mapping[int, int], options: Options) -> Roles | None:
    """The table without the columns in ``values``, but for those that the user named; ``None`` if none goes.

    ``values`` says, by position, how many values each of these mostly empty columns has.
    """
    schema, columns = roles.source.reader.schema, roles.source.selection.columns
    weights, find = options.column_weights, Finder(schema)
    if weights is not None and not hasattr(weights, "keys"):  # a vector names every column, by position
        return None
    named = set(find.many(options.include, "include"))
    for names in options.columns, options.log, options.log1p, None if weights is None else [*weights.keys()]:
        if not isinstance(names, bool):
            named |= {k for k, itself in find.many(names, "columns").items() if itself}
    fitted = (*columns.variables, *columns.categories)
    if not (empty := {k: schema.names[k] for k in fitted if k in values and k not in named}):
        return None
    kept, names = [k for k in columns.variables if k not in empty], tuple(empty.values())
    remedies = gaps.treating("zero")
    categories = tuple(k for k in columns.categories if k not in empty)
    left = len(kept) + len(categories)
    # A long table that lacks most of its pairs may well list only what was present.
    if left < 2 or ("long" in schema.conventions and left < len(empty)):
        can_be_filled = min(values.values()) > 1
        raise InputError(
            say("gaps.mostly_gaps"), remedies + (gaps.treating("impute") if can_be_filled else ())
        )
    if usable := [name for k, name in empty.items() if values[k] > 1]:
        remedies = (remedy(say("gaps.remedy.include", columns=usable), include=usable), *remedies)
    return replace(
        roles,
        source=roles.source.changed(columns=replace(columns, variables=compact(kept), categories=categories)),
        columns={**roles.columns, **dict.fromkeys(empty, ColumnRole("empty", "empty"))},
        notes=(
            *roles.notes,
            Note("empty-column", "warning", say("gaps.empty_columns", columns=names), names, remedies),
        ),
    )
