"""Figures as SVG for a page and as files in a folder."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from drawn import all_text, lines
from oracles import assert_close, correlated
from refusals import refused
from said import said

from eigenlens import pca, pca_from_matrix, plot, rotate
from eigenlens._text import say
from eigenlens._views.summary.summary import Summary
from eigenlens.plot._own_files import encode
from eigenlens.plot._rendering import drawn, to_svg
from eigenlens.plot._saving import FILE_NAMES, check_folder, save_figures

SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture
def subjects(monkeypatch):
    """Draws nothing, and gives the function and the subject of each figure by the stem of its files."""
    found = {}

    def record(folder, stem, draw, subject):
        found[stem] = partial(draw, subject)
        return {}

    monkeypatch.setattr("eigenlens.plot._saving._encoded", record)
    return found


def parsed(fragment):
    """The svg element, without the small print that follows it."""
    return ElementTree.fromstring(f"<div>{fragment}</div>")[0]


def save(result, folder, color=None, **options):
    return save_figures(Summary.of(result, "", color), folder, **options)


@pytest.mark.slow
def test_an_svg_is_the_same_under_any_settings_and_bypasses_pyplot(result):
    plain = to_svg(plot.biplot, result, prefix="a", color="species")
    with mpl.rc_context({"font.size": 30, "svg.fonttype": "none", "savefig.bbox": "tight"}):
        assert to_svg(plot.biplot, result, prefix="a", color="species") == plain
        assert mpl.rcParams["font.size"] == 30
    assert plt.get_fignums() == []


def test_two_figures_share_no_id_and_all_references_resolve(result):
    svg, other = (to_svg(plot.scree, result, prefix=prefix, lang="ja") for prefix in "ab")
    ids = [element.get("id") for element in parsed(svg).iter() if element.get("id")]
    assert len(set(ids)) == len(ids)
    assert not any(name in other for name in ids)
    assert set(re.findall(r'(?:href="|url\()#([^")]+)', svg)) <= set(ids)
    assert "<style" not in svg


def test_each_dot_is_listed_and_labelled_as_text():
    names = ['</text><b id="x">', "a --> b & c's", "bell\x07", "国", "e"]
    page = parsed(to_svg(plot.scores, pca(pd.DataFrame(correlated(5, 3), names)), prefix="s"))
    rows, spelled = json.loads(page.get("data-rows")), [name.replace("\x07", "\\x07") for name in names]
    assert [label for *_, label in rows] == spelled
    assert set(spelled) <= {text.text for text in page.iter(f"{SVG}text")}
    dots = [(dot.get("x"), dot.get("y")) for dot in page.iter(f"{SVG}use") if "fill" in dot.get("style")]
    assert_close([row[:2] for row in rows], dots[-5:], 1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("n", [600, 10_000])
def test_an_svg_stays_small(n):
    assert len(to_svg(plot.biplot, pca(correlated(n, 6)), prefix="b")) < 350_000


@pytest.mark.slow
def test_the_figures_that_apply_are_saved_and_the_others_explained(measured, tmp_path, monkeypatch):
    monkeypatch.setattr("eigenlens.plot._saving._FIGURES", {"scree": plot.scree, "circle": plot.circle})
    monkeypatch.chdir(tmp_path)
    folder, reasons = Path("~no-such-user", "figures"), []
    written = save(pca(measured, 1, scale=True), folder, skipped=reasons.append)
    assert sorted(written) == sorted(folder.iterdir()) == [folder / "scree.png", folder / "scree.svg"]
    assert [(each.values["name"], each.values["reason"].key) for each in reasons] == [
        ("circle", "plot.only_one_kept")
    ]
    assert plt.imread(folder / "scree.png").shape[1] > 1400
    assert ElementTree.parse(folder / "scree.svg").getroot().tag == f"{SVG}svg"


def test_nothing_is_written_for_a_bad_colour_or_folder(result, tmp_path):
    with refused("fit.no_such_column"):
        save(result, tmp_path / "figures", color="specie")
    assert list(tmp_path.iterdir()) == []
    (tmp_path / "taken").write_text("mine")
    with refused("plot.cannot_make_folder"):
        save(result, tmp_path / "taken")


@pytest.mark.slow
def test_without_a_count_the_figures_agree_on_the_recommended_one(tmp_path, subjects):
    rng = np.random.default_rng(0)
    table = rng.normal(size=(30, 2)) @ rng.normal(size=(2, 8)) + 0.3 * rng.normal(size=(30, 8))
    save(pca(table), tmp_path)
    assert len(lines(subjects["scree"](), markerfacecolor="white")[0]) == 8 - 2
    assert len(subjects["loadings"]().containers) == 2
    assert said(lambda: subjects["outliers"]().get_xlabel())["plot.t2_axis"]["k"] == 2


def test_characters_that_xml_forbids_are_spelled_out():
    names = ["a\uffff", "b\ufffe", "c\x00", "d\ud800", "e"]
    result = pca(pd.DataFrame(correlated(5, 5), pd.Index(names, object), pd.Index(names, object)))
    with drawn(plot.biplot, result) as figure:
        ElementTree.fromstring(encode(figure, "svg"))
    page = parsed(to_svg(plot.scores, result, prefix="s"))
    assert json.loads(page.get("data-rows"))[0][2] == "a\\uffff"


@pytest.mark.slow
def test_threads_draw_the_same_and_leave_the_settings(result):
    with mpl.rc_context({"font.size": 30}), ThreadPoolExecutor(3) as pool:
        before = dict(mpl.rcParams)
        pages = set(pool.map(lambda _: to_svg(plot.circle, result, prefix="a"), range(4)))
        assert dict(mpl.rcParams) == before
    assert len(pages) == 1


def test_spectra_in_time_get_their_figures_and_a_rotation_its_own(tmp_path, subjects):
    table = pd.DataFrame(correlated(70, 6), pd.date_range("2031-01-01", periods=70), range(400, 460, 10))
    save(rotate(pca(table, 3)), tmp_path, plane=["3", "PC1"])
    assert {"profile", "series", "control", "rotated-profile", "rotated-series"} <= set(subjects)
    assert {f"{stem}.svg" for stem in subjects} <= set(FILE_NAMES)
    assert "images" not in subjects
    assert subjects["rotated-scores"]().get_xlabel().startswith("RC3")


@pytest.mark.parametrize("plane", ["1", "1,1", "1,2,3", "a,b", "", "1,9", "0,1"])
def test_a_bad_plane_is_refused_before_anything_is_written(result, plane, tmp_path):
    with refused("model.no_such_component" if plane in ("1,9", "0,1") else "plot.two_components"):
        save(result, tmp_path / "figures", plane=plane.split(","))
    assert list(tmp_path.iterdir()) == []


def test_a_matrix_gets_only_the_figures_that_need_no_rows(measured, tmp_path, subjects):
    save(pca_from_matrix(measured.corr()), tmp_path)
    assert set(subjects) == {"scree", "loadings", "circle", "spaces", "attention"}


@pytest.fixture
def only_planes(monkeypatch):
    """Two figures, of which a result with one component gets only the first."""
    monkeypatch.setattr("eigenlens.plot._saving._FIGURES", {"loadings": plot.loadings, "circle": plot.circle})
    monkeypatch.setattr("eigenlens.plot._own_files._DPI", 20)


@pytest.mark.slow
@pytest.mark.usefixtures("only_planes")
def test_a_reused_folder_keeps_no_figure_of_the_last_table_and_all_else(measured, tmp_path):
    save(pca(measured), tmp_path)
    (tmp_path / "circle.svg").rename(tmp_path / "kept.svg")
    (tmp_path / "circle.svg").write_bytes((tmp_path / "kept.svg").read_bytes())
    save(pca(measured, 1), tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {"loadings.svg", "loadings.png", "kept.svg"}


@pytest.mark.slow
@pytest.mark.usefixtures("only_planes")
@pytest.mark.parametrize("name", ["circle.svg", "circle.png"])
def test_a_users_file_that_would_pass_for_a_figure_is_refused_and_kept(measured, tmp_path, name):
    save(pca(measured), tmp_path)
    if name.endswith("svg"):
        (tmp_path / name).write_bytes((tmp_path / name).read_bytes().replace(b"#0072b2", b"#000000"))
    else:
        plt.imsave(tmp_path / name, np.eye(2))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for attempt in check_folder, save_figures:
        with refused("plot.foreign_files", names=[name]):
            attempt(Summary.of(pca(measured, 1), ""), tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.slow
@pytest.mark.parametrize(
    ("count", "plane", "expected"), [(None, None, ["PC2"]), (None, (3, 2), ["PC2", "PC3"]), (2, None, [])]
)
def test_a_saved_plane_names_the_axes_that_are_not_kept(count, plane, expected, subjects, tmp_path):
    """The table has one common factor."""
    rng = np.random.default_rng(0)
    save(pca(rng.normal(size=(80, 1)) + 0.5 * rng.normal(size=(80, 4)), count), tmp_path, plane=plane)
    for stem in "scores", "circle", "biplot":
        notes = all_text(subjects[stem]())
        assert [
            name for name in ("PC1", "PC2", "PC3") if say("plot.not_kept", name=name) in notes
        ] == expected
