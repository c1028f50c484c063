"""The report's sentences, on tables built so that the right finding is known."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import eigenlens
from eigenlens import InputError, pca


@pytest.fixture
def planted():
    """a, b and c rise together against d; e and f are a second, weaker group."""
    rng = np.random.default_rng(1)
    signal = rng.normal(size=(300, 2)) @ [[1, 1, 1, -1, 0, 0], [0, 0, 0, 0, 1, 1]]
    cells = signal + 0.4 * rng.normal(size=(300, 6))
    return pd.DataFrame(cells, [f"r{i}" for i in range(300)], list("abcdef"))


def line_with(text, words):
    return next(line for line in text.splitlines() if words in line)


def test_the_recommended_count_is_interpreted(told, planted):
    text = told(pca(planted, scale=True))
    shares = np.linalg.eigvalsh(planted.corr())[::-1] / 6
    assert f"PC1 and PC2 together carry {shares[:2].sum():.1%} of the variance" in text
    assert "led to retaining 2 components" in text
    assert "PC3 (" not in text
    assert text.index("How many components") < text.index("Figure 1.")


def test_a_component_is_described_by_its_correlations(told, planted):
    text = told(pca(planted, scale=True))
    scores = (planted - planted.mean()) / planted.std() @ np.linalg.eigh(planted.corr())[1][:, -1]
    scores *= np.sign(scores.corr(planted["a"]))
    high, low = line_with(text, "PC1 (").split("low on")
    assert all(f"“{name}” ({scores.corr(planted[name]):.2f})" in high for name in "abc")
    assert f"“d” (−{-scores.corr(planted['d']):.2f})" in low
    assert "“e”" not in high + low
    assert f"“{scores.idxmax()}” scores highest and row “{scores.idxmin()}” lowest" in low


def test_a_flipped_component_is_described_the_other_way_round(told, planted):
    assert re.search("low on “[ef]” .* and “[ef]”", line_with(told(pca(planted).flip(2)), "PC2 ("))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"n_components": 3}, ["set to keep 3 components", "recommends another number", "PC3 ("]),
        ({"n_components": 2}, ["The data agrees", "was set to 2"]),
        ({"variance": 0.5}, ["1 component to reach the 50%"]),
    ],
)
def test_a_count_that_the_user_fixed_is_kept(told, planted, arguments, words):
    text = told(pca(planted, scale=True, **arguments))
    assert [each for each in words if each not in text] == []


@pytest.mark.parametrize("count", [None, "auto"])
def test_noise_is_called_noise_and_two_components_are_still_shown(told, count):
    text = told(pca(np.random.default_rng(3).normal(size=(100, 6)), count, scale=True))
    assert "No component stands out" in text
    assert "PC1 and PC2 are shown all the same" in text
    assert "PC2 (" in text
    assert "PC3 (" not in text


def test_equal_variances_make_the_axes_unstable(told):
    table = np.random.default_rng(0).normal(size=(200, 4)) * [9, 3, 3, 1]
    line = line_with(told(pca(table, 3)), "is stable")
    assert line.startswith("PC1 is stable")
    assert "PC2 and PC3 are not stable" in line


def test_a_typo_is_traced_to_its_row_and_variable(told, planted):
    planted.loc["r7", "b"] = 12.5
    result = pca(planted, 2)
    text = told(result)
    assert re.match(
        r"Row “r7” breaks the usual pattern .* through “b” \(12\.5; expected", line_with(text, "Row “r7” b")
    )
    assert f"{eigenlens.outliers(result).table['flagged'].sum()} of 300 rows are past" in text


def test_an_extreme_row_of_the_usual_kind_is_told_apart(told, planted):
    planted.loc["r9"] = [0, 0, 0, 0, 9, 9]
    assert re.search("lies far out .*“[ef]” .*“[ef]”", line_with(told(pca(planted, 2)), "Row “r9” l"))


def test_notes_are_restated_in_the_language_of_the_page(told, planted):
    planted.iloc[0, 0] = np.nan
    result = pca(planted.assign(fee=1.0))
    assert "has a gap" in result.notes[0].message
    text = told(result, lang="ja")
    assert "は欠損値があるため" in text
    assert "「fee」は定数" in text
    assert not re.search(r"[a-z]{3,} [a-z]{3,} [a-z]{3,}", text)


def test_a_clean_table_has_nothing_to_check(told, planted):
    assert "found nothing to act on" in told(pca(planted[list("abcd")], scale=True))


def test_unequal_units_are_pointed_out(told, planted):
    text = told(pca(planted * [50, 50, 50, 50, 1, 1]))
    assert "were not standardised" in text


def test_the_file_and_the_methods_are_on_record(told, planted, tmp_path):
    planted.iloc[:3, 1] = np.nan
    planted.assign(w=2).to_csv(tmp_path / "survey.csv", sep=";", decimal=",", index_label="name")
    result = pca(tmp_path / "survey.csv", weights="w", exclude_rows=["r9"], supplementary="c")
    text = told(result)
    assert "separated by semicolons" in text
    assert "survey.csv: 296 rows × 5 variables, covariance matrix" in text
    methods = line_with(text, "was performed")
    facts = ["296 observations", "1 observation was excluded", "3 observations with missing", "summed to 592"]
    assert [
        fact for fact in [*facts, "1 supplementary variable", "1,000 bootstrap"] if fact not in methods
    ] == []
    assert "Outside the fit, it correlates with “c”" in text


def normal(n, p):
    rng = np.random.default_rng(0)
    return rng.normal(size=(n, 1)) + rng.normal(size=(n, p))


def gappy():
    return np.where(np.random.default_rng(0).random((40, 5)) < 0.1, np.nan, normal(40, 5))


@pytest.mark.slow
@pytest.mark.parametrize("lang", ["en", "ja"])
@pytest.mark.parametrize(
    ("result", "missing_part"),
    [
        (lambda: pca(normal(2, 2)), "Bootstrap"),
        (lambda: pca(normal(30, 1)), "KMO measure and Bartlett's test"),
        (lambda: pca(normal(5, 9), 4), "Outliers"),
        (lambda: pca(np.outer(np.arange(9.0), [1, 2, 3])), "KMO measure and Bartlett's test"),
        (
            lambda: pca(
                np.where(np.eye(40, 4)[np.arange(40) % 4], np.nan, normal(40, 4)), missing="pairwise"
            ),
            "Outliers",
        ),
        (lambda: pca(gappy(), missing="impute"), None),
        (lambda: pca(sparse.csr_array(np.maximum(normal(80, 50), 1) - 1), 12), None),
        (lambda: pca(np.column_stack([normal(20, 3) * 1e100, np.ones(20)])), None),
    ],
    ids=[
        "two-rows",
        "one-column",
        "saturated",
        "rank-one",
        "no-complete-row",
        "imputed",
        "sparse",
        "constant",
    ],
)
def test_a_part_that_does_not_apply_says_why(told, result, missing_part, lang):
    text = told(result(), lang=lang)
    assert not re.search(r"(?i)\b(nan|inf)\b|\bNone\b(?! of| exc)", text)
    if lang == "en" and missing_part:
        assert re.search(rf"{missing_part}: not shown\. \w", text)


def test_bad_arguments_leave_an_existing_file_alone(planted, tmp_path):
    data, page = tmp_path / "data.csv", tmp_path / "old.html"
    planted.to_csv(data)
    page.write_text("old")
    result, before = pca(data), data.read_bytes()
    for path, options, message in [
        (page, {"color": "g"}, "“g”"),
        (data, {}, "must not replace it"),
        (tmp_path / "missing" / "r.html", {}, "Cannot write"),
        (None, {}, "needs a file name"),
    ]:
        with pytest.raises(InputError, match=message):
            eigenlens.write_report(result, path, **options)
    assert (page.read_text(), data.read_bytes(), len(list(tmp_path.iterdir()))) == ("old", before, 2)


@pytest.mark.slow
def test_one_variable_has_no_planes_and_the_figures_are_still_numbered_in_turn(planted, tmp_path, text_of):
    eigenlens.write_report(pca(planted[["a"]]), tmp_path / "r.html")
    text = text_of(tmp_path / "r.html")
    assert "Score plot" not in text
    numbers = re.findall(r"Figure (\d+)\.", text)
    assert numbers == [str(n + 1) for n in range(len(numbers))]


def test_rows_without_labels_are_said_to_count_from_zero(told, planted):
    assert "the first row of data is “0”" in told(pca(planted.to_numpy()))
    assert "the first row of data is “0”" not in told(pca(planted))
