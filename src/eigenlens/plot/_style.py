"""Colours, type and lettering. Each is set on the artist itself, so that no global setting is touched."""

import importlib.util
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any, Literal

import matplotlib as mpl
from matplotlib import font_manager
from matplotlib.colors import LinearSegmentedColormap

from eigenlens._text import printable
from eigenlens._text.numbers import brief
from eigenlens._text.wrapping import width_of

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"
INK, MUTED, GREY, FAINT = "#1A1A1A", "#555555", "#9A9A9A", "#D4D4D4"
PALETTE = (BLUE, ORANGE, GREEN, PURPLE, VERMILION, SKY, INK)
# Darker shades, for small letters on white.
DARK_BLUE, DARK_VERMILION, DARK_GREEN = "#00507D", "#A84300", "#006B4E"
SIGNED = LinearSegmentedColormap.from_list(
    "signed", ["#8F3A00", "#EE9A5C", "#FAFAFA", "#6DB1DA", DARK_BLUE], 255
)
MARKERS = "o^sDvPX"
_LINE_COLORS = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, INK, SKY)
_DASHES = ("-", (0, (5, 1.2)), (0, (5, 1.2, 1, 1.2)), (0, (1.2, 1)), "-", (0, (2.5, 2)))

LATIN_FONT = "DejaVu Sans"
LARGE, NORMAL, SMALL = 10.0, 9.0, 8.0
LETTER_WIDTH = 0.54
"""Of an average Latin letter, or half a Japanese one, as a share of the type size."""

MOST_VERTICES = 3000
"""Lines of more points are a bitmap within an SVG or a PDF."""

_LONGEST_NAME = 30
_RAISED = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")

medium: ContextVar[Literal["pyplot", "file", "page"]] = ContextVar("medium", default="pyplot")
"""What new figures are drawn for. Those for a file or a page are unknown to pyplot and need no backend."""


def font_families() -> list[str]:
    """Tried in order for each character. The user's own come last, for scripts that ours lack."""
    if medium.get() == "page":  # where the browser finds the fonts
        return [LATIN_FONT]
    return list(dict.fromkeys([LATIN_FONT, _japanese_font(), *mpl.rcParams["font.family"]]))


@cache
def _japanese_font() -> str:
    # The package is located and not imported, since importing it changes the global font.
    spec = importlib.util.find_spec("matplotlib_fontja")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("matplotlib_fontja")
    font_manager.fontManager.addfont(Path(spec.origin).with_name("fonts") / "ipaexg.ttf")
    return "IPAexGothic"


def legible(size: float) -> float:
    """A page may be read on a phone, so its figures have no small type."""
    return max(size, NORMAL) if medium.get() == "page" else size


def words(size: float = NORMAL, color: str = INK) -> dict[str, Any]:
    """Properties of text that is drawn as typed, ``$`` and all."""
    return {
        "fontfamily": font_families(),
        "fontsize": legible(size),
        "color": color,
        "parse_math": False,
        "usetex": False,
    }


def symbol(size: float = 12, color: str = INK) -> dict[str, Any]:
    """Properties of a letter of a formula, such as u₁. This is far quicker than ``formula``."""
    return words(size, color) | {"fontfamily": "DejaVu Serif", "fontstyle": "italic"}


def formula(size: float = 13, color: str = INK) -> dict[str, Any]:
    """Properties of ``$…$``, which must hold no name and no Japanese."""
    return {"math_fontfamily": "stix", "fontsize": size, "color": color, "parse_math": True, "usetex": False}


def short(name: object, limit: int = _LONGEST_NAME) -> str:
    """A name on one line. A long one loses its middle, as such names tend to differ at the end."""
    text = printable(" ".join(str(name).split()))
    if width_of(text) <= limit:
        return text
    head, tail = text[:limit], text[-limit:]
    while width_of(tail) > limit // 3:
        tail = tail[1:]
    while width_of(head + tail) >= limit:
        head = head[:-1]
    return f"{head}…{tail}"


def group_look(i: int) -> dict[str, Any]:
    """Of the i-th group of rows. Shapes tell them apart in grey print, and once the colours have run out."""
    return {"color": PALETTE[i % len(PALETTE)], "marker": MARKERS[(i + i // len(PALETTE)) % len(MARKERS)]}


def line_look(i: int, *, dotted: bool) -> dict[str, Any]:
    """Of the i-th line of a figure. Dashes and shapes tell the lines apart in grey print."""
    look = {
        "color": _LINE_COLORS[i % len(_LINE_COLORS)],
        "linewidth": 1.2,
        "linestyle": _DASHES[i % len(_DASHES)],
    }
    return look | ({"marker": MARKERS[i % len(MARKERS)], "markersize": 3.2} if dotted else {})


def rough(value: float) -> str:
    """Three significant digits, or all those before the point, written as in print: 0.0123, 6.43×10¹²."""
    return in_print(brief(value))


def in_print(number: str) -> str:
    digits, _, exponent = number.partition("e")
    return f"{digits}×10{raised(int(exponent))}" if exponent else digits


def lowered(*indices: int) -> str:
    return ("," if max(indices) > 9 else "").join(map(str, indices)).translate(_LOWERED)


def raised(exponent: int) -> str:
    return str(exponent).translate(_RAISED)
