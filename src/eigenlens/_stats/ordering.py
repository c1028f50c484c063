"""Whether the variables stand along an axis or on a grid, and whether the rows follow each other in time."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenlens._advice.kind import table_kind
from eigenlens._fit.fit import Fit
from eigenlens._read.containers.times import in_order, times_of

_LABELS_READ = 500
_EAST, _NORTH = re.compile(r"(?i)(nav_|r)?lon\w*|x|経度"), re.compile(r"(?i)(nav_|r)?lat\w*|y|緯度")


@dataclass(frozen=True)
class Field:
    """A grid on which each variable is a cell. The first of each pair is drawn upright."""

    names: tuple[str, str]
    coordinates: tuple[NDArray[Any], NDArray[Any]]
    cells: tuple[NDArray[np.intp], NDArray[np.intp]]
    """Each variable's place among the coordinates."""


def has_ordered_variables(fit: Fit) -> bool:
    """Whether the variables are the points of a curve, as in a spectrum."""
    return table_kind(fit) == "spectra"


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
