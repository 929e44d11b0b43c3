"""Kernel Fisher discriminant analysis."""

from collections.abc import Hashable, Mapping, Sequence
from copy import copy
from typing import Any, Self

from numpy.typing import ArrayLike, NDArray
from scipy.special import log_softmax, softmax
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from kpca_core.canonical.methods import DiscriminantFit
from kpca_core.canonical.search import Search
from kpca_core.canonical.views import View
from kpca_core.common import Indices, Matrix, Progress, Vector, checked_progress
from kpca_core.estimators.canonical import CanonicalEstimator, blas_threads, require_same_length
from kpca_core.estimators.labels import accuracy, checked_labels, checked_priors, numbered_classes
from kpca_core.kernels import Kernel
from kpca_core.solvers import MEMORY

Priors = ArrayLike | Mapping[Hashable, float]


class KernelFDA(ClassifierMixin, CanonicalEstimator):  # type: ignore[misc]
    """Linear discriminant analysis in feature space: Gaussian classes that share one covariance.

    After `fit`: `classes_`, `priors_`, `kernel_`, `reg_`, `cv_results_`, `n_components_` (at most one fewer
    than the classes), every direction's ν in `eigenvalues_`, and `error_`, a bound on the error in each.

    Args:
        n_components: Limits `transform` alone: predictions use every direction.
        kernel: None is the Gaussian of median bandwidth. One given by name takes `gamma`, `degree` and
            `coef0`.
        reg: The ridge, as a share of the covariance's trace.
        priors: Weights in the order of `classes_`, or by label. None takes the classes' shares of the rows.
        cv: A number of folds, or a `Search`, with which to choose the bandwidth and the ridge.
        tolerance: The share of that trace which the features may leave out. None is 0 up to 1,000 rows, and
            then 0.3·min(reg, 0.01).
        memory: The limit on the features, in bytes.
        seed: Fixes the landmarks, the folds, and the rows that give the median bandwidth.

    Examples:
        >>> X, y = [[-2], [-1.8], [-0.1], [0.1], [1.8], [2]], ["out", "out", "in", "in", "out", "out"]
        >>> KernelFDA().fit(X, y).predict([[-1.9], [0], [1.9]]).tolist()  # no threshold on x could do this
        ['out', 'in', 'out']
    """

    def __init__(
        self,
        n_components: int = 2,
        kernel: Kernel | str | None = None,
        reg: float = 1e-3,
        *,
        priors: Priors | None = None,
        cv: int | Search | None = None,
        tolerance: float | None = None,
        memory: int = MEMORY,
        seed: int = 0,
        gamma: float | None = None,
        degree: int = 3,
        coef0: float = 1.0,
    ) -> None:
        self.n_components = n_components
        self.kernel = kernel
        self.reg = reg
        self.priors = priors
        self.cv = cv
        self.tolerance = tolerance
        self.memory = memory
        self.seed = seed
        self.gamma, self.degree, self.coef0 = gamma, degree, coef0

    def fit(
        self, X: ArrayLike, y: ArrayLike, *, groups: ArrayLike | None = None, progress: Progress | None = None
    ) -> Self:
        """Find the directions that part the classes `y` of `X`, and return self.

        Along each, the spread within the classes, with the ridge, is 1. `cv` keeps the rows' `groups` whole.
        """
        points = self._start_fit(X, y)
        labels = checked_labels(y)
        require_same_length(points, "y", len(labels))
        self.classes_, numbers = numbered_classes(labels)
        priors = None if self.priors is None else checked_priors(self.priors, self.classes_)

        def fit_to(views: Sequence[View], held: Indices, rows: Indices, report: Progress) -> DiscriminantFit:
            return DiscriminantFit(views[0], numbers[held], len(self.classes_), priors, rows, report)

        with blas_threads(len(points)):
            samples = {"X": (self._chosen_kernel(self.kernel, points), points)}
            (self.kernel_,), fit = self._fit_views(
                samples, numbers, fit_to, groups, checked_progress(progress)
            )
            self.discriminant_ = fit.solve(self.reg_)
        self.projection_ = fit.view.projection(self.discriminant_.directions, fit.moments)
        self.eigenvalues_, self.error_ = self.discriminant_.eigenvalues, self._error(fit.view, fit.moments)
        self.priors_ = fit.priors
        self.n_components_ = self._n_features_out = min(int(self.n_components), len(self.eigenvalues_))
        return self

    def with_priors(self, priors: Priors) -> Self:
        """A copy that decides by other `priors`. The directions are the same, so nothing is refitted."""
        check_is_fitted(self)
        other = copy(self)
        other.priors, other.priors_ = priors, checked_priors(priors, self.classes_)
        return other

    def transform(self, X: ArrayLike) -> Matrix:
        """The leading variates of each row of `X`."""
        return self._variates(X)[:, : self.n_components_]

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The most probable class of each row of `X`."""
        variates = self._variates(X)
        labels: NDArray[Any] = self.classes_[self.discriminant_.classify(variates, self.priors_)]
        return labels

    def predict_proba(self, X: ArrayLike) -> Matrix:
        """Each class's posterior at each row of `X`. They are not calibrated, and tend to be too sure."""
        return softmax(self._log_scores(X), axis=1)

    def predict_log_proba(self, X: ArrayLike) -> Matrix:
        """The logarithm of each class's posterior at each row of `X`."""
        return log_softmax(self._log_scores(X), axis=1)

    def decision_function(self, X: ArrayLike) -> Vector | Matrix:
        """At `X`, the log-odds of the second of two classes. For more, log-posteriors plus a shared term."""
        scores = self._log_scores(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The accuracy on `X` against labels `y` of any kind, with rows weighed by any `sample_weight`."""
        chosen, labels = self.predict(X), checked_labels(y)
        require_same_length(chosen, "y", len(labels))
        return accuracy(chosen, labels, sample_weight)

    def _log_scores(self, X: ArrayLike) -> Matrix:
        variates = self._variates(X)
        return self.discriminant_.log_scores(variates, self.priors_)
