"""Reports of rotations, groups, prepared and robust fits, ordered data, and results without rows."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import eigenlens
from eigenlens import pca


def blocks(n=150, factors=2, each=3, seed=0):
    rng = np.random.default_rng(seed)
    cells = rng.normal(size=(n, factors)).repeat(each, axis=1) + 0.5 * rng.normal(size=(n, factors * each))
    return pd.DataFrame(cells + 20, [f"r{i}" for i in range(n)]).add_prefix("q")


def between(text, start, stop):
    return text.partition(start)[2].partition(stop)[0]


def figure_names(text):
    return re.findall(r"Figure \d+\. ([^.]+)\.", text.partition("Reproducing this report")[0])


def test_a_rotation_is_reported_and_drawn_in_place_of_the_unrotated_axes(told):
    rotation = eigenlens.rotate(pca(blocks(), 2, scale=True), "promax", normalize=False)
    text, pattern = told(rotation), rotation.loadings
    lines = [line.split() for line in between(text, "Pattern matrix after", "Table").splitlines()]
    wanted = sorted(pattern.index, key=lambda name: (pattern.loc[name].argmax(), -pattern.loc[name].max()))
    carried = (pattern * rotation.structure).sum(axis=1)
    assert [line for line in lines if line and line[0] in wanted] == [
        [name, f"{pattern.loc[name].max():.2f}", f"{carried[name]:.2f}"] for name in wanted
    ]
    assert f"“{rotation.scores['RC2'].idxmax()}” scores highest" in between(text, "RC2 (", "\n")
    assert "Score plot, RC1 and RC2" in figure_names(text)
    assert not [name for name in figure_names(text) if "PC" in name]
    assert "varimax without Kaiser normalisation" in text


def test_every_kept_component_is_in_a_plane_with_its_circle(told):
    names = figure_names(told(pca(blocks(factors=5), 5)))
    for kind in "Correlation circle", "Score plot":
        assert set(re.findall(r"PC(\d)", " ".join(name for name in names if kind in name))) == set("12345")


def test_one_component_on_request_has_the_figures_of_one_recommended(told):
    table = blocks(factors=1, each=5)
    assert figure_names(told(pca(table, 1))) == figure_names(told(pca(table)))


@pytest.mark.slow
def test_of_many_variables_those_named_are_in_the_table(told):
    table = blocks(60, 2, 70) * np.where(np.arange(140) % 9, 1, -1)
    table.iloc[5, 77] += 9
    text = told(pca(table, 2, scale=True))
    named = set(re.findall(r"“(q\d+)”", text.partition("Figure 1.")[0]))
    listed = set(re.findall(r"(?m)^(q\d+) ", between(text, "Loadings: each variable's", "Eigenvectors:")))
    assert {"q77"} < named <= listed
    assert len(listed) < 140


def test_a_small_table_lists_its_scores_with_contributions_and_cos2(told):
    table = blocks(20)
    centred = table - table.mean()
    scores = centred @ pca(table, 2).eigenvectors
    y, shares = scores.loc["r4"], (scores**2 / (scores**2).sum()).loc["r4"]
    cos2 = y**2 / (centred.loc["r4"] ** 2).sum()
    wanted = "r4 {:.2f} {:.2f} {:.1%} {:.1%} {:.2f} {:.2f}".format(*y, *shares, *cos2)
    assert wanted.replace("-", "−") in told(pca(table, 2))


def test_groups_given_as_colours_are_compared(told):
    table, sites = blocks(), np.repeat(["east", "west"], 75)
    table.iloc[:75, :3] += 3
    result = pca(table, 2)
    text = told(result, color=pd.Series(sites, table.index, name="site")[::-1])
    f = stats.f_oneway(*(result.scores["PC1"][sites == each] for each in ("east", "west"))).statistic
    assert re.search("“site” differ on PC1.*“east” scores high", text)
    assert f" {f:.2f} < 0.001" in text
    assert "Holm" in between(text, "was performed", "\n")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"per": "q0", "log": "q1"}, ["divided by “q0”", "“q1” was"]),
        ({"log1p": True, "scale": "pareto"}, ["ln(1 + x)", "Pareto"]),
        ({"scale": True, "column_weights": {"q2": 4}}, ["standardised", "“q2” (4)"]),
        ({"weights": np.tile([1.0, 3.0], 75), "weight_kind": "sampling"}, ["Kish", "120.0"]),
        ({"robust": True}, ["majority", "set aside"]),
    ],
)
def test_what_was_done_is_in_the_methods_and_the_data_section(told, options, words):
    text = told(pca(blocks(), 2, **options))
    for part in between(text, "was performed", "\n"), between(text, "How the data was read", "Table"):
        assert [each for each in words if each not in part] == []
        assert "not scaled" not in part or "scale" not in options


@pytest.mark.slow
def test_outliers_that_mask_each_other_are_not_put_down_to_chance(told):
    table = blocks(100)
    table[:15] = table[:15] / 5 + [30, 5, 30, 16, 5, 30]
    plain, robust = told(pca(table, 2)), told(pca(table, 2, robust=True))
    assert ("robust=True" in plain, "Chance alone" in plain) == (True, False)
    assert "set aside 15 observations" in robust
    assert not re.search("not removed|No row was removed|15 supplementary", robust)


def test_no_q_is_claimed_when_nothing_is_left_out(told):
    assert "Q statistic" in told(pca(blocks(), 5))
    assert not re.search(r"\bQ\b", told(pca(blocks(), 6)).partition("Reproducing")[0])


def test_ordered_variables_and_timed_rows_get_their_figures_and_the_caveat(told):
    table = blocks().cumsum() - 20 * np.arange(150)[:, None]
    timed = table.set_axis(pd.date_range("2031", periods=150)).set_axis(range(400, 700, 50), axis=1)
    for each, wanted in (timed, True), (table, False):
        text = told(pca(each, 2))
        parts = ["Profiles", "Scores over time", "Control chart", "intervals are too narrow", "serially"]
        assert [part in text for part in parts] == [wanted] * 5


@pytest.mark.slow
@pytest.mark.parametrize("lang", ["en", "ja"])
@pytest.mark.parametrize(
    "result",
    [
        lambda table: eigenlens.pca_from_matrix(table.corr()),
        lambda table: eigenlens.rotate(eigenlens.pca_from_matrix(table.cov(), 2, n_rows=150), "oblimin"),
        lambda table: eigenlens.merge(pca(table[:70]), table[70:]),
        lambda table: pca(table, 2).model,
        lambda table: pca(iter([table[:70], table[70:]])),
    ],
    ids=["bare-matrix", "matrix", "merged", "model", "iterator"],
)
def test_a_result_without_rows_reads_as_a_report_and_not_as_refusals(told, result, lang):
    text = told(result(blocks()), lang=lang).partition("import eigenlens")[0]
    assert "q5" in text
    assert not re.search(r"(?i)\b(nan|inf|none)\b|not shown|省略しました", text)
