"""Expected values are planted groups, scikit-learn's Ward tree and k-means, and pandas' group means."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from refusals import offered, refused
from simulated import frequencies, grouped
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.metrics import adjusted_rand_score

from eigenlens import cluster, load, pca, rotate
from eigenlens._fit.model import Model, fit_of
from eigenlens._stats.clusters.cluster import clustering_of
from eigenlens._stats.clusters.partition import cluster_numbers
from eigenlens._stats.components import Components
from eigenlens._stats.groups import grouping


def planted(sizes, distance=6.0, seed=0, p=6):
    """Round groups of spread 1, each ``distance`` from the origin on an axis of its own."""
    rng = np.random.default_rng(seed)
    truth = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    return rng.standard_normal((len(truth), p)) + distance * np.eye(p)[truth], truth


@pytest.fixture
def table():
    x = planted([30, 20, 10])[0] + 20
    return pd.DataFrame(x, [f"r{i}" for i in range(60)], list("abcdef"))


def test_it_is_k_means_started_from_the_cut_of_wards_tree():
    result = pca(grouped(120, 6, [2, 1.5, 1]), 3)
    scores = result.scores
    starts = scores.groupby(AgglomerativeClustering(5).fit_predict(scores)).mean()
    expected = KMeans(5, init=starts.to_numpy(), n_init=1, tol=0).fit_predict(scores.to_numpy())
    found = cluster(result, 5)
    assert adjusted_rand_score(found.labels.to_numpy(int), expected) == 1
    assert found.sizes.tolist() == sorted(np.bincount(expected), reverse=True)
    assert found.reason.key == "clusters.reason.slices"


@pytest.mark.parametrize("log", [None, True])
def test_the_profile_is_in_the_variables_own_units(table, log):
    result = pca(table, 2, scale=True, log=log)
    found = cluster(result, 3)
    labels = found.labels.to_numpy(int)
    means = table.groupby(labels).mean()
    np.testing.assert_allclose(found.profile["mean"], means.to_numpy().ravel())
    np.testing.assert_allclose(found.profile.loc[2, "overall"], table.mean())
    np.testing.assert_allclose(
        found.profile.loc[3, "difference"], (means.loc[3] - table.mean()) / table.std()
    )
    np.testing.assert_allclose(found.centres, result.scores.groupby(labels).mean())
    distances = ((result.scores - found.centres.loc[2]) ** 2).sum(axis=1)
    assert found.typical[2] == distances.nsmallest(5).index.tolist()
    assert clustering_of(found).distinctive(0, most=1) == ([0], [1])


def answers(rng, n, p, cuts):
    return np.digitize(0.8 * rng.normal(size=(n, 1)) + 0.6 * rng.normal(size=(n, p)), cuts)


CLOUDS = {
    "uniform": lambda rng: rng.random((200, 2)),
    "one component": lambda rng: rng.random((100, 1)),
    "skewed": lambda rng: rng.lognormal(size=(200, 3)),
    "long tails": lambda rng: rng.standard_t(2, (200, 3)),
    "two rating scales": lambda rng: answers(rng, 300, 2, [-1.3, -0.5, 0.5, 1.3]),
    "logarithms of small counts": lambda rng: np.log1p(rng.poisson(1.5, (600, 2))),
    "yes or no": lambda rng: rng.integers(2, size=(200, 4)),
    "few rows": lambda rng: rng.random((16, 3)),
    "more components than it can fill": lambda rng: rng.normal(size=(30, 80)),
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", CLOUDS)
def test_one_cloud_is_seldom_divided(kind):
    found = [cluster(pca(CLOUDS[kind](np.random.default_rng(seed)))).n_clusters for seed in range(10)]
    assert found.count(1) >= 9


@pytest.mark.slow
@pytest.mark.parametrize("sizes", [[10, 10], [180, 20], [60, 50, 40, 30, 20], [500, 280, 16]])
def test_groups_that_are_apart_are_counted(sizes):
    found = [cluster(pca(planted(sizes, 7, seed)[0], len(sizes))).n_clusters for seed in range(6)]
    assert found.count(len(sizes)) >= 5


def test_long_groups_that_lie_side_by_side_are_found():
    x, truth = planted([200, 200], 0, p=3)
    found = cluster(pca(x * [5, 1, 1] + np.outer(truth, [0, 8, 0])))
    assert adjusted_rand_score(found.labels.to_numpy(int), truth) > 0.98


def test_a_wild_row_does_not_hide_the_groups():
    x, truth = planted([50, 40, 30])
    found = cluster(pca(np.vstack([x, np.full(6, -80)]), 3))
    assert found.n_clusters == 3
    assert adjusted_rand_score(found.labels[:-1].to_numpy(int), truth) == 1


def test_a_given_number_is_judged():
    result = pca(planted([80, 40], 8)[0], 2)
    assert [cluster(result, n).reason.key.split(".")[-1] for n in (1, 2, 3)] == ["one", "apart", "partly"]
    assert cluster(pca(grouped(8, 3, [1]))).reason.key == "clusters.reason.too-few-rows"


@pytest.mark.slow
def test_a_long_table_keeps_its_small_group_in_bounded_memory():
    x, truth = planted([200_000, 94_000, 6000], p=12)
    result = pca(x, 3)
    tracemalloc.start()
    found = cluster(result)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_allclose(found.sizes, np.bincount(truth), rtol=0.01)
    assert peak < x.nbytes


def test_a_weight_of_three_is_three_copies(table):
    weights = frequencies(60)
    weighted, copies = (
        cluster(each, 4)
        for each in (pca(table, 2, weights=weights), pca(table.to_numpy().repeat(weights, 0), 2))
    )
    assert weighted.sizes.equals(copies.sizes)
    np.testing.assert_allclose(weighted.profile, copies.profile)
    sampled = cluster(pca(table, 2, weights=1 + weights, weight_kind="sampling"), 3)
    shares = pd.Series(1 + weights).groupby(sampled.labels.to_numpy(int)).sum() / (1 + weights).sum()
    np.testing.assert_allclose(sampled.sizes, 60 * shares)


def test_rows_outside_the_fit_are_labelled_if_they_have_scores_but_not_counted(table):
    table.loc["r1", "a"] = np.nan
    found = cluster(pca(table, 2, supplementary_rows="r2", exclude_rows="r3"))
    assert found.labels.index[found.labels.isna()].tolist() == ["r1"]
    assert (len(found.labels), found.sizes.sum()) == (59, 57)
    assert found.predict(table.drop("r3")).equals(found.labels)
    assert found.predict(table[1:2], missing="impute").notna().all()


@pytest.mark.parametrize(
    "kind",
    [
        "sparse",
        "file",
        pytest.param("dask", marks=pytest.mark.slow),
        pytest.param("dask array", marks=pytest.mark.slow),
    ],
)
def test_every_source_gives_the_frames_clusters(table, kind, tmp_path):
    table.to_csv(tmp_path / "t.csv")
    data = {
        "sparse": lambda: sp.csr_array(table.to_numpy()),
        "file": lambda: tmp_path / "t.csv",
        "dask": lambda: pytest.importorskip("dask.dataframe").from_pandas(table, npartitions=3, sort=False),
        "dask array": lambda: pytest.importorskip("dask.array").from_array(table.to_numpy(), (25, 6)),
    }[kind]()
    found, expected = cluster(pca(data, 2)), cluster(pca(table, 2))
    assert (found.labels.compute() if "dask" in kind else found.labels).tolist() == expected.labels.tolist()
    np.testing.assert_allclose(found.profile, expected.profile)


def test_the_clusters_of_a_rotation_are_stored_without_any_label(table, tmp_path):
    found = cluster(rotate(pca(table, 2), "promax"), 3)
    assert found.centres.columns.tolist() == ["RC1", "RC2"]
    Model(clustering_of(found).stored).save(tmp_path / "m.json")
    assert not any(f'"{label}"' in (tmp_path / "m.json").read_text() for label in table.index)
    fit = fit_of(load(tmp_path / "m.json"))
    scores = Components.as_stored(fit).basis.scores(table.to_numpy())
    assert cluster_numbers(scores, fit.cluster_centres).tolist() == found.labels.tolist()


def test_the_dendrogram_is_cut_into_as_many_branches_as_there_are_clusters(table):
    found = cluster(pca(table, 2), 3)
    tree = clustering_of(found).dendrogram
    assert found.labels[list(tree.tip_labels)].tolist() == tree.tip_clusters.tolist()
    assert (tree.heights[:, 1] > tree.cut).tolist() == (tree.join_clusters == 0).tolist()
    assert (len(tree.xs), np.count_nonzero(tree.join_clusters == 0)) == (59, 2)
    long = clustering_of(cluster(pca(planted([150, 50])[0], 2), 2)).dendrogram
    assert long.tip_labels is None
    assert long.tip_shares[long.tip_clusters == 2].sum() == pytest.approx(0.25)


def test_clusters_colour_as_groups_however_many_and_are_never_tested(table):
    result = pca(table, 2)
    found = cluster(result, 9)
    assert grouping.as_scale(grouping.coloring_of(fit_of(result), found.labels).values) is None
    for color in found, found.labels, clustering_of(found):
        assert grouping.tested_groupings(fit_of(result), color) == []


def test_a_typical_row_without_a_label_remembers_its_place():
    table = pd.DataFrame({"name": ["a", None, "c", "d"], "u": [0, 1, 2, 30], "v": [0, 1.1, 2, 5]})
    assert cluster(pca(table, 1, labels="name"), 2).typical[1][0].place == 1


def test_what_cannot_be_clustered_is_refused(table):
    for count in 0, 2.5, "many", True:
        with refused("clusters.bad_count", value=count) as caught:
            cluster(pca(table, 2), count)
        assert offered(caught.value) == [{"clusters": "auto"}]
    with refused("clusters.too_many", n=4, most=3):
        cluster(pca([[1, 2], [1, 2], [3, 1], [4, 7]]), 4)
    with refused("model.no_rows.other"):
        cluster(pca(table, 2).model)
