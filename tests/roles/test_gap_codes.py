"""Codes are written over known cells. What is fitted must equal the table with those cells as gaps."""

import numpy as np
import pandas as pd
import pytest
from command_line import run, succeed
from taken_tables import marks, taken, with_row

from eigenlens import AnalysisWarning, load, pca


def coded(table, column, code, every=20):
    table = table.astype(float)
    table.iloc[::every, column] = code
    return table


@pytest.mark.parametrize("code", [-999, -9999, -200, -99.9, -99, -9, -1, 999, 9999, 999.9, 32767, 1e20])
def test_a_code_far_from_the_other_values(code):
    table = coded(marks(100) / 2 + 20, 2, code)
    assert taken(table).gap_codes == {"v2": (code,)}
    assert taken(table.astype("f4")).gap_codes["v2"] == pytest.approx((code,))


@pytest.mark.parametrize("code", [-999, 999, 9999])
def test_a_plain_code_need_not_recur(code):
    assert taken(coded(marks(12), 1, code)).gap_codes == {"v1": (code,)}


def test_codes_among_answers():
    answers = pd.DataFrame(np.random.default_rng(0).integers(1, 6, (100, 4))).add_prefix("q")
    answers.iloc[:3] = [[99, 98, 9, -9], [3, 99, 9, -8], [3, 3, 9, -9]]
    assert taken(answers).gap_codes == {"q0": (99,), "q1": (98, 99), "q2": (9,), "q3": (-9, -8)}


def test_only_the_far_one_of_two_likely_values():
    table = coded(marks(100), 0, 999)
    table.iloc[1:4, 0] = [97, 99, 99]
    assert taken(table).gap_codes == {"v0": (999,)}


def test_a_total_row_hides_no_code():
    table = coded(marks(60), 1, 999)
    roles = taken(with_row(table, "Total", table.replace(999, np.nan).sum()))
    assert (roles.gap_codes, len(roles.rows)) == ({"v1": (999,)}, 1)


def test_real_values_that_look_like_codes():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "top-coded": np.minimum(rng.normal(75, 14, 400).round(), 99),
            "income": np.minimum(rng.lognormal(8, 1, 400).round(), 9999),
            "frost": np.maximum(rng.normal(5, 7, 400).round(), -9),
            "lean": rng.integers(-1, 2, 400),
            "nine-point": rng.integers(1, 10, 400),
            "giant": np.r_[rng.normal(50, 5, 398).round(), 5000, 5000],
        }
    )
    assert taken(table).gap_codes == {}


def test_among_many_skewed_counts_some_end_in_99():
    counts = np.random.default_rng(0).negative_binomial(0.15, 0.02, (12, 5000))
    assert (counts.max(axis=0) == 99).sum() > 5
    assert taken(pd.DataFrame(counts).add_prefix("g")).gap_codes == {}


def test_the_fit_and_its_saved_model_read_the_code_as_a_gap(tmp_path):
    table = coded(marks(100), 2, -999)
    result = pca(table)
    np.testing.assert_allclose(result.covariance, table.replace(-999, np.nan).dropna().cov())
    result.save(tmp_path / "m.json")
    for rows in table[:2], table[:2].to_numpy():
        assert load(tmp_path / "m.json").transform(rows)["PC1"].isna().tolist() == [True, False]
    (note,) = (note for note in result.notes if note.code == "missing-code")
    np.testing.assert_allclose(pca(table, **note.remedies[0].changes).covariance, table.cov())


def test_several_codes_beside_five_answers():
    rng = np.random.default_rng(0)
    answers = pd.DataFrame(rng.integers(1, 6, (100, 3))).add_prefix("q")
    answers.iloc[:2] = [[8, 9, 7], [9, 3, 8]]
    assert taken(answers).gap_codes == {"q0": (8, 9), "q1": (9,), "q2": (7, 8)}
    nine_point = pd.DataFrame(rng.integers(1, 10, (100, 3))).add_prefix("r")
    assert taken(nine_point.join(answers["q0"])).gap_codes == {}


def test_a_late_code_is_found_under_a_recipe():
    table = marks(6000) + 50
    table.iloc[5500, 1] = 9999
    np.testing.assert_allclose(pca(table, log=True).mean, np.log(table.drop("p5500")).mean())


def told(caught):
    notes = [each.message.note for each in caught]
    return [(note.message.key, note.subjects, note.message.values["codes"]) for note in notes]


def test_a_code_in_a_prepared_column_of_new_rows_is_told_with_a_remedy_that_works(tmp_path):
    model, new = pca(marks(100) / 10, log=True), coded(marks(12, seed=1) / 10, 2, 9999)
    new.to_csv(path := tmp_path / "new.csv")
    with pytest.warns(AnalysisWarning) as caught:
        model.transform(path)
    assert told(caught) == [("roles.new_code", ("v2",), ["9999"])]
    model.save(tmp_path / "m.json")
    command = "transform", tmp_path / "m.json", path
    assert "roles.new_code" in run(*command).said
    assert "roles.new_code" not in succeed(*command, *caught[0].message.note.remedies[0].arguments).said


def test_a_negative_code_that_the_fit_never_met_is_a_gap_in_new_rows(tmp_path):
    table, new = marks(100), coded(marks(3, seed=1), 2, -999)
    new.iloc[1, 0] = 999
    new.to_csv(tmp_path / "new.csv")
    for rows in new, tmp_path / "new.csv":
        with pytest.warns(AnalysisWarning) as caught:
            assert pca(table).transform(rows)["PC1"].isna().tolist() == [True, False, False]
        assert told(caught) == [("roles.new_gaps", ("v2",), ["-999"]), ("roles.new_code", ("v0",), ["999"])]
    pca(table, as_is=True).save(tmp_path / "m.json")
    kept = pca(coded(marks(4000), 2, -999, every=4000), include="v2")
    for model, rows in (load(tmp_path / "m.json"), new), (kept, new), (pca(table), new.to_numpy()):
        assert model.transform(rows).notna().all(axis=None)
