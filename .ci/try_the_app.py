"""Start the installed app and fetch its page and a script: ``try_the_app.py EIGENLENS FILE``."""

import subprocess
import sys
import urllib.request

command, table = sys.argv[1:]
with subprocess.Popen([command, "open", table, "--no-browser"], stdout=subprocess.PIPE, text=True) as app:
    try:
        address = app.stdout.readline().strip()
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        for path, sign in ("", b"<html"), ("scripts/app/main.js", b"import"):
            with direct.open(address + path, timeout=60) as response:
                assert sign in response.read(), path
    finally:
        app.terminate()
