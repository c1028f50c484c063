"""The clusters in words."""

from collections.abc import Callable, Iterator, Sequence

from eigenlens._prepare.steps.categories import categories_of
from eigenlens._stats.clusters.clustering import Clustering
from eigenlens._text import say
from eigenlens._text.numbers import count, format_for, percent
from eigenlens._text.phrases import joined, phrase
from eigenlens._text.remedies import remedy
from eigenlens._views.summary.row_names import RowNames
from eigenlens._views.summary.salience import telling_variables
from eigenlens._views.summary.statements import Statement

MOST_DESCRIBED_CLUSTERS = 20
_TYPICAL_ROWS = 3


def about_clusters(clusters: Clustering, names: RowNames) -> Iterator[Statement]:
    if clusters.n_clusters == 1:
        n = 3 if clusters.verdict == "one-cloud" else 2
        slices = remedy(say("findings.clusters.slice", n=n), clusters=n)
        yield Statement(clusters.reason, remedies=() if clusters.verdict == "one" else (slices,))
        return
    yield Statement(clusters.reason)
    for j in range(min(clusters.n_clusters, MOST_DESCRIBED_CLUSTERS)):
        size = clusters.sizes[j]
        lead = say("findings.clusters.lead", number=j + 1, size=count(size), n=size, share=clusters.shares[j])
        typical = [
            each if isinstance(each, str) else str(each) for each in clusters.typical[j][:_TYPICAL_ROWS]
        ]
        rows = say("findings.clusters.typical", rows=names.listed(typical), n=len(typical))
        yield Statement(joined(_what_sets_apart(clusters, j), rows), "item", lead)
    if (rest := clusters.n_clusters - MOST_DESCRIBED_CLUSTERS) > 0:
        yield Statement(say("findings.clusters.more", n=rest))
    yield Statement(joined(say("findings.clusters.key"), units_of_means(clusters)), "aside")


def units_of_means(clusters: Clustering) -> str:
    """The means are in the table's own units, unless a step of the recipe cannot be undone."""
    is_undone = all(step.can_be_undone for step in clusters.components.fit.recipe.steps)
    return say("findings.clusters.own_units" if is_undone else "findings.clusters.prepared")


def formats_of_means(clusters: Clustering, variables: Sequence[int]) -> list[Callable[[float], str]]:
    """The numbers share one format. The mean of a category is the share of the rows that are in it."""
    fit = clusters.components.fit
    n_numbers = fit.shape.p - len(categories_of(fit.recipe))
    numbers = [k for k in variables if k < n_numbers]
    narrowest = min((clusters.std[k] for k in numbers if clusters.std[k] > 0), default=0)
    written = format_for(clusters.means[:, numbers].ravel(), 2, spread=narrowest / 2)
    return [written if k < n_numbers else lambda share: percent(round(share, 9), 0) for k in variables]


def telling_means(clusters: Clustering, limit: int) -> list[int]:
    """The variables for a table: those that the sentences name, and others on which the clusters differ."""
    described = range(min(clusters.n_clusters, MOST_DESCRIBED_CLUSTERS))
    named = [k for j in described for side in clusters.distinctive(j) for k in side]
    return sorted(telling_variables(clusters.differences.T, limit, named).tolist())


def _what_sets_apart(clusters: Clustering, j: int) -> str:
    variables = clusters.components.fit.names

    def with_means(positions: Sequence[int]) -> str:
        items = []
        for k in positions:
            (written,) = formats_of_means(clusters, [k])
            means = {"mean": written(clusters.means[j, k]), "overall": written(clusters.overall[k])}
            items.append(say("findings.clusters.mean", name=variables[k], **means))
        return phrase(items) if items else ""

    high, low = clusters.distinctive(j)
    shape = "both" if high and low else "high" if high else "low" if low else "average"
    return say(f"findings.clusters.{shape}", high=with_means(high), low=with_means(low))
