import numpy as np
import pandas as pd
import pytest
from simulated import grouped

from eigenlens import InputError, align, pca, verify


def month(seed):
    return pd.DataFrame(grouped(400, 6, [4, 2, 1], seed), columns=list("abcdef"))


def test_signs_follow_the_reference_by_name_and_nothing_else_changes():
    reference, result = pca(month(0), 2).flip(1, 2), pca(month(1)[list("fedcb")], 3)
    aligned = align(result, reference.model)
    pd.testing.assert_frame_equal(aligned.scores, result.scores * [-1, -1, 1])
    assert verify(aligned)["holds"].all()


def test_an_array_is_matched_by_position():
    aligned = align(pca(month(1).to_numpy(), 2), pca(month(0), 3).flip(2))
    assert np.sign(aligned.eigenvectors.sum()).tolist() == [1, -1]


def test_an_unrelated_reference_is_refused():
    with pytest.raises(InputError, match="no variable in common"):
        align(pca(month(0)), pca(month(0).add_prefix("other ")))
    with pytest.raises(InputError, match="DataFrame"):
        align(pca(month(0)), month(0))
