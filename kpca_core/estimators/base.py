"""What the estimators share: a frozen kernel as a searchable parameter, and input checks."""

import dataclasses
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from kpca_core._utils import checks
from kpca_core._utils.arrays import Matrix
from kpca_core._utils.messages import ArgumentError
from kpca_core.estimators.precomputed import PRECOMPUTED, PrecomputedKernel, as_points
from kpca_core.kernels import GaussianKernel, Kernel, checked_kernel
from kpca_core.kernels.matrix import MatrixKernel


class KernelTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A transformer whose kernel's fields are parameters too, as in `kernel__b`."""

    _kernel_parameters: ClassVar[tuple[str, ...]] = ("kernel",)
    kernel: Kernel | str | None
    seed: int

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

    def __sklearn_is_fitted__(self) -> bool:
        # A fit that fails has already recorded the columns, which scikit-learn would take for success.
        return hasattr(self, "_n_features_out")

    def _points(self, X: ArrayLike, *, fitting: bool = False) -> Matrix:
        """X as float64 rows, checked against the columns seen in `fit`."""
        if not fitting:
            check_is_fitted(self)
        if np.ma.isMaskedArray(X):  # scikit-learn would drop the mask, and read what lies under it
            checks.points("X", X)
        points = checks.points("X", validate_data(self, X, dtype=np.float64, reset=fitting))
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
        return tags

    def _chosen_kernel(self, kernel: Kernel | str | None, points: Matrix) -> Kernel:
        """The given kernel, or the Gaussian of median bandwidth."""
        if kernel == PRECOMPUTED:
            return self._given
        return (
            GaussianKernel.from_median(points, seed=self.seed) if kernel is None else checked_kernel(kernel)
        )


def _fields(kernel: object) -> list[str]:
    return [field.name for field in dataclasses.fields(kernel)] if dataclasses.is_dataclass(kernel) else []
