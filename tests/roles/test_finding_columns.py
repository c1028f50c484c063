"""Wildcards and masks choose the columns that their names would."""

import numpy as np
import pandas as pd
import pytest
from refusals import refused

from eigenlens import pca

NAMES = ["q1", "q2", "q10", "q?", "v[0]", "v[1]", "age"]
TABLE = pd.DataFrame(np.random.default_rng(0).standard_normal((20, 7)), columns=NAMES).assign(quote="text")


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ("q*", NAMES[:4]),
        (["age", "q1?"], ["age", "q10"]),
        (["q?", "age"], ["q?", "age"]),
        ("v[*]", ["v[0]", "v[1]"]),
        ("v", ["v[0]", "v[1]"]),
        (TABLE.columns.str.endswith("]"), ["v[0]", "v[1]"]),
        ([True, True, *[False] * 6], ["q1", "q2"]),
    ],
)
def test_columns_and_exclude_take_the_same_forms(given, meant):
    assert pca(TABLE, columns=given).variables == meant
    assert pca(TABLE, exclude=given).variables == [name for name in NAMES if name not in meant]


def test_columns_named_true_and_false_are_no_mask():
    table = TABLE.iloc[:, :3].set_axis(["x", True, False], axis=1)
    assert pca(table, columns=[False, True]).variables == ["False", "True"]


@pytest.mark.parametrize(
    ("given", "key"), [("z*", "sources.no_match"), ([True, False], "sources.mask_length")]
)
def test_a_pattern_or_mask_that_does_not_fit_is_refused(given, key):
    with refused(key):
        pca(TABLE, exclude=given)
