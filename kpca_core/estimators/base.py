"""What the estimators share: a frozen kernel as a searchable parameter, and input checks."""

import dataclasses
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, issparse
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from kpca_core.common import ArgumentError, Matrix, checks
from kpca_core.estimators.precomputed import PRECOMPUTED, PrecomputedKernel, as_points
from kpca_core.kernels import (
    CosineKernel,
    GaussianKernel,
    Kernel,
    LinearKernel,
    PolynomialKernel,
    checked_kernel,
)
from kpca_core.kernels.matrix import MatrixKernel
from kpca_core.kernels.sparse import Rows, sparse_median_distance


class KernelEstimator(BaseEstimator):  # type: ignore[misc]
    """An estimator whose kernel's fields are parameters too, as in `kernel__b`."""

    _takes_sparse: ClassVar[bool] = False
    _kernel_parameters: ClassVar[tuple[str, ...]] = ("kernel",)
    kernel: Kernel | str | None
    seed: int
    gamma: float | None
    degree: int
    coef0: float

    def __setstate__(self, state: dict[str, Any]) -> None:
        """An argument that is newer than the pickle takes its default."""
        super().__setstate__(vars(type(self)()) | state)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters and, with `deep`, each kernel's fields."""
        params: dict[str, Any] = super().get_params(deep=False)
        for name in self._kernel_parameters if deep else ():
            params |= {f"{name}__{field}": getattr(params[name], field) for field in _fields(params[name])}
        return params

    def set_params(self, **params: Any) -> Self:
        """Set `params`, and return self. `kernel__b` replaces the frozen kernel; None counts as Gaussian."""
        for name in self._kernel_parameters:
            keys = [key for key in params if key.startswith(f"{name}__")]
            if changes := {key.removeprefix(f"{name}__"): params.pop(key) for key in keys}:
                kernel = params.get(name, getattr(self, name)) or GaussianKernel(1)
                if unknown := sorted(set(changes) - set(_fields(kernel))):
                    raise ValueError(f"Invalid parameter {name}__{unknown[0]}: {kernel!r} has no such field")
                params[name] = dataclasses.replace(kernel, **changes)
        super().set_params(**params)
        return self

    @property
    def _seed(self) -> int:
        return checks.whole("seed", self.seed, least=0)

    def _rows(self, X: ArrayLike, *, fitting: bool = False) -> Rows:
        """X as float64 rows, checked against the columns seen in `fit`. If it may be sparse, it stays so."""
        if not fitting:
            check_is_fitted(self)
        return self._checked_rows("X", X, reset=fitting)

    def _checked_rows(self, name: str, X: ArrayLike, *, reset: bool) -> Rows:
        if np.ma.isMaskedArray(X):  # scikit-learn would drop the mask, and read what lies under it
            checks.points(name, X)
        layout = "csr" if self.__sklearn_tags__().input_tags.sparse else False
        rows = validate_data(self, X, dtype=np.float64, reset=reset, accept_sparse=layout)
        if isinstance(rows, np.ndarray):
            return checks.points(name, rows)
        rows = csr_array(rows, copy=True)
        rows.sum_duplicates()
        return rows

    def _points(self, X: ArrayLike, *, fitting: bool = False) -> Rows:
        """Those rows, or the points that stand for them in a precomputed kernel."""
        points = self._rows(X, fitting=fitting)
        if self.kernel != PRECOMPUTED:
            return points
        if fitting:
            self._given = self._checked_matrix(points)
        return as_points((points + points.T) / 2 if fitting else points, training=fitting)

    def _checked_matrix(self, gram: Matrix) -> PrecomputedKernel:
        given = MatrixKernel.of_gram(gram, name="X")
        if given.negative_share:
            share = f"its negative eigenvalues are {given.negative_share:.2%} of Σ|μ|"
            raise ArgumentError("X", f"is not positive semi-definite: {share}")
        return PrecomputedKernel(given.error, given.constant_diagonal)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == PRECOMPUTED  # Then a split takes rows and columns together.
        tags.input_tags.sparse = self._takes_sparse and self.kernel != PRECOMPUTED
        return tags

    def _chosen_kernel(self, kernel: Kernel | str | None, points: Rows) -> Kernel:
        """The given kernel, or the one of that name, or the Gaussian: of median bandwidth, or of `gamma`."""
        if kernel == PRECOMPUTED:
            return self._given
        if isinstance(kernel, str) or (kernel is None and self.gamma is not None):
            name = "rbf" if kernel is None else kernel
            return kernel_by_name(name, points.shape[1], self.gamma, self.degree, self.coef0)
        if kernel is None and issparse(points):
            return GaussianKernel._of_median(sparse_median_distance(points, self._seed))
        if kernel is None:
            return GaussianKernel.from_median(points, seed=self._seed)
        given = (getattr(self, name) for name in self._kernel_parameters)
        if (self.gamma, self.degree, self.coef0) != (None, 3, 1) and not any(
            isinstance(k, str) for k in given
        ):
            raise ValueError(
                "gamma, degree and coef0 are for a kernel given by its name: a Kernel has its own"
            )
        return checked_kernel(kernel)


class KernelTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, KernelEstimator):  # type: ignore[misc]
    """One that gives each row new features."""

    def __sklearn_is_fitted__(self) -> bool:
        # A fit that fails has already recorded the columns, which scikit-learn would take for success.
        return hasattr(self, "_n_features_out")


def _fields(kernel: object) -> list[str]:
    return [field.name for field in dataclasses.fields(kernel)] if dataclasses.is_dataclass(kernel) else []


_REFUSED = {
    "sigmoid": "is not positive semi-definite, so it has no feature space, and no residuals or bounds",
    "laplacian": "has the L1 norm in scikit-learn, and the Euclidean here: give LaplacianKernel(c), "
    "or wrap scikit-learn's function in FunctionKernel",
}


def kernel_by_name(name: str, columns: int, gamma: float | None, degree: int, coef0: float) -> Kernel:
    """A `gamma` of None is 1/`columns`. As in scikit-learn, a kernel ignores the numbers that it lacks."""
    scale = 1 / columns if gamma is None else checks.positive("gamma", gamma)
    if name in ("poly", "polynomial"):
        if checks.real("coef0", coef0) < 0:
            raise ArgumentError("coef0", f"must be at least 0, for a semi-definite kernel; got {coef0:g}")
        return PolynomialKernel(degree, coef0, scale=scale)
    plain = {"rbf": GaussianKernel(scale), "linear": LinearKernel(), "cosine": CosineKernel()}
    if name in _REFUSED:
        raise ArgumentError("kernel", f"{name!r} {_REFUSED[name]}")
    if name not in plain:
        raise ArgumentError(
            "kernel", f"must be a Kernel, or one of rbf, poly, linear, cosine, precomputed; got {name!r:.60}"
        )
    return plain[name]
