"""Independent answers to hold the engine against, and the comparisons that go with them."""

import mpmath
import numpy as np


def correlated(n, p, seed=0):
    """Normal rows whose principal spreads fall evenly from 3 to 0.5, in a random orientation."""
    rng = np.random.default_rng(seed)
    turn = np.linalg.qr(rng.standard_normal((p, p)))[0]
    return (rng.standard_normal((n, p)) * np.linspace(3, 0.5, p)) @ turn


def by_svd(x, scale=False):
    """Eigenvalues and loadings from NumPy's SVD and corrcoef's formula. For well conditioned tables."""
    x = np.array(x, dtype=float)
    for _ in range(2):  # the second round removes what the first mean's rounding left
        x -= x.mean(axis=0)
    lengths = np.linalg.norm(x, axis=0)
    left, spreads, _ = np.linalg.svd(x / lengths * np.sqrt(len(x) - 1) if scale else x, full_matrices=False)
    return spreads**2 / (len(x) - 1), (x / lengths).T @ left


def by_mpmath(x, scale=False, digits=100):
    """Eigenvalues and loadings of exactly the stored numbers."""
    n, p = x.shape
    with mpmath.workdps(digits):
        table = mpmath.matrix(np.asarray(x, dtype=float).tolist())
        table -= mpmath.ones(n, 1) * (mpmath.ones(1, n) * table / n)
        s = table.T * table / (n - 1)
        if scale:
            inverse = mpmath.diag([1 / mpmath.sqrt(s[k, k]) for k in range(p)])
            s = inverse * s * inverse
        values, u = mpmath.eigsy(s)
        loadings = [[u[k, j] * mpmath.sqrt(abs(values[j]) / s[k, k]) for j in range(p)] for k in range(p)]
        return np.array(list(values), dtype=float)[::-1], np.array(loadings, dtype=float)[:, ::-1]


def worst_errors(result, reference):
    """The largest relative error of an eigenvalue, and the largest error of a promised loading."""
    values, loadings = reference
    found, k = result.loadings.to_numpy(), len(result.eigenvalues)
    gaps = np.r_[1, 1 - values[1:] / np.maximum(values[:-1], 1e-320), 1]
    apart = np.minimum(gaps[:-1], gaps[1:])[:k] > 1e-3
    difference = np.minimum(*(abs(found - sign * loadings[:, :k]).max(axis=0) for sign in (1, -1)))
    return abs(result.eigenvalues.to_numpy() / values[:k] - 1).max(), difference[apart].max(initial=0)


def assert_promise(result, reference, tolerance=1e-8):
    assert max(worst_errors(result, reference)) <= tolerance


def assert_close(found, expected, tolerance=1e-10):
    """Equal in shape and in blanks, and within ``tolerance`` of the largest expected size."""
    found, expected = np.asarray(found, dtype=float), np.asarray(expected, dtype=float)
    assert found.shape == expected.shape
    np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance * np.nanmax(abs(expected)))


def codes(result, level=None):
    return {note.code for note in result.notes if level in (None, note.level)}


def subjects(result, code):
    return [subject for note in result.notes if note.code == code for subject in note.subjects]
