"""Everything that is said about a result. Each part is worked out once, when a view first asks for it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np

from eigenlens._advice.kind import table_kind
from eigenlens._engine.matrices import Floats, complete_rows
from eigenlens._fit.fit import Fit
from eigenlens._fit.ties import tied_components
from eigenlens._options import as_list
from eigenlens._prepare.steps.categories import categories_of
from eigenlens._rows.chunks import Chunk, Request
from eigenlens._run.outcome import Outcome
from eigenlens._stats.adequacy import Adequacy, measure_adequacy
from eigenlens._stats.components import Components
from eigenlens._stats.counting.count import ComponentCount, count_components
from eigenlens._stats.groups.describe import Description, describe_groups
from eigenlens._stats.groups.grouping import Grouping, coded_color, tested_groupings
from eigenlens._stats.outlying.outliers import Monitor
from eigenlens._stats.outlying.robust import Masked, masked_rows
from eigenlens._stats.outlying.standouts import Standouts, find_standouts
from eigenlens._stats.resampling.bootstrap import Stability, resample
from eigenlens._stats.rotation.rotate import components_of
from eigenlens._text import restate, say
from eigenlens._text.errors import InputError, NotApplicableError
from eigenlens._text.notes import Note
from eigenlens._views.summary import checks
from eigenlens._views.summary.interpretation import MOST_DESCRIBED, Interpretation
from eigenlens._views.summary.meaning import Meaning, meaning_of
from eigenlens._views.summary.retention import Retention, is_fixed, retention_of
from eigenlens._views.summary.row_names import RowNames
from eigenlens._views.summary.statements import Statement
from eigenlens._views.summary.terms import Terms

if TYPE_CHECKING:
    from eigenlens._stats.clusters.clustering import Clustering
    from eigenlens._stats.rotation.scales import Scoring

T = TypeVar("T")

MOST_NAMED_ROWS = 5
OUTLIER_LEVEL = 0.99
POORLY_CARRIED = 0.3
"""The communality under which the findings name a variable."""
_QUICK_CELLS, _QUICK_VARIABLES = 500_000, 300
"""Up to this size the recommendation takes about as long as starting the program."""
_LARGEST_INVERSE = 2000
"""The KMO measure inverts the correlation matrix, which past this many variables takes too long."""
_MOST_RESAMPLED_ITEMS = 40
_CHEAP_DIRECTIONS, _CHEAP_VARIABLES = 100, 1000
"""Up to these, 1,000 resamples take seconds."""


@dataclass(frozen=True, eq=False)
class Summary:
    """A part that does not apply to this result holds the refusal that says why."""

    fit: Fit
    rotation: Components | None = None
    color: object = None
    thorough: bool = True
    """False where a quick answer is expected: then a large table goes without the recommended count."""
    keep: tuple[Any, ...] = ()
    """The columns that a page may hold besides those of the analysis."""
    clusters: Clustering | None = None

    @classmethod
    def of(cls, result: object, function: str, color: object = None, keep: object = None) -> Self:
        """Of the result, model or rotation that was passed to ``function``."""
        components = components_of(result, function)
        return cls(components.fit, components if components.rotation else None, color, keep=(*as_list(keep),))

    @classmethod
    def of_outcome(cls, outcome: Outcome, *, thorough: bool = True) -> Self:
        """Of one whole run, with the colours and the columns that its options name."""
        options, keep = outcome.options, (*as_list(outcome.options.keep),)
        return cls(outcome.fit, outcome.rotation, options.color, thorough, keep, outcome.clusters)

    # How many components.

    @cached_property
    def choice(self) -> ComponentCount | None:
        """What the rules say, unless they cannot apply or were not worth waiting for."""
        fit = self.fit
        is_small = fit.shape.p <= _QUICK_VARIABLES and fit.basis.n_rows * fit.shape.p <= _QUICK_CELLS
        if self.thorough or fit.method.counted_by == "recommendation" or (is_small and not is_fixed(fit)):
            found = _attempt(lambda: count_components(fit))
            return None if isinstance(found, InputError) else found
        return None

    @cached_property
    def widest(self) -> Fit:
        """As fitted, but with a second component to draw if the matrix has one."""
        return self.fit if len(self.fit.components) > 1 else self.fit.leading(2)

    @cached_property
    def count(self) -> Retention:
        return retention_of(self.fit if is_fixed(self.fit) else self.widest, self.choice)

    @cached_property
    def kept(self) -> Fit:
        """The components that are interpreted."""
        return self.fit if is_fixed(self.fit) else self.widest.first(self.count.k)

    @cached_property
    def described(self) -> Fit:
        """Those of them that are put into words."""
        return self.kept.first(MOST_DESCRIBED)

    # What they measure.

    @cached_property
    def unrotated(self) -> Interpretation:
        return Interpretation(Components.of(self.described))

    @cached_property
    def interpreted(self) -> Interpretation:
        """The rotated components if there are any, since those are the ones to be read."""
        return Interpretation(self.rotation) if self.rotation else self.unrotated

    @cached_property
    def with_runner_up(self) -> Fit:
        """The kept components and the next one, if that was a close call or every plane shows it."""
        k, choice = self.count.k, self.choice
        if self.rotation or not choice or self.count.settled_by != "recommendation":
            return self.kept
        return self.kept if k > 1 and (choice.runner_up or 0) <= k else self.widest.leading(k + 1)

    @cached_property
    def runner_up(self) -> Meaning | None:
        wider, k = self.with_runner_up, self.count.k
        return meaning_of(Components.of(wider), k) if len(wider.components) > k else None

    @cached_property
    def poorly_carried(self) -> Terms:
        """The variables of which the kept components say little, with their communalities."""
        carried = self.communalities
        numbers = carried[: len(carried) - len(categories_of(self.fit.recipe))]
        poor = [int(k) for k in np.argsort(numbers, kind="stable") if numbers[k].round(2) < POORLY_CARRIED]
        return Terms() if self.count.settled_by == "default" else Terms.of(poor, carried, self.fit.names)

    @cached_property
    def communalities(self) -> Floats:
        return (self.rotation or Components.of(self.kept)).communalities

    @cached_property
    def groupings(self) -> list[Grouping]:
        """The supplementary categories and the colours' groups. A colour that cannot be used is refused."""
        return tested_groupings(self.fit, self.color)

    @cached_property
    def groups(self) -> Description | None:
        """How they differ on the interpreted components."""
        return describe_groups(self.interpreted.components, self.groupings) if self.groupings else None

    @cached_property
    def color_notes(self) -> list[Note]:
        return coded_color(self.fit, self.color)

    @cached_property
    def named_variables(self) -> list[int]:
        """Those that a sentence names apart from the components' meanings, for the tables to include."""
        names, rows = self.fit.names, self.standouts.rows if isinstance(self.standouts, Standouts) else ()
        noted = {name for note in self.fit.notes if checks.needs_checking(note) for name in note.subjects[:8]}
        return [
            *(self.runner_up.variables if self.runner_up else ()),
            *self.poorly_carried.positions,
            *(k for doubt in self.doubts for k in doubt.variables),
            *(cause.k for row in rows[:MOST_NAMED_ROWS] for cause in row.causes),
            *(k for k, name in enumerate(names) if name in noted),
        ]

    @cached_property
    def scales(self) -> Scoring | None:
        """Those of a questionnaire, if its components were rotated or there is only one."""
        from eigenlens._stats.rotation.scales import scoring_of

        has_answers = self.fit.source is not None and table_kind(self.fit) == "ratings"
        if not (has_answers and (self.rotation or self.count.k == 1)):
            return None
        found = _attempt(lambda: scoring_of(self.interpreted.components))
        return found if not isinstance(found, InputError) and found.is_questionnaire else None

    @property
    def coloring(self) -> object:
        """What a figure is to colour the rows by: what was asked for, or else the clusters."""
        has_groups = self.clusters is not None and self.clusters.n_clusters > 1
        return self.clusters if self.color is None and has_groups else self.color

    # How far they can be trusted.

    @cached_property
    def notes(self) -> list[Note]:
        """The fit's notes, with the lines of the rows set aside, and ties among the kept components only."""
        others = [self.row_names.placed(note) for note in self.fit.notes if note.code != "tied-components"]
        return [*others, *tied_components(self.kept.solution)]

    def note(self, code: str) -> Note | None:
        return next((note for note in self.notes if note.code == code), None)

    @cached_property
    def stability(self) -> Stability | InputError:
        p = self.fit.shape.p
        is_cheap = min(self.fit.basis.n_rows, p) <= _CHEAP_DIRECTIONS and p <= _CHEAP_VARIABLES
        resamples = 1000 if is_cheap else 200
        if self.fit.estimate.latent:  # each resample estimates every polychoric correlation again
            if p > _MOST_RESAMPLED_ITEMS:
                return NotApplicableError(say("summary.too_many_items_to_resample", p=p))
            resamples = 100
        return _attempt(lambda: resample(self.described, resamples))

    @property
    def unstable(self) -> list[str]:
        if isinstance(self.stability, InputError):
            return []
        return [self.described.components[j] for j in np.flatnonzero(~self.stability.stable)]

    @cached_property
    def adequacy(self) -> Adequacy | InputError:
        if _LARGEST_INVERSE < (p := self.fit.shape.p) < self.fit.basis.n_rows:
            return NotApplicableError(say("summary.too_wide_for_adequacy", p=p))
        return _attempt(lambda: measure_adequacy(self.fit))

    @cached_property
    def masking(self) -> Masked | InputError | None:
        """The outliers that a robust search finds and the ordinary limits miss."""
        return _attempt(lambda: masked_rows(self.kept))

    @cached_property
    def doubts(self) -> list[Statement]:
        """What to check, beyond what the notes say."""
        fit, masking, adequacy = self.fit, self.masking, self.adequacy
        hidden = [checks.about_masking(fit, masking, self.row_names)] if isinstance(masking, Masked) else []
        weak = () if isinstance(adequacy, InputError) else checks.about_adequacy(fit, adequacy)
        return [*hidden, *checks.about_the_table(fit), *weak]

    @property
    def to_check(self) -> list[Statement]:
        """All that is to be checked: what the notes say, and the doubts."""
        notes = filter(checks.needs_checking, [*self.fit.notes, *self.color_notes])
        noted = [Statement(restate(note.message), "item", remedies=note.remedies) for note in notes]
        return noted + self.doubts

    @property
    def checks(self) -> list[str]:
        return [statement.text for statement in self.to_check]

    # The rows.

    @cached_property
    def monitor(self) -> Monitor | InputError:
        return _attempt(lambda: Monitor.of(self.kept, OUTLIER_LEVEL, fitted=True))

    @cached_property
    def standouts(self) -> Standouts | InputError:
        if isinstance(monitor := self.monitor, InputError):
            return monitor
        return _attempt(lambda: find_standouts(self.fit.rows(), monitor))

    @cached_property
    def row_names(self) -> RowNames:
        return RowNames.of(self.fit.source)

    @cached_property
    def n_scored(self) -> tuple[int, int]:
        """How many of the fitted rows have scores, and how many of the others. A figure draws these."""

        def look(chunk: Chunk) -> tuple[int, int]:
            return int(chunk.fitted.sum()), int((np.isnan(chunk.frequencies) & complete_rows(chunk.x)).sum())

        return self.fit.rows().combine(look, lambda a, b: (a[0] + b[0], a[1] + b[1]), Request(refuse=None))


def _attempt(part: Callable[[], T]) -> T | InputError:
    try:
        return part()
    except InputError as refusal:
        return refusal
