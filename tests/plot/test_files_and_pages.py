"""Figures as SVG for a page and as files in a folder."""

import re
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from oracles import assert_close, correlated

from eigenlens import InputError, pca, pca_from_matrix, plot, rotate
from eigenlens._views.summary.summary import Summary
from eigenlens.plot._rendering import drawn, encode, to_svg
from eigenlens.plot._saving import FILE_NAMES, save_figures

SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture
def svg_only(monkeypatch):
    """The PNG of each figure doubles the time."""
    monkeypatch.setattr("eigenlens.plot._saving._KINDS", ("svg",))


def save(result, folder, color=None, **options):
    return save_figures(Summary.of(result, "", color), folder, **options)


@pytest.mark.slow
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


@pytest.mark.slow
@pytest.mark.parametrize("n", [600, 10_000, 50_000])
def test_an_svg_stays_small(n):
    assert len(to_svg(plot.biplot, pca(correlated(n, 6)), prefix="b")) < 350_000


@pytest.mark.slow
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


@pytest.mark.slow
@pytest.mark.usefixtures("svg_only")
def test_without_a_count_the_saved_outlier_figure_uses_the_recommended_one(tmp_path):
    rng = np.random.default_rng(0)
    table = rng.normal(size=(30, 2)) @ rng.normal(size=(2, 8)) + 0.3 * rng.normal(size=(30, 8))
    save(pca(table), tmp_path)
    assert "from 2 components" in (tmp_path / "outliers.svg").read_text("utf-8")


def test_characters_that_xml_forbids_are_spelled_out():
    names = ["a\uffff", "b\ufffe", "c\x00", "d\ud800", "e"]
    result = pca(pd.DataFrame(correlated(5, 5), pd.Index(names, object), pd.Index(names, object)))
    with drawn(plot.biplot, result) as figure:
        ElementTree.fromstring(encode(figure, "svg"))
    page = ElementTree.fromstring(to_svg(plot.scores, result, prefix="s"))
    assert next(page.iter(f"{SVG}circle"))[0].text == "a\\uffff"


@pytest.mark.slow
def test_threads_draw_the_same_and_leave_the_settings(result):
    with mpl.rc_context({"font.size": 30}), ThreadPoolExecutor(3) as pool:
        before = dict(mpl.rcParams)
        pages = set(pool.map(lambda _: to_svg(plot.spaces, result, prefix="a"), range(6)))
        assert dict(mpl.rcParams) == before
    assert len(pages) == 1


@pytest.mark.slow
@pytest.mark.usefixtures("svg_only")
def test_spectra_in_time_get_their_figures_and_a_rotation_its_own(tmp_path):
    table = pd.DataFrame(correlated(70, 6), pd.date_range("2031-01-01", periods=70), range(400, 460, 10))
    result = pca(table, 3)
    written = save(rotate(result), tmp_path, plane=["3", "PC1"])
    stems = {path.stem for path in written}
    assert {"profile", "series", "control", "rotated-profile", "rotated-series", "rotated-circle"} <= stems
    assert {path.name for path in written} <= set(FILE_NAMES)
    assert "images" not in stems
    assert "RC3 (" in (tmp_path / "rotated-scores.svg").read_text("utf-8")


@pytest.mark.parametrize("plane", ["1", "1,1", "1,2,3", "1,9", "a,b", "0,1", ""])
def test_a_bad_plane_is_refused_before_anything_is_written(result, plane, tmp_path):
    with pytest.raises(InputError, match="component"):
        save(result, tmp_path / "figures", plane=plane.split(","))
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
@pytest.mark.usefixtures("svg_only")
def test_a_matrix_gets_its_figures_without_complaint_in_a_folder_with_a_tilde(
    measured, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    reasons = []
    save(pca_from_matrix(measured.corr()), "~no-such-user", skipped=reasons.append)
    stems = {path.stem for path in (tmp_path / "~no-such-user").iterdir()}
    assert (stems, reasons) == ({"scree", "loadings", "circle", "spaces", "attention"}, [])
