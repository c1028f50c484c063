"""A table whose findings are known."""

import numpy as np
import pandas as pd


def two_groups_of_variables():
    """a, b and c rise together against d; e and f are a second, weaker group."""
    rng = np.random.default_rng(1)
    signal = rng.normal(size=(300, 2)) @ [[1, 1, 1, -1, 0, 0], [0, 0, 0, 0, 1, 1]]
    cells = signal + 0.4 * rng.normal(size=(300, 6))
    return pd.DataFrame(cells, [f"r{i}" for i in range(300)], list("abcdef"))
