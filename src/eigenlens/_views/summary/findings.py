"""What was found, in sentences that each follow from the numbers. Every view shows these."""

from collections.abc import Callable, Iterable, Iterator

from eigenlens._stats.outlying.robust import Masked
from eigenlens._stats.outlying.standouts import Standout
from eigenlens._text import restate, say
from eigenlens._text.errors import InputError
from eigenlens._text.numbers import brief, fixed, percent
from eigenlens._text.phrases import joined, phrase, span
from eigenlens._views.summary.interpretation import Interpretation
from eigenlens._views.summary.meaning import Meaning, Terms
from eigenlens._views.summary.salience import SALIENT, ranked
from eigenlens._views.summary.statements import Statement, Topic
from eigenlens._views.summary.summary import MOST_NAMED_ROWS, OUTLIER_LEVEL, POORLY_CARRIED, Summary
from eigenlens._views.summary.taken import as_taken

QUICK = ("taken", "count", "components", "differences", "rows")
SLOW = ("stability", "checks")
"""These resample the rows, and search them for outliers that hide each other."""


def findings(summary: Summary, keys: Iterable[str] = (*QUICK, *SLOW)) -> list[Topic]:
    """Those of these topics on which there is something to say. The others are not worked out."""
    tellers: dict[str, Callable[[Summary], Iterable[Statement]]] = {
        "taken": as_taken,
        "count": _count,
        "components": _components,
        "differences": _differences,
        "rows": _rows,
        "stability": _stability,
        "checks": _checks,
    }
    topics = [Topic(key, say(f"findings.{key}.title"), tuple(tellers[key](summary))) for key in keys]
    return [topic for topic in topics if topic.statements]


def _left_out(part: str, reason: InputError) -> Statement:
    return Statement(
        say("findings.left_out", part=part, reason=str(reason)), "aside", remedies=reason.remedies
    )


def name(label: str) -> str:
    return label if label.strip() else say("report.unnamed")


def _count(summary: Summary) -> Iterator[Statement]:
    kept = summary.kept
    sizes = {"k": summary.count.k, "p": kept.shape.p, "share": kept.basis.cumulative_shares[-1]}
    yield Statement(
        joined(
            summary.count.sentence, say("findings.count.carried", components=span(kept.components), **sizes)
        )
    )


def _components(summary: Summary) -> Iterator[Statement]:
    read, rotation, poor = summary.interpreted, summary.rotation, summary.poorly_carried
    if rotation:
        method, all_kept = say(f"stats.method.{rotation.rotation}"), not summary.fit.method.count_was_chosen
        advice = say("summary.rotate_fewer") if all_kept else ""
        rotated = say("findings.components.rotated", method=method, k=len(rotation.names))
        is_standard = summary.fit.basis.centring.scaling.standardises
        yield Statement(
            joined(advice, rotated, "" if is_standard else say("findings.components.standardised"))
        )
    meanings = [*read.meanings, *filter(None, [summary.runner_up])]
    items = [joined(_meaning(each), *_beyond_the_fit(read, j)) for j, each in enumerate(read.meanings)]
    items += [joined(_meaning(each), say("findings.components.runner_up")) for each in meanings[len(items) :]]
    yield from (Statement(item, "item", lead(each)) for item, each in zip(items, meanings, strict=True))
    if (pair := read.most_correlated) is not None:
        yield Statement(
            say("findings.components.correlated", first=pair[0], second=pair[1], r=fixed(pair[2], 2))
        )
    if poor:
        names = phrase([say("report.quoted", name=term.name) for term in poor.named], poor.total)
        yield Statement(say("findings.components.poor", names=names, n=poor.total, share=POORLY_CARRIED))
    k = len(rotation.names) if rotation else summary.count.k
    more = say("findings.components.more", last=read.names[-1]) if k > len(read.names) else ""
    key = say(
        f"findings.components.key.{'pattern' if read.components.oblique else 'loading'}", salient=SALIENT
    )
    numbered = say("findings.rows.numbered") if summary.rows_count_from_zero else ""
    yield Statement(joined(more, key, say("findings.components.key.sign"), numbered), "aside")


def lead(meaning: Meaning) -> str:
    return say("findings.components.lead", name=meaning.component, share=meaning.share)


def _meaning(meaning: Meaning) -> str:
    sides = {side: _with_values(getattr(meaning, side)) for side in ("high", "low", "others")}
    course = [
        say(
            f"findings.components.{'peak' if term.value > 0 else 'trough'}",
            name=term.name,
            value=fixed(term.value, 2),
        )
        for term in meaning.others.named
    ]
    p, alone = meaning.high.total + meaning.low.total, meaning.alone
    return joined(
        say(f"findings.components.{meaning.shape}", p=p, course=course, **sides),
        say("findings.components.opposite", **sides) if meaning.others and p else "",
        say("findings.components.by_weights") if meaning.measure == "eigenvector" else "",
        say("findings.components.one_variable", name=alone.name, share=alone.value) if alone else "",
    )


def _beyond_the_fit(read: Interpretation, j: int) -> Iterator[str]:
    if (extra := read.supplementary) is not None:
        values = extra.to_numpy()[:, j]
        if strong := Terms.of(ranked(abs(values), SALIENT), values, list(extra.index)):
            yield say("findings.components.extra", names=_with_values(strong))
    for highest, lowest in read.extremes[j : j + 1]:
        if highest != lowest:
            yield say("findings.components.extremes", highest=name(highest), lowest=name(lowest))


def _with_values(terms: Terms) -> str:
    if terms.stretches:
        return phrase(
            [
                say(
                    "findings.components.stretch",
                    span=each.phrase,
                    name=each.peak.name,
                    value=fixed(each.peak.value, 2),
                )
                for each in terms.stretches
            ]
        )
    items = [say("summary.with_value", name=term.name, value=fixed(term.value, 2)) for term in terms.named]
    return phrase(items, terms.total) if items else ""


def _differences(summary: Summary) -> Iterator[Statement]:
    if summary.groups:
        serial = [say("findings.differences.serial")] if summary.note("serial-rows") else []
        yield from (Statement(each, "item") for each in [*summary.groups.sentences(), *serial])


def _stability(summary: Summary) -> Iterator[Statement]:
    found, unstable, tie = summary.stability, summary.unstable, summary.note("tied-components")
    said: list[str] = []
    if not isinstance(found, InputError):
        turned = dict(zip(summary.described.components, 1 - found.steadiness, strict=True))
        if stable := [each for each in turned if each not in unstable]:
            said.append(
                say("findings.stability.stable", names=span(stable), n=len(stable), level=found.level)
            )
        if unstable:
            least, most = (percent(pick(turned[each] for each in unstable)) for pick in (min, max))
            share = least if least == most else say("findings.range", lower=least, upper=most)
            said.append(
                say("findings.stability.unstable", names=span(unstable), n=len(unstable), share=share)
            )
        if summary.note("serial-rows"):
            said.append(say("findings.stability.serial"))
    elif summary.fit.source:
        yield _left_out(say("findings.stability.name"), found)
    if tie:
        said.append(restate(tie.message))
    if summary.rotation and (tie or unstable):
        said.append(say("findings.stability.rotated"))
        if tie and (following := f"PC{len(summary.fit.components) + 1}") in tie.subjects:
            said.append(
                say("findings.stability.last_is_tied", last=summary.fit.components[-1], next=following)
            )
    if said:
        yield Statement(joined(*said))


def _rows(summary: Summary) -> Iterator[Statement]:
    fit, found, monitor = summary.fit, summary.standouts, summary.monitor
    if fit.source is None:
        return
    if isinstance(found, InputError):
        yield _left_out(say("report.outliers.name"), found)
        return
    assert not isinstance(monitor, InputError)
    rows, is_masked = found.rows[:MOST_NAMED_ROWS], summary.thorough and isinstance(summary.masking, Masked)
    chance = found.judged * (1 - OUTLIER_LEVEL ** (2 if monitor.limits.q else 1))
    is_plain = bool(rows) and not (is_masked or fit.method.robust)
    opening = {
        "some" if rows else "none": True,
        "masked": is_masked,
        "chance": is_plain,
        "too_many": is_plain and found.flagged > 2 * chance + MOST_NAMED_ROWS,
        "serial": rows and summary.note("serial-rows"),
        "worst": len(rows) < found.flagged,
    }
    values = {"count": found.flagged, "n": found.judged, "level": OUTLIER_LEVEL, "shown": len(rows)}
    expected = f"{chance:,.0f}" if chance >= 2 else f"{chance:.1g}"
    yield Statement(
        joined(*(say(f"findings.rows.{key}", expected=expected, **values) for key in opening if opening[key]))
    )
    if not rows:
        return
    for row in rows:
        yield Statement(_standout(summary, row), "item", say("findings.rows.lead", name=name(row.label)))
    compared = {cause.against for row in rows for cause in row.causes}
    closing = {
        "robust_advice" if fit.method.robust else "advice": True,
        "from_components": "components" in compared,
        "prepared": fit.preparation,
        "filled": fit.source.selection.imputer,
        "numbered": summary.rows_count_from_zero,
    }
    yield Statement(joined(*(say(f"findings.rows.{key}") for key in closing if closing[key])), "aside")


def _standout(summary: Summary, row: Standout) -> str:
    names, spreads = summary.fit.names, summary.fit.basis.centring.std
    causes = [
        say(
            f"findings.rows.against.{cause.against}",
            name=names[cause.k],
            value=brief(cause.value, spread=spreads[cause.k]),
            expected=brief(cause.expected, spread=spreads[cause.k]),
        )
        for cause in row.causes
    ]
    return say(
        f"findings.rows.{'q' if row.by_q else 't2'}",
        times=brief(row.excess, 3 if row.excess > 1.01 else 4),
        causes=phrase(causes),
    )


def _checks(summary: Summary) -> Iterator[Statement]:
    if summary.checks:
        yield from (Statement(each, "item") for each in summary.checks)
        yield Statement(summary.checked, "aside")
    else:
        yield Statement(joined(say("findings.checks.none"), summary.checked))
    if summary.fit.source is None:
        yield Statement(say("findings.checks.no_rows"), "aside")
