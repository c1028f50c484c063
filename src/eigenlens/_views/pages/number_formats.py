"""Numbers as the pages show them: with a true minus sign, blank when absent, readable at any size."""

import math

_SMALLEST_PLAIN = 1e-3
_LARGEST_PLAIN = 1e9


def fixed(value: float, decimals: int) -> str:
    """For a quantity without a unit, such as a correlation."""
    return f"{value:z.{decimals}f}".replace("-", "−") if math.isfinite(value) else ""


def number(value: float, decimals: int = 4) -> str:
    """For a quantity of any size: with an exponent where the decimals alone would not do."""
    if not math.isfinite(value) or value == 0 or _SMALLEST_PLAIN <= abs(value) < _LARGEST_PLAIN:
        return fixed(value, decimals)
    return _with_exponent(value, decimals)


def precise(value: float) -> str:
    """For a check by hand: four decimals, or more where four significant digits need them."""
    small = _SMALLEST_PLAIN <= abs(value) < 0.1
    return number(value, 3 - math.floor(math.log10(abs(value))) if small else 4)


def trimmed(text: str) -> str:
    """A written number without the zeros at the end of its decimals."""
    return text.rstrip("0").rstrip(".") if "." in text and "e" not in text else text


def measurement(value: float, spread: float, decimals: int = 4) -> str:
    """With enough digits to show differences of the size ``spread``, however far from 0 the value is."""
    if not (spread and value) or (0.01 <= spread < _LARGEST_PLAIN and abs(value) < 1e16):
        return fixed(value, decimals) if spread else number(value, decimals)
    more = max(math.floor(math.log10(abs(value)) - math.log10(spread)), 0)
    return _with_exponent(value, min(decimals + more, 16))


def tabulated(value: float, size: float) -> str:
    """For a column of numbers up to about ``size``: large ones lose their decimals and gain separators."""
    if 1e4 <= size < 1e13 and 10 <= abs(value) < 1e15:
        return f"{value:,.0f}".replace("-", "−")
    return number(value, 3)


def brief(value: float, spread: float) -> str:
    """For a sentence: to about a hundredth of ``spread``, without zeros at the end."""
    if not 1e-4 <= spread < _LARGEST_PLAIN or abs(value) >= 1e16:
        return measurement(value, spread, 2)
    return trimmed(fixed(value, max(2 - round(math.log10(spread)), 0)))


def count(value: float) -> str:
    """A number of rows, which weights can make fractional."""
    return (
        str(round(value))
        if abs(value) < 1e15 and abs(value - round(value)) < 1e-6 * value + 1e-9
        else number(value)
    )


def percent(share: float) -> str:
    return f"{share:z.1%}" if math.isfinite(share) else ""


def p_value(p: float) -> str:
    return f"= {p:.3f}" if p >= 0.001 else "< 0.001"


def error(size: float) -> str:
    return f"{size:.1e}" if math.isfinite(size) else "∞"


def _with_exponent(value: float, decimals: int) -> str:
    return f"{'−' if value < 0 else ''}{abs(value):.{decimals}e}"
