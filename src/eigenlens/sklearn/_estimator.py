"""scikit-learn's interface to PCA."""

import warnings
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_array, validate_data

from eigenlens._engine.basis import Basis, Residual
from eigenlens._engine.centring import UNSCALED, Centring, Scaling
from eigenlens._engine.matrices import Floats, Matrix
from eigenlens._fit.fit import WIDEST_KEPT_MATRIX, Fit
from eigenlens._fit.model import Model
from eigenlens._read.tabular import made_up_names
from eigenlens._rows.matching import Naming
from eigenlens._text import say
from eigenlens._text.arguments import one_of, yes_or_no
from eigenlens._text.errors import AnalysisWarning, InputError, warn
from eigenlens._text.progress import showing_progress
from eigenlens.sklearn._density import Density
from eigenlens.sklearn._eigenvectors import components
from eigenlens.sklearn._inputs import AS_STORED, checked_weights, float_type, refuse_non_finite, source_of
from eigenlens.sklearn._n_components import Count
from eigenlens.sklearn._remembered import Tally, as_plain_data, from_plain_data
from eigenlens.sklearn._solving import Answer, solve_batch, solve_whole
from eigenlens.sklearn._transform import project

_SOLVERS = ("auto", "full", "covariance_eigh", "arpack", "randomized")


class PCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Exact PCA with the arguments, attributes, methods and signs of ``sklearn.decomposition.PCA``.

    ``components_`` holds the eigenvectors of S = X_Cᵀ X_C / (n − 1) as rows, ``explained_variance_`` its
    eigenvalues, and ``loadings_`` the correlations of the variables with the scores.

    Parameters
    ----------
    n_components : int, float, "mle" or None
        How many to keep, a share of the variance to exceed, Minka's choice, or min(n, p).
    scale : bool
        Divide each column by its standard deviation (divisor n − 1), so that S is the correlation matrix.
    whiten : bool
        Give the scores a variance of 1. Those on a component without variance are 0.
    copy, svd_solver, tol, iterated_power, n_oversamples, power_iteration_normalizer, random_state
        Accepted, and without effect: the answer is exact and the data is never changed.

    Examples
    --------
    >>> from eigenlens.sklearn import PCA
    >>> model = PCA(1).fit([[2, 1], [-2, -1], [1, 2], [-1, -2]])
    >>> model.explained_variance_.round(3), model.loadings_.round(3).ravel()
    (array([6.]), array([0.949, 0.949]))
    """

    __module__ = "eigenlens.sklearn"

    # The methods read the public attributes, since people flip, cut and assign them. These add to them.
    _exact: Centring | None = None
    """The standard deviations, and as ``remainder`` what ``mean_`` had to round away."""
    _tally: Tally | None = None
    _residual: Residual | None = None

    def __init__(
        self,
        n_components: float | Literal["mle"] | None = None,
        *,
        scale: bool = False,
        copy: bool = True,
        whiten: bool = False,
        svd_solver: str = "auto",
        tol: float = 0.0,
        iterated_power: int | Literal["auto"] = "auto",
        n_oversamples: int = 10,
        power_iteration_normalizer: str = "auto",
        random_state: Any = None,
    ) -> None:
        self.n_components = n_components
        self.scale = scale
        self.copy = copy
        self.whiten = whiten
        self.svd_solver = svd_solver
        self.tol = tol
        self.iterated_power = iterated_power
        self.n_oversamples = n_oversamples
        self.power_iteration_normalizer = power_iteration_normalizer
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:  # noqa: ARG002
        """Find the components. A weight is a frequency: 3 is that row three times. ``y`` is ignored."""
        self._fit(X, sample_weight)
        return self

    def fit_transform(self, X: Any, y: Any = None, sample_weight: Any = None) -> NDArray[Any]:  # noqa: ARG002
        """``fit``, then ``transform`` of the same rows."""
        return self._scores(self._fit(X, sample_weight))

    def partial_fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:  # noqa: ARG002
        """Add rows. The result is that of ``fit`` on all the rows so far, however they were split."""
        count, tally = self._checked_arguments(), self._tally
        if tally is None:
            x = check_array(X, estimator=self, input_name="X", **AS_STORED)
        else:
            x = validate_data(self, X, reset=False, **AS_STORED)
        before = tally.pool(self._basis() if self.__sklearn_is_fitted__() else None) if tally else None
        weights = checked_weights(sample_weight, x.shape[0])
        with showing_progress(False):
            answer, pool = solve_batch(before, x, weights, count, Scaling(float(self.scale)))
        if tally is None:
            validate_data(self, X, skip_check_array=True)
        dtype = np.result_type(float_type(x), tally.dtype if tally else np.float32)
        self._adopt(answer, Tally.of(pool, dtype))
        return self

    def transform(self, X: Any) -> NDArray[Any]:
        """The scores X_C U, divided by √λ if ``whiten``."""
        self._require_fit()
        return self._scores(validate_data(self, X, reset=False, **AS_STORED))

    def inverse_transform(self, X: Any) -> NDArray[Any]:
        """The rows that have these scores, Y Uᵀ, in the data's own units."""
        self._require_fit()
        scores = check_array(X, dtype=[np.float64, np.float32], ensure_min_features=0, input_name="X")
        if scores.shape[1] != (count := len(self.components_)):
            raise InputError(say("estimator.scores_width", found=scores.shape[1], expected=count))
        if self.whiten:
            scores = scores * np.sqrt(self.explained_variance_)
        rows: NDArray[Any] = scores @ self.components_
        if not (centring := self._centring()).scaling.keeps_units:
            rows *= centring.divisor
        rows += (centring.mean + centring.remainder).astype(rows.dtype)
        return rows

    def score_samples(self, X: Any) -> NDArray[Any]:
        """The log-likelihood of each row under probabilistic PCA; −∞, with a warning, if that is singular."""
        density = self._density()
        x = validate_data(self, X, reset=False, **AS_STORED)
        refuse_non_finite(x)
        dtype = np.result_type(float_type(x), self.components_)
        if density.singular:
            warnings.warn(AnalysisWarning(say("estimator.singular")), stacklevel=2)
            return np.full(x.shape[0], -np.inf, dtype)
        with showing_progress(False):
            return np.concatenate([*source_of(x).map(lambda chunk: density.logarithm(chunk.x))], dtype=dtype)

    def score(self, X: Any, y: Any = None) -> float:  # noqa: ARG002
        """The mean of ``score_samples``."""
        return float(self.score_samples(X).mean(dtype=float))

    def get_covariance(self) -> NDArray[Any]:
        """The model's covariance matrix, U (Λ − σ²) Uᵀ + σ² I, in the data's own units."""
        return self._density().covariance().astype(self.components_.dtype, copy=False)

    def get_precision(self) -> NDArray[Any]:
        """The inverse of ``get_covariance()``."""
        if (density := self._density()).singular:
            raise InputError(say("estimator.singular"))
        return density.precision().astype(self.components_.dtype, copy=False)

    @property
    def loadings_(self) -> NDArray[Any]:
        """r_kj = u_kj √λ_j / √s_kk, variables × components; NaN for a constant column."""
        basis = self._basis()
        if self._exact is None:  # put together by hand
            raise NotFittedError(say("estimator.not_fitted"))
        basis = replace(basis, centring=replace(basis.centring, std=self._exact.std))
        return basis.loadings.astype(self.components_.dtype, copy=False)

    @property
    def model_(self) -> Model:
        """The fit as an ``eigenlens.Model``, with the estimator's signs, to be saved, drawn or monitored.

        It has the components that have variance, and its scores are not whitened.
        """
        basis, tally, exact = self._basis(), self._tally, self._exact
        count = int((basis.values > 0).sum())
        if tally is None or exact is None or not count:
            raise NotFittedError(say("estimator.not_fitted"))
        centring, moments, p = replace(basis.centring, std=exact.std), tally.moments, len(exact.std)
        basis = replace(basis.first(count), centring=centring, n_rows=moments.rows, weight=moments.weight)
        if tally.root is not None and p <= WIDEST_KEPT_MATRIX:  # so that the model can be merged
            moments = tally.pool(None).full_moments()
        residual = self._residual
        if residual is None or len(self.components_) != self.n_components_:
            # In an older pickle, or after a cut by hand, only the sum of the other eigenvalues is known.
            others = min(moments.rows - 1, int(centring.active.sum())) - count
            left = max(centring.total_variance - float(basis.values.sum()), 0)
            residual = Residual().including(np.full(max(others, 0), left / max(others, 1)))
        names = getattr(self, "feature_names_in_", None)
        naming = Naming(tuple(made_up_names(p)), None, p) if names is None else Naming(tuple(map(str, names)))
        return Model(Fit.restored(replace(basis, residual=residual), naming, moments, tally.resolution))

    def __getstate__(self) -> dict[str, Any]:
        return as_plain_data(super().__getstate__())

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(from_plain_data(state))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "components_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        tags.input_tags.sparse = True
        return tags

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def _checked_arguments(self) -> Count:
        for name in "scale", "whiten", "copy":
            yes_or_no(name, getattr(self, name))
        one_of("svd_solver", self.svd_solver, _SOLVERS)
        return Count.of(self.n_components)

    def _fit(self, X: Any, sample_weight: Any) -> Matrix:
        count = self._checked_arguments()
        x = check_array(X, estimator=self, input_name="X", ensure_min_samples=2, **AS_STORED)
        weights = checked_weights(sample_weight, x.shape[0])
        with showing_progress(False):
            answer, tally = solve_whole(x, weights, count, Scaling(float(self.scale)))
        # Only now, so that refused rows leave an earlier fit as it was.
        validate_data(self, X, skip_check_array=True)
        self._adopt(answer, tally, stacklevel=4)
        return x

    def _adopt(self, answer: Answer | None, tally: Tally, stacklevel: int = 3) -> None:
        self._tally = tally
        if answer is None:
            self.__dict__.pop("components_", None)
            return
        basis, values, dtype = answer.basis, answer.values, answer.holding_type(tally.dtype)
        centring = basis.centring
        self.n_samples_, self.n_components_ = basis.n_rows, answer.count
        self.components_ = components(basis, answer.count, dtype)
        self.explained_variance_ = values.astype(dtype)
        self.explained_variance_ratio_ = (values / (centring.total_variance or 1)).astype(dtype)
        self.singular_values_ = (np.sqrt(values) * np.sqrt(max(basis.weight - 1, 0))).astype(dtype)
        self.noise_variance_ = dtype.type(answer.noise_variance)
        self.mean_ = centring.mean.astype(dtype)
        self._exact = replace(centring, remainder=(centring.mean - self.mean_) + centring.remainder)
        self._residual = basis.residual
        for note in answer.doubts:
            warn(note, stacklevel)

    def _require_fit(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(say("estimator.not_fitted"))

    def _centring(self) -> Centring:
        """Unlike the engine's, it lets a constant column through, since new rows may differ there."""
        mean: Floats = np.asarray(self.mean_, dtype=float)
        if self._exact is None:
            return Centring(mean, np.zeros(len(mean)), np.ones(len(mean)), UNSCALED)
        return replace(self._exact, mean=mean, std=np.where(self._exact.std > 0, self._exact.std, 1))

    def _basis(self) -> Basis:
        """The map alone, in float64; nothing that uses it counts rows."""
        self._require_fit()
        vectors: Floats = np.asarray(self.components_, dtype=float).T
        values: Floats = np.asarray(self.explained_variance_[: vectors.shape[1]], dtype=float)
        return Basis(self._centring(), values, vectors, Residual(), n_rows=0, weight=0)

    def _density(self) -> Density:
        return Density(self._basis(), float(self.noise_variance_))

    def _scores(self, x: Matrix) -> NDArray[Any]:
        scores = project(x, self._centring(), np.asarray(self.components_))
        if self.whiten:
            spreads = np.sqrt(self.explained_variance_)
            scores /= np.where(spreads > 0, spreads, np.inf)
        return scores
