"""How much less the answers on a rating scale tell than the normal variables behind them would.

An answer, scored at best, has a squared correlation g < 1 with its latent variable. The polychoric
correlation of two unrelated items therefore varies 1 / (g_a g_b) times as much as Pearson's.
"""

import numpy as np

from eigenlens._engine.matrices import Floats
from eigenlens._fit.estimates.polychoric import information
from eigenlens._fit.fit import Fit


def efficiency(fit: Fit) -> float:
    """The share of the rows that would give Pearson's correlations as much noise; 1 if they are his."""
    return 1 / float(np.mean(_reliabilities(fit) ** -2)) if fit.thresholds else 1.0


def attenuated_axes(fit: Fit) -> Floats:
    """U √Λ of the matrix with entries r_ab √(g_a g_b).

    It has as many common factors as the polychoric matrix, and the sampling error of Pearson's.
    """
    centring = fit.basis.centring
    shrinks = np.sqrt(_reliabilities(fit)) / centring.spread[centring.active]
    matrix = fit.matrix()[np.ix_(centring.active, centring.active)] * np.outer(shrinks, shrinks)
    np.fill_diagonal(matrix, 1)
    values, vectors = np.linalg.eigh(matrix)
    return np.asarray((vectors * np.sqrt(np.maximum(values, 0)))[:, ::-1])


def _reliabilities(fit: Fit) -> Floats:
    """g, for each variable that varies."""
    return np.array([information(fit.thresholds[k]) for k in np.flatnonzero(fit.basis.centring.active)])
