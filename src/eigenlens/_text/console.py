"""Text for a console whose encoding may lack some characters."""

import codecs
import sys
import unicodedata

WIDEST_PROSE = 100
FALLBACK = "eigenlens.nearest"
_NEAREST = str.maketrans({"–": "-", "−": "-", "×": "x", "“": '"', "”": '"', "█": "#", "─": "-"})


def _nearest(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    plain = unicodedata.normalize("NFKC", error.object[error.start : error.end]).translate(_NEAREST)
    return plain.encode("ascii", "backslashreplace").decode(), error.end


codecs.register_error(FALLBACK, _nearest)


def as_shown(text: str) -> str:
    """``text`` as standard output will show it, so that its width can be measured."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return text.encode(encoding, FALLBACK).decode(encoding)
