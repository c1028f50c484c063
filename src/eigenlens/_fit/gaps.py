"""What any fit has to say about gaps, and the remedies that it offers for them."""

from collections import Counter
from collections.abc import Iterator, Sequence

from eigenlens._engine.moments import Moments
from eigenlens._prepare.recipe import Recipe
from eigenlens._text import say
from eigenlens._text.arguments import excluding
from eigenlens._text.errors import InputError
from eigenlens._text.notes import Note
from eigenlens._text.remedies import Remedy, remedy


def can_be_spared(incomplete: int, complete: int) -> bool:
    """Whether dropping the rows that have gaps loses at most a fifth of them all."""
    return 4 * incomplete <= complete


def treating(*choices: str) -> tuple[Remedy, ...]:
    """The remedies that set ``missing`` to each of these."""
    return tuple(remedy(say(f"gaps.remedy.{choice}"), missing=choice) for choice in choices)


def without_estimating(complete: Moments, count: int = 1) -> tuple[Remedy, ...]:
    """Count the gaps as 0, or drop their rows if the complete ones are enough for ``count`` components."""
    return treating("drop", "zero") if complete.rows > count else treating("zero")


def feasible(remedies: Sequence[Remedy], recipe: Recipe) -> tuple[Remedy, ...]:
    """Without the one that counts a gap as 0, if a step would then refuse the row."""
    return tuple(each for each in remedies if each.changes.get("missing") != "zero" or recipe.takes_zeros)


def cannot_fill(moments: Moments, names: Sequence[str], because: str, solver: str = "auto") -> InputError:
    """The refusal where too many rows would be dropped, and their gaps cannot be imputed either."""
    sizes = {"n": moments.dropped, "total": moments.dropped + moments.rows}
    reason, columns = say(f"gaps.because.{because}", solver=solver), costliest_columns(moments, names)[1]
    remedies = without_estimating(moments)
    if because == "solver":
        remedies = (any_solver(), *remedies)
    return InputError(say("gaps.cannot_fill", reason=reason, columns=columns, **sizes), remedies)


def any_solver() -> Remedy:
    return remedy(say("gaps.remedy.any_solver"), solver="auto")


def dropped_rows(moments: Moments, names: Sequence[str], key: str, *choices: str) -> Iterator[Note]:
    """``choices`` are the values of ``missing`` that would use those rows."""
    if moments.dropped:
        subjects, counts = costliest_columns(moments, names)
        message = say(key, n=moments.dropped, total=moments.dropped + moments.rows, columns=counts)
        others = [excluding(subjects[:1])] if choices and len(set(names)) > 2 else []
        yield Note("rows-dropped", "warning", message, subjects, (*treating(*choices), *others))


def blank_rows_note(count: int) -> Iterator[Note]:
    if count:
        yield Note("rows-dropped", "warning", say("gaps.blank_rows", n=count))


def costliest_columns(moments: Moments, names: Sequence[str]) -> tuple[tuple[str, ...], list[str]]:
    """The few with the most gaps: their names, and each name with its count."""
    # A name that repeats is that of a column of categories, which all have the same gaps.
    worst = (+Counter(dict(zip(names, moments.gaps.tolist(), strict=True)))).most_common(5)
    counts: list[str] = [say("gaps.gaps_in", column=name, n=n) for name, n in worst]
    return tuple(name for name, _ in worst), counts
