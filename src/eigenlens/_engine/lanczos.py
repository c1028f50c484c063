"""A growing orthonormal basis Q of a Krylov space, and the operator's Ritz pairs within it."""

from collections.abc import Callable

import numpy as np

from eigenlens._engine.matrices import Floats


class Lanczos:
    """Block Lanczos with full reorthogonalisation and thick restarts, for a symmetric operator."""

    values: Floats
    """The Ritz values, largest first."""
    residuals: Floats
    """‖A u − θ u‖ for each Ritz pair."""

    def __init__(self, operator: Callable[[Floats], Floats], dimension: int, width: int) -> None:
        self._operator, self._dimension = operator, dimension
        self._random = np.random.default_rng(0)
        self.start_again(width)

    def start_again(self, width: int) -> None:
        """Forget everything, and start from this many random vectors."""
        self.width = min(width, self._dimension)
        self._store = np.empty((0, self._dimension))
        self._projected = np.empty((0, 0))
        self._quadrature: tuple[Floats, Floats] | None = None
        self._next = self._orthonormal(self._random.standard_normal((self._dimension, self.width)))

    @property
    def exhausted(self) -> bool:
        """Whether the basis spans the whole space, so that the Ritz pairs are exact."""
        return len(self._projected) == self._dimension

    @property
    def _basis(self) -> Floats:
        """Qᵀ: one vector a row."""
        return self._store[: len(self._projected)]

    def step(self) -> None:
        old, new = len(self._projected), self._next.shape[1]
        image = self._operator(self._next)
        if old + new > len(self._store):
            grown = np.empty((min(2 * (old + new), self._dimension), self._dimension))
            grown[:old] = self._basis
            self._store = grown
        self._store[old : old + new] = self._next.T
        self._projected = np.pad(self._projected, (0, new))
        overlap = self._basis @ image
        self._projected[:, old:], self._projected[old:] = overlap, overlap.T
        outside = image - (overlap.T @ self._basis).T
        values, vectors = np.linalg.eigh(self._projected)
        self.values, self._rotation = values[::-1], vectors[:, ::-1]
        self._next = self._orthonormal(outside[:, : self._dimension - old - new])
        # The residual vectors lie in the span of the next block; these are their coordinates there.
        self._coupling = (self._next.T @ outside) @ self._rotation[old:]
        self.residuals = np.linalg.norm(self._coupling, axis=0)

    def keep(self, count: int) -> None:
        """Restart from the leading Ritz vectors."""
        self._quadrature = self.quadrature()
        self._store[:count] = self._rotation[:, :count].T @ self._basis
        self._projected = np.diag(self.values[:count])

    def ritz_vectors(self, count: int) -> Floats:
        """A u / θ for the leading pairs: one more step of the power method, which costs no pass."""
        rotation, values = self._rotation[:, :count], self.values[:count]
        vectors: Floats = (rotation.T @ self._basis).T
        small = self.residuals[:count] < 1e-3 * values
        vectors[:, small] += self._next @ (self._coupling[:, :count][:, small] / values[small])
        vectors /= np.linalg.norm(vectors, axis=0)
        return vectors

    def quadrature(self) -> tuple[Floats, Floats]:
        """Nodes and weights such that Σ weight · f(node) estimates the sum of f over the eigenvalues."""
        weights = self._dimension * (self._rotation[: self.width] ** 2).mean(axis=0)
        return self._quadrature or (self.values, weights)

    def _orthonormal(self, block: Floats) -> Floats:
        """Orthonormal columns outside the basis that span ``block``; random ones where that falls short."""
        if not block.shape[1]:
            return block
        block = np.linalg.qr(block)[0]
        while True:
            block = block - ((self._basis @ block).T @ self._basis).T
            lengths, axes = np.linalg.eigh(block.T @ block)
            block = block @ axes
            dependent = lengths < 1e-6
            if not dependent.any():
                block /= np.sqrt(lengths)
                if lengths[0] > 0.5:
                    return np.asarray(block)
            else:
                block[:, dependent] = self._random.standard_normal((self._dimension, int(dependent.sum())))
                block = np.linalg.qr(np.hstack([block[:, ~dependent], block[:, dependent]]))[0]
