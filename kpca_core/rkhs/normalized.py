"""The Gaussian kernels as densities."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logsumexp

from kpca_core.common import Matrix, Vector, blocks, checks
from kpca_core.common.arrays import cdist
from kpca_core.kernels import GaussianKernel, Kernel, WindowKernel
from kpca_core.process.gaussian import principal_coordinates
from kpca_core.rkhs.functions import points_for, require_few_pairs


@dataclass(frozen=True)
class NormalizedKernel(Kernel):
    """A Gaussian or window `kernel` times (2π)^(−d/2)|H|^(−1/2), so that each bump is the N(x, H) density.

    d is the points' `dimension`. For the plain Gaussian, H = h²I. The factor only rescales, and for a large d
    it leaves float64's range. Then the kernel gives no values, but `log_normalizer` and `log_density` work.
    """

    kernel: GaussianKernel | WindowKernel
    dimension: int
    proven_definite: ClassVar[bool] = True
    non_negative = True

    def __post_init__(self) -> None:
        if not isinstance(self.kernel, GaussianKernel | WindowKernel):
            raise ValueError(f"kernel must be a GaussianKernel or a WindowKernel, got {self.kernel!r:.60}")
        object.__setattr__(self, "dimension", checks.whole("dimension", self.dimension))
        if isinstance(self.kernel, WindowKernel) and len(self.kernel.rates) != self.dimension:
            raise ValueError(f"dimension is {self.dimension}, but the window's is {len(self.kernel.rates)}")

    @cached_property
    def log_normalizer(self) -> float:
        """−(d·ln 2π + ln|H|)/2."""
        if isinstance(self.kernel, WindowKernel):
            return float(np.log(self.kernel.rates / math.pi).sum()) / 2
        return self.dimension * math.log(self.kernel.b / math.pi) / 2

    def log_density(self, sample: ArrayLike, points: ArrayLike) -> Vector:
        """The logarithm of the `sample`'s mean element, its kernel density estimate, at each of `points`."""
        centers, rows = points_for(self, "sample", sample), points_for(self, "points", points)
        require_few_pairs(len(rows), len(centers))
        origin = centers[len(centers) // 2]  # mixing coordinates rounds them, so take any offset out first
        (centers, rates), (rows, _) = (
            principal_coordinates(self.kernel, x - origin) for x in (centers, rows)
        )
        centers, rows, values = centers * np.sqrt(rates), rows * np.sqrt(rates), np.empty(len(rows))
        for block in blocks(len(rows), len(centers)):
            values[block] = logsumexp(-cdist(rows[block], centers, "sqeuclidean"), axis=1)
        return values + (self.log_normalizer - math.log(len(centers)))

    def matrix(self, x: Matrix, y: Matrix) -> Matrix:
        return self.radius_squared() * self.kernel.matrix(x, y)

    def diagonal(self, x: Matrix) -> Vector:
        return np.full(len(x), self.radius_squared())

    def radius_squared(self, reach: float = math.inf) -> float:
        if abs(self.log_normalizer) > math.log(checks.MAX_MAGNITUDE):
            raise ValueError(
                f"kernel's normaliser is about 1e{self.log_normalizer / math.log(10):.0f}, too extreme to "
                "compute with: use log_density, or the kernel without its normaliser"
            )
        return math.exp(self.log_normalizer)

    def check_domain(self, name: str, points: Matrix) -> None:
        if points.shape[1] != self.dimension:
            raise ValueError(
                f"{name} has dimension {points.shape[1]}, but the kernel is normalised for {self.dimension}"
            )

    @property
    def bandwidth(self) -> float:
        return self.kernel.bandwidth

    def widened(self, factor: float) -> Kernel:
        wider = self.kernel.widened(factor)
        assert isinstance(wider, GaussianKernel | WindowKernel)
        return replace(self, kernel=wider)
