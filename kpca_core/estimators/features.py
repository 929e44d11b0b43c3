"""An explicit feature map as a scikit-learn transformer."""

from typing import Self

from numpy.typing import ArrayLike

from kpca_core.common import Matrix, Progress, checks
from kpca_core.estimators.base import KernelTransformer
from kpca_core.kernels import Kernel
from kpca_core.solvers import MEMORY
from kpca_core.solvers.cholesky import MAX_RANK, factorise
from kpca_core.solvers.problem import sample_problem


class KernelFeatures(KernelTransformer):
    """Features F with FF′ ≈ K, so that a linear method on them is a kernel method.

    Features are added until they leave at most `tolerance` of K's trace, or until there are `n_components` of
    them (None: up to 4,000), or until they fill `memory` bytes. A `kernel` of None is the Gaussian of median
    bandwidth, and one given by name takes `gamma`, `degree` and `coef0`. After `fit`: `kernel_`,
    `n_components_`, the `landmarks_` that `seed` drew to build them on, and `error_` = trace(K − FF′)/m,
    which bounds how far any eigenvalue of FF′/m is from K/m's. That is the error on the training rows alone:
    new rows can have a larger one.
    """

    def __init__(
        self,
        n_components: int | None = None,
        kernel: Kernel | str | None = None,
        *,
        tolerance: float = 1e-8,
        memory: int = MEMORY,
        seed: int = 0,
        gamma: float | None = None,
        degree: int = 3,
        coef0: float = 1.0,
    ) -> None:
        self.n_components = n_components
        self.kernel = kernel
        self.tolerance = tolerance
        self.memory = memory
        self.seed = seed
        self.gamma, self.degree, self.coef0 = gamma, degree, coef0

    def fit(self, X: ArrayLike, y: object = None, *, progress: Progress | None = None) -> Self:
        """Choose the landmarks from `X`, and return self. `y` is ignored."""
        most = (
            MAX_RANK
            if self.n_components is None
            else checks.whole("n_components", self.n_components, most=checks.MAX_COMPONENTS)
        )
        tolerance = checks.probability("tolerance", self.tolerance)
        points = self._points(X, fitting=True)
        kernel = self._chosen_kernel(self.kernel, points)
        problem = sample_problem(
            kernel, points, n_components=1, seed=self.seed, memory=self.memory, progress=progress
        )
        cholesky = factorise(problem, tolerance, most)
        self.kernel_, self.feature_map_, self.error_ = kernel, cholesky.feature_map(), cholesky.remainder
        self.landmarks_ = self.feature_map_.anchors
        self.n_components_ = self._n_features_out = cholesky.rank
        return self

    def transform(self, X: ArrayLike) -> Matrix:
        """The features of each row of `X`."""
        points = self._points(X)
        return self.feature_map_(points)
