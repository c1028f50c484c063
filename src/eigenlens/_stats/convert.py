"""The same analysis in the conventions of other tools."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from eigenlens._engine.matrices import Floats
from eigenlens._engine.signs import conventional_signs
from eigenlens._fit.analysis import Analysis
from eigenlens._fit.fit import Fit
from eigenlens._fit.model import fit_of
from eigenlens._prepare.steps.categories import categories_of
from eigenlens._rows.labelled import as_text, cached_table, frame, series
from eigenlens._text import say
from eigenlens._text.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

_TIE = 1e-9


def largest_entry_signs(vectors: Floats) -> Floats:
    """±1 per column, to make its largest entry positive: scikit-learn's rule. In a tie the first decides."""
    high, low = vectors.max(axis=0), -vectors.min(axis=0)
    signs = np.where(high < low, -1.0, 1.0)
    for j in np.flatnonzero(abs(high - low) <= _TIE * high):
        signs[j] = np.sign(vectors[np.argmax(abs(vectors[:, j]) >= (1 - 2 * _TIE) * high[j]), j])
    return signs


def _first_entry_signs(vectors: Floats) -> Floats:
    return np.where(vectors[0] < 0, -1.0, 1.0)


@dataclass(frozen=True)
class _Tool:
    """The few choices in which tools differ."""

    name: str
    standardises_by: Literal["n", "n-1"]
    """The divisor in the standard deviations by which it scales the columns."""
    divides_by: Literal["n", "n-1", "1"]
    """The divisor that turns the scores' sums of squares into its eigenvalues."""
    signs: Callable[[Floats], Floats] | None
    """``None`` where it prints whatever LAPACK returned."""
    stretches_loadings: bool = False
    """Whether it multiplies each eigenvector by the root of its eigenvalue."""
    shrinks_scores: bool = False
    """Whether it divides the scores by that root."""


_TOOLS = {
    "prcomp": _Tool("R prcomp", "n-1", "n-1", None),
    "princomp": _Tool("R princomp", "n", "n", _first_entry_signs),
    "sklearn": _Tool("scikit-learn", "n", "n-1", largest_entry_signs),
    "factominer": _Tool("FactoMineR", "n", "n", conventional_signs, stretches_loadings=True),
    "psych": _Tool("R psych", "n-1", "n-1", conventional_signs, stretches_loadings=True, shrinks_scores=True),
    "statsmodels": _Tool("statsmodels", "n", "1", None, shrinks_scores=True),
}


@dataclass(frozen=True, eq=False, repr=False)
class Converted:
    """An analysis as another tool would print it."""

    _fit: Fit
    _tool: _Tool

    @cached_table
    def eigenvalues(self) -> pd.Series[float]:
        """λ, with the tool's divisors."""
        return series(self._values, self._fit.components, "eigenvalue")

    @cached_table
    def loadings(self) -> pd.DataFrame:
        """What the tool calls loadings, variables × components: u, or u times the root of its eigenvalue."""
        lengths = np.sqrt(self._values) if self._tool.stretches_loadings else 1
        fit = self._fit
        loadings = fit.basis.vectors * lengths
        if categories := categories_of(fit.recipe):
            # FAMD puts a category at the mean of its rows' scores. MCA standardises them first.
            shares = np.array([[each.share] for each in categories.values()])
            means = np.nan_to_num(fit.basis.loadings[-len(shares) :]) * np.sqrt((1 - shares) / shares)
            loadings[-len(shares) :] = means * (lengths if fit.recipe.inputs else 1)
        return frame(loadings * self._signs + 0.0, fit.variables, fit.components)

    @cached_table
    def scores(self) -> pd.DataFrame:
        """y, in the tool's units."""
        basis = self._fit.basis
        variances = self._inflation / (self._values if self._tool.shrinks_scores else 1)
        factors = self._signs * np.sqrt(variances)
        table: pd.DataFrame = self._fit.rows().tabulate(
            lambda chunk: basis.scores(chunk.x) * factors, self._fit.components
        )
        return table

    def __repr__(self) -> str:
        tool = self._tool
        loadings = say("convert.stretched" if tool.stretches_loadings else "convert.eigenvectors")
        if categories_of(self._fit.recipe):
            loadings = say("convert.coordinates")
        parts = [
            say("convert.title", tool=tool.name),
            as_text(self.eigenvalues.rename(say("convert.eigenvalue"))),
            f"{loadings}\n{as_text(self.loadings)}",
        ]
        return "\n\n".join(parts if tool.signs else [*parts, say("convert.any_sign")])

    def _relative(self, divisor: str) -> float:
        """(n − 1) / divisor. With weights, n is their sum."""
        if divisor == "n-1":
            return 1
        self._fit.require(self._tool.name, "n_rows")
        n = self._fit.basis.weight
        return (n - 1) / (n if divisor == "n" else 1)

    @property
    def _inflation(self) -> float:
        """How many times larger the squares of the tool's X_C are than ours."""
        power, recipe = self._fit.basis.centring.scaling.power, self._fit.recipe
        inflation = float(self._relative(self._tool.standardises_by) ** -power) if power else 1
        is_mca = recipe.beside.texts and not recipe.inputs  # which averages over its columns, where FAMD sums
        return inflation / len(recipe.beside.texts) if is_mca else inflation

    @property
    def _values(self) -> Floats:
        return self._fit.basis.values * (self._inflation * self._relative(self._tool.divides_by))

    @property
    def _signs(self) -> Floats:
        vectors = self._fit.basis.vectors
        return self._tool.signs(vectors) if self._tool.signs else np.ones(vectors.shape[1])


def convert(result: Analysis, tool: str) -> Converted:
    """The ``eigenvalues``, ``loadings`` and ``scores`` of the kept components, as another tool gives them.

    ``tool`` is ``"prcomp"``, ``"princomp"``, ``"sklearn"``, ``"factominer"``, ``"psych"`` or
    ``"statsmodels"``. They differ in dividing by n or n − 1, in whether a loading is u or u·√λ, and in
    whether the scores are y or y / √λ. Signs follow the tool's rule; ``prcomp`` and statsmodels have none,
    so there they stay those of ``result``. Of these tools only FactoMineR fits categories: their rows of
    ``loadings`` are its coordinates, those of FAMD or, with no numbers, of MCA.

    >>> import eigenlens
    >>> result = eigenlens.pca([[2, 1], [-2, -1], [1, 2], [-1, -2]])
    >>> convert(result, "princomp").eigenvalues.round(3).tolist()  # λ · (n − 1) / n
    [4.5, 0.5]
    """
    fit = fit_of(result, "convert")
    if not isinstance(tool, str) or tool.casefold() not in _TOOLS:
        raise InputError(say("convert.no_such_tool", tool=tool, tools=list(_TOOLS)))
    if categories_of(fit.recipe) and tool.casefold() != "factominer":
        raise InputError(say("convert.no_categories", tool=_TOOLS[tool.casefold()].name))
    return Converted(fit, _TOOLS[tool.casefold()])
