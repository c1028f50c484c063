"""The sign convention. It depends on the eigenvector alone, so no solver or row order can change it."""

import numpy as np

from eigenlens._engine.matrices import Floats

_BALANCED = 1e-4
_NEARLY_LARGEST = 0.99


def conventional_signs(vectors: Floats) -> Floats:
    """±1 per column, to make its sum positive or, if that is about 0, its first large entry."""
    signs, limit = [], _BALANCED * len(vectors) ** 0.5
    for j, total in enumerate(np.add.reduce(vectors).tolist()):
        # Σ|u| ≤ √p for a unit vector, which settles most columns without another pass.
        if abs(total) <= limit and abs(total) <= _BALANCED * (sizes := abs(vectors[:, j])).sum():
            total = vectors[np.argmax(sizes >= _NEARLY_LARGEST * sizes.max()), j]
        signs.append(-1.0 if total < 0 else 1.0)
    return np.array(signs)


def orient(vectors: Floats) -> None:
    """Apply the convention in place."""
    for j, sign in enumerate(conventional_signs(vectors).tolist()):
        if sign < 0:
            np.subtract(0.0, vectors[:, j], out=vectors[:, j])  # unlike negation, this leaves no −0
