"""Tables that are long, turned or in words. The expected table is the one from which pandas made them."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from taken_tables import marks, taken

from eigenlens import InputError, load, pca, read_table

WIDE = marks(12).rename_axis("pupil")
LONG = WIDE.reset_index().melt("pupil", var_name="subject", value_name="mark")
BY = ("pupil", "subject", "mark")


def refusal(data, **options):
    with pytest.raises(InputError) as caught:
        pca(data, **options)
    return caught.value


@pytest.mark.slow
def test_a_long_table_from_any_source(tmp_path):
    long = LONG.assign(club=LONG.pupil.str[-1].map(int) % 2, clerk=np.arange(48) % 5)
    long.to_csv(path := tmp_path / "t.csv", index=False)
    for data in long, path, read_table(path, long=BY), dd.from_pandas(long, 3):
        result = pca(data, long=BY, categorical="club")
        np.testing.assert_allclose(result.covariance, WIDE.cov())
        assert (list(result.scores.index), len(result.category_means)) == (list(WIDE.index), 2)
    np.testing.assert_allclose(pca(iter([long[:20], long[20:]]), long=BY).covariance, WIDE.cov())


def test_a_long_table_is_refused_with_the_columns_to_name():
    for table in LONG, LONG[["subject", "mark", "pupil"]].assign(unit="points"):
        first, second = refusal(table).remedies
        assert (first.changes, second.changes) == ({"long": list(BY)}, {"as_is": True})
    panel = pd.concat([LONG.assign(year=2030), LONG.assign(year=2031, mark=LONG.mark[::-1].to_numpy())])
    panel = panel.rename(columns={"subject": "indicator"}).reset_index(drop=True)
    result = pca(panel, **refusal(panel).remedies[0].changes)
    assert (result.variables, result.n_rows, result.scores.index[0]) == (list(WIDE), 24, "p0 / 2030")


def test_a_long_file_that_lists_one_variable_after_another(tmp_path):
    wide = marks(6000, 2).rename_axis("pupil")
    wide.reset_index().melt("pupil").to_csv(tmp_path / "t.csv", index=False)
    assert taken(tmp_path / "t.csv").refusal.remedies[0].changes == {"long": ["pupil", "variable", "value"]}


def test_new_rows_may_be_long_or_wide_and_lack_a_variable(tmp_path):
    result = pca(LONG, long=BY)
    result.save(tmp_path / "m.json")
    model = load(tmp_path / "m.json")
    for rows in LONG[::-1], WIDE:
        np.testing.assert_allclose(model.transform(rows).loc[WIDE.index], result.scores)
    assert model.transform(LONG[LONG.subject != "v1"]).isna().all().all()


@pytest.mark.parametrize(
    ("table", "long", "key"),
    [
        (pd.concat([LONG, LONG[5:6]]), BY, "long_repeat"),
        (LONG.assign(pupil=LONG.pupil.mask(LONG.index == 3)), BY, "long_blank"),
        (LONG, BY[:2], "bad_long"),
        (LONG, ("pupil", "subjct", "mark"), "long_no_column"),
        (LONG, BY[::-1], "long_text"),
    ],
)
def test_a_long_table_that_cannot_be_laid_out(table, long, key):
    assert refusal(table, long=long).args[0].key == f"roles.{key}"


SCALES = [
    ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"],
    ["Very dissatisfied", "Somewhat dissatisfied", "Somewhat satisfied", "Very satisfied"],
    ["Never", "Rarely", "Sometimes", "Often", "Always"],
    ["Poor", "Fair", "Good", "Very good", "Excellent"],
    ["まったくそう思わない", "あまりそう思わない", "どちらともいえない", "ややそう思う", "とてもそう思う"],
    ["あてはまらない", "どちらかといえばあてはまらない", "どちらかといえばあてはまる", "あてはまる"],
    ["不満", "やや不満", "普通", "やや満足", "満足"],
    ["1 nie", "2 selten", "3 oft"],
]


def survey(scale):
    codes = marks(80).apply(lambda column: pd.qcut(column.rank(method="first"), len(scale), labels=False))
    return codes + 1, codes.apply(lambda column: np.array(scale)[column])


@pytest.mark.parametrize("scale", SCALES)
def test_a_usual_scale_is_offered_in_its_order(scale):
    codes, words = survey(scale)
    changes = refusal(words.assign(age=np.arange(80) % 41 * 7 % 50)).remedies[0].changes
    assert changes == {"answers": scale}
    np.testing.assert_allclose(pca(words, **changes).mean, codes.mean())


def test_the_order_of_another_scale_is_a_guess():
    scale = ["ei", "ehkä", "kyllä"]
    error = refusal(survey(scale)[1])
    assert error.args[0].key == "roles.unusual_answers"
    assert error.remedies[0].changes["answers"] in (scale, scale[::-1])


def test_answers_in_a_file_and_in_new_rows(tmp_path):
    codes, words = survey(SCALES[0])
    words.iloc[0, 0], words.iloc[1, 1] = "Don't know", " AGREE"
    codes = codes.astype(float)
    codes.iloc[0, 0], codes.iloc[1, 1] = np.nan, 4
    words.to_csv(path := tmp_path / "t.csv")
    assert refusal(path, answers=SCALES[0]).args[0].values["words"] == ["Don't know"]
    result = pca(read_table(path, **refusal(path).remedies[0].changes))
    np.testing.assert_allclose(result.covariance, codes.dropna().cov())
    result.save(tmp_path / "m.json")
    for rows in path, words[1:], codes:
        np.testing.assert_allclose(load(tmp_path / "m.json").transform(rows)[-9:], result.scores[-9:])


def test_ordered_categories_count_in_their_own_order():
    codes, words = survey(["c", "a", "b"])
    table = words.astype(pd.CategoricalDtype(["c", "a", "b"], ordered=True))
    result = pca(table, **refusal(table).remedies[0].changes)
    np.testing.assert_allclose(result.covariance, codes.cov())
    np.testing.assert_allclose(result.transform(words), result.scores)


@pytest.mark.parametrize(
    ("corner", "names", "is_turned"),
    [
        ("Gene Symbol", "a b c d", True),
        ("遺伝子名", "a b c d", True),
        ("", "ENSG00000000003 ENSG00000000005 ENSG00000000419 ENSG00000000457", True),
        ("Wavelength (nm)", "400 402 404 406", True),
        ("name", "a b c d", False),
        ("protein", "3.1 2.5 4.4 1.9", False),
        ("wavelength", "450 620 450 530", False),
    ],
)
def test_signs_of_a_case_in_each_column(tmp_path, corner, names, is_turned):
    marks(4).set_axis(pd.Index(names.split(), name=corner)).to_csv(path := tmp_path / "t.csv")
    assert (taken(path).refusal is not None) == is_turned


def test_a_german_probe_is_a_sample(tmp_path):
    (marks(4) / 8).rename_axis("Probe").to_csv(path := tmp_path / "t.csv", sep=";", decimal=",")
    assert taken(path).refusal is None


def test_genes_down_the_side_and_the_reads_without_a_gene(tmp_path):
    counts = marks(9).set_axis([*(f"ABC{k}" for k in range(7)), "__no_feature", "__ambiguous"])
    counts.to_csv(path := tmp_path / "t.tsv", sep="\t")
    assert [each.changes for each in refusal(path).remedies] == [{"transpose": True}, {"as_is": True}]
    assert refusal(counts).args[0].key == "roles.turn_frame"
    for turned in read_table(path, transpose=True), counts.T:
        np.testing.assert_allclose(pca(turned).mean, counts[:7].mean(axis=1))
    assert pca(counts, as_is=True).n_rows == 9
