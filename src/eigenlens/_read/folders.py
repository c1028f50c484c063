"""A folder of Parquet files, as Spark, Dask and pandas write one table."""

import os
import re
from pathlib import Path
from urllib.parse import unquote

from eigenlens._read.paths import expanded
from eigenlens._text import say
from eigenlens._text.errors import InputError

_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


def is_folder(path: object) -> bool:
    return isinstance(path, str | os.PathLike) and path not in ("", "-") and os.path.isdir(expanded(path))  # noqa: PTH112


def parquet_parts(path: str | os.PathLike[str]) -> list[tuple[Path, dict[str, str | None]]]:
    """Each file, part 2 before part 10, with the keys and values of the ``key=value`` folders above it."""
    root, shown = expanded(path), os.fspath(path)
    if (
        (root / "_delta_log").is_dir()
        or (root / ".hoodie").is_dir()
        or any(root.glob("metadata/*.metadata.json"))
    ):
        raise InputError(say("files.versioned_folder", folder=shown))

    def refuse(error: OSError) -> None:
        raise InputError(say("common.cannot_read", path=error.filename, reason=error.strerror))

    files = []
    for folder, folders, names in os.walk(root, onerror=refuse, followlinks=True):
        folders[:] = [name for name in folders if name[0] not in "._"]
        files += [Path(folder, name) for name in names if name[0] not in "._"]
    # Hive gives its files no suffix.
    parts = [file for file in files if file.suffix.lower() in (".parquet", ".parq", ".pq") or _is_hive(file)]
    if not parts:
        raise InputError(say("files.folder", file=shown))
    if tables := [file.name for file in files if file.suffix.lower() in (".csv", ".tsv", ".xlsx")]:
        raise InputError(say("files.mixed_folder", folder=shown, files=sorted(tables)))
    return [(part, _keys(part.relative_to(root))) for part in sorted(parts, key=_natural_order)]


def _is_hive(file: Path) -> bool:
    return bool(re.fullmatch(r"(?:part-)?\d+[\w-]*", file.name))


def _keys(relative: Path) -> dict[str, str | None]:
    pairs = (folder.split("=", 1) for folder in relative.parent.parts if "=" in folder)
    return {unquote(key): None if value == _NO_VALUE else unquote(value) for key, value in pairs}


def _natural_order(path: Path) -> list[str | int]:
    return [int(piece) if k % 2 else piece for k, piece in enumerate(re.split(r"([0-9]+)", path.as_posix()))]
