"""Options that are each tested elsewhere, used together in one command."""

import json

import numpy as np
import pandas as pd
import pytest
from command_line import as_json, run, succeed
from numpy.testing import assert_allclose

import eigenlens
from eigenlens._options import Options
from eigenlens._options.printing import as_python


def factors(n_factors, n_rows=60):
    """Three variables for each factor."""
    rng = np.random.default_rng(0)
    cells = rng.normal(size=(n_rows, n_factors)).repeat(3, axis=1)
    return pd.DataFrame(cells + rng.normal(10, 0.4, cells.shape), columns=list("abcdefghi")[: 3 * n_factors])


def note_of(found, code):
    return next(note for note in found["notes"] if note["code"] == code)


def test_a_matrix_without_its_number_of_rows_is_rotated_by_kaisers_rule():
    factors(3).corr().to_csv("r.csv")
    found = as_json("r.csv", "--matrix", "--rotate", "varimax")
    assert len(found["components"]) == 3 == (np.linalg.eigvalsh(factors(3).corr()) > 1).sum()
    assert note_of(found, "count-without-rows")["level"] == "warning"
    with pytest.raises(eigenlens.InputError) as refusal:
        eigenlens.pca_from_matrix("r.csv", "auto")
    assert refusal.value.remedies[0].arguments == ("-k", "3")


def test_a_matrix_has_no_clusters_and_can_be_taken_for_rows_whatever_was_said_of_it():
    factors(2).corr().to_csv("r.csv")
    assert run("analyze", "r.csv", "--clusters", 2).said["matrix.needs_rows"] == {"options": ["--clusters"]}
    (as_rows,) = note_of(as_json("r.csv", "--n-rows", 60), "looks-like-matrix")["remedies"]
    assert as_json("r.csv", "--n-rows", 60, *as_rows["arguments"])["n_rows"] == 6


def test_new_rows_with_gaps_name_the_column_of_categories_and_can_be_filled():
    table = factors(2).assign(kind=["x", "y", "z"] * 20)
    eigenlens.pca(table, 2, mixed=True).save("m.json")
    table.assign(kind=table["kind"].mask(table.index == 4)).to_csv("new.csv", index=False)
    assert succeed("transform", "m.json", "new.csv").said["scoring.blank_scores"] == {
        "n": 1,
        "columns": ["kind"],
    }
    succeed("transform", "m.json", "new.csv", "--missing", "impute", "-o", "s.npy")
    assert np.isfinite(np.load("s.npy")).all()


def test_alarms_in_an_array_have_the_type_that_was_asked_for():
    (result := eigenlens.pca(table := factors(2), 2)).save("m.json")
    table.to_csv("new.csv", index=False)
    succeed("transform", "m.json", "new.csv", "--outliers", "--dtype", "float32", "-o", "s.npy")
    assert np.load("s.npy").dtype == np.float32
    assert_allclose(np.load("s.npy")[:, 2], (result.scores**2 / result.eigenvalues).sum(axis=1), 1e-6)


def test_a_merge_says_that_it_leaves_the_stored_rotation_behind():
    factors(2).to_csv("t.csv", index=False)
    succeed("analyze", "t.csv", "-k", 2, "--rotate", "varimax", "--save", "m.json", "--mergeable")
    assert "not-carried-over" in [
        note.code for note in eigenlens.merge(eigenlens.load("m.json"), factors(2, 9)).notes
    ]


def test_one_recommended_component_is_given_unrotated():
    factors(1).to_csv("t.csv", index=False)
    found = as_json("t.csv", "--rotate", "varimax")
    assert found["components"] == ["PC1"]
    arguments = note_of(found, "not-rotated")["remedies"][0]["arguments"]
    succeed("analyze", "t.csv", "--rotate", "varimax", *arguments, "--scores", "s.csv")
    assert list(pd.read_csv("s.csv"))[1:] == ["PC1", "PC2", "RC1", "RC2"]


def test_a_merge_of_a_model_that_kept_everything_rotates_the_recommended_components():
    eigenlens.pca(factors(2)).save("m.json", mergeable=True)
    factors(2, 30).to_csv("new.csv", index=False)
    found = json.loads(succeed("merge", "m.json", "new.csv", "--rotate", "varimax", "--json").out)
    assert found["components"] == ["PC1", "PC2"]


def test_a_rotated_component_can_be_flipped_and_stays_so_in_the_model():
    (table := factors(2)).to_csv("t.csv", index=False)
    plain = eigenlens.rotate(eigenlens.pca(table, 2), "promax")
    succeed("analyze", "t.csv", "-k", 2, "--rotate", "promax", "--flip", "PC1,RC2", "--save", "m.json")
    flipped = eigenlens.rotate(eigenlens.load("m.json"), "promax")
    assert_allclose(flipped.transform(table), plain.scores * [1, -1])
    assert_allclose(flipped.loadings, plain.loadings * [1, -1], atol=1e-12)
    assert_allclose(plain.flip(2).correlations, (plain.scores * [1, -1]).corr())
    code, made = as_python(["t.csv"], Options(n_components=2, rotate="promax", flip=["PC1", "RC2"])), {}
    exec(code, made)
    assert_allclose(made["rotation"].scores, plain.scores * [1, -1])


@pytest.mark.parametrize("options", [{"prepare": "snv"}, {"prepare": "top:6"}, {"mixed": True}])
def test_a_code_for_a_gap_in_new_rows_is_noticed_after_a_recipe(options):
    table = factors(2).assign(kind=["x", "y", "z"] * 20)
    eigenlens.pca(table, 2, **options).save("m.json")
    table.to_csv("new.csv", index=False)
    assert "roles.new_code" not in succeed("transform", "m.json", "new.csv").said
    table.assign(b=table["b"].mask(table.index == 4, 999)).to_csv("new.csv", index=False)
    assert succeed("transform", "m.json", "new.csv").said["roles.new_code"] == {
        "codes": ["999"],
        "columns": ("b",),
    }


def test_a_negative_code_in_a_column_that_no_step_changes_becomes_a_gap():
    table = factors(2).assign(kind=["x", "y", "z"] * 20)
    with pytest.warns(eigenlens.AnalysisWarning):
        scores = eigenlens.pca(table, 2, mixed=True).transform(table.assign(b=[-999, *table["b"][1:]]))
    assert scores["PC1"].isna().tolist() == [True] + [False] * 59


def test_gaps_among_categories_are_counted_by_column():
    table = factors(2).assign(kind=[None, "x", *["x", "y"] * 29])
    table.to_csv("t.csv", index=False)
    note = note_of(as_json("t.csv", "--mixed", "-k", 2), "rows-dropped")
    assert note["remedies"][-1]["arguments"] == ["--exclude", "kind"]


@pytest.mark.parametrize(("step", "offered"), [("log", False), ("log1p", True)])
def test_counting_gaps_as_zero_is_offered_only_where_the_steps_allow_it(step, offered):
    factors(2).mask(np.arange(360).reshape(60, 6) % 11 == 0).to_csv("t.csv", index=False)
    remedies = note_of(as_json("t.csv", "--prepare", step, "-k", 2), "gaps-filled")["remedies"]
    assert (["--missing", "zero"] in [each["arguments"] for each in remedies]) == offered


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("gaps", "--save m.json --mergeable"),
        ("gaps", "-k 6"),
        ("words", "--save m.json --mergeable"),
        ("weighted", "--weights people --save m.json --mergeable"),
        ("matrix", "-k 6"),
        ("matrix", "--pareto"),
        ("triangle", ""),
        ("triangle", "--n-rows 40"),
        ("plain", "--prepare snv --log a"),
        ("plain", "--prepare total,top:3 --log1p a"),
        ("plain", "--variance 90"),
    ],
)
def test_each_remedy_works_beside_the_other_options(name, options):
    table = factors(2)
    tables = {
        "plain": table,
        "gaps": table.assign(a=table["a"].mask(table.index < 2)),
        "words": (table > 10).map({True: "red", False: "blue"}.get),
        "weighted": table.assign(people=np.arange(60) * 37 % 61 * 90 + 500),
        "matrix": table.corr(),
        "triangle": table.corr().where(np.tri(6, dtype=bool)),
    }
    tables[name].to_csv("t.csv", index=name in ("matrix", "triangle"))
    command = ["analyze", "t.csv", *options.split(), "--json"]
    found = json.loads(run(*command).out)
    remedies = [each for told in found.get("notes") or [found["error"]] for each in told["remedies"]]
    assert remedies
    for each in remedies:
        succeed(*command, *each["arguments"])
