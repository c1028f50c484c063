"""The fitted map with its names: everything that needs no rows."""

from __future__ import annotations

import os
import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from eigenlens._engine.basis import Basis
from eigenlens._engine.matrices import Floats, dense
from eigenlens._errors import AnalysisWarning, InputError
from eigenlens._labelled import cached_table, component_names, frame, series
from eigenlens._model_file import read_model, write_model
from eigenlens._sources.chunks import Selection
from eigenlens._sources.matching import Naming, doubts, match_columns
from eigenlens._sources.readers import reader_for
from eigenlens._sources.source import Source
from eigenlens._text import say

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

    _basis: Basis
    _naming: Naming

    @property
    def variables(self) -> list[str] | list[int]:
        """The names of the analysed columns."""
        return list(self._naming.variables)  # type: ignore[return-value]

    @cached_table
    def mean(self) -> pd.Series[float]:
        """Each variable's mean, in its own units."""
        return series(self._basis.centring.mean, self.variables, "mean")

    @cached_table
    def std(self) -> pd.Series[float]:
        """Each variable's standard deviation (divisor n − 1), in its own units."""
        return series(self._basis.centring.std, self.variables, "std")

    @cached_table
    def eigenvalues(self) -> pd.Series[float]:
        """λ_j, where S u_j = λ_j u_j: the variance of each component's scores, largest first."""
        return series(self._basis.values, self._components, "eigenvalue")

    @cached_table
    def eigenvectors(self) -> pd.DataFrame:
        """u_kj, variables × components: the new axes, each of length 1."""
        view = self._basis.vectors.view()
        view.flags.writeable = False
        return self._by_variable(view)

    @cached_table
    def loadings(self) -> pd.DataFrame:
        """r_kj = u_kj √λ_j / √s_kk: the correlation of each variable with each component's scores."""
        return self._by_variable(self._basis.loadings)

    def transform(self, data: Any) -> pd.DataFrame:
        """The scores of new rows, X_C U, with the mean and scale of the fit.

        Columns are matched by name (an array's by position) and others are ignored. A row with a gap
        gets blank scores. Dask input gives a lazy Dask result.
        """
        basis = self._basis
        scores: pd.DataFrame = self._match(data).tabulate(
            lambda chunk: basis.scores(chunk.x), self._components
        )
        return scores

    def inverse_transform(self, scores: Any) -> pd.DataFrame:
        """The rows that have these scores, Y Uᵀ, in the data's own units.

        A frame may hold only some of the components; the others count as 0.
        """
        basis, reader = self._basis, reader_for(scores)
        present = set(reader.schema.names)
        if "RC1" in present and present.isdisjoint(self._components):
            raise InputError(say("fit.rotated_scores"))
        used = [j for j, name in enumerate(self._components) if name in present] or list(
            range(len(basis.values))
        )
        naming = Naming(tuple(self._components[j] for j in used))
        source = Source(reader, Selection(match_columns(reader.schema, naming)))
        rows: pd.DataFrame = source.tabulate(
            lambda chunk: basis.rebuild(dense(chunk.x), used), self.variables
        )
        return rows

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as JSON, for ``eigenlens.load``. No row or row label goes into the file."""
        write_model(path, self._basis, self._naming)

    def __repr__(self) -> str:
        return str(self._headline("model.model"))

    @property
    def _components(self) -> list[str]:
        return component_names(len(self._basis.values))

    def _by_variable(self, values: Floats) -> pd.DataFrame:
        return frame(values, self.variables, self._components)

    def _match(self, data: Any, labels: object = None) -> Source:
        """New rows, with this model's variables picked out."""
        if getattr(data, "ndim", 2) == 1 and hasattr(data, "iloc"):  # one row of a pandas frame
            data = data.to_frame().T.infer_objects()
        reader = reader_for(data)
        for doubt in doubts(reader.schema, self._naming):
            warnings.warn(str(doubt), AnalysisWarning, stacklevel=3)
        return Source(reader, Selection(match_columns(reader.schema, self._naming, labels)))

    def _headline(self, key: str) -> str:
        basis = self._basis
        matrix = say("model.correlation" if basis.centring.scaled else "model.covariance")
        sizes = {"n": basis.n_rows, "p": len(basis.vectors), "k": len(basis.values)}
        return say(key, matrix=matrix, share=basis.shares.sum(), **sizes)


def load(path: str | os.PathLike[str]) -> Model:
    """Read a model that ``save`` wrote, in this release or an earlier one. No code in the file is run."""
    return Model(*read_model(path))
