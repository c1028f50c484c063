"""S from an iterator of batches, whose rows cannot be read a second time."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import reduce
from operator import add
from typing import Any, TypeVar

import numpy as np

from eigenlens._engine import memory
from eigenlens._engine.centring import Scaling
from eigenlens._engine.choice import floats_needed
from eigenlens._engine.filling import blank_rows
from eigenlens._engine.matrices import dense
from eigenlens._engine.moments import gather
from eigenlens._engine.parts import Part
from eigenlens._engine.problem import Problem
from eigenlens._engine.solve import Attempt, solve
from eigenlens._fit.estimates.merged import Pool
from eigenlens._fit.estimates.weighted import WeightSums
from eigenlens._fit.fit import Fit, Method
from eigenlens._fit.gaps import can_be_spared, cannot_fill, costliest_columns, dropped_rows, treating
from eigenlens._fit.refusals import check_problem
from eigenlens._prepare.choosing import recipe_of
from eigenlens._rows.matching import Naming
from eigenlens._rows.source import Source
from eigenlens._text import say
from eigenlens._text.arguments import option_name, without
from eigenlens._text.errors import InputError

T = TypeVar("T")
_NEED_THE_ROWS = (
    "supplementary", "categorical", "exclude_rows", "supplementary_rows", "metadata", "robust", "polychoric",
)  # fmt: skip
_CHOICES_FOR_ONE_PASS = {"missing": ("drop", "zero", "error"), "solver": ("auto", "covariance", "qr")}


def refuse_second_pass(arguments: Mapping[str, Any]) -> None:
    """Before the iterator is used up. ``arguments`` are those of ``pca`` that differ from their defaults."""
    refusals = {}
    for name, value in arguments.items():
        if name in ("weights", "labels") and not np.isscalar(value):
            refusals[name] = say("sources.per_row_once", option=option_name(name))
        elif name in _CHOICES_FOR_ONE_PASS and value not in _CHOICES_FOR_ONE_PASS[name]:
            refusals[name] = say("sources.option_once", option=f'{name}="{value}"')
        elif name in _NEED_THE_ROWS:
            refusals[name] = say("sources.option_once", option=option_name(name))
    for message in refusals.values():
        raise InputError(message, [without(*refusals)])


def fit_in_one_pass(source: Source, scaling: Scaling, method: Method, missing: str) -> Fit:
    """The fit keeps S in place of the rows."""
    p, names, wanted = source.shape.p, source.names, method.wanted
    needed = floats_needed("covariance", source.shape, wanted)
    memory.require(needed, say("fit.table_of", n=p, p=p), say("sources.too_wide_for_one_pass"))
    rows = _Watched(source)
    pool = Pool.of_rows(rows) if method.solver == "qr" else None
    moments = pool.moments if pool else gather(rows, full=True)
    if moments.dropped and missing == "error":
        message = say("sources.gaps_refused", columns=costliest_columns(moments, names)[1])
        raise InputError(message, treating("drop", "zero"))
    if missing == "auto" and not can_be_spared(moments.dropped - sum(rows.blank), moments.rows):
        raise cannot_fill(moments, names, "once")
    notes = list(dropped_rows(moments, names, "gaps.rows_dropped_for_good"))
    if rows.weights and method.weights != "frequency":
        sums, is_stated = reduce(add, rows.weights), method.weights is not None
        method = replace(method, weights=method.weights or sums.kind())
        if method.weights == "sampling":
            factor = sums.sampling_factor()
            scaled = {name: getattr(moments, name) * factor for name in ("weight", "scatter", "rounding")}
            moments = replace(moments, **scaled)
            pool = pool and replace(pool, moments=moments, root=pool.root * np.sqrt(factor))
            notes += [] if is_stated else [sums.taken_for_sampling(moments.weight)]
    shape = replace(source.shape, n=moments.rows + moments.dropped)
    problem = pool.problem(scaling, wanted) if pool else Problem(shape, moments, scaling, wanted)
    check_problem(problem, names)
    if pool:
        solution = replace(pool.solve(problem), moments=pool.full_moments())
    else:
        solution = solve(problem, source, [Attempt("covariance")])
    return Fit(solution, shape, Naming.of(source), method, recipe_of(source), tuple(notes))


class _Watched:
    """The rows of an iterator. As they go by, it notes what a second pass would otherwise be asked."""

    def __init__(self, source: Source) -> None:
        self._source, self.shape, self.whole = source, source.shape, source.whole
        self.weights: list[WeightSums] = []
        self.blank: list[int] = []

    def reduce(
        self, summarize: Callable[[Part], T], merge: Callable[[T, T], T], *, square: bool = False
    ) -> T:
        def look(part: Part) -> T:
            if self._source.selection.columns.weight is not None:
                self.weights.append(WeightSums.of(part))
            if np.isnan(dense(part.x[:, :1])).any():
                self.blank.append(int(blank_rows(part.x).sum()))
            return summarize(part)

        return self._source.reduce(look, merge, square=square)
