"""The cosine of the angle between two points, as a kernel."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from kpca_core._utils.arrays import Matrix, Vector
from kpca_core.kernels.base import Kernel


@dataclass(frozen=True)
class CosineKernel(Kernel):
    """κ(x, y) = x′y/(‖x‖‖y‖), and 0 if either point is the origin."""

    isotropic: ClassVar[bool] = True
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
