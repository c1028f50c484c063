"""How the lesson and its figures write a number that a reader may recompute by hand."""

from collections.abc import Iterable

from eigenlens._text.numbers import Format, format_for

_FIFTH_DIGIT_BELOW = 0.3
"""Rounding 0.13264 to four decimals would spoil the fourth digit of what is computed from it."""
_EXPONENT_FROM = 1e9


def precise(value: float) -> str:
    """Four decimals, or five significant digits where those would be too few or too many.

    >>> precise(2.12132), precise(0.0123456), precise(3e-12)
    ('2.1213', '0.012346', '3.0000e-12')
    """
    return precise_column([value])[0]


def precise_column(values: Iterable[float]) -> list[str]:
    """In one format, in which each has at least the digits of ``precise``."""
    numbers = list(values)
    sizes = [abs(value) for value in numbers if value]
    if max(sizes, default=0) >= _EXPONENT_FROM:
        return list(map(Format(4, exponent=True), numbers))
    is_small = min(sizes, default=1) < _FIFTH_DIGIT_BELOW
    return list(map(format_for(numbers, 5, grouped=False) if is_small else Format(4), numbers))
