"""The part of a result that a figure has room for, however many variables and components there are."""

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats, dense
from eigenlens._engine.moments import Moments, merge, summarize
from eigenlens._engine.parts import Part
from eigenlens._engine.solve import Solution
from eigenlens._fit.fit import Fit
from eigenlens._prepare.steps.categories import categories_of
from eigenlens._stats.attention import shares_after
from eigenlens._stats.components import Components

_LARGEST_WHOLE_MATRIX = 2000
_SECTORS = 24


def best_by_direction(loadings: Floats) -> NDArray[np.int64]:
    """An order of the rows of ``loadings`` (variables × 2) in which the first few describe the plane well.

    The longest arrows come first, but each longer one in the same direction counts against an arrow:
    of many variables, the longest alone would be one bundle, and say one thing. Blanks are left out.
    """
    carried = (loadings**2).sum(axis=1).round(9)
    order = np.argsort(-carried, kind="stable")[: np.isfinite(carried).sum()]
    sectors = np.round(np.arctan2(loadings[order, 1], loadings[order, 0]) * _SECTORS / (2 * np.pi)) % _SECTORS
    ahead = np.zeros(len(order))
    for sector in range(_SECTORS):
        ahead[sectors == sector] = np.arange((sectors == sector).sum())
    return order[np.argsort(-carried[order] / (1 + 2 * ahead), kind="stable")]


def shares_by_step(solution: Solution, steps: int, leading: int) -> Floats:
    """Steps 0, 1, … × components: the shares of the leading ones, then of the rest together if any."""
    shares = np.array([shares_after(solution, step) for step in range(steps + 1)])
    if shares.shape[1] <= leading + 1 and np.isclose(shares[0].sum(), 1):
        return shares
    return np.column_stack([shares[:, :leading], np.maximum(1 - shares[:, :leading].sum(axis=1), 0)])


def covariances_among(fit: Fit, variables: NDArray[np.int64]) -> Floats:
    """These rows and columns of S, without the whole of it where the fit did not need that."""
    if fit.moments.full or len(fit.basis.vectors) <= _LARGEST_WHOLE_MATRIX:
        return fit.matrix()[np.ix_(variables, variables)]

    def look(part: Part) -> Moments:
        part = part.without_gaps()
        return summarize(Part(dense(part.x[:, variables]), part.weights), full=True)

    return fit.basis.centring.select(variables).covariance(fit.rows().reduce(look, merge))  # type: ignore[arg-type]


def category_means(shown: Components) -> Floats:
    """Fitted categories × components: the mean score of the rows in each.

    A 0/1 variable with share s has the correlation ȳ √(s n / ((1 − s) (n − 1) λ)) with scores of variance λ
    whose mean in the category is ȳ.
    """
    n, structure = shown.fit.basis.weight, shown.structure
    shares = np.array([each.share for each in categories_of(shown.fit.recipe).values()])[:, None]
    variances = shown.score_variances * (1 - shares) / shares * (n - 1) / n
    return np.asarray(np.nan_to_num(structure[len(structure) - len(shares) :]) * np.sqrt(variances))
