import numpy as np
import pandas as pd
from refusals import refused
from simulated import grouped

from eigenlens import align, load, pca, rotate, verify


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
    with refused("stats.nothing_shared"):
        align(pca(month(0)), pca(month(0).add_prefix("other ")))
    with refused("model.needs_analysis", kind="DataFrame"):
        align(pca(month(0)), month(0))


def test_a_rotation_is_reordered_and_flipped_to_match(tmp_path):
    first, second = grouped(500, 6, [2, 1.2]), grouped(500, 6, [1.2, 2], 1) * [1, -1, 1, -1, 1, -1]
    second[:, 1] *= -1
    rotate(pca(first, 2, scale=True), "promax").save(tmp_path / "m.json")
    own = rotate(pca(second, 2, scale=True), "promax")
    found = align(own, load(tmp_path / "m.json"))
    np.testing.assert_allclose(abs(found.loadings), abs(own.loadings[["RC2", "RC1"]]))
    np.testing.assert_allclose(found.scores.corr(), found.correlations)
    reference = rotate(load(tmp_path / "m.json"), "promax")
    assert ((found.loadings * reference.loadings).sum() > 0).all()
