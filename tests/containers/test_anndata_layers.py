"""The layers of an AnnData, and the ways in which one may be stored."""

import anndata
import h5py
import numpy as np
import pytest
import scipy.sparse as sp
import zarr
from oracles import assert_promise, by_svd, correlated

from eigenlens import InputError, pca
from eigenlens._read.containers.opening import files_behind

X = correlated(30, 4).clip(0)


@pytest.mark.parametrize("as_file", [False, True])
@pytest.mark.parametrize("x", [X**2, None], ids=["with X", "without X"])
def test_a_layer_is_analysed_and_a_wrong_name_gets_the_list(x, as_file, tmp_path):
    data = anndata.AnnData(
        x, layers={"counts": sp.csr_matrix(X), "dense": X}, shape=None if x is not None else X.shape
    )
    if as_file:
        data.write_h5ad(data := tmp_path / "cells.h5ad")
    with pytest.raises(InputError) as caught:
        pca(data, layer=None if x is None else "count")
    assert [each.arguments for each in caught.value.remedies] == [("--layer", "counts"), ("--layer", "dense")]
    for each in caught.value.remedies:
        assert_promise(pca(data, **each.changes), by_svd(X))


def test_a_layer_of_an_array_is_refused():
    with pytest.raises(InputError) as caught:
        pca(X, layer="counts")
    assert caught.value.args[0].key == "sources.layer_unused"


@pytest.mark.parametrize("form", [sp.csr_matrix, sp.csc_matrix])
def test_a_sparse_table_in_zarr(form):
    anndata.io.write_elem(group := zarr.group(), "X", form(X))
    assert_promise(pca(anndata.AnnData(anndata.io.sparse_dataset(group["X"]))), by_svd(X))


def test_the_layout_before_anndata_0_7(tmp_path):
    with h5py.File(path := tmp_path / "old.h5ad", "w") as file:
        file["obs"] = np.array([(f"c{i}", i % 2) for i in range(30)], [("index", "S3"), ("kind", "i1")])
        file["var"] = np.array([(name,) for name in "abcd"], [("index", "S1")])
        file["uns/kind_categories"] = np.array(["B", "T"], h5py.string_dtype())
        for name in "data", "indices", "indptr":
            file[f"X/{name}"] = getattr(sp.csr_matrix(X), name)
        file["X"].attrs.update(h5sparse_format="csr", h5sparse_shape=X.shape)
        assert files_behind(file["obs"]) == files_behind(path) == (str(path),)
    result = pca(path, supplementary="kind")
    assert_promise(result, by_svd(X))
    assert (result.variables, result.scores.index[1]) == (list("abcd"), "c1")
    assert result.category_means.loc["kind"].index.tolist() == ["B", "T"]
