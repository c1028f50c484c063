"""The ``eigenlens`` command: a thin shell over the library."""

import sys
from collections.abc import Sequence


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command and exit with its status."""
    try:
        from eigenlens._cli.app import run

        run(list(sys.argv[1:] if arguments is None else arguments))
    except KeyboardInterrupt:  # while still importing
        sys.exit(130)
