"""The lesson and the figures of a page, in Chromium."""

import itertools
import re
from unittest import mock

import numpy as np
import pandas as pd
import pytest

import eigenlens
from eigenlens._views.pages.document import Figure
from eigenlens._views.pages.page import Page
from eigenlens.plot import _rendering

pytestmark = pytest.mark.slow

RNG = np.random.default_rng(0)
# One variable has nearly all the variance, as in a table of mixed units that was not scaled.
UNEVEN = pd.DataFrame(
    RNG.normal(size=(40, 4)) @ RNG.normal(size=(4, 4)) * [1, 90, 9, 4],
    [f"Northern district {i}" for i in range(40)],
    list("abcd"),
)
CROWD = pd.DataFrame(RNG.normal(size=(3000, 2)) * [2, 1], [f"row {i}" for i in range(3000)])
CUT = "all => all.filter(each => each.scrollWidth > each.clientWidth + 1).map(each => each.textContent)"
BOXES = "all => all.map(each => each.getBoundingClientRect()).map(b => [b.x, b.y, b.width, b.height])"


@pytest.fixture(scope="module")
def folder(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lessons")
    lesson = eigenlens.explain(eigenlens.pca(UNEVEN), variable="a", component=2, lang="en")
    lesson.save(folder / "lesson.html")
    # Matplotlib's figures take most of the time, so the other lessons go without.
    with mock.patch.object(_rendering, "to_svg", return_value='<svg viewBox="0 0 1 1"></svg>'):
        two = eigenlens.explain(eigenlens.pca(UNEVEN[["b", "c"]]), variable="b", lang="en")
        matrix = eigenlens.explain(eigenlens.pca_from_matrix([[5, -2], [-2, 2]]), variable="x1", lang="en")
        cells = two._repr_html_() + matrix._repr_html_()
    start = "<meta charset=utf-8><meta name=viewport content='width=device-width'><body style='margin: 0'>"
    (folder / "notebook.html").write_text(f"{start}<h1>Mine</h1>{cells}", "utf-8")
    figure = Figure("Scores", "", "plot:scores", eigenlens.pca(CROWD))
    (folder / "crowd.html").write_text(Page("Crowd", "", [figure]).html(), "utf-8")
    return folder


@pytest.fixture(scope="module")
def visit(browser, folder):
    """A page is loaded once for each set of options, so a test must not rely on where the axis stands."""
    errors, opened = [], {}

    def open_page(name, width=1100, **options):
        if (key := (name, *options.items())) not in opened:
            opened[key] = browser.new_page(offline=True, **options)
            opened[key].on("pageerror", lambda error: errors.append(error))
            opened[key].goto((folder / f"{name}.html").as_uri())
        opened[key].set_viewport_size({"width": width, "height": 900})
        return opened[key]

    yield open_page
    for page in opened.values():
        page.close()
    assert errors == []


def test_every_step_has_a_formula_its_numbers_and_a_figure(visit):
    steps = visit("lesson").locator("section").filter(has_text=re.compile(r"^\s*\d\. "))
    count = "(all, part) => all.map(step => step.querySelectorAll(part).length)"
    formulas, worked, figures = (
        steps.evaluate_all(count, part) for part in (".equations:not(.worked)", ".worked", "figure")
    )
    assert min(*formulas, *worked) >= 1
    assert figures == [0, *[1] * 8]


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


@pytest.mark.parametrize("angle", [-170, -60, 10, 135])
def test_every_drawn_angle_in_data_space_is_that_of_the_columns(visit, angle):
    figure = visit("lesson").locator(".turning")
    figure.get_by_role("slider").fill(str(angle))
    x = (UNEVEN - UNEVEN.mean()).to_numpy()
    old, best = np.eye(4)[0], eigenlens.pca(UNEVEN).eigenvectors["PC2"].to_numpy()
    up = best - best[0] * old
    turned = np.cos(np.radians(angle)) * old + np.sin(np.radians(angle)) * up / np.linalg.norm(up)
    tips = figure.locator(".data .arrow").evaluate_all(
        """all => all.map(each => each.closest("svg > g").getCTM().inverse().multiply(each.getCTM()))
            .map(m => [m.e, m.f])"""
    )
    lengths = np.hypot(*np.transpose(tips))
    assert lengths.min() > 50
    cosines = np.inner(tips, tips) / np.outer(lengths, lengths)
    np.testing.assert_allclose(cosines, np.corrcoef([x @ old, x @ best, x @ turned]), atol=2e-3)


def test_the_letters_of_nearly_parallel_arrows_stand_apart(visit):
    figure = visit("notebook").locator(".turning").first
    for panel in ".feature", ".data":
        boxes = np.array(figure.locator(f"{panel} text:is(.old, .best)").evaluate_all(BOXES))
        for a, b in itertools.combinations(boxes, 2):
            assert (abs(a[:2] + a[2:] / 2 - b[:2] - b[2:] / 2) > (a[2:] + b[2:]) / 2).any()


def test_the_letter_of_the_turning_image_keeps_off_the_other_arrows(visit):
    figure = visit("lesson").locator(".turning")
    distances = """figure => Array.from({ length: 361 }, (_, i) => {
        const slider = figure.querySelector("input"), letter = figure.querySelector(".image text");
        slider.value = i - 180;
        slider.oninput();
        return [...figure.querySelectorAll(".data .arrow:is(.old, .best)")]
            .map(arrow => arrow.getCTM().inverse().multiply(letter.getCTM()))
            .map(({ e, f }) => (e > -116 ? Math.abs(f) : 99));
    })"""
    assert np.min(figure.evaluate(distances)) > 5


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


def swipe(page, start, end):
    device = page.context.new_cdp_session(page)
    for step, (x, y) in enumerate(np.linspace(start, end, 8).tolist()):
        kind = "touchMove" if step else "touchStart"
        device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    device.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_a_finger_turns_the_axis_by_its_handle_and_scrolls_anywhere_else(visit):
    page = visit("lesson", 360, has_touch=True, is_mobile=True)
    figure = page.locator(".turning")
    figure.get_by_role("slider").fill("0")
    figure.locator(".feature").evaluate("each => each.scrollIntoView({ block: 'center' })")
    boxes = np.array(figure.locator(".feature svg, .handle").evaluate_all(BOXES))
    (centre, handle), scrolled = boxes[:, :2] + boxes[:, 2:] / 2, page.evaluate("scrollY")
    swipe(page, handle, handle - [0, (handle - centre)[0]])
    assert (readings(figure)[-1], page.evaluate("scrollY")) == (45, scrolled)
    swipe(page, centre - [60, -80], centre - [60, 80])
    page.wait_for_function(f"scrollY > {scrolled}")
    assert readings(figure)[-1] == 45


@pytest.mark.parametrize("name", ["notebook", "lesson"])
def test_the_script_redraws_the_still_as_it_was(visit, name):
    figure = visit(name).locator(".turning").first

    def drawn():
        parts = figure.locator("path, text, circle")
        return np.array(parts.evaluate_all(BOXES)), readings(figure)

    visit(name).reload()
    still = drawn()
    figure.get_by_role("slider").dispatch_event("input")
    for before, after in zip(still, drawn(), strict=True):
        assert after == pytest.approx(before, abs=0.5)


def test_without_scripts_and_on_paper_the_figure_is_a_still_that_asks_for_no_drag(visit):
    def controls(page):
        assert len(readings(page.locator(".turning"))) == 4
        return [page.locator(f".turning {part}").is_visible() for part in ("input", ".how")]

    assert controls(visit("lesson", java_script_enabled=False)) == [False, False]
    page = visit("lesson")
    assert controls(page) == [True, True]
    page.emulate_media(media="print")
    on_paper = controls(page)
    page.emulate_media(media="screen")
    assert on_paper == [False, False]


def test_panels_stack_on_a_phone(visit):
    for width, stacked in (390, True), (1100, False):
        panels = visit("lesson", width).locator(".panels .drawing svg").all()
        left, right = (panel.bounding_box() for panel in panels)
        assert (right["y"] > left["y"] + left["height"]) == stacked


def test_no_name_beside_a_bar_is_cut(visit):
    assert visit("lesson").locator(".bars span").evaluate_all(CUT) == []


def test_the_curves_ticks_stand_at_their_angles(visit):
    figure = visit("lesson").locator(".turning")
    for angle, tick in zip(range(-180, 181, 90), figure.locator(".tick").evaluate_all(BOXES), strict=True):
        figure.get_by_role("slider").fill(str(angle))
        (mark,) = figure.locator(".mark").evaluate_all(BOXES)
        assert mark[0] + mark[2] / 2 == pytest.approx(tick[0] + tick[2] / 2, abs=1.5)


def test_fractions_are_set_as_fractions(visit):
    fraction = visit("lesson").locator("mfrac").first
    above, below = (part.bounding_box() for part in fraction.locator(":scope > *").all())
    assert above["y"] + above["height"] <= below["y"]


def test_on_a_phone_no_formula_is_cut_and_the_lettering_is_legible(visit):
    for name in "notebook", "lesson":
        page = visit(name, 360)
        assert page.locator(".equations .line, .bars span").evaluate_all(CUT) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    identities = np.array(page.locator("table").last.locator("math").evaluate_all(BOXES))
    assert (identities[:, 0] + identities[:, 2]).max() < 340
    sizes = "all => all.map(each => parseFloat(getComputedStyle(each).fontSize) * each.getScreenCTM().a)"
    assert min(page.locator(".drawing text:not([transform*=rotate])").evaluate_all(sizes)) >= 9


def test_the_browsers_search_finds_a_label_in_a_figure(visit):
    farthest = (CROWD - CROWD.mean()).pow(2).sum(axis=1).idxmax()
    assert visit("crowd", has_touch=True).evaluate("label => find(label)", farthest)


@pytest.mark.parametrize("touch", [False, True])
def test_pointing_at_any_dot_of_a_crowd_names_that_row(visit, touch):
    page, scores = visit("crowd", 700, has_touch=True), eigenlens.pca(CROWD).scores
    # The dots are a bitmap, so their places are worked out from the ticks of the axes.
    ticks = page.locator(".drawing text", has_text=re.compile(r"^\d(\.\d)?$"))
    zero, next_tick = (x + width / 2 for x, _, width, _ in ticks.evaluate_all(BOXES)[:2])
    unit = (next_tick - zero) / float(ticks.nth(1).text_content())
    level = page.locator(".drawing path[style*='#d4d4d4']").last.bounding_box()
    origin, tip = np.array([zero, level["y"] + level["height"] / 2]), page.get_by_role("tooltip")
    point = page.touchscreen.tap if touch else page.mouse.move
    gaps = np.sort(np.hypot(*(scores.to_numpy()[:, None] - scores.to_numpy()[:200]).T))[:, 1]
    # These rows are not among the thousand farthest, and have a pixel or two to themselves.
    near = scores[:200][(gaps > 0.07) & (np.hypot(*scores[:200].T.to_numpy()) < 2)]
    assert len(near) >= 3
    for label, place in near[:3].iterrows():
        point(*(origin + place.to_numpy() * [1, -1] * unit).tolist())
        assert tip.inner_text() == label
    point(2, 2)
    assert tip.is_hidden()


def test_a_lesson_leaves_a_notebooks_styles_alone(visit):
    page = visit("notebook")
    sizes = page.eval_on_selector_all("h1", "all => all.map(each => getComputedStyle(each).fontSize)")
    assert sizes[0] == "32px" != sizes[1]
    assert page.locator("math").count() > 20
