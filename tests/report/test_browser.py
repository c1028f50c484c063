"""The pages in Chromium."""

import re

import numpy as np
import pandas as pd
import pytest

import eigenlens
from eigenlens._text import speaking
from eigenlens._views.report.report import write_page
from eigenlens._views.summary.summary import Summary

pytestmark = pytest.mark.slow

ODD_NAMES = ["<script>alert(1)</script>", r"$\frac$ & co", '"><img src=x>', "a_very_long_name_" * 4]


@pytest.fixture(scope="module")
def pages(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    exams = eigenlens.example("exams").set_axis(ODD_NAMES, axis=1).rename(index={"Student 1": ODD_NAMES[0]})
    result = eigenlens.pca(exams, scale=True)
    eigenlens.write_report(result, folder / "odd.html", title=ODD_NAMES[0], lang="ja")
    lesson = eigenlens.explain(result, component=2, lang="en")
    lesson.save(folder / "lesson.html")
    rng = np.random.default_rng(0)
    # Many long names in kanji, which are drawn as outlines, make the heaviest page.
    kanji = [bytes([high, low]).decode("cp932") for high in range(0x89, 0x98) for low in range(0x9F, 0xFD)]
    names = ["".join(letters) for letters in rng.choice(kanji, (1560, 70))]
    large = rng.normal(size=(1500, 9)) @ rng.normal(size=(9, 60)) + rng.normal(size=(1500, 60))
    large = pd.DataFrame(large * 1e6, names[60:], names[:60])
    eigenlens.write_report(eigenlens.pca(large), folder / "large.html", lang="en")
    return folder


@pytest.fixture
def visit(browser, pages):
    """Opens a page with no network, and holds that it asked for nothing and raised nothing."""
    trouble, opened = [], []

    def open_page(name, width=1100, **options):
        address = (pages / f"{name}.html").as_uri()
        page = browser.new_page(viewport={"width": width, "height": 900}, offline=True, **options)
        page.on("request", lambda sent: sent.url.startswith(("data:", address)) or trouble.append(sent.url))
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.goto(address)
        opened.append(page)
        return page

    yield open_page
    for page in opened:
        page.close()
    assert trouble == []


@pytest.mark.parametrize("name", ["odd", "large", "lesson"])
def test_a_page_is_small_whole_and_fits_a_phone(visit, pages, name):
    page = visit(name, 390)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert (pages / f"{name}.html").stat().st_size < 3e6
    assert not re.search(r"(?i)\bnan\b|<svg", page.inner_text("body"))
    assert not re.search("not shown|省略", " ".join(page.locator("p.aside").all_inner_texts()))
    ids = page.eval_on_selector_all("[id]", "all => all.map(each => each.id)")
    links = page.eval_on_selector_all("use, a", "all => all.map(e => e.href.baseVal ?? e.hash)")
    assert len(ids) == len(set(ids))
    assert {link[1:] for link in links} <= set(ids)
    assert (
        page.locator("figure").count() == page.locator("figure:has(svg, .bars):has(figcaption)").count() >= 8
    )


@pytest.mark.parametrize("name", ["odd", "lesson"])
def test_no_print_is_under_12_pixels_on_a_phone(visit, name):
    sizes = visit(name, 360).eval_on_selector_all(
        "article :not(svg, svg *, math, math *, style, script)",
        "all => all.map(each => parseFloat(getComputedStyle(each).fontSize))",
    )
    assert min(sizes) >= 12


@pytest.mark.parametrize("lang", ["en", "ja"])
def test_no_name_or_option_is_broken_on_a_phone(visit, pages, undrawn, lang):
    table = eigenlens.example("exams").set_axis(["国語の得点", "x-ray dose", "理科", "社会"], axis=1)
    command = ["eigenlens", "analyze", "成績-2031.csv", "--exclude-rows", "a-b", "--supplementary-rows", "c"]
    with speaking(lang, command_line=True):
        summary = Summary.of(eigenlens.pca(table * [1, 40, 1, 1], 3), "")
        write_page(summary, pages / "words.html", command=command)
    words, page = [*table.columns[:2], "--scale", *command[2:6]], visit("words", 360)
    lines_of_each = """words => words.map(word => {
        const lines = [], nodes = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
        while (nodes.nextNode()) {
            const node = nodes.currentNode, at = node.data.indexOf(word), range = new Range();
            if (at < 0 || !node.parentElement.closest(".findings, pre")) continue;
            range.setStart(node, at);
            range.setEnd(node, at + word.length);
            lines.push(new Set([...range.getClientRects()].map(box => box.top)).size);
        }
        return Math.max(...lines);
    })"""
    for width in range(320, 400, 8):
        page.set_viewport_size({"width": width, "height": 900})
        assert page.evaluate(lines_of_each, words) == [1] * len(words)


def test_names_stay_text(visit):
    page = visit("odd")
    assert page.title() == page.inner_text("h1") == ODD_NAMES[0]
    assert all(name in page.inner_text("article") for name in ODD_NAMES)
    assert page.locator("img, article script").count() == 0
    assert page.get_attribute("html", "lang") == "ja"


def test_a_wide_table_says_so_keeps_its_names_and_cuts_no_number(visit):
    table = visit("large", 390).locator(".table.wide").first
    assert table.locator(".cue").is_visible()
    frame, name = table.locator(".scroll"), table.locator("tbody th").first
    left = name.bounding_box()["x"]
    frame.evaluate("frame => new Promise(done => { frame.onscroll = done; frame.scrollLeft = 37; })")
    assert name.bounding_box()["x"] == pytest.approx(left, abs=1)
    start, end = left + name.bounding_box()["width"], left + frame.bounding_box()["width"]
    for cell in table.locator("tbody tr").first.locator("td:not(.cut, .words)").all():
        box = cell.bounding_box()
        assert start - 5 <= box["x"] <= end + 5 - box["width"]


@pytest.mark.parametrize("name", ["odd", "large"])
def test_nothing_is_cut_off_on_a4(visit, name):
    page = visit(name, round((210 - 2 * 18) / 25.4 * 96))
    page.emulate_media(media="print")
    parts = "table, svg, math, pre"
    edges = page.eval_on_selector_all(parts, "all => all.map(each => each.getBoundingClientRect().right)")
    assert max(edges) <= page.viewport_size["width"] + 1
    size = re.search(rb"/MediaBox \[0 0 ([\d.]+) ([\d.]+)\]", page.pdf(prefer_css_page_size=True))
    assert [float(side) for side in size.groups()] == pytest.approx([595, 842], abs=1)
