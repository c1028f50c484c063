"""The folders of the readers import in one direction."""

import re
from pathlib import Path

from eigenlens import _read

FOLDERS = ["text", "layout", "formats", "containers", "reshaping"]


def test_no_folder_imports_a_later_one():
    backwards = [
        (path.name, later)
        for k, folder in enumerate(FOLDERS)
        for path in Path(_read.__file__).with_name(folder).rglob("*.py")
        for later in re.findall(r"from eigenlens\._read\.(\w+)", path.read_text("utf-8"))
        if later in FOLDERS[k + 1 :]
    ]
    assert not backwards
