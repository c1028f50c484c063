"""Making a new analysis point the same way as an earlier one."""

import numpy as np

from eigenlens._analysis import Analysis, expect_analysis
from eigenlens._errors import InputError
from eigenlens._model import Model
from eigenlens._text import say


def align(result: Analysis, reference: Model) -> Analysis:
    """``result`` with each u_j flipped if ⟨u_j, the reference's u_j⟩ < 0, over the variables they share.

    ``reference`` is an earlier result or a model. Only signs change: the components keep their order, and
    those that the reference lacks keep their signs.

    >>> import eigenlens
    >>> table = [[2, 1], [-2, -1], [1, 2], [-1, -2]]
    >>> align(eigenlens.pca(table), eigenlens.pca(table).flip("PC1")).loadings["PC1"].round(3).tolist()
    [-0.949, -0.949]
    """
    vectors = expect_analysis(result, "align")._basis.vectors
    if not isinstance(reference, Model):
        raise InputError(say("stats.align_needs_model", kind=type(reference).__name__))
    ours, theirs = _shared_variables(result, reference)
    count = min(vectors.shape[1], reference._basis.vectors.shape[1])
    signs = np.ones(vectors.shape[1])
    signs[:count][(vectors[ours, :count] * reference._basis.vectors[theirs, :count]).sum(axis=0) < 0] = -1
    return result._signed(signs)


def _shared_variables(result: Model, reference: Model) -> tuple[list[int], list[int]]:
    """Their positions on each side: by name, or in order where an array has given one side no names."""
    names, earlier = [str(name) for name in result.variables], [str(name) for name in reference.variables]
    places = {name: k for k, name in enumerate(earlier)}
    if ours := [k for k, name in enumerate(names) if name in places]:
        return ours, [places[names[k]] for k in ours]
    if len(names) == len(earlier) and (result._naming.unnamed_width or reference._naming.unnamed_width):
        return list(range(len(names))), list(range(len(names)))
    raise InputError(say("stats.nothing_shared", ours=names, theirs=earlier))
