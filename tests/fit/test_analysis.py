"""Each member of a result against its definition or a published value."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from oracles import assert_close, codes, correlated, subjects
from refusals import refused
from sklearn.datasets import load_iris

import eigenlens
from eigenlens import InputError, pca
from eigenlens._options import Options
from eigenlens._run.outcome import run

# Eigenvalues 6 and 2/3, along (1, 1) and (1, −1).
DIAMOND = [[2, 1], [-2, -1], [1, 2], [-1, -2]]


@pytest.fixture
def table():
    return pd.DataFrame(correlated(12, 4) * [1, 2, 1, 2] + 50, list("ABCDEFGHIJKL"), ["a", "b", "国語", "d"])


def test_fishers_irises_as_r_prints_them():
    """summary(prcomp(iris[1:4])), and the same with scale. = TRUE."""
    irises = load_iris().data
    np.testing.assert_allclose(
        np.sqrt(pca(irises).eigenvalues), [2.0562689, 0.4926162, 0.2796596, 0.1543862], atol=5e-8
    )
    scaled = pca(irises, scale=True)
    np.testing.assert_allclose(
        np.sqrt(scaled.eigenvalues), [1.7083611, 0.9560494, 0.3830886, 0.1439265], atol=5e-8
    )
    np.testing.assert_allclose(
        scaled.eigenvectors["PC1"], [0.5210659, -0.2693474, 0.5804131, 0.5648565], atol=5e-8
    )
    np.testing.assert_allclose(
        scaled.variance_table["cumulative_share"], [0.7296, 0.9581, 0.9948, 1], atol=5e-5
    )


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("k", [2, 4])
def test_members_follow_their_definitions(table, scale, k):
    result = pca(table, k, scale=scale)
    x = (table - table.mean()) / (table.std() if scale else 1)
    y = x @ result.eigenvectors
    both = x.join(y)
    pd.testing.assert_frame_equal(result.scores, y)
    pd.testing.assert_frame_equal(result.covariance, x.cov())
    pd.testing.assert_frame_equal(result.loadings, both.corr().loc[x.columns, y.columns])
    pd.testing.assert_frame_equal(result.cross_covariance, both.cov().loc[x.columns, y.columns])
    assert_close(result.eigenvalues, y.var())
    assert_close(result.variance_table["share"], y.var() / x.var().sum())
    assert_close(result.composition.sum(), np.ones(k))
    assert_close(result.communalities, (y @ result.eigenvectors.T).var() / x.var())
    assert_close(result.row_contributions, y**2 / (y**2).sum())
    assert_close(result.row_cos2, (y**2).div((x**2).sum(axis=1), axis=0))
    assert_close(result.mean, table.mean())
    assert_close(result.std, table.std())


def test_the_two_maps_keep_labels_and_follow_them(table):
    result, x = pca(table, 2), table - table.mean()
    v, w = pd.Series([1.0, 2, 3, 4], table.columns), pd.Series(np.arange(12.0), table.index)
    pd.testing.assert_series_equal(result.to_data_space(v[::-1]), x @ v, check_names=False)
    pd.testing.assert_series_equal(result.to_feature_space(w[::-1]), x.T @ w / 11, check_names=False)
    pd.testing.assert_frame_equal(result.to_feature_space(result.scores), result.cross_covariance)
    with refused("model.needs_one_per_variable", length=4):
        result.to_data_space([1, 2])
    with refused("model.needs_one_per_row", length=12):
        result.to_feature_space([1, 2])


def test_the_way_back_skips_rows_outside_the_fit_and_counts_weights(table):
    table.loc["B", "a"] = np.nan
    result = pca(table, weights=np.arange(12), exclude_rows="D", supplementary_rows="F")
    assert_close(result.to_feature_space(result.scores), result.cross_covariance)
    assert_close(result.row_contributions.sum(), np.ones(4))
    assert result.row_contributions.loc["F"].isna().all()


def test_inverse_transform(table):
    result = pca(table, scale=True)
    pd.testing.assert_frame_equal(
        result.inverse_transform(result.scores[["PC4", "PC2", "PC3", "PC1"]]), table
    )
    two = pca(table, 2, scale=True)
    assert_close(
        result.inverse_transform(result.scores[["PC1", "PC2"]]), two.inverse_transform(two.scores.to_numpy())
    )
    with refused("fit.wrong_width", expected=2):
        two.inverse_transform([[1, 2, 3]])


def test_scores_far_from_zero_keep_their_digits():
    near = np.round(correlated(1000, 3) * 64) / 64
    assert_close(pca(near + 2.0**45).scores, pca(near).scores, 1e-12)


def test_signs():
    assert_close(pca(DIAMOND).eigenvectors * np.sqrt(2), [[1, 1], [1, -1]])
    result = pca(DIAMOND)
    assert_close(result.flip("PC2").scores, result.scores * [1, -1])
    assert_close(result.flip(1, "PC2").model.loadings, -result.loadings)
    with refused("model.no_such_component"):
        result.flip("PC3")


@pytest.mark.parametrize(("variance", "count"), [(0.5, 1), (0.9, 1), (0.900001, 2), (1, 2)])
def test_a_share_is_reached_when_it_is_met_exactly(variance, count):
    assert len(pca(np.array(DIAMOND) * 0.1, variance=variance).eigenvalues) == count


def test_a_result_cannot_be_changed(table):
    result = pca(table)
    before, edited = result.scores.to_numpy().copy(), result.scores
    edited.iloc[0, 0] = 99
    edited.columns = list("wxyz")
    vectors = result.eigenvectors
    vectors.iloc[:] = 0
    assert_close(result.scores, before, 0)
    assert_close(result.transform(table), before, 0)
    for name in "scores", "notes", "n_rows":
        with pytest.raises(AttributeError):
            setattr(result, name, None)


def test_a_result_and_its_errors_survive_pickling(table):
    result = pickle.loads(pickle.dumps(pca(table.assign(fee=1))))
    assert_close(result.scores, pca(table).scores)
    assert subjects(result, "constant-column") == ["fee"]
    assert result.notes[0].message.values == {"columns": ("fee",)}
    with pytest.raises(InputError) as refusal:
        pca(table, 99)
    assert str(pickle.loads(pickle.dumps(refusal.value))) == str(refusal.value)


def test_printing_is_short_and_holds_the_warnings():
    wide = pd.DataFrame(correlated(40, 300)).rename(columns={0: "\x1b[2J"}).assign(fee=1)
    text = str(result := pca(wide))
    assert len(text.splitlines()) < 45
    assert next(note.message for note in result.notes if note.code == "constant-column") in text
    assert "\x1b" not in text


def test_warnings_point_at_the_caller_and_a_clean_table_has_none(table):
    with pytest.warns(eigenlens.AnalysisWarning) as caught:
        result = pca(table * [1, 100, 1, 1])
    assert (caught[0].filename, subjects(result, "dominant-column")) == (__file__, ["b"])
    assert [each.message.note.code for each in caught] == ["dominant-column"]
    with warnings.catch_warnings(action="error"):
        assert not codes(pca(table, scale=True), "warning")


def test_a_tie_with_the_first_component_left_out_is_noted():
    axes = np.linalg.qr(np.column_stack([np.ones(200), correlated(200, 4)]))[0][:, 1:]
    assert subjects(pca(axes * [9, 4, 3.99, 1], 2), "tied-components") == ["PC2", "PC3"]
    assert "tied-components" not in codes(pca(axes * [9, 4, 3, 1], 2))


def test_the_rank_is_a_note_and_a_warning_only_when_more_was_asked(table):
    table["total"] = table.sum(axis=1)
    assert "rank-deficient" in codes(pca(table, 2, as_is=True), "info")
    asked = pca(table, 5, as_is=True)
    assert len(asked.eigenvalues) == 4
    assert "rank-deficient" in codes(asked, "warning")


@pytest.mark.parametrize(
    ("options", "key"),
    [
        ({"n_components": 0}, "fit.whole_number"),
        ({"n_components": True}, "fit.whole_number"),
        ({"n_components": "all"}, "fit.whole_number"),
        ({"n_components": 5}, "fit.too_many_components"),
        ({"n_components": 0.8}, "fit.count_is_a_share"),
        ({"n_components": 1, "variance": 0.8}, "fit.count_and_variance"),
        ({"variance": 80}, "fit.share"),
        ({"variance": np.nan}, "fit.share"),
        ({"scale": "no"}, "common.one_of"),
        ({"missing": "mean"}, "common.one_of"),
        ({"solver": "svd"}, "common.one_of"),
    ],
)
def test_a_bad_argument_is_named(table, options, key):
    with refused(key):
        pca(table, **options)


@pytest.mark.parametrize(
    ("options", "key"),
    [
        ({"n_components": 0.8}, "fit.count_is_a_share"),
        ({"n_components": 1, "variance": 0.8}, "fit.count_and_variance"),
        ({"n_components": 5}, "fit.too_many_components"),
        ({"n_rows": 9}, "common.n_rows_without_matrix"),
        ({"weight_kind": "sampling"}, "weights.kind_without_weights"),
        ({"polychoric": True, "robust": True, "log": True, "scale": "pareto"}, "polychoric.not_with"),
        ({"polychoric": True, "solver": "qr"}, "polychoric.not_with"),
        ({"matrix": True, "n_rows": 9}, "matrix.not_square"),
    ],
)
def test_options_that_do_not_go_together_are_refused_with_remedies_that_work(table, options, key):
    with refused(key) as caught:
        run(table.round(), Options(**options))
    assert caught.value.remedies
    for remedy in caught.value.remedies:
        assert run(table.round(), Options(**options).mended(remedy)).fit.names == list(table)
