import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from refusals import refused
from scipy import stats
from simulated import frequencies, grouped
from spoken import said

from eigenlens import InputError, cluster, describe, pca, rotate


@pytest.fixture
def table():
    """The north scores high on the first factor. The shifts have nothing to do with anything."""
    rng, x = np.random.default_rng(3), grouped(90, 4, [2, 1])
    site = rng.choice(["east", "north", "south"], 90)
    x[site == "north", ::2] += 4
    return pd.DataFrame(x, columns=list("abcd")).assign(site=site, shift=rng.choice(["day", "night"], 90))


def fitted(data, **options):
    return pca(data, 2, supplementary=["site", "shift"], **options)


@pytest.mark.parametrize("rotated", [False, True])
def test_the_numbers_are_those_of_scipy_stats(table, rotated):
    result = rotate(fitted(table), "promax") if rotated else fitted(table)
    found = describe(result, level=0.9)
    for component, scores in result.scores.items():
        groups = [scores[table["site"] == site] for site in ("east", "north", "south")]
        within = sum(len(each) * each.var(ddof=0) for each in groups) / (90 * scores.var(ddof=0))
        np.testing.assert_allclose(found.tests.loc["site", component], [1 - within, *stats.f_oneway(*groups)])
        north = groups[1]
        # A category's v-test is its correlation with the scores, times √(n − 1).
        v_test = stats.pearsonr(table["site"] == "north", scores)[0] * np.sqrt(89)
        np.testing.assert_allclose(
            found.categories.loc["site", "north", component],
            [len(north), north.mean(), *stats.ttest_1samp(north, 0).confidence_interval(0.9), v_test],
        )


def test_names_values_and_sources_agree(table, tmp_path):
    table.loc[[3, 4], "site"], table.loc[6, "a"] = None, np.nan
    table.to_csv(tmp_path / "t.csv", index=False)
    result = fitted(table, exclude_rows=10)
    expected = describe(result, "site").categories
    assert expected["n"].sum() == 2 * 86
    for by in (
        ["site"],
        table["site"][::-1],
        table["site"].tolist(),
        table["site"].drop(10).to_numpy(),
        table[["site"]],
    ):
        np.testing.assert_allclose(describe(result, by).categories, expected)
    for data in tmp_path / "t.csv", dd.from_pandas(table, 7):
        np.testing.assert_allclose(describe(fitted(data, exclude_rows=10), "site").categories, expected)


def test_a_frequency_is_so_many_rows_and_a_sampling_weight_has_no_size(table):
    w = frequencies(90)
    weighted, repeated = (
        describe(fitted(table, weights=w)),
        describe(fitted(table.loc[table.index.repeat(w)])),
    )
    pd.testing.assert_frame_equal(weighted.tests, repeated.tests)
    pd.testing.assert_frame_equal(weighted.categories, repeated.categories)
    even = describe(fitted(table, weights=np.full(90, 250.0), weight_kind="sampling"))
    pd.testing.assert_frame_equal(even.categories, describe(fitted(table)).categories)


def test_codes_are_categories_in_the_order_of_their_numbers(table):
    result = pca(table.assign(code=[10, 2, 1] * 30), 1, columns="a..d")
    assert describe(result, "code").categories.index.get_level_values("category").tolist() == [1, 2, 10]


def test_the_printout_names_only_real_differences(table):
    found = describe(fitted(table))
    words = said(found)
    assert [words["groups.differ"][name] for name in ("column", "component", "high")] == [
        "site",
        "PC1",
        "north",
    ]
    assert words["groups.alike"]["columns"] == ["shift"]
    assert (words["groups.many_tests"]["n"], words["groups.many_tests"]["share"]) == (4, 0.01)


@pytest.mark.slow
def test_many_tests_of_unrelated_groups_seldom_give_a_finding():
    result, rng = pca(grouped(100, 5, [2, 1])), np.random.default_rng(0)
    found = [describe(result, pd.DataFrame(rng.integers(3, size=(100, 4))))._found for _ in range(60)]
    assert sum(bool(each.differences()) for each in found) <= 6
    assert sum(any((t.p_value < 0.05).any() for t in each.columns.values()) for each in found) >= 25


@pytest.mark.parametrize("by", [["all"] * 90, list(range(90)), [None] * 90])
def test_what_cannot_be_tested_is_blank_and_said_so(table, by):
    found = describe(fitted(table), by)
    assert found.tests["p_value"].isna().all()
    assert found.categories["v_test"].notna().any() == (by[0] == 0)
    assert "groups.untested" in said(found)


def test_bad_requests_are_refused(table):
    result = pca(table[list("abcd")])
    for by, cause in (
        (None, "groups.none"),
        (["x", "y"] * 4, "sources.one_per_row"),
        ([], "sources.one_per_row"),
    ):
        with refused(cause):
            describe(result, by)
    with pytest.raises(InputError) as caught:
        describe(result, "sight")
    assert "sight" in caught.value.args[0].values.values()
    with refused("model.no_rows.other"):
        describe(result.model, table["site"])


def test_clusters_may_be_given_in_place_of_their_labels():
    result = pca(np.random.default_rng(0).normal(size=(30, 3)), 2)
    found = cluster(result, 3)
    assert describe(result, found).tests.equals(describe(result, found.labels).tests)


def test_the_named_groups_have_the_extreme_means_of_those_that_clearly_differ():
    """The large group just under the mean is the most standard errors away, and one row proves nothing."""
    sizes, means = {"a": 700, "b": 700, "c": 30, "d": 1}, {"a": 0.5, "b": -0.4, "c": -1.2, "d": -1.6}
    by = np.repeat([*sizes], [*sizes.values()])
    x = pd.Series(by).map(means) + np.resize([-1, 1], len(by)) * (by != "d")
    found = describe(pca(np.column_stack([x, 2 * x]), 1), by)
    assert found.categories["v_test"].idxmin()[1] == "b"
    assert [said(found)["groups.differ"][end] for end in ("high", "low")] == ["a", "c"]
