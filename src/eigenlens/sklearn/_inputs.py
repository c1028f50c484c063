"""The estimator's rows and weights, checked as scikit-learn checks them but without its scan for NaN."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from sklearn.utils import assert_all_finite, check_array

from eigenlens._engine.matrices import Floats, Matrix
from eigenlens._engine.moments import Moments
from eigenlens._read.containers.arrays import ArrayReader
from eigenlens._rows.chunks import Selection
from eigenlens._rows.columns import Columns
from eigenlens._rows.source import Source
from eigenlens._text import say
from eigenlens._text.errors import InputError

AS_STORED: dict[str, Any] = {
    # Any other type becomes the first. Whole numbers are converted block by block, which spares a copy.
    "dtype": [np.dtype(code) for code in ("f8", "f4", "i8", "i4", "i2", "i1", "u8", "u4", "u2", "u1", "?")],
    "accept_sparse": ("csr", "csc"),
    "ensure_all_finite": False,
}
"""Arguments for ``check_array``. NaN and infinity show in the sums that are taken anyway."""


def float_type(x: Matrix) -> np.dtype[Any]:
    """The type of the results for this input."""
    return np.dtype(np.float32 if x.dtype == np.float32 else np.float64)


def refuse_non_finite(x: Matrix) -> None:
    """Raise scikit-learn's own error for NaN or infinity, if there is any."""
    with np.errstate(all="ignore"):
        assert_all_finite(x, estimator_name="PCA", input_name="X")


def checked_weights(sample_weight: Any, n: int) -> Floats | None:
    if sample_weight is None:
        return None
    weights: Floats = check_array(
        np.full(n, sample_weight) if np.isscalar(sample_weight) else sample_weight,
        dtype=np.float64,
        ensure_2d=False,
        ensure_non_negative=True,
        input_name="sample_weight",
    )
    if weights.shape != (n,):
        raise InputError(say("estimator.weights_shape", shape=str(weights.shape), n=n))
    return weights


def source_of(x: Matrix, weights: Floats | None = None) -> Source:
    return Source(ArrayReader(x), Selection(Columns(range(x.shape[1])), weights=weights))


@contextmanager
def refusing_infinity(x: Matrix) -> Iterator[None]:
    """If the pass inside meets an infinity in ``x``, raise scikit-learn's error in place of ours."""
    try:
        yield
    except InputError:
        refuse_non_finite(x)
        raise


def refuse_gaps(x: Matrix, source: Source, moments: Moments) -> None:
    """Refuse ``x`` if its ``moments`` show that rows were left out, since the estimator drops none."""
    if moments.rows < x.shape[0]:
        refuse_non_finite(x)
    if moments.dropped:  # scikit-learn was told to assume that all is finite
        source.refuse(np.isnan)
