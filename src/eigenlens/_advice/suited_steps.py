"""The steps that suit counts, spectra and compositions, and the notes that offer them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from eigenlens._advice.fit_notes import about_dominance, dominant_column
from eigenlens._advice.glimpse import glimpse
from eigenlens._advice.kind import depths_differ, is_smooth, table_kind
from eigenlens._advice.variable_axis import variable_axis
from eigenlens._engine.matrices import Matrix, complete_rows, is_sparse
from eigenlens._fit.fit import Fit
from eigenlens._options import STEP_OPTIONS, Options
from eigenlens._prepare.recipe import Recipe
from eigenlens._prepare.spelling import parsed, preparing_with
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._text.notes import Note
from eigenlens._text.remedies import Remedy

_FEWEST_COUNTED, _FEWEST_GENES, _FEWEST_WAVELENGTHS = 10, 100, 50
_FOLLOWS = 0.9
_UNEQUAL_SPREADS = 10
_MOST_CELLS_TRIED = 5 * 10**6
"""Steps are tried on the rows before they are offered. Past this size only a warning is worth that pass."""
_IN_ONE_UNIT = ("counts", "spectra", "composition")

USUAL_RECIPES = (
    ("log",), ("log1p",), ("sqrt",), ("snv",), ("msc",), ("derivative1", "snv"), ("derivative2",), ("total",),
    ("hellinger",), ("clr",), ("size-factors", "log1p"), ("total:10000", "log1p", "top:2000"),
)  # fmt: skip
"""Those worth a place in a menu."""


def shares_one_unit(fit: Fit) -> bool:
    """Whether the variables' spreads can be compared, so that standardising is not called for."""
    return fit.recipe.reads_whole_rows or table_kind(fit) in _IN_ONE_UNIT


def suited_steps(fit: Fit) -> list[tuple[str, ...]]:
    """The recipes for the table's kind, best first, to judge by some of its rows."""
    kind, rows = table_kind(fit), glimpse(fit, spread=True)
    if rows is None or kind not in _IN_ONE_UNIT:
        return []
    x = rows.typed
    cells, p = x.data if is_sparse(x) else x, x.shape[1]
    if kind == "spectra":
        return [("snv",), ("derivative1", "snv")] if _may_be_light(fit) else []
    if kind == "composition":
        if not is_sparse(x) and not (cells == 0).any():
            return [("clr",), ("hellinger",)]
        # Half of the smallest part that was detected usually stands in for a zero.
        clr = (f"clr:{cells[cells > 0].min() / 2:.1g}",)
        # Where zeros abound, the log-ratios would mostly show that stand-in.
        return [clr, ("hellinger",)] if (cells > 0).sum() > 0.8 * x.shape[0] * p else [("hellinger",), clr]
    if p < _FEWEST_GENES:
        return [("hellinger",)]
    has_no_zero = np.asarray((x > 0).sum(axis=0)) == x.shape[0]
    depths = [("size-factors", "log1p")] if has_no_zero.mean() >= 0.1 else []
    return [*depths, ("total:10000", "log1p"), ("hellinger",)]


def _may_be_light(fit: Fit) -> bool:
    """Whether the curves could be spectra, which a series of dates or the points of a map are not."""
    axis = variable_axis(fit)
    is_dated = axis is not None and axis.values.dtype.kind == "M"
    is_long = (len(fit.recipe.inputs) or fit.shape.p) >= _FEWEST_WAVELENGTHS
    return is_long and not is_dated and not fit.naming.by_coordinates and is_smooth(fit)


def about_preparation(fit: Fit, options: Options) -> Iterator[Note]:
    """At most one warning that the table's first component is an artefact, or else the steps that suit it."""
    centring, names = fit.basis.centring, fit.names
    if (r := _correlation_with_totals(fit)) is not None:
        remedies = _offers(fit, options)
        message = say("advice.row_size", r=r, offer=_offer(remedies))
        yield Note("row-size", "warning", message, ("PC1",), remedies)
    elif (dominant := dominant_column(centring)) and not shares_one_unit(fit):
        yield from about_dominance(centring, names)
    elif dominant:
        largest, share = dominant
        remedies = _offers(fit, options)
        message = say("advice.dominant", column=names[largest], share=share, offer=_offer(remedies))
        yield Note("dominant-column", "warning", message, (names[largest],), remedies)
    elif _may_want_steps(fit) and (remedies := _offers(fit, options)):
        message = say(f"advice.kind.{table_kind(fit)}", offer=_offer(remedies))
        yield Note("suited-steps", "info", message, (), remedies)


def _may_want_steps(fit: Fit) -> bool:
    """What can be told without a look at the rows. Whoever passes a bare array is not told what it is."""
    if fit.recipe or fit.source is None:
        return False
    schema = fit.source.reader.schema
    is_large = (schema.entries or fit.basis.n_rows * fit.shape.p) > _MOST_CELLS_TRIED
    if is_large or not (schema.named or schema.origin):
        return False
    if fit.shape.p < _FEWEST_COUNTED and fit.moments.full:  # only a composition, whose totals vary little
        return bool(fit.moments.scatter.sum() < fit.moments.scatter.trace() / 2)
    return fit.shape.p >= _FEWEST_WAVELENGTHS or bool(fit.basis.centring.mean.min() >= 0)


def _correlation_with_totals(fit: Fit) -> float | None:
    """That of PC1 with the totals of a table of counts, if PC1 is little else."""
    basis, recipe = fit.basis, fit.recipe
    if fit.shape.p < _FEWEST_COUNTED or recipe.reads_whole_rows or recipe.beside.numbers:
        return None
    first = basis.vectors[:, 0]
    if basis.centring.mean.min() < 0 or abs(first.sum()) < 0.5 * abs(first).sum():
        return None
    if (rows := glimpse(fit, spread=True)) is None or table_kind(fit) != "counts":
        return None
    is_complete = complete_rows(rows.typed)
    typed: Matrix = rows.typed[is_complete]
    if typed.shape[0] < 4 or not depths_differ(typed):
        return None
    totals = np.asarray(typed.sum(axis=1))
    scores = basis.centring.times(rows.prepared[is_complete], first[:, None])
    with np.errstate(all="ignore"):
        r = abs(np.corrcoef([scores[:, 0], totals, np.log1p(totals)])[0, 1:]).max()
    return float(r) if r >= _FOLLOWS else None


def _offers(fit: Fit, options: Options) -> tuple[Remedy, ...]:
    """The suited recipes that the rows can take, each with any rows that must then be left out."""
    source, recipe = fit.source, fit.recipe
    # Each of them reads whole rows, so it would lose those whose gaps are now bridged.
    if source is None or recipe.reads_whole_rows or recipe.beside.numbers or fit.estimate.across_gaps:
        return ()
    is_large = (source.reader.schema.entries or fit.basis.n_rows * len(source.names)) > _MOST_CELLS_TRIED
    picking = [step.spelling for step in recipe.steps if step.is_linear and step.learns]
    found: list[Remedy] = []
    for words in suited_steps(fit):
        try:
            unfit = Recipe.learned(source.as_typed(), [parsed(word) for word in words]).unfit_rows()
        except InputError:
            continue
        if len(unfit) < fit.basis.n_rows / 2:
            found.append(preparing_with([*words, *picking], options.given(STEP_OPTIONS), [*unfit.values()]))
        if len(found) == (1 if is_large else 2):
            break
    return tuple(found)


def _offer(remedies: Sequence[Remedy]) -> str:
    if not remedies:
        return ""
    changes = remedies[0].changes
    values = {"python": str(changes["prepare"]), "command": ",".join(changes["prepare"])}
    if unfit := changes.get("exclude_rows"):
        return say("advice.offer_without", labels=unfit, **values)
    return say("advice.offer", **values)


class Recommendation(NamedTuple):
    value: object
    reason: str


def recommended(fit: Fit) -> dict[str, Recommendation]:
    """What to choose for the options ``scale``, ``prepare`` and ``rotate``, whichever way they were set."""
    kind, steps = table_kind(fit), suited_steps(fit)
    std = fit.basis.centring.std[fit.basis.centring.active]
    std = std / std.max()
    dominates = len(std) >= 3 and 1 / (std @ std) > 0.8
    if shares_one_unit(fit):
        scale = Recommendation(False, say("advice.why.one_unit"))
    elif dominates or std.min() < 1 / _UNEQUAL_SPREADS:
        scale = Recommendation(True, say("advice.why.unequal"))
    else:
        scale = Recommendation(False, say("advice.why.alike"))
    prepare = Recommendation(list(steps[0]) if steps else [], say(f"advice.why.{kind if steps else 'plain'}"))
    method, why = ("varimax", "ratings") if kind == "ratings" else (None, "unrotated")
    return {"scale": scale, "prepare": prepare, "rotate": Recommendation(method, say(f"advice.why.{why}"))}
