"""Which loadings count as large, and which variables to show when there is no room for all."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats

SALIENT = 0.4
"""The size from which a loading is marked in a table and put into words."""
_AT_EACH_END = 3


def is_salient(loading: float) -> bool:
    """Judged to two decimals, so that the words agree with the numbers beside them."""
    return bool(np.round(abs(loading), 2) >= SALIENT)


def ranked(values: Floats, least: float) -> list[int]:
    """The positions of the values that round to ``least`` or more, largest first."""
    order = np.argsort(-values.round(12), kind="stable")
    return [int(k) for k in order[values[order].round(2) >= least]]


def _by_component(loadings: Floats, variables: Iterable[int]) -> NDArray[np.int64]:
    """These variables grouped by the column in which each is largest, and there from high to low."""
    chosen = np.fromiter(variables, np.int64)
    values = np.nan_to_num(loadings[chosen])
    home = abs(values).argmax(axis=1)
    return chosen[np.lexsort((-values[np.arange(len(chosen)), home], home))]


def telling_variables(loadings: Floats, limit: int, named: Iterable[int] = ()) -> NDArray[np.int64]:
    """Every variable if there is room. Otherwise all that are ``named``, and others up to the limit.

    The others are a few from both ends of each column, and then those with the largest loadings.

    >>> telling_variables(np.array([[0.9], [0.8], [0.7], [0.1], [-0.3]]), 3).tolist()
    [0, 1, 4]
    """
    if len(loadings) <= limit:
        return np.arange(len(loadings))
    ends = np.stack([loadings, -loadings], axis=2).reshape(len(loadings), -1).round(12)
    in_turns = np.argsort(-ends, axis=0, kind="stable")[:_AT_EACH_END].ravel()
    largest = np.argsort(-ends.max(axis=1), kind="stable")[:limit]
    chosen = dict.fromkeys(named)
    for k in [*in_turns.tolist(), *largest.tolist()]:
        if len(chosen) < limit and not np.isnan(ends[k, 0]):
            chosen[k] = None
    return _by_component(loadings, chosen)
