"""Writing out sums and vectors with the user's numbers in them, in the spelling of ``notation``."""

import math
from collections.abc import Sequence

import numpy as np

from eigenlens._engine.matrices import Floats
from eigenlens._text import say
from eigenlens._text.numbers import fixed, trimmed
from eigenlens._views.drawn.digits import precise

ROUNDING = 1e-12
_ALL_TERMS = 6
_SOME_TERMS = 4
_AGREEMENT = 1e-4


def tidy(values: Floats | float, scale: Floats | float) -> Floats:
    """With 0 for whatever is mere rounding beside ``scale``."""
    return np.where(np.abs(values) < ROUNDING * scale, 0.0, values)


def written_terms(length: int) -> int:
    """How many terms of a sum are written out: all of a short one, else a few."""
    return length if length <= _ALL_TERMS else _SOME_TERMS


def largest(sizes: Floats, chosen: int, count: int) -> list[int]:
    """The places of the chosen one and of the largest others, in their own order."""
    others = [int(k) for k in np.argsort(-abs(sizes), kind="stable")[:count] if k != chosen]
    return sorted([chosen, *others][:count])


def factor(value: float) -> str:
    return bracketed(precise(value))


def bracketed(text: str) -> str:
    """A written number, fit to follow an operator or to be raised to a power."""
    return f"({text})" if text.startswith("−") or "e" in text else text


def entry_of_matrix(value: float) -> str:
    """A round number stays as a textbook prints it."""
    return amount(value) if math.isclose(value, round(value, 3), rel_tol=ROUNDING) else precise(value)


def amount(value: float) -> str:
    """A weight or a number of rows, which is usually whole."""
    return trimmed(precise(value))


def degrees(angle: float) -> str:
    return f"{fixed(angle, 1)}°"


def product(*values: float) -> str:
    return " × ".join(map(factor, values))


def total(terms: Sequence[tuple[str, float]], length: int, whole: float) -> str:
    """A sum of ``length`` terms, of which these are written out, and what it comes to.

    One number stands for the other terms.
    """
    parts = [text for text, _ in terms]
    if length > len(terms):
        rest = whole - math.fsum(value for _, value in terms)
        rest = rest if abs(rest) > ROUNDING * max(abs(value) for _, value in terms) else 0.0
        parts.append(rf'\note{{{factor(rest)}}}{{"{say("lesson.more_terms", n=length - len(terms))}}}')
    return f"{' + '.join(parts)} = {precise(whole)}"


def dot(a: Floats, b: Floats, shown: Sequence[int], whole: float, length: int = 0) -> str:
    """Σ_k a_k b_k, and what that comes to. ``length`` may count further terms."""
    return total([(product(a[k], b[k]), a[k] * b[k]) for k in shown], length or len(a), whole)


def mixture(weights: Floats, symbol: str, shown: Sequence[int], length: int = 0) -> str:
    """Σ_k weights_k symbol_k, with dots where terms are passed over. ``length`` may count further terms."""
    terms = [f"{'−' if weights[k] < 0 else '+'} {factor(abs(weights[k]))} {symbol}_{k + 1}" for k in shown]
    text = " ".join(_with_dots(terms, shown, length or len(weights), "+ ⋯"))
    return text[2:] if text.startswith("+") else f"−{text[2:]}"


def vector(values: Floats, shown: Sequence[int]) -> str:
    return listing([values[k] for k in shown], shown, len(values))


def listing(entries: Sequence[float], places: Sequence[int], length: int) -> str:
    """A vector of which only these entries are written out."""
    return f"({', '.join(_with_dots(list(map(precise, entries)), places, length, '…'))})^T"


def equals(left: Floats | float, right: Floats | float) -> str:
    """``≈`` where an identity is only roughly true, as it is after gaps were filled or passed over."""
    return "=" if np.abs(left - right).max() <= _AGREEMENT * np.abs(right).max() else "≈"


def _with_dots(items: Sequence[str], shown: Sequence[int], length: int, dots: str) -> list[str]:
    parts: list[str] = []
    for item, k, before in zip(items, shown, [-1, *shown], strict=False):
        parts += [dots, item] if k > before + 1 else [item]
    return [*parts, dots] if shown[-1] < length - 1 else parts
