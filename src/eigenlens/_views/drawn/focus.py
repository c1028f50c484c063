"""One variable, one component and one row: the example that the lesson and its figures work through."""

import math
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from eigenlens._engine.basis import Basis
from eigenlens._engine.matrices import Floats, dense
from eigenlens._fit.fit import Fit
from eigenlens._fit.gaps import treating
from eigenlens._roles.row_labels import find_rows
from eigenlens._rows.chunks import Chunk, Request, labels_at
from eigenlens._rows.source import Source
from eigenlens._text import say
from eigenlens._text.errors import InputError, NotApplicableError
from eigenlens._text.hints import suggestion
from eigenlens._views.drawn.cloud import no_complete_row

# Past this cosine, about 8°, the old axis and the new look like one.
_NEARLY_PARALLEL = 0.99
_WORTH_EXPLAINING = 0.3


@dataclass(frozen=True)
class Pair:
    """The old axis f_k and the new axis u_j, with k and j counted from 0."""

    k: int
    j: int
    variable: str
    component: str
    entry: float
    """u_kj, the cosine between them in feature space."""
    loading: float
    """r_kj, the cosine between their images x̆_k and y_j in data space."""

    @property
    def feature_angle(self) -> float:
        return math.degrees(math.acos(self.entry))

    @property
    def data_angle(self) -> float:
        return math.degrees(math.acos(self.loading))


@dataclass(frozen=True)
class Row:
    label: str
    position: int
    """Among the rows that were not excluded."""
    cells: Floats
    """Its values of the variables, after their preparation and with any gap filled."""
    centred: Floats
    """Its row of X_C."""
    score: float


def choose_axes(fit: Fit, variable: object = None, component: object = 1) -> Pair:
    """By default the variable with the largest loading, unless a lesser one shows a clearer angle."""
    basis, names, j = fit.basis, fit.names, fit.position(component)
    entries, loadings = np.clip(basis.vectors[:, j], -1, 1), basis.loadings[:, j]
    if variable is None:
        is_clear = (abs(entries) < _NEARLY_PARALLEL) & (abs(loadings) >= _WORTH_EXPLAINING)
        # Rounded, so that the solver's last digits do not settle a tie.
        k = int(np.nanargmax(abs(loadings).round(6) + 2 * is_clear))
    elif str(variable) in names:
        k = names.index(str(variable))
    else:
        raise InputError(say("plot.no_such_variable", name=variable, hint=suggestion(str(variable), names)))
    if not basis.centring.active[k]:
        raise InputError(say("plot.constant_variable", name=names[k]))
    return Pair(k, j, names[k], fit.components[j], float(entries[k]), float(loadings[k]))


def plane_of(basis: Basis, pair: Pair) -> Floats:
    """Two orthonormal columns that span a plane holding f_k and u_j: f_k, and what is left of u_j.

    Where u_j lies along f_k, the second is the widest other variable, or zero if there is none.
    """
    plane = np.zeros((len(basis.vectors), 2))
    plane[:, 1] = basis.vectors[:, pair.j]
    plane[pair.k] = 1, 0
    if length := np.linalg.norm(plane[:, 1]):
        plane[:, 1] /= length
    elif len(plane) > 1:
        plane[np.argmax(np.where(plane[:, 0], -1, basis.centring.spread)), 1] = 1
    return plane


def choose_row(source: Source, basis: Basis, pair: Pair, row: object = None) -> Row:
    """The first row with this label; by default, a fitted one whose score and perpendicular are both long."""
    if row is None and source.selection.imputer:
        with suppress(NotApplicableError):  # a row that needed no filling is the clearer example
            return choose_row(source.changed(imputer=None), basis, pair)
    position = None if row is None else find_rows(source, [row])[0][0]
    plane, axis = plane_of(basis, pair), basis.vectors[:, pair.j]
    cos, sin = axis @ plane
    directions = np.column_stack([axis, plane @ [-sin, cos]]) / math.sqrt(basis.values[pair.j])

    def best(chunk: Chunk) -> tuple[float, Row | None]:
        along, across = abs(basis.centring.times(chunk.x, directions)).T
        if position is None:
            merits = np.where(chunk.fitted, along**2 * (across + 1e-6), np.nan).astype(np.float32)
        else:
            merits = np.where(chunk.start + np.arange(len(chunk)) == position, along, np.nan)
        if np.isnan(merits).all():
            return -1.0, None
        rows = np.array([np.nanargmax(merits)])
        cells = dense(chunk.x[rows]).astype(float)
        centred = basis.centring.apply(cells)[0]
        label, place = labels_at(chunk, rows)[0], chunk.start + int(rows[0])
        return float(merits[rows[0]]), Row(label, place, cells[0], centred, float(centred @ axis))

    _, found = source.combine(best, lambda a, b: b if b[0] > a[0] else a, Request(labels=True, placed=True))
    if found is None and row is not None:
        raise InputError(say("plot.row_has_gap", label=row), treating("impute"))
    if found is None:
        raise no_complete_row()
    return found
