"""The report's opening: what was found, in sentences that each follow from the numbers."""

from collections.abc import Iterator, Sequence

import numpy as np

from eigenlens._engine.matrices import Floats
from eigenlens._engine.problem import Wanted
from eigenlens._errors import InputError
from eigenlens._model import fit_of
from eigenlens._pages.document import Bullets, Element, Paragraph, Section, left_out, listed, name, sentences
from eigenlens._pages.number_formats import brief, fixed
from eigenlens._report.survey import MOST_DESCRIBED, OUTLIER_LEVEL, Survey
from eigenlens._screening.fit_notes import about_components
from eigenlens._stats.components import Components
from eigenlens._stats.standouts import Standout
from eigenlens._text import restate, say

SALIENT = 0.4
"""The size from which a loading is put into words."""
CHECKED_NOTES = ("gaps-filled", "rank-deficient", "total-column")
"""Notes that are no warnings, yet bear on whether the results can be trusted."""
_NOTICEABLE = 0.25
_ONE_VARIABLE = 0.9
_POORLY_CARRIED = 0.3
_LOW_KMO, _LOW_MSA = 0.6, 0.5
_UNEQUAL_SPREADS = 10
_NAMED_VARIABLES, _NAMED_ROWS = 5, 5


def findings(survey: Survey) -> Section:
    parts: dict[str, list[Element]] = {
        "count": [Paragraph(_count(survey))],
        "components": list(_components(survey)),
        "stability": list(_stability(survey)),
        "rows": _rows(survey),
        "checks": [
            Bullets(found) if (found := list(_checks(survey))) else Paragraph(say("report.checks.none"))
        ],
    }
    sections = [Section(say(f"report.{key}.title"), blocks) for key, blocks in parts.items()]
    return Section(say("report.findings"), sections, "findings")


def _count(survey: Survey) -> str:
    choice, k = survey.choice, survey.count
    carried = say(
        "report.count.carried",
        k=k,
        components=span(fit_of(survey.kept).components),
        share=fit_of(survey.kept).basis.cumulative_shares[-1],
        p=len(survey.names),
    )
    if isinstance(choice, InputError):
        advice = left_out(say("report.count.rules"), choice).text
    elif survey.counted_by in ("count", "variance") and choice.recommended:
        agreement = "agrees" if choice.recommended == k else "differs"
        advice = sentences(say(f"report.count.{agreement}"), restate(choice.reason))
    else:
        advice = restate(choice.reason)
    match survey.counted_by:
        case "count":
            return sentences(say("report.count.fixed", k=k), carried, advice)
        case "variance":
            target = 100 * (fit_of(survey.result).method.variance or 0)
            return sentences(say("report.count.by_variance", k=k, target=target), carried, advice)
        case "default":
            return sentences(
                advice, say("report.count.none", k=k, components=listed(survey.described)), carried
            )
    return sentences(advice, carried)


def span(components: Sequence[str]) -> str:
    """The leading components, as a phrase."""
    if len(components) <= 2:
        return listed(components)
    return say("notes.tie_run", first=components[0], last=components[-1])


def _components(survey: Survey) -> Iterator[Element]:
    basis, described = fit_of(survey.kept).basis, survey.described
    leads = [
        say("report.components.lead", name=name, share=share)
        for name, share in zip(described, basis.shares, strict=False)
    ]
    yield Bullets([_component(survey, j) for j in range(len(described))], leads)
    if isinstance(rotation := survey.rotation, Components):
        yield Paragraph(say("report.components.rotated", method=say(f"stats.method.{rotation.rotation}")))
        columns = rotation.structure.T[:MOST_DESCRIBED]
        yield Bullets([_contrast(column, survey.names) for column in columns], rotation.names)
    carried = (basis.loadings**2).sum(axis=1)
    poor = [k for k in np.argsort(carried, kind="stable") if carried[k] < _POORLY_CARRIED]
    if poor and survey.counted_by != "default":
        names = listed(
            [say("report.quoted", name=survey.names[k]) for k in poor[:_NAMED_VARIABLES]], len(poor)
        )
        yield Paragraph(say("report.components.poor", names=names, n=len(poor), share=_POORLY_CARRIED))
    more = say("report.components.more", shown=len(described)) if survey.count > len(described) else ""
    yield Paragraph(sentences(more, say("report.components.key", salient=SALIENT)), "aside")


def _component(survey: Survey, j: int) -> str:
    basis, names = fit_of(survey.kept).basis, survey.names
    parts = [_contrast(basis.loadings[:, j], names)]
    largest = int(abs(basis.vectors[:, j]).argmax())
    if (share := basis.vectors[largest, j] ** 2) >= _ONE_VARIABLE and basis.centring.active.sum() > 1:
        parts.append(say("report.components.one_variable", name=names[largest], share=share))
    if fit_of(survey.kept).rows().selection.columns.supplementary:
        extra = survey.kept.supplementary_loadings.iloc[:, j]
        values = extra.to_numpy()
        if len(strong := _ranked(abs(values), SALIENT)):
            parts.append(say("report.components.extra", names=_named(strong, values, list(extra.index))))
    highest, lowest = survey.extremes[j]
    if highest != lowest:
        parts.append(say("report.components.extremes", highest=name(highest), lowest=name(lowest)))
    return sentences(*parts)


def _contrast(loadings: Floats, names: Sequence[str]) -> str:
    """What a column of correlations says, with no name for it."""

    def phrase(chosen: Sequence[int]) -> str:
        return _named(chosen, loadings, names)

    up, down = _ranked(loadings, SALIENT), _ranked(-loadings, SALIENT)
    if up and down:
        return say("report.components.contrast", up=phrase(up), down=phrase(down))
    if not (up or down):
        return say("report.components.weak", names=phrase(_ranked(abs(loadings), 0)[:3]))
    side, strong = ("up", up) if up else ("down", down)
    if len(strong) == np.isfinite(loadings).sum() > 2:
        return say(f"report.components.all_{side}", p=len(strong), names=phrase(strong))
    opposite = _ranked(-loadings if up else loadings, _NOTICEABLE)[:2]
    weaker = say("report.components.opposite", names=phrase(opposite)) if opposite else ""
    return sentences(say(f"report.components.{side}", names=phrase(strong)), weaker)


def _ranked(values: Floats, least: float) -> list[int]:
    """Largest first, and judged as printed, so that the words agree with the tables."""
    order = np.argsort(-values, kind="stable")
    return [int(k) for k in order[values[order].round(2) >= least]]


def _named(chosen: Sequence[int], values: Floats, names: Sequence[str]) -> str:
    # "And 1 more" would take the room of the name that it hides.
    shown = chosen if len(chosen) <= _NAMED_VARIABLES + 1 else chosen[:_NAMED_VARIABLES]
    items = [say("report.with_value", name=names[k], value=fixed(values[k], 2)) for k in shown]
    return listed(items, len(chosen))


def _stability(survey: Survey) -> Iterator[Element]:
    found, unstable = survey.stability, survey.unstable
    notes = about_components(
        fit_of(survey.kept).first(MOST_DESCRIBED).solution, Wanted(), 0, say("notes.try_fewer")
    )
    ties = [note.message for note in notes if note.code == "tied-components"]
    if isinstance(found, InputError):
        yield left_out(say("report.stability.name"), found)
        yield from map(Paragraph, ties)
        return
    steady = dict(zip(survey.described, found.steadiness, strict=True))
    stable, level = [each for each in steady if each not in unstable], found.level
    key = "report.stability.item" if len(unstable) > 1 else "report.stability.only_item"
    shaky = [say(key, name=each, share=1 - steady[each]) for each in unstable]
    yield Paragraph(
        sentences(
            say("report.stability.stable", names=listed(stable), n=len(stable), level=level)
            if stable
            else "",
            say("report.stability.unstable", names=listed(unstable), n=len(unstable), shares=listed(shaky))
            if unstable
            else "",
            *ties,
        )
    )


def _rows(survey: Survey) -> list[Element]:
    found = survey.standouts
    if isinstance(found, InputError) or survey.monitor is None:
        assert isinstance(found, InputError)
        return [left_out(say("report.outliers.name"), found)]
    if not found.flagged:
        return [Paragraph(say("report.rows.none", n=found.judged, level=OUTLIER_LEVEL))]
    chance = found.judged * (1 - OUTLIER_LEVEL ** (2 if survey.monitor.limits.q else 1))
    rows = found.rows[:_NAMED_ROWS]
    opening = sentences(
        say("report.rows.some", count=found.flagged, n=found.judged, level=OUTLIER_LEVEL),
        say("report.rows.chance", expected=f"{chance:,.0f}" if chance >= 2 else f"{chance:.1g}"),
        say("report.rows.too_many") if found.flagged > 2 * chance + _NAMED_ROWS else "",
        say("report.rows.worst", shown=len(rows)) if len(rows) < found.flagged else "",
    )
    leads = [say("report.rows.lead", name=name(row.label)) for row in rows]
    items = [_standout(survey, row) for row in rows]
    expected = say("report.rows.expected") if any(row.by_q for row in rows) else ""
    filled = say("report.rows.filled") if fit_of(survey.result).rows().selection.imputer else ""
    advice = sentences(say("report.rows.advice"), expected, filled, numbering(survey))
    return [Paragraph(opening), Bullets(items, leads), Paragraph(advice, "aside")]


def numbering(survey: Survey) -> str:
    """A reader who looks a row up must know that its number counts from 0."""
    source = fit_of(survey.result).rows()
    has_index = source.reader.schema.named and source.reader.schema.origin is None
    return say("report.rows.numbered") if source.label_name is None and not has_index else ""


def _standout(survey: Survey, row: Standout) -> str:
    kind, spreads = "q" if row.by_q else "t2", fit_of(survey.kept).basis.centring.std
    causes = [
        say(
            f"report.rows.{kind}_cause",
            name=survey.names[cause.k],
            value=brief(cause.value, spreads[cause.k]),
            expected=brief(cause.expected, spreads[cause.k]),
        )
        for cause in row.causes
    ]
    return say(f"report.rows.{kind}", times=brief(row.excess, 1), causes=listed(causes))


def _checks(survey: Survey) -> Iterator[str]:
    result, found = survey.result, survey.adequacy
    centring, codes = fit_of(result).basis.centring, {note.code for note in result.notes}
    yield from (restate(n.message) for n in result.notes if n.level == "warning" or n.code in CHECKED_NOTES)
    spreads = np.where(centring.active, centring.spread, np.nan)
    widest, narrowest = int(np.nanargmax(spreads)), int(np.nanargmin(spreads))
    if spreads[widest] > _UNEQUAL_SPREADS * spreads[narrowest] and "dominant-column" not in codes:
        names = {"widest": survey.names[widest], "narrowest": survey.names[narrowest]}
        yield say("report.checks.spreads", times=brief(spreads[widest] / spreads[narrowest], 100), **names)
    if fit_of(result).basis.weight <= (p := int(centring.active.sum())):
        yield say("report.checks.few_rows", n=fit_of(result).basis.n_rows, p=p)
    if isinstance(found, InputError):
        return
    if found.p_value >= 0.05:
        yield say("report.checks.bartlett", p=found.p_value)
    # With two variables the measure is 0.5 whatever the data.
    if p > 2 and round(found.kmo, 3) < _LOW_KMO:
        yield say("report.checks.kmo", kmo=found.kmo, least=_LOW_KMO)
    if low := [
        int(k)
        for k in np.argsort(np.asarray(found.msa, float))
        if np.asarray(found.msa, float)[k].round(2) < _LOW_MSA
    ]:
        yield say(
            "report.checks.msa",
            names=_named(low, np.asarray(found.msa, float), survey.names),
            n=len(low),
            least=_LOW_MSA,
        )
