"""Making a new analysis point the same way as an earlier one."""

from typing import TypeVar

import numpy as np

from eigenlens._fit.fit import Fit
from eigenlens._fit.model import Model, fit_of
from eigenlens._text import say
from eigenlens._text.errors import InputError

Result = TypeVar("Result", bound=Model)


def align(result: Result, reference: Model) -> Result:
    """``result`` with each u_j flipped if ⟨u_j, the reference's u_j⟩ < 0, over the variables they share.

    Each is a result or a model. Only signs change: the components keep their order, and
    those that the reference lacks keep their signs.

    >>> import eigenlens
    >>> table = [[2, 1], [-2, -1], [1, 2], [-1, -2]]
    >>> align(eigenlens.pca(table), eigenlens.pca(table).flip("PC1")).loadings["PC1"].round(3).tolist()
    [-0.949, -0.949]
    """
    fit = fit_of(result, "align")
    if not isinstance(reference, Model):
        raise InputError(say("stats.align_needs_model", kind=type(reference).__name__))
    earlier = fit_of(reference)
    vectors, (ours, theirs) = fit.basis.vectors, shared_variables(fit, earlier)
    count = min(vectors.shape[1], earlier.basis.vectors.shape[1])
    signs = np.ones(vectors.shape[1])
    signs[:count][(vectors[ours, :count] * earlier.basis.vectors[theirs, :count]).sum(axis=0) < 0] = -1
    return type(result)(fit.signed(signs))


def shared_variables(fit: Fit, reference: Fit) -> tuple[list[int], list[int]]:
    """Their positions on each side: by name, or in order where an array has given one side no names."""
    names, earlier = fit.names, reference.names
    places = {name: k for k, name in enumerate(earlier)}
    if ours := [k for k, name in enumerate(names) if name in places]:
        return ours, [places[names[k]] for k in ours]
    if len(names) == len(earlier) and (fit.naming.unnamed_width or reference.naming.unnamed_width):
        return list(range(len(names))), list(range(len(names)))
    raise InputError(say("stats.nothing_shared", ours=names, theirs=earlier))
