"""How the lesson and its figures write a number that a reader may recompute by hand."""

from eigenlens._text.numbers import Format, fixed, number


def precise(value: float) -> str:
    """Four decimals, or five significant digits where those would be too few or too many.

    >>> precise(2.12132), precise(0.0123456), precise(3e-12)
    ('2.1213', '0.012346', '3.0000e-12')
    """
    if value == 0 or 0.1 <= abs(value) < 1e9:
        return fixed(value, 4)
    return number(value, 5, grouped=False) if abs(value) < 1 else Format(4, exponent=True)(value)
