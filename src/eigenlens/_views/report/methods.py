"""The paragraph that says what was done, in the words of a paper's methods section."""

from collections.abc import Iterator

from eigenlens import __version__
from eigenlens._fit.fit import Fit
from eigenlens._prepare.steps.categories import categories_of
from eigenlens._stats.components import HIDDEN_BELOW
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._text.numbers import exact, p_value
from eigenlens._text.phrases import joined, phrase, span
from eigenlens._views.summary.retention import ENOUGH
from eigenlens._views.summary.summary import OUTLIER_LEVEL, Summary
from eigenlens._views.summary.treatment import about_gaps, is_prepared, n_set_aside, treatment


def methods(summary: Summary) -> str:
    parts = [*_table(summary.fit), *_retention(summary), *_afterwards(summary)]
    return joined(*parts, _say("software", version=__version__))


def _say(key: str, **values: object) -> str:
    return say(f"report.methods.{key}", **values)


def _table(fit: Fit) -> Iterator[str]:
    centring, estimate = fit.basis.centring, fit.estimate
    scaling, selection = centring.scaling, fit.source and fit.source.selection
    kind = "scaled" if scaling.standardises else "centred" if scaling.keeps_units else "rescaled"
    if categories := categories_of(fit.recipe):
        kind = "mixed" if len(categories) < fit.shape.p else "categorical"
    elif estimate.latent:
        kind = "polychoric"
    elif not estimate.observed:
        kind = "given" if fit.n_rows else "given_without_n"
    sizes = {"numbers": fit.shape.p - len(categories), "columns": len(fit.recipe.beside.texts)}
    yield _say(kind, **sizes, n=fit.n_rows, p=fit.shape.p, matrix=fit.matrix_name)
    if estimate.observed and not estimate.refits:
        yield _say(estimate.name)
    if selection and (excluded := len(selection.excluded)):
        yield _say("excluded", n=excluded)
    if fit.roles and (codes := {code for each in fit.roles.gap_codes.values() for code in each}):
        yield _say("gap_codes", codes=[exact(code) for code in sorted(codes)])
    yield from about_gaps(fit, "report.methods")
    if is_prepared(fit):
        yield _say("prepared")
    yield from treatment(fit, "report.methods")
    if constant := int((~centring.active).sum()):
        yield _say("constant", n=constant)
    if selection and (beside := len(selection.supplementary) - n_set_aside(fit)) > 0:
        yield _say("supplementary_rows", n=beside)
    if selection and (extra := selection.columns.supplementary):
        yield _say("supplementary_columns", n=len(extra))


def _retention(summary: Summary) -> Iterator[str]:
    found, choice, k = summary.adequacy, summary.choice, summary.count.k
    if not isinstance(found, InputError):
        yield _say("adequacy", kmo=found.kmo, chi2=found.chi2, df=found.df, p=p_value(found.p_value))
    match summary.count.settled_by:
        case "variance" | "share":
            yield _say("by_variance", k=k, target=100 * (summary.fit.method.variance or ENOUGH))
        case "default":
            yield _say("none", k=k, components=span(summary.kept.components))
        case "recommendation" if choice and choice.decided_by:
            yield joined(choice.method, _say("led_to", k=k))
        case _:
            yield _say("fixed", k=k)
    key = "share" if k == 1 else "total_share" if k > len(summary.unrotated.meanings) else "shares"
    each = phrase([meaning.lead for meaning in summary.unrotated.meanings])
    yield _say(key, share=summary.kept.basis.cumulative_shares[-1], each=each)
    yield _say("latent_loadings" if summary.fit.estimate.latent else "loadings")
    if rotation := summary.rotation:
        which = _say("retained") if len(rotation.names) == k else _say("all", k=len(rotation.names))
        kaiser = _say("kaiser" if rotation.normalized else "no_kaiser")
        yield _say(str(rotation.rotation), which=which, kaiser=kaiser)
        yield _say("rotated_shares", each=phrase([meaning.lead for meaning in summary.interpreted.meanings]))


def _afterwards(summary: Summary) -> Iterator[str]:
    if summary.scales:
        yield _say("scales", least=HIDDEN_BELOW)
    if clusters := summary.clusters:
        was_given = clusters.verdict in ("one", "apart", "partly", "slices")
        yield _say("clusters_given" if was_given else "clusters_found", n=clusters.n_clusters)
    if summary.groups:
        yield _say("groups", columns=list(summary.groups.columns))
    if not isinstance(found := summary.stability, InputError):
        yield _say("bootstrap", n=found.resamples, level=found.level)
        if found.subsampled:
            yield _say("subsample")
        if summary.count.k > len(summary.unrotated.meanings):
            yield _say("leading_only", last=summary.described.components[-1])
        if summary.unstable:
            yield _say("unstable", names=span(summary.unstable))
    rows, monitor = summary.standouts, summary.monitor
    if not isinstance(rows, InputError) and not isinstance(monitor, InputError):
        yield _say("outliers" if monitor.limits.q else "outliers_t2", level=OUTLIER_LEVEL)
        flagged = "flagged_robust" if summary.fit.method.robust else "flagged"
        yield _say(flagged if rows.flagged else "none_flagged", n=rows.flagged)
    if summary.note("serial-rows"):
        yield _say("serial")
