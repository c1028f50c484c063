"""``merge``: the analysis of several parts' rows together, without going back to those rows."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import Any, Literal

import numpy as np

from eigenlens._advice.fit_notes import dropped_rows, suspicious_cells
from eigenlens._engine import memory
from eigenlens._engine.moments import Moments
from eigenlens._fit.analysis import Analysis, finished
from eigenlens._fit.estimates.kinds import MERGED
from eigenlens._fit.estimates.merged import Pool
from eigenlens._fit.fit import WIDEST_KEPT_MATRIX, Call, Fit, Method
from eigenlens._fit.fitting import choose_count
from eigenlens._fit.model import Model, as_table, fit_of
from eigenlens._fit.refusals import check_problem
from eigenlens._options import Options, as_list
from eigenlens._read.containers.readers import reader_for
from eigenlens._roles.row_labels import find_rows, without_rows
from eigenlens._rows.matching import doubts, matched_source
from eigenlens._rows.source import Source
from eigenlens._run.stages import concluded
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._text.notes import Note
from eigenlens._text.progress import task


def merge(
    *parts: Any, n_components: int | Literal["auto"] | None = None, exclude_rows: Any = None
) -> Analysis:
    """The exact analysis of all the parts' rows together, as a result without rows.

    The first part is a result, or a model that was saved with ``mergeable=True``. It fixes the variables,
    the preparation, the scaling and, unless ``n_components`` is given, the number of components. Each
    other part is such a thing too, or new rows of any kind that ``transform`` takes. ``exclude_rows``
    holds the labels of new rows to leave out.

    >>> import eigenlens
    >>> merge(eigenlens.pca([[2, 1], [-2, -1], [1, 2]]), [[-1, -2]]).eigenvalues.round(3).tolist()
    [6.0, 0.667]
    """
    if not parts or not isinstance(parts[0], Model):
        raise InputError(say("merge.first_part"))
    first, notes = fit_of(parts[0]), list[Note]()
    names, p = first.names, first.shape.p
    # A first part that kept every component stands for "all of them", though more rows may bring more.
    count = len(first.components) if first.method.count_was_chosen else None
    method = Method(MERGED, weights=first.method.weights)
    wanted, method = choose_count(count if n_components is None else n_components, None, method)
    with task(say("merge.merging")):
        others = [part if isinstance(part, Model) else _new_rows(first, part) for part in parts[1:]]
        pool = _pool_of(first)
        for part, labels in zip(others, _labels_in_each(others, as_list(exclude_rows)), strict=True):
            size = min(pool.moments.rows, p)
            memory.require(
                10.0 * size * p, say("fit.this_analysis", n=size, p=p), say("stats.use_fewer_columns")
            )
            if isinstance(part, Model):
                pool = pool.joined(_pool_like(first, other := fit_of(part)))
                method = replace(method, weights=method.weights or other.method.weights)
            else:
                pool = pool.joined(_pool_of_new_rows(first, part, labels, notes))
        check_problem(problem := pool.problem(first.basis.centring.scaling, wanted), names)
        solution = pool.solve(problem)
        if p <= WIDEST_KEPT_MATRIX:
            solution = replace(solution, moments=pool.full_moments())
        fit = Fit(solution, problem.shape, first.naming, method, first.preparation)
        call = Call("merge", Options(n_components=n_components, exclude_rows=exclude_rows))
        fit = concluded(fit, wanted, [*notes, *dropped_rows(pool.moments, names, "merge.rows_dropped")], call)
    return finished(fit)


def _pool_of(fit: Fit) -> Pool:
    """From the most exact account of its rows that a fit has at hand."""
    fit.require("merge", "n_rows", "mean", "std")
    fit.method.require_poolable()
    # The rows that this part dropped for their gaps were reported when it was fitted.
    moments, resolution = _without_drops(fit.moments), fit.shape.resolution
    whole = fit.basis.residual.variance == 0 and not fit.solution.unresolved
    if whole and fit.estimate.observed and (moments.full or fit.estimate.knows_spectrum):
        return Pool.of_basis(moments, resolution, fit.basis)
    if fit.source and (not moments.full or fit.solution.solver == "qr"):
        pool = Pool.of_rows(fit.rows())
        return replace(pool, moments=_without_drops(pool.moments))
    if not moments.full:
        raise InputError(say("merge.not_mergeable"))
    return Pool.of_scatter(moments, resolution)


def _without_drops(moments: Moments) -> Moments:
    return replace(moments, gaps=0 * moments.gaps, dropped=0)


def _pool_like(first: Fit, other: Fit) -> Pool:
    """That of ``other``, with its variables in the order of ``first``. The scaling plays no part in it."""
    places = {name: k for k, name in enumerate(other.names)}
    if unshared := sorted(places.keys() ^ set(first.names)):
        raise InputError(say("merge.other_variables", columns=unshared))
    order = [places[name] for name in first.names]
    ours, theirs = (
        (
            fit.preparation.per,
            *({fit.names[k] for k in step} for step in (fit.preparation.log, fit.preparation.log1p)),
        )
        for fit in (first, other)
    )
    if ours != theirs:
        raise InputError(say("merge.other_preparation"))
    return _pool_of(other).reordered(np.array(order))


def _new_rows(first: Fit, data: Any) -> Source:
    if first.method.weights and first.naming.weight_column is None:
        raise InputError(say("merge.weights_not_a_column"))
    return matched_source(reader_for(as_table(data)), first.naming, first.preparation, weighted=True)


def _labels_in_each(parts: Sequence[Model | Source], labels: Sequence[Any]) -> list[list[Any]]:
    """A label that no part has is left to every table of rows, which then respells or refuses it."""
    if labels and all(isinstance(part, Model) for part in parts):
        raise InputError(say("merge.no_rows_to_exclude"))
    found = np.zeros((len(parts), len(labels)), bool)
    for has, part in zip(found, parts, strict=True):
        if labels and isinstance(part, Source):
            if part.reader.schema.access == "once":
                raise InputError(say("merge.no_rows_to_exclude"))
            has[:] = [bool(rows) for rows in find_rows(part, labels, strict=False)]
    return [list(compress(labels, has | ~found.any(axis=0))) for has in found]


def _pool_of_new_rows(first: Fit, source: Source, unwanted: Sequence[Any], notes: list[Note]) -> Pool:
    """What is noticed on the way is added to ``notes``."""
    source, schema = without_rows(source, unwanted), source.reader.schema
    pool = Pool.of_rows(source)
    notes += [*schema.notes, *doubts(schema, first.naming)]
    notes += suspicious_cells(source, pool.moments, [str(label) for label in unwanted])
    return pool
