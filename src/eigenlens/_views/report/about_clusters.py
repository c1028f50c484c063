"""The tree from which the clusters were cut, and what each is like."""

from collections.abc import Iterator

from eigenlens._stats.clusters.clustering import NOTABLE_DIFFERENCE, Clustering
from eigenlens._text import say
from eigenlens._text.numbers import column, count, percent
from eigenlens._text.phrases import joined, span
from eigenlens._views.pages.document import CaptionedTable, Element, Shaded, name
from eigenlens._views.report.exhibits import MOST_LINES, figure, head, in_blocks, tinted
from eigenlens._views.summary.interpretation import MOST_DESCRIBED
from eigenlens._views.summary.segments import (
    MOST_DESCRIBED_CLUSTERS,
    formats_of_means,
    telling_means,
    units_of_means,
)
from eigenlens._views.summary.summary import Summary

_SIDE_BY_SIDE = 7
_STRONG = 1.0
"""In standard deviations."""


def about_clusters(summary: Summary) -> Iterator[Element]:
    if (clusters := summary.clusters) is None:
        return
    is_cut = clusters.n_clusters > 1
    cut = say("report.clusters.cut", n=clusters.n_clusters) if is_cut else ""
    yield figure("dendrogram", clusters, {"components": span(clusters.components.names)}, cut)
    if is_cut:
        yield _centres(clusters)
        yield from _profiles(summary, clusters)


def _centres(clusters: Clustering) -> CaptionedTable:
    names, spreads = clusters.components.names[:MOST_DESCRIBED], clusters.components.score_variances**0.5
    centres = [column(clusters.centres[:, j], 3, spread=spreads[j]) for j in range(len(names))]
    numbers = [str(j + 1) for j in range(clusters.n_clusters)]
    rows = zip(numbers, map(count, clusters.sizes), map(percent, clusters.shares), *centres, strict=True)
    return CaptionedTable(say("report.clusters.centres"), [*head("cluster", "n", "part"), *names], list(rows))


def _profiles(summary: Summary, clusters: Clustering) -> Iterator[CaptionedTable]:
    variables, differences = summary.fit.names, clusters.differences
    numbers = [str(j + 1) for j in range(min(clusters.n_clusters, MOST_DESCRIBED_CLUSTERS))]
    shown = telling_means(clusters, MOST_LINES)
    part = (
        say("report.clusters.part", shown=len(shown), p=len(variables)) if len(shown) < len(variables) else ""
    )
    caption = joined(
        say("report.clusters.profile", notable=NOTABLE_DIFFERENCE, strong=_STRONG),
        units_of_means(clusters),
        part,
    )
    for block in in_blocks(numbers, _SIDE_BY_SIDE):
        rows: list[list[str | Shaded]] = []
        for k, written in zip(shown, formats_of_means(clusters, shown), strict=True):
            cells = [
                tinted(written(clusters.means[j, k]), differences[j, k], NOTABLE_DIFFERENCE, _STRONG)
                for j in block
            ]
            rows.append([name(variables[k]), written(clusters.overall[k]), *cells])
        headings = [say("report.head.cluster_number", number=numbers[j]) for j in block]
        yield CaptionedTable(caption, [*head("variable", "overall"), *headings], rows)
