"""The findings, on tables built so that the right one is known."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from planted import two_groups_of_variables
from said import said

import eigenlens
from eigenlens._options import Options
from eigenlens._run.outcome import run
from eigenlens._views.summary.findings import findings
from eigenlens._views.summary.summary import Summary


def topic(key, data, **options):
    def write():
        found = findings(Summary.of_outcome(run(data, Options(**options))), [key])
        return "\n".join(str(statement) for each in found for statement in each.statements)

    return said(write)


planted = pytest.fixture(two_groups_of_variables, name="planted")


# The table as taken.


def test_a_clean_table_is_taken_in_one_line(planted):
    told = topic("taken", planted.rename_axis("name").reset_index(), labels="name")
    assert told.text.count("\n") == 0
    assert (told["findings.taken.rows"]["n"], told["findings.taken.labelled"]["column"]) == (300, "name")
    assert told["summary.names"]["names"] == list("abcdef")


def test_all_that_was_not_fitted_is_listed(planted):
    table = planted.assign(remark="x")
    table.iloc[5:7, 0] = np.nan
    told = topic("taken", table, exclude="e", supplementary="f", exclude_rows="r1", supplementary_rows="r2")
    assert sorted(each["names"] for each in told.all("findings.taken.left_out_columns")) == [
        ["e"],
        ["remark"],
    ]
    assert told["findings.taken.beside_columns"]["names"] == ["f"]
    assert "r1" in told["findings.taken.left_out_rows"]["rows"]
    assert "r2" in told["findings.taken.beside_rows"]["rows"]
    assert (told["findings.taken.dropped"]["n"], told["findings.taken.rows"]["n"]) == (2, 296)


def test_how_the_cells_were_read_is_part_of_the_table_as_taken(planted):
    scale = ["no", "maybe", "yes"]
    words = pd.DataFrame(np.array(scale)[np.digitize(planted, [-0.5, 0.5])], columns=planted.columns)
    assert topic("taken", words, answers=scale)["summary.treatment.answers"]["highest"] == "yes"
    lines = planted.rename_axis("who").reset_index().melt("who")
    assert topic("taken", lines, long=["who", "variable", "value"])["findings.taken.long"]["rows"] == ["who"]


def test_a_row_without_a_label_is_given_by_its_line(planted, tmp_path):
    planted.iloc[40, 1] = 30
    (path := tmp_path / "t.csv").write_text("A title\n\n" + planted.to_csv(index=False))
    lines = path.read_text().splitlines()
    taken = topic("taken", path, exclude_rows=[3, 4, 5, 9])
    (run_of,), (single,) = taken.all("findings.lines"), taken.all("findings.line")
    worst = topic("rows", path, n_components=2, exclude_rows=[3])["findings.line"]
    numbers = run_of["first"], run_of["last"], single["line"], worst["line"]
    assert [float(lines[n - 1].split(",")[1]) for n in numbers] == list(planted["b"].iloc[[3, 5, 9, 40]])
    assert "findings.line" not in topic("rows", planted.to_numpy(), n_components=2)


def test_a_row_whose_label_is_blank_is_given_by_its_line_wherever_it_is_named(planted, tmp_path):
    planted.iloc[40] = [30, 20, 20, -20, 0, 0]
    planted.rename({"r40": "", "r20": "", "r60": ""}).to_csv(path := tmp_path / "t.csv", index_label="name")
    options = {"n_components": 2, "exclude_rows": ["r3", "r99"]}
    assert topic("rows", path, **options)["findings.line"]["line"] == 42
    assert "42" in topic("components", path, **options)["findings.components.extremes"]["highest"]
    assert topic("set_aside", path, robust=True, **options)["findings.line"]["line"] == 42
    summary = Summary.of_outcome(run(path, Options(robust=True, **options)))
    assert said(lambda: summary.note("rows-set-aside").message)["findings.line"]["line"] == 42


def test_a_typical_row_whose_label_is_blank_is_given_by_its_line(planted, tmp_path):
    planted.iloc[:3] += 40
    planted.rename({"r1": ""}).to_csv(path := tmp_path / "t.csv", index_label="name")
    assert topic("clusters", path, n_components=2, clusters=2)["findings.line"]["line"] == 3


# How many components.


def test_the_recommended_count_is_interpreted(planted):
    carried = topic("count", planted, scale=True)["findings.count.carried"]
    assert carried["k"] == 2
    assert carried["share"] == pytest.approx(np.linalg.eigvalsh(planted.corr())[-2:].sum() / 6)


@pytest.mark.parametrize(
    ("options", "decision", "k", "opinion"),
    [
        ({"n_components": 3}, "by_count", 3, "differs"),
        ({"n_components": 2}, "by_count", 2, "agrees"),
        ({"variance": 0.5}, "by_variance", 1, "differs"),
    ],
)
def test_a_chosen_count_is_kept_and_no_other_is_ordered(planted, options, decision, k, opinion):
    told = topic("count", planted, scale=True, **options)
    assert told[f"summary.count.{decision}"]["k"] == told["findings.count.carried"]["k"] == k
    assert f"summary.count.{opinion}" in told
    assert "stats.keep" not in told


@pytest.mark.parametrize("count", [None, "auto"])
def test_of_noise_two_components_are_shown_all_the_same(count):
    noise = np.random.default_rng(3).normal(size=(100, 6))
    assert topic("count", noise, n_components=count, scale=True)["summary.count.none"]["k"] == 2


# What they measure.


def test_a_component_is_described_by_its_correlations(planted):
    told = topic("components", planted, scale=True)
    scores = (planted - planted.mean()) / planted.std() @ np.linalg.eigh(planted.corr())[1][:, -1]
    scores *= np.sign(scores.corr(planted["a"]))
    sides, ends = told["findings.meaning.both"], told["findings.components.extremes"]
    assert all(f"“{name}” ({scores.corr(planted[name]):.2f})" in sides["high"] for name in "abc")
    assert sides["low"] == f"“d” (−{-scores.corr(planted['d']):.2f})"
    assert "“e”" not in sides["high"]
    assert (ends["highest"], ends["lowest"]) == (f"“{scores.idxmax()}”", f"“{scores.idxmin()}”")


def test_a_flipped_component_is_described_the_other_way_round(planted):
    assert "“e”" in topic("components", planted, flip=2)["findings.meaning.low"]["low"]


def test_what_makes_a_component_is_told_from_what_only_goes_with_it(planted):
    table = planted * [100, 100, 0.1, 1, 1, 1]
    parts = pd.Series(np.linalg.eigh(table.cov())[1][:, -1] ** 2, table.columns)
    told = topic("components", table, n_components=1)
    makers, followers = told["findings.meaning.makers"]["makers"], told["findings.meaning.followers"]
    assert all(f"“{name}” ({parts[name]:.1%})" in makers for name in "ab")
    assert [name for name in table if f"“{name}”" in followers["followers"]] == ["c", "d"]
    assert float(followers["part"]) == pytest.approx(100 * parts[["c", "d"]].sum(), rel=0.05)
    assert [name for name in table if f"“{name}”" in told["findings.meaning.high"]["high"]] == ["a", "b"]
    assert "findings.components.key.makers" in told


def test_no_weak_opposite_is_named_beside_a_strong_one_that_only_follows(planted):
    table = planted[list("abd")].assign(e=planted["e"] - 0.15 * planted["a"]) * [100, 100, 0.1, 100]
    told = topic("components", table.assign(c=100 * planted["c"]), n_components=1)
    assert -0.4 < eigenlens.pca(table.assign(c=100 * planted["c"])).loadings.loc["e", "PC1"] < -0.25
    assert told.lacks("findings.meaning.followers", "findings.meaning.opposite") == [
        "findings.meaning.opposite"
    ]


@pytest.mark.parametrize(("spreads", "scale"), [([1, 2, 1.5, 1, 2, 1], False), ([100, 1, 1, 1, 1, 1], True)])
def test_with_like_spreads_no_variable_is_a_mere_follower(planted, spreads, scale):
    assert "findings.meaning.followers" not in topic(
        "components", planted * spreads, n_components=2, scale=scale
    )


def test_a_supplementary_column_is_related_to_its_component(planted):
    assert "“c”" in topic("components", planted, supplementary="c")["findings.components.extra"]["names"]


def test_equal_variances_make_the_axes_unstable():
    told = topic("stability", np.random.default_rng(0).normal(size=(200, 4)) * [9, 3, 3, 1], n_components=3)
    assert told["findings.stability.stable"]["names"] == "PC1"
    assert told["findings.stability.unstable"]["n"] == 2


# Scales and clusters.


def answers():
    rng = np.random.default_rng(0)
    latent = rng.normal(size=(300, 2)).repeat(4, axis=1) * [1, 1, 1, -1, 1, 1, 1, 1]
    latent += rng.normal(size=(300, 8)) * np.repeat([0.6, 1.6], 4)
    return pd.DataFrame(np.digitize(latent, [-1.5, -0.5, 0.5, 1.5]) + 1, columns=list("abcdefgh"))


def with_careless_rows():
    rng = np.random.default_rng(0)
    latent = rng.normal(size=(200, 2)).repeat(3, axis=1) + 0.6 * rng.normal(size=(200, 6))
    items = np.digitize(latent, [-1.5, -0.5, 0.5, 1.5]) + 1
    items[:25] = [1, 5, 1, 5, 1, 5]
    return pd.DataFrame(items, columns=list("abcdef"))


def test_a_questionnaire_gets_its_scales_with_reversed_items_and_alpha():
    table = answers()
    told = topic("scales", table, scale=True, n_components=2, rotate="varimax")
    keyed = table.assign(d=6 - table["d"])
    for key, items in ("alpha", keyed[list("abcd")]), ("low_alpha", keyed[list("efgh")]):
        alpha = 4 / 3 * (1 - items.var().sum() / items.sum(axis=1).var())  # Cronbach (1951)
        assert told[f"findings.scales.{key}"]["alpha"] == f"{alpha:.2f}"
    assert [(each["items"], each["ends"]) for each in told.all("findings.scales.reversed")] == [("“d”", 6)]
    assert "findings.scales.kmo" in told


@pytest.mark.parametrize(
    ("key", "table", "options"),
    [
        ("scales", answers(), {}),
        ("checks", answers() * [9, 9, 9, 9, 9, 9, 9, 0.3], {"n_components": 2}),
        ("checks", answers().add([0.5] * 7 + [0]), {"n_components": 2, "color": "h"}),
        ("checks", with_careless_rows(), {"n_components": 2, "polychoric": True}),
    ],
    ids=["rotate", "scale", "categorical", "robust"],
)
def test_the_remedy_of_a_finding_ends_it(key, table, options):
    def offered(options):
        (found,) = findings(Summary.of_outcome(run(table, options)), [key])
        return [remedy for statement in found.statements for remedy in statement.remedies]

    remedy = offered(Options(**options))[0]
    assert remedy not in offered(Options(**options).mended(remedy))


def test_a_questionnaire_of_one_component_needs_no_rotation_for_its_alpha():
    rng = np.random.default_rng(0)
    items = (
        np.digitize(rng.normal(size=(300, 1)) + 0.7 * rng.normal(size=(300, 6)), [-1.5, -0.5, 0.5, 1.5]) + 1
    )
    alpha = 6 / 5 * (1 - items.var(axis=0).sum() / items.sum(axis=1).var())
    assert topic("scales", items)["findings.scales.alpha"]["alpha"] == f"{alpha:.2f}"


def test_measurements_make_no_scales(planted):
    assert topic("scales", planted, n_components=2, rotate="varimax").text == ""


def test_each_cluster_is_described_in_the_variables_own_units(planted):
    planted.iloc[:100, 4:] += 9
    told, apart = topic("clusters", planted, scale=True, n_components=2, clusters="auto"), planted[:100]
    assert [each["size"] for each in told.all("findings.clusters.lead")] == ["200", "100"]
    assert all("“e”" in told[f"findings.clusters.{side}"][side] for side in ("high", "low"))
    written = [each for each in told.all("findings.clusters.mean") if each["name"] == "e"][1]
    assert float(written["mean"]) == pytest.approx(apart["e"].mean(), abs=0.05)
    assert float(written["overall"]) == pytest.approx(planted["e"].mean(), abs=0.05)


@pytest.mark.parametrize(("step", "key"), [("sqrt", "own_units"), ("snv", "prepared")])
def test_the_means_of_clusters_say_whether_they_are_prepared(planted, step, key):
    assert f"findings.clusters.{key}" in topic(
        "clusters", planted + 9, prepare=step, n_components=2, clusters=2
    )


def test_one_cloud_is_not_described_but_can_be_sliced(planted):
    options = Options(n_components=2, clusters="auto")
    ((statement,),) = (
        each.statements for each in findings(Summary.of_outcome(run(planted, options)), ["clusters"])
    )
    assert run(planted, options.mended(statement.remedies[0])).clusters.n_clusters == 3


# The rows.


def test_a_typo_is_traced_to_its_row_and_variable(planted):
    planted.loc["r7", "b"] = 12.5
    told = topic("rows", planted, n_components=2)
    cause = told["findings.rows.against.components"]
    assert (told["findings.rows.lead"]["name"], cause["name"], cause["value"]) == ("“r7”", "b", "12.5")
    flagged = eigenlens.outliers(eigenlens.pca(planted, 2)).table["flagged"].sum()
    assert (told["findings.rows.some"]["count"], told["findings.rows.some"]["n"]) == (flagged, 300)


def test_an_extreme_row_of_the_usual_kind_is_told_apart(planted):
    planted.loc["r9"] = [0, 0, 0, 0, 9, 9]
    causes = topic("rows", planted, n_components=2)["findings.rows.t2"]["causes"]
    assert [name for name in planted if f"“{name}”" in causes] == ["e", "f"]


@pytest.mark.slow
def test_outliers_that_mask_each_other_are_not_put_down_to_chance_and_a_robust_fit_lists_them(planted):
    table = planted[:100].copy()
    table[:15] = table[:15] / 5 + [14, -11, 14, 0, -11, 14]
    plain = topic("rows", table, n_components=2)
    assert ("findings.rows.masked" in plain, "findings.rows.chance" in plain) == (True, False)
    listed = topic("set_aside", table, n_components=2, robust=True)["findings.set_aside.rows"]["rows"]
    assert listed == ", ".join(f"“r{i}”" for i in range(15))


def test_a_clean_table_has_nothing_to_check(planted):
    assert "findings.checks.none" in topic("checks", planted[list("abcd")], scale=True)


@pytest.mark.slow
def test_the_findings_need_no_matplotlib():
    code = """
import sys, eigenlens
from eigenlens._views.summary.findings import Summary, findings
findings(Summary.of(eigenlens.pca(eigenlens.example("exams")), ""))
sys.exit("matplotlib" in sys.modules)"""
    subprocess.run([sys.executable, "-c", code], check=True)


# Sentences that a figure beside them could contradict.


def test_the_highest_row_is_said_to_be_of_the_fitted_ones_if_others_are_drawn(planted):
    planted.loc["r2"] = 50.0
    told = topic("components", planted, supplementary_rows="r2")
    assert told.lacks("findings.components.extremes")
    assert "“r2”" not in told["findings.components.fitted_extremes"].values()
    assert topic("components", planted).lacks("findings.components.fitted_extremes")


def test_a_flat_stretch_of_a_spectrum_only_goes_with_a_component():
    """One amount drives a peak at the end, and a baseline that is a thousand times lower at the start."""
    rng, at = np.random.default_rng(0), np.arange(80)
    shapes = np.array([np.exp(-(((at - 65) / 6) ** 2)) - 0.001 * (at < 20), np.exp(-(((at - 38) / 6) ** 2))])
    spectra = (rng.normal(size=(40, 2)) * [3, 1] + 20) @ shapes + 1e-5 * rng.normal(size=(40, 80))
    table = pd.DataFrame(spectra, columns=[f"{900 + 2 * k}" for k in at])
    meaning = Summary.of_outcome(run(table, Options(n_components=2))).interpreted.meanings[0]
    assert min(term.position for term in (*meaning.high.named, *meaning.low.named)) > 50
    assert meaning.followers.stretches[0].first.position == 0
