"""The analysis of a matrix that comes without its rows."""

import mpmath
import numpy as np
import pandas as pd
import pytest
from oracles import assert_close, assert_promise, by_svd, codes, correlated
from refusals import refused

import eigenlens
from eigenlens import InputError, pca_from_matrix
from eigenlens._options import Options

TABLE = pd.DataFrame(correlated(30, 4) * [1, 10, 3, 0.2] + 50, columns=list("abcd"))
R = [[1, 0.5, 0.3], [0.5, 1, -0.2], [0.3, -0.2, 1]]


@pytest.mark.parametrize(("matrix", "scale"), [("cov", False), ("cov", True), ("corr", True)])
def test_a_matrix_has_the_components_of_its_rows(matrix, scale):
    assert_promise(pca_from_matrix(getattr(TABLE, matrix)(), scale=scale), by_svd(TABLE, scale))


@pytest.mark.parametrize(
    "given",
    [
        [[1], [0.5, 1], [0.3, -0.2, 1]],
        [[1, 0.5, 0.3], [1, -0.2], [1]],
        np.where(np.tri(3, dtype=bool), R, np.nan),
        pd.DataFrame(R, list("abc"), list("abc")).loc[list("cab")],
        pd.DataFrame(R, list("abc"), list("abc")).reset_index(),
    ],
)
def test_each_way_to_write_it_gives_the_same_matrix(given):
    assert_close(pca_from_matrix(given).covariance, R)


def test_small_eigenvalues_in_mixed_units_keep_their_digits():
    matrix = np.array(R) * np.outer(*[[1e6, 1, 1e-6]] * 2)
    with mpmath.workdps(60):
        expected = sorted(map(float, mpmath.eigsy(mpmath.matrix(matrix.tolist()))[0]), reverse=True)
    np.testing.assert_allclose(pca_from_matrix(matrix).eigenvalues, expected, rtol=1e-10)


def test_with_its_means_it_scores_rows_and_can_be_saved(tmp_path):
    result = pca_from_matrix(TABLE.corr(), 2, n_rows=30, mean=TABLE.mean()[::-1], std=list(TABLE.std()))
    result.save(tmp_path / "m.json")
    expected = (TABLE - TABLE.mean()) / TABLE.std() @ result.eigenvectors
    assert_close(eigenlens.load(tmp_path / "m.json").transform(TABLE), expected)


def test_bartletts_test_uses_the_given_number_of_rows():
    found = eigenlens.adequacy(pca_from_matrix(R, n_rows=50))
    assert found.chi2 == pytest.approx(-(49 - 11 / 6) * np.log(np.linalg.det(R)))


@pytest.mark.parametrize(
    ("use", "lacking"),
    [
        (lambda result: result.scores, "model.no_rows.given"),
        (eigenlens.bootstrap, "model.no_rows.given"),
        (eigenlens.verify, "model.no_rows.given"),
        (eigenlens.adequacy, "matrix.fact.n_rows"),
        (eigenlens.choose_components, "matrix.fact.n_rows"),
        (lambda result: eigenlens.convert(result, "princomp").eigenvalues, "matrix.fact.n_rows"),
        (lambda result: result.mean, "matrix.fact.mean"),
        (lambda result: result.std, "matrix.fact.std"),
        (lambda result: result.transform([1, 2, 3]), "matrix.fact.std"),
        (lambda result: result.save("never.json"), "matrix.fact.n_rows"),
    ],
)
def test_what_is_lacking_is_named(use, lacking):
    result = pca_from_matrix(R)
    assert result.n_rows is None
    assert "nan" not in repr(result)
    with pytest.raises(InputError) as caught:
        use(result)
    message = caught.value.args[0]
    assert lacking in [said.key for said in (message, *message.values.get("facts", ()))]


@pytest.mark.parametrize(
    ("matrix", "options", "key", "values"),
    [
        ([[1, 0.2], [0.3, 1]], {}, "not_symmetric", {"row": "x1", "column": "x2", "value": 0.2}),
        ([[1, 0.2, 0], [0.2, 1, 0]], {}, "not_square", {"n": 2, "p": 3}),
        ([[1, 0], [0, -4]], {}, "negative_variance", {"row": "x2", "value": -4}),
        ([[1, 1.2], [1.2, 1]], {}, "beyond_one", {"value": 1.2}),
        ([[1, np.nan], [np.nan, 1]], {}, "blank", {"row": "x1"}),
        ([[1, np.inf], [np.inf, 1]], {}, "infinite", {"row": "x1"}),
        ([[2, 1], [1, 2]], {"std": [1, 1]}, "std_of_covariances", {}),
        ([[2, 1], [1, 2]], {"mean": [1]}, "one_per_variable", {"p": 2}),
        ([[2, 1], [1, 2]], {"n_components": 3}, "too_many_components", {"p": 2}),
    ],
)
def test_a_bad_matrix_is_refused_by_its_cell(matrix, options, key, values):
    with refused(f"matrix.{key}", **values):
        pca_from_matrix(matrix, **options)


def test_negative_eigenvalues_are_left_out_with_a_warning():
    matrix = [[1, 0.9, 0.9], [0.9, 1, 0.6], [0.9, 0.6, 1]]
    result = pca_from_matrix(matrix)
    assert_close(result.eigenvalues, np.linalg.eigvalsh(matrix)[:0:-1])
    assert codes(result) == {"not-positive-definite"}


def test_a_matrix_that_is_merely_singular_gets_no_warning():
    result = pca_from_matrix(TABLE.assign(total=TABLE.sum(axis=1)).corr())
    assert (len(result.eigenvalues), codes(result, "warning")) == (4, set())


def test_a_table_that_is_a_matrix_is_analysed_as_one_from_any_source(tmp_path):
    matrix, path = TABLE.corr(), tmp_path / "r.csv"
    matrix.to_csv(path, sep=";", decimal=",")
    table = eigenlens.read_table(path, decimal=",")
    for result in (*map(eigenlens.pca, (matrix, path, table)), pca_from_matrix(table)):
        assert_close(result.eigenvalues, by_svd(TABLE, scale=True)[0])
    with refused("matrix.needs_rows") as caught:
        eigenlens.pca(matrix.abs(), log=True)
    mended = (Options(log=True).mended(remedy).given() for remedy in caught.value.remedies)
    assert [eigenlens.pca(matrix.abs(), **options).n_rows for options in mended] == [None, 4]
