import html
import os
import re
import shutil

import pandas as pd
import pytest
from remedied import remedied  # noqa: F401 (it applies to every test)

import eigenlens
from eigenlens._read import input_file
from eigenlens._read.formats.delimited import sniffing, text_file
from eigenlens.plot import _rendering


@pytest.fixture(scope="module")
def browser():
    def unavailable(reason):
        if os.environ.get("EIGENLENS_REQUIRE_BROWSER") == "1":
            pytest.fail(f"{reason}, and EIGENLENS_REQUIRE_BROWSER=1")
        pytest.skip(f"the pages were not tested in a browser: {reason}")

    if not (chromium := shutil.which("chromium")):
        unavailable("chromium is not on the PATH")
    try:
        from playwright.sync_api import sync_playwright
    except ModuleNotFoundError:
        unavailable("playwright is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def small_blocks(monkeypatch):
    """Makes a file of a few kilobytes stream in many blocks, as a large one does."""
    monkeypatch.setattr(input_file, "SMALL", 1000)
    monkeypatch.setattr(sniffing, "SMALL", 2000)
    monkeypatch.setattr(text_file, "_BLOCK", 2801)
    monkeypatch.setattr(text_file, "_LAST_BLOCK", 400)


@pytest.fixture
def marks():
    rows = [[2, 2, 3, 1], [9, 8, 10, 9], [8, 3, 2, 7], [7, 1, 3, 8], [2, 9, 8, 2], [5, 4, 5, 5]]
    return pd.DataFrame(rows, list("ABCDEF"), ["国語", "数学", "理科", "社会"])


@pytest.fixture
def undrawn(monkeypatch):
    """Figures take most of a page's time, and the tests of its words do not look at them."""

    monkeypatch.setattr(_rendering, "to_svg", lambda *args, **options: '<svg viewBox="0 0 1 1"></svg>')


@pytest.fixture
def text_of():
    def read(path):
        page = re.sub(r"(?s)<(style|script|svg|nav)\b.*?</\1>", "", path.read_text("utf-8"))
        return html.unescape(re.sub(r"<[^>]*>", "", re.sub(r"</t[dh]>", " ", page)))

    return read


@pytest.fixture
def told(tmp_path, undrawn, text_of):
    """The words of a result's report."""

    def write(result, **options):
        eigenlens.write_report(result, tmp_path / "report.html", **options)
        return text_of(tmp_path / "report.html")

    return write
