"""How long the app takes to show a dropped file, and then each change: ``python app.py [ROWS COLUMNS]``.

The times are taken in Chromium, from the event until the panel in sight has been painted with the answer.
The aims are 3 s for the first view and 0.5 s for a change, on 3,000 × 30.
"""

import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from playwright.sync_api import sync_playwright

REPEATS = 5
# Acts on an element, and waits for the watched one to be drawn anew.
TIMED = """([target, index, watched]) => new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error(`${watched} was not drawn anew`)), 120000);
    let start;
    addEventListener("change", () => { start = performance.now(); }, { capture: true, once: true });
    const observer = new MutationObserver(() => {
        if (start === undefined) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve((performance.now() - start) / 1000)));
    });
    observer.observe(document.querySelector(watched), { childList: true });
    if (!target) return;
    const menu = document.querySelector(target);
    menu.selectedIndex = index;
    menu.dispatchEvent(new Event("change", { bubbles: true }));
})"""
# By name: the panel, the menu, the two entries to go back and forth between, and what is drawn anew.
CHANGES = {
    "a column's role": ("table", "[data-key=role-columns-2]", (3, 0), "#grid-window"),
    "a row's role": ("table", "[data-key=role-rows-2]", (2, 0), "#grid-window"),
    "standardising, in the findings": ("findings", "[data-key=scale]", (0, 1), "#topics"),
    "rotation, in the findings": ("findings", "[data-key=rotate]", (1, 0), "#topics"),
    "clusters, in the findings": ("findings", "[data-key=clusters]", (3, 0), "#topics"),
    "standardising, in the explorer": ("explore", "[data-key=scale]", (0, 1), "#variable-key"),
}


def write_table(path, n, p):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(n, 4)) @ rng.normal(size=(4, p)) + rng.normal(size=(n, p))
    columns = {f"v{k}": values for k, values in enumerate(x.round(4).T)}
    pl.DataFrame({"sample": [f"s{i}" for i in range(n)]} | columns).write_csv(path)


def measure(page, path):
    page.wait_for_timeout(3000)  # about as long as it takes to find a file
    page.evaluate(f"() => {{ window.firstView = ({TIMED})([null, 0, '#grid-window']); }}")
    page.set_input_files("#data-file", path)
    print(f"{'first view':32}{page.evaluate('window.firstView'):6.2f} s")
    page.wait_for_selector("body:not(.busy)")
    for name, (panel, menu, entries, watched) in CHANGES.items():
        page.click(f"#tab-{panel}")
        page.wait_for_selector("#stage:not(.stale)" if panel == "explore" else "body")
        times = []
        for index in entries * REPEATS:
            page.wait_for_timeout(1000)
            times.append(page.evaluate(TIMED, [menu, index, watched]))
        print(f"{name:32}{statistics.median(times):6.2f} s (the slowest of {len(times)}: {max(times):.2f} s)")


def main(n=3000, p=30):
    command = [sys.executable, "-m", "eigenlens", "open", "--no-browser", "--lang", "en"]
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        write_table(path := Path(folder, "table.csv"), n, p)
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(300_000)
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as app:
            try:
                page.goto(app.stdout.readline().strip())
                measure(page, path)
            finally:
                app.terminate()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
