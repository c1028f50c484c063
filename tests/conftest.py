import os
import shutil

import pytest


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
