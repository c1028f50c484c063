"""The report's opening: what was found, in sentences that each follow from the numbers."""

from collections.abc import Iterator

from eigenlens._stats.outlying.robust import Masked
from eigenlens._stats.outlying.standouts import Standout
from eigenlens._text import restate, say
from eigenlens._text.errors import InputError
from eigenlens._text.phrases import joined, phrase, span
from eigenlens._views.pages.document import Bullets, Element, Paragraph, Section, left_out, name
from eigenlens._views.pages.number_formats import brief, fixed, percent
from eigenlens._views.summary.interpretation import Interpretation
from eigenlens._views.summary.meaning import Meaning, Terms
from eigenlens._views.summary.salience import SALIENT, ranked
from eigenlens._views.summary.summary import MOST_NAMED_ROWS, OUTLIER_LEVEL, POORLY_CARRIED, Summary


def findings(summary: Summary) -> Section:
    parts = {
        "count": _count(summary),
        "components": _components(summary),
        "differences": _differences(summary),
        "stability": _stability(summary),
        "rows": _rows(summary),
        "checks": _checks(summary),
    }
    sections = [Section(say(f"report.{key}.title"), list(blocks)) for key, blocks in parts.items()]
    return Section(say("report.findings"), [each for each in sections if each.blocks], "findings")


def _count(summary: Summary) -> Iterator[Element]:
    kept = summary.kept
    sizes = {"k": summary.count.k, "p": kept.shape.p, "share": kept.basis.cumulative_shares[-1]}
    yield Paragraph(
        joined(summary.count.sentence, say("report.count.carried", components=span(kept.components), **sizes))
    )


def _components(summary: Summary) -> Iterator[Element]:
    read, rotation, poor = summary.foremost, summary.rotation, summary.poorly_carried
    if rotation:
        method, all_kept = say(f"stats.method.{rotation.rotation}"), not summary.fit.method.count_was_chosen
        advice = say("summary.rotate_fewer") if all_kept else ""
        rotated = say("report.components.rotated", method=method, k=len(rotation.names))
        is_standard = summary.fit.basis.centring.scaling.standardises
        yield Paragraph(joined(advice, rotated, "" if is_standard else say("report.components.standardised")))
    meanings = [*read.meanings, *filter(None, [summary.runner_up])]
    items = [joined(_meaning(each), *_beyond_the_fit(read, j)) for j, each in enumerate(read.meanings)]
    items += [joined(_meaning(each), say("report.components.runner_up")) for each in meanings[len(items) :]]
    yield Bullets(items, [lead(each) for each in meanings])
    if (pair := read.most_correlated) is not None:
        yield Paragraph(
            say("report.components.correlated", first=pair[0], second=pair[1], r=fixed(pair[2], 2))
        )
    if poor:
        names = phrase([say("report.quoted", name=term.name) for term in poor.named], poor.total)
        yield Paragraph(say("report.components.poor", names=names, n=poor.total, share=POORLY_CARRIED))
    k = len(rotation.names) if rotation else summary.count.k
    more = say("report.components.more", last=read.names[-1]) if k > len(read.names) else ""
    key = say(f"report.components.key.{'pattern' if read.components.oblique else 'loading'}", salient=SALIENT)
    numbered = say("report.rows.numbered") if summary.rows_count_from_zero else ""
    yield Paragraph(joined(more, key, say("report.components.key.sign"), numbered), "aside")


def lead(meaning: Meaning) -> str:
    return say("report.components.lead", name=meaning.component, share=meaning.share)


def _meaning(meaning: Meaning) -> str:
    sides = {side: _with_values(getattr(meaning, side)) for side in ("high", "low", "others")}
    course = [
        say(
            f"report.components.{'peak' if term.value > 0 else 'trough'}",
            name=term.name,
            value=fixed(term.value, 2),
        )
        for term in meaning.others.named
    ]
    p, alone = meaning.high.total + meaning.low.total, meaning.alone
    return joined(
        say(f"report.components.{meaning.shape}", p=p, course=course, **sides),
        say("report.components.opposite", **sides) if meaning.others and p else "",
        say("report.components.by_weights") if meaning.measure == "eigenvector" else "",
        say("report.components.one_variable", name=alone.name, share=alone.value) if alone else "",
    )


def _beyond_the_fit(read: Interpretation, j: int) -> Iterator[str]:
    if (extra := read.supplementary) is not None:
        values = extra.to_numpy()[:, j]
        if strong := Terms.of(ranked(abs(values), SALIENT), values, list(extra.index)):
            yield say("report.components.extra", names=_with_values(strong))
    for highest, lowest in read.extremes[j : j + 1]:
        if highest != lowest:
            yield say("report.components.extremes", highest=name(highest), lowest=name(lowest))


def _with_values(terms: Terms) -> str:
    if terms.stretches:
        return phrase(
            [
                say(
                    "report.components.stretch",
                    span=each.phrase,
                    name=each.peak.name,
                    value=fixed(each.peak.value, 2),
                )
                for each in terms.stretches
            ]
        )
    items = [say("summary.with_value", name=term.name, value=fixed(term.value, 2)) for term in terms.named]
    return phrase(items, terms.total) if items else ""


def _differences(summary: Summary) -> Iterator[Element]:
    if summary.groups:
        serial = [say("report.differences.serial")] if summary.note("serial-rows") else []
        yield Bullets([*summary.groups.sentences(), *serial])


def _stability(summary: Summary) -> Iterator[Element]:
    found, unstable, tie = summary.stability, summary.unstable, summary.note("tied-components")
    said: list[str] = []
    if not isinstance(found, InputError):
        turned = dict(zip(summary.described.components, 1 - found.steadiness, strict=True))
        if stable := [each for each in turned if each not in unstable]:
            said.append(say("report.stability.stable", names=span(stable), n=len(stable), level=found.level))
        if unstable:
            least, most = (percent(pick(turned[each] for each in unstable)) for pick in (min, max))
            share = least if least == most else say("report.range", lower=least, upper=most)
            said.append(say("report.stability.unstable", names=span(unstable), n=len(unstable), share=share))
        if summary.note("serial-rows"):
            said.append(say("report.stability.serial"))
    elif summary.fit.source:
        yield left_out(say("report.stability.name"), found)
    if tie:
        said.append(restate(tie.message))
    if summary.rotation and (tie or unstable):
        said.append(say("report.stability.rotated"))
        if tie and (following := f"PC{len(summary.fit.components) + 1}") in tie.subjects:
            said.append(say("report.stability.last_is_tied", last=summary.fit.components[-1], next=following))
    if said:
        yield Paragraph(joined(*said))


def _rows(summary: Summary) -> Iterator[Element]:
    fit, found, monitor = summary.fit, summary.standouts, summary.monitor
    if fit.source is None:
        return
    if isinstance(found, InputError):
        yield left_out(say("report.outliers.name"), found)
        return
    assert not isinstance(monitor, InputError)
    rows, is_masked = found.rows[:MOST_NAMED_ROWS], isinstance(summary.masking, Masked)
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
    yield Paragraph(
        joined(*(say(f"report.rows.{key}", expected=expected, **values) for key in opening if opening[key]))
    )
    if not rows:
        return
    yield Bullets(
        [_standout(summary, row) for row in rows],
        [say("report.rows.lead", name=name(row.label)) for row in rows],
    )
    compared = {cause.against for row in rows for cause in row.causes}
    closing = {
        "robust_advice" if fit.method.robust else "advice": True,
        "from_components": "components" in compared,
        "prepared": fit.preparation,
        "filled": fit.source.selection.imputer,
        "numbered": summary.rows_count_from_zero,
    }
    yield Paragraph(joined(*(say(f"report.rows.{key}") for key in closing if closing[key])), "aside")


def _standout(summary: Summary, row: Standout) -> str:
    names, spreads = summary.fit.names, summary.fit.basis.centring.std
    causes = [
        say(
            f"report.rows.against.{cause.against}",
            name=names[cause.k],
            value=brief(cause.value, spreads[cause.k]),
            expected=brief(cause.expected, spreads[cause.k]),
        )
        for cause in row.causes
    ]
    return say(
        f"report.rows.{'q' if row.by_q else 't2'}",
        times=brief(row.excess, row.excess / 3 if row.excess > 1.01 else 0.1),
        causes=phrase(causes),
    )


def _checks(summary: Summary) -> Iterator[Element]:
    if summary.checks:
        yield Bullets(summary.checks)
        yield Paragraph(summary.checked, "aside")
    else:
        yield Paragraph(joined(say("report.checks.none"), summary.checked))
    if summary.fit.source is None:
        yield Paragraph(say("report.checks.no_rows"), "aside")
