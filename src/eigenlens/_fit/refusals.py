"""The tables that have no principal components to give."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from eigenlens._engine.moments import Moments
from eigenlens._engine.problem import Problem
from eigenlens._fit.gaps import costliest_columns, treating
from eigenlens._text import say
from eigenlens._text.arguments import excluding
from eigenlens._text.errors import InputError
from eigenlens._text.notes import Note
from eigenlens._text.remedies import remedy


class AllConstantError(InputError):
    """No column varies."""


def check_problem(problem: Problem, names: Sequence[str], read_notes: Sequence[Note] = ()) -> None:
    """Refuse a table that has no principal components, or fewer than were asked for."""
    moments = problem.moments
    if moments.rows < 2:
        refuse_triangle(moments)
        if moments.dropped:
            message = say("fit.too_many_gaps", n=moments.rows, columns=costliest_columns(moments, names)[1])
            empty = list(compress(names, moments.gaps > moments.rows + moments.dropped - 2))
            fixes = [excluding(empty)] if 0 < len(empty) < len(names) else []
            raise InputError(message, fixes if empty else treating("impute"))
        if read_notes:
            raise InputError(say("fit.too_few_rows_read", n=moments.rows, read=read_notes[0].message))
        raise InputError(say("fit.too_few_rows", n=moments.rows))
    if moments.weight <= 1 + 1e-9:
        raise too_little_weight(moments.weight)
    variances, largest = moments.variances, 1e307 / len(names)
    if not 1e-305 <= variances[variances.argmin()] <= variances[variances.argmax()] < largest:
        too_large, mean = ~(variances < largest), abs(moments.shift + moments.offset)
        if (beyond := too_large | (moments.varies & (variances < 1e-305) & (mean < 1e-130))).any():
            key = "fit.spread_too_large" if too_large.any() else "fit.spread_too_small"
            column = names[int((too_large if too_large.any() else beyond).argmax())]
            raise InputError(say(key, column=column))
    if not problem.most:
        raise AllConstantError(say("fit.all_constant"))
    most = min(moments.rows - 1, len(names))
    if (count := problem.wanted.count or 0) > most:
        message = say("fit.too_many_components", k=count, most=most, n=moments.rows, p=len(names))
        raise InputError(message, [remedy(say("fit.keep", k=most), n_components=most)])


def refuse_triangle(moments: Moments) -> None:
    """A square table whose gaps are those of one triangle is a matrix, and no table of rows."""
    gaps = np.sort(moments.gaps)
    if 2 < len(gaps) == moments.rows + moments.dropped and (gaps == np.arange(len(gaps))).all():
        raise InputError(say("matrix.triangle"), [remedy(say("matrix.as_matrix"), matrix=True)])


def too_little_weight(total: float) -> InputError:
    sampling = remedy(say("weights.remedy.sampling"), weight_kind="sampling")
    return InputError(say("fit.weights_too_small", total=total), [sampling])
