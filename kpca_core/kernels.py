"""Kernels: small frozen values, each registered by name in `KERNELS`."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist, pdist

from kpca_core import checks
from kpca_core.arrays import Matrix, Vector


class Kernel(ABC):
    """A positive semi-definite function κ(x, y). A subclass writes `matrix`."""

    proven_definite: ClassVar[bool] = False  # if not, the solvers check it on the sample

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

    def for_centring(self, points: Matrix) -> "Kernel":
        """A kernel with the same centred Gram matrix, chosen so that centring cancels fewer digits."""
        return self


@dataclass(frozen=True)
class GaussianKernel(Kernel):
    """κ(x, y) = exp(−b‖x − y‖²)."""

    b: float
    proven_definite: ClassVar[bool] = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "b", checks.positive("b", self.b))

    @classmethod
    def from_median(cls, sample: ArrayLike, *, seed: int = 0) -> "GaussianKernel":
        """The kernel whose bandwidth is the sample's `median_distance`."""
        return cls(1 / (2 * median_distance(sample, seed=seed) ** 2))

    @property
    def bandwidth(self) -> float:
        """h = 1/√(2b), the standard deviation of the kernel's bump."""
        return 1 / math.sqrt(2 * self.b)

    def matrix(self, x: Matrix, y: Matrix) -> Matrix:
        exponent = _scaled_distances(x, y, self.b)
        return np.exp(exponent, out=exponent)

    def diagonal(self, x: Matrix) -> Vector:
        return np.ones(len(x))

    def radius_squared(self, reach: float = math.inf) -> float:
        return 1.0

    def for_centring(self, points: Matrix) -> Kernel:
        middle = points[len(points) // 2]
        spread = self.b * float(np.mean(np.square(points[:: 1 + len(points) // 200] - middle).sum(axis=1)))
        return _AnchoredGaussian(self.b, middle[None, :]) if spread < 0.01 else self


@dataclass(frozen=True, eq=False)
class _AnchoredGaussian(Kernel):
    """The kernel of ψ(x) − ψ(origin). It keeps the digits that a very wide Gaussian loses in 1 − small."""

    b: float
    origin: Matrix
    proven_definite: ClassVar[bool] = True

    def _deficit(self, x: Matrix, y: Matrix) -> Matrix:
        deficit: Matrix = -np.expm1(-self.b * cdist(x, y, "sqeuclidean"))
        return deficit

    def matrix(self, x: Matrix, y: Matrix) -> Matrix:
        return self._deficit(x, self.origin) + self._deficit(self.origin, y) - self._deficit(x, y)

    def diagonal(self, x: Matrix) -> Vector:
        return 2 * self._deficit(x, self.origin)[:, 0]


def _scaled_distances(x: Matrix, y: Matrix, b: float) -> Matrix:
    """−b‖xᵢ − yⱼ‖², to a small absolute error."""
    if x.shape[1] > 3 and min(len(x), len(y)) > 8:
        # One matrix product is far quicker, but it cancels: use it only near a common centre.
        centre = (x if len(x) < len(y) else y).mean(axis=0)
        left, right = (np.ones((len(points), len(centre) + 2)) for points in (x, y))
        for points, padded, slot in ((x, left, -1), (y, right, -2)):
            scaled = (points - centre) * math.sqrt(2 * b)
            padded[:, :-2], padded[:, slot] = scaled, -0.5 * np.einsum("ij,ij->i", scaled, scaled)
        if min(left[:, -1].min(), right[:, -2].min()) > -16:
            return left @ right.T
    distances: Matrix = cdist(x, y, "sqeuclidean")
    distances *= -b
    return distances


def median_distance(sample: ArrayLike, *, seed: int = 0) -> float:
    """The median non-zero distance among at most 1,000 seeded rows, in any order. 1 if all are equal."""
    points = checks.points("sample", sample)
    rows = points
    if len(points) > 1000:
        chosen = np.random.default_rng(checks.whole("seed", seed, least=0)).choice(
            len(points), 1000, replace=False
        )
        rows = points[np.lexsort(points.T[::-1])[chosen]]
    distances = pdist(rows)
    if not distances.any():  # the few rows that differ were not drawn
        distances = cdist(rows[:1], points)[0]
    return float(np.median(distances[distances > 0])) if distances.any() else 1.0


KERNELS: dict[str, type[Kernel]] = {"gaussian": GaussianKernel}


def checked_kernel(kernel: object) -> Kernel:
    """The argument `kernel`, if it is one."""
    return checks.instance("kernel", kernel, Kernel, "GaussianKernel(b=3)")  # type: ignore[type-abstract]
