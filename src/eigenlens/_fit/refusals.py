"""The tables that have no principal components to give."""

from collections.abc import Sequence

from eigenlens._advice.fit_notes import costliest_columns
from eigenlens._engine.problem import Problem
from eigenlens._roles.given_matrix import is_triangle
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._text.notes import Note


class AllConstantError(InputError):
    """No column varies."""


def check_problem(problem: Problem, names: Sequence[str], read_notes: Sequence[Note] = ()) -> None:
    """Refuse a table that has no principal components, or fewer than were asked for."""
    moments = problem.moments
    if moments.rows < 2:
        if is_triangle(moments):
            raise InputError(say("screening.triangle"))
        if moments.dropped:
            raise InputError(
                say("fit.too_many_gaps", n=moments.rows, columns=costliest_columns(moments, names)[1])
            )
        read = next((note.message for note in read_notes), None)
        raise InputError(
            say("fit.too_few_rows_read" if read else "fit.too_few_rows", n=moments.rows, read=read)
        )
    if moments.weight <= 1 + 1e-9:
        raise InputError(say("fit.weights_too_small", total=moments.weight))
    variances, largest = moments.variances, 1e307 / len(names)
    if not 1e-305 <= variances.min() <= variances.max() < largest:
        too_large, mean = ~(variances < largest), abs(moments.shift + moments.offset)
        if (beyond := too_large | (moments.varies & (variances < 1e-305) & (mean < 1e-130))).any():
            key = "fit.spread_too_large" if too_large.any() else "fit.spread_too_small"
            column = names[int((too_large if too_large.any() else beyond).argmax())]
            raise InputError(say(key, column=column))
    if not problem.most:
        raise AllConstantError(say("fit.all_constant"))
    most = min(moments.rows - 1, len(names))
    if (problem.wanted.count or 0) > most:
        raise InputError(
            say("fit.too_many_components", k=problem.wanted.count, most=most, n=moments.rows, p=len(names))
        )
