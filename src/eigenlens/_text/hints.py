"""What a name that is not found was meant to be."""

import difflib
import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence

from eigenlens._text import Message, say

_MOST_COMPARED = 20_000
_UNSPOKEN = re.compile(r" 00:00:00$|\s")


def respellings(names: Collection[str], known: Iterable[str]) -> dict[str, str]:
    """For each name that has one, the only known name that differs just in spaces or a time of midnight."""
    alike: dict[str, set[str]] = {}
    for candidate in known if names else ():
        if bare := _UNSPOKEN.sub("", candidate):
            alike.setdefault(bare, set()).add(candidate)
    matches = {name: alike.get(_UNSPOKEN.sub("", name), set()) for name in names}
    return {name: min(found) for name, found in matches.items() if len(found) == 1}


def suggestion(name: str, known: Sequence[str]) -> Message:
    """The known name that ``name`` was probably meant to be, else a list to choose from."""
    by_spelling = {folded(candidate): candidate for candidate in known[:_MOST_COMPARED]}
    starting = [spelling for spelling in by_spelling if re.match(rf"{re.escape(folded(name))}\b", spelling)]
    for match in (
        starting[:1]
        if name and len(starting) == 1
        else difflib.get_close_matches(folded(name), by_spelling, n=1)
    ):
        return say("common.did_you_mean", name=by_spelling[match])
    return say("common.choose_from", names=list(known))


def folded(name: str) -> str:
    """The same for names that differ only in letter case, width or the spaces around them."""
    return unicodedata.normalize("NFKC", name).casefold().strip()
