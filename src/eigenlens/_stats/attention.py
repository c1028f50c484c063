"""The covariance matrix read as self-attention among the variables."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from eigenlens._engine.matrices import Floats
from eigenlens._engine.solve import Solution
from eigenlens._fit.fit import Fit
from eigenlens._fit.model import Model, fit_of
from eigenlens._rows.labelled import as_text, cached_table, frame, series
from eigenlens._text import say
from eigenlens._text.arguments import whole_number
from eigenlens._text.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Attention:
    """The table after each variable has attended to all the others, t times over."""

    _fit: Fit
    _steps: int

    @property
    def weights(self) -> pd.DataFrame:
        """S: how much each variable takes from each."""
        return frame(self._fit.matrix(), self._fit.variables, self._fit.variables)

    @cached_table
    def output(self) -> pd.DataFrame:
        """X_C Sᵗ, rows × variables."""
        fit, steps = self._fit, self._steps
        basis = fit.basis
        if (steps + 0.5) * np.log10(basis.values[0]) > 300:
            raise InputError(say("model.attention_overflows", steps=steps))
        if basis.residual.variance == 0 and steps:
            # Sᵗ = U Λᵗ Uᵀ, which spares a wide table its p × p matrix.
            there, back = basis.vectors * basis.values**steps, basis.vectors.T
            table = fit.rows().tabulate(
                lambda chunk: basis.centring.times(chunk.x, there) @ back, fit.variables
            )
        else:
            power = np.linalg.matrix_power(fit.matrix(), steps)
            table = fit.rows().tabulate(lambda chunk: basis.centring.times(chunk.x, power), fit.variables)
        return table  # type: ignore[no-any-return]

    @cached_table
    def gains(self) -> pd.Series[float]:
        """λ_jᵗ: the factor by which each component has been multiplied."""
        with np.errstate(over="ignore"):
            return series(self._fit.basis.values**self._steps, self._fit.components, "gain")

    @cached_table
    def shares(self) -> pd.Series[float]:
        """λ_j^(2t+1) / Σ λ^(2t+1): each component's share of the output's whole variance."""
        names = self._fit.components
        return series(shares_after(self._fit.solution, self._steps)[: len(names)], names, "share")

    def __repr__(self) -> str:
        table = self.gains.to_frame(say("model.gain")).assign(**{say("model.share"): self.shares})
        return f"{say('model.attention', steps=self._steps)}\n{as_text(table)}"


def shares_after(solution: Solution, steps: int) -> Floats:
    """The shares of the variance of X_C Sᵗ, for the kept components and those known beyond them."""
    basis, left_out, power = solution.basis, solution.left_out, 2 * steps + 1
    powers, others = ((values / basis.values[0]) ** power for values in (basis.values, left_out))
    rest, residual = float(others.sum()), basis.residual
    if residual.variance and (solution.solver == "krylov" or not len(left_out)):
        # Krylov finds only the next eigenvalue, and a saved model has none. For the others,
        # carry on the series θ₁, θ₂, θ₃.
        variance = residual.variance / basis.values[0]
        ratio = variance * residual.third / residual.second
        rest = max(rest, variance**3 * residual.third * ratio ** (power - 3) if steps else variance)
    return np.asarray(np.r_[powers, others] / (powers.sum() + rest))


def attention(result: Model, steps: int = 1) -> Attention:
    """Let each variable become the sum of all variables, weighted by its covariances with them.

    One step gives Z = X_C S = Y Λ Uᵀ: the same table with component j multiplied by λ_j. Repeating it
    is the power method, so the first component takes over. The result has ``weights`` (S), ``output``
    (X_C Sᵗ), ``gains`` (λᵗ) and ``shares`` (of the output's variance, by component).

    >>> import eigenlens
    >>> attention(eigenlens.pca([[2, 1], [-2, -1], [1, 2], [-1, -2]])).shares.round(4).tolist()
    [0.9986, 0.0014]
    """
    return Attention(fit_of(result, "attention"), whole_number("steps", steps, least=0))
