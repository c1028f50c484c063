"""The ways in which a fit may have come by its centre and S. Each says what can be done with such a fit."""

from dataclasses import dataclass, replace

from eigenlens._engine.filling import Imputer
from eigenlens._engine.matrices import Floats
from eigenlens._engine.solve import Solution
from eigenlens._text import say
from eigenlens._text.notes import Note
from eigenlens._text.remedies import Remedy


@dataclass(frozen=True)
class Estimate:
    """Ask one of its fields. ``name`` only looks up a sentence, and stands in the JSON."""

    name: str
    refits: bool = True
    """Whether it was made from one table in this run, so that other rows could be fitted in the same way."""
    observed: bool = True
    """Whether eigenlens has seen the rows behind S. A given matrix may belong to no table at all."""
    pooled: bool = False
    """Whether S was put together from several parts of a table."""
    exact: bool = True
    """Whether S is exactly X_Cᵀ X_C / (n − 1), so that each λ is the variance of its scores."""
    across_gaps: bool = False
    """Whether rows with gaps took part."""
    fills_gaps: bool = False
    """Whether those rows were filled in, and so have scores."""
    latent: bool = False
    """Whether S and the loadings are those of normal variables thought to lie behind the answers.

    Their sampling error is larger than Pearson's, so tests and chance lines made for that do not hold.
    """
    knows_spectrum: bool = True
    """False where only the kept eigenvalues are at hand, with the sum of the others."""
    without_rows: str = "model.no_rows.other"
    """The key of the sentence that refuses a question about the rows where the fit holds none."""
    unmergeable: str | None = None
    """The key of the sentence that says why more rows cannot be added exactly, if they cannot."""
    to_merge: tuple[Remedy, ...] = ()
    """For an estimate across gaps, another treatment of those after which they could be."""

    @property
    def description(self) -> str:
        """How S was come by, in a sentence. It is empty for the usual way."""
        is_usual = self.refits and self.exact
        return "" if is_usual else say(f"fit.estimate.{'polychoric' if self.latent else self.name}")

    @property
    def scores_every_row(self) -> bool:
        """Whether each of the rows that took part has scores."""
        return self.fills_gaps or not self.across_gaps


COMPLETE = Estimate("complete")
"""From the rows that have no gap. A table without gaps is estimated so, whatever ``missing`` says."""
PAIRWISE = Estimate("pairwise", exact=False, across_gaps=True, unmergeable="merge.across_gaps")
IMPUTED = replace(PAIRWISE, name="imputed", fills_gaps=True)
POLYCHORIC = Estimate("polychoric", exact=False, latent=True, unmergeable="merge.polychoric")
GIVEN = Estimate("given", refits=False, observed=False, without_rows="model.no_rows.given")
MERGED = Estimate("merged", refits=False, pooled=True, without_rows="model.no_rows.merged")
SAVED = Estimate("saved", refits=False, knows_spectrum=False)
SAVED_POLYCHORIC = replace(POLYCHORIC, name="saved", refits=False, knows_spectrum=False)


@dataclass(frozen=True)
class Estimated:
    """What every way of estimating S ends with."""

    estimate: Estimate
    solution: Solution
    notes: tuple[Note, ...] = ()
    """About the estimate itself, such as the rows that it left out."""
    imputer: Imputer | None = None
    """Set where the fitted rows are those of the table with their gaps filled."""
    thresholds: tuple[Floats, ...] = ()
    """Those of a polychoric estimate."""
