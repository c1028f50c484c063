"""The exceptions and the warning that eigenlens raises."""


class InputError(ValueError):
    """The data or an argument cannot be used. The message names the place, the value and the fix."""

    __module__ = "eigenlens"


class AnalysisWarning(UserWarning):
    """Something that a careful analyst would act on. It is also in the result's ``notes``."""

    __module__ = "eigenlens"


class NotApplicableError(InputError):
    """A table or figure does not apply to this result, though nothing is wrong with the data."""
