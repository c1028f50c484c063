"""From the options to a source with its recipe, and to the rule for its divisors."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from eigenlens._engine.centring import Scaling
from eigenlens._engine.matrices import Floats
from eigenlens._options import Options
from eigenlens._prepare.recipe import Recipe
from eigenlens._prepare.spelling import steps_asked_for
from eigenlens._prepare.step import Step
from eigenlens._prepare.steps.categories import Categories, categories_of
from eigenlens._read.containers.fields import point_weights
from eigenlens._read.tabular import Schema
from eigenlens._rows.columns import Columns, Finder, compact
from eigenlens._rows.preparing import UnfitWatch
from eigenlens._rows.source import Source
from eigenlens._text import say
from eigenlens._text.arguments import excluding, option_name, without, yes_or_no
from eigenlens._text.errors import InputError
from eigenlens._text.notes import Note
from eigenlens._text.remedies import remedy

_NO_STEPS = Recipe()


def prepared(source: Source, options: Options) -> tuple[Source, Scaling, list[Note]]:
    schema, columns, weights = source.reader.schema, source.selection.columns, options.column_weights
    notes: list[Note] = []
    if hasattr(weights, "dims") and schema.numbered and schema.headings is not None:
        variables, weights, notes = point_weights(weights, schema, columns.variables)
        columns = replace(columns, variables=variables)
    power, steps = _scale_power(options.scale), steps_asked_for(options)
    if steps is None:
        columns, steps = _per_and_logarithms(schema, columns, options)
    else:
        for divisor in (name for step in steps for name in step.beside.numbers):
            columns, _ = _without_divisor(schema, columns, divisor, "prepare")
    if columns is not source.selection.columns:
        source = source.changed(columns=columns)
    if options.mixed is not False and yes_or_no("mixed", options.mixed):
        power, steps = 1.0, _with_categories(steps, schema, columns, options)
        columns = replace(columns, variables=[*columns.variables, *columns.categories])
    scaling = _scaling(power, weights, schema, columns)
    if not steps:
        return source, scaling, notes
    source = Recipe.learned(source, steps, options).changed(unfit=UnfitWatch()).holding()
    recipe = recipe_of(source)
    weights = (
        np.ones(len(recipe.outputs)) if scaling.weights is None else scaling.weights[list(recipe.origins)]
    )
    if categories := categories_of(recipe):
        # A category that every row has is constant, and any weight will do.
        weights[-len(categories) :] *= [1 - category.share or 1 for category in categories.values()]
    return source, Scaling(power, None if (weights == 1).all() else weights), notes


def _with_categories(steps: Sequence[Step], schema: Schema, columns: Columns, options: Options) -> list[Step]:
    if options.scale == "pareto":
        raise InputError(
            say("prepare.mixed_is_standardised"), [remedy(say("advice.standardise"), scale=True)]
        )
    if steps and not columns.variables:
        raise InputError(say("prepare.steps_need_numbers", steps=[step.name for step in steps]))
    names = tuple(schema.names[k] for k in columns.categories)
    return [*steps, Categories(names)] if names else list(steps)


def recipe_of(source: Source) -> Recipe:
    recipe = source.selection.recipe
    return recipe if isinstance(recipe, Recipe) else _NO_STEPS


def _scale_power(scale: object) -> float:
    if not isinstance(scale, str):
        return float(yes_or_no("scale", scale))
    if scale != "pareto":
        raise InputError(
            say("common.one_of", option="scale", value=scale, choices=("True", "False", '"pareto"'))
        )
    return 0.5


def _per_and_logarithms(schema: Schema, columns: Columns, options: Options) -> tuple[Columns, Sequence[Step]]:
    """The columns without that of ``per``, and the steps."""
    per, log, log1p = options.per, options.log, options.log1p
    if per is None and log is None and log1p is None:
        return columns, ()
    columns, name = (columns, None) if per is None else _without_divisor(schema, columns, per, "per")
    logs, shifted = (_among(columns, schema, *each) for each in ((log, "log"), (log1p, "log1p")))
    # A column that is named for one logarithm is an exception to "all of them" for the other.
    for ours, theirs in (logs, shifted), (shifted, logs):
        for k in [k for k, itself in ours.items() if not itself and theirs.get(k)]:
            del ours[k]
    if both := [schema.names[columns.variables[k]] for k in logs if k in shifted]:
        raise InputError(say("prepare.both_logarithms", columns=both), [without("log"), without("log1p")])
    return columns, Recipe.of_logarithms(columns.variables, name, list(logs), list(shifted)).steps


def _without_divisor(schema: Schema, columns: Columns, divisor: object, option: str) -> tuple[Columns, str]:
    """The other columns, and the divisor's name as the table spells it."""
    place = Finder(schema).one(divisor, option)
    if schema.types[place] is None:
        raise InputError(say("fit.text_column", column=schema.names[place]), [without(option)])
    if not (others := [k for k in columns.variables if k != place]):
        raise InputError(say("fit.no_columns"))
    return replace(columns, variables=compact(others)), schema.names[place]


def _among(columns: Columns, schema: Schema, names: Any, option: str) -> dict[int, bool]:
    """Positions among the variables, each with whether it was named itself."""
    if names is None or isinstance(names, bool | np.bool_):
        return dict.fromkeys(range(len(columns.variables) if names else 0), False)
    places, found = (
        {k: place for place, k in enumerate(columns.variables)},
        Finder(schema).many(names, option),
    )
    outside = [k for k, itself in found.items() if itself and k not in places]
    if outside or (found and places.keys().isdisjoint(found)):
        named = [schema.names[k] for k in outside or found]
        raise InputError(
            say("prepare.not_analysed", option=option_name(option), columns=named), [without(option)]
        )
    return {places[k]: itself for k, itself in found.items() if k in places}


def _scaling(power: float, weights: Any, schema: Schema, columns: Columns) -> Scaling:
    if weights is None:
        return Scaling(power)
    try:
        vector = _column_weights(weights, schema, columns)
    except InputError:
        raise
    except (TypeError, ValueError):
        raise InputError(say("prepare.weights_not_numbers"), [without("column_weights")]) from None
    if bad := np.flatnonzero(~((vector > 0) & (vector < np.inf))).tolist():
        names = [schema.names[columns.variables[k]] for k in bad]
        # Weights that go by the analysed columns' positions would be one too many afterwards.
        can_go = (isinstance(weights, Mapping) or len(weights) == schema.n_own) and not vector[bad].any()
        way = excluding(names) if can_go else without("column_weights")
        raise InputError(say("prepare.bad_weight", column=names[0], value=vector[bad[0]]), [way])
    return Scaling(power, None if (vector == 1).all() else vector)


def _column_weights(weights: Any, schema: Schema, columns: Columns) -> Floats:
    """One for each variable. A mapping leaves the columns that it does not name at 1."""
    p = len(columns.variables)
    by_position = hasattr(weights, "iloc") and weights.index.dtype.kind == "i" and not schema.numbered
    if isinstance(weights, Mapping) or (hasattr(weights, "iloc") and not by_position):
        vector, find = np.ones(p), Finder(schema)
        for name, weight in weights.items():
            if weight == 0 and find.many([name], "column_weights").keys().isdisjoint(columns.variables):
                continue  # a weight of 0 agrees with leaving the column out
            vector[list(_among(columns, schema, [name], "column_weights"))] = float(weight)
        return vector
    vector = np.ma.filled(np.ma.array(weights, dtype=float), np.nan)
    if vector.shape == (schema.n_own,) != (p,):  # one for each column of the table, analysed or not
        vector = vector[list(columns.variables)]
    if vector.shape != (p,):
        raise InputError(
            say("prepare.weights_length", shape=str(vector.shape), p=p), [without("column_weights")]
        )
    return np.asarray(vector)
