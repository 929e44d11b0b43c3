"""Kernel canonical correlation analysis."""

from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from kpca_core.canonical.methods import CorrelationFit
from kpca_core.canonical.pairs import pearson
from kpca_core.canonical.search import Search
from kpca_core.common import Matrix, Progress, Vector, checked_progress, checks
from kpca_core.estimators.canonical import CanonicalEstimator, blas_threads, require_same_length
from kpca_core.estimators.precomputed import PRECOMPUTED
from kpca_core.kernels import Kernel
from kpca_core.solvers import MEMORY
from kpca_core.solvers.spectrum import column_signs


class KernelCCA(CanonicalEstimator):
    """The `n_components` pairs of functions, one of X and one of Y, that correlate best.

    `kernel` serves both views unless there is a `kernel_y`; None is each view's own Gaussian of median
    bandwidth. `reg`, `cv`, `tolerance`, `memory`, `seed`, `gamma`, `degree` and `coef0` are as in
    `KernelFDA`, and apply to both views.

    After `fit`: `kernel_`, `kernel_y_`, `reg_`, `cv_results_`, `n_components_` (fewer than asked if the ranks
    allow no more), the regularised `correlations_` ρ, `error_` (a bound on the error in each ρ²), and the
    variates' `training_correlations_`. Those flatter even pure noise: judge by `correlate` on other rows.

    Examples:
        >>> x, new = np.random.default_rng(0).uniform(-1, 1, (2, 200, 1))  # x and x² are uncorrelated
        >>> round(KernelCCA(1).fit(x, x**2).score(new, new**2), 2)
        1.0
    """

    _kernel_parameters: ClassVar[tuple[str, ...]] = ("kernel", "kernel_y")
    _search_rank: ClassVar[int] = 400

    def __init__(
        self,
        n_components: int = 2,
        kernel: Kernel | str | None = None,
        reg: float = 1e-3,
        *,
        kernel_y: Kernel | str | None = None,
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
        self.kernel_y = kernel_y
        self.cv = cv
        self.tolerance = tolerance
        self.memory = memory
        self.seed = seed
        self.gamma, self.degree, self.coef0 = gamma, degree, coef0

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def fit(
        self,
        X: ArrayLike,
        Y: ArrayLike | None = None,
        *,
        y: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """Find the pairs for the views `X` and `Y` (or `y`), and return self.

        Each is signed so that X's largest training variate in size is positive. `cv` keeps `groups` whole.
        """
        Y = _either(Y, y)
        x = self._start_fit(X, Y)
        assert Y is not None
        if self.kernel_y == PRECOMPUTED:
            raise ValueError("kernel_y cannot be 'precomputed': only X can be a matrix")
        y = checks.points("Y", Y)
        require_same_length(x, "Y", len(y))
        samples = {
            "X": (self._chosen_kernel(self.kernel, x), x),
            "Y": (
                self._chosen_kernel(
                    self.kernel_y or (None if self.kernel == PRECOMPUTED else self.kernel), y
                ),
                y,
            ),
        }
        with blas_threads(len(x)):
            (self.kernel_, self.kernel_y_), fit = self._fit_views(
                samples,
                np.zeros(len(x), dtype=np.intp),
                lambda views, _, rows, report: CorrelationFit(views[0], views[1], rows, report),
                groups,
                checked_progress(progress),
            )
            pairs = fit.solve(self.reg_, int(self.n_components))
            u, v = fit.variates(pairs, np.arange(len(x)))
        signs = column_signs(u, x)
        pairs = replace(
            pairs, x_directions=pairs.x_directions * signs, y_directions=pairs.y_directions * signs
        )
        self.projection_ = fit.x.projection(pairs.x_directions, fit.x_moments)
        self.projection_y_ = fit.y.projection(pairs.y_directions, fit.y_moments)
        self.correlations_, self.training_correlations_ = pairs.correlations, pearson(u, v)
        self.error_ = min(1.0, self._error(fit.x, fit.x_moments) + self._error(fit.y, fit.y_moments))
        self.feature_names_y_ = _column_names(Y)
        self.n_components_ = self._n_features_out = len(pairs.correlations)
        return self

    def transform(
        self, X: ArrayLike, Y: ArrayLike | None = None, *, y: ArrayLike | None = None
    ) -> Matrix | tuple[Matrix, Matrix]:
        """The variates of `X`, and those of `Y` (or `y`) too if given. `fit_transform` gives X's alone."""
        Y = _either(Y, y)
        return self._variates(X) if Y is None else self._both_variates(X, Y)

    def correlate(self, X: ArrayLike, Y: ArrayLike) -> Vector:
        """The Pearson correlation of each pair of variates, on these rows of `X` and `Y`."""
        return pearson(*self._both_variates(X, Y))

    def score(self, X: ArrayLike, y: ArrayLike | None = None, *, Y: ArrayLike | None = None) -> float:
        """The correlation of the first pair, on these rows of `X` and `y` (or `Y`)."""
        if (second := _either(Y, y)) is None:
            raise ValueError("score needs the second view, Y")
        return float(self.correlate(X, second)[0])

    def _both_variates(self, X: ArrayLike, Y: ArrayLike) -> tuple[Matrix, Matrix]:
        u = self._variates(X)
        y, names = checks.points("Y", Y, len(self.projection_y_.origin)), _column_names(Y)
        if names and self.feature_names_y_ and names != self.feature_names_y_:
            raise ValueError("Y must have the columns that it had in fit, in the same order")
        require_same_length(u, "Y", len(y))
        self.kernel_y_.check_domain("Y", y)
        return u, self.projection_y_(y)


def _either(upper: ArrayLike | None, lower: ArrayLike | None) -> ArrayLike | None:
    """The second view, by either of the names that scikit-learn's CCA has had for it."""
    if upper is not None and lower is not None:
        raise ValueError("give the second view as Y or as y, not both")
    return lower if upper is None else upper


def _column_names(table: object) -> list[object]:
    return list(getattr(table, "columns", ()))
