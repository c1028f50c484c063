"""A folder of Parquet files, as Spark, Dask and pandas write one table."""

import os
import re
from pathlib import Path
from urllib.parse import unquote

from eigenlens._read.input_file import InputFile
from eigenlens._read.paths import expanded
from eigenlens._text import say
from eigenlens._text.errors import InputError

_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"
_PART_NAME = re.compile(r"(?i).*\.(?:parquet|parq|pq)|(?:part-)?\d+[\w-]*")  # Hive gives no suffix


def is_folder(path: object) -> bool:
    return isinstance(path, str | os.PathLike) and path not in ("", "-") and os.path.isdir(expanded(path))  # noqa: PTH112


def parquet_parts(path: str | os.PathLike[str]) -> list[tuple[Path, dict[str, str | None]]]:
    """Each file, part 2 before part 10, with the keys and values of the ``key=value`` folders above it."""
    root, shown = expanded(path), os.fspath(path)
    for above in (root.resolve(), *root.resolve().parents):
        _refuse_versioned(above, shown)

    def refuse(error: OSError) -> None:
        raise InputError(say("common.cannot_read", path=error.filename, reason=error.strerror))

    files = []
    for folder, folders, names in os.walk(root, onerror=refuse, followlinks=True):
        _refuse_versioned(Path(folder), shown)
        # Writers keep their own records under names like _temporary, but _site=a is a partition.
        folders[:] = [name for name in folders if name[0] != "." and (name[0] != "_" or "=" in name)]
        files += [Path(folder, name) for name in names if name[0] not in "._"]
    parts = [file for file in files if _is_part(file)]
    if not parts:
        raise InputError(say("files.folder", file=shown))
    if tables := [file.name for file in files if file.suffix.lower() in (".csv", ".tsv", ".xlsx")]:
        raise InputError(say("files.mixed_folder", folder=shown, files=sorted(tables)))
    return [(part, _keys(part.relative_to(root))) for part in sorted(parts, key=_natural_order)]


def _refuse_versioned(folder: Path, shown: str) -> None:
    """Such a table keeps its replaced files beside the current ones, and only its log tells them apart."""
    has_log = any(os.path.isdir(folder / name) for name in ("_delta_log", ".hoodie"))  # noqa: PTH112
    if has_log or any(folder.glob("metadata/*.metadata.json")):
        raise InputError(say("files.versioned_folder", folder=shown))


def _is_part(file: Path) -> bool:
    """By its name, so that a damaged part is refused and not skipped, or else by its first bytes."""
    if _PART_NAME.fullmatch(file.name):
        return True
    return file.is_file() and InputFile(file).start(4) == b"PAR1"


def _keys(relative: Path) -> dict[str, str | None]:
    pairs = (folder.split("=", 1) for folder in relative.parent.parts if "=" in folder)
    return {unquote(key): None if value == _NO_VALUE else unquote(value) for key, value in pairs}


def _natural_order(path: Path) -> list[str | int]:
    return [int(piece) if k % 2 else piece for k, piece in enumerate(re.split(r"([0-9]+)", path.as_posix()))]
