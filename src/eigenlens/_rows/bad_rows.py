"""A row that ends a pass. It is raised by its position on a thread or worker, and put into words later."""

from collections.abc import Mapping, Sequence

import numpy as np

from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._text.remedies import Remedy, remedy


class BadRowError(Exception):
    """The first argument is the row's position in the input."""


class BadCellError(BadRowError):
    """The others are the column's position (``None`` for the weights) and the value."""


class UnfitRowError(BadRowError):
    """The other says why a step of the recipe cannot take the row, which should be fitted."""


def explained(error: BadRowError, place: str, names: Sequence[str]) -> InputError:
    """``place`` says where the row is, and ``names`` are those of the table's columns."""
    if isinstance(error, UnfitRowError):
        return InputError(say("prepare.unfit_row", place=place, reason=error.args[1], others=""))
    _, column, value = error.args
    if column is None:
        return InputError(say("fit.bad_weight", place=place, value=value))
    if not np.isnan(value):
        return InputError(say("fit.infinite", place=place, column=names[column], value=value))
    drop = remedy(say("gaps.remedy.drop"), missing="drop")
    return InputError(say("fit.gap_refused", place=place, column=names[column], value=value), [drop])


def unfit_refusal(
    error: UnfitRowError, place: str, unfit: Mapping[int, str], own: int, n_rows: int, remedies: list[Remedy]
) -> InputError:
    """With the labels of all the ``unfit`` rows, among which that of ``error`` has the key ``own``."""
    label, labels = unfit.get(own), [label for row, label in unfit.items() if row != own]
    if label and label != str(error.args[0]) and getattr(place, "key", "") != "fit.row_named":
        place = say("prepare.labelled_row", label=label, place=place)
    if len(unfit) < n_rows / 2:
        leave_out = remedy(say("prepare.leave_rows_out", n=len(unfit)), exclude_rows=list(unfit.values()))
        remedies = [*remedies, leave_out]
    others = say("prepare.other_unfit_rows", n=len(labels), labels=labels) if labels else ""
    return InputError(say("prepare.unfit_row", place=place, reason=error.args[1], others=others), remedies)
