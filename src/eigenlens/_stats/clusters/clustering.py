"""The clusters of a fit as plain data, which every view reads."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from eigenlens._engine.matrices import Floats, dense
from eigenlens._engine.parts import Part
from eigenlens._fit.fit import Fit
from eigenlens._fit.gaps import treating
from eigenlens._rows.chunks import Chunk
from eigenlens._rows.sampling import sample_rows
from eigenlens._stats.clusters.dendrogram import Dendrogram, dendrogram_of
from eigenlens._stats.clusters.partition import Points, Tree, cluster_numbers, k_means
from eigenlens._stats.clusters.profiles import Profiles, profiles_of
from eigenlens._stats.clusters.separation import FEWEST_ROWS, Cloud, centres_apart, linked
from eigenlens._stats.components import Components
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._text.progress import task
from eigenlens._text.remedies import Remedy, remedy

NOTABLE_DIFFERENCE = 0.3
"""In standard deviations: from here on, a cluster's mean is worth a mention."""
_SAMPLED_ROWS, _SAMPLED_CELLS = 10_000, 2**24
_MOST_CLUSTERS = 100

Verdict = Literal["one-cloud", "too-few-rows", "found", "one", "apart", "partly", "slices"]
"""The first three answer the question how many there are, and the others judge a number that was given."""


@dataclass(frozen=True, eq=False)
class Clustering(Profiles):
    components: Components
    verdict: Verdict
    touching: tuple[tuple[int, int], ...]
    """The pairs of clusters, numbered from 1, that run into each other."""
    tree: Tree

    @property
    def n_clusters(self) -> int:
        return len(self.sizes)

    @property
    def shares(self) -> Floats:
        return np.asarray(self.sizes / self.sizes.sum())

    @property
    def differences(self) -> Floats:
        """(mean − overall) / std; NaN for a constant variable."""
        return np.asarray((self.means - self.overall) / np.where(self.std > 0, self.std, np.nan))

    @property
    def reason(self) -> str:
        """Why there are so many, or for a given number whether they are apart, in the current language."""
        pairs = [f"{a}–{b}" for a, b in self.touching]
        return say(f"clusters.reason.{self.verdict}", n=self.n_clusters, pairs=pairs)

    def distinctive(self, cluster: int, most: int = 3) -> tuple[list[int], list[int]]:
        """The positions of the variables on which a cluster (from 0) is notably high, and notably low."""
        differences = np.nan_to_num(self.differences[cluster])
        high, low = (
            [int(k) for k in np.argsort(-side, kind="stable")[:most] if side[k] >= NOTABLE_DIFFERENCE]
            for side in (differences, -differences)
        )
        return high, low

    @property
    def numbers(self) -> Callable[[Chunk], Floats]:
        """Each row's cluster, from 1; NaN without scores. It holds no rows, so it can go to a Dask worker."""
        basis, anchors = self.components.basis, self.anchors
        return lambda chunk: cluster_numbers(basis.scores(chunk.x), anchors)

    @property
    def stored(self) -> Fit:
        """The fit with these clusters, and the rotation that they were found on, for a model file."""
        return replace(self.components.stored, cluster_centres=self.anchors)

    @cached_property
    def dendrogram(self) -> Dendrogram:
        return dendrogram_of(self.tree, self.anchors, self.components.fit)


def clustered(components: Components, count: object = None, seed: int = 0) -> Clustering:
    """``count`` is a number, or ``None`` or ``"auto"`` for as many as are apart. It takes two passes."""
    wanted, fit = _wanted(count), components.fit
    source = fit.rows()
    with task(say("clusters.working")):
        width = fit.shape.p if fit.shape.entries is None else fit.shape.entries / max(fit.shape.n, 1)
        limit = int(np.clip(_SAMPLED_CELLS / max(width, 1), 2000, _SAMPLED_ROWS))
        n_scored = fit.basis.n_rows if fit.estimate.scores_every_row else 0
        sample = sample_rows(source, limit, seed, n_rows=n_scored)
        if len(sample) < 2:
            raise InputError(say("clusters.no_scores"), treating("impute"))
        points = Points(components.basis.scores(sample.x), sample.frequencies)
        tree, cloud = Tree.of(points), Cloud(points, _steps(sample, components))
        if wanted and wanted > (most := min(tree.most_groups, _MOST_CLUSTERS)):
            raise InputError(say("clusters.too_many", n=wanted, most=most), [_finding_the_number()])
        anchors = k_means(points, tree.centres(wanted)) if wanted else centres_apart(cloud, tree)
    found = profiles_of(source, components, anchors, points)
    touching = tuple(sorted((a + 1, b + 1) for a, b in cloud.touching(found.anchors))) if wanted else ()
    verdict = _verdict(len(anchors), touching, len(points), was_given=bool(wanted))
    return Clustering(**vars(found), components=components, verdict=verdict, touching=touching, tree=tree)


def _wanted(count: object) -> int | None:
    if count is None or (isinstance(count, str) and count == "auto"):
        return None
    if isinstance(count, bool) or not isinstance(count, int | np.integer) or count < 1:
        raise InputError(say("clusters.bad_count", value=count), [_finding_the_number()])
    return int(count)


def _finding_the_number() -> Remedy:
    return remedy(say("clusters.remedy.auto"), clusters="auto")


def _verdict(count: int, touching: tuple[tuple[int, int], ...], n_rows: int, *, was_given: bool) -> Verdict:
    if not was_given:
        return "found" if count > 1 else "too-few-rows" if n_rows < 3 * FEWEST_ROWS else "one-cloud"
    if not touching:
        return "apart" if count > 1 else "one"
    return "partly" if linked(count, ((a - 1, b - 1) for a, b in touching)).any() else "slices"


def _steps(sample: Part, components: Components) -> Floats:
    """For the weightiest variables that take few values, what one step on their scale adds to the scores."""
    per_unit = components.directions * components.fit.basis.centring.gain[:, None]
    sizes = np.linalg.norm(components.directions, axis=1) * components.fit.basis.centring.spread
    columns = np.argsort(-sizes, kind="stable")[:50]
    steps = []
    for cells in dense(sample.x[:: -(-len(sample) // 2000)][:, columns]).T:
        values, counts = np.unique(cells, return_counts=True)
        common = counts >= max(0.005 * len(cells), 1)
        is_discrete = common.sum() > 1 and counts[common & (counts > 1)].sum() > len(cells) / 2
        gaps = np.diff(values[common].astype(float)) if is_discrete else np.zeros(1)
        # A logarithm makes the steps unequal. A gap of many steps is a real one.
        steps.append(gaps[gaps <= 4 * np.median(gaps)].max())
    return np.asarray(per_unit[columns] * np.array(steps)[:, None])
