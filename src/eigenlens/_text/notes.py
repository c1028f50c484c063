"""What an analysis decided or noticed."""

from dataclasses import dataclass
from typing import Literal

from eigenlens._text.remedies import Remedy


@dataclass(frozen=True)
class Note:
    """One decision or observation.

    ``code`` is stable and meant for programs; ``message`` is for people and follows their language.
    ``subjects`` are the column names, row labels or components concerned. ``remedies`` are the changes to
    the options that the message speaks of.
    """

    code: str
    level: Literal["info", "warning"]
    message: str
    subjects: tuple[str, ...] = ()
    remedies: tuple[Remedy, ...] = ()
