"""The report in Chromium."""

import re
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from said import said

import eigenlens
from eigenlens._text import say, speaking
from eigenlens._text.phrases import span
from eigenlens._views.report.report import write_page
from eigenlens._views.summary.summary import Summary
from eigenlens.plot import _rendering

pytestmark = pytest.mark.slow

ODD_NAMES = ["<script>alert(1)</script>", r"$\frac$ & co", '"><img src=x>', "a_very_long_name_" * 4]
PHONE, DESKTOP, A4 = 360, 1100, round((210 - 2 * 18) / 25.4 * 96)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("pages")


@pytest.fixture(scope="module")
def visit(browser):
    """Opens a page with no network, and holds that it asked for nothing and raised nothing."""
    trouble, context = [], browser.new_context(offline=True)

    def open_page(path):
        address, page = path.as_uri(), context.new_page()
        page.on("request", lambda sent: sent.url.startswith(("data:", address)) or trouble.append(sent.url))
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.goto(address)
        assert trouble == []
        return page

    yield open_page
    context.close()
    assert trouble == []


@pytest.fixture(scope="module")
def odd(folder, visit):
    """With every figure, in Japanese, and with names that look like markup."""
    exams = eigenlens.example("exams").set_axis(ODD_NAMES, axis=1).rename(index={"Student 1": ODD_NAMES[0]})

    def write():
        eigenlens.write_report(
            eigenlens.pca(exams, scale=True), folder / "odd.html", title=ODD_NAMES[0], lang="ja"
        )
        return re.sub("<[^>]*>", "", (folder / "odd.html").read_text("utf-8"))

    assert "findings.left_out" not in said(write)
    return visit(folder / "odd.html")


@pytest.fixture(scope="module")
def wide(folder, visit):
    """The widest tables: twelve components, large numbers, and long names in kanji."""
    rng = np.random.default_rng(0)
    names = ["".join(letters) for letters in rng.choice(list("国語数学理科社会得点平均"), (14, 70))]
    table = pd.DataFrame(rng.normal(size=(20, 14)) * 1e6, columns=names)
    with mock.patch.object(_rendering, "to_svg", return_value='<svg viewBox="0 0 1 1"></svg>'):
        eigenlens.write_report(eigenlens.pca(table, 12), folder / "wide.html", lang="en")
    return visit(folder / "wide.html")


def shown(page, width, media="screen"):
    page.emulate_media(media=media)
    page.set_viewport_size({"width": width, "height": 900})
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return page


def test_a_page_is_whole(odd):
    assert not re.search(r"(?i)\bnan\b|<svg", odd.inner_text("body"))
    ids = odd.eval_on_selector_all("[id]", "all => all.map(each => each.id)")
    links = odd.eval_on_selector_all("use, a", "all => all.map(e => e.href.baseVal ?? e.hash)")
    assert len(ids) == len(set(ids))
    assert {link[1:] for link in links} <= set(ids)
    assert odd.locator("figure").count() == odd.locator("figure:has(svg, .bars):has(figcaption)").count() >= 8


def test_names_stay_text(odd):
    assert odd.title() == odd.inner_text("h1") == ODD_NAMES[0]
    text = odd.inner_text("article")
    assert all(name in text for name in ODD_NAMES)
    assert odd.locator("img, article script").count() == 0
    assert odd.get_attribute("html", "lang") == "ja"


@pytest.mark.parametrize("name", ["odd", "wide"])
def test_a_page_fits_a_phone_with_no_print_under_12_pixels(request, name):
    page = shown(request.getfixturevalue(name), PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE
    sizes = page.eval_on_selector_all(
        "article :not(svg, svg *, math, math *, style, script)",
        "all => all.map(each => parseFloat(getComputedStyle(each).fontSize))",
    )
    assert min(sizes) >= 12


def test_a_wide_table_says_so_keeps_its_names_and_cuts_no_number_or_heading(wide):
    table = shown(wide, PHONE).locator(".table.wide:has(th:nth-child(12))").first
    assert table.locator(".cue").is_visible()
    frame, name = table.locator(".scroll"), table.locator("tbody th").first
    left = name.bounding_box()["x"]
    frame.evaluate("frame => new Promise(done => { frame.onscroll = done; frame.scrollLeft = 27; })")
    assert name.bounding_box()["x"] == pytest.approx(left, abs=1)
    start, end = left + name.bounding_box()["width"], left + frame.bounding_box()["width"]
    boxes = table.locator("tr:first-child > :not(.words)").evaluate_all(
        """all => all.filter(cell => getComputedStyle(cell).color !== "rgba(0, 0, 0, 0)")
            .map(cell => cell.getBoundingClientRect().toJSON())"""
    )
    assert boxes
    assert all(start - 5 <= box["left"] < box["right"] <= end + 5 for box in boxes)


@pytest.mark.parametrize("name", ["odd", "wide"])
def test_nothing_is_cut_off_on_a4(request, name):
    page = shown(request.getfixturevalue(name), A4, "print")
    parts = "table, svg, math, pre"
    edges = page.eval_on_selector_all(parts, "all => all.map(each => each.getBoundingClientRect().right)")
    assert max(edges) <= A4 + 1


def test_it_is_printed_on_a4_and_a_page_may_end_after_any_table(odd):
    """Short tables that cling to what follows them would leave the page before them empty."""
    shown(odd, A4, "print")
    last_rows = "all => all.map(each => getComputedStyle(each).breakAfter)"
    assert set(odd.eval_on_selector_all("tbody > :last-child", last_rows)) == {"auto"}
    pdf = odd.pdf(prefer_css_page_size=True, page_ranges="1")
    size = re.search(rb"/MediaBox \[0 0 ([\d.]+) ([\d.]+)\]", pdf)
    assert [float(side) for side in size.groups()] == pytest.approx([595, 842], abs=1)


@pytest.mark.parametrize("lang", ["en", "ja"])
def test_no_name_option_or_line_number_is_broken_on_a_phone(visit, folder, undrawn, lang):
    table = eigenlens.example("exams").set_axis(["国語の得点", "x-ray dose", "理科", "社会"], axis=1)
    (table * [1, 40, 1, 1]).to_csv(folder / "t.csv", index=False)
    command = ["eigenlens", "analyze", "成績-2031.csv", "--exclude-rows", "a-b", "--supplementary-rows", "c"]
    with speaking(lang, command_line=True):
        result = eigenlens.pca(folder / "t.csv", 3, exclude_rows=[3])
        write_page(Summary.of(result, ""), folder / "words.html", command=command)
        line, run = say("findings.line", row="", line=5).strip(), span(["PC1", "PC2", "PC3"])
    words = [*table.columns[:2], "--scale", *command[2:6], line, "p < 0.001", run]
    page = visit(folder / "words.html")
    lines_of_each = """words => {
        const article = document.querySelector("article"), lines = words.map(() => 0);
        article.querySelector(".lesson").remove();
        for (let width = 320; width < 400; width += 8) {
            article.style.width = `${width}px`;
            const nodes = document.createTreeWalker(article, NodeFilter.SHOW_TEXT);
            while (nodes.nextNode()) words.forEach((word, i) => {
                const node = nodes.currentNode, at = node.data.indexOf(word), range = new Range();
                if (at < 0 || node.parentElement.closest("table")) return;
                range.setStart(node, at);
                range.setEnd(node, at + word.length);
                lines[i] = Math.max(lines[i], new Set([...range.getClientRects()].map(box => box.top)).size);
            });
        }
        return lines;
    }"""
    assert shown(page, DESKTOP).locator(".table.wide").count() == 0  # the scores have ten columns
    assert shown(page, PHONE).evaluate(lines_of_each, words) == [1] * len(words)
