"""The terminal's sentences on how many components to keep and what each one measures."""

from collections.abc import Iterator

from eigenlens._text import say
from eigenlens._views.summary.meaning import Meaning
from eigenlens._views.summary.summary import Summary

_MOST_DESCRIBED = 8


def advice(summary: Summary) -> Iterator[str]:
    fit, count = summary.fit, summary.count
    if dominant := summary.note("dominant-column"):
        yield say("terminal.advice.dominant", column=dominant.subjects[0])
    if summary.choice or count.settled_by == "share":
        yield count.sentence
    if count.settled_by == "recommendation" and count.k < len(fit.components):
        yield say("terminal.advice.keep", n=count.k, share=summary.kept.basis.cumulative_shares[-1])
    if summary.rotation and not fit.method.count_was_chosen:
        yield say("summary.rotate_fewer")
    yield from (meaning.sentence for meaning in described(summary))
    if (doubtful := runner_up(summary)) is not None:
        yield say("terminal.advice.doubtful", meaning=doubtful.sentence)
    if summary.groups:
        yield from summary.groups.sentences()


def runner_up(summary: Summary) -> Meaning | None:
    """If the tables have it."""
    return summary.runner_up if summary.count.k < len(summary.fit.components) else None


def described(summary: Summary) -> list[Meaning]:
    return summary.interpreted.meanings[: min(len(summary.fit.components), _MOST_DESCRIBED)]
