"""What a figure is of: the components of a result or a rotation, and those of them that were asked for."""

from dataclasses import dataclass, field

from eigenlens._engine.matrices import Floats
from eigenlens._fit.fit import Fit
from eigenlens._options import as_list
from eigenlens._stats.components import Components
from eigenlens._stats.rotation.rotate import components_of
from eigenlens._text import say
from eigenlens._text.arguments import one_of
from eigenlens._text.errors import InputError, NotApplicableError
from eigenlens._text.remedies import remedy

_MOST_BY_DEFAULT = 6


@dataclass(frozen=True, eq=False)
class PartlyKept(Components):
    """Any of these can be an axis of a plane, but only the first ``kept`` are interpreted."""

    kept: int = field(kw_only=True)


def subject_of(result: object, figure: str) -> Components:
    """A page and the command pass a fit or its components, where a user passes their public face."""
    if isinstance(result, Components):
        return result
    return Components.of(result) if isinstance(result, Fit) else components_of(result, f"plot.{figure}")


def two_of(shown: Components, components: object) -> list[int]:
    if len(shown.names) < 2:
        if shown.fit.basis.residual.variance == 0:
            raise NotApplicableError(say("plot.only_one_exists"))
        unset = ["variance"] if shown.fit.method.counted_by == "variance" else []
        keep_two = remedy(say("plot.keep_two"), unset=unset, n_components=2)
        raise NotApplicableError(say("plot.only_one_kept"), [keep_two])
    chosen = [shown.position(component) for component in as_list(components)]
    if len(chosen) != 2 or chosen[0] == chosen[1]:
        raise InputError(say("plot.two_components", value=str(components)))
    return chosen


def some_of(
    shown: Components, components: object, of_all: int = _MOST_BY_DEFAULT
) -> tuple[list[int], list[str]]:
    """The positions of those to draw, and the small print if the default leaves some out.

    The default is the first six, or the first ``of_all`` if all were kept for want of a count.
    """
    if components is not None:
        if not (chosen := [shown.position(component) for component in as_list(components)]):
            raise InputError(say("plot.no_components"))
        return chosen, []
    is_counted = shown.rotation or shown.fit.method.count_was_chosen or shown.fit.basis.residual.variance
    count = min(len(shown.names), _MOST_BY_DEFAULT if is_counted else of_all)
    return list(range(count)), [say("plot.first_components", shown=count)] if count < len(shown.names) else []


def latent_note(shown: Components) -> list[str]:
    """The small print for a figure of loadings that are not the observed variables' own."""
    return [say("plot.latent")] if shown.fit.estimate.latent else []


def title_of(shown: Components, j: int) -> str:
    return say("plot.component", name=shown.names[j], share=shown.shares[j])


def entries_of(shown: Components, of: str) -> tuple[Floats, str]:
    """The variables × components that ``of`` asks for, and what they are called."""
    if one_of("of", of, ("eigenvectors", "loadings")) == "loadings":
        return shown.loadings, loading_title(shown)
    # Rotated components are no eigenvectors, but they too are weighted sums of the variables.
    return shown.directions, say("plot.score_weight" if shown.rotation else "plot.entry")


def loading_title(shown: Components) -> str:
    return say(f"plot.of_kind.{shown.loading_kind}")
