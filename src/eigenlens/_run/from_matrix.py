"""``pca_from_matrix``: the analysis of a matrix that comes without its rows."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from eigenlens._engine.matrices import Floats, dense
from eigenlens._fit.analysis import Analysis, finished
from eigenlens._fit.estimates.estimate import GIVEN
from eigenlens._fit.estimates.given import fit_of_matrix
from eigenlens._fit.fit import Call, Fit, Method
from eigenlens._options import READING, Options
from eigenlens._read.containers.label_texts import label_texts
from eigenlens._read.containers.opening import files_behind
from eigenlens._read.containers.readers import reader_for
from eigenlens._read.paths import expanded
from eigenlens._read.table import read_matrix
from eigenlens._read.tabular import Reader, Schema, made_up_names
from eigenlens._roles.draft import as_rows
from eigenlens._roles.taken import Roles
from eigenlens._rows.matching import Naming
from eigenlens._run.conclusion import concluded
from eigenlens._text import say
from eigenlens._text.arguments import option_name, without
from eigenlens._text.errors import InputError
from eigenlens._text.notes import Note
from eigenlens._text.remedies import remedy

_FOR_A_MATRIX = (
    *READING, "matrix", "n_rows", "mean", "std", "n_components", "variance", "scale", "labels", "missing",
    "as_is", "flip", "rotate", "normalize", "color", "keep",
)  # fmt: skip


def pca_from_matrix(
    matrix: Any,
    n_components: int | Literal["auto"] | None = None,
    *,
    n_rows: int | None = None,
    variance: float | None = None,
    scale: bool = False,
    mean: Any = None,
    std: Any = None,
) -> Analysis:
    """The principal components of a covariance or correlation matrix, as a textbook or a paper gives it.

    Parameters
    ----------
    matrix
        An array, a frame, a path or a ``Table``: the whole matrix, or one triangle of it. Ones on the
        diagonal make it a correlation matrix.
    n_components, variance
        As in ``pca``.
    n_rows
        The number of observations behind the matrix. Tests, the recommended count and ``save`` need it.
    scale
        Turn a covariance matrix into the correlation matrix first.
    mean, std
        Each variable's mean and, for a correlation matrix, standard deviation: a vector, or a mapping by
        name. ``transform`` and ``save`` need them.

    Examples
    --------
    >>> pca_from_matrix([[5, 2], [2, 2]]).eigenvalues.round(3).tolist()
    [6.0, 1.0]
    """
    options = Options(n_components=n_components, variance=variance, scale=scale, mean=mean, std=std)
    return finished(fit_matrix(matrix, options.changed(matrix=True, n_rows=n_rows)))


def fit_matrix(given: Any, options: Options) -> Fit:
    """``given`` may also be the roles of a table that was found to be a matrix."""
    try:
        return _fit_matrix(given, options)
    except InputError as error:
        if isinstance(given, Roles) and given.matrix:
            error.remedies = (*error.remedies, as_rows(options, given.matrix[1]))
        raise


def _fit_matrix(given: Any, options: Options) -> Fit:
    usable = (*_FOR_A_MATRIX, "columns", "exclude") if isinstance(given, Roles) else _FOR_A_MATRIX
    if unusable := [name for name in options.given() if name not in usable]:
        message = say("matrix.needs_rows", options=[*map(option_name, unusable)])
        raise InputError(message, [without(*unusable)])
    if options.scale == "pareto":
        raise InputError(say("matrix.needs_rows", options=[option_name("pareto")]), [without("scale")])
    method = Method.keeping(options.n_components, options.variance, estimate=GIVEN)
    notes: Sequence[Note] = ()
    if isinstance(given, Roles):
        assert given.matrix is not None
        schema, (names, cells), notes = given.source.reader.schema, given.matrix, given.notes
        if options.n_rows is None and np.isnan(cells).any():  # half a table may also be rows with gaps
            raise InputError(say("matrix.triangle"), [remedy(say("matrix.as_matrix"), matrix=True)])
        paths, options, naming = schema.paths, options.changed(**schema.options), _naming(schema, names)
    elif isinstance(given, str | os.PathLike):
        paths = (os.fspath(given),)
        naming, cells = _from_file(given, options)
    else:
        reader = reader_for(_padded(given))
        paths, options = reader.schema.paths, options.changed(**reader.schema.options)
        # Only the file itself shows how a triangle was typed. Standard input cannot be read again.
        is_file = len(paths) == 1 and expanded(paths[0]).is_file()
        naming, cells = _from_file(paths[0], options) if is_file else _from_table(reader)
    fit = fit_of_matrix(cells, naming, method, options)
    if not fit.n_rows and method.counted_by == "recommendation":
        fit, note = _above_the_mean(fit, rotating=bool(options.rotate))
        options, notes = options.changed(n_components=len(fit.components)), (*notes, note)
    call = Call("pca", options, paths)
    if options.matrix or fit.n_rows:  # ``pca`` cannot be told the number of rows
        call = Call("pca_from_matrix", options.changed(matrix=True, labels=None, missing="auto"), paths)
    return concluded(replace(fit, notes=(*notes, *fit.notes)), call, files_behind(paths or given))


def _above_the_mean(fit: Fit, *, rotating: bool) -> tuple[Fit, Note]:
    """Kaiser's rule, the one count that needs no number of rows. Only a rotation takes it unasked."""
    shares = fit.basis.shares
    count = max(int((shares > 1 / fit.basis.centring.active.sum() + 1e-12).sum()), 1)
    if not rotating:
        keep = remedy(say("matrix.keep_above_the_mean", k=count), n_components=count)
        message = say("matrix.lacks", what=say("stats.counting"), facts=[say("matrix.fact.n_rows")])
        raise InputError(message, [keep])
    kept = min(max(count, 2), len(shares))
    message = say("matrix.rotated_above_the_mean", k=kept, above=count)
    keep = remedy(say("fit.keep", k=kept), n_components=kept)
    note = Note("count-without-rows", "warning", message, (), (keep,))
    return replace(fit.first(kept), method=replace(fit.method, counted_by="count")), note


def _from_file(path: str | os.PathLike[str], options: Options) -> tuple[Naming, Floats]:
    names, cells = read_matrix(path, **options.given(READING))
    return Naming(tuple(names or made_up_names(len(cells))), None, None if names else len(cells)), cells


def _from_table(reader: Reader) -> tuple[Naming, Floats]:
    schema = reader.schema
    # A first column of text holds the rows' names.
    label = [0] if (schema.types and schema.types[0] is None) or schema.label == 0 else []
    columns = range(len(label), len(schema.names))
    for k in columns:
        if schema.types[k] is None:
            raise InputError(say("matrix.text", column=schema.names[k]))
    batch = reader.ends(columns, label, len(columns) + 1)
    cells, names = dense(batch.numbers).astype(float), [schema.names[k] for k in columns]
    if cells.shape != (len(names), len(names)) or not names:
        message = say("matrix.not_square", n=max(schema.n_rows, len(cells)), p=len(names))
        raise InputError(message, [remedy(say("matrix.as_rows"), unset=["matrix", "n_rows"])])
    labels = batch.texts[0] if label else batch.index
    rows = names if labels is None else label_texts(labels)
    if schema.named and sorted(rows) == sorted(names):
        cells = cells[[rows.index(name) for name in names]]
    return _naming(schema, names), cells


def _naming(schema: Schema, names: Sequence[str]) -> Naming:
    if not schema.named:
        return Naming(tuple(made_up_names(len(names))), None, len(names))
    return Naming(tuple(map(int, names)) if schema.numbered else tuple(names))


def _padded(given: Any) -> Any:
    """A triangle typed as lists of growing or shrinking length, with blanks for the other cells."""
    if not isinstance(given, list | tuple) or not all(isinstance(row, list | tuple) for row in given):
        return given
    p, lengths = len(given), [len(row) for row in given]
    if lengths == list(range(1, p + 1)):
        return [[*row, *[np.nan] * (p - len(row))] for row in given]
    if lengths == list(range(p, 0, -1)):
        return [[*[np.nan] * (p - len(row)), *row] for row in given]
    return given
