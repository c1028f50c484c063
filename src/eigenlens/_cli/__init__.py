"""The ``eigenlens`` command: a thin shell over the library."""

import atexit
import gc
import sys


def main() -> None:
    # Searching the imported libraries for garbage on the way out would be a large part of a short run.
    atexit.register(gc.freeze)
    try:
        from eigenlens._cli.app import run

        sys.exit(run(None))
    except KeyboardInterrupt:  # while still importing
        sys.exit(130)
