"""Kernels whose κ(x, x) grows with x, so that R² is finite only on a bounded support."""

import math
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from kpca_core.common import Matrix, Vector, checks
from kpca_core.common.checks import Parameter
from kpca_core.kernels.base import Kernel, NamedKernel


@dataclass(frozen=True)
class BrownianKernel(Kernel):
    """κ(x, y) = min(x, y), the covariance of Brownian motion, for numbers x, y ≥ 0."""

    proven_definite: ClassVar[bool] = True
    kink_order: ClassVar[int] = 2
    growth = 1
    non_negative = True

    def matrix(self, x: Matrix, y: Matrix) -> Matrix:
        return np.minimum(x, y.T)

    def diagonal(self, x: Matrix) -> Vector:
        return x[:, 0].copy()

    def check_domain(self, name: str, points: Matrix) -> None:
        if points.shape[1] != 1 or points.min() < 0:
            raise ValueError(f"{name} must be one-dimensional and never negative, for the Brownian kernel")

    def radius_squared(self, reach: float = math.inf) -> float:
        return reach


@dataclass(frozen=True)
class LinearKernel(Kernel):
    """κ(x, y) = x′y. Kernel PCA is then ordinary PCA."""

    growth = 2
    isotropic = True
    proven_definite: ClassVar[bool] = True

    def matrix(self, x: Matrix, y: Matrix) -> Matrix:
        return x @ y.T

    def diagonal(self, x: Matrix) -> Vector:
        return _squared_norms(x)

    def check_domain(self, name: str, points: Matrix) -> None:
        _require_room(name, points, 1, 0)

    def radius_squared(self, reach: float = math.inf) -> float:
        return reach**2

    def feature_dimension(self, dimension: int, centered: bool = False) -> float:
        return dimension

    def for_centring(self, points: Matrix) -> Kernel:
        return _ShiftedLinear(points.mean(axis=0))


@dataclass(frozen=True, eq=False)
class _ShiftedLinear(Kernel):  # Pickles have this name.
    origin: Vector
    proven_definite: ClassVar[bool] = True

    def matrix(self, x: Matrix, y: Matrix) -> Matrix:
        return (x - self.origin) @ (y - self.origin).T

    def diagonal(self, x: Matrix) -> Vector:
        return _squared_norms(x - self.origin)


@dataclass(frozen=True)
class PolynomialKernel(Kernel):
    """κ(x, y) = (`offset` + `scale`·x′y)^degree, for a whole `degree` from 1 to 20 and an offset ≥ 0."""

    degree: int = 2
    offset: float = 1.0
    scale: float = field(default=1.0, kw_only=True)
    isotropic = True
    proven_definite: ClassVar[bool] = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "degree", checks.whole("degree", self.degree, most=20))
        object.__setattr__(self, "offset", checks.real("offset", self.offset))
        object.__setattr__(self, "scale", checks.positive("scale", self.scale))
        if self.offset < 0:
            raise ValueError(
                f"offset must be at least 0, for a positive semi-definite kernel; got {self.offset:g}"
            )

    def matrix(self, x: Matrix, y: Matrix) -> Matrix:
        return (self.offset + self.scale * (x @ y.T)) ** self.degree

    def diagonal(self, x: Matrix) -> Vector:
        return (self.offset + self.scale * _squared_norms(x)) ** self.degree

    def check_domain(self, name: str, points: Matrix) -> None:
        _require_room(name, points, self.degree, self.offset, self.scale)

    def radius_squared(self, reach: float = math.inf) -> float:
        return math.pow(self.offset + self.scale * reach**2, self.degree)

    @property
    def growth(self) -> int:  # type: ignore[override]
        return 2 * self.degree

    @property
    def non_negative(self) -> bool:  # type: ignore[override]
        return self.degree % 2 == 0

    def feature_dimension(self, dimension: int, centered: bool = False) -> float:
        if self.offset == 0:
            return math.comb(dimension + self.degree - 1, self.degree)
        return math.comb(dimension + self.degree, self.degree) - centered  # one monomial is the constant


def _squared_norms(x: Matrix) -> Vector:
    norms: Vector = np.einsum("ij,ij->i", x, x)
    return norms


def _require_room(name: str, points: Matrix, degree: int, offset: float, scale: float = 1.0) -> None:
    if degree * math.log10(offset + scale * _squared_norms(points).max() + 1) > 140:
        raise ValueError(f"{name} is so large that the kernel's values pass 1e140: rescale it")


_FINITE = "The kernel is (1 + x′y)^degree. On a line it has only degree + 1 features."
DEGREE = Parameter("degree", "degree", "Polynomial degree", _FINITE, low=1, high=8, default=2, whole=True)
NAMED = (
    NamedKernel("brownian", "Brownian", "min(x, y)", (), lambda _: BrownianKernel()),
    NamedKernel("linear", "Linear", "x′y", (), lambda _: LinearKernel()),
    NamedKernel(
        "polynomial", "Polynomial", "(1 + x′y)^degree", (DEGREE,), lambda _, degree: PolynomialKernel(degree)
    ),
)
