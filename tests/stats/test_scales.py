"""Expected values come from the textbook formula for Cronbach's α, worked in pandas."""

import numpy as np
import pandas as pd
import pytest
from refusals import refused
from simulated import frequencies, grouped
from spoken import said

from eigenlens import pca, rotate
from eigenlens._stats.rotation.rotate import components_of
from eigenlens._stats.rotation.scales import scoring_of


@pytest.fixture
def items():
    """Two scales of four five-point items. a1 is worded the other way, and ``stray`` belongs to neither."""
    x = np.clip(np.round(3 + 0.6 * grouped(400, 8, [1.6, 1.3])), 1, 5)
    table = pd.DataFrame(x, columns=[f"{scale}{i}" for i in range(1, 5) for scale in "ab"])
    return table.assign(a1=6 - table["a1"], stray=np.random.default_rng(5).integers(1, 6, 400))


def alpha(keyed):
    m = keyed.shape[1]
    return m / (m - 1) * (1 - keyed.var().sum() / keyed.sum(axis=1).var())


@pytest.mark.parametrize("options", [{"scale": True}, {"polychoric": True}])
def test_items_alpha_and_scores_are_those_of_the_answers_as_given(items, options):
    scales = rotate(pca(items, 2, **options)).scales()
    assert scales.items["component"].fillna("").tolist() == ["RC1", "RC2"] * 4 + [""]
    assert scales.items.index[scales.items["reversed"]].tolist() == ["a1"]
    keyed = items.filter(regex=r"a\d").assign(a1=6 - items["a1"])
    np.testing.assert_allclose(scales.alpha, [alpha(keyed), alpha(items.filter(like="b"))])
    np.testing.assert_allclose(scales.scores["RC1"], keyed.mean(axis=1))
    assert said(scales)["stats.scales.unassigned"]["items"] == ["stray"]


def test_a_weight_of_three_is_three_copies(items):
    weights = frequencies(400)
    copies = rotate(pca(items.loc[items.index.repeat(weights)], 2, scale=True)).scales()
    np.testing.assert_allclose(
        rotate(pca(items, 2, scale=True, weights=weights)).scales().alpha, copies.alpha
    )


@pytest.mark.parametrize("missing", ["drop", "pairwise", "impute"])
def test_a_gap_blanks_only_its_own_scale_and_no_guess_enters_alpha(items, missing):
    items.loc[:29, "b2"] = np.nan
    scales = rotate(pca(items, 2, scale=True, missing=missing)).scales()
    assert scales.scores.isna().sum().tolist() == [0, 0 if missing == "impute" else 30]
    assert scales.alpha["RC2"] == pytest.approx(alpha(items.filter(like="b").dropna()))


def test_only_short_scales_of_whole_answers_are_a_questionnaire(items):
    for table, expected in (items, True), (items + 0.5, False), (items * 20, False):
        assert scoring_of(components_of(rotate(pca(table, 2)))).is_questionnaire is expected
    with refused("stats.scales.prepared"):
        rotate(pca(items, 2, log=True)).scales()


def test_a_lowest_answer_that_nobody_gave_on_one_scale_is_known_from_the_others(items):
    own = ["a1", "a2", "a3", "a4"]
    items[own] = items[own].clip(lower=2)
    scales = rotate(pca(items, 2, scale=True)).scales()
    keyed = items[own].assign(a1=6 - items["a1"])
    assert np.allclose(scales.scores[scales.items.loc["a1", "component"]], keyed.mean(axis=1))
