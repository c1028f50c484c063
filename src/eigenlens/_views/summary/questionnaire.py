"""The findings on a questionnaire: whether its items suit a PCA, and the scales that they make."""

from collections.abc import Iterable, Iterator

from eigenlens._stats.adequacy import kmo_verdict
from eigenlens._stats.components import HIDDEN_BELOW
from eigenlens._stats.rotation.scales import Scale
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._text.numbers import fixed
from eigenlens._text.phrases import joined, phrase
from eigenlens._text.remedies import remedy
from eigenlens._views.summary.statements import Statement
from eigenlens._views.summary.summary import Summary

_CUSTOMARY_ALPHA = 0.7
_MOST_ITEMS = 30


def about_questionnaire(summary: Summary) -> Iterator[Statement]:
    if not summary.is_questionnaire:
        return
    if not isinstance(found := summary.adequacy, InputError):
        yield Statement(say("findings.scales.kmo", kmo=found.kmo, verdict=kmo_verdict(found.kmo)))
    if (scoring := summary.scales) is None:
        if summary.count.k > 1 and not summary.rotation and summary.count.settled_by != "default":
            rotate = remedy(say("findings.scales.rotate_label"), rotate="varimax")
            yield Statement(say("findings.scales.rotate"), remedies=(rotate,))
        return
    names = summary.fit.names
    for scale in scoring.scales:
        yield Statement(_scale(scale, names), "item", scale.component)
    if left := scoring.unassigned:
        yield Statement(
            say("findings.scales.unassigned", items=_items(left, names), n=len(left), least=HIDDEN_BELOW)
        )
    yield Statement(joined(say("findings.scales.key"), say("findings.scales.scores")), "aside")


def _scale(scale: Scale, names: list[str]) -> str:
    if len(scale.items) < 2:
        return say(
            "findings.scales.single" if len(scale.items) else "findings.scales.empty",
            items=_items(scale.items, names),
        )
    turned, alpha = scale.items[scale.reversed], fixed(scale.alpha, 2)
    is_low = round(scale.alpha, 2) < _CUSTOMARY_ALPHA
    return joined(
        say("findings.scales.items", n=len(scale.items), items=_items(scale.items, names)),
        say(
            "findings.scales.reversed",
            n=len(turned),
            items=_items(turned, names),
            ends=scale.lowest + scale.highest,
        )
        if len(turned)
        else "",
        say(
            "findings.scales.low_alpha" if is_low else "findings.scales.alpha",
            alpha=alpha,
            least=_CUSTOMARY_ALPHA,
        )
        if alpha
        else "",
    )


def _items(positions: Iterable[int], names: list[str]) -> str:
    quoted = [say("summary.quoted", name=names[k]) for k in positions]
    return phrase(quoted[:_MOST_ITEMS], len(quoted)) if quoted else ""
