"""S from an iterator of batches, whose rows cannot be read a second time."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from eigenlens._advice.fit_notes import costliest_columns, dropped_rows
from eigenlens._engine import memory
from eigenlens._engine.centring import Scaling
from eigenlens._engine.choice import floats_needed
from eigenlens._engine.moments import gather
from eigenlens._engine.parts import Shape
from eigenlens._engine.problem import Problem, Wanted
from eigenlens._engine.solve import Attempt, solve
from eigenlens._fit.estimates.estimate import Estimated
from eigenlens._fit.estimates.merged import Pool
from eigenlens._fit.refusals import check_problem
from eigenlens._rows.source import Source
from eigenlens._text import say
from eigenlens._text.arguments import option_name
from eigenlens._text.errors import InputError

_NEED_THE_ROWS = ("supplementary", "categorical", "exclude_rows", "supplementary_rows", "metadata", "robust")
_CHOICES_FOR_ONE_PASS = {
    "missing": ("drop", "error"),
    "solver": ("auto", "covariance", "qr"),
    "weight_kind": ("frequency",),
}


def refuse_second_pass(arguments: Mapping[str, Any]) -> None:
    """Before the iterator is used up. ``arguments`` are those of ``pca`` that differ from their defaults."""
    for name, value in arguments.items():
        is_per_row = name in ("weights", "labels") and not np.isscalar(value)
        is_other_choice = name in _CHOICES_FOR_ONE_PASS and value not in _CHOICES_FOR_ONE_PASS[name]
        if name in _NEED_THE_ROWS or is_per_row or is_other_choice:
            key = "sources.per_row_once" if is_per_row else "sources.option_once"
            raise InputError(say(key, option=f'{name}="{value}"' if is_other_choice else option_name(name)))


def from_one_pass(
    source: Source, scaling: Scaling, wanted: Wanted, solver: str, missing: str
) -> tuple[Estimated, Shape]:
    """The estimate keeps S, and the shape has the number of rows that came."""
    p, names = source.shape.p, source.names
    needed = floats_needed("covariance", source.shape, wanted)
    memory.require(needed, say("fit.table_of", n=p, p=p), say("sources.too_wide_for_one_pass"))
    pool = Pool.of_rows(source) if solver == "qr" else None
    moments = pool.moments if pool else gather(source, full=True)
    if moments.dropped and missing == "error":
        raise InputError(say("sources.gaps_refused", columns=costliest_columns(moments, names)[1]))
    shape = replace(source.shape, n=moments.rows + moments.dropped)
    problem = pool.problem(scaling, wanted) if pool else Problem(shape, moments, scaling, wanted)
    check_problem(problem, names)
    if pool:
        solution = replace(pool.solve(problem), moments=pool.full_moments())
    else:
        solution = solve(problem, source, [Attempt("covariance")])
    return Estimated(solution, tuple(dropped_rows(moments, names))), shape
