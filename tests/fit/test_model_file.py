"""A saved model opens whole, in this release and every later one."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from oracles import assert_close, correlated

from eigenlens import InputError, load, merge, outliers, pca

VERSION_1 = Path(__file__).parent.parent / "fixtures" / "model-version-1.json"
VERSION_2 = VERSION_1.with_name("model-version-2.json")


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
    with pytest.raises(InputError, match=r"m\.json"):
        load(tmp_path / "m.json")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text.replace(b"20.0", b"21.0"), "checksum"),
        (lambda text: text.replace(b'"version": 1', b'"version": 3'), "Upgrade"),
        (lambda text: text[:-20], "cut short"),
        (lambda text: b"\xff\x00\x80", "not valid JSON"),
        (lambda text: b"[" * 50_000, "not valid JSON"),
    ],
)
def test_damage_is_named(tmp_path, damage, message):
    (tmp_path / "m.json").write_bytes(damage(VERSION_1.read_bytes()))
    with pytest.raises(InputError, match=message):
        load(tmp_path / "m.json")


def test_a_path_that_cannot_be_used_is_an_input_error(tmp_path):
    with pytest.raises(InputError, match="Cannot read"):
        load(tmp_path / "absent.json")
    with pytest.raises(InputError, match="Cannot write"):
        load(VERSION_1).save(tmp_path / "absent" / "m.json")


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
            with pytest.raises(InputError, match="damaged"):
                load(tmp_path / "m.json")


def test_version_1_is_written_wherever_it_is_enough(tmp_path):
    for options, mergeable, version in ({"scale": True}, False, 1), ({}, True, 2), ({"log": True}, False, 2):
        pca(correlated(9, 2) + 50, **options).save(tmp_path / "m.json", mergeable=mergeable)
        assert json.loads((tmp_path / "m.json").read_bytes())["version"] == version
