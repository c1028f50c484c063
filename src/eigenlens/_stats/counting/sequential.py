"""The next eigenvalue sufficiency test, NEST (Achim, 2017): is there a component beyond the first k?

Parallel analysis holds every eigenvalue against unrelated variables, so a strong first component, which
leaves less for the others, hides them. This test holds eigenvalue k + 1 against tables that have the k
factors found so far. It compares that eigenvalue's share of the variance left, and not its size, because
k components fitted to few rows leave too little, and noise would then pass.
"""

from dataclasses import dataclass

import numpy as np

from eigenlens._engine.matrices import EPS, Floats
from eigenlens._stats.counting.parallel import eigenvalues_with, largest_eigenvalue, normal_factors

_LEVELS = (0.9, 0.95, 0.99)
_SIMULATED_VARIABLES = 50
_LEAST_UNIQUENESS = 1e-4
_ROUNDS = 50


@dataclass(frozen=True)
class Step:
    """The test of one component."""

    level: float
    """The highest of 0.9, 0.95 and 0.99 at which it stands out from chance, or 0."""
    strength: float
    """Its size beside the later components, as a multiple of what the earlier factors imply."""
    excess: float = 1.0
    """Its eigenvalue as a multiple of the least that would pass."""

    @property
    def passed(self) -> bool:
        return self.level >= 0.95


def sequential_test(axes: Floats, variances: Floats, n: float, most: int, seed: int) -> list[Step]:
    """Test up to ``most`` components in turn, and stop after the first that fails.

    ``axes`` is U √Λ, for all the components or the leading ones, and ``variances`` the matrix's diagonal.
    """
    p, values = len(axes), np.einsum("kj,kj->j", axes, axes)
    simulated = p <= _SIMULATED_VARIABLES and np.allclose(np.einsum("kj,kj->k", axes, axes), 1)
    unique, steps = variances.copy(), list[Step]()
    for k in range(min(most, len(values), p - 1, int(n) - 2)):
        share = values[k] / max(unique.sum(), values[k])
        if simulated:
            model = _factor_model(axes, k)
            left = np.linalg.eigvalsh(model)[::-1][k:]
        else:
            # The eigenvalues that k factors leave lie among the unique variances, and are k fewer.
            left = np.sort(unique)[::-1][np.linspace(0, p - 1, p - k).astype(int)]
            left = np.maximum(left, _LEAST_UNIQUENESS * values[k])
        left = left / left.sum()
        lines = np.array([largest_eigenvalue(left, n - 1 - k, level) for level in _LEVELS])
        # The formula errs on the high side, so what passes it need not be simulated.
        if simulated and left[0] < share <= lines[-1]:
            lines = np.quantile(_simulated_shares(model, k, n - 1, seed), _LEVELS)
        level = max((each for each, line in zip(_LEVELS, lines, strict=True) if share > line), default=0.0)
        strength = share * (1 - left[0]) / (left[0] * max(1 - share, EPS))
        steps.append(Step(level, float(strength), float(share / lines[1])))
        if not steps[-1].passed:
            break
        unique -= axes[:, k] ** 2
    return steps


def _factor_model(loadings: Floats, k: int) -> Floats:
    """The correlation matrix of k common factors, fitted by iterated principal axes."""
    reduced, factors = loadings @ loadings.T, loadings[:, :k]
    for _ in range(_ROUNDS if k else 0):
        shared = np.minimum(np.einsum("kj,kj->k", factors, factors), 1)
        if abs(shared - reduced.diagonal()).max() < 1e-3 * (1 - shared.mean()):
            break
        np.fill_diagonal(reduced, shared)
        values, vectors = np.linalg.eigh(reduced)
        factors = vectors[:, -k:] * np.sqrt(np.maximum(values[-k:], 0))
    shared = np.einsum("kj,kj->k", factors, factors)
    factors = factors / np.sqrt(np.maximum(shared / (1 - _LEAST_UNIQUENESS), 1))[:, None]
    model = factors @ factors.T
    np.fill_diagonal(model, 1)
    return np.asarray(model)


def _simulated_shares(model: Floats, k: int, freedom: float, seed: int) -> Floats:
    """Eigenvalue k + 1 as a share of itself and the later ones, in samples from ``model``."""
    p, rng = len(model), np.random.default_rng([seed, k])
    factors = normal_factors(rng, 1000 if p <= 16 else 400, freedom, p) @ np.linalg.cholesky(model).T
    values = eigenvalues_with(np.ones(p), factors)[:, k:]
    return np.asarray(values[:, 0] / values.sum(axis=1))
