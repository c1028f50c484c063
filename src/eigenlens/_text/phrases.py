"""Sentences and lists put together in the way of the current language."""

from collections.abc import Sequence

from eigenlens._text import say


def joined(*sentences: str) -> str:
    """One after another. Empty ones are skipped."""
    return say("summary.between_sentences").join(filter(None, sentences))


def phrase(items: Sequence[str], among: int = 0) -> str:
    """``among`` is the number of variables of which these are the first."""
    if among > len(items):
        return say("summary.more_variables", items=items, n=among - len(items))
    return say("summary.last_item", items=items[:-1], last=items[-1]) if len(items) > 1 else items[0]


def span(components: Sequence[str]) -> str:
    """Consecutive components."""
    if len(components) <= 2:
        return phrase(components)
    return say("notes.tie_run", first=components[0], last=components[-1])
