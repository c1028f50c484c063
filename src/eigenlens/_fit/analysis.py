"""The public face of a fit together with its rows, where it has them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from eigenlens._engine.matrices import Floats
from eigenlens._fit.fit import Fit
from eigenlens._fit.model import Model, headline
from eigenlens._fit.reading import reader_as_fitted
from eigenlens._fit.row_facts import with_row_facts
from eigenlens._options import as_list
from eigenlens._read.containers.readers import is_anndata
from eigenlens._rows import maps, supplementary
from eigenlens._rows.chunks import Chunk
from eigenlens._rows.labelled import as_text, cached_table, frame
from eigenlens._rows.matching import match_columns
from eigenlens._text import restate, say
from eigenlens._text.errors import InputError, warn
from eigenlens._text.notes import Note

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Analysis(Model):
    """The result of ``pca``, ``pca_from_matrix`` or ``merge``. It is immutable.

    Each table is a pandas object built on first use. Those with a row per row of the data are computed
    from the data then. If it has changed by that time, or the result has no rows, that is an ``InputError``.

    >>> import eigenlens
    >>> eigenlens.pca([[2, 1], [-2, -1], [1, 2], [-1, -2]]).variance_table.round(3)
         eigenvalue  share  cumulative_share
    PC1       6.000    0.9               0.9
    PC2       0.667    0.1               1.0
    """

    @property
    def notes(self) -> tuple[Note, ...]:
        """Whatever was decided or noticed on the way."""
        return self._fit.notes

    @property
    def n_rows(self) -> int | None:
        """The number of rows in the fit; ``None`` for a matrix that was given without it."""
        return self._fit.n_rows

    @property
    def total_variance(self) -> float:
        """trace S, of which the shares are parts however few components are kept."""
        return self._fit.basis.centring.total_variance

    @property
    def solver(self) -> str:
        """The solver that gave the answer."""
        return self._fit.solution.solver

    @property
    def model(self) -> Model:
        """The part that needs no rows."""
        return Model(with_row_facts(self._fit).without_rows())

    @cached_table
    def cross_covariance(self) -> pd.DataFrame:
        """λ_j u_kj: the covariance of each column of X_C with each component's scores."""
        return self._by_variable(self._fit.basis.vectors * self._fit.basis.values)

    @cached_table
    def composition(self) -> pd.DataFrame:
        """u_kj²: how much of each new axis is each old one. A column sums to 1."""
        return self._by_variable(self._fit.basis.vectors**2)

    @cached_table
    def covariance(self) -> pd.DataFrame:
        """S = X_Cᵀ X_C / (n − 1), which is the correlation matrix if the fit was scaled."""
        return frame(self._fit.matrix(), self._fit.variables, self._fit.variables)

    @cached_table
    def scores(self) -> pd.DataFrame:
        """y_j = X_C u_j, in the input's order. A row dropped for a gap keeps its place, blank."""
        fit = self._fit
        if fit.source is None or fit.fingerprint is None:
            return self._by_row(lambda chunk: fit.basis.scores(chunk.x))
        table: pd.DataFrame = fit.fingerprint.confirmed_scores(fit.source, fit.basis)
        return table

    @cached_table
    def row_contributions(self) -> pd.DataFrame:
        """w_i y_ij² / ((n − 1) λ_j): each fitted row's share of each component. A column sums to 1."""
        basis = self._fit.basis
        lengths = np.sqrt(basis.values) * np.sqrt(basis.weight - 1)
        return self._by_row(lambda chunk: chunk.frequencies[:, None] * (basis.scores(chunk.x) / lengths) ** 2)

    @cached_table
    def row_cos2(self) -> pd.DataFrame:
        """y_ij² / ‖x_i‖²: how much of each row's distance from the mean lies along each component."""
        basis = self._fit.basis

        def cos2(chunk: Chunk) -> Floats:
            lengths = basis.centring.squared_lengths(chunk.x)
            return np.asarray(basis.scores(chunk.x) ** 2 / np.where(lengths > 0, lengths, np.nan)[:, None])

        return self._by_row(cos2)

    @cached_table
    def supplementary_loadings(self) -> pd.DataFrame:
        """The correlation of each numeric supplementary column with each component's scores."""
        return supplementary.correlations_with_scores(self._fit.rows(), self._fit.basis)

    @cached_table
    def category_means(self) -> pd.DataFrame:
        """The mean scores of each category of each supplementary text column."""
        return supplementary.mean_scores_by_category(self._fit.rows(), self._fit.basis)

    def to_data_space(self, v: Any) -> Any:
        """X_C v, for a vector with one entry per variable, or a matrix of such columns.

        It takes the old axis f_k to column k of X_C, and the new axis u_j to the scores y_j.
        """
        return maps.to_data_space(self._fit.rows(), self._fit.basis, self._fit.variables, v)

    def to_feature_space(self, w: Any) -> Any:
        """X_Cᵀ w / (n − 1), for a vector with one entry per row of ``scores``, or a matrix of such columns.

        It takes the scores y_j to λ_j u_j. Rows outside the fit do not count, and weights do.
        """
        return maps.to_feature_space(self._fit.rows(), self._fit.basis, self._fit.variables, w)

    def flip(self, *components: str | int) -> Analysis:
        """A new analysis in which these components (``"PC2"`` or ``2``) point the other way."""
        signs = np.ones(len(self._fit.basis.values))
        for component in (each for given in components for each in as_list(given)):
            signs[self._fit.position(component)] = -1
        return Analysis(self._fit.signed(signs))

    def annotate(self, adata: Any) -> None:
        """Write the result into an AnnData, where scanpy's ``neighbors`` and ``pl.pca`` look for it.

        That is ``obsm["X_pca"]``, ``varm["PCs"]`` (with zeros for the genes that were left out) and
        ``uns["pca"]``. Cells and genes are matched by name. Cells that were not in the table are scored as
        by ``transform``.
        """
        fit = self._fit
        if not is_anndata(adata):
            raise InputError(say("model.needs_anndata", kind=type(adata).__name__))
        columns = match_columns(reader_as_fitted(fit, adata).schema, fit.naming).variables
        if max(columns) >= adata.n_vars:
            raise InputError(say("model.not_all_genes"))
        vectors = np.zeros((adata.n_vars, len(fit.components)))
        vectors[list(columns)] = fit.basis.vectors
        adata.obsm["X_pca"], adata.varm["PCs"] = self._scores_of_cells(adata), vectors
        adata.uns["pca"] = {
            "params": {"zero_center": True, "use_highly_variable": False},
            "variance": fit.basis.values.copy(),
            "variance_ratio": fit.basis.shares,
        }

    def _scores_of_cells(self, adata: Any) -> Floats:
        import pandas as pd

        names = adata.obs_names
        if self._fit.source is not None and isinstance(scores := self.scores, pd.DataFrame):
            labels = scores.index.astype(str)
            is_unlabelled = isinstance(scores.index, pd.RangeIndex) and len(labels) == len(names)
            if labels.equals(names) or (is_unlabelled and not names.isin(labels).all()):
                return np.array(scores, float)
            if labels.is_unique and names.isin(labels).all():
                return np.array(scores, float)[labels.get_indexer(names)]
        return np.array(self.transform(adata), float)

    def __repr__(self) -> str:
        fit, notes = self._fit, self.notes
        variance = self.variance_table.rename(columns=lambda name: say(f"model.{name}"))
        loadings = f"{say('model.loadings')}\n{as_text(self.loadings)}"
        parts = [headline(fit, "analysis"), as_text(variance), loadings]
        parts += [fit.estimate.description] if fit.estimate.latent else []
        parts += [restate(n.message) for n in notes if (n.code, n.level) == ("non-numeric-column", "info")]
        parts += [say("model.warning", text=n.message) for n in notes if n.level == "warning"]
        return "\n\n".join(parts)

    def _by_row(self, work: Callable[[Chunk], Floats]) -> pd.DataFrame:
        table: pd.DataFrame = self._fit.rows().tabulate(work, self._fit.components)
        return table


def finished(fit: Fit) -> Analysis:
    """The result that a public function returns, once the fit's warnings have been issued to its caller."""
    for note in fit.notes:
        if note.level == "warning":
            warn(note, stacklevel=3)
    return Analysis(fit)
