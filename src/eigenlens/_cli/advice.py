"""The summary's sentences on how many components to keep and what each one measures."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import TYPE_CHECKING

import numpy as np

from eigenlens._analysis import Analysis
from eigenlens._engine.matrices import Floats
from eigenlens._model import fit_of
from eigenlens._report.findings import SALIENT
from eigenlens._text import say

if TYPE_CHECKING:
    from eigenlens._stats.components import Components

_ENOUGH = 0.8
_MOST_DESCRIBED, _MOST_NAMED = 8, 5
# Up to this size the recommendation takes about as long as starting the program.
_MOST_CELLS, _MOST_VARIABLES = 500_000, 300


def is_strong(loading: float) -> bool:
    """Judged as printed, so that the marks agree with the numbers beside them."""
    return bool(round(abs(loading), 3) >= SALIENT)


def advice(result: Analysis, rotation: Components | None) -> Iterator[str]:
    for note in result.notes:
        if note.code == "dominant-column":
            yield say("cli.advice.dominant", column=note.subjects[0])
    count = len(fit_of(result).components)
    if not fit_of(result).method.count_was_chosen or fit_of(result).method.counted_by == "recommendation":
        count, reason = _how_many(result)
        yield reason
        if 0 < count < len(fit_of(result).components):
            yield say("cli.advice.keep", n=count, share=fit_of(result).basis.cumulative_shares[count - 1])
    if rotation and not fit_of(result).method.count_was_chosen:
        yield say("cli.advice.rotate_fewer")
    names, loadings = (
        (rotation.names, rotation.loadings)
        if rotation
        else (fit_of(result).components, fit_of(result).basis.loadings)
    )
    for j in range(min(count, len(names), _MOST_DESCRIBED)):
        yield _meaning(names[j], result.variables, loadings[:, j])
    if count == 1 < len(names):  # the second is in every figure, so it should not go unexplained
        yield say("cli.advice.doubtful", meaning=_meaning(names[1], result.variables, loadings[:, 1]))


def _how_many(result: Analysis) -> tuple[int, str]:
    totals, p = fit_of(result).basis.cumulative_shares, len(fit_of(result).basis.vectors)
    # After -k auto the recommendation is already known.
    if not fit_of(result).method.count_was_chosen and (
        p > _MOST_VARIABLES or fit_of(result).basis.n_rows * p > _MOST_CELLS
    ):
        count = min(int(np.searchsorted(totals, _ENOUGH)) + 1, len(totals))
        return count, say("cli.advice.enough", n=count, enough=_ENOUGH)
    from eigenlens._stats.count import choose_components

    choice = choose_components(result)
    return choice.recommended, choice.reason


def _meaning(component: str, variables: Sequence[object], loadings: Floats) -> str:
    order = np.argsort(-abs(np.nan_to_num(loadings)), kind="stable")
    strong = list(takewhile(lambda k: is_strong(loadings[k]), order))
    high, low = ([variables[k] for k in strong if sign * loadings[k] > 0] for sign in (1, -1))
    key = "contrast" if high and low else "high" if high else "low" if low else "weak"
    key = "all_together" if len(high) == len(variables) > 2 else key
    return say(
        f"cli.advice.{key}",
        component=component,
        high=_named(high),
        low=_named(low),
        largest=variables[order[0]],
    )


def _named(variables: Sequence[object]) -> str:
    # "And 1 other" would take the room of the name that it hides.
    shown = variables if len(variables) <= _MOST_NAMED + 1 else variables[:_MOST_NAMED]
    rest = variables[len(shown) :]
    return say("cli.advice.many" if rest else "cli.advice.several", names=shown, n=len(rest))
