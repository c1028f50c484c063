"""A fit, however it was made, and perhaps its rows: what every question and every view is given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any, Literal, Self

import numpy as np

from eigenlens._engine import memory
from eigenlens._engine.basis import Basis
from eigenlens._engine.matrices import EPS, Floats
from eigenlens._engine.moments import Moments, gather
from eigenlens._engine.parts import Shape
from eigenlens._engine.problem import Problem, Wanted
from eigenlens._engine.solve import Attempt, Solution, first_pass, plan, solve
from eigenlens._fit.estimates.estimate import COMPLETE, SAVED, Estimate
from eigenlens._fit.estimates.from_moments import solve_estimated, solve_matrix
from eigenlens._fit.stored import StoredReading, Turn
from eigenlens._options import Options
from eigenlens._prepare.recipe import Recipe
from eigenlens._roles.taken import Roles
from eigenlens._rows.fingerprint import Fingerprint
from eigenlens._rows.labelled import component_names
from eigenlens._rows.matching import Naming
from eigenlens._rows.source import Source
from eigenlens._text import say
from eigenlens._text.arguments import fraction, option_name, whole_number, without
from eigenlens._text.errors import InputError, NotApplicableError
from eigenlens._text.notes import Note
from eigenlens._text.remedies import remedy

WIDEST_KEPT_MATRIX = 4000
"""Up to this many variables, a fit that was pooled from others keeps S."""
FIRST_LOOK = 20
"""How many components are found at first where finding all would take too long."""
_LARGEST_WHOLE = 2500


@dataclass(frozen=True)
class Method:
    """How a fit was made, which says what may be inferred from it and how to make it again."""

    estimate: Estimate = COMPLETE
    """Where the centre and S came from."""
    counted_by: Literal["rank", "count", "variance", "recommendation"] = "count"
    """What settled the number of components. ``rank`` means that all were kept."""
    count: int | None = None
    variance: float | None = None
    """The count or the share that was asked for."""
    solver: str = "auto"
    """As asked for. ``Solution.solver`` is the one that answered."""
    weights: Literal["frequency", "sampling"] | None = None
    robust: bool = False

    @classmethod
    def keeping(cls, n_components: object, variance: object = None, **others: Any) -> Self:
        """From the user's arguments for the number of components, which are checked."""
        if variance is not None:
            if n_components is not None:
                raise InputError(say("fit.count_and_variance"), map(without, ("variance", "n_components")))
            if isinstance(variance, Real) and 1 < (percentage := float(variance)) <= 100:
                keep = remedy(say("fit.keep_share", share=percentage), variance=percentage / 100)
                raise InputError(say("fit.share", option=option_name("variance"), value=variance), [keep])
            share = fraction("variance", variance, up_to_one=True)
            return cls(counted_by="variance", variance=share, **others)
        if n_components is None or (isinstance(n_components, str) and n_components == "auto"):
            return cls(counted_by="rank" if n_components is None else "recommendation", **others)
        if isinstance(n_components, float | np.floating) and 0 < n_components <= 1:
            share = float(n_components)
            keep = remedy(say("fit.keep_share", share=100 * share), unset=["n_components"], variance=share)
            raise InputError(say("fit.count_is_a_share", value=n_components), [keep])
        return cls(count=whole_number("n_components", n_components, least=1), **others)

    @property
    def wanted(self) -> Wanted:
        return Wanted(self.count, self.variance)

    @property
    def count_was_chosen(self) -> bool:
        return self.counted_by != "rank"

    def require_poolable(self) -> None:
        """Refuse a fit whose S is no sum over its rows, since more rows could not be added to it exactly."""
        estimate = self.estimate
        if self.weights == "sampling":
            raise InputError(say("weights.sampling_not_mergeable"))
        if estimate.unmergeable or self.robust:
            unset = ["polychoric"] * (estimate.latent and estimate.refits) + ["robust"] * self.robust
            fixes = [remedy(each.label, unset=unset, **each.changes) for each in estimate.to_merge]
            fixes = fixes or ([without(*unset)] if unset else [])
            raise InputError(say(estimate.unmergeable or "merge.robust"), fixes)


@dataclass(frozen=True)
class Call:
    """The call that made a fit, so that a report can print it. Nothing is decided from this."""

    function: str
    options: Options
    paths: tuple[str, ...] = ()
    first: int | None = None
    """The argument of ``first``, if that was called on the result."""


@dataclass(frozen=True, eq=False)
class Fit:
    solution: Solution
    shape: Shape
    naming: Naming
    method: Method
    recipe: Recipe = field(default_factory=Recipe)
    notes: tuple[Note, ...] = ()
    source: Source | None = None
    """Its schema and selection are always valid; read the rows themselves through ``rows()``."""
    fingerprint: Fingerprint | None = None
    call: Call | None = None
    unknown: tuple[str, ...] = ()
    """Which of ``n_rows``, ``mean`` and ``std`` a given matrix came without.

    Without the first, ``basis.weight`` is NaN; without the second, so is the mean.
    """
    inputs: tuple[str, ...] = ()
    """The files and folders that were read, as absolute paths, so that no output replaces them."""
    roles: Roles | None = None
    """The table as taken. It names single rows, so a model has none."""
    reading: StoredReading = field(default_factory=StoredReading)
    rotation: Turn | None = None
    cluster_centres: Floats | None = None
    """Clusters × components, in the rotated scores if there is a rotation. A row belongs to the nearest."""
    row_facts: Mapping[str, Floats] = field(default_factory=dict)
    """What a model remembers of its rows beyond S, as vectors by name. They hold for fewer components too."""
    thresholds: tuple[Floats, ...] = ()
    """After a polychoric fit, where each latent variable passes from one answer to the next."""
    memo: dict[object, Any] = field(default_factory=dict)
    """Costly answers about the whole matrix, which flipped and shortened copies of this fit share."""

    @classmethod
    def restored(
        cls, basis: Basis, naming: Naming, moments: Moments | None = None, resolution: Floats | None = None
    ) -> Self:
        """The fit of a basis that was stored, with whatever else was kept of it."""
        centring, p = basis.centring, len(basis.vectors)
        if moments is None:
            with np.errstate(over="ignore"):
                sums = centring.mean, centring.remainder, centring.std**2 * (basis.weight - 1)
            moments = Moments.given(basis.n_rows, basis.weight, *sums)
        solution = Solution(basis, moments, "", np.empty(0), None, (), unresolved=False, converged=True)
        shape = Shape(basis.n_rows, np.full(p, EPS) if resolution is None else resolution)
        return cls(solution, shape, naming, Method(SAVED))

    @property
    def basis(self) -> Basis:
        return self.solution.basis

    @property
    def estimate(self) -> Estimate:
        return self.method.estimate

    @property
    def moments(self) -> Moments:
        return self.solution.moments

    @property
    def n_rows(self) -> int | None:
        return None if "n_rows" in self.unknown else self.basis.n_rows

    @property
    def variables(self) -> Sequence[Any]:
        """As results are labelled: text, a frame's whole numbers, or a pandas index of a field's points."""
        return self.naming.headings if self.naming.by_coordinates else list(self.naming.variables)

    @property
    def names(self) -> list[str]:
        """The variables as text."""
        return self.source.names if self.source else [str(name) for name in self.naming.variables]

    @property
    def components(self) -> list[str]:
        return component_names(len(self.basis.values))

    @property
    def matrix_name(self) -> str:
        """What was analysed, in a few words."""
        if self.recipe.beside.texts:
            return say("model.mixed" if self.recipe.inputs else "model.categories")
        matrix = "polychoric" if self.estimate.latent else self.basis.centring.scaling.matrix
        return say(f"model.{matrix}")

    @property
    def has_supplementary_columns(self) -> bool:
        return bool(self.source and self.source.selection.columns.supplementary)

    def position(self, component: object) -> int:
        """From 0, of a component given as ``"PC2"`` or ``2``."""
        return position_among(self.components, component)

    def rows(self) -> Source:
        """The source, once it is seen to hold the rows of the fit still."""
        if self.source is None:
            raise NotApplicableError(say(self.estimate.without_rows))
        return self.fingerprint.confirm(self.source) if self.fingerprint else self.source

    def require(self, what: str, *facts: str) -> None:
        """Refuse ``what`` if a given matrix came without one of these facts."""
        if lacking := [say(f"matrix.fact.{fact}") for fact in facts if fact in self.unknown]:
            raise NotApplicableError(say("matrix.lacks", what=what, facts=lacking))

    def full_moments(self) -> Moments:
        """With the whole p × p scatter, which may take a pass over the rows."""
        if self.moments.full:
            return self.moments
        if "full_moments" not in self.memo:
            if self.source is None:
                raise NotApplicableError(say("model.no_matrix"))
            p = self.shape.p
            memory.require(6.0 * p * p, say("fit.table_of", n=p, p=p), say("fit.use_the_maps"))
            self.memo["full_moments"] = gather(self.rows(), full=True)
        moments: Moments = self.memo["full_moments"]
        return moments

    def matrix(self) -> Floats:
        """S."""
        return self.basis.centring.covariance(self.full_moments())

    def first(self, count: int) -> Self:
        """Only the leading components, of those that were kept. The notes stay as they are."""
        return self if count >= len(self.basis.values) else self._with(self.solution.first(count))

    def signed(self, signs: Floats) -> Self:
        return self._with(replace(self.solution, basis=self.basis.signed(signs)))

    def leading(self, count: int | None = None) -> Self:
        """The first ``count`` components of the analysed matrix, or all, however many were kept.

        The kept ones keep their signs. A fit that holds neither S nor rows has no more to give.
        """
        basis, kept = self.basis, len(self.basis.values)
        more = len(self.solution.left_out) or (not self.estimate.knows_spectrum and basis.residual.variance)
        if not more or (count is not None and count <= kept) or not (self.source or self.moments.full):
            return self.first(count or kept)
        found = self._solved_again(Problem(self.shape, self.moments, basis.centring.scaling, Wanted(count)))
        vectors = found.basis.vectors
        shared, signs = min(kept, vectors.shape[1]), np.ones(vectors.shape[1])
        signs[:shared][(vectors[:, :shared] * basis.vectors[:, :shared]).sum(axis=0) < 0] = -1
        wider = replace(found.basis, centring=basis.centring, n_rows=basis.n_rows, weight=basis.weight)
        return self._with(replace(found, basis=wider.signed(signs) if (signs < 0).any() else wider))

    def without_rows(self) -> Self:
        """With nothing that tells of any one row, which a note may do."""
        return replace(self, notes=(), source=None, fingerprint=None, call=None, roles=None, memo={})

    def _with(self, solution: Solution) -> Self:
        """With other components, and so without what was learnt about the present ones."""
        return replace(self, solution=solution, rotation=None, cluster_centres=None)

    def _solved_again(self, problem: Problem) -> Solution:
        if self.source is None:
            return solve_matrix(problem)
        if not self.estimate.exact:
            return solve_estimated(problem, self.source if self.moments.full else self.rows())
        if self.solution.solver == "covariance":  # if the moments at hand are enough, no row is read again
            found = solve(problem, self.source, [Attempt("covariance")])
            if not found.unresolved:
                return found
        rows, attempts = self.rows(), plan(self.shape, problem.wanted)
        return solve(replace(problem, moments=first_pass(rows, attempts[0])), rows, attempts)


def position_among(components: list[str], component: object) -> int:
    """From 0, of a component given by its name or its number."""
    name = str(component).upper()
    name = components[0][:2] + name if name.isdigit() else name
    if name not in components:
        raise InputError(say("model.no_such_component", name=component, names=components))
    return components.index(name)


def all_are_affordable(shape: Shape) -> bool:
    """Whether every component of such a table can be found in seconds."""
    size = min(shape.n, shape.p)
    if shape.access == "cluster":  # no Gram solver there
        size = shape.p
    return size <= _LARGEST_WHOLE and size * shape.p <= 2**26 and memory.fits(4.0 * size * shape.p)
