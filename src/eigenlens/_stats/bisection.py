"""A root by halving. Importing SciPy's own root finders takes longer than drawing a report's figure."""

from collections.abc import Callable


def crossing(rising: Callable[[float], float], low: float, high: float) -> float:
    """Where ``rising`` passes 0 between ``low`` and ``high``, or the nearer end if it does not."""
    for _ in range(44):
        middle = (low + high) / 2
        low, high = (middle, high) if rising(middle) < 0 else (low, middle)
    return float(high)
