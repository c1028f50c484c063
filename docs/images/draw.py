"""Remake the pictures in this folder: python docs/images/draw.py. The explorer's need Chromium."""

import shutil
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from playwright.sync_api import sync_playwright

import eigenlens
from eigenlens import plot
from eigenlens.plot._curves import curves

JAPANESE = {
    "bill_length_mm": "くちばしの長さ",
    "bill_depth_mm": "くちばしの高さ",
    "flipper_length_mm": "翼の長さ",
    "body_mass_g": "体重",
    "species": "種",
    "Adelie": "アデリー",
    "Chinstrap": "ヒゲ",
    "Gentoo": "ジェンツー",
}
ENGLISH = {
    "bill_length_mm": "Bill length",
    "bill_depth_mm": "Bill depth",
    "flipper_length_mm": "Flipper length",
    "body_mass_g": "Body mass",
    "species": "Species",
}


def main(folder: Path) -> None:
    penguins = eigenlens.example("penguins")[list(ENGLISH)].dropna()
    for lang, names in ("en", ENGLISH), ("ja", JAPANESE):
        result = eigenlens.pca(penguins.replace(names).rename(columns=names), scale=True)
        biplot = plot.biplot(result, color=names["species"], lang=lang).figure
        for name, figure in ("biplot", biplot), ("spaces", plot.spaces(result, lang=lang)):
            path = folder / f"{name}-{lang}.png"
            figure.savefig(path, dpi=150)
            shrink(path)
        explorer = eigenlens.explore(result, color=names["species"], lang=lang)
        photograph(explorer, names.get("Gentoo", "Gentoo"), folder / f"explorer-{lang}.png")
    draw_curves(folder / "curves.png")


def draw_curves(path: Path) -> None:
    """Simulated spectra before and after their preparation."""
    rng, wavelengths = np.random.default_rng(0), np.arange(1100, 1700, 4)
    bands = np.exp(-(((wavelengths - np.array([[1210], [1450], [1580]])) / [[35], [55], [40]]) ** 2))
    spectra = rng.normal([0.5, 1, 0.4], 0.05, (30, 3)) @ bands
    spectra = spectra * rng.normal(1, 0.15, (30, 1)) + rng.normal(0.4, 0.12, (30, 1))  # scatter and baseline
    table = pd.DataFrame(spectra, columns=[f"{length} nm" for length in wavelengths])
    curves(eigenlens.pca(table, 2, prepare=["snv"]), lang="en").savefig(path, dpi=150)
    shrink(path)


def photograph(explorer, group: str, path: Path) -> None:
    """The explorer with one group of rows selected."""
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        explorer.save(Path(scratch, "page.html"))
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 800}, device_scale_factor=1.5)
        page.goto(Path(scratch, "page.html").as_uri())
        page.get_by_role("button", name=group).click()
        page.wait_for_selector("#variable-key .ramp")
        page.mouse.move(0, 0)
        page.screenshot(path=path, full_page=True)
    shrink(path, Image.Quantize.FASTOCTREE)  # the other method tints the background


def shrink(path: Path, method: Image.Quantize = Image.Quantize.MAXCOVERAGE) -> None:
    """A palette makes the file a third of the size."""
    Image.open(path).convert("RGB").quantize(256, method).save(path, optimize=True)


if __name__ == "__main__":
    main(Path(__file__).parent)
