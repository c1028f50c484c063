"""Columns that give the quality or status of a measurement, and measure nothing themselves."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from eigenlens._engine.matrices import Floats

_JAPANESE = r"品質情報|均質番号|現象なし情報|品質フラグ"
_SURE = r"(?:qc|qa|quality)[ _.-]?(?:flags?|code)|qc|qf|qartod"
_LIKELY = r"flags?|flg|フラグ"
_POSSIBLE = r"qa|quality|status|attributes|品質"
_WORD = rf"(?P<sure>{_SURE})|(?P<likely>{_LIKELY})|(?P<possible>{_POSSIBLE})"
_NUMBERED = r"(?:[_.]\d+)?"
_ALWAYS = re.compile(rf"(?:{_JAPANESE})\)?{_NUMBERED}$")
_AFTER = re.compile(rf"(?P<stem>.*?)(?:^|[ _.:(-]+|(?<=[^\x00-\x7f]))(?:{_WORD})\)?{_NUMBERED}")
_BEFORE = re.compile(rf"(?:{_WORD})[ _.:-]+(?P<stem>.+)")
_HINT = re.compile(r"q[cafu_]|fla?g|status|attrib|品質|均質|現象|フラグ")
_MOST_CODES = 10


def find_flags(
    names: Sequence[str], columns: Sequence[int], values_of: Callable[[int], Floats]
) -> tuple[int, ...]:
    """Which of these columns of numbers are flags.

    A name alone seldom decides: a wine has a quality, and a customer a churn_flag. What does is that the
    column accompanies a measurement, whose name it carries or which it follows.
    """
    if not _HINT.search("\n".join(names).lower()):
        return ()
    hinted = {k: _plain(names[k]) for k in columns if _HINT.search(names[k].lower())}
    flags = {k for k, name in hinted.items() if _ALWAYS.search(name)}
    parts = {k: _parts(name) for k, name in hinted.items() if k not in flags}
    candidates = {k: found for k, found in parts.items() if found}
    measured = set(columns).difference(flags, candidates)
    stems = {stem for k in measured for stem in _stems(_plain(names[k]))}
    follows = {k for k in candidates if k - 1 in measured or (k - 1 in candidates and k - 2 in measured)}
    paired = {k for k, (stem, _) in candidates.items() if _bare(stem) in stems or (not stem and k in follows)}
    n_alike = Counter(candidates[k][1] for k in paired)
    n_following = Counter(candidates[k][1] for k in follows)
    for k, (stem, strength) in candidates.items():
        is_pattern = k in paired and n_alike[strength] > 1 and 2 * n_alike[strength] >= len(measured)
        if strength != "possible" and stem and k in paired and not (values_of(k) % 1).any():
            flags.add(k)
        elif is_pattern or (strength == "sure" and (not stem or n_following[strength] > 1)):
            values = values_of(k)
            if (values % 1 == 0).all() and len(np.unique(values)) <= _MOST_CODES:
                flags.add(k)
        elif strength == "likely" and k in paired and n_alike[strength] > 1:
            flags.add(k)
    return tuple(sorted(flags)) if measured else ()


def _plain(name: str) -> str:
    """In lower case, with the words of TempFlag parted."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", unicodedata.normalize("NFKC", name[:200])).casefold()


def _parts(name: str) -> tuple[str, str] | None:
    """The name without its word for a flag, and how surely that word means one."""
    if match := _AFTER.fullmatch(name) or _BEFORE.fullmatch(name):
        return match["stem"], next(word for word in ("sure", "likely", "possible") if match[word])
    return (name[2:], "possible") if name.startswith("q_") else None


def _stems(name: str) -> set[str]:
    """What the flag of this column could be named after: the whole name, or the name without a unit."""
    return {_bare(name), _bare(re.sub(r"[ _.][^ _.]*$", "", name))} - {""}


def _bare(name: str) -> str:
    return re.sub(r"\(.*\)|\[.*\]|[\W_]", "", name)
