"""One whole run, as the command and the app make it: the fit, and what the options then ask of it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from eigenlens._fit.analysis import Analysis
from eigenlens._fit.fit import Fit
from eigenlens._fit.model import fit_of
from eigenlens._options import Options
from eigenlens._run.from_matrix import fit_matrix
from eigenlens._run.stages import fit_table

if TYPE_CHECKING:
    from eigenlens._stats.clusters.clustering import Clustering
    from eigenlens._stats.components import Components


@dataclass(frozen=True)
class Outcome:
    options: Options
    fit: Fit
    rotation: Components | None = None
    clusters: Clustering | None = None

    @property
    def stored(self) -> Fit:
        """The fit with its rotation and its clusters, as a model file holds it."""
        extended = self.clusters or self.rotation
        return extended.stored if extended else self.fit


def run(data: Any, options: Options) -> Outcome:
    """``data`` is anything that ``pca`` takes, or with ``options.matrix`` what ``pca_from_matrix`` takes."""
    return followed_up((fit_matrix if options.matrix else fit_table)(data, options.for_the_fit()), options)


def followed_up(fit: Fit, options: Options) -> Outcome:
    """The fit with its components flipped and rotated, and its rows clustered, where the options ask."""
    rotation = clusters = None
    own_flips, rotated_flips = options.flips()
    if own_flips:
        fit = fit_of(Analysis(fit).flip(*own_flips))
    if options.rotate:
        from eigenlens._stats.rotation.rotate import nothing_to_rotate, rotated

        if not rotated_flips and (note := nothing_to_rotate(fit)):
            fit = replace(fit, notes=(*fit.notes, note))
        else:
            rotation = rotated(fit, options.rotate, normalize=options.normalize).flipped(rotated_flips)
    if options.clusters is not None:
        from eigenlens._stats.clusters.clustering import clustered
        from eigenlens._stats.components import Components

        clusters = clustered(rotation or Components.of(fit), options.clusters)
    return Outcome(options, fit, rotation, clusters)
