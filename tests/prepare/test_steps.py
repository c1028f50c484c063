"""Each step of ``prepare=``, held against its formula in NumPy, and against SciPy's ``savgol_filter``."""

import json
from itertools import product

import dask.array as da
import numpy as np
import pytest
import scipy.sparse as sp
from command_line import as_json, run
from field_tables import reads, spectra
from oracles import assert_close, assert_promise, by_svd
from refusals import refused
from scipy.signal import savgol_filter

import eigenlens
from eigenlens import AnalysisWarning, InputError, load, pca
from eigenlens._prepare.curves import curves
from eigenlens._prepare.recipe import Recipe
from eigenlens._prepare.steps import OFFERED
from eigenlens._text import speaking

SPECTRA, READS = spectra(), reads()


def shares(x):
    return x / x.sum(axis=1)[:, None]


def msc(x, fitted):
    slopes, offsets = np.polyfit(fitted.mean(axis=0), x.T, 1)
    return (x - offsets[:, None]) / slopes[:, None]


def size_factors(x, fitted):
    full = fitted.min(axis=0) > 0
    typical = np.prod(fitted[:, full] ** (1 / len(fitted)), axis=0)
    return x / np.array([np.exp(np.median(np.log((row / typical)[row > 0]))) for row in x[:, full]])[:, None]


def clr(x):
    return np.log(x / np.prod(x ** (1 / x.shape[1]), axis=1)[:, None])


def top(x, fitted, count):
    return x[:, fitted.var(axis=0) >= np.sort(fitted.var(axis=0))[-count]]


# For each recipe: its table, and what rows x become when the rows f were fitted.
BY_HAND = {
    "log": (SPECTRA, lambda x, f: np.log(x)),
    "per:V1,log:V3..V5": (
        SPECTRA,
        lambda x, f: np.c_[x[:, 1] / x[:, 0], np.log(x[:, 2:5] / x[:, :1]), x[:, 5:] / x[:, :1]],
    ),
    "sqrt": (READS, lambda x, f: x**0.5),
    "snv": (SPECTRA, lambda x, f: ((x.T - x.mean(axis=1)) / x.std(axis=1, ddof=1)).T),
    "msc": (SPECTRA, msc),
    "smooth": (SPECTRA, lambda x, f: savgol_filter(x, 11, 2)),
    "derivative1:5,msc": (SPECTRA, lambda x, f: msc(savgol_filter(x, 5, 2, 1), savgol_filter(f, 5, 2, 1))),
    "derivative2:9": (SPECTRA, lambda x, f: savgol_filter(x, 9, 2, 2)),
    "total": (READS, lambda x, f: shares(x)),
    "size-factors": (READS, size_factors),
    "hellinger": (READS, lambda x, f: shares(x) ** 0.5),
    "clr": (SPECTRA, lambda x, f: clr(x)),
    "top:30,clr:0.5": (READS, lambda x, f: clr(top(x, f, 30) + 0.5)),
    "total:500,log1p,top:20": (
        READS,
        lambda x, f: top(np.log1p(500 * shares(x)), np.log1p(500 * shares(f)), 20),
    ),
}


def test_every_step_has_a_case():
    tried = {word.partition(":")[0] for words in BY_HAND for word in words.split(",")}
    assert tried == {step.name for step in OFFERED}


@pytest.mark.parametrize("words", BY_HAND)
def test_a_step_learns_from_the_fitted_rows_and_is_stored(words, tmp_path):
    table, by_hand = BY_HAND[words]
    x = table.to_numpy(float)
    result = pca(table, 3, prepare=words, exclude_rows="s0", supplementary_rows=["s1", "s2"])
    fitted, everything = by_hand(x[3:], x[3:]), by_hand(x, x[3:])
    assert_promise(result, by_svd(fitted))
    result.save(tmp_path / "m.json")
    scores = load(tmp_path / "m.json").transform(table[table.columns[::-1]])
    assert_close(scores, (everything - fitted.mean(axis=0)) @ result.eigenvectors.to_numpy(), 1e-9)
    assert_close(result.scores, scores[1:])
    recipe = result._fit.recipe
    assert Recipe.from_data(json.loads(json.dumps(recipe.as_data()))) == recipe
    with speaking("ja"):
        assert len(recipe.sentences()) == len(words.split(","))


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        *product(["sparse", "dask"], ["size-factors,sqrt,top:40", "clr:1,msc"]),
        ("file", "size-factors,msc,top:9"),
    ],
)
def test_weights_count_as_repeated_rows_in_any_source(kind, words, small_blocks, tmp_path):
    x, weights = READS.to_numpy(float), np.arange(24) % 3
    READS.to_csv(tmp_path / "t.csv")
    data = {"sparse": sp.csr_array(x), "dask": da.from_array(x, (9, -1)), "file": tmp_path / "t.csv"}[kind]
    result = pca(data, 2, prepare=words, weights=weights, weight_kind="frequency")
    assert_close(result.eigenvalues, pca(np.repeat(x, weights, axis=0), 2, prepare=words).eigenvalues)


def test_a_large_sparse_table_stays_sparse_and_is_prepared_once():
    x = sp.csr_array(np.random.default_rng(0).poisson(np.linspace(0.05, 2, 400), (700, 400)).astype(float))
    before = x.toarray()
    result = pca(x, 3, prepare="hellinger,top:50")
    source, prepared = result._fit.rows(), shares(before) ** 0.5
    assert all(sp.issparse(chunk.x) for chunk in source.held)
    assert source.shape.entries == np.count_nonzero(top(prepared, prepared, 50))
    assert_promise(result, by_svd(top(prepared, prepared, 50)))
    assert_close(result.scores, result.transform(x))
    assert (x.toarray() == before).all()


@pytest.mark.parametrize("container", [np.array, sp.csr_array])
@pytest.mark.parametrize("words", ["total", "hellinger,top:9", "size-factors", "snv", "msc"])
def test_an_empty_row_is_refused_in_a_fit_and_blank_in_new_rows(words, container):
    x = READS.to_numpy(float, copy=True)
    x[[4, 9]] = 0
    with pytest.raises(InputError) as caught:
        pca(container(x), 2, prepare=words)
    assert caught.value.args[0].values["place"].values == {"row": 4}
    (remedy,) = caught.value.remedies
    assert remedy.changes == {"exclude_rows": ["4", "9"]}
    model = pca(container(x), 2, prepare=words, **remedy.changes).model
    for missing in "blank", "impute":
        with pytest.warns(AnalysisWarning):
            scores = model.transform(container(x), missing=missing)
        assert np.flatnonzero(scores["PC1"].isna()).tolist() == [4, 9]


def test_a_supplementary_row_that_cannot_be_prepared_is_blank():
    with pytest.warns(AnalysisWarning):
        result = pca(READS.mul(READS.index != "s3", axis=0), 2, prepare="total", supplementary_rows="s3")
    assert list(result.scores.index[result.scores["PC1"].isna()]) == ["s3"]


@pytest.mark.parametrize(
    "options",
    [
        ("--prepare", "clr,top:30"),
        ("--log", "*"),
        ("--prepare", "top:9", "--per", "g7", "--log1p", "g7..g48"),
        ("--prepare", "total", "--log1p", "*"),
        ("--prepare", "total,log"),
    ],
)
def test_every_remedy_of_a_refusal_works(options, tmp_path):
    READS.iloc[:, :48].to_csv(tmp_path / "t.csv")
    remedies = json.loads(run("analyze", tmp_path / "t.csv", "--json", *options).out)["error"]["remedies"]
    assert remedies
    for remedy in remedies:
        assert as_json(tmp_path / "t.csv", "-k", 2, *options, *remedy["arguments"])["recipe"]


def test_a_refusal_names_the_row_by_its_label(tmp_path):
    READS.mul(READS.index != "s7", axis=0).to_csv(tmp_path / "t.csv")
    with pytest.raises(InputError) as caught:
        pca(tmp_path / "t.csv", prepare="hellinger", exclude_rows="s2")
    assert caught.value.args[0].values["place"].values["label"] == "s7"


@pytest.mark.parametrize(
    ("words", "key"),
    [
        ("svn", "unknown_step"),
        ("snv:3", "takes_no_argument"),
        ("smooth:4", "bad_window"),
        ("smooth:61", "window_too_wide"),
        ("total:-1", "needs_positive"),
        ("clr:nan", "needs_positive"),
        ("top", "needs_count"),
        ("per", "needs_column"),
        ("per:V1,per:V2", "needs_column"),
        ("per:V1,log:V1", "not_analysed"),
        ("top:0.5", "needs_count"),
        ("derivative1,sqrt", "unfit_row"),
    ],
)
def test_a_bad_step_is_named(words, key):
    with refused(f"prepare.{key}"):
        pca(SPECTRA, prepare=words)


def test_steps_may_be_typed_loosely():
    loose = pca(READS, 2, prepare=["ＳＩＺＥ_factors、top : 9"])
    assert loose._fit.recipe.spellings() == ["size-factors", "top:9"]


def test_an_infinity_is_no_gap_and_an_iterator_cannot_teach():
    x = SPECTRA.to_numpy().copy()
    assert_close(
        pca(iter([x[:9], x[9:]]), 2, prepare="snv").eigenvalues, pca(x, 2, prepare="snv").eigenvalues
    )
    with refused("prepare.cannot_learn_once"):
        pca(iter([x]), 2, prepare="msc")
    x[3, 3] = np.inf
    with refused("fit.infinite"):
        pca(x, prepare="total")


def test_a_gap_blanks_its_row_but_not_the_choice_of_variables():
    gappy = READS.mask(np.random.default_rng(0).random(READS.shape) < 0.05)
    chosen = gappy.var(ddof=0).nlargest(10).index
    assert set(pca(gappy, 2, prepare="top:10", missing="pairwise").variables) == set(chosen)
    one_gap = SPECTRA.mask(np.eye(*SPECTRA.shape, k=-19) > 0)
    assert_close(
        pca(one_gap, 2, prepare="smooth").eigenvalues, pca(SPECTRA[:19], 2, prepare="smooth").eigenvalues
    )


def test_the_inverse_stops_at_the_last_step_that_cannot_be_undone():
    result = pca(READS, prepare="total,log1p,sqrt")
    assert_close(result.inverse_transform(result.scores), shares(READS.to_numpy()))


def test_linear_steps_fold_into_one_matrix():
    result = pca(SPECTRA, 2, prepare="derivative1,top:20")
    weights, offsets = result.model.affine()
    assert_close(SPECTRA.to_numpy() @ weights + offsets, result.scores)
    with refused("prepare.not_linear", steps=["snv"]):
        pca(SPECTRA, 2, prepare="snv").model.affine()


def test_fits_merge_if_their_steps_do_the_same_and_compare_if_they_were_asked_the_same():
    def halves(first, second):
        return pca(SPECTRA[:10], 2, prepare=first), pca(SPECTRA[10:], 2, prepare=second)

    assert_close(
        eigenlens.merge(*halves("snv", "snv")).eigenvalues, pca(SPECTRA, 2, prepare="snv").eigenvalues
    )
    for steps, alike in (("msc", "msc"), True), (("smooth", "smooth:5"), False), (("snv", None), False):
        a, b = (each._fit for each in halves(*steps))
        assert (a.recipe.is_same(b.recipe), a.recipe.is_like(b.recipe, a.names)) == (False, alike)


@pytest.mark.parametrize(
    "step",
    [
        {"step": "no"},
        {"step": "msc", "reference": [1, 2]},
        {"step": "top", "count": 1, "columns": [3]},
        {"step": "snv", "a": 1},
    ],
)
def test_stored_steps_that_do_not_fit_their_inputs_are_refused(step):
    with pytest.raises(ValueError, match=r"recipe|shape|size"):
        Recipe.from_data({"inputs": ["a", "b", "c"], "steps": [step]})


def test_curves_are_the_same_rows_before_and_after():
    typed, prepared = curves(pca(SPECTRA, 2, prepare="snv")._fit.rows(), limit=7)
    assert typed.shape == (7, 60)
    assert_close(prepared, BY_HAND["snv"][1](typed, None))


def test_a_rebuilt_root_below_zero_comes_back_as_zero():
    result = pca([[1.0, 4], [4, 9], [9, 25]], 1, prepare="sqrt")
    assert result.inverse_transform([[-100]]).to_numpy().tolist() == [[0, 0]]


@pytest.mark.parametrize("step", ["derivative1", "derivative2"])
def test_the_rounding_that_a_derivative_leaves_of_a_straight_row_is_not_standardised(step):
    x = SPECTRA.to_numpy().copy()
    model = pca(x, 2, prepare=[step, "snv"])
    x[3] = 0.7 + 0.001 * np.arange(x.shape[1])
    assert model.transform(x[2:5])["PC1"].isna().tolist() == [False, True, False]


def test_top_takes_the_earlier_of_columns_that_differ_only_by_rounding():
    first, second = np.random.default_rng(0).normal(size=(2, 30))
    x = np.c_[first, first[::-1] * (1 + 1e-14), 9 * second]
    assert list(pca(x, prepare="top:2").variables) == ["x1", "x3"]
