"""All the notes on a finished fit."""

from eigenlens._advice.fit_notes import about_columns, about_components
from eigenlens._engine.problem import Wanted
from eigenlens._fit.fit import Fit
from eigenlens._options import Options
from eigenlens._text.notes import Note


def advice_on(fit: Fit, wanted: Wanted, options: Options) -> list[Note]:
    """``options`` made the fit, so that a remedy can suit them."""
    advice = "notes.try_auto" if options.solver != "auto" else "notes.try_fewer"
    if fit.source is None and fit.estimate.refits:  # an iterator
        advice = "notes.try_fewer" if fit.solution.solver == "qr" else "sources.try_qr"
    return [
        *about_columns(fit.basis.centring, fit.names, fit.shape),
        *about_components(fit.solution, wanted, fit.shape.tolerance, advice),
    ]
