"""What a fit has to say about its data and its answer."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from eigenlens._engine.centring import Centring
from eigenlens._engine.matrices import EPS
from eigenlens._engine.parts import Shape
from eigenlens._engine.problem import Wanted
from eigenlens._engine.solve import Solution
from eigenlens._fit.ties import tied_components
from eigenlens._rows.source import Source
from eigenlens._text import say
from eigenlens._text.notes import Note
from eigenlens._text.remedies import Remedy, remedy

_DOMINANT_SHARE = 0.8
_ROWS_CHECKED_FOR_DIGITS = 1000


def dominant_column(centring: Centring) -> tuple[int, float] | None:
    """The column that holds most of the variance because of its units, with its share."""
    largest = int(centring.spread.argmax())
    share = float(centring.spread[largest] ** 2 / centring.total_variance)
    dominates = share > _DOMINANT_SHARE and centring.scaling.power < 1 and centring.active.sum() >= 3
    return (largest, share) if dominates else None


def rounded_digits(source: Source, n_rows: int) -> Iterator[Note]:
    """Text and decimals that lost digits on becoming floats, by enough to move an eigenvalue."""
    schema = source.reader.schema
    columns = [k for k in schema.overlong if k in source.selection.columns.variables]
    if not columns:
        return
    from eigenlens._read.text.number_parsing import loses_digits

    batch, subjects = source.reader.ends(columns, columns, _ROWS_CHECKED_FOR_DIGITS), []
    for k, values, cells in zip(columns, batch.numbers.T, batch.texts, strict=True):
        values = values[np.isfinite(values)]
        size = np.abs(values).max(initial=0)
        if not 0 < size < (1e150 if schema.types[k] == np.float64 else 2.0**53):
            continue  # whole numbers past 2⁵³ have a note of their own
        # The roundings of different rows partly cancel.
        matters = EPS * size > 1e-9 * values.std() * np.sqrt(n_rows)
        if matters and loses_digits([str(cell) for cell in cells if cell is not None]):
            subjects.append(schema.names[k])
    if subjects:
        yield Note("low-precision", "warning", say("files.overlong", columns=subjects), tuple(subjects))


def about_dominance(centring: Centring, names: Sequence[str]) -> Iterator[Note]:
    """For a table whose columns may be in different units."""
    if dominant := dominant_column(centring):
        largest, share = dominant
        message = say("notes.dominant", column=names[largest], share=share)
        standardise = remedy(say("advice.standardise"), scale=True)
        yield Note("dominant-column", "warning", message, (names[largest],), (standardise,))


def about_columns(
    centring: Centring, names: Sequence[str], shape: Shape, dominance: Iterable[Note] | None = None
) -> Iterator[Note]:
    """``dominance`` is what to say of a dominant column, where the kind of table is known."""
    if centring.has_constants:
        constant = tuple(names[k] for k in np.flatnonzero(~centring.active).tolist())
        yield Note("constant-column", "warning", say("notes.constant", columns=constant), constant)
    yield from about_dominance(centring, names) if dominance is None else dominance
    if np.count_nonzero(shape.resolution) == shape.p:  # no column holds whole numbers
        return
    # Converting a large whole number to a float moves it by up to EPS/2 of its size.
    size = np.hypot(centring.mean, centring.std)
    rounded = (shape.resolution == 0) & (size >= 2.0**53) & (EPS * size > 1e-9 * centring.std)
    if subjects := tuple(names[k] for k in np.flatnonzero(rounded).tolist()):
        yield Note("low-precision", "warning", say("notes.large_integers", columns=subjects), subjects)


def about_components(
    solution: Solution, wanted: Wanted, tolerance: float, advice: str, low_rank: str | None = "notes.rank"
) -> Iterator[Note]:
    """``advice`` is the key of the sentence that says how a more exact answer can be had.

    ``low_rank`` is that of the reason why there are fewer directions than variables, unless that was meant.
    """
    basis = solution.basis
    count = len(basis.values)
    if wanted.count is not None and count < wanted.count and (solution.rank or not solution.unresolved):
        yield Note("rank-deficient", "warning", say("notes.fewer_than_asked", asked=wanted.count, rank=count))
    elif solution.rank is not None and low_rank:
        yield Note("rank-deficient", "info", say(low_rank, rank=solution.rank))
    if solution.rank is not None:
        # What the rank left out as rounding may have more variance than a real component in smaller columns.
        lost = basis.centring.total_variance - basis.values.sum() - basis.residual.variance
        smaller = np.flatnonzero(basis.values < lost).tolist()
        if smaller and lost > 1e-10 * basis.centring.total_variance:
            name = f"PC{smaller[0] + 1}"
            yield Note("low-precision", "warning", say("advice.lost_component", before=name), (name,))
    if not solution.converged:
        yield Note("not-converged", "warning", say("notes.not_converged", tolerance=tolerance))
    if doubtful := tuple(f"PC{j + 1}" for j in solution.imprecise):
        message = say("notes.imprecise", components=doubtful, tolerance=tolerance, advice=say(advice))
        yield Note("low-precision", "warning", message, doubtful, _solver_remedies(advice))
    elif solution.unresolved:
        message = say("notes.unresolved", last=f"PC{count}", solver=solution.solver, advice=say(advice))
        yield Note("low-precision", "warning", message, (f"PC{count + 1}",), _solver_remedies(advice))
    yield from tied_components(solution)


def _solver_remedies(advice: str) -> tuple[Remedy, ...]:
    solver = {"notes.try_auto": "auto", "sources.try_qr": "qr"}.get(advice)
    return (remedy(say("advice.use_solver", solver=solver), solver=solver),) if solver else ()
