"""Figures of a result, ready for a paper, in English or Japanese.

Each function draws on ``ax``, or on a new pyplot figure, and returns the axes; ``spaces``, ``images`` and
``control`` return a figure. None shows the figure or changes ``rcParams``.
``lang`` is ``"en"``, ``"ja"``, or ``None`` for the locale's.
"""

from eigenlens.plot._control import control
from eigenlens.plot._dendrogram import dendrogram
from eigenlens.plot._distances import outliers
from eigenlens.plot._foot import projection
from eigenlens.plot._heat_map import attention
from eigenlens.plot._images import images
from eigenlens.plot._loadings import loadings
from eigenlens.plot._planes import biplot, circle, scores
from eigenlens.plot._profile import profile
from eigenlens.plot._scree import scree
from eigenlens.plot._series import series
from eigenlens.plot._spaces import spaces

__all__ = [
    "attention",
    "biplot",
    "circle",
    "control",
    "dendrogram",
    "images",
    "loadings",
    "outliers",
    "profile",
    "projection",
    "scores",
    "scree",
    "series",
    "spaces",
]
