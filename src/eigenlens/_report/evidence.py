"""The figures and tables behind the findings, each cut to a size that a page can hold."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from eigenlens._analysis import Analysis
from eigenlens._engine.matrices import Floats
from eigenlens._errors import InputError
from eigenlens._geometry.overview import most_telling
from eigenlens._model import fit_of
from eigenlens._pages.document import (
    Bullets,
    CaptionedTable,
    Element,
    Figure,
    Paragraph,
    Section,
    Shaded,
    left_out,
    listed,
    name,
    sentences,
)
from eigenlens._pages.number_formats import count, fixed, measurement, number, p_value, percent, tabulated
from eigenlens._report.findings import CHECKED_NOTES, SALIENT, numbering, span
from eigenlens._report.survey import MOST_DESCRIBED, OUTLIER_LEVEL, Survey
from eigenlens._stats.adequacy import kmo_verdict
from eigenlens._stats.components import Components
from eigenlens._text import restate, say
from eigenlens.plot._dots import _MOST_TARGETS

_MOST_ROWS = 40
_EIGENVALUES = 10
_LOADING_BARS = 6
_STRONG = 0.7


def evidence(survey: Survey, color: object) -> list[Section]:
    parts = {
        "variance": _variance(survey),
        "variables": _variables(survey),
        "scores": _scores(survey, color),
        "intervals": _intervals(survey),
        "outliers": _outliers(survey),
        "data": _data(survey),
    }
    return [Section(say(f"report.{key}.title"), list(blocks)) for key, blocks in parts.items()]


def _figure(kind: str, result: Analysis, **options: object) -> Figure:
    title, caption = (say(f"report.figures.{kind}.{part}") for part in ("name", "caption"))
    crowded = kind == "scores" and fit_of(result).basis.n_rows > _MOST_TARGETS
    remark = say("report.scores.some_named", n=_MOST_TARGETS) if crowded else ""
    return Figure(title, sentences(caption, remark), f"plot:{kind}", result, options)


def _plane(kind: str, survey: Survey, **options: object) -> Figure:
    """Of PC1 and PC2, even where only the first is interpreted."""
    figure = _figure(kind, survey.result, **options)
    remark = say("report.scores.second") if survey.count == 1 else ""
    return replace(figure, caption=sentences(figure.caption, remark))


def _head(*keys: str) -> list[str]:
    return [say(f"report.head.{key}") for key in keys]


def _variance(survey: Survey) -> Iterator[Element]:
    solution, choice = fit_of(survey.kept).solution, survey.choice
    yield _figure("scree", survey.kept)
    spectrum = np.concatenate([solution.basis.values, solution.left_out])
    values = spectrum[: int(np.clip(survey.count + 2, _EIGENVALUES, _MOST_ROWS))]
    total = survey.result.total_variance
    shares = values / total
    line = [] if isinstance(choice, InputError) else [tabulated(value, total) for value in choice.line]
    rows = [
        [f"PC{j + 1}", tabulated(value, total), percent(share), percent(running), *(line[j : j + 1] or [""])]
        for j, (value, share, running) in enumerate(zip(values, shares, shares.cumsum(), strict=True))
    ]
    part = say("report.variance.leading", shown=len(values)) if shares.sum() < 1 - 1e-9 else ""
    caption = sentences(say("report.variance.caption", total=tabulated(total, total)), part)
    yield CaptionedTable(caption, _head("component", "eigenvalue", "share", "cumulative", "chance"), rows)
    if not isinstance(choice, InputError):
        rules = [
            [say(f"stats.rule.{rule}"), "–" if k is None else f"{k:,}", say(f"report.rule.{rule}")]
            for rule, k in choice.counts.items()
        ]
        yield CaptionedTable(
            say("report.variance.rules"), _head("rule", "count", "keeps"), rules, worded=(2,)
        )


def _variables(survey: Survey) -> Iterator[Element]:
    kept, described = survey.kept, survey.described
    basis, columns = fit_of(kept).basis, range(len(described))
    yield _figure("loadings", kept, components=described[:_LOADING_BARS])
    yield _plane("circle", survey)
    shown, part = _shown_variables(survey)
    loadings = basis.loadings[shown]
    rows = [
        [name(survey.names[k]), *map(_shaded, values[columns]), fixed((values**2).sum(), 2)]
        for k, values in zip(shown, loadings, strict=True)
    ]
    caption = sentences(
        say("report.variables.loadings", salient=SALIENT, kept=span(fit_of(kept).components)), part
    )
    yield CaptionedTable(caption, [*_head("variable"), *described, *_head("communality")], rows)
    entries = [[name(survey.names[k]), *(fixed(u, 3) for u in basis.vectors[k, columns])] for k in shown]
    yield CaptionedTable(
        sentences(say("report.variables.eigenvectors"), part), [*_head("variable"), *described], entries
    )
    if fit_of(kept).rows().selection.columns.supplementary and len(extra := kept.supplementary_loadings):
        yield _matrix("report.variables.supplementary", list(extra.index), described, extra.to_numpy())
    if isinstance(survey.rotation, InputError):
        yield left_out(say("report.variables.rotation"), survey.rotation)
    elif survey.rotation is not None:
        yield from _rotated(survey, survey.rotation)


def _rotated(survey: Survey, rotation: Components) -> Iterator[Element]:
    (shown, part), components = _shown_variables(survey), rotation.names[:MOST_DESCRIBED]
    names, method = [survey.names[k] for k in shown], say(f"stats.method.{rotation.rotation}")
    variances = listed([fixed(value, 2) for value in rotation.variances[:MOST_DESCRIBED]])
    words = {"method": method, "variances": variances, "part": part}
    if rotation.rotation == "varimax":
        yield _matrix("report.variables.rotated", names, components, rotation.loadings[shown], **words)
        return
    yield _matrix("report.variables.pattern", names, components, rotation.loadings[shown], **words)
    yield _matrix("report.variables.structure", names, components, rotation.structure[shown], **words)
    phi = _matrix("report.variables.correlations", components, components, rotation.correlations)
    yield CaptionedTable(phi.caption, [*_head("component"), *components], phi.rows)


def _matrix(
    key: str, names: Sequence[str], components: Sequence[str], values: Floats, **words: str
) -> CaptionedTable:
    rows = [
        [name(label), *map(_shaded, row[: len(components)])]
        for label, row in zip(names[:_MOST_ROWS], values, strict=False)
    ]
    caption = sentences(say(key, **words), words.get("part", ""), _cut(len(names)))
    return CaptionedTable(caption, [*_head("variable"), *components], rows)


def _cut(length: int) -> str:
    return say("report.first_lines", shown=_MOST_ROWS, n=length) if length > _MOST_ROWS else ""


def _shown_variables(survey: Survey) -> tuple[list[int], str]:
    shown = most_telling(fit_of(survey.kept).basis, range(len(survey.described)), _MOST_ROWS).tolist()
    p = len(survey.names)
    return shown, say("report.variables.part", shown=len(shown), p=p) if len(shown) < p else ""


def _shaded(loading: float) -> str | Shaded:
    size = abs(round(loading, 2)) if math.isfinite(loading) else 0
    if size < SALIENT:
        return fixed(loading, 2)
    sign = "positive" if loading > 0 else "negative"
    return Shaded(fixed(loading, 2), f"{sign} strong" if size >= _STRONG else sign)


def _scores(survey: Survey, color: object) -> Iterator[Element]:
    result, described = survey.result, survey.described
    yield _plane("scores", survey, color=color)
    yield _plane("biplot", survey, color=color)
    if survey.count > 2:
        yield _figure("scores", result, color=color, components=(3, 4) if survey.count > 3 else (1, 3))
    if fit_of(result).rows().selection.columns.supplementary and len(means := survey.kept.category_means):
        rows = [
            [name(column), name(category), *(number(value, 3) for value in values[: len(described)])]
            for (column, category), values in zip(means.index[:_MOST_ROWS], means.to_numpy(), strict=False)
        ]
        caption = sentences(say("report.scores.categories"), _cut(len(means)))
        yield CaptionedTable(caption, [*_head("column", "category"), *described], rows, worded=(1,))


def _intervals(survey: Survey) -> Iterator[Element]:
    if isinstance(found := survey.stability, InputError):
        yield left_out(say("report.stability.name"), found)
        return
    total = survey.result.total_variance
    columns = (
        survey.described,
        fit_of(survey.kept).basis.values[:MOST_DESCRIBED],
        found.values,
        found.steadiness,
    )
    rows = [
        [
            component,
            tabulated(value, total),
            say("report.range", lower=tabulated(lower, total), upper=tabulated(upper, total) or "∞"),
            percent(steadiness),
            say("report.intervals.unstable" if component in survey.unstable else "report.intervals.stable"),
        ]
        for component, value, (lower, upper), steadiness in zip(*columns, strict=True)
    ]
    values = {"n": found.resamples, "level": found.level}
    caption = sentences(say("report.intervals.eigenvalues", **values), *map(restate, found.remarks))
    yield CaptionedTable(
        caption, _head("component", "eigenvalue", "interval", "within", "axis"), rows, worded=(4,)
    )
    (shown, part), components = _shown_variables(survey), survey.described[:5]
    rows = [
        [name(survey.names[k]), *map(_interval, components, *(ends[k] for ends in found.loadings))]
        for k in shown
    ]
    caption = sentences(say("report.intervals.loadings", **values), part)
    yield CaptionedTable(caption, [*_head("variable"), *components], rows)


def _interval(_: str, lower: float, upper: float) -> str:
    digits = 2 if upper - lower >= 0.02 else 4
    return (
        say("report.interval", lower=fixed(lower, digits), upper=fixed(upper, digits))
        if math.isfinite(lower)
        else ""
    )


def _outliers(survey: Survey) -> Iterator[Element]:
    yield _figure("outliers", survey.kept, level=OUTLIER_LEVEL)
    found, monitor = survey.standouts, survey.monitor
    if isinstance(found, InputError) or monitor is None or not found.rows:
        return
    rows = [
        [
            name(row.label),
            number(row.t2, 3),
            tabulated(row.q, monitor.limits.q),
            say("common.comma").join(name(survey.names[cause.k]) for cause in row.causes),
        ]
        for row in found.rows
    ]
    limits = {"t2": number(monitor.limits.t2, 3), "q": tabulated(monitor.limits.q, monitor.limits.q)}
    caption = say("report.outliers.caption", shown=len(rows), count=found.flagged, **limits)
    yield CaptionedTable(caption, [*_head("row"), "T²", "Q", *_head("through")], rows, worded=(3,))


def _data(survey: Survey) -> Iterator[Element]:
    result, found = survey.result, survey.adequacy
    centring, selection, gaps = (
        fit_of(result).basis.centring,
        fit_of(result).rows().selection,
        fit_of(result).solution.moments.gaps,
    )
    others = {"excluded": selection.excluded, "supplementary": selection.supplementary}
    yield Bullets(
        [
            *([] if fit_of(result).rows().reader.schema.origin else [say("report.data.in_memory")]),
            *(
                restate(note.message)
                for note in result.notes[:_MOST_ROWS]
                if note.level == "info" and note.code not in (*CHECKED_NOTES, "tied-components")
            ),
            sentences(
                say("report.data.used", n=fit_of(result).basis.n_rows, p=len(survey.names)),
                numbering(survey),
                *(say(f"report.data.{kind}", n=len(rows)) for kind, rows in others.items() if len(rows)),
                say("report.data.weighted", n=count(fit_of(result).basis.weight))
                if bool(fit_of(result).method.weights)
                else "",
            ),
        ]
    )
    shown, part = _shown_variables(survey)
    columns = {
        "mean": [measurement(centring.mean[k], centring.std[k], 3) for k in shown],
        "std": [number(centring.std[k], 3) for k in shown],
        **({"gaps": [f"{gaps[k]:,}" for k in shown]} if gaps.any() else {}),
        **(
            {}
            if isinstance(found, InputError)
            else {"msa": [fixed(found.msa.to_numpy()[k], 2) for k in shown]}
        ),
    }
    rows = list(zip((name(survey.names[k]) for k in shown), *columns.values(), strict=True))
    msa = say("report.data.msa") if "msa" in columns else ""
    yield CaptionedTable(sentences(say("report.data.caption"), msa, part), _head("variable", *columns), rows)
    if isinstance(found, InputError):
        yield left_out(say("report.adequacy.name"), found)
    else:
        test = {"chi2": found.chi2, "df": found.df, "p": p_value(found.p_value)}
        yield Paragraph(say("report.adequacy.result", kmo=found.kmo, verdict=kmo_verdict(found.kmo), **test))
