"""Exact, fast principal component analysis whose loadings are true correlations."""

from eigenlens._errors import AnalysisWarning, InputError
from eigenlens._notes import Note

__version__ = "0.1.0"
__all__ = ["AnalysisWarning", "InputError", "Note"]
