"""The Mercer expansion of the Gaussian kernel under a normal density, in one dimension."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg.blas import daxpy

from kpca_core.common import Matrix, Vector

_HEADROOM = 600.0  # features are computed e⁶⁰⁰ times too large, so that ψ₀ of a far point does not underflow


@dataclass(frozen=True)
class MercerBasis:
    """Features ψᵢ = √λᵢ φᵢ with Σ ψᵢ(x)ψᵢ(y) = exp(−b(x − y)²), orthogonal under N(mean, variance).

    With a = 1/(4·variance), c = √(a² + 2ab) and B = (c − a)/(c + a), the eigenvalues are
    λᵢ = (1 − B)Bⁱ for i = 0, 1, …, and the φᵢ are Hermite functions of t = √(2c)(x − mean).
    The sum holds for any mean and variance, so the basis also serves points of unknown origin.
    """

    b: float
    variance: float
    mean: float = 0.0

    @cached_property
    def _stretch(self) -> float:
        """c/a. Only the product b·variance matters."""
        return math.sqrt(1 + 8 * self.b * self.variance)

    @cached_property
    def ratio(self) -> float:
        """B, the ratio of each eigenvalue to the one before."""
        return 8 * self.b * self.variance / (1 + self._stretch) ** 2

    @cached_property
    def first_eigenvalue(self) -> float:
        """λ₀ = 1 − B, without the subtraction."""
        return 2 / (1 + self._stretch)

    def coordinate(self, x: Vector) -> Vector:
        """t, the argument of the Hermite functions."""
        return (x - self.mean) * math.sqrt(self._stretch / (2 * self.variance))

    def log_first_feature(self, t: Vector) -> Vector:
        """ln ψ₀ = ¼ ln(1 − B²) − t²B/(1 + B)."""
        level = math.log(self.first_eigenvalue * (1 + self.ratio)) / 4
        return level - t * t * (self.ratio / (1 + self.ratio))

    def recurrence(self, i: int) -> tuple[float, float]:
        """(α, β) such that ψᵢ₊₁ = α·t·ψᵢ + β·ψᵢ₋₁."""
        return math.sqrt(2 * self.ratio / (i + 1)), -self.ratio * math.sqrt(i / (i + 1))

    def features(self, x: Vector, count: int) -> Matrix:
        """ψᵢ(xⱼ) for i < count, one row for each i."""
        t = self.coordinate(x)
        rows = np.empty((count, len(x)))
        log_first = self.log_first_feature(t)
        rows[0] = np.exp(log_first + _HEADROOM * (far := log_first < -_HEADROOM / 2))
        for i in range(count - 1):
            alpha, beta = self.recurrence(i)
            row = np.multiply(t, rows[i], out=rows[i + 1])
            row *= alpha
            if i:
                daxpy(rows[i - 1], row, a=beta)
        rows[:, far] *= math.exp(-_HEADROOM)
        return rows

    def unit_function(self, count: int) -> Vector:
        """The coefficients g with Σ gᵢψᵢ(x) = 1 for every x. They are E ψᵢ / λᵢ, and zero for odd i."""
        even = np.arange(0, count - 2, 2)
        coefficients = np.zeros(count)
        coefficients[::2] = np.cumprod(np.concatenate([[1.0], np.sqrt((even + 1) / (even + 2))]))
        return coefficients * math.pow((1 + self.ratio) / self.first_eigenvalue, 0.25)
