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
    textbook = eigenlens.explain(eigenlens.pca_from_matrix([[5, -2], [-2, 2]]), variable="x1", lang="en")
    cells = lesson._repr_html_() + textbook._repr_html_()
    (folder / "notebook.html").write_text(f"<meta charset=utf-8><h1>Mine</h1>{cells}", "utf-8")
    return folder, result


@pytest.fixture
def visit(browser, pages):
    """Opens a page with no network, and holds that it asked for nothing and raised nothing."""
    trouble, opened = [], []

    def open_page(name, width=1100, **options):
        address = (pages[0] / f"{name}.html").as_uri()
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
    assert (pages[0] / f"{name}.html").stat().st_size < 3e6
    assert not re.search(r"(?i)\bnan\b|not shown|省略", page.inner_text("body"))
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
        write_page(summary, pages[0] / "words.html", command=command)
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


def test_the_heaviest_page_still_names_its_rows(visit):
    plot = visit("large").locator("figure", has_text="Score plot").first
    assert plot.locator("circle.row").count() >= 1000
    assert "at most 1,000 can be named" in plot.locator("figcaption").inner_text()


def test_names_stay_text(visit):
    page = visit("odd")
    assert page.title() == page.inner_text("h1") == ODD_NAMES[0]
    assert all(name in page.inner_text("article") for name in ODD_NAMES)
    assert page.locator("img, article script").count() == 0
    assert page.get_attribute("html", "lang") == "ja"


def test_every_step_has_a_formula_its_numbers_and_a_figure(visit):
    steps = visit("lesson").locator("section").filter(has_text=re.compile(r"^\s*\d\. ")).all()
    assert len(steps) == 9
    for step in steps:
        assert step.locator(".equations").count() >= 2
        assert re.search(r"\d\.\d{4}", "".join(step.locator(".equations mn").all_text_contents()))
        assert step.locator("figure").count() == (step is not steps[0])


def readings(figure):
    """The variance, the angle in data space, its cosine, and the direction of the axis."""
    texts = " ".join(figure.locator(".readout b").all_inner_texts()).replace("−", "-")
    return [float(number) for number in re.findall(r"-?\d+\.\d+", texts)]


@pytest.mark.parametrize("angle", [0, -130])
def test_the_turned_axis_has_the_variance_and_angle_that_the_matrix_gives(visit, angle):
    first, figure = visit("notebook").locator(".turning").all()
    before = readings(first)
    figure.get_by_role("slider").fill(str(angle))
    s, u = np.array([[5, -2], [-2, 2]]), np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))])
    variance, _, cosine, shown = readings(figure)
    assert [variance, cosine, shown] == pytest.approx(
        [u @ s @ u, s[0] @ u / np.sqrt(5 * u @ s @ u), angle], abs=1e-4
    )
    assert readings(first) == before


@pytest.mark.parametrize(("name", "component"), [("odd", "PC1"), ("lesson", "PC2")])
def test_the_variance_peaks_at_the_component(visit, pages, name, component):
    variances = (
        visit(name)
        .get_by_role("slider")
        .evaluate(
            """slider => Array.from({length: 361}, (_, step) => {
            slider.value = step - 180;
            slider.dispatchEvent(new Event("input"));
            return Number(document.querySelector(".variance").textContent);
        })"""
        )
    )
    assert max(variances) == round(pages[1].eigenvalues[component], 4)


def test_dragging_turns_the_axis(visit):
    page = visit("lesson")
    figure = page.locator(".turning")
    figure.scroll_into_view_if_needed()
    box = figure.locator("svg").first.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x + 90, y)
    page.mouse.down()
    page.mouse.move(x - 80, y - 80)
    page.mouse.up()
    page.mouse.move(x, y + 80)
    assert readings(figure)[-1] == 135


@pytest.mark.parametrize("name", ["odd", "lesson"])
def test_the_script_redraws_the_still_as_it_was(visit, name):
    figure = visit(name).locator(".turning")

    def drawn():
        boxes = (
            "all => all.map(each => each.getBoundingClientRect()).flatMap(b => [b.x, b.y, b.width, b.height])"
        )
        return figure.locator("path, text, circle").evaluate_all(boxes), readings(figure)

    still = drawn()
    figure.get_by_role("slider").dispatch_event("input")
    for before, after in zip(still, drawn(), strict=True):
        assert after == pytest.approx(before, abs=0.5)


def test_without_scripts_the_figure_is_a_still(visit):
    figure = visit("lesson", java_script_enabled=False).locator(".turning")
    assert len(readings(figure)) == 4
    assert figure.locator("input").is_hidden()


def test_panels_stack_on_a_phone(visit):
    for width, stacked in (390, True), (1100, False):
        panels = visit("lesson", width).locator("figure", has_text="The two spaces").locator("svg").all()
        left, right = (panel.bounding_box() for panel in panels)
        assert (right["y"] > left["y"] + left["height"]) == stacked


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


def test_fractions_are_set_as_fractions(visit):
    fraction = visit("lesson").locator("mfrac").first
    above, below = (part.bounding_box() for part in fraction.locator(":scope > *").all())
    assert above["y"] + above["height"] <= below["y"]


@pytest.mark.parametrize("touch", [False, True])
def test_pointing_at_a_row_names_it(visit, pages, touch):
    page = visit("odd", 390, has_touch=touch)
    plot = page.locator("figure", has_text="スコアプロット").first
    plot.scroll_into_view_if_needed()
    boxes = [row.bounding_box() for row in plot.locator("circle.row").all()]
    box = max(boxes, key=lambda each: each["x"])
    (page.touchscreen.tap if touch else page.mouse.move)(
        box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    )
    tip = page.get_by_role("tooltip")
    assert tip.inner_text() == pages[1].scores["PC1"].idxmax()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    (page.touchscreen.tap if touch else page.mouse.move)(2, 2)
    assert tip.is_hidden()


@pytest.mark.parametrize("name", ["odd", "large"])
def test_nothing_is_cut_off_on_a4(visit, name):
    page = visit(name, round((210 - 2 * 18) / 25.4 * 96))
    page.emulate_media(media="print")
    parts = "table, svg, math, pre"
    edges = page.eval_on_selector_all(parts, "all => all.map(each => each.getBoundingClientRect().right)")
    assert max(edges) <= page.viewport_size["width"] + 1
    size = re.search(rb"/MediaBox \[0 0 ([\d.]+) ([\d.]+)\]", page.pdf(prefer_css_page_size=True))
    assert [float(side) for side in size.groups()] == pytest.approx([595, 842], abs=1)


def test_a_lesson_leaves_a_notebooks_styles_alone(visit):
    page = visit("notebook")
    sizes = page.eval_on_selector_all("h1", "all => all.map(each => getComputedStyle(each).fontSize)")
    assert sizes[0] == "32px" != sizes[1]
    assert page.locator("math").count() > 20
