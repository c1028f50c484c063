"""Paths as people type them."""

import os
from pathlib import Path


def expanded(path: str | os.PathLike[str]) -> Path:
    """``path`` with a leading ``~`` as the home folder. ``Path.expanduser`` fails on ``~$book.xlsx``."""
    return Path(os.path.expanduser(path))  # noqa: PTH111
