"""The last stage of a fit, however it was made."""

from collections.abc import Iterable

from eigenlens._advice.about_fit import advice_on
from eigenlens._engine.problem import Wanted
from eigenlens._engine.records import updated
from eigenlens._fit.fit import Call, Fit
from eigenlens._text.notes import Note
from eigenlens._write.guard import real_path


def concluded(fit: Fit, wanted: Wanted, notes: Iterable[Note], call: Call, inputs: Iterable[str] = ()) -> Fit:
    """The fit with the recommended count if that was asked for, its notes, and a record of its inputs."""
    if fit.method.counted_by == "recommendation":
        from eigenlens._stats.counting.count import count_components

        fit = fit.leading(max(count_components(fit).recommended, 1))
    inputs = (*fit.inputs, *inputs, *(str(real_path(path)) for path in call.paths if path != "-"))
    return updated(fit, notes=(*notes, *advice_on(fit, wanted, call.options)), call=call, inputs=inputs)
