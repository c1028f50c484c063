"""Arrays that follow the CF conventions are decoded. The oracle is xarray's own decoding."""

import h5py
import numpy as np
import pytest
import xarray as xr
import zarr
from oracles import assert_close, by_svd, correlated

from eigenlens import InputError, pca

X = correlated(40, 3)
X = X / abs(X).max()
STORED = {
    "packed": ((X * 3e4).astype("i2"), {"scale_factor": 0.01, "add_offset": 9.0, "_FillValue": -32767}),
    "filled": (X.astype("f4"), {"missing_value": np.float32(1e20)}),
    "unsigned": ((X * 100 + 120).astype("u1").view("i1"), {"_Unsigned": "true", "_FillValue": np.int8(-1)}),
}


@pytest.mark.parametrize("holder", ["h5py", "zarr", "xarray", "dask"])
@pytest.mark.parametrize("kind", STORED)
def test_stored_numbers_are_decoded(kind, holder, tmp_path):
    cells, attributes = STORED[kind][0].copy(), STORED[kind][1]
    cells[3, 1] = attributes.get("_FillValue", attributes.get("missing_value"))
    field = xr.DataArray(cells, attrs=attributes, name="x")
    decoded = xr.decode_cf(field.to_dataset()).x.dropna("dim_0").to_numpy()
    with h5py.File(tmp_path / "x.h5", "w") as file:
        data = field.chunk(15) if holder == "dask" else field
        if holder in ("h5py", "zarr"):
            data = file.create_dataset("x", data=cells) if holder == "h5py" else zarr.array(cells)
            data.attrs.update({name: np.asarray(value).tolist() for name, value in attributes.items()})
        result = pca(data)
    assert result.n_rows == 39
    assert_close(result.mean, decoded.mean(axis=0, dtype=float))
    assert_close(result.eigenvalues, by_svd(decoded)[0], 1e-5)


@pytest.mark.parametrize("version", [2, 3])
def test_the_fill_value_of_a_zarr_store_that_xarray_wrote(version, tmp_path):
    field = xr.DataArray(np.where(np.arange(40)[:, None] == 3, np.nan, X), name="x")
    field.to_zarr(
        tmp_path, mode="w", zarr_format=version, consolidated=False, encoding={"x": {"_FillValue": -999.0}}
    )
    assert_close(pca(zarr.open_array(tmp_path / "x")).mean, np.delete(X, 3, axis=0).mean(axis=0))


def test_an_attribute_that_is_no_number_is_refused():
    with pytest.raises(InputError) as caught:
        pca(xr.DataArray(X, attrs={"scale_factor": "large"}))
    assert caught.value.args[0].values["name"] == "scale_factor"
