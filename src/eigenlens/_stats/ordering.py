"""Whether the variables stand along an axis or on a grid, and whether the rows follow each other in time."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats
from eigenlens._fit.fit import Fit
from eigenlens._read.containers.times import in_order, times_of

_FEWEST_IN_ORDER = 5
_LABELS_READ = 500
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
_EAST, _NORTH = re.compile(r"(?i)(nav_|r)?lon\w*|x|経度"), re.compile(r"(?i)(nav_|r)?lat\w*|y|緯度")


@dataclass(frozen=True)
class VariableAxis:
    """The numbers, or the times, that the variables' names hold."""

    values: NDArray[Any]
    unit: str
    """What the names say besides, such as ``nm``."""
    measured: bool
    """Whether the numbers measure something, as wavelengths do, and do not merely count the columns."""


@dataclass(frozen=True)
class Field:
    """A grid on which each variable is a cell. The first of each pair is drawn upright."""

    names: tuple[str, str]
    coordinates: tuple[NDArray[Any], NDArray[Any]]
    cells: tuple[NDArray[np.intp], NDArray[np.intp]]
    """Each variable's place among the coordinates."""


def has_ordered_variables(fit: Fit) -> bool:
    """Whether the names are numbers along an axis: 850, 852.5, 1100nm, X850, y1, but not x1 or Q1."""
    axis = variable_axis(fit)
    if axis is None or not axis.measured or len(axis.values) < _FEWEST_IN_ORDER:
        return False
    return len(set(np.sign(np.diff(axis.values.astype(float))))) == 1


def variable_axis(fit: Fit) -> VariableAxis | None:
    """``None`` unless the names differ in one number only, or are dates."""
    names = fit.names
    parts = [_NUMBERED.fullmatch(unicodedata.normalize("NFKC", name).replace("−", "-")) for name in names]
    matches = [match for match in parts if match]
    affixes = {(match["prefix"].strip(" _-.=(["), match["suffix"].strip(" _-.()[]")) for match in matches}
    values = np.array([float(match["number"].replace(",", ".")) for match in matches])
    if len(affixes) > 1 or len(set(values)) < len(names):
        times = times_of(names)
        return None if times is None or np.isnat(times).any() else VariableAxis(times, "", measured=True)
    prefix, suffix = affixes.pop()
    unit = suffix or (
        prefix if _MEASURE.fullmatch(prefix) else str(getattr(fit.naming.headings, "name", None) or "")
    )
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


def field_of(fit: Fit) -> Field | None:
    """The grid of variables that have two coordinates each, with a place for those that were left out."""
    headings = fit.source.reader.schema.headings if fit.source else fit.naming.headings
    if getattr(headings, "nlevels", 1) == 2:
        names = [str(name or "") for name in headings.names]
        everywhere = [np.asarray(headings.get_level_values(level)) for level in (0, 1)]
        used: Any = list(fit.source.selection.columns.variables) if fit.source else slice(None)
    else:  # a saved model keeps the coordinates in its variables' names
        matches = [re.fullmatch(r"(\w+)=(-?[\d.]+), (\w+)=(-?[\d.]+)", name) for name in fit.names]
        points = [match.groups() for match in matches if match]
        if len(points) < len(matches) or len({point[::2] for point in points}) > 1:
            return None
        names, used = list(points[0][::2]), slice(None)
        everywhere = [np.array([float(point[i]) for point in points]) for i in (1, 3)]
    if any(values.dtype.kind not in "iuf" for values in everywhere):
        return None
    first, second = (1, 0) if _EAST.fullmatch(names[0]) and _NORTH.fullmatch(names[1]) else (0, 1)
    (down, rows), (across, columns) = (np.unique(everywhere[i], return_inverse=True) for i in (first, second))
    if min(len(down), len(across)) < 2:
        return None
    return Field((names[first], names[second]), (down, across), (rows[used], columns[used]))


def has_timed_rows(fit: Fit) -> bool:
    """Whether the rows are labelled by times that are in order, to judge by the first of them."""
    if fit.source is None:
        return False
    source, label = fit.source, fit.source.selection.columns.label
    batch = source.reader.ends((), () if label is None else (label,), _LABELS_READ)
    labels = batch.index if label is None else batch.texts[0]
    times = None if labels is None else times_of(labels[:_LABELS_READ], source.label_name)
    return times is not None and in_order(times)
