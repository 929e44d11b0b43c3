"""The Gaussian kernel, plain and with a window matrix, and its median bandwidth."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np
import scipy
from numpy.typing import ArrayLike

from kpca_core.common import Matrix, Vector, checks
from kpca_core.common.arrays import WIDE, cdist, row_order
from kpca_core.common.checks import Parameter
from kpca_core.kernels.base import B, Kernel, NamedKernel, StationaryKernel, bandwidth_of

MEDIAN_ROWS = 1000  # the most that are drawn for a median distance


@dataclass(frozen=True)
class GaussianKernel(StationaryKernel):
    """κ(x, y) = exp(−b‖x − y‖²). A larger `b` > 0 makes it narrower.

    Examples:
        >>> GaussianKernel(b=1)([0], [0, 1, 2]).round(4)  # 1, 1/e and 1/e⁴
        array([[1.    , 0.3679, 0.0183]])
    """

    b: float
    isotropic = True

    @classmethod
    def from_median(cls, sample: ArrayLike, *, seed: int = 0) -> "GaussianKernel":
        """The kernel whose bandwidth is the `median_distance` of `sample`, on the rows that `seed` picks."""
        return cls._of_median(median_distance(sample, seed=seed))

    @classmethod
    def _of_median(cls, h: float) -> "GaussianKernel":
        if not 1e-49 < h < 1e49:
            raise ValueError(
                f"sample has a median distance of {h:.3g}, too extreme for a bandwidth: rescale it"
            )
        return cls(1 / (2 * h**2))

    @property
    def bandwidth(self) -> float:
        """h = 1/√(2b), the standard deviation of the kernel's bump."""
        return bandwidth_of(self.b)

    def widened(self, factor: float) -> Kernel:
        return replace(self, b=self.b / factor**2)

    def matrix(self, x: Matrix, y: Matrix) -> Matrix:
        exponent = _scaled_distances(x, y, self.b)
        return np.exp(exponent, out=exponent)

    def factors(self, dimension: int) -> list[Kernel]:
        return [self] * dimension

    def for_centring(self, points: Matrix) -> Kernel:
        middle = points[len(points) // 2]
        spread = self.b * float(np.mean(np.square(points[:: 1 + len(points) // 200] - middle).sum(axis=1)))
        return AnchoredGaussian(self.b, middle[None, :]) if spread < 0.01 else self


@dataclass(frozen=True)
class WindowKernel(StationaryKernel):
    """κ(x, y) = exp(−(x − y)′H⁻¹(x − y)/2), for a symmetric positive definite `window` H."""

    window: ArrayLike

    def __post_init__(self) -> None:
        matrix = checks.points("window", self.window)
        if matrix.shape[0] != matrix.shape[1] or not np.allclose(matrix, matrix.T, rtol=1e-10, atol=0):
            raise ValueError(f"window must be a square, symmetric matrix; got one of shape {matrix.shape}")
        object.__setattr__(self, "window", tuple(map(tuple, matrix.tolist())))
        least, *_, most = np.tile(self._principal[0], 2)
        if least <= max(1e-14 * most, 1 / checks.MAX_MAGNITUDE):
            raise ValueError(f"window must be positive definite, but has the eigenvalue {least:.3g}")

    @cached_property
    def _principal(self) -> tuple[Vector, Matrix]:
        values, vectors = np.linalg.eigh(np.asarray(self.window, dtype=np.float64))
        return values, vectors

    @property
    def rates(self) -> Vector:
        """The b of each of the window's principal `directions`."""
        return 1 / (2 * self._principal[0])

    @property
    def directions(self) -> Matrix:
        """The window's eigenvectors, as columns."""
        return self._principal[1]

    @property
    def bandwidth(self) -> float:
        return math.sqrt(self._principal[0][0])

    def widened(self, factor: float) -> Kernel:
        return replace(self, window=np.asarray(self.window) * factor**2)

    def factors(self, dimension: int) -> list[Kernel] | None:
        widths = np.diag(window := np.asarray(self.window))
        return [GaussianKernel(b) for b in 0.5 / widths] if np.all(window == np.diag(widths)) else None

    def check_domain(self, name: str, points: Matrix) -> None:
        if points.shape[1] != len(self.rates):
            raise ValueError(
                f"{name} has dimension {points.shape[1]}, but the window has dimension {len(self.rates)}"
            )

    def matrix(self, x: Matrix, y: Matrix) -> Matrix:
        # Mixing coordinates rounds them, so take any offset out first.
        transform, origin = self.directions * np.sqrt(self.rates), y[len(y) // 2]
        exponent = _scaled_distances((x - origin) @ transform, (y - origin) @ transform, 1.0)
        return np.exp(exponent, out=exponent)


@dataclass(frozen=True, eq=False)
class AnchoredGaussian(Kernel):
    """The kernel of ψ(x) − ψ(origin). It keeps the digits that a very wide Gaussian loses in 1 − small."""

    b: float
    origin: Matrix
    proven_definite: ClassVar[bool] = True

    def _shifted(self, x: Matrix) -> tuple[Matrix, Vector]:
        """√b(x − origin), and −ln κ(x, origin)."""
        scaled = (x - self.origin) * math.sqrt(self.b)
        return scaled, np.einsum("ij,ij->i", scaled, scaled)

    def matrix(self, x: Matrix, y: Matrix) -> Matrix:
        # With k = κ(·, origin), this is (1 − k(x))(1 − k(y)) + κ(x, y) − k(x)k(y), and neither part cancels.
        (u, from_x), (v, from_y) = self._shifted(x), self._shifted(y)
        inner, both = 2 * u @ v.T, np.outer(np.exp(-from_x), np.exp(-from_y))
        values: Matrix = both * np.expm1(np.minimum(inner, 1))
        if np.any(far := inner > 1):
            values[far] = (np.exp(-self.b * cdist(x, y, "sqeuclidean")) - both)[far]
        values += np.outer(np.expm1(-from_x), np.expm1(-from_y))
        return values

    def diagonal(self, x: Matrix) -> Vector:
        return -2 * np.expm1(-self._shifted(x)[1])


def _scaled_distances(x: Matrix, y: Matrix, b: float) -> Matrix:
    """−b‖xᵢ − yⱼ‖², to a small absolute error."""
    # One matrix product is far quicker, but it cancels: use it only near the origin, or a common centre.
    if x.shape[1] > WIDE:
        own, others = (b * np.einsum("ij,ij->i", points, points) for points in (x, y))
        if max(own.max(), others.max()) < 16:
            exponent: Matrix = (2 * b * x) @ y.T
            exponent -= others
            exponent -= own[:, None]
            return exponent
    if x.shape[1] > 3 and min(len(x), len(y)) > 8:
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
    """The median non-zero distance among the rows of `sample`, in any order, or 1 if all are equal.

    Past 1,000 rows, `seed` picks that many.
    """
    points = checks.points("sample", sample)
    rows = points
    if len(points) > MEDIAN_ROWS:
        chosen = np.random.default_rng(checks.whole("seed", seed, least=0)).choice(
            len(points), MEDIAN_ROWS, replace=False
        )
        rows = points[row_order(points)[chosen]]
    distances = (
        cdist(rows, rows)[np.triu_indices(len(rows), 1)]
        if rows.shape[1] > WIDE
        else scipy.spatial.distance.pdist(rows)
    )
    if not distances.any():  # the few rows that differ were not drawn
        distances = cdist(rows[:1], points)[0]
    return float(np.median(distances[distances > 0])) if distances.any() else 1.0


def _window(dimension: int, b: float, aspect: float) -> Kernel:
    widths = [aspect * bandwidth_of(b)] + [bandwidth_of(b)] * (dimension - 1)
    return WindowKernel(np.diag([width**2 for width in widths]))


_DIAGONAL = "The window H is diagonal. Its width is aspect·h along the first axis, and h along any others."
ASPECT = Parameter("aspect", "aspect", "Window aspect", _DIAGONAL, low=0.25, high=10, default=2)
NAMED = (
    NamedKernel("gaussian", "Gaussian", "exp(−b‖x − y‖²)", (B,), lambda _, b: GaussianKernel(b), radial=True),
    NamedKernel("window", "Gaussian with a window", "exp(−(x − y)′H⁻¹(x − y)/2)", (B, ASPECT), _window),
)
