"""The first view in Firefox. Playwright cannot drive Debian's build, so the page reports on itself."""

import json
import queue
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import pytest

import eigenlens

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
# The page's policy forbids requests, but not going to another address.
REPORTER = """<script>
const report = (found) => { location.href = `/report/${encodeURIComponent(JSON.stringify(found))}`; };
addEventListener("error", ({ message }) => report({ error: message }));
const timer = setInterval(() => {
    if (document.getElementById("search")?.disabled !== false) return;
    clearInterval(timer);
    const all = (selector) => [...document.querySelectorAll(selector)];
    report({
        dots: all("#row-chart .point").filter((dot) => dot.getBoundingClientRect().width > 0).length,
        names: all("#variable-chart .annotation-text").map((name) => name.textContent).sort(),
    });
}, 200);
</script></head>"""


@pytest.mark.slow
@pytest.mark.skipif(FIREFOX is None, reason="Firefox is not on the PATH")
def test_the_first_view_draws_every_row_and_names_every_variable(tmp_path):
    exams, reports = eigenlens.example("exams"), queue.Queue()
    eigenlens.explore(eigenlens.pca(exams)).save(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text("utf-8").replace("</head>", REPORTER, 1).encode()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            if self.path.startswith("/report/"):
                reports.put(json.loads(unquote(self.path.removeprefix("/report/"))))
            elif self.path == "/":
                self.wfile.write(page)

    (profile := tmp_path / "profile").mkdir()
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        # With this test's server as its proxy, Firefox's own start-up requests go nowhere else.
        proxy = {"type": 1, "http": "127.0.0.1", "ssl": "127.0.0.1"} | dict.fromkeys(("http_port", "ssl_port"), server.server_port)
        (profile / "user.js").write_text("".join(f'user_pref("network.proxy.{name}", {json.dumps(value)});\n' for name, value in proxy.items()))
        command = [FIREFOX, "--headless", "--no-remote", "--profile", profile, f"http://127.0.0.1:{server.server_port}/"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as firefox:
            try:
                assert reports.get(timeout=180) == {"dots": len(exams), "names": sorted(exams.columns)}
            finally:
                firefox.terminate()
                server.shutdown()
