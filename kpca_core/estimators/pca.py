"""Kernel PCA as a scikit-learn transformer."""

import warnings
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import issparse
from sklearn.metrics import pairwise_kernels
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_array, check_is_fitted

from kpca_core.common import ArgumentError, Matrix, Progress, Vector, blocks, checked_progress, checks
from kpca_core.estimators.base import KernelTransformer
from kpca_core.estimators.precomputed import PRECOMPUTED, PrecomputedKernel
from kpca_core.kernels import FunctionKernel, Kernel
from kpca_core.kernels.matrix import MatrixKernel
from kpca_core.kernels.sparse import Rows, SparseKernel, dense_parts
from kpca_core.solvers import MEMORY, Spectrum, solve
from kpca_core.solvers.expansion import ExpansionAxes
from kpca_core.solvers.problem import Problem, sample_problem
from kpca_core.solvers.spectrum import oriented_scores, scores_and_residuals
from kpca_core.uses import Preimages, Subspace
from kpca_core.uses.subspace import LEAST_RANK

_NO_ROWS = "this estimator was pickled without any training rows to rebuild from: fit it again"
_FIRST_TRY = 32  # components, where a share of the variance is asked for


def _has_rows(pca: "KernelPCA") -> bool:
    if pca.kernel == PRECOMPUTED:
        raise AttributeError("a precomputed kernel has no rows to rebuild")
    if hasattr(pca, "spectrum_") and pca._way_back is None:
        raise AttributeError(_NO_ROWS)
    return True


class KernelPCA(KernelTransformer):
    """Scores on the first axes in feature space. If `centered`, scikit-learn's up to sign.

    Each axis is signed so that its largest training score in size is positive, and those past the data's rank
    score zero. After `fit`: `kernel_`, `n_components_`, `eigenvalues_` (μ, which is scikit-learn's divided by
    m), `eigenvalue_errors_`, `explained_variance_ratio_`, `solver_` and the whole `spectrum_`.

    Args:
        n_components: How many axes, up to the number of rows; or the share of the variance in feature space
            that they are to keep; or None, for all that differ from zero.
        kernel: None is the Gaussian of median bandwidth. "rbf", "poly", "linear" and "cosine" take `gamma`,
            `degree` and `coef0` as in scikit-learn. With "precomputed", `X` holds each row's similarities to
            the training rows, and `negative_share_` says how far that matrix is from semi-definite.
        solver: As in `gram_spectrum`, and so are `tolerance`, `memory` and `seed`.
        random_state: Takes the place of `seed`, if it is given.
        remove_zero_eig: Whether to leave out the axes whose eigenvalue is zero.
        kernel_params: Keywords for a `kernel` that is a function of two rows.

    The other arguments of scikit-learn's `KernelPCA` are taken, and have no effect. `solver` and `tolerance`
    do the work of `eigen_solver`, `tol`, `max_iter` and `iterated_power`. `inverse_transform` needs neither
    `fit_inverse_transform` nor `alpha`. `X` is never changed, whatever `copy_X`, and BLAS sets `n_jobs`.

    Examples:
        >>> from kpca_core import LinearKernel
        >>> pca = KernelPCA(1, LinearKernel()).fit([[-1, 0], [-1, 0], [2, 0]])  # ordinary PCA
        >>> pca.transform([[3, 4]]).round(6), pca.residuals([[3, 4]]).round(6)
        (array([[3.]]), array([16.]))
    """

    _takes_sparse = True
    _way_back: Preimages | None
    spectrum_: Spectrum
    signs_: Vector

    def __init__(
        self,
        n_components: int | float | None = 2,
        kernel: Kernel | str | None = None,
        *,
        centered: bool = True,
        solver: str = "auto",
        tolerance: float | None = None,
        memory: int = MEMORY,
        seed: int = 0,
        gamma: float | None = None,
        degree: int = 3,
        coef0: float = 1.0,
        random_state: int | np.random.RandomState | None = None,
        remove_zero_eig: bool = False,
        kernel_params: dict[str, Any] | None = None,
        eigen_solver: str = "auto",
        tol: float = 0,
        max_iter: int | None = None,
        iterated_power: int | str = "auto",
        fit_inverse_transform: bool = False,
        alpha: float = 1.0,
        copy_X: bool = True,
        n_jobs: int | None = None,
    ) -> None:
        self.n_components, self.kernel, self.centered = n_components, kernel, centered
        self.solver, self.tolerance, self.memory, self.seed = solver, tolerance, memory, seed
        self.gamma, self.degree, self.coef0, self.kernel_params = gamma, degree, coef0, kernel_params
        self.random_state, self.remove_zero_eig = random_state, remove_zero_eig
        self.eigen_solver, self.tol, self.max_iter = eigen_solver, tol, max_iter
        self.iterated_power, self.fit_inverse_transform = iterated_power, fit_inverse_transform
        self.alpha, self.copy_X, self.n_jobs = alpha, copy_X, n_jobs

    @property
    def _seed(self) -> int:
        if isinstance(state := self.random_state, np.random.RandomState):
            return int(state.randint(2**31))
        return super()._seed if state is None else checks.whole("random_state", state, least=0)

    def fit(self, X: ArrayLike, y: object = None, *, progress: Progress | None = None) -> Self:
        """Find the axes of the rows of `X`, and return self. `y` is ignored."""
        self._fit(X, progress)
        return self

    def fit_transform(self, X: ArrayLike, y: object = None, *, progress: Progress | None = None) -> Matrix:
        """Fit to `X`, and return the training scores. `y` is ignored."""
        return self._fit(X, progress)

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "spectrum_" in state and "_way_back" not in state:  # Its anchors are all the rows that it has.
            axes = self.spectrum_.axes
            own = isinstance(axes, ExpansionAxes) and Subspace.of(self.spectrum_, axes.anchors, self.signs_)
            self._way_back = Preimages(own) if own else None

    def _fit(self, X: ArrayLike, progress: Progress | None) -> Matrix:
        points = self._points(X, fitting=True)
        given = self.kernel
        if callable(given) and not isinstance(given, Kernel | type):
            given = FunctionKernel(partial(pairwise_kernels, metric=given, **self.kernel_params or {}))
        kernel = own = self._chosen_kernel(given, points)
        if issparse(points):
            kernel = SparseKernel(own, points)
            kernel.require_accurate()
            points = kernel.points
        problem = sample_problem(
            kernel,
            points,
            n_components=1,
            centered=self.centered,
            seed=self._seed,
            tolerance=self.tolerance,
            memory=self.memory,
            progress=progress,
        )
        self.kernel_, self.spectrum_ = own, self._solved(replace(problem, least_rank=LEAST_RANK), len(points))
        self.eigenvalues_, self.eigenvalue_errors_ = self.spectrum_.eigenvalues, self.spectrum_.error
        self.solver_, self._n_features_out = self.spectrum_.solver, len(self.eigenvalues_)
        scores, self.signs_ = oriented_scores(self.spectrum_, points, problem.progress)
        self._way_back = None
        if self.kernel != PRECOMPUTED:
            self._way_back = Preimages(Subspace.of(self.spectrum_, points, self.signs_))
        return scores

    def _solved(self, problem: Problem, rows: int) -> Spectrum:
        """The spectrum, as far as `n_components` asks."""
        solver = "dense" if self.kernel == PRECOMPUTED and self.negative_share_ else self.solver
        wanted, most = self.n_components, max(problem.rank, 1)
        if wanted is not None and not (isinstance(wanted, float | np.floating) and 0 < wanted < 1):
            count = checks.whole("n_components", wanted, most=checks.MAX_COMPONENTS)
            spectrum = solve(replace(problem, n_components=min(count, rows)), solver)
            return spectrum.first(max(spectrum.axes.count, 1)) if self.remove_zero_eig else spectrum
        count = most if wanted is None else min(_FIRST_TRY, most)
        while count <= checks.MAX_COMPONENTS:
            spectrum = solve(replace(problem, n_components=count), solver)
            found = int(np.searchsorted(np.cumsum(self._shares(spectrum)), wanted or np.inf)) + 1
            if found <= count or spectrum.axes.count < count or count == most:
                return spectrum.first(max(min(found, spectrum.axes.count), 1))
            count = min(4 * count, most)
        words = f"may need more than {checks.MAX_COMPONENTS:,} components here: give a whole number"
        raise ArgumentError("n_components", f"{wanted} {words}", joint="=")

    def _shares(self, spectrum: Spectrum) -> Vector:
        trace = spectrum.total
        if self.kernel == PRECOMPUTED and (negative := self.negative_share_):  # Of the positive ones' sum.
            trace = trace * (1 - negative) / (1 - 2 * negative) if negative < 0.5 else np.nan
        shares: Vector = spectrum.eigenvalues / (trace or np.nan)
        return shares

    @property
    def n_components_(self) -> int:
        """How many columns `transform` gives."""
        return len(self.eigenvalues_)

    @property
    def explained_variance_ratio_(self) -> Vector:
        """Each eigenvalue's share of the sum of them all, those past `n_components` included."""
        return self._shares(self.spectrum_)

    def _projected(self, rows: Rows, progress: Progress | None) -> tuple[Matrix, Vector]:
        """Checked rows' scores and residuals."""
        spectrum, report = self.spectrum_, checked_progress(progress)
        if isinstance(spectrum.kernel, SparseKernel):
            assert isinstance(spectrum.axes, ExpansionAxes)
            kernel, rows = spectrum.kernel.extended(rows)
            spectrum = replace(spectrum, kernel=kernel, axes=replace(spectrum.axes, kernel=kernel))
        parts = [scores_and_residuals(spectrum, part, report) for part in dense_parts(rows)]
        scores, residuals = map(np.concatenate, zip(*parts, strict=True)) if parts[1:] else parts[0]
        scores *= self.signs_
        return scores, residuals

    def transform(self, X: ArrayLike, *, progress: Progress | None = None) -> Matrix:
        """The scores of each row of `X`, a column an axis."""
        return self._projected(self._points(X), progress)[0]

    def inverse_transform(self, X: ArrayLike, *, progress: Progress | None = None) -> Matrix:
        """The rows that best fit the scores `X`: see `Preimages`."""
        check_is_fitted(self)
        if self.kernel == PRECOMPUTED:
            raise ValueError("kernel is 'precomputed', so there are no rows to go back to")
        if (way_back := self._way_back) is None:
            raise ValueError(_NO_ROWS)
        scores = checks.points("X", check_array(X))
        if scores.shape[1] != self.n_components_:
            raise ArgumentError("X", f"must have a score for each of the {self.n_components_} components")
        rows: Matrix = way_back(scores[:, : way_back.subspace.count], checked_progress(progress))
        return rows

    @available_if(_has_rows)  # type: ignore[untyped-decorator]
    def score(self, X: ArrayLike, y: object = None) -> float:
        """Minus the mean squared distance from the rows of `X` to their pre-images. `y` is ignored.

        It can choose a bandwidth. The residual cannot, since by that the widest kernel always wins.
        """
        rows, total = self._points(X), 0.0
        scores, _ = self._projected(rows, None)
        for block in blocks(len(scores), rows.shape[1], 2**22):
            total += float(np.square(self.inverse_transform(scores[block]) - rows[block]).sum())
        return -total / len(scores)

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
        """The squared distance of each row of `X` from the axes, large if novel.

        A precomputed kernel needs each row's κ(x, x) as `diagonal`, unless the training rows all had the
        same.
        """
        points = self._points(X)
        if isinstance(self.kernel_, PrecomputedKernel):
            if self.negative_share_:
                raise ValueError("there are no residuals: the training matrix is not positive semi-definite")
            points[:, 1] = self.kernel_.own_lengths(len(points), diagonal)
        return self._projected(points, progress)[1]

    def score_samples(self, X: ArrayLike) -> Vector:
        """Minus the residuals of `X`: as with scikit-learn's outlier detectors, lower is more novel."""
        return -self.residuals(X)
