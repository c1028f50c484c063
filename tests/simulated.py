"""Seeded tables with a known structure, for the tests of the statistics."""

import numpy as np


def grouped(n, p, strengths, seed=0):
    """Column k is one of the common factors, times its strength, plus noise of variance 1."""
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, len(strengths))) @ group_weights(p, strengths).T + rng.normal(size=(n, p))


def group_weights(p, strengths):
    return np.diag(np.asarray(strengths, float))[np.arange(p) % len(strengths)]


def true_matrix(p, strengths, scale=False):
    """The population's covariance or correlation matrix for ``grouped``."""
    weights = group_weights(p, strengths)
    matrix = weights @ weights.T + np.eye(p)
    return matrix / np.sqrt(np.outer(matrix.diagonal(), matrix.diagonal())) if scale else matrix


def eigenpairs(matrix, count):
    """The leading eigenvalues, eigenvectors and loadings, by NumPy's ``eigh``."""
    values, vectors = np.linalg.eigh(matrix)
    values, vectors = values[::-1][:count], vectors[:, ::-1][:, :count]
    return values, vectors, vectors * np.sqrt(values / matrix.diagonal()[:, None])


def with_gaps(x, share, seed=1):
    return np.where(np.random.default_rng(seed).random(x.shape) < share, np.nan, x)


def frequencies(n, seed=2):
    """Whole weights from 0 to 3."""
    return np.random.default_rng(seed).integers(4, size=n)
