"""What was found, in sentences that each follow from the numbers. Every view shows these."""

from collections.abc import Callable, Iterable, Iterator
from itertools import compress

from eigenlens._prepare.steps.categories import categories_of
from eigenlens._stats.components import Components, keeping
from eigenlens._text import restate, say
from eigenlens._text.errors import InputError
from eigenlens._text.numbers import fixed, percent
from eigenlens._text.phrases import joined, span
from eigenlens._views.summary.checks import what_was_checked
from eigenlens._views.summary.interpretation import Interpretation
from eigenlens._views.summary.outlying import outlying_rows, rows_set_aside
from eigenlens._views.summary.questionnaire import about_questionnaire
from eigenlens._views.summary.salience import SALIENT, ranked
from eigenlens._views.summary.statements import Statement, Topic, left_out
from eigenlens._views.summary.summary import POORLY_CARRIED, Summary
from eigenlens._views.summary.taken import as_taken
from eigenlens._views.summary.terms import Terms


def _count(summary: Summary) -> Iterator[Statement]:
    kept, count = summary.kept, summary.count
    sizes = {"k": count.k, "p": kept.shape.p, "share": kept.basis.cumulative_shares[-1]}
    carried = say("findings.count.carried", components=span(kept.components), **sizes)
    yield Statement(joined(count.decision, carried), remedies=count.remedies)
    if count.opinion:
        yield Statement(count.opinion)


def _components(summary: Summary) -> Iterator[Statement]:
    read, rotation = summary.interpreted, summary.rotation
    if rotation:
        yield from _about_rotation(rotation)
    for j, meaning in enumerate(read.meanings):
        more = _from_the_rows(summary, read, j) if summary.thorough else ()
        yield Statement(joined(meaning.text(), *more), "item", meaning.lead, short=meaning.text(values=False))
    if after := summary.runner_up:
        text, short = (
            joined(after.text(values=each), say("findings.components.runner_up")) for each in (True, False)
        )
        yield Statement(text, "item", after.lead, short=short)
    if pair := read.most_correlated:
        yield Statement(
            say("findings.components.correlated", first=pair[0], second=pair[1], r=fixed(pair[2], 2)), "aside"
        )
    kept = rotation.names if rotation else summary.kept.components
    if summary.poorly_carried:
        yield _poorly_carried(summary.poorly_carried, kept)
    has_makers = any(meaning and meaning.makers for meaning in [*read.meanings, after])
    remarks = [
        say("findings.components.more", last=read.names[-1]) if len(kept) > len(read.names) else "",
        say(f"findings.components.key.{read.components.loading_kind}", salient=SALIENT),
        say("findings.components.key.makers") if has_makers else "",
        say("findings.components.key.category") if categories_of(summary.fit.recipe) else "",
        say("findings.components.key.sign"),
    ]
    yield Statement(joined(*remarks), "aside")


def _about_rotation(rotation: Components) -> Iterator[Statement]:
    fit, method = rotation.fit, say(f"stats.method.{rotation.rotation}")
    text: str = say("findings.components.rotated", method=method, k=len(rotation.names))
    if not fit.basis.centring.scaling.standardises:
        text = joined(text, say("findings.components.standardised", share=rotation.shares.sum()))
    yield Statement(text, "aside")
    if not fit.method.count_was_chosen:
        yield Statement(say("summary.rotate_fewer"), remedies=keeping(fit, "auto"))


def _poorly_carried(poor: Terms, kept: list[str]) -> Statement:
    values = {"components": span(kept), "k": len(kept), "n": poor.total, "share": POORLY_CARRIED}
    text, counted = (
        say("findings.components.poor", names=names, **values)
        for names in (poor.phrase(values=False), say("findings.components.variables", n=poor.total))
    )
    return Statement(text, short=counted if poor.total > len(poor.named) else "")


def _from_the_rows(summary: Summary, read: Interpretation, j: int) -> Iterator[str]:
    if (extra := read.supplementary) is not None:
        values = extra.to_numpy()[:, j]
        if strong := Terms.of(ranked(abs(values), SALIENT), values, list(extra.index)):
            yield say("findings.components.extra", names=strong.phrase())
    if source := summary.fit.source:
        highest, lowest = summary.row_names.each(read.extremes[j])
        key = "fitted_extremes" if len(source.selection.supplementary) else "extremes"
        if highest != lowest:
            yield say(f"findings.components.{key}", highest=highest, lowest=lowest)


def _clusters(summary: Summary) -> Iterator[Statement]:
    if summary.clusters:
        from eigenlens._views.summary.segments import about_clusters

        yield from about_clusters(summary.clusters, summary.row_names)


def _differences(summary: Summary) -> Iterator[Statement]:
    if summary.groups:
        serial = [say("findings.differences.serial")] if summary.note("serial-rows") else []
        yield from (Statement(each, "item") for each in [*summary.groups.sentences(), *serial])


def _stability(summary: Summary) -> Iterator[Statement]:
    if isinstance(found := summary.stability, InputError) and summary.fit.source:
        yield left_out(say("findings.stability.name"), found)
    if text := joined(*_stable_axes(summary), *_ties(summary)):
        yield Statement(text)


def _stable_axes(summary: Summary) -> Iterator[str]:
    if isinstance(found := summary.stability, InputError):
        return
    if stable := [*compress(summary.described.components, found.stable)]:
        yield say("findings.stability.stable", names=span(stable), n=len(stable), level=found.level)
    if unstable := summary.unstable:
        turned = 1 - found.steadiness[~found.stable]
        least, most = percent(turned.min()), percent(turned.max())
        share = least if least == most else say("findings.range", lower=least, upper=most)
        yield say("findings.stability.unstable", names=span(unstable), n=len(unstable), share=share)
    if summary.note("serial-rows"):
        yield say("findings.stability.serial")


def _ties(summary: Summary) -> Iterator[str]:
    """Which components are tied, and what the stability of the axes means for a rotation."""
    if tie := summary.note("tied-components"):
        yield restate(tie.message)
    if summary.rotation and (tie or not isinstance(summary.stability, InputError)):
        yield say("findings.stability.rotated")
        if tie and (following := f"PC{len(summary.fit.components) + 1}") in tie.subjects:
            yield say("findings.stability.last_is_tied", last=summary.fit.components[-1], next=following)


def _checks(summary: Summary) -> Iterator[Statement]:
    adequacy, masking = (not isinstance(part, InputError) for part in (summary.adequacy, summary.masking))
    checked = what_was_checked(summary.fit, adequacy=adequacy, masking=masking)
    if found := summary.to_check:
        yield from [*found, Statement(checked, "aside")]
    else:
        yield Statement(joined(say("findings.checks.none"), checked))
    if summary.fit.source is None:
        yield Statement(say("findings.checks.no_rows"), "aside")


_TOPICS: dict[str, Callable[[Summary], Iterable[Statement]]] = {
    "taken": as_taken,
    "count": _count,
    "components": _components,
    "scales": about_questionnaire,
    "clusters": _clusters,
    "differences": _differences,
    "stability": _stability,
    "set_aside": rows_set_aside,
    "rows": outlying_rows,
    "checks": _checks,
}
SLOW = ("stability", "checks")
"""These resample the rows, and search them for outliers that hide each other."""
QUICK = tuple(key for key in _TOPICS if key not in SLOW)


def findings(summary: Summary, keys: Iterable[str] = _TOPICS) -> list[Topic]:
    """Those of these topics on which there is something to say. The others are not worked out."""
    topics = [Topic(key, say(f"findings.{key}.title"), tuple(_TOPICS[key](summary))) for key in keys]
    return [topic for topic in topics if topic.statements]
