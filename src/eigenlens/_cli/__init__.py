"""The ``eigenlens`` command: a thin shell over the library."""

import atexit
import gc
import sys


def main() -> None:
    # Most of a short run is importing. That makes many objects and no garbage, so collect less often,
    # and not at all on the way out.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        from eigenlens._cli.app import run

        sys.exit(run(None))
    except KeyboardInterrupt:  # while still importing
        sys.exit(130)
