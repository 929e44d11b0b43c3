"""Kernels: small frozen values, each registered by name in `KERNELS`."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from kpca_core import checks
from kpca_core.arrays import Matrix, Vector


class Kernel(ABC):
    """A positive semi-definite function κ(x, y). A subclass writes `matrix`."""

    def __call__(self, x: ArrayLike, y: ArrayLike | None = None) -> Matrix:
        """The matrix κ(xᵢ, yⱼ), for points of shape (m,) or (m, d). Without y, the Gram matrix of x."""
        rows = checks.points("x", x)
        return self.matrix(rows, rows if y is None else checks.points("y", y, rows.shape[1]))

    @abstractmethod
    def matrix(self, x: Matrix, y: Matrix) -> Matrix:
        """A new matrix κ(xᵢ, yⱼ), for float64 arrays of shape (m, d) and (n, d) that are already checked."""

    def diagonal(self, x: Matrix) -> Vector:
        """κ(xᵢ, xᵢ) for every row."""
        parts = np.array_split(x, math.ceil(len(x) / 64))
        return np.concatenate([np.diagonal(self.matrix(part, part)) for part in parts])

    def radius_squared(self, reach: float = math.inf) -> float:
        """R²: the supremum of κ(x, x) over ‖x‖ ≤ reach. Infinite when no bound is known."""
        return math.inf


@dataclass(frozen=True)
class GaussianKernel(Kernel):
    """κ(x, y) = exp(−b‖x − y‖²)."""

    b: float

    def __post_init__(self) -> None:
        object.__setattr__(self, "b", checks.positive("b", self.b))

    @property
    def bandwidth(self) -> float:
        """h = 1/√(2b), the standard deviation of the kernel's bump."""
        return 1 / math.sqrt(2 * self.b)

    def matrix(self, x: Matrix, y: Matrix) -> Matrix:
        exponent = cdist(x, y, "sqeuclidean")
        exponent *= -self.b
        return np.exp(exponent, out=exponent)

    def diagonal(self, x: Matrix) -> Vector:
        return np.ones(len(x))

    def radius_squared(self, reach: float = math.inf) -> float:
        return 1.0


KERNELS: dict[str, type[Kernel]] = {"gaussian": GaussianKernel}


def checked_kernel(kernel: object) -> Kernel:
    """The argument `kernel`, if it is one."""
    return checks.instance("kernel", kernel, Kernel, "GaussianKernel(b=3)")  # type: ignore[type-abstract]
