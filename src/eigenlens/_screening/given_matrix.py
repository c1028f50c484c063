"""A covariance or correlation matrix that was passed as if its lines were observations."""

from collections.abc import Sequence

import numpy as np

from eigenlens._engine.matrices import Floats

_AGREEING = 0.85
_PRINTED_ROUNDING = 0.011


def is_covariance_matrix(square: Floats, *, by_name: bool = False) -> bool:
    """Also one that was rounded for print, has a typing error or a few gaps, or fills only a triangle.

    Less evidence will do where the rows are named like the columns, which ``by_name`` says.
    """
    diagonal = square.diagonal()
    if len(square) < 2 or (diagonal < 0).any():
        return False
    with np.errstate(all="ignore"):
        # Journals leave the diagonal of a correlation matrix blank.
        spread = np.sqrt(np.where(np.isnan(diagonal), 1.0, diagonal))
        upper, lower = (
            (cells / spread / spread[:, None])[np.triu_indices(len(square), 1)]
            for cells in (square, square.T)
        )
        filled = np.where(np.isnan(upper), lower, upper)
        known = filled[~np.isnan(filled)]
        if 2 * len(known) <= len(filled) or not known.any() or (abs(known) <= 1.01).mean() < _AGREEING:
            return False
        if np.isnan(upper).all() or np.isnan(lower).all():
            return len(square) > 2
        # Two zeros say nothing, since a sparse table has many.
        telling = ~np.isnan(upper + lower) & ((upper != 0) | (lower != 0))
        slack = max(min(_PRINTED_ROUNDING, 0.05 * known.std()), 1e-6 * (1 - known.min()))
        agree = abs(upper - lower)[telling] <= slack
    enough = 1 if by_name or ((diagonal == 1).all() and (known % 1).any()) else 3
    return bool(agree.sum() >= enough and agree.mean() >= _AGREEING)


def square_by_name(names: Sequence[str], labels: Sequence[str], numbers: Floats) -> Floats | None:
    """The rows and columns that bear the same names, if most do. A printed matrix may have others, as SD."""
    rows = {label: row for row, label in enumerate(labels)}
    columns = [k for k, name in enumerate(names) if name in rows]
    if 2 * len(columns) <= max(len(names), len(labels)):
        return None
    return numbers[np.ix_([rows[names[k]] for k in columns], columns)]
