"""``per``, logarithms, Pareto scaling and column weights, held against the same steps done with NumPy."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from oracles import assert_close, assert_promise, by_svd, correlated
from refusals import refused

import eigenlens
from eigenlens import InputError, load, pca

STEPS = {"per": "people", "log": ["a", "b"], "log1p": "c"}


@pytest.fixture
def raw():
    table = pd.DataFrame(np.exp(correlated(60, 4) / 3), columns=list("abcd"))
    table.loc[::5, "c"] = 0
    return table.assign(people=np.arange(60) % 7 + 1.5)


def prepared(raw):
    x = raw[list("abcd")].to_numpy() / raw[["people"]].to_numpy()
    return np.column_stack([np.log(x[:, :2]), np.log1p(x[:, 2]), x[:, 3]])


@pytest.mark.parametrize("kind", ["frame", "file", "dask"])
def test_every_source_is_prepared_alike(raw, kind, tmp_path):
    raw.to_csv(tmp_path / "t.csv", index=False)
    data = {"frame": raw, "file": tmp_path / "t.csv", "dask": dd.from_pandas(raw, npartitions=3)}[kind]
    result = pca(data, scale=True, **STEPS)
    assert result.variables == list("abcd")
    assert_promise(result, by_svd(prepared(raw), scale=True))
    assert_close(result.mean, prepared(raw).mean(axis=0))
    assert eigenlens.verify(result)["holds"].all()
    assert eigenlens.verify(result, raw)["holds"].all()


def test_a_saved_model_prepares_raw_rows_and_undoes_the_logarithms(raw, tmp_path):
    pca(raw, **STEPS).save(tmp_path / "m.json")
    model, x = load(tmp_path / "m.json"), prepared(raw)
    scores = model.transform(raw[list(raw)[::-1]])
    assert_close(scores, (x - x.mean(axis=0)) @ model.eigenvectors.to_numpy())
    assert_close(model.inverse_transform(scores), raw[list("abcd")].div(raw.people, axis=0))
    with refused("fit.missing_variables", names=["people"]):
        model.transform(raw.drop(columns="people"))


def test_a_sparse_table_stays_sparse_and_unchanged():
    counts = sp.csr_array(np.random.default_rng(0).poisson(0.4, (80, 6)).astype(float))
    counts = sp.hstack([counts, np.arange(1.0, 81)[:, None]], format="csr")
    before = counts.toarray()
    result = pca(counts, per="x7", log1p=True)
    assert_promise(result, by_svd(np.log1p(before[:, :6] / before[:, 6:])))
    assert all(result._fit.rows().map(lambda chunk: sp.issparse(chunk.x)))
    assert (counts.toarray() == before).all()
    with refused("prepare.unfit_row", reason="prepare.bad.log"):
        pca(counts, log=True)


@pytest.mark.parametrize("container", [np.array, sp.csr_array])
def test_a_row_without_its_denominator_is_a_row_with_gaps(container):
    x = np.array([[1, 2, 2], [0, 0, np.nan], [4, 1, 2], [3, 9, 3], [8, 4, 4.0]])
    result = pca(container(x), per="x3")
    assert result.scores.isna().all(axis=1).tolist() == [False, True, False, False, False]
    assert_promise(result, by_svd(np.delete(x[:, :2] / x[:, 2:], 1, axis=0)))


def test_a_named_column_is_an_exception_to_all(raw):
    x = np.log(raw.assign(c=raw.c + 1))
    assert_promise(pca(raw, log=True, log1p="c"), by_svd(x))


@pytest.mark.parametrize(
    ("options", "key"),
    [
        ({"log": "c"}, "prepare.unfit_row"),
        ({"per": "c"}, "prepare.unfit_row"),
        ({"log": "a", "log1p": "a"}, "prepare.both_logarithms"),
        ({"log": "people", "per": "people"}, "prepare.not_analysed"),
        ({"column_weights": {"e": 2}}, "fit.no_such_column"),
        ({"column_weights": {"a": 0}}, "prepare.bad_weight"),
        ({"column_weights": [1, 2]}, "prepare.weights_length"),
        ({"column_weights": "heavy"}, "prepare.weights_not_numbers"),
    ],
)
def test_what_cannot_be_done_is_named(raw, options, key):
    with refused(key):
        pca(raw, **options)


def test_an_excluded_row_may_be_out_of_range(raw):
    assert pca(raw, log=True, exclude_rows=list(range(0, 60, 5))).n_rows == 48


@pytest.mark.parametrize("solver", ["covariance", "gram", "qr", "krylov"])
@pytest.mark.parametrize(("scale", "power"), [(False, 0), ("pareto", 0.5), (True, 1)])
def test_the_divisor_is_a_power_of_the_deviation_over_the_root_of_the_weight(solver, scale, power, tmp_path):
    x, weights = correlated(40, 5) * [1, 5, 20, 2, 0.3] + 1e4, np.array([1, 0.5, 2, 4, 1])
    result = pca(x, 3, scale=scale, column_weights={"x2": 0.5, "x3": 2, "x4": 4}, solver=solver)
    scaled = (x - x.mean(axis=0)) / x.std(axis=0, ddof=1) ** power * np.sqrt(weights)
    assert_promise(result, by_svd(scaled))
    assert_close(np.corrcoef(x.T, result.scores.T)[:5, 5:], result.loadings, 1e-8)
    result.save(tmp_path / "m.json")
    assert load(tmp_path / "m.json").transform(x).equals(result.scores)


@pytest.mark.slow
def test_the_bootstrap_scales_each_resample_as_the_fit_did():
    options = {"scale": "pareto", "column_weights": [9, 4, 1, 4]}
    x, rng = correlated(150, 4) * [1, 5, 20, 2], np.random.default_rng(1)
    found = eigenlens.bootstrap(pca(x, 1, **options), 2000)
    refits = [pca(x[rng.integers(150, size=150)], 1, **options) for _ in range(400)]
    lower, upper = np.quantile([abs(each.loadings["PC1"]) for each in refits], [0.025, 0.975], axis=0)
    widths = (found.loadings_upper - found.loadings_lower)["PC1"].to_numpy()
    strong = lower > 0.3
    np.testing.assert_allclose(widths[strong], (upper - lower)[strong], rtol=0.25)
    # The interval for λ is λ / c to λ · c, where 95 % of the refits lie within a factor c.
    ratios = np.log([each.eigenvalues.iloc[0] for each in refits]) - np.log(
        pca(x, **options).eigenvalues.iloc[0]
    )
    half_width = np.ptp(np.log(found.eigenvalues.iloc[0])) / 2
    assert half_width == pytest.approx(np.quantile(abs(ratios), 0.95), rel=0.2)


def test_pairs_are_taken_after_the_logarithms(raw):
    gappy = raw[["a", "b", "d"]].mask(np.random.default_rng(0).random((60, 3)) < 0.1)
    assert_close(pca(gappy, log=True, scale=True, missing="pairwise").covariance, np.log(gappy).corr())


@pytest.mark.parametrize("weights", [{"b": 0}, [1, 0, 1, 1, 1]])
def test_a_column_of_no_weight_can_be_left_out(raw, weights):
    with pytest.raises(InputError) as caught:
        pca(raw, column_weights=weights)
    assert "b" not in pca(raw, column_weights=weights, **caught.value.remedies[0].changes).variables
