"""Exact, fast principal component analysis whose loadings are true correlations.

>>> import eigenlens
>>> eigenlens.pca([[2, 1], [-2, -1], [1, 2], [-1, -2]]).eigenvalues.round(3).tolist()
[6.0, 0.667]
"""

import importlib as _importlib
import typing as _typing

__version__ = "0.1.0"

# Each name is imported on first use, so that `eigenlens --help` starts at once.
_HOMES = {
    "Analysis": "_analysis",
    "AnalysisWarning": "_errors",
    "InputError": "_errors",
    "Model": "_model",
    "Note": "_notes",
    "Table": "_files.table",
    "adequacy": "_stats.adequacy",
    "align": "_stats.align",
    "attention": "_geometry.attention",
    "bootstrap": "_stats.bootstrap",
    "choose_components": "_stats.count",
    "compare": "_stats.compare",
    "convert": "_stats.convert",
    "describe": "_stats.describe",
    "example": "_examples",
    "explain": "_lesson.lesson",
    "explore": "_explorer.explorer",
    "load": "_model",
    "merge": "_merge",
    "outliers": "_stats.outliers",
    "pca": "_pca",
    "pca_from_matrix": "_from_matrix",
    "read_table": "_files.table",
    "rotate": "_stats.rotate",
    "verify": "_geometry.identities",
    "write_report": "_report.report",
}
__all__ = list(_HOMES)

if _typing.TYPE_CHECKING:
    from eigenlens import plot as plot
    from eigenlens._analysis import Analysis as Analysis
    from eigenlens._errors import AnalysisWarning as AnalysisWarning
    from eigenlens._errors import InputError as InputError
    from eigenlens._examples import example as example
    from eigenlens._explorer.explorer import explore as explore
    from eigenlens._files.table import Table as Table
    from eigenlens._files.table import read_table as read_table
    from eigenlens._from_matrix import pca_from_matrix as pca_from_matrix
    from eigenlens._geometry.attention import attention as attention
    from eigenlens._geometry.identities import verify as verify
    from eigenlens._lesson.lesson import explain as explain
    from eigenlens._merge import merge as merge
    from eigenlens._model import Model as Model
    from eigenlens._model import load as load
    from eigenlens._notes import Note as Note
    from eigenlens._pca import pca as pca
    from eigenlens._report.report import write_report as write_report
    from eigenlens._stats.adequacy import adequacy as adequacy
    from eigenlens._stats.align import align as align
    from eigenlens._stats.bootstrap import bootstrap as bootstrap
    from eigenlens._stats.compare import compare as compare
    from eigenlens._stats.convert import convert as convert
    from eigenlens._stats.count import choose_components as choose_components
    from eigenlens._stats.describe import describe as describe
    from eigenlens._stats.outliers import outliers as outliers
    from eigenlens._stats.rotate import rotate as rotate
else:

    def __getattr__(name: str) -> object:
        if name in ("plot", "sklearn"):
            return _importlib.import_module(f"eigenlens.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module 'eigenlens' has no attribute {name!r}")
        globals()[name] = getattr(_importlib.import_module(f"eigenlens.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__all__, "plot"]
