"""The way of a table: read, roles, recipe, estimate and solve, and the advice on the answer."""

from dataclasses import replace
from typing import Any

from eigenlens._fit.estimates.one_pass import refuse_second_pass
from eigenlens._fit.fit import Call, Fit
from eigenlens._fit.fitting import choose_method, fit_as_taken
from eigenlens._options import Options
from eigenlens._read.containers.opening import files_behind, opened
from eigenlens._roles.decide import decide_roles, second_look
from eigenlens._run.conclusion import concluded
from eigenlens._text import say
from eigenlens._text.errors import InputError


def fit_table(data: Any, options: Options) -> Fit:
    """``data`` is anything that ``pca`` takes."""
    wanted, method = choose_method(options)
    reader = opened(data, options)
    inputs = [path for each in (data, options.metadata) if each is not None for path in files_behind(each)]
    if reader.schema.access == "once":
        refuse_second_pass(options.given())
    roles = decide_roles(reader, options)
    if roles.is_matrix:
        from eigenlens._run.from_matrix import fit_matrix

        return replace(fit_matrix(roles, options), inputs=tuple(inputs))
    if options.n_rows is not None:
        raise InputError(say("common.n_rows_without_matrix"))
    majority_of = None
    if method.robust:
        from eigenlens._stats.outlying.robust import without_outlying_rows

        majority_of = without_outlying_rows
    fit = fit_as_taken(roles, wanted, method, options, majority_of)
    std = fit.basis.centring.std
    if (
        roles.sample_spread
        and not fit.recipe
        and (roles_now := second_look(reader, options, roles, fit.names, std))
    ):
        fit = fit_as_taken(roles_now, wanted, method, options, majority_of)
    schema = reader.schema
    return concluded(
        fit, wanted, fit.notes, Call("pca", options.changed(**schema.options), schema.paths), inputs
    )
