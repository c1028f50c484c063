"""The workbook opens on the findings, and holds each job's tables."""

import json
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from command_line import succeed
from numpy.testing import assert_allclose

import eigenlens

pytestmark = pytest.mark.slow


def test_it_opens_on_sentences_and_charts_of_the_right_numbers():
    exams = eigenlens.example("exams").rename(columns={"国語": "=1+1"})
    exams.to_csv("t.csv")
    succeed("analyze", "t.csv", "--scale", "-k", 2, "--clusters", 2, "--tables", "t.xlsx")
    book = openpyxl.load_workbook("t.xlsx")
    assert book.active.title == book.sheetnames[0] == "Findings"
    assert not [cell for sheet in book for row in sheet.rows for cell in row if cell.data_type == "f"]
    scree, scores, loadings = book.active._charts

    def numbers(cells):
        return [row[0].value for row in book["Chart data"][cells.numRef.f.split("!")[1].replace("$", "")]]

    values, vectors = (each[..., ::-1] for each in np.linalg.eigh(exams.corr()))
    assert_allclose(numbers(scree.series[0].val), values / 4)
    assert_allclose(
        np.sort(np.abs(numbers(loadings.series[1].val))), np.sort(abs(vectors[:, 1])) * values[1] ** 0.5
    )
    tables = pd.read_excel("t.xlsx", sheet_name=None)
    labels = tables["Scores"]["cluster"]
    assert_allclose(numbers(scores.series[1].xVal), tables["Scores"]["PC1"][labels == 2])
    assert_allclose(tables["Cluster profile"]["mean"], exams.groupby(labels.to_numpy()).mean().stack())


@pytest.mark.parametrize(("color", "sizes"), [("kind", [6, 14]), ("age", [5, 5, 5, 5])])
def test_the_scores_are_coloured_and_named(color, sizes):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(21, 3)), columns=["a", "b", "c"])
    table = table.assign(kind=["x"] * 6 + ["y"] * 15, age=np.arange(21) + 0.5)
    table.set_axis([f"=S!A{row}" for row in range(21)]).rename_axis("name").to_csv("t.csv")
    options = "--columns", "a,b,c", "--supplementary-rows", "=S!A20", "--color", color
    succeed("analyze", "t.csv", "-k", 2, *options, "--tables", "t.xlsx")
    series = openpyxl.load_workbook("t.xlsx").active._charts[1].series
    assert [len(each.dLbls.dLbl) for each in series] == [*sizes, 1]
    drawn = zipfile.ZipFile("t.xlsx").read("xl/charts/chart2.xml").decode()
    assert "<a:t>=S!\N{WORD JOINER}A20</a:t>" in drawn
    assert "S!A" not in drawn


def test_a_questionnaire_gets_its_scales():
    rng = np.random.default_rng(0)
    traits = rng.normal(size=(300, 2)).repeat(4, axis=1) * [1, 1, 1, -1, 1, 1, 1, 1]
    answers = pd.DataFrame(np.clip(np.rint(3 + traits + rng.normal(0, 0.7, (300, 8))), 1, 5)).add_prefix("q")
    answers.astype(int).to_csv("t.csv", index=False)
    found = json.loads(
        succeed("analyze", "t.csv", "--scale", "--rotate", "varimax", "--tables", "t.xlsx", "--json").out
    )
    tables = pd.read_excel("t.xlsx", sheet_name=None, index_col=0)
    items, keyed = tables["Scale items"], answers.iloc[:, :4].assign(q3=6 - answers["q3"])
    assert list(items.index[items["reversed"]]) == ["q3"]
    scale, alpha = items.loc["q0", "component"], 4 / 3 * (1 - keyed.var().sum() / keyed.sum(axis=1).var())
    assert_allclose(tables["Scale scores"][scale], keyed.mean(axis=1))
    assert_allclose([tables["Scales"].loc[scale].iloc[0], found["scales"][scale]["alpha"]], alpha)
    assert len(found["components"]) == 2
    assert len(tables["KMO"]) == 9
