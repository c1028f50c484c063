"""How finely numbers were written, which says how exactly a total of them has to agree."""

import numpy as np

from eigenlens._engine.matrices import Floats

_UNITS = 10.0 ** -np.arange(9)
SINGLE_PRECISION = 2e-7
"""The share of a number that may have been lost by storing it, or its terms, as float32."""


def last_digit(cells: Floats) -> Floats:
    """One unit of each cell's last decimal: 1 for a whole number or a gap, and 0.01 for 2.75."""
    scaled = cells[..., None] / _UNITS
    is_finer = abs(scaled - np.rint(scaled)) > SINGLE_PRECISION / 2 * abs(scaled)
    return np.asarray(10.0 ** -(is_finer @ np.ones(len(_UNITS))))


def column_steps(x: Floats) -> Floats:
    """For each column, the largest step of which all its values are multiples: 5 for 10, 25 and 40."""
    units = last_digit(x).min(axis=0)
    multiples = np.rint(np.nan_to_num(x / units).clip(-(2.0**62), 2.0**62)).astype(np.int64)
    return np.asarray(units * np.maximum(np.gcd.reduce(multiples), 1))


def rounding_of_sum(n_terms: Floats | float) -> Floats:
    """In units of the terms' last digit. The errors of many terms partly cancel."""
    return np.asarray(np.minimum(n_terms / 2, 1 + np.sqrt(n_terms)))
