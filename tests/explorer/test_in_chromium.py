"""The page as a reader uses it."""

import csv
import io
import shlex
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from command_line import as_json
from PIL import Image

import eigenlens
from eigenlens._text import say, speaking

pytestmark = pytest.mark.slow

ODD_LABELS = ["=1+1", "a, b", "a", "b", "it's $HOME!", "-x", '<img src="x">', "東京　都", "tab\there", "*"]
ODD_NAMES = ["<b>one</b>", "</script><!--", "@two", "&lt;"]
A4_TEXT_WIDTH = round((210 - 2 * 12) / 25.4 * 96)
WITHOUT_WEBGL = """
    const context = HTMLCanvasElement.prototype.getContext;
    HTMLCanvasElement.prototype.getContext = function (kind, ...options) {
        return kind.includes("webgl") ? null : context.call(this, kind, ...options);
    };"""


@pytest.fixture(scope="module")
def desktop(browser):
    permissions = ["clipboard-read", "clipboard-write"]
    with browser.new_context(
        viewport={"width": 1280, "height": 800}, offline=True, permissions=permissions
    ) as context:
        yield context


@pytest.fixture
def visit(desktop, tmp_path):
    """Opens a page with no network, and holds that it asked for nothing and raised nothing."""
    trouble, opened = [], []

    def open_page(explorer, context=desktop, script=""):
        explorer.save(tmp_path / "page.html")
        address = (tmp_path / "page.html").as_uri()
        opened.append(page := context.new_page())
        page.set_default_timeout(90_000)
        page.on(
            "request",
            lambda sent: sent.url.startswith(("data:", "blob:", address)) or trouble.append(sent.url),
        )
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
        page.add_init_script(script)
        page.goto(address)
        page.wait_for_selector("#search:enabled")
        return page

    yield open_page
    for page in opened:
        page.close()
    assert trouble == []


def word(key, **values):
    return say(f"explorer.page.{key}", **values)


def button(page, key, **values):
    return page.locator("button", has_text=word(key, **values))


def details(page, title):
    """The table lines of the details, by their first cell, once the panel has this title."""
    page.locator("#details h2").get_by_text(title, exact=True).wait_for()
    lines = [line.split("\t") for line in page.locator("#details tbody tr").all_inner_texts()]
    return {
        name.strip(): [float(cell.replace("−", "-")) for cell in cells if cell.strip()]
        for name, *cells in lines
    }


def find(page, name):
    page.get_by_role("searchbox").fill(name)
    page.keyboard.press("Enter")


def place(page, x, y):
    """Where plotly.js draws these scores, in the window."""
    return page.evaluate(
        """([x, y]) => {
            const plot = document.querySelector("#row-chart > div");
            const box = plot.querySelector(".nsewdrag").getBoundingClientRect();
            const [[left, right], [bottom, top]] = [plot.layout.xaxis.range, plot.layout.yaxis.range];
            const [across, down] = [(x - left) / (right - left), (top - y) / (top - bottom)];
            return [box.x + box.width * across, box.y + box.height * down];
        }""",
        [x, y],
    )


def lasso(page, left, right, reach):
    """Around the scores from ``left`` to ``right``, up to ``reach`` above and below the first axis."""
    corners = [
        place(page, x, y * reach) for x, y in [(left, -1), (right, -1), (right, 1), (left, 1), (left, -1)]
    ]
    page.mouse.move(*corners[0])
    page.mouse.down()
    for corner in corners[1:]:
        page.mouse.move(*corner)
    page.mouse.up()


def saved(page, key, **values):
    with page.expect_download() as download:
        button(page, key, **values).click()
    return download.value.path().read_bytes()


def test_rows_and_variables_are_linked(visit):
    exams = eigenlens.example("exams")
    result = eigenlens.pca(exams, 2, scale=True, supplementary_rows="Student 15")
    page, scores = visit(eigenlens.explore(result)), result.scores
    (left, bottom), (right, top) = place(page, 0, 0), place(page, 1, 1)
    assert right - left == pytest.approx(bottom - top, rel=0.01)

    best = scores["PC1"].idxmax()
    page.mouse.click(*place(page, *scores.loc[best]))
    fitted = exams.drop(index="Student 15")
    shown, standardised = details(page, best), (exams - fitted.mean()) / fitted.std()
    assert shown["PC1"] == pytest.approx([scores.loc[best, "PC1"]], abs=1e-3)
    for name in exams:
        expected = [exams.loc[best, name], fitted[name].mean(), standardised.loc[best, name]]
        assert shown[name] == pytest.approx(expected, abs=0.051)

    lasso(page, 0, scores["PC1"].max() + 0.2, 2.6)
    inside = (scores["PC1"] > 0) & (scores["PC2"].abs() < 2.6)
    shown = details(page, word("selected", n=inside.sum()))
    assert [shown[name][2] for name in exams] == pytest.approx(
        standardised[inside].mean().tolist(), abs=0.0051
    )

    subject = exams.columns[1]
    find(page, subject.upper())
    details(page, subject)
    assert page.locator("#row-key b").inner_text() == subject
    assert f"r = {fitted[subject].corr(scores['PC1']):.2f}" in page.locator(".cloud").text_content()

    page.locator("#scree [data-key=PC3]").click()
    page.locator("#row-chart .ytitle", has_text="PC3").wait_for()
    picture = np.asarray(Image.open(io.BytesIO(saved(page, "picture"))).convert("RGB"), int)
    key = picture[2 * round(page.locator("#row-chart").bounding_box()["height"]) :, : picture.shape[1] // 2]
    assert picture.shape[1] > 1500
    assert picture[: -len(key)].std() > 5
    assert (abs(key - [0x44, 0x01, 0x54]).max(axis=2) < 12).any()  # the low end of the colour scale

    # On paper the charts and the open details are whole.
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    page.set_viewport_size({"width": A4_TEXT_WIDTH, "height": 300})
    cut = """[...document.querySelectorAll(".card, .chart")].filter((box) =>
        box.scrollWidth > box.clientWidth || box.scrollHeight > box.clientHeight).length"""
    assert page.evaluate(cut) == 0


def test_odd_names_stay_text_in_the_page_the_csv_and_the_shell(visit, tmp_path):
    labels = [*ODD_LABELS, *(f"r{i}" for i in range(7)), "*"]
    table = pd.DataFrame(
        np.random.default_rng(1).normal(size=(18, 4)), pd.Index(labels, name="who"), ODD_NAMES
    )
    table["kind"] = ["<i>odd</i>"] * 10 + ["plain"] * 8
    table.loc[["a", "b"], "kind"] = "plain"
    table.to_csv(tmp_path / "odd.csv")
    result = eigenlens.pca(tmp_path / "odd.csv", 2, labels="who", exclude_rows="r0")
    page = visit(eigenlens.explore(result, color="kind"))
    assert set(page.locator("#variable-chart .annotation-text").all_text_contents()) == set(ODD_NAMES)
    page.mouse.move(*place(page, *result.scores.loc['<img src="x">']))
    assert page.get_by_role("tooltip").inner_text().splitlines()[0] == '<img src="x">'
    assert page.locator("img, i").count() == 0

    page.locator(".group", has_text="<i>odd</i>").click()
    details(page, word("selected", n=8))
    header, *lines = csv.reader(io.StringIO(saved(page, "download").decode("utf-8-sig")))
    assert header[:6] == ["who", "kind", *ODD_NAMES[:2], "'@two", "&lt;"]
    assert [line[0] for line in lines] == ["'=1+1", "a, b", "it's $HOME!", "'-x", *ODD_LABELS[6:]]
    assert [float(cell) for cell in lines[0][2:6]] == table.iloc[0, :4].tolist()

    # Two rows are labelled *, and only one of them is selected.
    button(page, "copy_option").click()
    button(page, "copied").wait_for()
    pasted = page.evaluate("navigator.clipboard.readText()")
    arguments = subprocess.check_output(["bash", "-c", f"printf '%s\\0' {pasted}"]).decode().split("\0")[:-1]
    refit = as_json(tmp_path / "odd.csv", "--labels", "who", *arguments)
    rest = table[table["kind"] == "plain"].drop(index="r0", columns="kind")
    assert refit["eigenvalues"] == pytest.approx(
        np.linalg.eigvalsh(rest.cov())[::-1][: len(refit["eigenvalues"])]
    )


@pytest.fixture
def phone(browser):
    window = {"width": 360, "height": 800}
    with speaking("ja"), browser.new_context(viewport=window, has_touch=True, offline=True) as context:
        yield context


def test_a_finger_and_a_keyboard_are_enough_on_a_phone(phone, visit):
    rotation = eigenlens.rotate(eigenlens.pca(eigenlens.example("exams"), 3, scale=True))
    page, scores = visit(eigenlens.explore(rotation), phone), rotation.scores.iloc[:, :2]
    assert page.get_by_text(word("try_finger")).is_visible()
    lines = "(names) => names.map((name) => name.getClientRects().length)"
    assert set(page.locator("#taken .unbroken").evaluate_all(lines)) == {1}
    lowest = scores["RC1"].idxmin()
    page.touchscreen.tap(*place(page, *scores.loc[lowest]))
    assert details(page, lowest)["RC1"] == pytest.approx([scores["RC1"].min()], abs=1e-3)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

    page.locator("#row-chart").press("ArrowRight")
    page.locator("#details h2").get_by_text(lowest, exact=True).wait_for(state="detached")
    neighbour = page.inner_text("#details h2")
    assert scores.loc[neighbour, "RC1"] > scores.loc[lowest, "RC1"]
    page.keyboard.press("Space")
    page.keyboard.press("Escape")
    details(page, word("selected", n=1))
    assert page.locator("#details .names").inner_text() == neighbour
    page.get_by_role("searchbox").press("Escape")
    page.locator("#row-chart").press("Escape")
    page.locator("#details").wait_for(state="hidden")
    page.locator("#undo-selection").click()
    details(page, word("selected", n=1))
    page.locator("#details .close").click()

    # In 3-D the axes have one scale, a finger turns both charts, and a tap opens a row.
    button(page, "three_d").click()
    page.locator("#row-chart #scene canvas").first.wait_for()
    scene = page.evaluate("document.querySelector('#row-chart > div').layout.scene")
    units = [np.ptp(scene[f"{axis}axis"]["range"]) / scene["aspectratio"][axis] for axis in "xyz"]
    assert units == pytest.approx([units[0]] * 3)
    eyes = "[...document.querySelectorAll('.chart > div')].map((plot) => plot.layout.scene.camera.eye)"
    before, box = page.evaluate(eyes), page.locator("#row-chart").bounding_box()
    touch = page.context.new_cdp_session(page)
    for kind, across in ("touchStart", [30]), ("touchMove", [90]), ("touchEnd", []):
        points = [{"x": box["x"] + x, "y": box["y"] + 30} for x in across]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    page.wait_for_function(f"() => {eyes}[0].x !== {before[0]['x']}")
    rows, variables = page.evaluate(eyes)
    assert rows == variables

    # plotly.js places the names by its own projection, so they show whether the page's agrees with it.
    page.wait_for_timeout(500)
    names = page.locator("#row-chart .annotation-text")
    boxes = [name.bounding_box() for name in names.all()]
    corners = np.array([[b["x"], b["y"], b["x"] + b["width"], b["y"] + b["height"]] for b in boxes])
    overlaps = (corners[:, None, :2] + 2 < corners[:, 2:]) & (corners[:, :2] + 2 < corners[:, None, 2:])
    assert overlaps.all(axis=2).sum() == len(boxes) > 5
    page.touchscreen.tap(*corners[0].reshape(2, 2).mean(axis=0))
    details(page, names.first.text_content())


def test_many_rows_need_no_webgl_a_long_list_travels_in_a_file_and_gaps_stay_gaps(
    visit, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    table = pd.DataFrame(np.random.default_rng(2).normal(size=(2200, 3)), columns=list("abc"))
    table = table.rename("row {}".format).rename_axis("who").assign(kind=["usual"] * 2197 + ["odd"] * 3)
    table.loc["row 2199", "b"] = np.nan
    table.to_csv("t.csv")
    result = eigenlens.pca("t.csv", 1, missing="impute", exclude_rows=table.index[:600])
    page = visit(eigenlens.explore(result, color="kind"), script=WITHOUT_WEBGL)
    assert page.locator("#row-chart .scatterlayer .point").count() == 1600
    assert button(page, "three_d").count() == 0
    find(page, "row 69")
    assert page.locator("#matches [role=alert]").inner_text() == say("explorer.absent_from_fit", n=600)
    assert page.locator("#details").is_hidden()

    page.locator(".group", has_text="odd").click()
    details(page, word("selected", n=3))
    rows = pd.read_csv(io.BytesIO(saved(page, "download")), index_col="who")
    pd.testing.assert_frame_equal(rows[list("abc")], table.iloc[2197:, :3])
    (tmp_path / "rows-to-exclude.txt").write_bytes(saved(page, "save_list", file="rows-to-exclude.txt"))
    option, argument = page.locator(".copyable code").all_inner_texts()
    expected = np.linalg.eigvalsh(table.iloc[600:2197, :3].cov())[::-1]
    assert as_json("t.csv", *shlex.split(option))["eigenvalues"] == pytest.approx(expected)
    labels = eval(
        f"dict({argument})", {"open": lambda name, encoding: io.StringIO(Path(name).read_text(encoding))}
    )["exclude_rows"]
    assert labels == [*table.index[:600], *table.index[2197:]]


def test_one_long_unlabelled_column_is_searched_lassoed_and_follows_the_window(visit, tmp_path):
    """So many dots are drawn by WebGL."""
    values = np.tile([-2.5, -1, 1, 2.5], 400)
    pd.DataFrame({"depth": values}).to_csv(tmp_path / "t.csv", index=False)
    page = visit(eigenlens.explore(eigenlens.pca(tmp_path / "t.csv", exclude_rows=[3])))
    page.locator("[data-key=zoom]").click()
    page.locator("#color").select_option(label="depth")
    find(page, "12")
    assert details(page, say("findings.line", row=12, line=14))["depth"][0] == values[12]
    page.locator("[data-key=lasso]").click()
    page.locator("[data-key=lasso][aria-pressed=true]").wait_for()
    lasso(page, 0, 2, 1)
    assert details(page, word("selected", n=400))["depth"][0] == 1
    page.set_viewport_size({"width": 1280, "height": 600})
    page.wait_for_function(
        "() => [...document.querySelectorAll('.chart')].every((c) => c.firstChild.layout.height === 350)"
    )
