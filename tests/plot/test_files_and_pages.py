"""Figures as SVG for a page and as files in a folder."""

import re
from xml.etree import ElementTree

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from oracles import assert_close, correlated

from eigenlens import InputError, pca, plot
from eigenlens._summary.summary import Summary
from eigenlens.plot._rendering import to_svg
from eigenlens.plot._saving import save_figures

SVG = "{http://www.w3.org/2000/svg}"


def save(result, folder, color=None, **options):
    return save_figures(Summary.of(result, "", color), folder, **options)


def test_an_svg_is_the_same_under_any_settings_and_bypasses_pyplot(result):
    plain = to_svg(plot.biplot, result, prefix="a", color="species")
    with mpl.rc_context({"font.size": 30, "svg.fonttype": "none", "savefig.bbox": "tight"}):
        assert to_svg(plot.biplot, result, prefix="a", color="species") == plain
        assert mpl.rcParams["font.size"] == 30
    assert plt.get_fignums() == []


def test_ids_are_prefixed_and_all_references_resolve(result):
    svg = to_svg(plot.attention, result, prefix="fig3-", lang="ja")
    ids = [element.get("id") for element in ElementTree.fromstring(svg).iter() if element.get("id")]
    assert len(set(ids)) == len(ids)
    assert all(name.startswith("fig3-") for name in ids)
    assert set(re.findall(r'(?:href="|url\()#([^")]+)', svg)) <= set(ids)
    assert "<style" not in svg


def test_each_dot_has_a_target_that_names_it_as_text():
    names = ['</title><script id="x">', "a --> b & c", "bell\x07", "国", "e"]
    page = ElementTree.fromstring(to_svg(plot.scores, pca(pd.DataFrame(correlated(5, 3), names)), prefix="s"))
    targets = list(page.iter(f"{SVG}circle"))
    assert [target[0].text for target in targets] == [name.replace("\x07", "\\x07") for name in names]
    dots = page.find(".//*[@id='sPathCollection_1']").iter(f"{SVG}use")
    centres = [(target.get("cx"), target.get("cy")) for target in targets]
    assert_close(centres, [(dot.get("x"), dot.get("y")) for dot in dots], 1e-3)


@pytest.mark.parametrize("n", [600, 10_000, 50_000])
def test_an_svg_stays_small(n):
    assert len(to_svg(plot.biplot, pca(correlated(n, 6)), prefix="b")) < 350_000


def test_the_figures_that_apply_are_saved_and_the_others_explained(measured, tmp_path):
    folder, reasons = tmp_path / "new" / "figures", []
    written = save(pca(measured, 1, scale=True), folder, skipped=reasons.append)
    assert sorted(written) == sorted(folder.iterdir())
    assert {path.stem for path in written} == {
        "attention",
        "loadings",
        "outliers",
        "projection",
        "scree",
        "spaces",
    }
    assert ["n_components=2" in reason for reason in reasons] == [True] * 3
    assert plt.imread(folder / "scree.png").shape[1] > 1400
    assert ElementTree.parse(folder / "spaces.svg").getroot().tag == f"{SVG}svg"


def test_nothing_is_written_for_a_bad_colour_or_folder(result, tmp_path):
    with pytest.raises(InputError, match="Did you mean “species”"):
        save(result, tmp_path / "figures", color="specie")
    assert list(tmp_path.iterdir()) == []
    (tmp_path / "taken").write_text("mine")
    with pytest.raises(InputError, match="Cannot make the folder"):
        save(result, tmp_path / "taken")


def test_without_a_count_the_saved_outlier_figure_uses_the_recommended_one(tmp_path):
    rng = np.random.default_rng(0)
    wide = rng.normal(size=(30, 2)) @ rng.normal(size=(2, 60)) + 0.3 * rng.normal(size=(30, 60))
    save(pca(wide), tmp_path / "all")
    save(pca(wide, 2), tmp_path / "two")
    assert_close(*(plt.imread(tmp_path / name / "outliers.png") for name in ("all", "two")))
