"""The axis that the variables' names spell out, such as 850nm, 852nm, … or V1, V2, …"""

import re
import unicodedata
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats
from eigenlens._fit.fit import Fit
from eigenlens._read.containers.times import times_of

_NUMBERED = re.compile(r"(?P<prefix>\D*?)(?P<number>(?:(?<!\w)-)?\d+(?:[.,]\d+)?)(?P<suffix>\D.*|)")
_MEASURE = re.compile(
    r"(?i)[nuμ]m|cm-1|ppm|k?hz|k?ev|m/?z|wl|wave(?:length|number)?|lambda|λ|band|depth|age|lag|time"
    r"|y|yr|year|month|week|day|hour|min|sec|年|年目|月|ヶ月|か月|週|日|日目|時|分|秒|歳|波長"
)
_UNIT_AFTER = re.compile(r"(?i)[dhmsw]|ms|cm|mm|km|°c?")
_ITEM = re.compile(
    r"(?i)(?-i:x)|q|question|item|var|variable|col|column|feature|gene|id|no|問|設問|質問|項目|変数"
)
_LOWEST_UNCOUNTED = 100


@dataclass(frozen=True)
class VariableAxis:
    """The numbers, or the times, that the variables' names hold."""

    values: NDArray[Any]
    unit: str
    """What the names say besides, such as ``nm``."""
    measured: bool
    """Whether the numbers measure something, as wavelengths do, and do not merely count the columns."""


def variable_axis(fit: Fit) -> VariableAxis | None:
    """``None`` unless the names differ in one number only, or are dates."""
    if "variable_axis" not in fit.memo:
        fit.memo["variable_axis"] = _axis_of(fit.names, str(getattr(fit.naming.headings, "name", None) or ""))
    axis: VariableAxis | None = fit.memo["variable_axis"]
    return axis


def _axis_of(names: list[str], title: str) -> VariableAxis | None:
    parts = [_NUMBERED.fullmatch(unicodedata.normalize("NFKC", name).replace("−", "-")) for name in names]
    matches = [match for match in parts if match]
    affixes = {(match["prefix"].strip(" _-.=(["), match["suffix"].strip(" _-.()[]")) for match in matches}
    values = np.array([float(match["number"].replace(",", ".")) for match in matches])
    if len(affixes) > 1 or len(set(values)) < len(names):
        times = times_of(names)
        return None if times is None or np.isnat(times).any() else VariableAxis(times, "", measured=True)
    prefix, suffix = affixes.pop()
    unit = suffix or (prefix if _MEASURE.fullmatch(prefix) else title)
    return VariableAxis(values, unit, _measure(values, prefix, suffix))


def _measure(values: Floats, prefix: str, suffix: str) -> bool:
    if len(values) < 2 or _ITEM.fullmatch(prefix):
        return False
    if _MEASURE.fullmatch(prefix) or _MEASURE.fullmatch(suffix) or _UNIT_AFTER.fullmatch(suffix):
        return True
    steps, bare = np.diff(np.sort(values)), prefix in ("", "X") and not suffix
    # Items such as 1.1, 1.2, 2.1 and codes such as 101, 102, 201 go in fits and starts.
    even = (abs(np.log(steps / np.median(steps))) > 1).mean() <= 0.1
    if (values % 1).any() or (bare and np.median(steps) > 1):
        return bool(even or (np.diff(steps) >= 0).all())  # maturities spread out: 1, 2, 5, 10, 30
    return bool(even and values.min() >= _LOWEST_UNCOUNTED and (bare or steps.min() > 1))
