"""The estimator for scikit-learn, which comes with the ``sklearn`` extra."""

from eigenlens._text import say as _say

try:
    from eigenlens.sklearn._estimator import PCA
except ImportError as error:
    if (error.name or "").partition(".")[0] != "sklearn":
        raise
    raise type(error)(_say("estimator.not_installed"), name="sklearn") from error

__all__ = ["PCA"]
