"""The findings on a questionnaire: whether its items suit a PCA, and the scales that they make."""

from collections.abc import Iterable, Iterator

from eigenlens._advice.kind import table_kind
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
    if table_kind(summary.fit) != "ratings":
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
        yield Statement(joined(*_scale(scale, names)), "item", scale.component)
    if left := scoring.unassigned:
        yield Statement(
            say("findings.scales.unassigned", items=_items(left, names), n=len(left), least=HIDDEN_BELOW)
        )
    yield Statement(joined(say("findings.scales.key"), say("findings.scales.scores")), "aside")


def _scale(scale: Scale, names: list[str]) -> Iterator[str]:
    n = len(scale.items)
    key = "items" if n > 1 else "single" if n else "empty"
    yield say(f"findings.scales.{key}", n=n, items=_items(scale.items, names))
    if n > 1 and len(turned := scale.items[scale.reversed]):
        ends = scale.lowest + scale.highest
        yield say("findings.scales.reversed", n=len(turned), items=_items(turned, names), ends=ends)
    if n > 1 and (alpha := fixed(scale.alpha, 2)):
        key = "low_alpha" if round(scale.alpha, 2) < _CUSTOMARY_ALPHA else "alpha"
        yield say(f"findings.scales.{key}", alpha=alpha, least=_CUSTOMARY_ALPHA)


def _items(positions: Iterable[int], names: list[str]) -> str:
    quoted = [say("summary.quoted", name=names[k]) for k in positions]
    return phrase(quoted[:_MOST_ITEMS], len(quoted)) if quoted else ""
