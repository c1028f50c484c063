"""Parallel analysis where some variables are the 0/1 categories of one column.

Those are related by construction, and rare ones are far from normal. So chance is drawn by shuffling the
rows of each whole column.
"""

import numpy as np

from eigenlens._engine.matrices import Floats
from eigenlens._fit.fit import Fit
from eigenlens._rows.sampling import sample_rows
from eigenlens._stats.counting.parallel import LEVEL

_WORK = 2e9
"""About as many multiplications as all the shuffles may take."""


def dimensions(fit: Fit) -> int:
    """How many components the variables can give: a column's categories give one fewer than they are."""
    active, recipe = fit.basis.centring.active, fit.recipe
    columns = {column for column, varies in zip(recipe.origins, active, strict=False) if varies}
    return int(active.sum()) - sum(column >= len(recipe.inputs) for column in columns)


def shuffled_line(fit: Fit, n: float, seed: int) -> Floats:
    """The 95th percentile of each eigenvalue, for ``n`` rows in which the columns are unrelated."""
    p, columns, rng = fit.shape.p, np.array(fit.recipe.origins), np.random.default_rng(seed)
    sample = sample_rows(fit.rows(), int(np.clip(2**21 / p, 200, 2000)), seed)
    x = fit.basis.centring.apply(sample.x)
    # Chance is drawn for equal rows. The weights enter through n, and decide how common each category is.
    if sample.weights is not None:
        x = x[rng.choice(len(x), len(x), p=sample.weights / sample.weights.sum())]
    x -= x.mean(axis=0)
    m, within = len(x), columns[:, None] == columns
    own = fit.matrix() * within
    blocks = np.unique(columns, return_inverse=True)[1]
    draws = []
    for _ in range(int(np.clip(_WORK / (p * p * (m + 10 * p) + 300 * m * p), 20, 200))):
        orders = rng.permuted(np.tile(np.arange(m), (blocks.max() + 1, 1)), axis=1)
        shuffled = np.take_along_axis(x, orders[blocks].T, axis=0)
        between = np.where(within, 0, shuffled.T @ shuffled / np.sqrt((m - 1) * (n - 1)))
        draws.append(np.linalg.eigvalsh(own + between)[::-1])
    return np.asarray(np.quantile(draws, LEVEL, axis=0))
