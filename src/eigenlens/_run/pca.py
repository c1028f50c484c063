"""``pca``: from the caller's data and arguments, through each stage in turn, to an Analysis."""

from typing import Any, Literal

from eigenlens._fit.analysis import Analysis, finished
from eigenlens._options import Options
from eigenlens._run.stages import fit_table
from eigenlens._text import say
from eigenlens._text.progress import showing_progress, task


def pca(
    data: Any,
    n_components: int | Literal["auto"] | None = None,
    *,
    variance: float | None = None,
    scale: bool | Literal["pareto"] = False,
    columns: Any = None,
    exclude: Any = None,
    labels: Any = None,
    supplementary: Any = None,
    exclude_rows: Any = None,
    supplementary_rows: Any = None,
    weights: Any = None,
    missing: str = "auto",
    solver: str = "auto",
    progress: bool | None = None,
    per: Any = None,
    log: Any = None,
    log1p: Any = None,
    column_weights: Any = None,
    names: Any = None,
    metadata: Any = None,
    categorical: Any = None,
    weight_kind: Literal["frequency", "sampling"] | None = None,
    robust: bool = False,
    as_is: bool = False,
    include: Any = None,
    include_rows: Any = None,
    prepare: Any = None,
    long: Any = None,
    answers: Any = None,
    layer: str | None = None,
    polychoric: bool = False,
    mixed: bool = False,
) -> Analysis:
    """Principal component analysis: the eigenvalues and eigenvectors of S = X_Cᵀ X_C / (n − 1).

    Parameters
    ----------
    data
        An array, a nested list, a pandas, Polars or Arrow frame, a SciPy sparse matrix, a Dask array or
        frame, a path, a list of paths, or a ``Table`` from ``read_table``; an h5py or zarr array, an AnnData
        or an xarray ``DataArray``; or an iterator of batches, which gives a result without rows.
        It is never changed.
    n_components
        How many to keep. ``None`` keeps all up to the rank; ``"auto"`` asks ``choose_components``.
    variance
        Instead, keep the fewest components whose cumulative share reaches this, in (0, 1].
    scale
        Divide each column by its standard deviation, so that S is the correlation matrix.
        ``"pareto"`` divides by the root of the standard deviation.
    columns, exclude
        The columns to analyse, or to leave out. ``"first..last"`` is a range, ``*`` and ``?`` are
        wildcards, and a mask of booleans marks columns.
    labels
        The column that names the rows, or one label per row.
    supplementary
        Columns that the components describe but that stay out of the fit.
    exclude_rows, supplementary_rows
        Labels of rows to leave out altogether, or to score without fitting them.
    weights
        A column or a vector of frequencies: a weight of 3 is that row three times.
    missing
        ``"auto"`` drops the rows that have a gap if that loses at most a fifth of them, and else imputes.
        Or ``"drop"`` them always, use ``"pairwise"`` complete rows, ``"impute"`` the gaps, count them as
        ``"zero"``, or raise an ``"error"``.
    solver
        ``"auto"`` starts with the fastest and moves to a more exact one when needed. ``"covariance"``,
        ``"gram"``, ``"qr"`` or ``"krylov"`` forces one.
    progress
        ``None`` shows a bar in a terminal or notebook once the work has taken two seconds.
    per
        A column, such as a population, by which each analysed column is divided. It is not analysed.
    log, log1p
        The columns to replace by ln x, or by ln(1 + x), after ``per``; ``True`` for all of them.
    column_weights
        What each column's variance is multiplied by after scaling: a vector, or a mapping by name.
        For a ``DataArray`` it may be another, which is matched by coordinate.
    names
        A name for each column of an array or a sparse matrix.
    metadata
        A frame or a path with further columns about the rows, joined by their labels. They are never fitted.
    categorical
        Columns of codes, to be described as supplementary categories.
    weight_kind
        ``"frequency"``, or ``"sampling"`` for weights that say how much a row stands for. Their size then
        does not matter, and tests go by Kish's (Σw)² / Σw². ``None`` goes by whether they are whole.
    robust
        Find the rows that do not follow the majority, and make them supplementary rows.
    as_is
        Take the table literally. Otherwise totals, identifiers, columns that say when, where or which, and
        codes for gaps are kept out of the fit, each with a note.
    include, include_rows
        Columns and rows to fit although they look like one of those.
    prepare
        A step's name, or a list of them to run in order: ``"log"``, ``"log1p"``, ``"sqrt"``, ``"snv"``,
        ``"msc"``, ``"smooth:W"``, ``"derivative1:W"``, ``"derivative2:W"``, ``"total:T"``,
        ``"size-factors"``, ``"hellinger"``, ``"clr:C"`` or ``"top:N"``. The model repeats them on new rows.
        ``"per:COLUMN"`` divides by a column, and ``"log:COLUMN"`` takes the logarithm of just that one.
    long
        For a table with one measurement per line: the columns that hold its row, its variable and its value.
    answers
        The words of a rating scale, lowest first. A column of those words counts 1, 2, ….
    layer
        The layer of an AnnData to analyse in place of ``X``.
    polychoric
        Analyse the polychoric correlations of ordered answers.
    mixed
        Fit the columns of categories beside those of numbers (FAMD; with no numbers, MCA).

    Examples
    --------
    >>> result = pca([[2, 1], [-2, -1], [1, 2], [-1, -2]])
    >>> result.loadings.round(3)
          PC1    PC2
    x1  0.949  0.316
    x2  0.949 -0.316
    """
    arguments = dict(locals())
    del arguments["data"], arguments["progress"]
    with showing_progress(progress), task(lambda: say("fit.solving")):
        fit = fit_table(data, Options(**arguments))
    return finished(fit)
