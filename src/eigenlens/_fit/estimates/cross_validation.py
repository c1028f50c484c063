"""How well each number of components predicts a cell from the rest of its row, in rows it has not seen."""

from collections.abc import Iterator

import numpy as np

from eigenlens._engine.centring import Centring
from eigenlens._engine.filling import Filler
from eigenlens._engine.matrices import Floats
from eigenlens._engine.moments import Moments
from eigenlens._engine.parts import Part
from eigenlens._engine.threads import in_parallel
from eigenlens._fit.estimates.pair_sums import PairSums, made_definite
from eigenlens._rows.sampling import as_copies, chosen_variables, sample_rows
from eigenlens._rows.source import Source
from eigenlens._text import say

MOST_COMPONENTS = 100
_FEWEST_ROWS = 5
_FOLDS = 10
_CELLS = 2**21
_ROUNDING = 1e-12
_PATIENCE = 3

Folds = Iterator[tuple[Floats, Floats]]
"""Each fold's weights for fitting and for testing."""


def cross_validate(
    source: Source, centring: Centring, moments: Moments, seed: int
) -> tuple[int | None, list[str]]:
    """The count that predicts best, if there is enough to predict from, and what was sampled for it."""
    p, gaps = int(centring.active.sum()), moments.pair_weight is not None
    if p < 2 or moments.weight < _FEWEST_ROWS:
        return None, [say("stats.cv_needs_more", n=_FEWEST_ROWS)]
    # As much as takes about a second. A row with gaps needs a regression of its own, and so counts more.
    width = min(p, 200 if gaps else max(400, _CELLS // moments.rows if moments.rows <= 400 else 0))
    limit = min(_CELLS // width // (8 if gaps else 1), 20_000)
    if source.shape.entries is None:  # the sample is drawn at full width
        limit = min(limit, max(16 * _CELLS // source.shape.p, 200))
    chosen = chosen_variables(centring, width, seed)
    sample = sample_rows(source, limit, seed, with_gaps=gaps)
    part, sampling = Part(sample.x[:, chosen], sample.weights), source.selection.sampling_factor is not None
    part = part if sampling else as_copies(part, limit)
    folds = _folds(part, seed, whole_rows=sampling)
    count = (_best_rank if gaps else _best_count)(part, centring.select(chosen), folds)
    sampled = len(sample) < moments.rows or width < p
    return count, [say("stats.cv_sample", n=len(sample), p=width)] if sampled else []


def _best_count(part: Part, centring: Centring, folds: Folds) -> int:
    """The count of least prediction error, for complete rows."""
    x = centring.apply(part.x) / centring.spread.max()
    errors = list(in_parallel(lambda fold: _errors(Part(x, fold[0]), Part(x, fold[1])), folds))
    total = np.sum([each[: min(map(len, errors))] for each in errors], axis=0)
    return int(np.argmax(total <= total.min() + _ROUNDING * total[0]))


def _folds(part: Part, seed: int, *, whole_rows: bool) -> Folds:
    """The copies that a frequency stands for part ways. A row with a sampling weight stays whole."""
    rng, weights = np.random.default_rng(seed), part.frequencies
    count = min(_FOLDS, int(max(weights.sum(), len(part))))
    further = np.zeros(len(part)) if whole_rows else np.minimum(np.ceil(weights) - 1, 2.0**53)
    shares = rng.multinomial(further.astype(np.int64), np.full(count, 1 / count)).astype(float)
    shares[rng.permutation(len(part)), np.arange(len(part)) % count] += weights - further
    return ((np.maximum(weights - test, 0), test) for test in shares.T if test.any())


def _errors(train: Part, test: Part) -> Floats:
    """Σ (residual / (1 − leverage))² over the test cells, for 0, 1, 2, … components.

    Dividing by 1 − Σ_j u_kj² gives the error that least squares makes without cell k itself.
    """
    mean = np.average(train.x, axis=0, weights=train.weights)
    u, z = _axes(_weighted_rows(train, mean)), _weighted_rows(test, mean)
    y = z @ u
    gram = y.T @ y
    # What each further component changes in each column's residual sum of squares.
    steps = u * (u @ (2 * np.triu(gram, 1) + np.diag(gram.diagonal())) - 2 * z.T @ y)
    squares = np.einsum("ij,ij->j", z, z)
    residuals = np.maximum(squares[:, None] + steps.cumsum(axis=1), _ROUNDING**1.25 * squares[:, None])
    free = np.maximum(1 - (u**2).cumsum(axis=1), _ROUNDING)
    return np.concatenate([[squares.sum()], (residuals / free**2).sum(axis=0)])


def _weighted_rows(part: Part, mean: Floats) -> Floats:
    used = part.frequencies > 0
    return np.asarray((part.x[used] - mean) * np.sqrt(part.frequencies[used, None]))


def _axes(x: Floats) -> Floats:
    """The leading eigenvectors, short of the last: with all of them no cell can be predicted."""
    n, p = x.shape
    values, vectors = np.linalg.eigh(x.T @ x if p <= n else x @ x.T)
    count = min(int((values > _ROUNDING * values[-1]).sum()), p - 1, MOST_COMPONENTS)
    values, vectors = values[::-1][:count], vectors[:, ::-1][:, :count]
    return vectors if p <= n else np.asarray(x.T @ vectors / np.sqrt(values))


def _best_rank(part: Part, centring: Centring, folds: Folds) -> int:
    """The same for rows with gaps, predicting as imputation does.

    Its shrinkage lets even the faintest component help a little. Least squares, as in ``_errors``, gains
    only from a component of over twice the noise variance. Such a one saves the shrunken prediction half
    of one variable's error, so that is the price of each component here.
    """
    part, fits = Part(centring.standardised().apply(part.x), part.weights), []
    for train, test in folds:
        sums = PairSums.of(Part(part.x, train))
        values, vectors = np.linalg.eigh(made_definite(sums.correlations())[0])
        fits.append((values[::-1], vectors[:, ::-1], sums.means, train.sum(), test))
    most = min(part.x.shape[1] - 1, int(min(fit[3] for fit in fits)) - 2, MOST_COMPONENTS)
    errors: list[float] = []
    for rank in range(max(most, 0) + 1):
        error = 0.0
        for values, vectors, mean, n, test in fits:
            filler, used = Filler.of(values[:rank], vectors[:, :rank], n), test > 0
            error += float(test[used] @ filler.held_out_errors(part.x[used] - mean))
        errors.append(error * (1 + rank / (2 * part.x.shape[1])))
        if rank >= np.argmin(errors) + _PATIENCE:
            break
    return int(np.argmin(errors))
