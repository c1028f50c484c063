"""The sign convention. It depends on the eigenvector alone, so no solver or row order can change it."""

import numpy as np

from eigenlens._engine.matrices import Floats

_BALANCED = 1e-4
_NEARLY_LARGEST = 0.99


def conventional_signs(vectors: Floats) -> Floats:
    """±1 per column, to make its sum positive or, if that is about 0, its first large entry."""
    sums = vectors.sum(axis=0)
    signs = np.where(sums < 0, -1.0, 1.0)
    # Σ|u| ≤ √p for a unit vector, which settles most columns without another pass.
    for j in np.flatnonzero(abs(sums) <= _BALANCED * np.sqrt(len(vectors))):
        sizes = abs(vectors[:, j])
        if abs(sums[j]) <= _BALANCED * sizes.sum():
            signs[j] = -1.0 if vectors[np.argmax(sizes >= _NEARLY_LARGEST * sizes.max()), j] < 0 else 1.0
    return signs


def orient(vectors: Floats) -> None:
    """Apply the convention in place."""
    for j in np.flatnonzero(conventional_signs(vectors) < 0):
        np.subtract(0.0, vectors[:, j], out=vectors[:, j])  # unlike negation, this leaves no −0
