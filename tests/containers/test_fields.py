"""xarray fields keep their coordinates."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from oracles import assert_close, assert_promise, by_svd, correlated
from refusals import refused

from eigenlens import InputError, load, pca

X = correlated(60, 12)
TIMES = pd.date_range("2030", periods=60, freq="MS", name="time")
FIELD = xr.DataArray(X.reshape(60, 3, 4), {"time": TIMES, "lat": [-40.1, 0, 60], "lon": [0, 5, 10, 15]})
FIELD = FIELD.where((FIELD.lat != 0) | (FIELD.lon != 10))
AREA = np.cos(np.radians(FIELD.lat))
WEIGHTED = np.delete(X * np.sqrt(AREA.to_numpy()).repeat(4), 6, axis=1)


@pytest.mark.parametrize(
    "field",
    [FIELD, FIELD.chunk(time=25, lon=2), FIELD.stack(point=["lat", "lon"])],
    ids=["plain", "dask", "stacked"],
)
def test_area_weights_and_land(field):
    result = pca(field, 3, column_weights=AREA[::-1])
    assert_promise(result, by_svd(WEIGHTED))
    pattern = result.loadings["PC1"].to_xarray()
    assert pattern.dims == ("lat", "lon")
    assert pattern.isnull().equals(FIELD[0].isnull().drop_vars("time"))
    scores = result.scores.compute() if field.chunks else result.scores
    assert scores.index.equals(TIMES)
    assert_close(scores, (WEIGHTED - WEIGHTED.mean(axis=0)) @ result.eigenvectors.to_numpy())


def test_new_fields_are_matched_by_coordinate_also_by_a_saved_model(tmp_path):
    result = pca(FIELD, 3)
    result.save(tmp_path / "model.json")
    turned = FIELD[:, ::-1].transpose("time", "lon", "lat")
    turned = turned.assign_coords(lat=turned.lat.astype("f4"), lon=turned.lon.astype(float))
    for model in result, load(tmp_path / "model.json"):
        assert_close(model.transform(turned), result.scores)
        with pytest.raises(InputError, match="lat=60"):
            model.transform(FIELD.assign_coords(lat=[-40.1, 0, 61]))


def test_rebuilt_rows_go_back_onto_the_grid():
    result = pca(FIELD)
    rebuilt = xr.DataArray(result.inverse_transform(result.scores), dims=["time", "point"]).unstack()
    xr.testing.assert_allclose(rebuilt, FIELD)


def test_one_dimension_gives_its_coordinates_and_none_goes_by_position():
    spectra = xr.DataArray(X[:, :3], {"nm": [400.0, 410.0, 420.0]}, ["sample", "nm"])
    result = pca(spectra)
    assert result.loadings.index.tolist() == [400.0, 410.0, 420.0]
    assert_close(result.transform(spectra[:, ::-1]), result.scores)
    assert pca(xr.DataArray(X[:, :2])).variables == ["x1", "x2"]


@pytest.mark.parametrize(
    ("data", "weights", "key", "values"),
    [
        (FIELD, AREA[:2], "sources.weights_coordinate", {"values": ["60"]}),
        (FIELD, FIELD[:, 0, 0] ** 2, "sources.weights_dimension", {"names": ["time"]}),
        (FIELD.to_dataset(name="sst"), None, "sources.dataset", {"names": ["sst"]}),
    ],
)
def test_what_does_not_fit_is_refused(data, weights, key, values):
    with refused(key, **values):
        pca(data, column_weights=weights)


@pytest.mark.parametrize("kind", ["f4", "f8"])
def test_a_pole_has_no_area(kind):
    field = xr.DataArray(
        X.reshape(60, 3, 4), {"time": TIMES, "lat": np.array([0, 60, 90], kind), "lon": range(4)}
    )
    result = pca(field, 3, column_weights=np.cos(np.radians(field.lat)))
    assert_close(result.eigenvalues, by_svd(X[:, :8] * np.sqrt([1, 0.5]).repeat(4))[0][:3], 1e-6)


def test_one_map_is_one_row_and_the_result_prints():
    result = pca(FIELD, 2)
    assert_close(result.transform(FIELD[5].T), result.scores[5:6])
    assert_close(result.transform(FIELD.T), result.scores)
    assert "-40.1" in repr(result)


def test_a_dimension_without_an_index_goes_by_position():
    field, weights = xr.DataArray(X.reshape(60, 3, 4), dims=FIELD.dims), xr.DataArray([1.0, 4, 9], dims="lat")
    expected, turned = by_svd(X * np.repeat([1, 2, 3], 4))[0], {"lat": [2, 1, 0]}
    assert_close(pca(field.assign_coords(turned), column_weights=weights).eigenvalues, expected)
    assert_close(pca(field, column_weights=weights.assign_coords(turned)).eigenvalues, expected)
    with pytest.raises(InputError) as caught:
        pca(field, column_weights=weights[:2])
    assert caught.value.args[0].key == "sources.weights_length"


def test_a_curved_grid_is_matched_by_its_two_dimensional_coordinates(tmp_path):
    y, x = np.mgrid[:3, :4]
    places = {"lat": (("y", "x"), 20.0 * y + x), "lon": (("y", "x"), 5.0 * x - y)}
    field = xr.DataArray(X.reshape(60, 3, 4), places, ("time", "y", "x"))
    area = np.cos(np.radians(field.lat))
    result = pca(field, 3, column_weights=area[::-1])
    assert_promise(result, by_svd(X * np.sqrt(area.to_numpy().ravel())))
    assert result.loadings["PC1"].to_xarray().dims == ("y", "x")
    result.save(tmp_path / "model.json")
    for model in result, load(tmp_path / "model.json"):
        assert_close(model.transform(field[:, ::-1].transpose("time", "x", "y")), result.scores)
        with pytest.raises(InputError):
            model.transform(field.assign_coords(lat=field.lat + 0.5))


@pytest.mark.slow
@pytest.mark.parametrize("chunks", [None, 25])
def test_a_field_of_sparse_cells(chunks):
    sparse = pytest.importorskip("sparse")
    field = xr.DataArray(sparse.COO(X.clip(0).reshape(60, 3, 4)))
    assert_promise(pca(field.chunk(chunks) if chunks else field), by_svd(X.clip(0)))
