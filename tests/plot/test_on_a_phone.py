"""The lettering of a page's figures in Chromium, on a phone and on paper."""

import numpy as np
import pandas as pd
import pytest

from eigenlens import pca, write_report

pytestmark = pytest.mark.slow

MEASURES = """drawings => drawings.map(drawing => {
    const svg = drawing.querySelector("svg"), frame = svg.getBoundingClientRect();
    const texts = [...svg.querySelectorAll("text")], boxes = texts.map(text => text.getBoundingClientRect());
    return {
        name: drawing.ariaLabel,
        pixels: Math.min(...texts.map(text => text.getAttribute("font-size"))) * svg.getScreenCTM().a,
        scrolls: drawing.scrollWidth > drawing.clientWidth + 1,
        overhang: Math.max(...boxes.flatMap(box => [frame.left - box.left, box.right - frame.right])),
        right: frame.right,
    };
})"""
A4 = round((210 - 2 * 18) / 25.4 * 96)


def spectra_in_time(rng):
    """They get the four long charts."""
    wavelengths = np.arange(1100, 1300, 5)
    bands = np.exp(-(((wavelengths - np.array([[1150], [1230]])) / 40) ** 2))
    table = 1000 * rng.normal(1, 0.2, (40, 2)) @ bands + rng.normal(size=(40, 40))
    return pca(pd.DataFrame(table, pd.date_range("2031-01-01", periods=40), wavelengths), 2), {}


def six_components(rng):
    table = pd.DataFrame(rng.normal(size=(70, 8))).add_prefix("a rather long name, number ")
    return pca(table, 6, scale=True), {"color": rng.normal(size=70) * 1000, "lang": "ja"}


@pytest.mark.parametrize(("table", "scrolling"), [(spectra_in_time, 0), (six_components, 1)])
def test_no_lettering_is_under_ten_pixels_or_cut_off(browser, tmp_path, table, scrolling):
    result, options = table(np.random.default_rng(0))
    write_report(result, tmp_path / "report.html", **options)
    page = browser.new_page(viewport={"width": 360, "height": 800})
    page.goto((tmp_path / "report.html").as_uri())
    on_a_phone = pd.DataFrame(page.eval_on_selector_all(".drawing", MEASURES))
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.set_viewport_size({"width": A4, "height": 800})
    page.emulate_media(media="print")
    on_paper = pd.DataFrame(page.eval_on_selector_all(".drawing", MEASURES))
    page.close()
    assert len(on_a_phone) >= 12
    assert on_a_phone["pixels"].min() > 9.99
    assert on_a_phone["scrolls"].sum() == scrolling, on_a_phone
    assert max(on_a_phone["overhang"].max(), on_paper["overhang"].max()) < 1
    assert (on_paper["right"].max() <= A4, on_paper["scrolls"].any()) == (True, False)
