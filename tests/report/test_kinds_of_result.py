"""Reports of rotations, groups, prepared and robust fits, ordered data, and results without rows."""

import re

import numpy as np
import pandas as pd
import pytest
from said import said
from scipy import stats

import eigenlens
from eigenlens import pca
from eigenlens._fit.model import fit_of
from eigenlens._options import Options
from eigenlens._run.outcome import run
from eigenlens._text import say
from eigenlens._views.report.report import write_page
from eigenlens._views.summary.summary import Summary


def blocks(n=150, factors=2, each=3, seed=0):
    rng = np.random.default_rng(seed)
    cells = rng.normal(size=(n, factors)).repeat(each, axis=1) + 0.5 * rng.normal(size=(n, factors * each))
    return pd.DataFrame(cells + 20, [f"r{i}" for i in range(n)]).add_prefix("q")


def figures(report):
    """The kinds of those before the lesson, each with the components that it is named for."""
    named = [each for each in report.messages if re.fullmatch(r"report\.figures\.\w+\.name", each.key)]
    return [(each.key.split(".")[2], re.findall(r"[PR]C\d+", each)) for each in named]


def table_after(report, key):
    """The cells of the table whose caption has this message."""
    caption = next(each for each in report.messages if each.key == key)
    heading = say("report.table", number="|").partition("|")[0]
    return [
        line.split() for line in report.text.partition(caption)[2].partition(heading)[0].splitlines() if line
    ]


def test_a_rotation_is_reported_and_drawn_in_place_of_the_unrotated_axes(told):
    rotation = eigenlens.rotate(pca(blocks(), 2, scale=True), "promax", normalize=False)
    report, pattern = said(told, rotation), rotation.loadings
    wanted = sorted(pattern.index, key=lambda name: (pattern.loc[name].argmax(), -pattern.loc[name].max()))
    carried = (pattern * rotation.structure).sum(axis=1)
    assert [line for line in table_after(report, "report.rotated.pattern") if line[0] in wanted] == [
        [name, f"{pattern.loc[name].max():.2f}", f"{carried[name]:.2f}"] for name in wanted
    ]
    assert report.all("findings.components.extremes")[1]["highest"] == f"“{rotation.scores['RC2'].idxmax()}”"
    assert ("scores", ["RC1", "RC2"]) in figures(report)
    assert not [kind for kind, names in figures(report) if "PC1" in names]
    assert report.lacks("report.methods.no_kaiser", "findings.stability.rotated") == []


def test_every_kept_component_is_in_a_plane_with_its_circle(told):
    found = figures(said(told, pca(blocks(factors=5), 5)))
    for wanted in "circle", "scores":
        planes = [names for kind, names in found if kind == wanted]
        assert planes == [["PC1", "PC2"], ["PC3", "PC4"], ["PC1", "PC5"]]


def test_one_component_on_request_has_the_figures_of_one_recommended(told):
    table = blocks(factors=1, each=5)
    assert figures(said(told, pca(table, 1))) == figures(said(told, pca(table))) != []


@pytest.mark.slow
def test_of_many_variables_those_named_are_in_the_table(told):
    table = blocks(28, 2, 40) * np.where(np.arange(80) % 9, 1, -1)
    table.iloc[5, 77] += 9
    report = said(told, pca(table, 2, scale=True))
    named = set(
        re.findall(
            r"“(q\d+)”", report.text.partition("PC1 (")[2].partition(say("report.figure", number=1))[0]
        )
    )
    listed = {line[0] for line in table_after(report, "report.variables.loadings")}
    assert {"q77"} < named <= listed
    assert len(listed) < 80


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
    report = said(told, result, color=pd.Series(sites, table.index, name="site")[::-1])
    f = stats.f_oneway(*(result.scores["PC1"][sites == each] for each in ("east", "west"))).statistic
    assert [report["groups.differ"][key] for key in ("column", "component", "high")] == [
        "site",
        "PC1",
        "east",
    ]
    assert f" {f:.2f} < 0.001" in report.text
    assert report["report.methods.groups"]["columns"] == ["site"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "steps"),
    [
        ({"prepare": ["total", "log1p"], "scale": "pareto"}, ["pareto"]),
        ({"scale": True, "column_weights": {"q2": 4}}, ["standardised", "column_weights"]),
        ({"weights": np.tile([1.0, 3.0], 75), "weight_kind": "sampling"}, ["sampling"]),
    ],
)
def test_what_was_done_is_in_the_methods_and_the_table_as_taken(told, options, steps):
    result = pca(blocks(), 2, **options)
    report = said(told, result)
    assert (
        report.lacks(
            *(f"{part}.{step}" for part in ("summary.treatment", "report.methods") for step in steps)
        )
        == []
    )
    assert all(report.text.count(sentence) >= 2 for sentence in fit_of(result, "").recipe.sentences())
    assert "report.methods.centred" not in report or "scale" not in options


@pytest.mark.slow
def test_the_rows_set_aside_have_that_name_throughout(told):
    table = blocks(100)
    table[:15] = table[:15] / 5 + [30, 5, 30, 16, 5, 30]
    report = said(told, pca(table, 2, robust=True))
    keys = "findings.set_aside.rows", "report.drawn.set_aside", "report.methods.set_aside"
    assert [report[key]["n"] for key in keys] == [15] * 3
    assert report.lacks("report.scores.not_fitted", "summary.treatment.robust", "report.methods.robust") == []
    others = "report.drawn.supplementary", "report.methods.supplementary_rows", "findings.rows.advice"
    assert report.lacks(*others) == list(others)
    label, *statistics = next(
        line for line in table_after(report, "report.outliers.set_aside_limits") if line[0] in table.index
    )[:3]
    limits = [float(each.partition("= ")[2]) for each in report["report.outliers.set_aside_limits"]["limits"]]
    worst = next(each for each in report.messages if each.key in ("findings.rows.t2", "findings.rows.q"))
    assert report["findings.rows.lead"]["name"] == f"“{label}”"
    assert float(worst.values["times"]) == pytest.approx(
        max(np.divide([float(x) for x in statistics], limits)), rel=0.01
    )


def test_no_q_is_claimed_when_nothing_is_left_out(told):
    assert "report.methods.outliers" in said(told, pca(blocks(), 5))
    assert not re.search(r"\bQ\b", told(pca(blocks(), 6)).partition("import eigenlens")[0])


def test_ordered_variables_and_timed_rows_get_their_figures_and_the_caveat(told):
    table = blocks().cumsum() - 20 * np.arange(150)[:, None]
    timed = table.set_axis(pd.date_range("2031", periods=150)).set_axis(range(400, 700, 50), axis=1)
    keys = [f"report.figures.{kind}.name" for kind in ("profile", "curves", "series", "control")]
    keys += ["report.intervals.serial", "report.methods.serial"]
    assert said(told, pca(timed, 2)).lacks(*keys) == []
    assert said(told, pca(table, 2)).lacks(*keys) == keys


@pytest.mark.slow
@pytest.mark.parametrize(
    ("result", "lang"),
    [
        (lambda table: eigenlens.pca_from_matrix(table.corr()), "en"),
        (
            lambda table: eigenlens.rotate(eigenlens.pca_from_matrix(table.cov(), 2, n_rows=150), "oblimin"),
            "ja",
        ),
        (lambda table: eigenlens.merge(pca(table[:70]), table[70:]), "en"),
        (lambda table: pca(table, 2).model, "ja"),
        (lambda table: pca(iter([table[:70], table[70:]])), "en"),
    ],
    ids=["bare-matrix", "matrix", "merged", "model", "iterator"],
)
def test_a_result_without_rows_reads_as_a_report_and_not_as_refusals(told, result, lang):
    report = said(told, result(blocks()), lang=lang)
    text = report.text.partition("import eigenlens")[0]
    assert "q5" in text
    assert not re.search(r"(?i)\b(nan|inf)\b|None", text)
    assert not [each for each in report.messages if each.key == "findings.left_out" and each in text]


def test_fitted_categories_get_their_squared_loadings_and_mean_scores(told):
    table = blocks(60)
    table["size"] = pd.cut(table["q0"], 3, labels=["S", "M", "L"]).astype(str)
    result = pca(table, 2, mixed=True)
    report, scores = said(told, result), result.scores
    means = scores.groupby(table["size"]).transform("mean")
    eta2 = [f"{each:.2f}" for each in means.var() / scores.var()]
    assert ["size", *eta2] in table_after(report, "report.variables.squared")
    wanted = [f"{each:.2f}".replace("-", "−") for each in scores[table["size"] == "L"].mean()]
    share = f"{(table['size'] == 'L').mean():.1%}"
    assert ["size=L", share, *wanted] in table_after(report, "report.variables.categories")
    assert "“size=L”" in report["findings.meaning.high_categories"]["inside"]
    assert "size" not in report["findings.meaning.high"]["high"]
    assert report.lacks("report.methods.mixed", "report.methods.column_weights") == [
        "report.methods.column_weights"
    ]


@pytest.mark.slow
def test_polychoric_loadings_are_said_to_be_those_of_latent_variables(told):
    report = said(told, pca((blocks(60, each=2) - 17).round().clip(1, 5), 2, polychoric=True))
    latent = "findings.components.key.latent", "report.variables.latent_loadings", "report.values.latent"
    plain = "findings.components.key.loading", "report.variables.loadings", "report.methods.loadings"
    assert report.lacks(*latent, "report.methods.polychoric", *plain) == list(plain)


def test_clusters_are_tabulated_and_each_row_is_given_its_own(tmp_path, undrawn, text_of):
    table = blocks(40)
    table.iloc[3, 0] = np.nan
    labels = eigenlens.cluster(pca(table, 2), 3).labels.dropna()

    def write():
        write_page(Summary.of_outcome(run(table, Options(n_components=2, clusters=3))), tmp_path / "r.html")
        return text_of(tmp_path / "r.html")

    report = said(write)
    listed = {
        line[0]: int(line[1]) for line in table_after(report, "report.scores.cos2") if line[0] in table.index
    }
    assert listed == labels.to_dict()
    means = next(line[1:] for line in table_after(report, "report.clusters.profile") if line[0] == "q1")
    wanted = [table.dropna()["q1"].mean(), *table["q1"].groupby(labels).mean()]
    assert list(map(float, means)) == pytest.approx(wanted, abs=0.005)
    assert report["report.methods.clusters_given"]["n"] == report["report.clusters.cut"]["n"] == 3


def test_clusters_of_noise_are_tabulated_on_the_one_component_that_they_were_found_on(
    tmp_path, undrawn, text_of
):
    outcome = run(np.random.default_rng(3).normal(size=(100, 6)), Options(scale=True, clusters=2))

    def write():
        write_page(Summary.of_outcome(outcome), tmp_path / "r.html")
        return text_of(tmp_path / "r.html")

    assert said(write)["report.figures.dendrogram.caption"]["components"] == "PC1"
