"""What a model remembers of its rows beyond S, so that its limits and verdicts hold their rates without them.

Each fact is a sum over many rows, and is worked out when it is first needed.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np

from eigenlens._engine.matrices import Floats, complete_rows
from eigenlens._engine.threads import single_threaded_blas
from eigenlens._fit.fit import Fit
from eigenlens._prepare.steps.categories import categories_of
from eigenlens._rows.chunks import Chunk
from eigenlens._rows.sampling import sample_rows
from eigenlens._text.errors import InputError

Facts = Mapping[str, Floats]

_MOST_CELLS, _MOST_ROWS = 2**22, 50_000
"""With more rows than this, long tails no longer move a spread by enough to matter."""
_MOST_LEFT_OUT_ROWS, _MOST_LEFT_OUT_CELLS = 500, 2**24
_MOST_COMPONENTS = 50
_WORK = 4e8
"""About as many multiplications as the refits may take."""


def with_row_facts(fit: Fit) -> Fit:
    """The fit, ready to be parted from its rows. If those have changed, it goes without their facts."""
    with suppress(InputError):
        return replace(fit, row_facts={**column_facts(fit), **distance_facts(fit)})
    return fit


def column_facts(fit: Fit, *, any_size: bool = False) -> Facts:
    """``kurtosis`` by variable. With weights also Kish's ``effective_rows`` and the ``unweighted_mean``."""
    n = fit.basis.n_rows
    is_small = n <= _MOST_ROWS and n * fit.shape.p <= _MOST_CELLS and fit.shape.access != "cluster"
    return _cached(fit, "column_facts", _measure_columns, is_wanted=is_small or any_size)


def distance_facts(fit: Fit) -> Facts:
    """For 1, 2, … components, the mean and variance of T², and those of Q over trace S.

    ``distances`` are those of rows left out of the fit in turn, where there are too few rows for the
    formulas. ``own_distances`` are those of the fitted rows, where these are categories or the answers
    behind a polychoric matrix, for which the formulas were not made.
    """
    n, p, k = fit.basis.n_rows, int(fit.basis.centring.active.sum()), len(fit.basis.values)
    is_short = 6 <= n <= _MOST_LEFT_OUT_ROWS and n * fit.shape.p <= _MOST_LEFT_OUT_CELLS
    is_wide = 2 * p >= fit.basis.weight and not fit.estimate.latent
    is_discrete = fit.estimate.latent or bool(categories_of(fit.recipe))
    return {
        **_cached(fit, ("distances", k), _distances_left_out, is_wanted=is_short and is_wide),
        **_cached(fit, ("own_distances", k), _own_distances, is_wanted=is_discrete),
    }


def _cached(fit: Fit, key: object, learn: Callable[[Fit], Facts], *, is_wanted: bool) -> Facts:
    """The facts at hand, with those from ``learn`` if the fit has its rows and they are wanted."""
    if fit.source is None or not is_wanted:
        return fit.row_facts
    if key not in fit.memo:
        with np.errstate(all="ignore"):
            fit.memo[key] = {name: each for name, each in learn(fit).items() if np.isfinite(each).all()}
    return {**fit.row_facts, **fit.memo[key]}


def _measure_columns(fit: Fit) -> Facts:
    centring, p = fit.basis.centring.standardised(), fit.shape.p

    def look(chunk: Chunk) -> Floats:
        """Rows of sums by variable: 1, w, w², z, w z² and w z⁴, over the cells that are there."""
        sums, inside = np.zeros((6, p)), ~np.isnan(chunk.frequencies)
        rows = np.flatnonzero(inside if across_gaps else inside & complete_rows(chunk.x))
        for span, z in centring.blocks(chunk.x[rows]):
            w, known = chunk.frequencies[rows[span]], ~np.isnan(z)
            z = np.where(known, z, 0)
            sums += [known.sum(axis=0), w @ known, w**2 @ known, z.sum(axis=0), w @ z**2, w @ (z * z) ** 2]
        return sums

    across_gaps = fit.estimate.across_gaps
    count, total, squared, plain, second, fourth = fit.rows().combine(look, lambda a, b: a + b)
    facts = {"kurtosis": np.where(second > 0, total * fourth / second**2, 3).round(2)}
    if fit.method.weights:
        facts["effective_rows"] = (total**2 / squared).max(keepdims=True)
        facts["unweighted_mean"] = centring.undo(plain / count)
    return facts


def _own_distances(fit: Fit) -> Facts:
    basis, sample = fit.basis, sample_rows(fit.rows(), min(_MOST_CELLS // fit.shape.p, _MOST_ROWS))
    if len(sample) < 2:
        return {}
    unit = np.sqrt(basis.centring.total_variance)
    lengths = basis.centring.squared_lengths(sample.x) / unit**2
    found = _distances(basis.scores(sample.x) / unit, basis.shares, lengths)
    return {"own_distances": _means_and_variances(found, sample.frequencies)}


def _distances_left_out(fit: Fit) -> Facts:
    centring, sample = fit.basis.centring, sample_rows(fit.rows(), _MOST_LEFT_OUT_ROWS)
    x = centring.apply(sample.x)[:, centring.active] / np.sqrt(centring.total_variance)
    (n, p), power, weights = x.shape, centring.scaling.power, sample.frequencies
    # Each refit scales the columns anew, unless that is slow. With so many rows it hardly matters.
    rescales = bool(power) and n**3 * p <= 10 * _WORK
    folds = min(int(np.clip(_WORK / n**3, 8, 20)), n)
    count = min(len(fit.basis.values), n - -(-n // folds) - 2, _MOST_COMPONENTS)
    if count < 1:
        return {}
    gram, found = x @ x.T, np.empty((n, count, 2))
    with single_threaded_blas():
        for fold in range(folds):
            out = np.arange(n) % folds == fold
            shares = np.where(out, 0, weights) / weights[~out].sum()
            if rescales:
                variances, before = shares @ (x - shares @ x) ** 2, np.average(x**2, axis=0, weights=weights)
                z = x * np.where(variances > 1e-9 * before, before / variances, 1) ** (power / 2)
                gram = z @ z.T
            means = gram @ shares
            centred = gram - means - means[:, None] + shares @ means
            roots = np.sqrt(shares[~out])
            values, vectors = np.linalg.eigh(centred[np.ix_(~out, ~out)] * np.outer(roots, roots))
            values, vectors = values[: -count - 1 : -1], vectors[:, : -count - 1 : -1]
            scores = centred[np.ix_(out, ~out)] @ (vectors * roots[:, None]) / np.sqrt(values)
            found[out] = _distances(scores, values / (1 - shares @ shares), centred.diagonal()[out])
    # The Gram matrix resolves no component, and no Q, that is under its rounding.
    is_resolved = (found[:, :, 1].mean(axis=0) > 1e-10) & np.isfinite(found).all(axis=(0, 2))
    count = int(np.cumprod(is_resolved).sum())
    return {"distances": _means_and_variances(found[:, :count], weights)} if count else {}


def _distances(scores: Floats, values: Floats, lengths: Floats) -> Floats:
    """Rows × numbers of components × (T², Q), from the rows' squared lengths."""
    left = np.maximum(lengths[:, None] - np.cumsum(scores**2, axis=1), 0)
    return np.stack([np.cumsum(scores**2 / values, axis=1), left], axis=2)


def _means_and_variances(distances: Floats, weights: Floats) -> Floats:
    shares = weights / weights.sum()
    means = np.tensordot(shares, distances, 1)
    variances = np.tensordot(shares, (distances - means) ** 2, 1) / (1 - shares @ shares)
    return np.stack([means, variances], axis=2).ravel()
