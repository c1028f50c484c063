"""h5py and zarr arrays, AnnData, .h5ad and Matrix Market files."""

import gzip
import tracemalloc

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse as sp
import zarr
from oracles import assert_close, assert_promise, by_svd, codes, correlated
from refusals import refused

from eigenlens import pca, read_table

X = correlated(300, 6)
COUNTS = np.random.default_rng(0).poisson(np.linspace(0.1, 3, 12), (300, 12))
OBS = pd.DataFrame(
    {"kind": pd.Categorical(list("BT") * 150, pd.Index(["B", "T"], object)), "depth": COUNTS.sum(axis=1)},
    pd.Index([f"c{row}" for row in range(300)], object),  # older anndata cannot write pandas 3's strings
)
GENES = [f"G{k}" for k in range(12)]


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr("eigenlens._read.formats.stored.rows_per_batch", lambda width: 64)


def cells(x):
    return anndata.AnnData(x, obs=OBS.copy(), var=pd.DataFrame(index=pd.Index(GENES, object)))


def saved(data, path):
    data.write_h5ad(path)
    return path


@pytest.mark.slow
@pytest.mark.parametrize("solver", ["auto", "qr", "krylov"])
def test_arrays_on_disk(solver, tmp_path):
    with h5py.File(tmp_path / "x.h5", "w") as file:
        for array in (
            file.create_dataset("x", data=X.astype(">f8"), chunks=(50, 2)),
            zarr.array(X, chunks=(70, 6)),
        ):
            result = pca(array, 3, solver=solver, exclude="x2", exclude_rows=299)
            assert_promise(result, by_svd(np.delete(X, 1, axis=1)[:299]))
            assert_close(result.scores, result.transform(X[:299]))
        result = pca(file["x"])
    with refused("sources.closed"):
        result.scores  # noqa: B018


def test_an_array_on_disk_that_was_edited_is_noticed():
    array = zarr.array(X)
    result = pca(array)
    array[100:120, 2] = 9
    for member in "scores", "row_cos2":
        with refused("fit.data_changed"):
            getattr(result, member)


@pytest.mark.slow
def test_an_array_on_disk_is_never_loaded_whole(tmp_path):
    with h5py.File(tmp_path / "x.h5", "w") as file:
        array = file.create_dataset("x", data=correlated(60_000, 20), chunks=(1000, 20))
        pca(array)
        tracemalloc.start()
        pca(array, 2)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < array.nbytes / 4


@pytest.mark.slow
@pytest.mark.parametrize(
    ("form", "where"),
    [
        (sp.csc_matrix, "memory"),
        (np.array, "backed"),
        (sp.csr_matrix, "backed"),
        *((form, "file") for form in (np.array, sp.csr_matrix, sp.csc_matrix)),
    ],
)
def test_annotated_data(form, where, tmp_path):
    data = cells(form(COUNTS))
    path = saved(data, tmp_path / "cells.h5ad")
    data = {"memory": data, "backed": anndata.read_h5ad(path, backed="r"), "file": path}[where]
    result = pca(data, 3, supplementary="kind", per="depth", log1p=True, exclude="G1?", exclude_rows="c0")
    assert_promise(result, by_svd(np.log1p(COUNTS / COUNTS.sum(axis=1, keepdims=True))[1:, :10]))
    assert (result.variables, result.scores.index.tolist()) == (GENES[:10], OBS.index[1:].tolist())
    assert_close(result.category_means, result.scores.groupby(OBS.kind[1:], observed=True).mean())
    assert_close(result.transform(cells(form(COUNTS))[1:, ::-1]), result.scores)
    assert not codes(result, "warning")


@pytest.mark.filterwarnings("ignore:Variable names")
def test_repeated_gene_names_are_numbered():
    data = cells(COUNTS)
    data.var_names = [*GENES[:11], "G0"]
    assert pca(data).variables[-1] == "G0_2"


def test_matrix_market_files(tmp_path):
    scipy.io.mmwrite(tmp_path / "cells.mtx", sp.coo_array(COUNTS))
    assert_promise(pca(tmp_path / "cells.mtx"), by_svd(COUNTS))
    with gzip.open(tmp_path / "matrix.mtx.gz", "wb") as file:
        scipy.io.mmwrite(file, sp.coo_array(COUNTS.T))
    (tmp_path / "barcodes.tsv.gz").touch()
    assert "looks-transposed" in codes(pca(tmp_path / "matrix.mtx.gz"), "warning")
    table = read_table(tmp_path / "matrix.mtx.gz", transpose=True)
    assert_promise(pca(table), by_svd(COUNTS))
    assert_close(table.to_pandas(), COUNTS)


def test_files_that_cannot_be_read_are_named(tmp_path):
    whole = saved(cells(sp.csr_matrix(COUNTS)), tmp_path / "whole.h5ad")
    (tmp_path / "cut.h5ad").write_bytes(whole.read_bytes()[:5000])
    (tmp_path / "cut.mtx").write_text("%%MatrixMarket matrix coordinate real general\n3 3 5\n1 1 2\n")
    with h5py.File(tmp_path / "other.h5", "w") as file:
        file["x"] = X
    for name in "cut.h5ad", "cut.mtx", "other.h5":
        with refused(
            "sources.other_hdf5" if name == "other.h5" else "files.damaged", file=str(tmp_path / name)
        ):
            pca(tmp_path / name)
    with refused("sources.one_at_a_time"):
        pca([whole, tmp_path / "cut.h5ad"])
    with refused("files.option_unused", file=str(whole)):
        read_table(whole, na_values=0)
