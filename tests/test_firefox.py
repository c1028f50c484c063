"""The pages in Firefox. Playwright cannot drive Debian's build, so each page reports on itself."""

import json
import os
import queue
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import pytest

import eigenlens

pytestmark = pytest.mark.slow

# A page's policy may forbid requests, but not going to another address. The answer leads to the next page.
REPORTER = """<script>
const report = (found) => { location.href = `/report/${encodeURIComponent(JSON.stringify(found))}`; };
const all = (selector) => [...document.querySelectorAll(selector)];
const box = (element) => element.getBoundingClientRect();
addEventListener("error", ({ message }) => report({ error: message }));
const timer = setInterval(() => {
    const found = document.readyState === "complete" && (() => { LOOK })();
    if (found) { clearInterval(timer); report(found); }
}, 200);
</script></head>"""
LOOKS = {
    "lesson": """
        const slider = document.querySelector("input");
        slider.value = 0;
        slider.dispatchEvent(new Event("input"));
        const stacked = ({ children: [above, below] }) => box(above).bottom <= box(below).top + 1;
        const lowered = ({ children: [base, index] }) => box(index).left >= box(base).right - 3
            && box(index).bottom > box(base).top + box(base).height / 2;
        const covered = (root) => box(root).width > box(root.firstElementChild).width + 3;
        return {
            fractions: all("mfrac").map(stacked),
            subscripts: all("msub").map(lowered),
            roots: all("msqrt").map(covered),
            cut: all(".equations .line").filter((line) => line.scrollWidth > line.clientWidth + 1).length,
            variance: Number(document.querySelector(".readout b").textContent),
            lettering: all(".drawing text").filter((text) => box(text).width).map((text) => text.textContent),
        };""",
    "explorer": """
        return document.getElementById("search")?.disabled === false && {
            dots: all("#row-chart .point").filter((dot) => box(dot).width > 0).length,
            names: all("#variable-chart .annotation-text").map((name) => name.textContent).sort(),
        };""",
}


@pytest.fixture(scope="module")
def exams():
    return eigenlens.example("exams")


@pytest.fixture(scope="module")
def seen(exams, tmp_path_factory):
    """What each page reported, from one start of Firefox."""
    if not (firefox := shutil.which("firefox-esr") or shutil.which("firefox")):
        if os.environ.get("EIGENLENS_REQUIRE_BROWSER") == "1":
            pytest.fail("Firefox is not on the PATH, and EIGENLENS_REQUIRE_BROWSER=1")
        pytest.skip("Firefox is not on the PATH")
    folder, result, reports = tmp_path_factory.mktemp("firefox"), eigenlens.pca(exams), queue.Queue()
    eigenlens.explain(result, variable=exams.columns[0], lang="en").save(folder / "lesson.html")
    eigenlens.explore(result).save(folder / "explorer.html")
    pages = [
        (folder / f"{name}.html").read_text("utf-8").replace("</head>", REPORTER.replace("LOOK", look), 1)
        for name, look in LOOKS.items()
    ]

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            if self.path.startswith("/report/"):
                reports.put(json.loads(unquote(self.path.removeprefix("/report/"))))
            if self.path.startswith(("/start", "/report/")) and pages:
                self.wfile.write(pages.pop(0).encode())

        def log_message(self, *_):
            """Quietly."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        # With this server as its proxy, Firefox's own requests at start-up go nowhere else.
        proxy = {"type": 1, "http": "127.0.0.1", "ssl": "127.0.0.1"}
        proxy |= dict.fromkeys(("http_port", "ssl_port"), server.server_port)
        (profile := folder / "profile").mkdir()
        settings = (
            f'user_pref("network.proxy.{name}", {json.dumps(value)});' for name, value in proxy.items()
        )
        (profile / "user.js").write_text("\n".join(settings))
        address = f"http://127.0.0.1:{server.server_port}/start"
        command = [firefox, "--headless", "--no-remote", "--profile", profile, address]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            try:
                return {name: reports.get(timeout=180) for name in LOOKS}
            finally:
                process.terminate()
                server.shutdown()


@pytest.mark.parametrize("part", ["fractions", "subscripts", "roots"])
def test_the_lessons_formulas_are_laid_out(seen, part):
    assert set(seen["lesson"][part]) == {True}
    assert seen["lesson"]["cut"] == 0


def test_the_lessons_axis_turns_and_its_figures_are_lettered(seen, exams):
    assert seen["lesson"]["variance"] == pytest.approx(exams.iloc[:, 0].var(), abs=1e-4)
    assert set(exams.columns) <= set(seen["lesson"]["lettering"])


def test_the_explorers_first_view_draws_every_row_and_names_every_variable(seen, exams):
    assert seen["explorer"] == {"dots": len(exams), "names": sorted(exams.columns)}
