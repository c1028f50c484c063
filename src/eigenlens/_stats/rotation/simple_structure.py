"""Simple structure. Each function takes loadings A and returns the k × k matrix B of the pattern A B."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats

_MOST_SWEEPS = 2000
_PROMAX_POWER = 4


class NotSettledError(Exception):
    """The criterion has no clear optimum."""


def unit_rows(loadings: Floats) -> Floats:
    """Kaiser's normalisation. A variable that the components do not carry has no direction to keep."""
    lengths = np.linalg.norm(loadings, axis=1, keepdims=True)
    return np.asarray(loadings / np.where(lengths > 1e-10, lengths, np.inf))


def varimax(loadings: Floats) -> Floats:
    """The rotation that maximises the summed variance of each column's squared loadings."""
    turn = np.eye(loadings.shape[1])
    # Steps along the whole gradient, as in R, so that among several local optima the same one is reached.
    for _ in range(200):
        turned = loadings @ turn
        squares = turned * turned
        left, _, right = np.linalg.svd(loadings.T @ (turned * (squares - squares.mean(axis=0))))
        turn, before = left @ right, turn
        if abs(turn - before).max() < 1e-11:
            break
    # Those steps can stall or swing on a symmetric table. Kaiser's best turn of each plane cannot.
    p, both = len(loadings), np.vstack([loadings @ turn, turn])
    for _ in range(_MOST_SWEEPS):
        largest = 0.0
        for first, second in _rounds(len(turn)):
            planes = both[:, first] + 1j * both[:, second]
            squared = planes[:p] ** 2
            pull = (squared * squared).sum(axis=0) - squared.sum(axis=0) ** 2 / p
            angles = np.where(abs(pull) > 1e-13 * p, np.angle(pull) / 4, 0)
            planes *= np.exp(-1j * angles)
            both[:, first], both[:, second] = planes.real, planes.imag
            largest = max(largest, float(abs(np.sin(angles) * pull).max()))
        if largest < 1e-12 * p:
            return both[p:]
    raise NotSettledError


def _rounds(k: int) -> Iterator[tuple[NDArray[np.intp], NDArray[np.intp]]]:
    """Every pair of k columns, in rounds of pairs that share no column."""
    columns = np.arange(k)
    for total in range(k):
        partners = (total - columns) % k
        if (lower := columns < partners).any():
            yield columns[lower], partners[lower]


def promax(loadings: Floats) -> Floats:
    """From varimax loadings, the least-squares fit to their fourth powers (Hendrickson and White)."""
    fit = np.linalg.lstsq(loadings, loadings * abs(loadings) ** (_PROMAX_POWER - 1), rcond=None)[0]
    fit /= np.linalg.norm(fit, axis=0)
    return np.asarray(fit * np.linalg.norm(np.linalg.inv(fit), axis=1))


def oblimin(loadings: Floats) -> Floats:
    """The oblique axes that minimise Σ_k Σ_{i≠j} l_ki² l_kj²: direct oblimin with γ = 0."""
    from scipy.optimize import minimize

    k = loadings.shape[1]
    loadings = loadings / ((loadings**2).sum(axis=1) ** 2).sum() ** 0.25

    def criterion(entries: Floats) -> tuple[float, Floats]:
        """With Jennrich's gradient, projected so that each axis keeps its unit length."""
        lengths = np.linalg.norm(entries.reshape(k, k), axis=0)
        axes = entries.reshape(k, k) / lengths
        inverse = np.linalg.inv(axes)
        pattern = loadings @ inverse.T
        squares = pattern**2
        others = squares.sum(axis=1, keepdims=True) - squares
        gradient = -(pattern.T @ (pattern * others) @ inverse).T
        gradient -= axes * (axes * gradient).sum(axis=0)
        return float((squares * others).sum()) / 4, (gradient / lengths).ravel()

    found = minimize(
        criterion, np.eye(k).ravel(), jac=True, method="L-BFGS-B", options={"ftol": 0, "gtol": 1e-12}
    )
    if abs(found.jac).max() > 1e-6:
        raise NotSettledError
    axes = found.x.reshape(k, k)
    return np.asarray(np.linalg.inv(axes / np.linalg.norm(axes, axis=0)).T)
