"""A sample's mean and covariance in the kernel's space."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from kpca_core._utils.arrays import Matrix, Vector
from kpca_core.kernels import Kernel
from kpca_core.rkhs.functions import Function, finite_dot, require_member
from kpca_core.rkhs.inputs import points_for
from kpca_core.solvers import Spectrum, gram_spectrum


def mean_element(kernel: Kernel, sample: ArrayLike) -> Function:
    """f̄ = Σ κ(xᵢ, ·)/n, in the `kernel`'s space. For any g, ⟨f̄, g⟩ is the mean of g over the `sample`."""
    points = points_for(kernel, "sample", sample)
    return Function(kernel, points, np.full(len(points), 1 / len(points)))


class CovarianceOperator:
    """C = Σ (κ(xᵢ, ·) − f̄) ⊗ (κ(xᵢ, ·) − f̄)/n, for a `kernel` κ and a `sample` with `mean` element f̄."""

    def __init__(self, kernel: Kernel, sample: ArrayLike) -> None:
        self.mean = mean_element(kernel, sample)
        self.kernel = kernel
        self.sample: Matrix = self.mean.centers

    def __call__(self, f: Function) -> Function:
        """The function Cf. Its value at z is the covariance of `f` with κ(·, z) over the sample."""
        return Function(self.kernel, self.sample, self._deviations("f", f) / len(self.sample))

    def bilinear(self, f: Function, g: Function) -> float:
        """⟨Cf, g⟩: the covariance of the functions `f` and `g` over the sample, dividing by n."""
        return finite_dot(self._deviations("f", f) / len(self.sample), self._deviations("g", g))

    @cached_property
    def trace(self) -> float:
        """The mean of ‖κ(xᵢ, ·) − f̄‖², which is the mean of K's diagonal less the mean of K."""
        kernel = self.kernel.for_centring(self.sample)
        of_mean = mean_element(kernel, self.sample).squared_norm
        return max(finite_dot(self.mean.weights, kernel.diagonal(self.sample)) - of_mean, 0.0)

    def spectrum(self, *, n_components: int = 60) -> Spectrum:
        """The first `n_components` eigenvalues with their errors, by centred kernel PCA, at its cost."""
        return gram_spectrum(self.kernel, self.sample, n_components=n_components, centered=True)

    def _deviations(self, name: str, function: Function) -> Vector:
        require_member(name, function, self.kernel, self.mean.dimension)
        values = function(self.sample)
        return values - float(values.mean())
