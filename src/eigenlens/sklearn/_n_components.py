"""What ``n_components`` means to scikit-learn."""

import math
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Self

import numpy as np

from eigenlens._engine.basis import Basis
from eigenlens._engine.matrices import EPS, Floats
from eigenlens._engine.problem import Wanted
from eigenlens._text import say
from eigenlens._text.errors import InputError

_EXCESS = 1e-11
"""scikit-learn wants a share exceeded, where the engine is content with reaching it."""


def sample_count(rows: int, weight: float) -> int:
    """The n of min(n, p). A weight of 3 is three rows, but no weight makes a row less than one."""
    return max(rows, int(weight))


@dataclass(frozen=True)
class Count:
    """A number, a share of the variance, Minka's choice, or (with none of them) min(n, p)."""

    number: int | None = None
    share: float | None = None
    mle: bool = False

    @classmethod
    def of(cls, value: object) -> Self:
        if value is None or (isinstance(value, str) and value == "mle"):
            return cls(mle=value is not None)
        if isinstance(value, Integral) and int(value) >= 0:
            return cls(number=int(value))
        if isinstance(value, Real) and 0 < float(value) < 1:
            return cls(share=float(value))
        raise InputError(say("estimator.n_components", value=value))

    def check(self, n: int, p: int) -> None:
        if self.mle and n < p:
            raise InputError(say("estimator.mle_needs_rows", n=n, p=p))
        if (self.number or 0) > min(n, p):
            raise InputError(say("estimator.too_many", k=self.number, most=min(n, p)))

    def wanted(self, rows: int) -> Wanted:
        """What to ask of the engine, which finds at least one component and none without variance."""
        if self.number is not None:
            return Wanted(count=max(min(self.number, rows - 1), 1))
        return Wanted() if self.share is None else Wanted(variance=min(self.share + _EXCESS, 1))

    def settle(self, basis: Basis) -> int:
        """How many components to give, once the engine has answered."""
        values, p = basis.values, len(basis.vectors)
        if self.number is not None:
            return self.number
        if self.share is not None or (self.mle and len(values) < p):
            # With no variance left out, the likelihood is unbounded at the rank.
            return max(len(values), 1)
        if self.mle:
            return int(np.argmax([-np.inf, *_log_evidence(values / values[0], basis.weight)]))
        return min(sample_count(basis.n_rows, basis.weight), p)


def _log_evidence(values: Floats, n: float) -> list[float]:
    """log p(X | k) for k = 1 … p − 1, up to a constant: Minka's (2000) Laplace approximation.

    ``values`` are all p eigenvalues, each positive. The Hessian's determinant is a product over the pairs
    i < j with i ≤ k, and most of its factors carry over from one k to the next.
    """
    p, evidence = len(values), []
    prior = kept = carried = 0.0
    for k, value in enumerate(values[:-1], start=1):
        half, noise = (p - k + 1) / 2, values[k:].mean()
        prior += math.lgamma(half) - half * math.log(math.pi) - math.log(2)
        kept += math.log(value)
        carried += _log_gaps(value, values[k:]) + _log_gaps(1 / value, 1 / values[: k - 1])
        hessian = carried + (p - k) * _log_gaps(1 / noise, 1 / values[:k])
        parameters = p * k - k * (k + 1) / 2 + k
        likelihood = -n / 2 * (kept + (p - k) * math.log(noise))
        evidence.append(prior + likelihood + (parameters * math.log(2 * math.pi / n) - hessian) / 2)
    return evidence


def _log_gaps(larger: float, smaller: Floats) -> float:
    """Σ log(larger − smaller), where a tie counts as a gap of one rounding error."""
    return float(np.log(np.maximum(larger - smaller, EPS * larger)).sum())
