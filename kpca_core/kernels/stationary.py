"""Stationary kernels other than the Gaussian."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from kpca_core.common import Matrix
from kpca_core.common.arrays import cdist
from kpca_core.kernels.base import B, Kernel, NamedKernel, StationaryKernel, bandwidth_of


@dataclass(frozen=True)
class LaplacianKernel(StationaryKernel):
    """κ(x, y) = exp(−c‖x − y‖), for a rate `c` > 0 and the Euclidean norm: Matérn's kernel of order 1/2."""

    c: float
    isotropic = True
    kink_order: ClassVar[int] = 2

    @property
    def bandwidth(self) -> float:
        return 1 / self.c

    def widened(self, factor: float) -> Kernel:
        return replace(self, c=self.c / factor)

    def matrix(self, x: Matrix, y: Matrix) -> Matrix:
        exponent: Matrix = cdist(x, y)
        exponent *= -self.c
        return np.exp(exponent, out=exponent)


@dataclass(frozen=True)
class _MaternKernel(StationaryKernel):
    length: float
    isotropic = True

    @property
    def bandwidth(self) -> float:
        return self.length

    def widened(self, factor: float) -> Kernel:
        return replace(self, length=self.length * factor)

    def _distances(self, x: Matrix, y: Matrix, factor: float) -> Matrix:
        distances: Matrix = cdist(x, y)
        distances *= math.sqrt(factor) / self.length
        return np.minimum(distances, 800, out=distances)  # the kernel is 0 from here on, and r² stays finite


@dataclass(frozen=True)
class Matern32Kernel(_MaternKernel):
    """κ(x, y) = (1 + r)·exp(−r), with r = √3‖x − y‖/`length`."""

    kink_order: ClassVar[int] = 4

    def matrix(self, x: Matrix, y: Matrix) -> Matrix:
        r = self._distances(x, y, 3)
        return (1 + r) * np.exp(-r)


@dataclass(frozen=True)
class Matern52Kernel(_MaternKernel):
    """κ(x, y) = (1 + r + r²/3)·exp(−r), with r = √5‖x − y‖/`length`."""

    kink_order: ClassVar[int] = 6

    def matrix(self, x: Matrix, y: Matrix) -> Matrix:
        r = self._distances(x, y, 5)
        return (1 + r * (1 + r / 3)) * np.exp(-r)


@dataclass(frozen=True)
class PeriodicKernel(StationaryKernel):
    """κ(x, y) = exp(s·Σ(cos(xᵢ − yᵢ) − 1)), of period 2π in every coordinate. A larger `s` is narrower."""

    s: float

    @property
    def bandwidth(self) -> float:
        return 1 / math.sqrt(self.s)

    def widened(self, factor: float) -> Kernel:
        return replace(self, s=self.s / factor**2)

    def factors(self, dimension: int) -> list[Kernel]:
        return [self] * dimension

    def matrix(self, x: Matrix, y: Matrix) -> Matrix:
        # 1 − cos(x − y) is half the squared chord between two points of the unit circle.
        on_circles = [np.hstack([np.cos(points), np.sin(points)]) for points in (x, y)]
        exponent: Matrix = cdist(on_circles[0], on_circles[1], "sqeuclidean")
        exponent *= -self.s / 2
        return np.exp(exponent, out=exponent)


def _radial(name: str, label: str, formula: str, of_bandwidth: Callable[[float], Kernel]) -> NamedKernel:
    return NamedKernel(name, label, formula, (B,), lambda _, b: of_bandwidth(bandwidth_of(b)), radial=True)


NAMED = (
    _radial("laplacian", "Laplacian", "exp(−‖x − y‖/h)", lambda h: LaplacianKernel(1 / h)),
    _radial("matern32", "Matérn 3/2", "(1 + r)exp(−r), r = √3‖x − y‖/h", Matern32Kernel),
    _radial("matern52", "Matérn 5/2", "(1 + r + r²/3)exp(−r), r = √5‖x − y‖/h", Matern52Kernel),
    NamedKernel("periodic", "Periodic", "exp(2b(cos(x − y) − 1))", (B,), lambda _, b: PeriodicKernel(2 * b)),
)
