"""A covariance or correlation matrix that was passed as if its lines were observations."""

from collections.abc import Sequence

import numpy as np

from eigenlens._engine.matrices import Floats

_CORNER = 100
_AGREEING = 0.85
_PRINTED_ROUNDING = 0.011


def matrix_lines(
    names: Sequence[str], labels: Sequence[str], x: Floats, *, is_square: bool
) -> dict[int, int]:
    """If ``x`` is such a matrix, or its first rows, the row that belongs to each of its columns.

    A printed matrix may have more rows or columns, such as the standard deviations.
    """
    rows = {label: row for row, label in enumerate(labels)}
    lines = {k: rows[name] for k, name in enumerate(names) if name in rows}
    by_name = 2 * len(lines) > max(min(len(names), len(x)), len(rows)) and not labels[0].isdigit()
    corner, size = list(lines)[:_CORNER], min(*x.shape, _CORNER)
    if by_name and _is_covariance(x[np.ix_([lines[k] for k in corner], corner)], by_name=True):
        # Some names may differ a little, as when R makes a column's name fit to be a variable's.
        is_in_order = x.shape[0] == x.shape[1] and all(k == row for k, row in lines.items())
        is_symmetric = is_in_order and np.allclose(x, x.T, rtol=0, atol=_PRINTED_ROUNDING)
        return {k: k for k in range(len(x))} if is_symmetric else lines
    is_matrix = is_square and _is_covariance(x[:size, :size], by_name=False)
    return {k: k for k in range(min(x.shape))} if is_matrix else {}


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
