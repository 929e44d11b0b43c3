"""Kernel sliced inverse regression."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils.validation import column_or_1d

from kpca_core.canonical.methods import RegressionFit, quantile_slices
from kpca_core.canonical.search import Search
from kpca_core.common import Matrix, Progress, Vector, checked_progress, checks
from kpca_core.estimators.canonical import CanonicalEstimator, blas_threads, require_same_length
from kpca_core.kernels import Kernel
from kpca_core.solvers import MEMORY


class KernelSIR(RegressorMixin, CanonicalEstimator):  # type: ignore[misc]
    """The `n_components` functions of X along which the means of y's slices differ most.

    y is cut at its quantiles into `n_slices`, with equal values kept together. `kernel`, `reg`, `cv`,
    `tolerance`, `memory`, `seed`, `gamma`, `degree` and `coef0` are as in `KernelFDA`.

    After `fit`: `kernel_`, `reg_`, `cv_results_`, `n_slices_`, `n_components_` (fewer than asked if slices or
    rank allow no more), the `eigenvalues_` ν, and `error_`, a bound on the error in each.

    Examples:
        >>> x = np.linspace(-1, 1, 200)
        >>> KernelSIR().fit(x[:, None], x**2).predict([[-0.9], [0.55]]).round(1)  # 0.81 and 0.30
        array([0.8, 0.3])
    """

    def __init__(
        self,
        n_components: int = 2,
        kernel: Kernel | str | None = None,
        reg: float = 1e-3,
        *,
        n_slices: int = 10,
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
        self.n_slices = n_slices
        self.cv = cv
        self.tolerance = tolerance
        self.memory = memory
        self.seed = seed
        self.gamma, self.degree, self.coef0 = gamma, degree, coef0

    def fit(
        self, X: ArrayLike, y: ArrayLike, *, groups: ArrayLike | None = None, progress: Progress | None = None
    ) -> Self:
        """Find the directions of `X`, and regress the response `y` on their variates. Return self.

        Each is signed to rise with y on the whole. `cv` keeps the rows' `groups` whole.
        """
        points = self._start_fit(X, y)
        n_slices, count = checks.whole("n_slices", self.n_slices, least=2), int(self.n_components)
        values = checks.points("y", y)
        response = column_or_1d(values, warn=np.asarray(y).ndim > 1)
        require_same_length(points, "y", len(response))
        if not np.ptp(response):
            raise ValueError(f"y is constant: every value is {response[0]:g}, so there is nothing to predict")
        checks.positive("the range of y", float(np.ptp(response)))
        with blas_threads(len(points)):
            (self.kernel_,), fit = self._fit_views(
                {"X": (self._chosen_kernel(self.kernel, points), points)},
                quantile_slices(response, n_slices),
                lambda views, held, rows, report: RegressionFit(
                    views[0], response[held], n_slices, count, rows, report
                ),
                groups,
                checked_progress(progress),
            )
            self.regression_ = fit.solve(self.reg_)
        self.projection_ = fit.view.projection(self.regression_.directions, fit.moments)
        self.eigenvalues_, self.error_ = self.regression_.eigenvalues, self._error(fit.view, fit.moments)
        self.n_slices_ = len(fit.shares)
        self.n_components_ = self._n_features_out = len(self.eigenvalues_)
        return self

    def transform(self, X: ArrayLike) -> Matrix:
        """The variates of each row of `X`."""
        return self._variates(X)

    def predict(self, X: ArrayLike) -> Vector:
        """The response at each row of `X`, by least squares on the variates."""
        variates = self._variates(X)
        return self.regression_.predict(variates)

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The R² of `predict` on `X` against `y`, with the rows weighed by any `sample_weight`."""
        if len(predicted := self.predict(X)) < 2:
            raise ValueError("X has only 1 sample, and R² needs at least 2")
        return float(r2_score(y, predicted, sample_weight=sample_weight))
