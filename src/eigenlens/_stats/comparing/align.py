"""Making a new analysis point the same way as an earlier one."""

from typing import TypeVar, cast

import numpy as np

from eigenlens._engine.matrices import Floats
from eigenlens._fit.fit import Fit
from eigenlens._fit.model import Model
from eigenlens._stats.comparing.differences import unit_columns
from eigenlens._stats.components import Components
from eigenlens._stats.rotation.rotate import Rotation, components_of
from eigenlens._text import say
from eigenlens._text.errors import InputError

Result = TypeVar("Result", bound=Model | Rotation)


def align(result: Result, reference: Model | Rotation) -> Result:
    """``result`` with each u_j flipped if ⟨u_j, the reference's u_j⟩ < 0, over the variables they share.

    Each is a result or a model. Only signs change: the components keep their order, and
    those that the reference lacks keep their signs.

    The order of rotated components means little, so a rotation is also reordered: its RC1 becomes the one
    most congruent with the reference's RC1, and so on.

    >>> import eigenlens
    >>> table = [[2, 1], [-2, -1], [1, 2], [-1, -2]]
    >>> align(eigenlens.pca(table), eigenlens.pca(table).flip("PC1")).loadings["PC1"].round(3).tolist()
    [-0.949, -0.949]
    """
    own = components_of(result, "align")
    earlier = components_of(reference, "align", as_stored=isinstance(result, Rotation))
    ours, theirs = shared_variables(own.fit, earlier.fit)
    if isinstance(result, Rotation):
        return cast(Result, Rotation(_matched(own, own.loadings[ours], earlier.loadings[theirs])))
    vectors, former = own.fit.basis.vectors[ours], earlier.fit.basis.vectors[theirs]
    count, signs = min(vectors.shape[1], former.shape[1]), np.ones(vectors.shape[1])
    signs[:count][(vectors[:, :count] * former[:, :count]).sum(axis=0) < 0] = -1
    return cast(Result, type(result)(own.fit.signed(signs)))


def _matched(rotation: Components, ours: Floats, theirs: Floats) -> Components:
    """In the order and with the signs that make the loadings ``ours`` most like ``theirs``."""
    from scipy.optimize import linear_sum_assignment

    congruence = unit_columns(np.nan_to_num(theirs)).T @ unit_columns(np.nan_to_num(ours))
    places, partners = linear_sum_assignment(abs(congruence), maximize=True)
    signs = np.ones(ours.shape[1])
    signs[partners[congruence[places, partners] < 0]] = -1
    return rotation.rearranged(signs, [*partners, *np.setdiff1d(np.arange(len(signs)), partners)])


def shared_variables(fit: Fit, reference: Fit) -> tuple[list[int], list[int]]:
    """Their positions on each side: by name, or in order where an array has given one side no names."""
    names, earlier = fit.names, reference.names
    places = {name: k for k, name in enumerate(earlier)}
    if ours := [k for k, name in enumerate(names) if name in places]:
        return ours, [places[names[k]] for k in ours]
    if len(names) == len(earlier) and (fit.naming.unnamed_width or reference.naming.unnamed_width):
        return list(range(len(names))), list(range(len(names)))
    raise InputError(say("stats.nothing_shared", ours=names, theirs=earlier))
