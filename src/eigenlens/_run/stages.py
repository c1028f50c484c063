"""The way of a table: read, roles, recipe, estimate and solve, and the advice on the answer."""

from typing import Any

from eigenlens._fit.estimates.one_pass import refuse_second_pass
from eigenlens._fit.fit import Call, Fit
from eigenlens._fit.fitting import choose_method, fit_as_taken
from eigenlens._options import Options
from eigenlens._read.containers.opening import files_behind, opened
from eigenlens._roles.decide import decide_roles, second_look
from eigenlens._run.conclusion import concluded
from eigenlens._text import say
from eigenlens._text.arguments import without
from eigenlens._text.errors import InputError


def fit_table(data: Any, options: Options) -> Fit:
    """``data`` is anything that ``pca`` takes."""
    method = choose_method(options)
    reader = opened(data, options)
    schema = reader.schema
    if schema.access == "once":
        refuse_second_pass(options.given())
    roles = decide_roles(reader, options)
    if roles.is_matrix:
        from eigenlens._run.from_matrix import fit_matrix

        return fit_matrix(roles, options)
    if options.n_rows is not None:
        raise InputError(say("common.n_rows_without_matrix"), [without("n_rows")])
    majority_of = None
    if method.robust:
        from eigenlens._stats.outlying.robust import without_outlying_rows

        majority_of = without_outlying_rows
    fit = fit_as_taken(roles, method, options, majority_of)
    if not fit.recipe and (revised := second_look(reader, options, roles, fit.names, fit.basis.centring.std)):
        fit = fit_as_taken(revised, method, options, majority_of)
    inputs = files_behind(schema.paths or data) + files_behind(options.metadata)
    return concluded(fit, Call("pca", options.changed(**schema.options), schema.paths), inputs)
