import html
import re

import pandas as pd
import pytest

import eigenlens
from eigenlens.plot import _rendering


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
