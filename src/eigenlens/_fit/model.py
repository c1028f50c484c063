"""The public face of a fit without its rows."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from numpy.typing import DTypeLike

from eigenlens._engine.filling import Imputer
from eigenlens._engine.matrices import Floats, dense
from eigenlens._engine.projection import FEW_CELLS
from eigenlens._fit.fit import Fit
from eigenlens._fit.model_file import read_model, write_model
from eigenlens._fit.reading import reader_as_fitted
from eigenlens._fit.ties import tied_components
from eigenlens._read.containers.readers import reader_for
from eigenlens._read.tabular import made_up_names
from eigenlens._roles.new_rows import without_new_codes
from eigenlens._roles.row_labels import without_rows
from eigenlens._rows.columns import Finder
from eigenlens._rows.constants import ConstantWatch
from eigenlens._rows.labelled import cached_table, frame, series
from eigenlens._rows.matching import Naming, doubts, matched_source
from eigenlens._rows.metadata import with_metadata
from eigenlens._rows.scoring import score_table
from eigenlens._rows.source import Source
from eigenlens._text import say
from eigenlens._text.arguments import float_type, one_of, whole_number, yes_or_no
from eigenlens._text.errors import InputError, warn

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """The map from a table's variables to its components. It holds no rows.

    Get one from ``result.model`` or ``eigenlens.load``.

    >>> import eigenlens
    >>> model = eigenlens.pca([[2, 1], [-2, -1], [1, 2], [-1, -2]]).model
    >>> model.transform([[3, 3]]).round(3).abs()
         PC1  PC2
    0  4.243  0.0
    """

    _fit: Fit

    @property
    def variables(self) -> list[Any]:
        """The names of the analysed columns, or the coordinates of a field's points."""
        return list(self._fit.variables)

    @cached_table
    def mean(self) -> pd.Series[float]:
        """Each variable's mean, in its own units, after the steps of the recipe."""
        self._fit.require("mean", "mean")
        return series(self._fit.basis.centring.mean, self._fit.variables, "mean")

    @cached_table
    def std(self) -> pd.Series[float]:
        """Each variable's standard deviation (divisor n − 1), in the units of ``mean``."""
        self._fit.require("std", "std")
        return series(self._fit.basis.centring.std, self._fit.variables, "std")

    @cached_table
    def eigenvalues(self) -> pd.Series[float]:
        """λ_j, where S u_j = λ_j u_j: the variance of each component's scores, largest first."""
        return series(self._fit.basis.values, self._fit.components, "eigenvalue")

    @cached_table
    def eigenvectors(self) -> pd.DataFrame:
        """u_kj, variables × components: the new axes, each of length 1."""
        view = self._fit.basis.vectors.view()
        view.flags.writeable = False
        return self._by_variable(view)

    @cached_table
    def loadings(self) -> pd.DataFrame:
        """r_kj = u_kj √λ_j / √s_kk: the correlation of each variable with each component's scores."""
        return self._by_variable(self._fit.basis.loadings)

    @cached_table
    def squared_loadings(self) -> pd.DataFrame:
        """Columns × components: r_kj², or for categories η², the share of λ_j that lies between them."""
        fit, recipe, squares = self._fit, self._fit.recipe, self._fit.basis.loadings**2
        if not recipe.beside.texts:
            return self._by_variable(squares)
        # A category is a 0/1 variable whose mean is its share, and η² = Σ (1 − share) r² over them.
        origins, names = np.array(recipe.origins), (*recipe.inputs, *recipe.beside.texts)
        is_category = origins >= len(recipe.inputs)
        squares[is_category] = np.nan_to_num(squares * (1 - fit.basis.centring.mean[:, None]))[is_category]
        columns = dict.fromkeys(recipe.origins)
        sums = np.array([squares[origins == k].sum(axis=0) for k in columns])
        return frame(sums, [names[k] for k in columns], fit.components)

    @cached_table
    def variance_table(self) -> pd.DataFrame:
        """λ_j, its share λ_j / trace S, and the running sum of the shares."""
        basis = self._fit.basis
        values = np.column_stack([basis.values, basis.shares, basis.cumulative_shares])
        return frame(values, self._fit.components, ["eigenvalue", "share", "cumulative_share"])

    @cached_table
    def communalities(self) -> pd.Series[float]:
        """Σ_j r_kj²: the share of each variable's variance that the kept components carry."""
        return series((self._fit.basis.loadings**2).sum(axis=1), self._fit.variables, "communality")

    def first(self, k: int) -> Self:
        """The same result with only its leading ``k`` components."""
        fit, k = self._fit, whole_number("k", k, least=1)
        if k > len(fit.components):
            raise InputError(say("model.too_few_kept", k=k, kept=len(fit.components)))
        return type(self)(with_count(fit, k))

    def transform(
        self, data: Any, *, whiten: bool = False, dtype: DTypeLike | None = None, missing: str = "blank"
    ) -> pd.DataFrame:
        """The scores of new rows, X_C U, with the preparation, mean and scale of the fit.

        Columns are matched by name (an array's by position) and others are ignored; one row may be given
        as a vector. ``whiten`` divides the scores by √λ, so that the fitted rows' have a variance of 1.
        ``dtype`` is ``"float64"`` or ``"float32"``. A row with a gap gets blank scores, unless ``missing``
        is ``"impute"``. Dask input gives a lazy Dask result.
        """
        fit, kind, whiten = self._fit, float_type("dtype", dtype), yes_or_no("whiten", whiten)
        if missing == "blank" and (rows := self._as_plain_rows(data)) is not None:
            # Serving one row at a time: opening a reader would take longer than the product.
            import pandas as pd

            values = fit.basis.centring.times(rows, fit.basis.vectors)
            values = (values / np.sqrt(fit.basis.values) if whiten else values).astype(kind, copy=False)
            return pd.DataFrame(values, columns=self._headings.view(), copy=False)
        projection = fit.basis.projection(whiten=whiten, dtype=kind, single=fit.shape.single)
        scores: pd.DataFrame = score_table(new_rows(fit, data, missing=missing), projection, fit.components)
        return scores

    def inverse_transform(self, scores: Any) -> pd.DataFrame:
        """The rows that have these scores, Y Uᵀ, in the data's own units.

        The recipe is undone from its end, as long as its steps are ``log``, ``log1p`` or ``sqrt``. Any other
        step, such as ``per`` or ``snv``, stays done, with all before it. A frame may hold only some of the
        components; the others count as 0.
        """
        fit, reader = self._fit, reader_for(scores)
        fit.require("inverse_transform", "mean", "std")
        basis, recipe, present = fit.basis, fit.recipe, set(reader.schema.names)
        if "RC1" in present and present.isdisjoint(fit.components):
            raise InputError(say("fit.rotated_scores"))
        used = [j for j, name in enumerate(fit.components) if name in present] or range(len(basis.values))
        source = matched_source(reader, Naming(tuple(fit.components[j] for j in used)))
        headings = fit.variables if fit.naming.headings is None else fit.naming.headings
        rows: pd.DataFrame = source.tabulate(
            lambda chunk: recipe.undo(basis.rebuild(dense(chunk.x), used)), headings
        )
        return rows

    def affine(self, whiten: bool = False) -> tuple[Floats, Floats]:
        """W and b such that the scores of raw rows x are x W + b, for use where eigenlens is not.

        W has a row for each column that ``transform`` reads, in the order of the fitted table. It is refused
        if a step of the recipe is not linear. Far from zero, ``transform`` keeps more digits than this.

        >>> import eigenlens
        >>> weights, offset = eigenlens.pca([[3, 1], [-1, 1], [1, 1]]).model.affine()
        >>> weights.ravel().tolist(), offset.tolist()
        ([1.0, 0.0], [-1.0])
        """
        fit = self._fit
        fit.require("affine", "mean", "std")
        centring, axes = fit.basis.centring, fit.basis.projection(whiten=yes_or_no("whiten", whiten)).axes
        weights = axes * centring.gain[:, None]
        return fit.recipe.pulled_back(weights), -(centring.mean @ weights + centring.remainder @ weights)

    def save(self, path: str | os.PathLike[str], *, mergeable: bool = False) -> None:
        """Write the model as JSON, for ``eigenlens.load``. No row or row label goes into the file.

        ``mergeable`` stores S as well, so that ``eigenlens.merge`` can add rows to the loaded model.
        """
        write_model(path, self._fit, mergeable=yes_or_no("mergeable", mergeable))

    def __repr__(self) -> str:
        return headline(self._fit, "model")

    def _as_plain_rows(self, data: Any) -> Floats | None:
        """``data`` as a table, if it is a small array of finite floats that can be scored as it stands."""
        if type(data) is not np.ndarray or data.dtype.char not in "fd" or not 0 < data.size <= FEW_CELLS:
            return None
        rows = (data[None] if data.ndim == 1 else data).astype(float, copy=False)
        is_plain = rows.shape[1:] == (self._plain_width,) and np.count_nonzero(np.isfinite(rows)) == rows.size
        return rows if is_plain else None

    @cached_property
    def _plain_width(self) -> int | None:
        """That of an array whose columns are the variables, if it needs no preparing and no checks."""
        fit, naming, p = self._fit, self._fit.naming, self._fit.shape.p
        codes = fit.reading.options.get("na_values") or fit.reading.conventions.keys() - {"units"}
        if fit.recipe or fit.unknown or codes or fit.basis.centring.has_constants or naming.given_names:
            return None
        return p if naming.unnamed_width is None or naming.variables == made_up_names(p) else None

    @cached_property
    def _headings(self) -> pd.Index[str]:
        return self.eigenvalues.index.view()

    def _by_variable(self, values: Floats) -> pd.DataFrame:
        return frame(values, self._fit.variables, self._fit.components)


def load(path: str | os.PathLike[str]) -> Model:
    """Read a model that ``save`` wrote, in this release or an earlier one. No code in the file is run."""
    return Model(read_model(path))


def fit_of(result: object, function: str = "") -> Fit:
    """The fit behind a result or a model that was passed to ``function``."""
    if not isinstance(result, Model):
        raise InputError(say("model.needs_analysis", function=function, kind=type(result).__name__))
    return result._fit  # noqa: SLF001


def with_count(fit: Fit, count: int) -> Fit:
    """The leading components, as if just so many had been asked for."""
    shorter = fit.first(count)
    notes = [note for note in fit.notes if note.code != "tied-components"]
    notes += tied_components(shorter.solution)
    call = fit.call and replace(fit.call, first=count)
    method = replace(fit.method, counted_by="count", count=count, variance=None)
    return replace(shorter, method=method, notes=tuple(notes), call=call)


def new_rows(
    fit: Fit,
    data: Any,
    labels: object = None,
    *,
    missing: str = "blank",
    metadata: Any = None,
    exclude_rows: Any = (),
) -> Source:
    """``data`` with the fit's variables picked out and prepared."""
    if fit.unknown:
        fit.require(say("matrix.scoring"), "mean", "std")
    reader, centring = reader_as_fitted(fit, data), fit.basis.centring
    conventions = fit.reading.conventions
    reader = without_new_codes(reader, conventions, fit.names, centring.mean, centring.std, fit.recipe)
    if metadata is not None:
        is_known = Finder(reader.schema).get(fit.naming.label_column) is not None
        key = labels or (fit.naming.label_column if is_known else None)
        reader = with_metadata(reader, metadata, key, exclude_rows)
    for doubt in doubts(reader.schema, fit.naming):
        warn(doubt, stacklevel=3)
    source = without_rows(matched_source(reader, fit.naming, fit.recipe, labels), exclude_rows)
    source = source.changed(gaps_are_zero=True) if fit.reading.gaps_are_zero else source
    if centring.has_constants:
        resolution = np.maximum(fit.shape.resolution, source.shape.resolution)
        source = source.changed(constants=ConstantWatch.of(centring, fit.names, resolution))
    if one_of("missing", missing, ("blank", "impute")) == "blank":
        return source
    fit.require(say("matrix.filling"), "n_rows")
    own = fit.source.selection.imputer if fit.source else None
    return source.changed(imputer=own or Imputer.of(fit.basis))


def headline(fit: Fit, kind: Literal["model", "analysis"]) -> str:
    """One line on what was analysed and how much of it was kept."""
    basis = fit.basis
    sizes = {"n": basis.n_rows, "p": len(basis.vectors), "k": len(basis.values)}
    key = f"model.{kind}" if fit.n_rows else "model.of_matrix"
    return str(say(key, matrix=fit.matrix_name, share=basis.cumulative_shares[-1], **sizes))
