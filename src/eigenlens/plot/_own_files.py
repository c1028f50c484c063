"""Figures as SVG and PNG files that carry a mark, by which a later run can tell them from the user's."""

import io
import re
import zlib
from pathlib import Path

from matplotlib.figure import Figure

_DPI = 300
_CREATOR = "eigenlens"
_BLANK_SEAL = f"{_CREATOR} 00000000"
_SEAL = re.compile(rb"eigenlens [0-9a-f]{8}")


def encode(figure: Figure, kind: str) -> bytes:
    """``kind`` is ``"svg"`` or ``"png"``."""
    file = io.BytesIO()
    of_svg = {"Creator": _BLANK_SEAL, "Date": None, "Format": None, "Type": None}
    figure.savefig(file, format=kind, dpi=_DPI, metadata=of_svg if kind == "svg" else {"Software": _CREATOR})
    return _sealed(file.getvalue()) if kind == "svg" else file.getvalue()


def is_ours(path: Path) -> bool:
    """Whether ``encode`` made it. A figure that was edited since is the user's."""
    try:
        content = path.read_bytes() if path.is_file() else b""
    except OSError:
        return False
    if path.suffix == ".svg":
        return bool(_SEAL.search(content)) and _sealed(content) == content
    return f"tEXtSoftware\0{_CREATOR}".encode() in content[:200]


def _sealed(svg: bytes) -> bytes:
    """With its own checksum beside the creator's name, because editors of SVG keep that name."""
    checksum = zlib.crc32(_SEAL.sub(_BLANK_SEAL.encode(), svg, count=1))
    return _SEAL.sub(f"{_CREATOR} {checksum:08x}".encode(), svg, count=1)
