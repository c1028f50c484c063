"""What the tests of the roles share: the table as taken, without a fit."""

import numpy as np
import pandas as pd

from eigenlens._options import Options
from eigenlens._read.containers.opening import opened
from eigenlens._roles.decide import table_as_taken


def taken(data, **given):
    options = Options(**given)
    return table_as_taken(opened(data, options), options)


def left_out(data, **given):
    return [row.label for row in taken(data, **given).rows]


def marks(n=30, p=4, seed=0):
    """Whole marks of pupils who differ in ability."""
    rng = np.random.default_rng(seed)
    values = rng.normal(60, 8, (n, 1)) + rng.normal(0, 9, (n, p))
    return pd.DataFrame(values.round(), [f"p{k}" for k in range(n)]).add_prefix("v")


def with_row(table, label, cells, at=None):
    at = len(table) if at is None else at
    return pd.concat([table[:at], pd.DataFrame([np.asarray(cells)], [label], table.columns), table[at:]])
