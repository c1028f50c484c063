"""The way to the compiled loops for sparse tables, which need Numba (the extra ``fast``)."""

from functools import cache
from importlib import import_module
from types import ModuleType


@cache
def compiled_loops() -> ModuleType | None:
    """The module ``numba_loops``, or ``None`` if Numba is missing or does not work with this NumPy."""
    try:
        import_module("numba")
        return import_module("eigenlens._engine.numba_loops")
    except Exception:  # a broken installation raises errors of many kinds
        return None
