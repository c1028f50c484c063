"""What a few components say about the cells of a standardised row, given the cells that it has."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.basis import Basis
from eigenlens._engine.centring import Centring
from eigenlens._engine.matrices import Floats, Matrix, cells_where, complete_rows, is_sparse, spans
from eigenlens._engine.moments import Moments, summarize
from eigenlens._engine.parts import Part

_LEAST_NOISE = 1e-9
_BLOCK_CELLS = 2**20
_ROW_CELLS = 2**18


def blank_rows(x: Matrix) -> NDArray[np.bool_]:
    """True for each row that has nothing but gaps."""
    return np.asarray(np.bincount(cells_where(np.isnan, x)[0], minlength=x.shape[0]) == x.shape[1])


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
        """Block by block: the rows with their gaps filled, and a factor F of the uncertainty of z.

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


@dataclass(frozen=True)
class Imputer:
    """Fills the gaps of rows in their own units. A wholly blank row is no observation, and stays blank."""

    centring: Centring
    """It standardises."""
    filler: Filler
    """For the columns that are not constant."""

    @classmethod
    def of(cls, basis: Basis) -> Self:
        """From the components of any fit: the covariance that they carry, between standardised columns."""
        centring = basis.centring
        loadings = basis.loadings[centring.active]
        vectors, roots, _ = np.linalg.svd(loadings, full_matrices=False)
        rank = min(len(roots), len(loadings) - 1)  # some variance must be left over to count as noise
        return cls(centring.standardised(), Filler.of(roots[:rank] ** 2, vectors[:, :rank], basis.weight))

    def fill(self, x: Matrix) -> Matrix:
        return self._filled(Part(x), lambda *_: None)

    def summarize(self, part: Part, full: bool) -> Moments:
        """The moments of the filled rows, with the scatter that the filled cells lack."""
        active, signal = self.centring.active, self.filler.signal
        lacking = np.zeros((len(signal),) * (2 if full else 1))

        def add_uncertainty(gaps: Floats, factor: Floats) -> None:
            own = np.einsum("ik,ik->k", gaps, gaps) * self.filler.noise
            shared = ((factor.transpose(0, 2, 1) @ signal.T) * gaps[:, None]).reshape(-1, len(signal))
            lacking[...] += shared.T @ shared + np.diag(own) if full else (shared**2).sum(axis=0) + own

        moments = summarize(Part(self._filled(part, add_uncertainty), part.weights), full=full)
        std = self.centring.std[active]
        scatter = moments.scatter.copy()
        if full:
            scatter[np.ix_(active, active)] += lacking * std * std[:, None]
        else:
            scatter[active] += lacking * std * std
        return replace(moments, scatter=scatter)

    def _filled(self, part: Part, add_uncertainty: Callable[[Floats, Floats], None]) -> Matrix:
        """``add_uncertainty`` gets each block's gaps, as √weight, and the F of ``Filler.expected``."""
        rows, active = np.flatnonzero(~complete_rows(part.x)), self.centring.active
        if not len(rows):
            return part.x
        x, roots, guesses = part.x.astype(float), np.sqrt(part.frequencies), []
        for span in spans(len(rows), max(_ROW_CELLS // x.shape[1], 1)):
            z = self.centring.apply(x[rows[span]])
            gaps, guess = np.isnan(z), np.zeros(z.shape)
            is_blank = gaps.all(axis=1)
            counted = roots[rows[span]] * ~is_blank
            for within, filled, factor in self.filler.expected(z[:, active]):
                guess[within, active] = filled
                add_uncertainty(gaps[within, active] * counted[within, None], factor)
            guess[is_blank] = np.nan
            guesses.append(self.centring.undo(guess)[gaps])
        cells = x.data if is_sparse(x) else x  # either way, the gaps come row by row
        cells[np.isnan(cells)] = np.concatenate(guesses)
        return x

    def distance(self, other: "Imputer") -> float:
        """The largest change of a mean, a deviation or a communality, in standard units."""
        ours, theirs = self.centring, other.centring
        moves = (ours.mean - theirs.mean) + (ours.remainder - theirs.remainder), ours.std - theirs.std
        noise = abs(self.filler.noise - other.filler.noise).max()
        return float(max(abs(np.array(moves) * ours.gain).max(), noise))
