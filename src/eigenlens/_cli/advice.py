"""The summary's sentences on how many components to keep and what each one measures."""

from collections.abc import Iterator, Sequence

import numpy as np

from eigenlens._analysis import Analysis
from eigenlens._engine.rows import Floats
from eigenlens._text import say

STRONG = 0.5
_ENOUGH = 0.8


def advice(result: Analysis, chosen: bool) -> Iterator[str]:
    basis = result._basis
    count = len(basis.values)
    if not chosen:
        count = int(np.searchsorted(basis.cumulative_shares, _ENOUGH)) + 1
        yield say("cli.advice.enough", n=count, share=basis.cumulative_shares[count - 1])
    for name, loadings in zip(result._components[: min(count, 5)], basis.loadings.T, strict=False):
        yield _meaning(name, result.variables, loadings)


def _meaning(component: str, variables: Sequence[object], loadings: Floats) -> str:
    order = np.argsort(-abs(np.nan_to_num(loadings)), kind="stable")
    high = [variables[k] for k in order if loadings[k] >= STRONG]
    low = [variables[k] for k in order if loadings[k] <= -STRONG]
    key = "contrast" if high and low else "high" if high else "low" if low else "weak"
    return say(f"cli.advice.{key}", component=component, high=high, low=low, largest=variables[order[0]])
