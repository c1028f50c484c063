"""What a fit has to say about its data and its answer."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

import numpy as np

from eigenlens._advice.serial_rows import serial_rows
from eigenlens._advice.skewed_columns import skewed_columns
from eigenlens._engine.basis import Basis
from eigenlens._engine.centring import Centring
from eigenlens._engine.matrices import EPS, dense
from eigenlens._engine.moments import Moments
from eigenlens._engine.parts import Shape
from eigenlens._engine.problem import Wanted
from eigenlens._engine.solve import Solution
from eigenlens._read.containers.label_texts import label_texts
from eigenlens._roles.given_matrix import looks_like_matrix
from eigenlens._roles.suspects import screen
from eigenlens._roles.total_columns import total_columns
from eigenlens._rows.source import Source
from eigenlens._text import say
from eigenlens._text.hints import respellings
from eigenlens._text.notes import Note

_DOMINANT_SHARE = 0.8
_SCREENED_ROWS = 10_000
_SCREENED_CELLS = 200_000


def dropped_rows(moments: Moments, names: Sequence[str], key: str = "notes.rows_dropped") -> Iterator[Note]:
    if moments.dropped:
        subjects, counts = costliest_columns(moments, names)
        message = say(key, n=moments.dropped, total=moments.dropped + moments.rows, columns=counts)
        yield Note("rows-dropped", "warning", message, subjects)


def costliest_columns(moments: Moments, names: Sequence[str]) -> tuple[tuple[str, ...], list[str]]:
    worst = [k for k in np.argsort(-moments.gaps, kind="stable")[:5] if moments.gaps[k]]
    return tuple(names[k] for k in worst), [
        say("notes.gaps_in", column=names[k], n=moments.gaps[k]) for k in worst
    ]


def suspicious_cells(
    source: Source, moments: Moments, left_out: Sequence[str], basis: Basis | None = None
) -> list[Note]:
    """Totals, codes, counters and the like, looked for at the ends of a file or frame.

    ``left_out`` are the labels of rows that were not fitted. With ``basis``, skew and time are looked at too.
    """
    schema, selection, columns = source.reader.schema, source.selection, source.selection.columns
    n, p = moments.rows + moments.dropped, len(columns.variables)
    is_bare = not schema.named and schema.origin is None
    if len(moments.shift) != p or schema.entries is not None or (is_bare and n != p):
        return []
    # A word such as 平均 may stand in any leading column that is not analysed, also among numbers.
    leading = range(min(5, schema.n_own))
    others = [k for k in leading if k != columns.label and k not in columns.variables]
    limit = min(max(_SCREENED_CELLS // p, 100), _SCREENED_ROWS)
    batch = source.reader.ends(
        columns.variables if selection.per is None else [*columns.variables, selection.per],
        others if columns.label is None else [*others, columns.label],
        limit,
    )
    read = dense(batch.numbers).astype(float)
    labels = batch.index if columns.label is None else batch.texts[-1]
    if labels is None:
        n_all = max(n + len(selection.excluded) + len(selection.supplementary), len(read))
        labels = np.array([row if row < limit else n_all - len(read) + row for row in range(len(read))])
    texts, unwanted = label_texts(labels), set(left_out)
    unwanted |= set(respellings(unwanted.difference(texts), texts).values())
    keep = [row for row, text in enumerate(texts) if text not in unwanted]
    more = [column[keep] for column in batch.texts[: len(others)]]
    numbers, texts = read[keep, :p], [texts[row] for row in keep]
    names = [schema.names[k] for k in columns.variables]
    if n <= 2 * p + 5 and looks_like_matrix(names, texts, numbers, is_square=n == p):
        return [Note("looks-like-matrix", "warning", say("screening.matrix"))]
    if is_bare:
        return []
    # A column after another that could be a variable is no axis.
    first = columns.variables[0]
    leads = first < 5 and all(schema.types[k] is None or k in schema.set_aside for k in range(first))
    notes = screen(
        names,
        numbers,
        texts,
        more,
        moments.rows,
        moments.shift + moments.offset,
        gaps_dropped=moments.dropped > 0,
        leading=("unnamed" if schema.numbered or not schema.named else "named") if leads else None,
    )
    notes += [*total_columns(names, numbers), *rounded_digits(source, moments.rows)]
    if basis is None:
        return notes
    preparation, head = selection.preparation, bisect_left(keep, limit)
    with np.errstate(all="ignore"):  # an excluded row may have any value
        if preparation:
            numbers, _ = preparation.apply(numbers, read[keep, p:], (), lambda *_: None)
        notes += skewed_columns(names, numbers, logged={*preparation.log, *preparation.log1p})
        labellings = [(labels[keep[:head]] if unwanted else labels[:head], source.label_name)]
        labellings += [(cells[:head], schema.names[k]) for k, cells in zip(others, more, strict=True)]
        notes += serial_rows(basis.centring.times(numbers[:head], basis.vectors[:, :2]), labellings)
    return notes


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

    batch, subjects = source.reader.ends(columns, columns, _SCREENED_ROWS // 10), []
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


def about_columns(centring: Centring, names: Sequence[str], shape: Shape) -> Iterator[Note]:
    if centring.has_constants:
        constant = tuple(names[k] for k in np.flatnonzero(~centring.active).tolist())
        yield Note("constant-column", "warning", say("notes.constant", columns=constant), constant)
    if dominant := dominant_column(centring):
        largest, share = dominant
        message = say("notes.dominant", column=names[largest], share=share)
        yield Note("dominant-column", "warning", message, (names[largest],))
    # Converting such a number to a float moves it by up to EPS/2 of its size.
    size = np.hypot(centring.mean, centring.std)
    if size.max() < 2.0**53:
        return
    rounded = (shape.resolution == 0) & (size >= 2.0**53) & (EPS * size > 1e-9 * centring.std)
    if subjects := tuple(names[k] for k in np.flatnonzero(rounded).tolist()):
        yield Note("low-precision", "warning", say("notes.large_integers", columns=subjects), subjects)


def about_components(solution: Solution, wanted: Wanted, tolerance: float, advice: str) -> Iterator[Note]:
    """``advice`` is the key of the sentence that says how a more exact answer can be had."""
    basis = solution.basis
    count = len(basis.values)
    if wanted.count is not None and count < wanted.count and (solution.rank or not solution.unresolved):
        yield Note("rank-deficient", "warning", say("notes.fewer_than_asked", asked=wanted.count, rank=count))
    elif solution.rank is not None:
        yield Note("rank-deficient", "info", say("notes.rank", rank=solution.rank))
    if solution.rank is not None:
        # What the rank left out as rounding may have more variance than a real component in smaller columns.
        lost = basis.centring.total_variance - basis.values.sum() - basis.residual.variance
        smaller = np.flatnonzero(basis.values < lost).tolist()
        if smaller and lost > 1e-10 * basis.centring.total_variance:
            name = f"PC{smaller[0] + 1}"
            yield Note("low-precision", "warning", say("screening.lost_component", before=name), (name,))
    if not solution.converged:
        yield Note("not-converged", "warning", say("notes.not_converged", tolerance=tolerance))
    if doubtful := tuple(f"PC{j + 1}" for j in solution.imprecise):
        message = say("notes.imprecise", components=doubtful, tolerance=tolerance, advice=say(advice))
        yield Note("low-precision", "warning", message, doubtful)
    elif solution.unresolved:
        message = say("notes.unresolved", last=f"PC{count}", solver=solution.solver, advice=say(advice))
        yield Note("low-precision", "warning", message, (f"PC{count + 1}",))
    yield from tied_components(solution)


def tied_components(solution: Solution) -> Iterator[Note]:
    """Neighbours whose gap is within its own sampling error. There are none while n is unknown."""
    basis = solution.basis
    values, error = basis.values.tolist() + solution.left_out[:1].tolist(), (2 / basis.weight) ** 0.5
    runs: list[list[int]] = []
    for j in (j for j in range(1, len(values)) if values[j - 1] - values[j] < values[j - 1] * error):
        if runs and runs[-1][-1] == j:
            runs[-1].append(j + 1)
        else:
            runs.append([j, j + 1])
    if runs:
        groups = [say("notes.tie_run", first=f"PC{run[0]}", last=f"PC{run[-1]}") for run in runs]
        subjects = tuple(f"PC{j}" for run in runs for j in run)
        yield Note("tied-components", "info", say("notes.tied", groups=groups), subjects)
