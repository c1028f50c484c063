"""A model together with the rows it was fitted on."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from eigenlens._engine import memory
from eigenlens._engine.matrices import Floats
from eigenlens._engine.moments import gather
from eigenlens._engine.solve import Solution
from eigenlens._errors import InputError
from eigenlens._labelled import as_text, cached_table, frame, series
from eigenlens._model import Model
from eigenlens._notes import Note
from eigenlens._sources import maps, supplementary
from eigenlens._sources.chunks import Chunk
from eigenlens._sources.columns import as_list
from eigenlens._sources.fingerprint import Fingerprint
from eigenlens._sources.source import Source
from eigenlens._text import restate, say

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Analysis(Model):
    """The result of ``eigenlens.pca``. It is immutable; each table is a pandas object built on first use.

    Tables with a row per row of the data are computed from the data when first asked for. If the data
    has changed by then, that is an ``InputError``.

    >>> import eigenlens
    >>> eigenlens.pca([[2, 1], [-2, -1], [1, 2], [-1, -2]]).variance_table.round(3)
         eigenvalue  share  cumulative_share
    PC1       6.000    0.9               0.9
    PC2       0.667    0.1               1.0
    """

    notes: tuple[Note, ...]
    """Whatever was decided or noticed on the way."""
    _solution: Solution
    _source: Source
    """Its names and shape are always valid; read its rows through ``_rows``."""
    _witness: Fingerprint
    _arguments: Mapping[str, Any]
    """Those given to ``pca`` that differ from their defaults."""
    _memo: dict[object, Any] = field(default_factory=dict)
    """Costly answers about the whole matrix, which flipped and shortened copies of this analysis share."""

    @property
    def n_rows(self) -> int:
        """The number of rows in the fit."""
        return self._basis.n_rows

    @property
    def total_variance(self) -> float:
        """trace S, of which the shares are parts however few components are kept."""
        return self._basis.centring.total_variance

    @property
    def solver(self) -> str:
        """The solver that gave the answer."""
        return self._solution.solver

    @property
    def model(self) -> Model:
        """The part that needs no rows."""
        return Model(self._basis, self._naming)

    @cached_table
    def variance_table(self) -> pd.DataFrame:
        """λ_j, its share λ_j / trace S, and the running sum of the shares."""
        basis = self._basis
        values = np.column_stack([basis.values, basis.shares, basis.cumulative_shares])
        return frame(values, self._components, ["eigenvalue", "share", "cumulative_share"])

    @cached_table
    def cross_covariance(self) -> pd.DataFrame:
        """λ_j u_kj: the covariance of each column of X_C with each component's scores."""
        return self._by_variable(self._basis.vectors * self._basis.values)

    @cached_table
    def composition(self) -> pd.DataFrame:
        """u_kj²: how much of each new axis is each old one. A column sums to 1."""
        return self._by_variable(self._basis.vectors**2)

    @cached_table
    def communalities(self) -> pd.Series[float]:
        """Σ_j r_kj²: the share of each variable's variance that the kept components carry."""
        return series((self._basis.loadings**2).sum(axis=1), self.variables, "communality")

    @cached_table
    def covariance(self) -> pd.DataFrame:
        """S = X_Cᵀ X_C / (n − 1), which is the correlation matrix if the fit was scaled."""
        return frame(self._matrix, self.variables, self.variables)

    @cached_table
    def scores(self) -> pd.DataFrame:
        """y_j = X_C u_j, in the input's order. A row dropped for a gap keeps its place, blank."""
        basis = self._basis
        return self._by_row(lambda chunk: basis.scores(chunk.x))

    @cached_table
    def row_contributions(self) -> pd.DataFrame:
        """w_i y_ij² / ((n − 1) λ_j): each fitted row's share of each component. A column sums to 1."""
        basis = self._basis
        lengths = np.sqrt(basis.values) * np.sqrt(basis.weight - 1)
        return self._by_row(lambda chunk: chunk.frequencies[:, None] * (basis.scores(chunk.x) / lengths) ** 2)

    @cached_table
    def row_cos2(self) -> pd.DataFrame:
        """y_ij² / ‖x_i‖²: how much of each row's distance from the mean lies along each component."""
        basis = self._basis

        def cos2(chunk: Chunk) -> Floats:
            lengths = basis.centring.squared_lengths(chunk.x)
            return np.asarray(basis.scores(chunk.x) ** 2 / np.where(lengths > 0, lengths, np.nan)[:, None])

        return self._by_row(cos2)

    @cached_table
    def supplementary_loadings(self) -> pd.DataFrame:
        """The correlation of each numeric supplementary column with each component's scores."""
        return supplementary.correlations_with_scores(self._rows(), self._basis)

    @cached_table
    def category_means(self) -> pd.DataFrame:
        """The mean scores of each category of each supplementary text column."""
        return supplementary.mean_scores_by_category(self._rows(), self._basis)

    def to_data_space(self, v: Any) -> Any:
        """X_C v, for a vector with one entry per variable, or a matrix of such columns.

        It takes the old axis f_k to column k of X_C, and the new axis u_j to the scores y_j.
        """
        return maps.to_data_space(self._rows(), self._basis, self.variables, v)

    def to_feature_space(self, w: Any) -> Any:
        """X_Cᵀ w / (n − 1), for a vector with one entry per row of ``scores``, or a matrix of such columns.

        It takes the scores y_j to λ_j u_j. Rows outside the fit do not count, and weights do.
        """
        return maps.to_feature_space(self._rows(), self._basis, self.variables, w)

    def flip(self, *components: str | int) -> Analysis:
        """A new analysis in which these components (``"PC2"`` or ``2``) point the other way."""
        signs = np.ones(len(self._basis.values))
        for component in (each for given in components for each in as_list(given)):
            signs[self._position(component)] = -1
        return self._signed(signs)

    def __repr__(self) -> str:
        warnings = [say("model.warning", text=note.message) for note in self.notes if note.level == "warning"]
        left_out = [
            note.message for note in self.notes if (note.code, note.level) == ("non-numeric-column", "info")
        ]
        variance = self.variance_table.set_axis(
            [say(f"model.{name}") for name in self.variance_table], axis=1
        )
        loadings = f"{say('model.loadings')}\n{as_text(self.loadings)}"
        return "\n\n".join(
            [
                self._headline("model.analysis"),
                as_text(variance),
                loadings,
                *map(restate, left_out),
                *warnings,
            ]
        )

    # For the layers above.

    def _rows(self) -> Source:
        """The source, once it is seen to hold the rows of the fit still."""
        self._witness.confirm(self._source, self._basis)
        return self._source

    def _by_row(self, work: Any) -> pd.DataFrame:
        table: pd.DataFrame = self._rows().tabulate(work, self._components)
        return table

    def _position(self, component: object) -> int:
        """From 0, of a component given as ``"PC2"`` or ``2``."""
        name = str(component).upper()
        name = name if name.startswith("PC") else f"PC{name}"
        if name not in self._components:
            raise InputError(say("model.no_such_component", name=component, names=self._components))
        return self._components.index(name)

    def _signed(self, signs: Floats) -> Analysis:
        return self._solved_as(replace(self._solution, basis=self._basis.signed(signs)))

    @property
    def _count_was_chosen(self) -> bool:
        return bool({"n_components", "variance"} & set(self._arguments))

    def _first(self, count: int) -> Analysis:
        """The same analysis with only the leading components; the notes stay as they are."""
        return self._solved_as(self._solution.first(count))

    def _solved_as(self, solution: Solution) -> Analysis:
        return replace(self, _basis=solution.basis, _solution=solution)

    @cached_property
    def _matrix(self) -> Floats:
        """S as an array, which must not be written to."""
        moments, p = self._solution.moments, len(self._basis.vectors)
        if not moments.full:
            memory.require(6.0 * p * p, say("fit.table_of", n=p, p=p), say("fit.use_the_maps"))
            moments = gather(self._rows(), full=True)
        return self._basis.centring.covariance(moments)


def expect_analysis(result: object, function: str) -> Analysis:
    """``result``, if it is what ``pca`` returns."""
    if not isinstance(result, Analysis):
        key = "model.needs_rows" if isinstance(result, Model) else "model.needs_analysis"
        raise InputError(say(key, function=function, kind=type(result).__name__))
    return result
