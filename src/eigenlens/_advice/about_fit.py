"""All the notes on a finished fit."""

from collections.abc import Iterable, Iterator

from eigenlens._advice.fit_notes import about_columns, about_components, rounded_digits
from eigenlens._advice.glimpse import glimpse
from eigenlens._advice.kind import table_kind
from eigenlens._advice.serial_rows import serial_rows
from eigenlens._advice.skewed_columns import skewed_columns
from eigenlens._advice.suited_steps import about_preparation
from eigenlens._advice.working_remedies import with_working_remedies
from eigenlens._engine.choice import repays_compiling
from eigenlens._engine.compiled import compiled_loops
from eigenlens._fit.fit import Fit
from eigenlens._options import Options
from eigenlens._text import say
from eigenlens._text.notes import Note


def with_advice(notes: Iterable[Note], fit: Fit, options: Options) -> tuple[Note, ...]:
    """``notes`` and then the advice. ``options`` made the fit, so that a remedy can suit them."""
    wanted = fit.method.wanted
    advice = "notes.try_auto" if options.solver != "auto" else "notes.try_fewer"
    if fit.source is None and fit.estimate.refits:  # an iterator
        advice = "notes.try_fewer" if fit.solution.solver == "qr" else "sources.try_qr"
    is_slow = fit.source and repays_compiling(fit.shape, wanted, options.solver) and not compiled_loops()
    return (
        *with_working_remedies(notes, fit, options),
        *([Note("could-be-faster", "info", say("speed.install_fast"))] if is_slow else ()),
        *_about_rows(fit, options),
        *about_columns(fit.basis.centring, fit.names, fit.shape, about_preparation(fit, options)),
        *about_components(fit.solution, wanted, fit.shape.tolerance, advice, _why_rank_is_low(fit)),
    )


def _about_rows(fit: Fit, options: Options) -> Iterator[Note]:
    """For a file or a frame. An array is left alone, since it may be one of thousands in a loop."""
    if fit.source is None or (schema := fit.source.reader.schema).entries is not None:
        return
    if (schema.named or schema.origin) and not fit.estimate.latent and (rows := glimpse(fit)):
        yield from rounded_digits(fit.source, fit.moments.rows)
        yield from skewed_columns(fit, rows, options)
        yield from serial_rows(fit, rows)


def _why_rank_is_low(fit: Fit) -> str | None:
    """Nothing where the recipe ties the variables together, as shares and categories do."""
    if fit.solution.rank is None or fit.recipe.reads_whole_rows or fit.recipe.beside.texts:
        return None
    is_closed = fit.solution.rank == fit.basis.centring.active.sum() - 1 and table_kind(fit) == "composition"
    return "advice.closed" if is_closed else "notes.rank"
