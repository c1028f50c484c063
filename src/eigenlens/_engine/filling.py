"""What a few components say about the cells of a standardised row, given the cells that it has."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats, spans

_LEAST_NOISE = 1e-9
_BLOCK_CELLS = 2**20


@dataclass(frozen=True)
class Filler:
    """The model x = W z + e, with z of unit variance and e independent from column to column."""

    signal: Floats
    """W, variables × rank."""
    noise: Floats
    """ψ, the variance of e."""

    @classmethod
    def of(cls, values: Floats, vectors: Floats, n: float) -> Self:
        """From the leading eigenpairs of a correlation matrix of n rows.

        The regularisation: each eigenvalue gives up σ², the mean of those left out, which is noise.
        """
        p, rank = vectors.shape
        left = max(p - values.sum(), 0) / (p - rank) * (n - 1) / max(n - 1 - rank, 1)
        signal = vectors * np.sqrt(np.maximum(values - left, 0))
        return cls(signal, np.maximum(1 - (signal**2).sum(axis=1), _LEAST_NOISE))

    def expected(self, x: Floats) -> Iterator[tuple[slice, Floats, Floats]]:
        """Block by block: the rows with their gaps filled, and a factor F of the doubt left in z.

        F is rows × rank × rank, and F Fᵀ is the covariance of z given the row.
        """
        for span, seen, guess, factor in self._regressions(x):
            yield span, np.where(seen, x[span], guess), factor

    def held_out_errors(self, x: Floats) -> Floats:
        """Each row's sum of squared errors when each of its cells is predicted from the others."""
        errors = np.empty(len(x))
        for span, seen, guess, factor in self._regressions(x):
            free = 1 - ((self.signal @ factor) ** 2).sum(axis=2) / self.noise
            misses = (x[span] - guess) / np.maximum(free, _LEAST_NOISE**2)
            errors[span] = np.where(seen, misses**2, 0).sum(axis=1)
        return errors

    def _regressions(self, x: Floats) -> Iterator[tuple[slice, NDArray[np.bool_], Floats, Floats]]:
        """Ridge regression of each row's own cells on W."""
        p, rank = self.signal.shape
        weighted = self.signal / self.noise[:, None]
        for span in spans(len(x), max(_BLOCK_CELLS // (p * max(rank, 1)), 1)):
            seen = ~np.isnan(x[span])
            precision = (weighted.T * seen[:, None, :]) @ self.signal + np.eye(rank)
            factor = np.linalg.inv(np.linalg.cholesky(precision)).transpose(0, 2, 1)
            halfway = np.einsum("ia,iab->ib", np.where(seen, x[span], 0) @ weighted, factor)
            yield span, seen, np.einsum("iab,ib->ia", factor, halfway) @ self.signal.T, factor
