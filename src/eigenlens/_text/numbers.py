"""Numbers as every view writes them: to significant digits, with a true minus sign, and blank when absent."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

_MOST_DECIMALS = 8
_LONGEST_WHOLE = 12
"""A number that needs more decimals, or more digits before the point, is written with an exponent."""
_WIDEST_RANGE = 10
"""The digits that a column may need from its largest number to its smallest, without exponents."""
_GROUPED_FROM = 10_000


@dataclass(frozen=True)
class Format:
    """One way to write numbers. Those that stand in one column share one."""

    decimals: int
    exponent: bool = False
    grouped: bool = False

    def __call__(self, value: float) -> str:
        if not math.isfinite(value):
            return ""
        text = format(value, f"z{',' if self.grouped else ''}.{self.decimals}{'e' if self.exponent else 'f'}")
        return "−" + text[1:] if text.startswith("-") else text


def format_for(
    values: Iterable[float], digits: int = 4, *, spread: float | None = None, grouped: bool = True
) -> Format:
    """The one format in which even the smallest of ``values`` keeps this many significant digits.

    Values that may lie at any distance from 0, such as scores or means, are given with their ``spread``.
    The digits are then counted on that. ``grouped`` separates thousands, which does not suit a formula.

    >>> [*map(format_for([0.0087, 0.00171], 3), [0.0087, 0.00171])]
    ['0.00870', '0.00171']
    >>> format_for([-12345.678, 0.001], 3, spread=20)(-12345.678)
    '−12,345.7'
    """
    sizes = [abs(value) for value in values if value and math.isfinite(value)]
    by_spread = spread is not None and 0 < spread < math.inf
    unit = spread if spread and by_spread else min(sizes, default=1.0)
    largest = max([*sizes, unit])
    first, leading = _power(unit, digits), _power(largest, digits)
    decimals = max(digits - 1 - first, 0)
    is_too_wide = not by_spread and leading + 1 + decimals > max(_WIDEST_RANGE, leading + 1)
    if decimals > max(_MOST_DECIMALS, digits) or leading >= _LONGEST_WHOLE or is_too_wide:
        return Format(min(digits - 1 + (leading - first if by_spread else 0), 16), exponent=True)
    return Format(decimals, grouped=grouped and largest >= _GROUPED_FROM)


def _power(size: float, digits: int) -> int:
    """The power of ten of its first digit after rounding, so that 9.9996 counts as 10.00."""
    return int(f"{size:.{digits - 1}e}".partition("e")[2])


def column(values: Iterable[float], digits: int = 4, *, spread: float | None = None) -> list[str]:
    """``values``, all in the format of ``format_for``."""
    numbers = list(values)
    return list(map(format_for(numbers, digits, spread=spread), numbers))


def number(value: float, digits: int = 4, *, spread: float | None = None, grouped: bool = True) -> str:
    """One quantity of any size.

    >>> number(0.00171234, 3), number(7011.115), number(3e-12, 2)
    ('0.00171', '7011', '3.0e-12')
    """
    return format_for([value], digits, spread=spread, grouped=grouped)(value)


def brief(value: float, digits: int = 3, *, spread: float | None = None) -> str:
    """For a sentence: as ``number``, without zeros at the end."""
    return trimmed(number(value, digits, spread=spread))


def trimmed(text: str) -> str:
    """A written number without the zeros at the end of its decimals."""
    return text.rstrip("0").rstrip(".") if "." in text and "e" not in text else text


def fixed(value: float, decimals: int) -> str:
    """For a quantity with a scale of its own, such as a correlation or an angle."""
    return Format(decimals)(value)


def count(value: float) -> str:
    """A number of rows, which weights can make fractional."""
    return f"{value:,.0f}" if abs(value - round(value)) < 1e-6 * value + 1e-9 else number(value, 2, spread=1)


def exact(value: float) -> str:
    """A cell as it would be typed, such as a code or a category: -999 and not -999.0."""
    return f"{value:z.15g}"


def percent(share: float, decimals: int = 1) -> str:
    """A share that is above zero never reads as zero.

    >>> percent(0.127), percent(0.0004), percent(0)
    ('12.7%', '<0.1%', '0.0%')
    """
    if share > 0 and not round(100 * float(share), decimals):
        return f"<{fixed(10**-decimals, decimals)}%"
    return f"{fixed(100 * share, decimals)}%" if math.isfinite(share) else ""


def p_value(p: float) -> str:
    """With its sign, to follow the letter p."""
    return f"= {p:.3f}" if p >= 0.001 else "< 0.001"
