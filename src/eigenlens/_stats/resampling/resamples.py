"""The components of many resamples at once. A resample is a vector of counts, one per row.

A sample of m of the n rows moves a covariance √(n/m) times as far as all the rows would. So each resample
is the whole table's matrix plus √(m/n) times the sample's own move, and has the right spread for n.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.basis import Basis
from eigenlens._engine.matrices import Floats, is_sparse, transposed
from eigenlens._engine.parts import Part
from eigenlens._fit.estimates.pair_sums import PairSums
from eigenlens._fit.estimates.polychoric import polychoric_matrix

PRODUCT_CELLS = 2**24
_VANISHED = 1e-5
"""A variance below this share of its original is the rounding of a zero."""
_GRADED = 1e-10
"""Where a wanted variance is below this share of the largest, the usual solver loses its eigenvalue."""


@dataclass(frozen=True)
class Draws:
    values: Floats
    """Resamples × components."""
    cosines: Floats
    """The size of the cosine between each resampled axis and the original."""
    loadings: Floats
    """Resamples × variables × components, with the signs of the original axes."""


def _compared(values: Floats, vectors: Floats, loadings: Floats, original: Floats) -> Draws:
    cosines = np.einsum("bkj,kj->bj", vectors, original)
    loadings *= np.where(cosines < 0, -1, 1)[:, None]
    return Draws(values, abs(cosines), np.clip(loadings, -1, 1, out=loadings))


def _leading(matrices: Floats, count: int) -> tuple[Floats, Floats]:
    """The largest eigenpairs of each matrix."""
    sizes = matrices[0].diagonal()
    order = np.argsort(-sizes)
    if sizes[order[count - 1]] > _GRADED * sizes.max():
        values, vectors = np.linalg.eigh(matrices)
    else:
        # In mixed units only the QR algorithm, with the large entries first, keeps the small eigenvalues.
        from scipy.linalg import eigh

        pairs = [eigh(matrix[np.ix_(order, order)], driver="ev") for matrix in matrices]
        values = np.array([pair[0] for pair in pairs])
        vectors = np.array([pair[1] for pair in pairs])[:, np.argsort(order)]
    return np.maximum(values[:, : -count - 1 : -1], 0), np.ascontiguousarray(vectors[:, :, : -count - 1 : -1])


def _reciprocal_root(values: Floats, least: Floats | float) -> Floats:
    return np.asarray(1 / np.sqrt(np.where(values > least, values, np.inf)))


def _sums_of_products(z: Floats, counts: Floats) -> Floats:
    rows = z[counts > 0] * np.sqrt(counts[counts > 0, None])
    return np.asarray(rows.T @ rows)


def _products(z: Floats) -> NDArray[np.float32] | None:
    """Each row's z_i z_j for i ≤ j, if they fit, so that the sums of a whole batch are one matrix product.

    They serve only for a resample's move away from the sample, for which single precision is ample.
    """
    m, r = z.shape
    if m * r * (r + 1) // 2 > 2 * PRODUCT_CELLS:
        return None
    columns, products = np.array(z.T, np.float32, order="C"), np.empty((r * (r + 1) // 2, m), np.float32)
    for i, block in enumerate(np.split(products, np.cumsum(range(r, 1, -1), dtype=int))):
        np.multiply(columns[i], columns[i:], out=block)
    return products.T


class CompleteResampler:
    """Works among the standardised scores Z on r axes, where X_C = Z Aᵀ and A = U √Λ.

    There a resample is an r × r covariance C close to I, however wide the table and whatever its units.
    Its matrix is G^½ A C Aᵀ G^½, where G scales the columns again as the fit did. With
    Aᵀ G A = L Lᵀ, that has the eigenvalues of Lᵀ C L.
    """

    def __init__(self, kept: Basis, axes: Basis, part: Part) -> None:
        self._kept, self._part, self._centring = kept, part, kept.centring
        self._truncated = axes.residual.variance > 1e-9 * axes.values[-1]
        self._unit = float(axes.values[0])
        self._roots = np.sqrt(axes.values / self._unit)
        self._loadings = np.nan_to_num(axes.loadings)
        self._z = self._centring.times(part.x, axes.vectors) / np.sqrt(axes.values)
        self._inverse_spread = _reciprocal_root(self._centring.spread**2, 0)
        self._weight = float(part.frequencies.sum())
        self._shrink = np.sqrt(self._weight / kept.weight)
        self._sums, self._products = _sums_of_products(self._z, part.frequencies), _products(self._z)
        self._sample_covariance = self._covariances(part.frequencies[None])
        self._sample_variances = self._variances(part.frequencies[None], self._sample_covariance)

    @property
    def cells_per_resample(self) -> int:
        (m, r), (p, k) = self._z.shape, self._kept.vectors.shape
        return int(max(m * (k if self._truncated else 1), r * r, p * k))

    def __call__(self, counts: Floats) -> Draws:
        k, r = len(self._kept.values), len(self._roots)
        raw = self._covariances(counts)
        c = np.eye(r) + self._shrink * (raw - self._sample_covariance)
        variances = 1 + self._shrink * (self._variances(counts, raw) - self._sample_variances)
        gains = _reciprocal_root(variances, _VANISHED)
        if power := self._centring.scaling.power:
            # A column that is constant in a resample adds nothing whatever its gain, and 1 keeps L regular.
            root = np.linalg.cholesky(self._metric(np.where(gains > 0, gains ** (2 * power), 1)) / self._unit)
            values, w = _leading(root.transpose(0, 2, 1) @ c @ root, k)
            directions = root @ w
        else:
            values, w = _leading(c * self._roots * self._roots[:, None], k)
            directions = w * self._roots[:, None]
        values = np.where(values > _VANISHED * self._roots[:k] ** 2, values, 0)
        directions *= _reciprocal_root(values, 0)[:, None]  # now Z times these has unit variance
        loadings = self._loadings @ (c @ directions)
        if self._truncated:
            loadings += self._shrink * self._beyond_the_axes(counts, directions, raw)
        # Each column's covariance with a unit score is √λ u_k, which gives both λ and u.
        spread = self._centring.spread[:, None] / np.sqrt(self._unit)
        images = loadings * (gains[:, :, None] ** power * spread if power else spread)
        lengths = np.einsum("bkj,bkj->bj", images, images)
        images *= _reciprocal_root(lengths, 0)[:, None]
        loadings *= gains[:, :, None]
        values = lengths if self._truncated else values
        return _compared(values * self._unit, images, loadings, self._kept.vectors)

    def _metric(self, weights: Floats) -> Floats:
        a = self._loadings * self._centring.spread[:, None]
        if weights.size * a.shape[1] <= PRODUCT_CELLS // 4:
            return np.asarray((a.T * weights[:, None]) @ a)
        return np.array([(weighted := a * np.sqrt(each)[:, None]).T @ weighted for each in weights])

    def _covariances(self, counts: Floats) -> Floats:
        z, totals = self._z, counts.sum(axis=1)[:, None, None]
        if self._products is None:
            sums = np.array([_sums_of_products(z, each) for each in counts])
        else:
            places = np.zeros((z.shape[1],) * 2, int)
            places[np.triu_indices(z.shape[1])] = range(self._products.shape[1])
            moves = np.subtract(counts, self._part.frequencies, out=np.empty(counts.shape, np.float32))
            sums = (moves @ self._products).take(np.maximum(places, places.T), axis=1) + self._sums
        firsts = counts @ z
        sums -= firsts[:, :, None] * (firsts[:, None] / totals)
        return np.asarray(sums / (totals - 1))

    def _variances(self, counts: Floats, covariances: Floats) -> Floats:
        """Of each column, relative to its variance in the whole table."""
        if not self._truncated and self._loadings.size <= 2**14:
            return np.asarray(np.einsum("bkj,kj->bk", self._loadings @ covariances, self._loadings))
        totals = counts.sum(axis=1, keepdims=True)
        firsts, seconds = ((transposed(cells) @ counts.T).T for cells in self._powers)
        return np.asarray((seconds - firsts**2 / totals) / (totals - 1))

    @cached_property
    def _powers(self) -> tuple[Floats, Floats]:
        """The standardised cells and their squares. Sparse columns stay uncentred unless far from 0."""
        x, centring = self._part.x, self._centring
        if not is_sparse(x):
            cells = centring.apply(x) * self._inverse_spread
            return cells, cells**2
        from scipy.sparse import csr_array

        far = np.flatnonzero(centring.far)
        shifts = csr_array(np.ones((x.shape[0], 1))) @ csr_array(
            (centring.mean[far], far, [0, len(far)]), shape=(1, x.shape[1])
        )
        sparse = (x - shifts).multiply(centring.gain * self._inverse_spread).tocsr()
        return sparse, sparse.power(2)

    def _beyond_the_axes(self, counts: Floats, directions: Floats, raw: Floats) -> Floats:
        """How far the resample moves each score's covariance with what the r axes leave of each column."""
        scores = np.tensordot(self._z, directions, (1, 1))  # rows × resamples × components
        moved = np.zeros(scores.shape)
        for weights in counts.T, -self._part.frequencies[:, None]:
            totals = weights.sum(axis=0)
            means = np.einsum("ib,ibj->bj", np.broadcast_to(weights / totals, counts.T.shape), scores)
            moved += (weights / (abs(totals) - 1))[:, :, None] * (scores - means)
        whole = transposed(self._powers[0]) @ moved.reshape(len(moved), -1)
        within = self._loadings @ ((raw - self._sample_covariance) @ directions)
        return np.asarray(whole.reshape(-1, *scores.shape[1:]).transpose(1, 0, 2) - within)


class MatrixResampler:
    """Moves the analysed matrix as far as each resample moves the pairwise one, or the polychoric one.

    Resampling filled rows would count guessed cells as evidence, and the intervals would be too narrow.
    """

    def __init__(self, kept: Basis, matrix: Floats, part: Part, *, latent: bool = False) -> None:
        self._kept, self._unit = kept, float(kept.values[0])
        self._x = kept.centring.apply(part.x) / np.sqrt(self._unit)
        self._estimated = self._polychoric if latent else self._pairwise
        self._matrix, self._sample = matrix / self._unit, self._estimated(part.frequencies)
        self._shrink = np.sqrt(part.frequencies.sum() / kept.weight)

    @property
    def cells_per_resample(self) -> int:
        return 4 * max(len(self._x), self._matrix.size)

    def __call__(self, counts: Floats) -> Draws:
        moves = np.array([self._estimated(each) for each in counts]) - self._sample
        matrices = self._matrix + self._shrink * moves
        values, vectors = _leading(matrices, len(self._kept.values))
        gains = _reciprocal_root(np.einsum("bkk->bk", matrices), _VANISHED * self._matrix.diagonal())
        loadings = vectors * np.sqrt(values)[:, None] * gains[:, :, None]
        return _compared(values * self._unit, vectors, loadings, self._kept.vectors)

    def _polychoric(self, counts: Floats) -> Floats:
        spread = self._kept.centring.spread
        correlations = polychoric_matrix(self._x[counts > 0], counts[counts > 0])
        return np.asarray(correlations * np.outer(spread, spread) / self._unit)

    def _pairwise(self, counts: Floats) -> Floats:
        sums = PairSums.of(Part(self._x[counts > 0], counts[counts > 0]))
        power, spread = self._kept.centring.scaling.power, self._kept.centring.spread
        if power == 1:
            return np.asarray(sums.correlations() * np.outer(spread, spread) / self._unit)
        # Each column is divided anew by its deviation in the resample, to the power of the fit.
        matrix = sums.covariances()
        gains = (spread * _reciprocal_root(matrix.diagonal() * self._unit, 0)) ** power
        return np.asarray(matrix * np.outer(gains, gains))
