"""Sentences and lists put together in the way of the current language."""

from collections.abc import Sequence
from itertools import groupby

from eigenlens._text import say


def joined(*sentences: str) -> str:
    """One after another. Empty ones are skipped."""
    return say("summary.between_sentences").join(filter(None, sentences))


def phrase(items: Sequence[str], among: int = 0) -> str:
    """``among`` is the number of variables of which these are the first."""
    comma = say("common.comma")
    if among > len(items):
        return say("summary.more_variables", items=comma.join(items), n=among - len(items))
    return say("summary.last_item", items=comma.join(items[:-1]), last=items[-1]) if items[1:] else items[0]


def span(components: Sequence[str]) -> str:
    """Components in order, with three or more in a row as a range.

    >>> span(["PC1", "PC2", "PC4", "PC5", "PC6"])
    'PC1, PC2 and PC4–PC6'
    """
    items: list[str] = []
    for _, placed in groupby(enumerate(components), lambda pair: int(pair[1][2:]) - pair[0]):
        run = [name for _, name in placed]
        items += [say("notes.tie_run", first=run[0], last=run[-1])] if len(run) > 2 else run
    return phrase(items)
