"""Everything that a report states, worked out once. A part that does not apply holds its refusal."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Self, TypeVar

from eigenlens._analysis import Analysis
from eigenlens._errors import InputError
from eigenlens._model import fit_of
from eigenlens._stats.adequacy import Adequacy, adequacy
from eigenlens._stats.bootstrap import Stability, resample
from eigenlens._stats.components import Components
from eigenlens._stats.count import ComponentCount, count_components
from eigenlens._stats.outliers import Monitor
from eigenlens._stats.rotate import rotated
from eigenlens._stats.standouts import Standouts, extreme_rows, find_standouts
from eigenlens._text import say

T = TypeVar("T")

MOST_DESCRIBED = 8
OUTLIER_LEVEL = 0.99
_LARGEST_INVERSE = 2000
_CHEAP_RESAMPLES = 100, 1000
"""The most directions, and the most variables, for which 1,000 resamples take seconds."""


@dataclass(frozen=True)
class Survey:
    result: Analysis
    """As fitted, with a second component added if an automatic count left only one."""
    kept: Analysis
    """The components that are interpreted."""
    counted_by: Literal["count", "variance", "recommendation", "default"]
    """``default`` is the first two, for want of any that are recommended."""
    choice: ComponentCount | InputError
    stability: Stability | InputError
    monitor: Monitor | None
    standouts: Standouts | InputError
    extremes: list[tuple[str, str]]
    adequacy: Adequacy | InputError
    rotation: Components | InputError | None

    @classmethod
    def of(cls, result: Analysis, rotation: str | None) -> Self:
        source = fit_of(result).rows()  # changed data is an error, not a part that does not apply
        choice, method = _attempt(lambda: count_components(fit_of(result))), fit_of(result).method
        counted_by: Literal["count", "variance", "recommendation", "default"]
        if method.counted_by in ("count", "variance"):
            kept, counted_by = result, "variance" if method.variance else "count"
        else:
            recommended, result = 0 if isinstance(choice, InputError) else choice.recommended, _plane(result)
            kept, counted_by = (
                Analysis(fit_of(result).first(recommended or 2)),
                "recommendation" if recommended else "default",
            )
        described = Analysis(fit_of(kept).first(MOST_DESCRIBED))
        monitor = _attempt(lambda: Monitor.of(fit_of(kept), OUTLIER_LEVEL, fitted=True))
        return cls(
            result,
            kept,
            counted_by,
            choice,
            _attempt(lambda: resample(fit_of(described), _resamples(result))),
            None if isinstance(monitor, InputError) else monitor,
            monitor if isinstance(monitor, InputError) else find_standouts(source, monitor),
            extreme_rows(source, fit_of(described).basis),
            _attempt(lambda: _adequacy(result)),
            None if rotation is None else _attempt(lambda: rotated(fit_of(kept), rotation)),
        )

    @property
    def count(self) -> int:
        return len(fit_of(self.kept).components)

    @property
    def described(self) -> list[str]:
        return fit_of(self.kept).components[:MOST_DESCRIBED]

    @property
    def names(self) -> list[str]:
        return fit_of(self.result).names

    @property
    def unstable(self) -> list[str]:
        if isinstance(self.stability, InputError):
            return []
        return [
            name for name, stable in zip(self.described, self.stability.stable, strict=True) if not stable
        ]


def _attempt(part: Callable[[], T]) -> T | InputError:
    try:
        return part()
    except InputError as refusal:
        return refusal


def _plane(result: Analysis) -> Analysis:
    """With two components to draw, if the table has them."""
    if len(fit_of(result).components) > 1:
        return result
    return Analysis(fit_of(result).leading(2))


def _resamples(result: Analysis) -> int:
    p = len(fit_of(result).basis.vectors)
    return (
        1000
        if min(fit_of(result).basis.n_rows, p) <= _CHEAP_RESAMPLES[0] and p <= _CHEAP_RESAMPLES[1]
        else 200
    )


def _adequacy(result: Analysis) -> Adequacy:
    if _LARGEST_INVERSE < (p := len(fit_of(result).basis.vectors)) < fit_of(result).basis.n_rows:
        raise InputError(say("report.adequacy.too_wide", p=p))
    return adequacy(result)
