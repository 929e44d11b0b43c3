"""A sample's mean and covariance in feature space, and the likelihood ratio of two classes."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lu_factor, lu_solve

from kpca_core.common import EPS, Matrix, Vector, checks
from kpca_core.kernels import Kernel
from kpca_core.kernels.definiteness import require_definite, require_finite
from kpca_core.rkhs.functions import MAX_DENSE, Function, finite_dot, points_for, require_member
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


LEAST_REG = 1e-10


@dataclass(frozen=True, eq=False)
class LogLikelihoodRatio:
    """x ↦ ⟨κ(x, ·) − (f̄₁ + f̄₂)/2, w⟩ + `prior_term`: the log-odds of the second class.

    `direction` is w = (S_w + εI)⁻¹(f̄₂ − f̄₁), and `ridge` is ε.
    """

    direction: Function
    prior_term: float
    ridge: float
    _shifted: Function = field(repr=False)  # w plus a constant, in the form that cancels fewest digits
    _midpoint: float = field(repr=False)

    def __call__(self, points: ArrayLike) -> Vector:
        """The log-odds at each of the `points`."""
        return self._shifted(points) - self._midpoint + self.prior_term


def log_likelihood_ratio(
    kernel: Kernel, first: ArrayLike, second: ArrayLike, *, reg: float = 1e-3, priors: ArrayLike | None = None
) -> LogLikelihoodRatio:
    """Estimate the ratio from samples of the `first` and `second` class, by the `kernel`'s whole Gram matrix.

    S_w is the pooled covariance within the classes, and ε is `reg` times the trace of all rows' covariance.
    `priors` are two positive weights; None takes the samples' sizes. `KernelFDA` gives the same at scale.
    """
    one = points_for(kernel, "first", first)
    other = points_for(kernel, "second", second, one.shape[1])
    sizes = [len(one), len(other)]
    if (n := sum(sizes)) > MAX_DENSE:
        raise ValueError(
            f"first and second are limited to {MAX_DENSE:,} rows together, got {n:,}: "
            "KernelFDA's decision_function gives the same ratio for more"
        )
    if checks.real("reg", reg) < LEAST_REG:
        raise ValueError(
            f"reg must be at least {LEAST_REG:g}, got {reg:g}: a sample's covariance operator is singular"
        )
    prior_term = _prior_term(sizes if priors is None else priors)

    points = np.vstack([one, other])
    shifted = kernel.for_centring(points)
    gram = shifted.matrix(points, points)
    require_finite(gram)
    if not kernel.proven_definite:
        require_definite(kernel, points)
    size = float(np.diagonal(gram).mean())
    if (trace := size - float(gram.mean())) <= 64 * EPS * size:
        raise ValueError("first and second are constant in feature space: all their rows look the same")

    # With w = Σ αᵢκ(xᵢ, ·), the equation (S_w + εI)w = f̄₂ − f̄₁ is (HK/n + εI)α = d, where H centres each
    # class, and d holds the weights of f̄₂ − f̄₁. Then Σ αᵢ = 0, so shifting the features changes nothing.
    shares = np.repeat([1 / sizes[0], 1 / sizes[1]], sizes)
    difference, at_midpoint = shares * np.repeat([-1, 1], sizes), shares @ gram / 2
    for rows in np.split(gram, sizes[:1]):
        rows -= rows.mean(axis=0)
    gram /= n * trace
    gram[np.diag_indices(n)] += reg
    weights = lu_solve(lu_factor(gram.T, overwrite_a=True), difference, trans=1) / trace
    return LogLikelihoodRatio(
        Function(kernel, points, weights),
        prior_term,
        reg * trace,
        Function(shifted, points, weights),
        float(at_midpoint @ weights),
    )


def _prior_term(priors: ArrayLike) -> float:
    """log(q₂/q₁)."""
    weights = checks.points("priors", priors)
    if weights.shape != (2, 1) or weights.min() <= 0:
        raise ValueError(f"priors must be two positive numbers, got {priors!r:.60}")
    return math.log(weights[1, 0]) - math.log(weights[0, 0])
