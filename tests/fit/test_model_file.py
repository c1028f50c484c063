"""A saved model opens whole, in this release and every later one."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from oracles import assert_close, correlated
from refusals import refused

from eigenlens import InputError, load, merge, outliers, pca, read_table

VERSION_1 = Path(__file__).parent.parent / "fixtures" / "model-version-1.json"
VERSION_2, VERSION_3 = (VERSION_1.with_name(f"model-version-{n}.json") for n in (2, 3))


def test_the_file_of_version_1():
    """The fixture was fitted, with one component, on (12, 21), (8, 19), (11, 22), (9, 18) and a constant 5.

    By hand: S = [[10, 8], [8, 10]] / 3, with eigenvalues 6 and 2/3, and u₁ = (1, 1) / √2.
    """
    model = load(VERSION_1)
    assert model.variables == ["国語", "数学", "fee"]
    assert_close(model.mean, [10, 20, 5])
    assert_close(model.std, [np.sqrt(10 / 3), np.sqrt(10 / 3), 0])
    assert_close(model.eigenvalues, [6])
    assert_close(model.loadings["PC1"], [np.sqrt(0.9), np.sqrt(0.9), np.nan])
    new = pd.DataFrame({"name": ["new"], "数学": [21], "国語": [13], "fee": [5]})
    assert model.transform(new).to_dict() == {"PC1": {"new": pytest.approx(4 / np.sqrt(2))}}
    assert_close(outliers(model, new).table[["t2", "q"]], [[8 / 6, 2]])
    basis = model._fit.basis
    assert (basis.n_rows, basis.weight, basis.residual.variance) == (4, 4, pytest.approx(2 / 3))


@pytest.mark.parametrize("names", [None, [1, 2, 3], ["身長", 'a "b"\n', "\ud800"]])
def test_a_round_trip_keeps_every_bit_and_no_row(tmp_path, names):
    x = correlated(20, 3) * [1e-7, 1, 1e9] + 1e3
    data = (
        x
        if names is None
        else pd.DataFrame(
            x,
            [f"secret{i}" for i in range(20)],
            pd.Index(names, dtype=object if isinstance(names[0], str) else int),
        )
    )
    result = pca(data, 2, scale=True)
    result.save(tmp_path / "a.json")
    model = load(tmp_path / "a.json")
    model.save(tmp_path / "b.json")
    assert (tmp_path / "a.json").read_bytes() == (tmp_path / "b.json").read_bytes()
    assert b"secret" not in (tmp_path / "a.json").read_bytes()
    assert model.variables == result.variables
    assert model.transform(data).equals(result.scores)


@pytest.mark.parametrize("key", json.loads(VERSION_1.read_bytes()))
@pytest.mark.parametrize("value", ["removed", [[]], {"a": 1}, float("nan"), -1.5])
def test_any_key_removed_or_replaced_is_an_input_error(tmp_path, key, value):
    content = json.loads(VERSION_1.read_bytes()) | {key: value}
    if value == "removed":
        del content[key]
    (tmp_path / "m.json").write_text(json.dumps(content))
    with pytest.raises(InputError) as caught:
        load(tmp_path / "m.json")
    assert caught.value.args[0].values["path"] == str(tmp_path / "m.json")


@pytest.mark.parametrize(
    ("damage", "key"),
    [
        (lambda text: text.replace(b"20.0", b"21.0"), "damaged"),
        (lambda text: text.replace(b'"version": 1', b'"version": 4'), "later_version"),
        (lambda text: text[:-20], "not_json"),
        (lambda text: b"\xff\x00\x80", "not_json"),
        (lambda text: b"[" * 50_000, "not_json"),
    ],
)
def test_damage_is_named(tmp_path, damage, key):
    (tmp_path / "m.json").write_bytes(damage(VERSION_1.read_bytes()))
    with refused(f"model.{key}"):
        load(tmp_path / "m.json")


def test_a_path_that_cannot_be_used_is_an_input_error(tmp_path):
    with refused("common.cannot_read"):
        load(tmp_path / "absent.json")
    with refused("write.no_folder"):
        load(VERSION_1).save(tmp_path / "absent" / "m.json")
    with refused("write.bad_suffix"):
        load(VERSION_1).save(tmp_path / "m.onnx")


def test_the_file_of_version_2():
    """Per person, ln a and ln(1 + b) − 3 were (2, 1), (−2, −1), (1, 2), (−1, −2), with the S of version 1.

    Pareto scaling divides that S by d = √(10/3), and the column weights multiply it by 4.
    """
    model, d = load(VERSION_2), np.sqrt(10 / 3)
    assert_close(model.eigenvalues, [6 * 4 / d])
    new = pd.DataFrame({"people": [10], "a": [10 * np.exp(1)], "b": [10 * np.expm1(4)]})
    assert_close(model.transform(new), [[np.sqrt(2) * 2 / np.sqrt(d)]])
    covariance = np.cov([[2, -2, 1, -1, 1], [1, -1, 2, -2, 1]])
    assert_close(merge(model, new).covariance, 4 * covariance / np.sqrt(covariance[0, 0]))


@pytest.mark.parametrize(
    "key",
    [key for key in json.loads(VERSION_2.read_bytes()) if f'"{key}"' not in VERSION_1.read_text("utf-8")],
)
def test_a_key_of_version_2_cannot_be_changed_unseen(tmp_path, key):
    content = json.loads(VERSION_2.read_bytes())
    for value in None, "other", 1, [0, 1], [9], [[1, 2], [3, 4]]:
        if value != content[key]:
            (tmp_path / "m.json").write_text(json.dumps(content | {key: value}))
            with refused("model.damaged"):
                load(tmp_path / "m.json")


@pytest.mark.parametrize("old", [VERSION_1, VERSION_2])
def test_an_old_file_is_saved_again_as_version_3(old, tmp_path):
    load(old).save(tmp_path / "m.json")
    assert json.loads((tmp_path / "m.json").read_bytes())["version"] == 3
    assert load(tmp_path / "m.json").loadings.equals(load(old).loadings)


def test_the_file_of_version_3(tmp_path):
    """A turned table, in which 99 marks a gap. The roots of its cells were the rows of version 1.

    It has both components, their varimax rotation and two clusters, and is mergeable.
    """
    model, new = load(VERSION_3), tmp_path / "new.csv"
    assert_close(model.eigenvalues, [6, 2 / 3])
    new.write_text("item,one,two\nb,441,400\na,169,99\n")
    assert_close(model.transform(new), np.array([[4, 2], [np.nan, np.nan]]) / np.sqrt(2))
    assert_close(merge(model, new).covariance, np.cov([[12, 8, 11, 9, 13], [21, 19, 22, 18, 21]]))
    fit = model._fit
    assert (fit.rotation.method, fit.cluster_centres.shape) == ("varimax", (2, 2))
    assert_close(fit.rotation.weights.T @ np.diag([6, 2 / 3]) @ fit.rotation.weights, np.eye(2))


CELLS = pd.DataFrame(np.arange(1, 57).reshape(8, 7) ** 2 % 23 + 1.0).add_prefix("v")
RECIPES = {
    "spectra": (
        CELLS**0.5,
        {"prepare": ["smooth:5", "msc", "derivative1:5", "derivative2:5", "snv", "top:3"]},
    ),
    "counts": (CELLS, {"prepare": ["size-factors", "log1p", "total:10", "hellinger", "clr:1"]}),
    "mixed": (CELLS.iloc[:, :3].assign(kind=list("uvwuuvwv")), {"per": "v0", "log": "v1", "mixed": True}),
}


@pytest.mark.parametrize("name", RECIPES)
def test_every_step_stored_in_version_3_still_runs(name):
    """Each fixture is the first component of ``RECIPES[name]``, as release 0.3.0 saved it."""
    table, options = RECIPES[name]
    model = load(VERSION_3.with_name(f"model-version-3-{name}.json"))
    assert_close(model.transform(table), pca(table, 1, **options).scores)


def changed_copies(value):
    """One for each value inside ``value``, with only that one changed."""
    if isinstance(value, dict) and value:
        return [value | {key: other} for key in value for other in changed_copies(value[key])]
    if isinstance(value, list) and value:
        return [
            [*value[:i], other, *value[i + 1 :]]
            for i in range(len(value))
            for other in changed_copies(value[i])
        ]
    return [
        value + "x" if isinstance(value, str) else value * 2 if type(value) is float and value else not value
    ]


def test_no_value_of_version_3_can_be_changed_unseen_but_it_can_be_reformatted(tmp_path):
    content, path = json.loads(VERSION_3.read_bytes()), tmp_path / "m.json"
    for damaged in (
        *changed_copies(content),
        *({k: content[k] for k in content if k != key} for key in content),
    ):
        path.write_text(json.dumps(damaged))
        with pytest.raises(InputError):
            load(path)
    path.write_text(
        re.sub(
            r"\.0\b(?!\.)", "", json.dumps(content | {"written_by": "@"}, sort_keys=True, indent=1)
        ).replace("@", content["written_by"])
    )
    assert load(path).loadings.equals(load(VERSION_3).loadings)


@pytest.mark.slow
def test_new_tables_are_read_as_the_fitted_one_was(tmp_path):
    table = pd.DataFrame(correlated(12, 3).round(3), [f"s{i}" for i in range(12)], list("abc"))
    table.iloc[2, 1] = 77.0
    turned, plain = tmp_path / "turned.csv", tmp_path / "plain.csv"
    table.T.to_csv(turned)
    table.to_csv(plain)
    result = pca(read_table(turned, transpose=True, na_values=77), 2)
    result.save(tmp_path / "m.json")
    model = load(tmp_path / "m.json")
    for data in turned, plain, read_table(turned), read_table(plain), table, table.to_numpy():
        assert_close(model.transform(data), result.scores)
    for path in turned, plain:
        more = model.transform(read_table(path, na_values=table.iloc[5, 0]))
        assert more.index[more["PC1"].isna()].tolist() == ["s2", "s5"]


def test_a_model_of_a_grid_without_coordinates_goes_by_position_on_that_grid_alone(tmp_path):
    xr = pytest.importorskip("xarray")
    field = xr.DataArray(correlated(9, 6).reshape(9, 2, 3), dims=["time", "y", "x"])
    result = pca(field, 2)
    result.save(tmp_path / "m.json")
    model, latitudes = load(tmp_path / "m.json"), (("y", "x"), np.arange(6.0).reshape(2, 3))
    assert_close(model.transform(field.assign_coords(lat=latitudes)), result.scores)
    with refused("sources.grid_size", dimension="x", n=6, expected=3):
        model.transform(xr.concat([field, field], "x"))
