"""``merge``: the analysis of several parts' rows together, without going back to those rows."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import Any, Literal

import numpy as np

from eigenlens._engine import memory
from eigenlens._engine.moments import Moments
from eigenlens._fit.analysis import Analysis, finished
from eigenlens._fit.estimates.estimate import MERGED
from eigenlens._fit.estimates.merged import Pool
from eigenlens._fit.fit import WIDEST_KEPT_MATRIX, Call, Fit, Method
from eigenlens._fit.gaps import dropped_rows
from eigenlens._fit.model import Model, fit_of
from eigenlens._fit.reading import reader_as_fitted
from eigenlens._fit.refusals import check_problem
from eigenlens._options import Options, as_list
from eigenlens._read.column_units import units_conflict
from eigenlens._read.containers.opening import files_behind
from eigenlens._read.containers.readers import is_paths
from eigenlens._read.paths import identity
from eigenlens._read.table import Table
from eigenlens._roles.new_rows import screened
from eigenlens._roles.row_labels import find_rows
from eigenlens._rows.matching import doubts, matched_source
from eigenlens._rows.source import Source
from eigenlens._run.conclusion import concluded
from eigenlens._text import say
from eigenlens._text.arguments import without
from eigenlens._text.errors import InputError
from eigenlens._text.notes import Note
from eigenlens._text.progress import task


def merge(
    *parts: Any, n_components: int | Literal["auto"] | None = None, exclude_rows: Any = None
) -> Analysis:
    """The exact analysis of all the parts' rows together, as a result without rows.

    The first part is a result, or a model that was saved with ``mergeable=True``. It fixes the variables,
    the recipe, the scaling and, unless ``n_components`` is given, the number of components. Each
    other part is such a thing too, or new rows of any kind that ``transform`` takes. ``exclude_rows``
    holds the labels of new rows to leave out.

    >>> import eigenlens
    >>> merge(eigenlens.pca([[2, 1], [-2, -1], [1, 2]]), [[-1, -2]]).eigenvalues.round(3).tolist()
    [6.0, 0.667]
    """
    if not parts or not isinstance(parts[0], Model):
        raise InputError(say("merge.first_part"))
    first, notes = fit_of(parts[0]), list[Note]()
    inputs = _inputs_of(parts)
    names, p = first.names, first.shape.p
    # A first part that kept every component stands for "all of them", though more rows may bring more.
    count = len(first.components) if first.method.count_was_chosen else None
    wanted = count if n_components is None else n_components
    method = Method.keeping(wanted, estimate=MERGED, weights=first.method.weights)
    with task(say("merge.merging")):
        pool = _pool_of(first)
        others = [part if isinstance(part, Model) else _new_rows(first, part) for part in parts[1:]]
        places = {_signature(pool.moments): 1}
        for place, (part, labels) in enumerate(
            zip(others, _labels_in_each(others, as_list(exclude_rows)), strict=True), 2
        ):
            size = min(pool.moments.rows, p)
            memory.require(
                10.0 * size * p, say("fit.this_analysis", n=size, p=p), say("stats.use_fewer_columns")
            )
            if isinstance(part, Model):
                own = _pool_like(first, other := fit_of(part))
                method = replace(method, weights=method.weights or other.method.weights)
            else:
                own = _pool_of_new_rows(first, part, labels, notes)
            # A model or a file is easily named twice. Rows in memory are taken as they come.
            signature, is_named = _signature(own.moments), isinstance(part, Model) or part.reader.schema.paths
            if is_named and (earlier := places.get(signature)):
                raise InputError(say("merge.same_rows", first=earlier, second=place))
            if isinstance(part, Model):  # two files may well be alike, if they are short
                places[signature] = place
            pool = pool.joined(own)
        check_problem(problem := pool.problem(first.basis.centring.scaling, method.wanted), names)
        solution = pool.solve(problem)
        if p <= WIDEST_KEPT_MATRIX:
            solution = replace(solution, moments=pool.full_moments())
        if first.recipe.learns:
            notes.append(Note("recipe-reused", "info", say("merge.recipe_reused")))
        if first.rotation or first.cluster_centres is not None:
            notes.append(Note("not-carried-over", "info", say("merge.not_carried_over")))
        notes += dropped_rows(pool.moments, names, "merge.rows_dropped")
        fit = Fit(
            solution, problem.shape, first.naming, method, first.recipe, (*notes,), reading=first.reading
        )
        fit = concluded(
            fit, Call("merge", Options(n_components=n_components, exclude_rows=exclude_rows)), inputs
        )
    return finished(fit)


def _inputs_of(parts: Sequence[Any]) -> tuple[str, ...]:
    """The files behind all the parts. A file of new rows must not be there twice, under any name."""
    inputs, seen = list[str](), set[object]()
    for part in parts:
        paths = fit_of(part).inputs if isinstance(part, Model) else files_behind(part)
        inputs += paths
        for path in paths if is_paths(part) or isinstance(part, Table) else ():
            if identity(path) in seen:
                raise InputError(say("merge.same_file", path=path))
            seen.add(identity(path))
    return tuple(inputs)


def _signature(moments: Moments) -> tuple[int, bytes, bytes]:
    """The same for two accounts of the same rows: their number, means and scatters, to seven digits."""
    fractions, exponents = np.frexp(np.r_[moments.shift + moments.offset, moments.scatter])
    return moments.rows, fractions.astype(np.float32).tobytes(), exponents.tobytes()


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
    if not first.recipe.is_same(other.recipe):
        raise InputError(say("merge.other_preparation"))
    ours, theirs = (fit.reading.conventions.get("units") for fit in (first, other))
    if ours is not None and theirs is not None:
        differing = [
            name for name in {**ours, **theirs} if units_conflict(ours.get(name, ""), theirs.get(name, ""))
        ]
        if differing := [name for name in differing if name in (first.recipe.inputs or first.names)]:
            raise InputError(say("merge.other_units", columns=differing))
    return _pool_of(other).reordered(np.array(order))


def _new_rows(first: Fit, data: Any) -> Source:
    if first.method.weights and first.naming.weight_column is None:
        raise InputError(say("merge.weights_not_a_column"))
    source = matched_source(reader_as_fitted(first, data), first.naming, first.recipe, weighted=True)
    return source.changed(gaps_are_zero=first.reading.gaps_are_zero)


def _labels_in_each(parts: Sequence[Model | Source], labels: Sequence[Any]) -> list[list[Any]]:
    """A label that no part has is left to every table of rows, which then respells or refuses it."""
    tables = [part for part in parts if isinstance(part, Source)]
    if labels and (not tables or any(table.reader.schema.access == "once" for table in tables)):
        raise InputError(say("merge.no_rows_to_exclude"), [without("exclude_rows")])
    found = np.zeros((len(parts), len(labels)), bool)
    for has, part in zip(found, parts, strict=True):
        if labels and isinstance(part, Source):
            has[:] = [bool(rows) for rows in find_rows(part, labels, strict=False)]
    return [list(compress(labels, has | ~found.any(axis=0))) for has in found]


def _pool_of_new_rows(first: Fit, source: Source, unwanted: Sequence[Any], notes: list[Note]) -> Pool:
    """What is noticed on the way is added to ``notes``."""
    (source, found), schema = screened(source, unwanted), source.reader.schema
    pool = Pool.of_rows(source)
    notes += [*schema.notes, *doubts(schema, first.naming), *found]
    return pool
