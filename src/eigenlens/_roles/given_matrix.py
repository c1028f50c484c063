"""A covariance or correlation matrix that was passed as if its lines were observations."""

from collections.abc import Sequence

import numpy as np

from eigenlens._engine.matrices import Floats
from eigenlens._engine.moments import Moments

_CORNER = 100
_AGREEING = 0.85
_PRINTED_ROUNDING = 0.011


def looks_like_matrix(
    names: Sequence[str], labels: Sequence[str], numbers: Floats, *, is_square: bool
) -> bool:
    """``numbers`` are a table's first rows. A printed matrix may have more lines or columns, such as SD."""
    names, rows = names[:_CORNER], {label: row for row, label in enumerate(labels[:_CORNER])}
    columns = [k for k, name in enumerate(names) if name in rows]
    if 2 * len(columns) > max(len(names), len(rows)) and not labels[0].isdigit():
        return _is_covariance(numbers[np.ix_([rows[names[k]] for k in columns], columns)], by_name=True)
    size = min(*numbers.shape, _CORNER)
    return is_square and _is_covariance(numbers[:size, :size], by_name=False)


def is_triangle(moments: Moments) -> bool:
    """Whether the gaps of a square table are those of one triangle."""
    gaps = np.sort(moments.gaps)
    return bool(2 < len(gaps) == moments.rows + moments.dropped and (np.diff(gaps) == 1).all())


def _is_covariance(square: Floats, *, by_name: bool) -> bool:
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
