"""The ``eigenlens`` command: a thin shell over the library."""

import atexit
import gc
import sys


def main() -> None:
    # Searching the imported libraries for garbage, as they load and on the way out, slows a short run.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    try:
        from eigenlens._cli.app import run

        sys.exit(run(sys.argv[1:]))
    except KeyboardInterrupt:  # while still importing
        sys.exit(130)
