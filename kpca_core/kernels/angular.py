"""Kernels of the angle between two points: its cosine, and those of a wide network of ReLU units."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from kpca_core.common import Matrix, Vector
from kpca_core.common.arrays import cdist
from kpca_core.kernels.base import Kernel, NamedKernel


@dataclass(frozen=True)
class CosineKernel(Kernel):
    """κ(x, y) = x′y/(‖x‖‖y‖), and 0 if either point is the origin."""

    isotropic = True
    proven_definite: ClassVar[bool] = True

    def matrix(self, x: Matrix, y: Matrix) -> Matrix:
        return _directions(x) @ _directions(y).T

    def diagonal(self, x: Matrix) -> Vector:
        return np.asarray(_directions(x).any(axis=1), dtype=np.float64)

    def radius_squared(self, reach: float = math.inf) -> float:
        return 1.0

    def feature_dimension(self, dimension: int, centered: bool = False) -> float:
        return dimension


def _directions(points: Matrix) -> Matrix:
    lengths = np.linalg.norm(points, axis=1, keepdims=True)
    return points / np.where(lengths > 0, lengths, 1)


@dataclass(frozen=True)
class ArcCosineKernel(Kernel):
    """κ(x, y) = ‖x‖‖y‖(t(π − θ) + sin θ)/π, where θ is the angle between x and y, and t = cos θ."""

    proven_definite: ClassVar[bool] = True
    kink_order: ClassVar[int] = 4
    growth = 2
    isotropic = True

    def _on_sphere(self, angle: Matrix) -> Matrix:
        return np.asarray((np.cos(angle) * (math.pi - angle) + np.sin(angle)) / math.pi)

    def matrix(self, x: Matrix, y: Matrix) -> Matrix:
        lengths = [np.linalg.norm(points, axis=1, keepdims=True) for points in (x, y)]
        u, v = (points / np.where(size > 0, size, 1) for points, size in zip((x, y), lengths, strict=True))
        angle = 2 * np.arctan2(cdist(u, v), cdist(u, -v))  # arccos would lose half the digits of a small one
        return np.asarray(lengths[0] * lengths[1].T * self._on_sphere(angle))

    def diagonal(self, x: Matrix) -> Vector:
        return np.asarray(np.square(x).sum(axis=1))

    def radius_squared(self, reach: float = math.inf) -> float:
        return reach**2

    def feature_dimension(self, dimension: int, centered: bool = False) -> float:
        return 2 if dimension == 1 else math.inf  # The positive and the negative part of x.


@dataclass(frozen=True)
class NeuralTangentKernel(ArcCosineKernel):
    """The mean of the arc-cosine kernel and ‖x‖‖y‖t(1 − θ/π)."""

    kink_order: ClassVar[int] = 2

    def _on_sphere(self, angle: Matrix) -> Matrix:
        return np.asarray((np.cos(angle) * (1 - angle / math.pi) + super()._on_sphere(angle)) / 2)


NAMED = (
    NamedKernel("arccosine", "Arc-cosine", "‖x‖‖y‖((π − θ)cos θ + sin θ)/π", (), lambda _: ArcCosineKernel()),
    NamedKernel(
        "ntk", "Neural tangent", "‖x‖‖y‖((π − θ)cos θ + ½sin θ)/π", (), lambda _: NeuralTangentKernel()
    ),
    NamedKernel("cosine", "Cosine", "x′y/(‖x‖‖y‖)", (), lambda _: CosineKernel()),
)
