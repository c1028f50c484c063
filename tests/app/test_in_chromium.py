"""The app as a person uses it."""

import re
import threading

import numpy as np
import pytest

import eigenlens
from eigenlens._text import say, speaking
from eigenlens._text.progress import task
from eigenlens._views.app import study
from eigenlens._views.app.server import running

pytestmark = pytest.mark.slow
EXAMS = eigenlens.example("exams")


@pytest.fixture(scope="module")
def window(browser):
    """It holds that its tabs asked for nothing from elsewhere and raised nothing."""
    with browser.new_context(viewport={"width": 1024, "height": 700}) as context:
        trouble = []
        context.set_default_timeout(90_000)
        context.on("weberror", lambda error: trouble.append(error.error))
        context.on(
            "request",
            lambda sent: re.match("http://127.0.0.1:|data:|blob:", sent.url) or trouble.append(sent.url),
        )
        yield context
    assert trouble == []


@pytest.fixture
def visit(window):
    def open_tab(address):
        page = window.new_page()
        page.goto(address)
        return page

    yield open_tab
    for page in window.pages:
        page.close()


@pytest.fixture(scope="module")
def address():
    with speaking("en"), running() as address:
        yield address


def word(key, **values):
    return say(f"app.page.{key}", **values)


def drop(page, name, text):
    transfer = page.evaluate_handle(
        """([name, text]) => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([text], name));
            return transfer;
        }""",
        [name, text],
    )
    page.dispatch_event("body", "drop", {"dataTransfer": transfer})


def wait_for_command(page, command):
    whole = re.compile(f"^{re.escape('eigenlens analyze ' + command)}$")
    page.locator("body:not(.busy) #repeat code", has_text=whole).wait_for(state="attached")


def test_a_table_is_put_right_undone_and_kept_apart_from_another_tab(visit, address):
    page, other = visit(address), visit(address)
    odd = EXAMS.set_axis(["<b>bold</b>", "<img src=x>", "c", "d"], axis=1)
    drop(page, "marks.csv", odd.to_csv())
    page.get_by_label(word("role_of", name="c"), exact=True).focus()
    page.keyboard.press(word("columns_excluded")[0])
    wait_for_command(page, "marks.csv --exclude c -k auto")
    page.locator("th.unused select:focus").wait_for()
    assert page.locator("#grid thead b").all_inner_texts() == ["student", *odd]
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 1024

    other.evaluate(
        """(text) => {
            const clipboardData = new DataTransfer();
            clipboardData.setData("text/plain", text);
            dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
        }""",
        EXAMS.to_csv(sep="\t"),
    )
    wait_for_command(other, "pasted.tsv -k auto")

    drop(page, "empty.csv", "")
    page.locator("#alert", has_text="empty.csv").wait_for()
    page.locator("#find-rows").fill("student 1")
    page.get_by_label(word("set_rows", n=11)).select_option("excluded")
    page.locator("#taken", has_text=say("findings.taken.rows", n=19)).wait_for()
    page.locator("#language").click()
    with speaking("ja"):
        page.locator("#taken", has_text=say("findings.taken.rows", n=19)).wait_for()
    page.keyboard.press("Control+z")
    wait_for_command(page, "marks.csv --exclude c -k auto")
    other.reload()
    wait_for_command(other, "pasted.tsv -k auto")


def test_a_loading_opens_its_lesson_and_lassoed_rows_are_left_out(visit, address, undrawn):
    page = visit(address)
    page.locator("[data-example=exams]").click()
    page.locator("[data-next=findings]").click()
    loading = eigenlens.pca(EXAMS, 2).loadings.loc["数学", "PC2"]
    page.get_by_label(word("loading_of", name="数学", component="PC2", value="")).click()
    page.frame_locator("#popup iframe").get_by_text(f"{abs(loading):.4f}").first.wait_for(state="attached")
    page.keyboard.press("Escape")

    page.locator("#tab-explore").click()
    box = page.locator("#stage:not(.stale) #row-chart .nsewdrag").bounding_box()
    left, right = page.evaluate("document.querySelector('#row-chart > div').layout.xaxis.range")
    zero, top = box["x"] + box["width"] * -left / (right - left), box["y"] + 2
    far, bottom = box["x"] + box["width"] - 2, top + box["height"] - 4
    page.mouse.move(zero, top)
    page.mouse.down()
    for corner in (far, top), (far, bottom), (zero, bottom), (zero, top):
        page.mouse.move(*corner, steps=2)
    page.mouse.up()
    page.locator("#details .primary").click()
    rest = EXAMS[eigenlens.pca(EXAMS).scores["PC1"] < 0]
    values = np.linalg.eigvalsh(rest.cov())
    page.locator("#row-chart .xtitle", has_text=f"PC1 ({values[-1] / values.sum():.1%})").wait_for()
    assert page.locator("#row-chart .point").count() == len(rest)

    page.locator("#tab-take").click()
    with page.expect_download() as download:
        page.locator("[data-kind=scores]").click()
    assert len(download.value.path().read_text("utf-8-sig").splitlines()) == len(rest) + 1

    page.locator("#tab-findings").click()
    page.locator("select[data-key=n_components]").select_option(label="2")
    page.locator("select[data-key=rotate]").select_option(index=1)
    page.get_by_label(word("loading_of", name="数学", component="RC2", value="")).click()
    page.locator("#row-chart .xtitle", has_text="RC2").wait_for()
    assert page.locator("#details h2").inner_text() == "数学"


def test_a_slow_change_is_cancelled_or_superseded_and_a_stopped_server_is_told(visit, monkeypatch):
    run = study.run

    def endless_if_scaled(data, options):
        with task("counting") as advance:
            while options.scale is True and not threading.Event().wait(0.02):
                advance(1)
        return run(data, options)

    monkeypatch.setattr(study, "run", endless_if_scaled)
    with speaking("en"), running() as address:
        page = visit(address)
        page.locator("[data-example=exams]").click()
        scale = page.locator("select[data-key=scale]")
        scale.select_option(index=0)
        page.locator("#progress", has_text="counting").locator("#cancel").click()
        wait_for_command(page, "exams.csv -k auto")
        assert scale.evaluate("(menu) => menu.selectedIndex") == 1

        scale.select_option(index=0)
        page.locator("select[data-key=n_components]").select_option(label="3")
        scale.select_option(index=2)
        wait_for_command(page, "exams.csv --pareto -k 3")
    page.locator(".stopped #alert .message").wait_for()
