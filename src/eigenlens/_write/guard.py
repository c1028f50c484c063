"""The one check of an output's path: it suits the format, it can be written, and it harms no input."""

import mimetypes
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from eigenlens._read.paths import identity, real_path
from eigenlens._text import say
from eigenlens._text.errors import InputError

TABLE = (".csv", ".xlsx", ".parquet", ".npy")
WORKBOOK = (".xlsx",)
MODEL = (".json",)
PAGE = (".html", ".htm")
# Formats of data and models that Python's table of media types does not know.
_OTHER_FORMATS = frozenset(
    """.arrow .bz2 .ckpt .db .dill .docx .dta .feather .gguf .gz .h5ad .hdf .hdf5 .ipynb .joblib .keras .mat
    .md .mlmodel .mtx .npy .npz .ods .onnx .parquet .pb .pickle .pkl .pmml .pptx .pq .pt .pth .rda .rdata
    .rds .safetensors .sav .skops .sqlite .tflite .toml .xlsb .xlsm .xlsx .xz .yaml .yml
    .zarr .zst""".split()  # noqa: SIM905
)


def checked_output(
    path: object, suffixes: Sequence[str], inputs: Iterable[str], *, any_name: bool = False
) -> str:
    """``path`` as text, if a file of one of these suffixes may be written there.

    ``inputs`` are the files and folders that were read. ``any_name`` also allows a suffix that no other
    format has, or none.
    """
    if not isinstance(path, str | os.PathLike):
        raise InputError(say("write.not_a_path", kind=type(path).__name__))
    shown, target = os.fspath(path), real_path(path)
    refuse_harm(shown, inputs)
    suffix = Path(shown).suffix.lower()
    if suffixes and suffix not in suffixes and (not any_name or _is_a_format(suffix)):
        raise InputError(say("write.bad_suffix", path=shown, suffixes=list(suffixes)))
    # Path's own methods raise on a name that is too long.
    if os.path.isdir(target):  # noqa: PTH112
        raise InputError(say("common.not_a_file", path=shown))
    if not os.path.isdir(target.parent):  # noqa: PTH112
        raise InputError(say("write.no_folder", path=shown, folder=os.fspath(Path(shown).parent)))
    return shown


def refuse_harm(path: str, inputs: Iterable[str]) -> None:
    """Refuse a path that is an input under any name, or that lies in a folder that was read as a table."""
    target = real_path(path)
    own, above = identity(target), {identity(folder) for folder in target.parents}
    for read in inputs:
        if own == identity(read):
            raise InputError(say("write.is_input", path=path, input=read))
        if read != "-" and os.path.isdir(folder := real_path(read)):  # noqa: PTH112
            # A part may be a link to a file elsewhere.
            is_part = os.path.lexists(target) and own in map(identity, folder.rglob("*"))
            if is_part or identity(folder) in above:
                raise InputError(say("write.in_input_folder", path=path, input=read))


def _is_a_format(suffix: str) -> bool:
    media_type = mimetypes.MimeTypes().types_map[True].get(suffix, "text/plain")
    return suffix in _OTHER_FORMATS or media_type != "text/plain"
