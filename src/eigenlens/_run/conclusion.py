"""The last stage of a fit, however it was made."""

from eigenlens._advice.about_fit import with_advice
from eigenlens._engine.records import updated
from eigenlens._fit.fit import Call, Fit


def concluded(fit: Fit, call: Call, inputs: tuple[str, ...]) -> Fit:
    """The fit with the recommended count if that was asked for, the advice on it, and how it was made."""
    if fit.method.counted_by == "recommendation":
        from eigenlens._stats.counting.count import count_components

        fit = fit.leading(max(count_components(fit).recommended, 1))
    return updated(fit, notes=with_advice(fit.notes, fit, call.options), call=call, inputs=inputs)
