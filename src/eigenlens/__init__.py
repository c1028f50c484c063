"""Exact, fast principal component analysis whose loadings are true correlations.

>>> import eigenlens
>>> eigenlens.pca([[2, 1], [-2, -1], [1, 2], [-1, -2]]).eigenvalues.round(3).tolist()
[6.0, 0.667]
"""

import importlib as _importlib
import typing as _typing

__version__ = "0.3.0"

# Each name is imported on first use, so that `eigenlens --help` starts at once.
_HOMES = {
    "Analysis": "_fit.analysis",
    "AnalysisWarning": "_text.errors",
    "InputError": "_text.errors",
    "Model": "_fit.model",
    "Note": "_text.notes",
    "Table": "_read.table",
    "adequacy": "_stats.adequacy",
    "align": "_stats.comparing.align",
    "attention": "_stats.attention",
    "bootstrap": "_stats.resampling.bootstrap",
    "choose_components": "_stats.counting.count",
    "cluster": "_stats.clusters.cluster",
    "compare": "_stats.comparing.compare",
    "convert": "_stats.convert",
    "describe": "_stats.groups.describe",
    "example": "_examples",
    "explain": "_views.lesson.lesson",
    "explore": "_views.explorer.explorer",
    "load": "_fit.model",
    "merge": "_run.merge",
    "outliers": "_stats.outlying.outliers",
    "pca": "_run.pca",
    "pca_from_matrix": "_run.from_matrix",
    "read_table": "_read.table",
    "rotate": "_stats.rotation.rotate",
    "verify": "_stats.identities",
    "write_report": "_views.report.report",
}
__all__ = list(_HOMES)

if _typing.TYPE_CHECKING:
    from eigenlens import plot as plot
    from eigenlens._examples import example as example
    from eigenlens._fit.analysis import Analysis as Analysis
    from eigenlens._fit.model import Model as Model
    from eigenlens._fit.model import load as load
    from eigenlens._read.table import Table as Table
    from eigenlens._read.table import read_table as read_table
    from eigenlens._run.from_matrix import pca_from_matrix as pca_from_matrix
    from eigenlens._run.merge import merge as merge
    from eigenlens._run.pca import pca as pca
    from eigenlens._stats.adequacy import adequacy as adequacy
    from eigenlens._stats.attention import attention as attention
    from eigenlens._stats.clusters.cluster import cluster as cluster
    from eigenlens._stats.comparing.align import align as align
    from eigenlens._stats.comparing.compare import compare as compare
    from eigenlens._stats.convert import convert as convert
    from eigenlens._stats.counting.count import choose_components as choose_components
    from eigenlens._stats.groups.describe import describe as describe
    from eigenlens._stats.identities import verify as verify
    from eigenlens._stats.outlying.outliers import outliers as outliers
    from eigenlens._stats.resampling.bootstrap import bootstrap as bootstrap
    from eigenlens._stats.rotation.rotate import rotate as rotate
    from eigenlens._text.errors import AnalysisWarning as AnalysisWarning
    from eigenlens._text.errors import InputError as InputError
    from eigenlens._text.notes import Note as Note
    from eigenlens._views.explorer.explorer import explore as explore
    from eigenlens._views.lesson.lesson import explain as explain
    from eigenlens._views.report.report import write_report as write_report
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
