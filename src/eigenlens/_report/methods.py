"""The paragraph that says what was done, in the words of a paper's methods section."""

from collections.abc import Iterator

from eigenlens import __version__
from eigenlens._errors import InputError
from eigenlens._model import fit_of
from eigenlens._pages.document import listed, sentences
from eigenlens._pages.number_formats import count, p_value
from eigenlens._report.survey import OUTLIER_LEVEL, Survey
from eigenlens._stats.components import Components
from eigenlens._text import say


def methods(survey: Survey) -> str:
    result = survey.result
    kind = "scaled" if fit_of(result).basis.centring.scaling.standardises else "centred"
    return sentences(
        _say(kind, n=fit_of(result).basis.n_rows, p=len(survey.names)),
        *_preparation(survey),
        *_retention(survey),
        *_checks(survey),
        _say("software", version=__version__),
    )


def _say(key: str, **values: object) -> str:
    return say(f"report.methods.{key}", **values)


def _preparation(survey: Survey) -> Iterator[str]:
    result, found = survey.result, survey.adequacy
    selection, moments = fit_of(result).rows().selection, fit_of(result).solution.moments
    if len(selection.excluded):
        yield _say("excluded", n=len(selection.excluded))
    if moments.gaps.any():
        method = {"pairwise": "pairwise", "imputed": "impute"}.get(fit_of(result).method.estimate, "drop")
        yield _say(method, n=moments.dropped if method == "drop" else int(moments.gaps.sum()))
    if bool(fit_of(result).method.weights):
        yield _say("weights", n=count(fit_of(result).basis.weight))
    if constant := int((~fit_of(result).basis.centring.active).sum()):
        yield _say("constant", n=constant)
    for kind, extra in ("rows", selection.supplementary), ("columns", selection.columns.supplementary):
        if len(extra):
            yield _say(f"supplementary_{kind}", n=len(extra))
    if not isinstance(found, InputError):
        yield _say("adequacy", kmo=found.kmo, chi2=found.chi2, df=found.df, p=p_value(found.p_value))


def _retention(survey: Survey) -> Iterator[str]:
    choice, basis, k = survey.choice, fit_of(survey.kept).basis, survey.count
    if survey.counted_by == "variance":
        yield _say("by_variance", k=k, target=100 * (fit_of(survey.result).method.variance or 0))
    elif survey.counted_by == "count" or isinstance(choice, InputError) or basis.centring.active.sum() == 1:
        yield _say("fixed", k=k)
    elif survey.counted_by == "default":
        yield _say("none", k=k, components=listed(survey.described))
    elif k == choice.counts["parallel"]:
        yield _say("parallel", k=k)
    else:
        counts = choice.counts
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
    if isinstance(survey.rotation, Components):
        yield _say(str(survey.rotation.rotation))


def _checks(survey: Survey) -> Iterator[str]:
    if not isinstance(found := survey.stability, InputError):
        yield _say("bootstrap", n=found.resamples, level=found.level)
        if found.subsampled:
            yield _say("subsample")
        if survey.count > len(survey.described):
            yield _say("leading_only", k=len(survey.described))
        if survey.unstable:
            yield _say("unstable", names=listed(survey.unstable))
    if not isinstance(rows := survey.standouts, InputError):
        yield _say("outliers", level=OUTLIER_LEVEL)
        yield _say("flagged", n=rows.flagged) if rows.flagged else _say("none_flagged")
