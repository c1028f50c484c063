"""Dask input in this process and, where that matters, on worker processes of a local cluster."""

import os
import signal
import tracemalloc

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from oracles import assert_close, assert_promise, by_svd, correlated
from refusals import refused

from eigenlens import pca, verify

pytestmark = pytest.mark.slow

X = correlated(6000, 5) + 1e8


@pytest.fixture(scope="module")
def cluster_client():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(processes=True, **options) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


@pytest.fixture
def client(cluster_client):
    with cluster_client.as_current():
        yield cluster_client


@pytest.mark.parametrize("solver", ["auto", "qr", "krylov"])
@pytest.mark.usefixtures("client")
def test_an_array_in_uneven_chunks(solver):
    data = da.from_array(X, chunks=((1, 0, 999, 5000), (2, 3)))
    result, local = pca(data, 3, solver=solver), pca(X, 3)
    assert_promise(result, by_svd(X))
    assert isinstance(result.scores, da.Array)
    assert result.scores.shape == (6000, 3)
    assert_close(result.scores.compute(), local.scores, 1e-8)
    assert_close(
        result.inverse_transform(result.transform(data)).compute(), local.inverse_transform(local.scores)
    )


@pytest.mark.usefixtures("client")
def test_a_frame_with_every_kind_of_selection():
    table = pd.DataFrame(X, columns=list("abcde")).assign(team=["x", "y", "z"] * 2000, n=[1, 2] * 3000)
    table = table.set_axis(range(100, 6100))
    table.loc[4000, "b"] = np.nan
    options = {
        "supplementary": ["e", "team"],
        "weights": "n",
        "exclude_rows": [5000],
        "supplementary_rows": 150,
    }
    result, local = pca(dd.from_pandas(table, npartitions=4), **options), pca(table, **options)
    assert isinstance(result.scores, dd.DataFrame)
    pd.testing.assert_frame_equal(result.scores.compute(), local.scores, atol=1e-9)
    assert_close(result.supplementary_loadings, local.supplementary_loadings)
    assert_close(result.category_means, local.category_means, 1e-8)
    assert verify(result)["holds"].all()


def test_transform_computes_nothing_until_asked():
    def broken(block):
        raise ZeroDivisionError

    lazy = pca(X).transform(da.from_array(X, chunks=(3000, 5)).map_blocks(broken, meta=X[:0]))
    with pytest.raises(ZeroDivisionError):
        lazy.compute()


def test_refusals_name_the_row_or_the_solver():
    x = X.copy()
    x[4321, 2] = np.inf
    with refused("fit.infinite", column="x3") as caught:
        pca(da.from_array(x, chunks=(1000, 5)))
    assert caught.value.args[0].values["place"].values["row"] == 4321
    with refused("fit.gram_on_cluster"):
        pca(da.from_array(X), solver="gram")


@pytest.mark.usefixtures("client")
def test_the_qr_route_leaves_the_rows_on_the_workers():
    x = da.random.default_rng(0).standard_normal((800_000, 6), chunks=(200_000, 6))
    x = da.concatenate([x[:, :5], x[:, :1] + 1e-6 * x[:, 5:]], axis=1)
    pca(x[:100])  # so that imports are not counted
    tracemalloc.start()
    result = pca(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.solver == "qr"
    assert peak < x.nbytes / 10
    assert_promise(result, by_svd(x.compute()))


def test_masked_chunks_and_a_bad_cell_met_lazily():
    x = X.copy()
    x[:5, 0] = -999
    result = pca(da.ma.masked_equal(da.from_array(x, chunks=(2000, 5)), -999))
    assert_promise(result, by_svd(X[5:]))
    x[2500, 1] = np.inf
    with refused("fit.infinite", column="x2"):
        result.transform(da.from_array(x, chunks=(2000, 5))).compute()


def test_a_worker_killed_in_the_middle_of_a_fit_changes_nothing(client, tmp_path):
    tombstone = tmp_path / "killed"

    def die_once(block, block_id=None):
        if block_id[0] == 9 and not tombstone.exists():
            tombstone.write_text(str(os.getpid()))
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
        return block

    workers = set(client.run(os.getpid).values())
    result = pca(da.from_array(X, chunks=(500, 5)).map_blocks(die_once, meta=X[:0]))
    assert int(tombstone.read_text()) in workers
    assert_promise(result, by_svd(X))
    # A cluster that is closed while the worker is still being replaced can hang.
    client.wait_for_workers(2, timeout=120)


def test_lazy_weights_follow_the_index():
    table, weights = pd.DataFrame(X[:40] - 1e8, columns=list("abcde")), pd.Series(np.arange(40.0))
    lazy = dd.from_pandas(weights[::-1], npartitions=2, sort=False)
    result = pca(dd.from_pandas(table, npartitions=3), weights=lazy)
    assert_close(result.mean, np.average(table, axis=0, weights=weights))


@pytest.mark.parametrize(
    "labels",
    [list("pqrs"), [7, 8, 9, 10], pd.date_range("2025-01-01", periods=4), pd.Categorical(list("ppqq"))],
)
def test_lazy_scores_with_labels_can_be_written_as_parquet(labels, tmp_path):
    table = pd.DataFrame(X[:4], columns=list("abcde")).assign(key=labels)
    data = dd.from_pandas(table, npartitions=2)
    pca(data, 2, labels="key").transform(data).to_parquet(tmp_path)
    assert pd.read_parquet(tmp_path).index.tolist() == list(labels)


def test_a_lazy_vector_is_mapped_back_by_its_index():
    table, w = pd.DataFrame(X[:40] - 1e8, columns=list("abcde")), pd.Series(np.arange(40.0))
    lazy = dd.from_pandas(w[::-1], npartitions=2, sort=False)
    assert_close(pca(table).to_feature_space(lazy), (table - table.mean()).T @ w / 39)


def test_rows_are_chosen_by_label_in_whatever_order_a_partition_has_them():
    table = pd.DataFrame(X[:400] - 1e8, columns=list("abcde")).assign(name=[f"s{i}" for i in range(400)])
    weights = pd.Series(np.arange(400) % 5)
    lazy = dd.from_pandas(table, npartitions=3)
    lazy = lazy.map_partitions(lambda part: part.sample(frac=1), meta=table)  # another order in each pass
    for options in (
        {"labels": "name", "exclude_rows": ["s17", "s300"], "supplementary_rows": "s5"},
        {"exclude_rows": 17, "weights": weights},
    ):
        result, local = pca(lazy, **options), pca(table, **options)
        assert_close(result.eigenvalues, local.eigenvalues)
        assert_close(result.scores.compute().loc[local.scores.index], local.scores)


def test_partitions_that_dask_fuses(tmp_path):
    table = pd.DataFrame(correlated(1200, 10), pd.Index(np.arange(1200) * 3, name="k")).add_prefix("v")
    dd.from_pandas(table, npartitions=12).to_parquet(tmp_path)
    lazy = dd.read_parquet(tmp_path, calculate_divisions=True)[["v1", "v2"]].dropna()
    assert_close(pca(lazy).scores.compute(), pca(table[["v1", "v2"]]).scores)
