"""Kernel PCA as a scikit-learn transformer."""

import warnings
from dataclasses import replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from kpca_core._utils.arrays import Matrix, Vector
from kpca_core._utils.progress import Progress, checked_progress
from kpca_core.estimators.base import KernelTransformer
from kpca_core.estimators.precomputed import PRECOMPUTED, PrecomputedKernel
from kpca_core.kernels import Kernel
from kpca_core.kernels.matrix import MatrixKernel
from kpca_core.solvers import MEMORY, solve
from kpca_core.solvers.problem import sample_problem
from kpca_core.solvers.scores import oriented_scores, scores_and_residuals

_LEAST_RANK = 128  # scores are less accurate than eigenvalues, and a factor this small costs little


class KernelPCA(KernelTransformer):
    """Scores on the first `n_components` axes in feature space. If `centered`, scikit-learn's up to sign.

    A `kernel` of None is the Gaussian of median bandwidth. With "precomputed", `X` holds each row's
    similarities
    to the training rows, and `negative_share_` says how far that matrix is from semi-definite. `solver`,
    `tolerance`, `memory` and `seed` are as
    in `gram_spectrum`. Each axis is signed so that its largest training score in size is positive, and those
    past the data's rank score zero. After `fit`: `kernel_`, `eigenvalues_` (μ, which is scikit-learn's
    divided by m), `eigenvalue_errors_`, `solver_` and the whole `spectrum_`.

    Examples:
        >>> from kpca_core import LinearKernel
        >>> pca = KernelPCA(1, LinearKernel()).fit([[-1, 0], [-1, 0], [2, 0]])  # ordinary PCA
        >>> pca.transform([[3, 4]]).round(6), pca.residuals([[3, 4]]).round(6)
        (array([[3.]]), array([16.]))
    """

    def __init__(
        self,
        n_components: int = 2,
        kernel: Kernel | str | None = None,
        *,
        centered: bool = True,
        solver: str = "auto",
        tolerance: float | None = None,
        memory: int = MEMORY,
        seed: int = 0,
    ) -> None:
        self.n_components = n_components
        self.kernel = kernel
        self.centered = centered
        self.solver = solver
        self.tolerance = tolerance
        self.memory = memory
        self.seed = seed

    def fit(self, X: ArrayLike, y: object = None, *, progress: Progress | None = None) -> Self:
        """Find the axes of the rows of `X`, with reports to `progress`, and return self. `y` is ignored."""
        self._fit(X, progress)
        return self

    def fit_transform(self, X: ArrayLike, y: object = None, *, progress: Progress | None = None) -> Matrix:
        """Fit to `X`, with reports to `progress`, and return the training scores. `y` is ignored."""
        return self._fit(X, progress)

    def _fit(self, X: ArrayLike, progress: Progress | None) -> Matrix:
        points = self._points(X, fitting=True)
        kernel = self._chosen_kernel(self.kernel, points)
        problem = sample_problem(
            kernel,
            points,
            n_components=self.n_components,
            centered=self.centered,
            seed=self.seed,
            tolerance=self.tolerance,
            memory=self.memory,
            progress=progress,
        )
        problem = replace(problem, n_components=int(self.n_components), least_rank=_LEAST_RANK)
        solver = "dense" if self.kernel == PRECOMPUTED and self.negative_share_ else self.solver
        self.kernel_, self.spectrum_ = kernel, solve(problem, solver)
        self.eigenvalues_, self.eigenvalue_errors_ = self.spectrum_.eigenvalues, self.spectrum_.error
        self.solver_, self._n_features_out = self.spectrum_.solver, problem.n_components
        scores, self.signs_ = oriented_scores(self.spectrum_, points, problem.progress)
        return scores

    def transform(self, X: ArrayLike, *, progress: Progress | None = None) -> Matrix:
        """The scores of each row of `X`, a column an axis. The work reports to `progress`."""
        points = self._points(X)
        scores, _ = scores_and_residuals(self.spectrum_, points, checked_progress(progress))
        scores *= self.signs_
        return scores

    def _checked_matrix(self, gram: Matrix) -> PrecomputedKernel:
        given = MatrixKernel.of_gram(gram, centered=bool(self.centered), name="X")
        self.negative_share_ = given.negative_share
        if given.negative_share:
            share = f"its negative eigenvalues, {given.negative_share:.2%} of Σ|μ|, are left out"
            warnings.warn(f"X is not positive semi-definite: {share}", stacklevel=2)
        return PrecomputedKernel(given.error, given.constant_diagonal)

    def residuals(
        self, X: ArrayLike, *, diagonal: ArrayLike | None = None, progress: Progress | None = None
    ) -> Vector:
        """The squared distance of each row of `X` from the axes, large if novel. It reports to `progress`.

        A precomputed kernel needs each row's κ(x, x) as `diagonal`, unless the training rows all had the
        same.
        """
        points = self._points(X)
        if isinstance(self.kernel_, PrecomputedKernel):
            if self.negative_share_:
                raise ValueError("there are no residuals: the training matrix is not positive semi-definite")
            points[:, 1] = self.kernel_.own_lengths(len(points), diagonal)
        return np.concatenate(
            [rest for *_, rest in self.spectrum_.project(points, progress=checked_progress(progress))]
        )

    def score_samples(self, X: ArrayLike) -> Vector:
        """Minus the residuals of `X`: as with scikit-learn's outlier detectors, lower is more novel."""
        return -self.residuals(X)
