"""The paragraph that says what was done, in the words of a paper's methods section."""

from collections.abc import Iterator

from eigenlens import __version__
from eigenlens._errors import InputError
from eigenlens._pages.document import listed, sentences
from eigenlens._pages.number_formats import count, p_value
from eigenlens._report.survey import OUTLIER_LEVEL, Survey
from eigenlens._stats.rotate import Rotation
from eigenlens._text import say


def methods(survey: Survey) -> str:
    result = survey.result
    kind = "scaled" if result._basis.centring.scaled else "centred"
    return sentences(
        _say(kind, n=result.n_rows, p=len(survey.names)),
        *_preparation(survey),
        *_retention(survey),
        *_checks(survey),
        _say("software", version=__version__),
    )


def _say(key: str, **values: object) -> str:
    return say(f"report.methods.{key}", **values)


def _preparation(survey: Survey) -> Iterator[str]:
    result, found = survey.result, survey.adequacy
    selection, moments = result._source.selection, result._solution.moments
    if len(selection.excluded):
        yield _say("excluded", n=len(selection.excluded))
    if moments.gaps.any():
        method = result._arguments.get("missing", "drop")
        yield _say(method, n=moments.dropped if method == "drop" else int(moments.gaps.sum()))
    if "weights" in result._arguments:
        yield _say("weights", n=count(result._basis.weight))
    if constant := int((~result._basis.centring.active).sum()):
        yield _say("constant", n=constant)
    for kind, extra in ("rows", selection.supplementary), ("columns", selection.columns.supplementary):
        if len(extra):
            yield _say(f"supplementary_{kind}", n=len(extra))
    if not isinstance(found, InputError):
        yield _say("adequacy", kmo=found.kmo, chi2=found.chi2, df=found.df, p=p_value(found.p_value))


def _retention(survey: Survey) -> Iterator[str]:
    choice, basis, k = survey.choice, survey.kept._basis, survey.count
    if survey.counted_by == "variance":
        yield _say("by_variance", k=k, target=100 * float(survey.result._arguments["variance"]))
    elif survey.counted_by == "count" or isinstance(choice, InputError) or basis.centring.active.sum() == 1:
        yield _say("fixed", k=k)
    elif survey.counted_by == "default":
        yield _say("none", k=k, components=listed(survey.described))
    elif k == choice._counts["parallel"]:
        yield _say("parallel", k=k)
    else:
        counts = choice._counts
        yield _say("more", k=k, parallel=counts["parallel"], map=counts["map"], cv=counts["cross-validation"])
    shares = [
        say("report.components.lead", name=name, share=share)
        for name, share in zip(survey.described, basis.shares, strict=False)
    ]
    if k == 1:
        yield _say("share", share=basis.shares[0])
    elif k > len(shares):
        yield _say("total_share", share=basis.cumulative_shares[-1])
    else:
        yield _say("shares", share=basis.cumulative_shares[-1], each=listed(shares))
    yield _say("loadings")
    if isinstance(survey.rotation, Rotation):
        yield _say(survey.rotation._method)


def _checks(survey: Survey) -> Iterator[str]:
    if not isinstance(found := survey.stability, InputError):
        yield _say("bootstrap", n=found._resamples, level=found._level)
        if any(getattr(remark, "key", "") == "stats.bootstrap_sample" for remark in found._remarks):
            yield _say("subsample")
        if survey.count > len(survey.described):
            yield _say("leading_only", k=len(survey.described))
        if survey.unstable:
            yield _say("unstable", names=listed(survey.unstable))
    if not isinstance(rows := survey.standouts, InputError):
        yield _say("outliers", level=OUTLIER_LEVEL)
        yield _say("flagged", n=rows.flagged) if rows.flagged else _say("none_flagged")
