"""The exceptions and the warning that eigenlens raises."""

import warnings
from collections.abc import Iterable

from eigenlens._text.notes import Note
from eigenlens._text.remedies import Remedy


class InputError(ValueError):
    """The data or an argument cannot be used. The message names the place, the value and the fix.

    ``remedies`` offers each fix as a change to the options. It is empty where no option would help.
    """

    __module__ = "eigenlens"

    def __init__(self, message: str = "", remedies: Iterable[Remedy] = ()) -> None:
        super().__init__(message)
        self.remedies = tuple(remedies)


class AnalysisWarning(UserWarning):
    """Something that a careful analyst would act on. It is also in the result's ``notes``."""

    __module__ = "eigenlens"
    note: Note | None = None


class NotApplicableError(InputError):
    """A table or figure does not apply to this result, though nothing is wrong with the data."""


def warn(note: Note, stacklevel: int) -> None:
    """Issue a note as a warning, from which its code and remedies can be had back."""
    warning = AnalysisWarning(note.message)
    warning.note = note
    warnings.warn(warning, stacklevel=stacklevel + 1)
